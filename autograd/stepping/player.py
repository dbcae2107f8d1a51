"""Put a scene into the player's web page (player.html, player.css and player.js)."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

from autograd._display import html_page
from autograd._display.equations import Term, markup
from autograd._display.style import math_font_face
from autograd.stepping.scene import ROUTE_COLOURS, ROUTE_WIDTH, Bundle, Frame, Picture, Scene, View


def payload(scene: Scene) -> dict[str, Any]:
    """The scene as data for JSON. Terms, pictures and the lists in pictures are stored once, and used by index."""
    terms: dict[tuple[str, str], int] = {}  # by text and LaTeX
    pictures: dict[Picture, int] = {scene.picture(): 0}
    lists: dict[tuple[Any, ...], int] = {}

    @cache
    def term_data(term: Term) -> tuple[int, str]:
        return terms.setdefault((term.text, term.latex), len(terms)), term.colour_name

    def numbered(lines: list[list[Term]]) -> list[list[tuple[int, str]]]:
        return [list(map(term_data, line)) for line in lines]

    def stored(items: Iterable[Any]) -> int:
        return lists.setdefault(tuple(items), len(lists))

    def bundle_data(bundles: list[Bundle]) -> list[tuple[int, int, str]]:
        return [(stored(starts), stored(ends), mark) for starts, ends, mark in bundles]

    def view_data(view: View) -> dict[str, Any]:
        data = {
            "boxes": stored(view.boxes),
            "curves": list(map(stored, view.curves)),
            "bundles": bundle_data(view.bundles) or None,
            "routes": [stored(map(stored, route)) for route in view.routes] or None,
            "picture": pictures.setdefault(view.picture, len(pictures)) if view.picture else None,
        }
        return _given(vars(view) | data | {"tags": view.tags or None})

    def frame_data(frame: Frame) -> dict[str, Any]:
        return vars(frame) | {"lines": numbered(frame.lines), "views": list(map(view_data, frame.views))}

    def picture_data(picture: Picture) -> dict[str, Any]:
        return vars(picture) | {
            "groups": list(map(stored, picture.groups)),
            "wires": [(stored(wire.curve), wire.mark) for wire in picture.wires],
            "bundles": bundle_data(picture.bundles),
        }

    return {
        "boxes": [_given(vars(box) | {"x": None, "y": None}) for box in scene.boxes],  # the pictures place them
        "cells": [_given(vars(cell)) for cell in scene.cells],
        "first_step": scene.first_step,
        "route_colours": ROUTE_COLOURS,
        "route_width": ROUTE_WIDTH,
        "key": numbered(scene.key),
        "frames": list(map(frame_data, scene.frames)),
        "details": list(map(frame_data, scene.details)),
        # These come last, because the lines above fill them.
        "pictures": list(map(picture_data, pictures)),
        "lists": list(lists),
        "terms": [(text, markup(Term(text, latex))) for text, latex in terms],
    }


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """Leave out None and False, to keep the page small."""
    return {name: value for name, value in fields.items() if value is not None and value is not False}


def page(scene: Scene, dark: bool = False) -> str:
    """The player as a complete HTML page."""
    return page_with(payload(scene), dark)


def page_with(data: dict[str, Any], dark: bool = False, style: str = "", scripts: tuple[str, str] = ("", "")) -> str:
    """The page for a payload. A mode of the player, such as a worksheet, adds its own style and scripts."""
    return html_page.page(__package__, "player", data, dark, math_font_face() + style, scripts)


def embedded(scene: Scene, poster: bytes) -> str:
    """The player in an iframe, for a notebook. `poster` is a PNG to show where the iframe is removed."""
    scale = min(1.2, max(0.8, 880 / scene.width))
    graph_height = max(130, scene.height * scale)
    height = round(min(700, graph_height + 260))  # the formulas and the buttons take 260 pixels
    if any(term.matrix for frame in scene.frames for line in frame.lines for term in line):
        height = 700  # matrices are tall
    alt_text = "The last step of the sweep. Trust the notebook, or run the cell, to step through it."
    return html_page.embedded(page(scene), "The chain rule, step by step", height, poster, alt_text, "tall-if-narrow")
