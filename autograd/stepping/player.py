"""Pack a scene, with the player's HTML, CSS and JavaScript, into one page that fetches nothing."""

from __future__ import annotations

import base64
import json
from dataclasses import asdict
from html import escape
from importlib.resources import files
from string import Template

from autograd.output.colours import DARK, LIGHT, Theme
from autograd.output.fonts import WEB_FONTS
from autograd.stepping.scene import Scene


def page(scene: Scene, dark: bool = False) -> str:
    html, css, script = (
        files(__package__).joinpath(f"player.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    data = json.dumps(asdict(scene), ensure_ascii=False, separators=(",", ":"))
    return Template(html).substitute(
        style=f":root{{--font:{WEB_FONTS};{_colours(LIGHT)}}}:root.dark{{{_colours(DARK)}}}{css}",
        classes=" ".join(["wide"] * scene.wide + ["dark"] * dark),
        scene=data.replace("<", "\\u003c"),  # so that no label can close the script
        script=script,
    )


def embedded(scene: Scene, poster: bytes) -> str:
    """The page in a sandboxed iframe. An untrusted notebook strips the iframe, which uncovers the poster."""
    if scene.wide:
        height = round(min(620, 250 + scene.height * min(1.3, 850 / scene.width)))
    else:
        height = round(min(720, max(420, 110 + scene.height)))
    return (
        '<div class="chainrule-player"><style>.chainrule-player iframe + img { display: none !important }</style>'
        f'<iframe title="The chain rule, step by step" sandbox="allow-scripts" width="100%" height="{height}" '
        f'style="border: 1px solid {LIGHT.line}; border-radius: 6px; box-sizing: border-box" '
        f'srcdoc="{escape(page(scene)).replace("$", "&#36;")}"></iframe>'
        '<img alt="The last step of the sweep. Trust the notebook, or run the cell, to step through it." '
        f'src="data:image/png;base64,{base64.b64encode(poster).decode()}"></div>'
    )


def _colours(theme: Theme) -> str:
    return "".join(f"--{name}:{colour};" for name, colour in theme._asdict().items() if isinstance(colour, str))
