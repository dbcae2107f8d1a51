"""The dialogs: "Follow it" for one weight's gradient, the worksheet of "Try it yourself", and a file's preview."""

from __future__ import annotations

import random
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import nn.explaining
from autograd._display.names import printable
from autograd.cli.parsing import parse_formula
from autograd.engine import Value
from autograd.stepping import player
from autograd.worksheet import Worksheet, WorksheetWarning, worksheet
from autograd.worksheet.page import practice_page
from autograd.worksheet.problem import GIVEN_DIGITS
from nn.explaining.worksheet import MAX_PARAMETERS
from nn.explaining.worksheet import worksheet as network_worksheet
from nn.playground.data.csv_upload import Upload
from nn.playground.run.experiment import Experiment
from nn.playground.settings.schema import Settings, counted
from nn.playground.views import controls, formula
from nn.playground.views.update import DIGITS, Update

SIZES = [k / 10 for k in range(2, 21) if k != 10]  # of new numbers. A factor of 1 would hide a slip
TRIES = 60
NO_POINTS = "there are no points yet. Draw some on the output"


def explanation_for(experiment: Experiment, row: int, k: int, by: str, mode: str) -> dict[str, Any]:
    """The scene that explains parameter k's gradient on one row. It opens at the end of the forward pass."""
    prepared, w = experiment.prepared, experiment.parameters[k]
    x = [Value(number, name) for number, name in zip(prepared.X[row].tolist(), prepared.names)]
    explanation = nn.explaining.explain(
        experiment.model, x, prepared.y[row].item(), experiment.record.settings.loss, mode, w, by, digits=DIGITS
    )
    scene = explanation.scene
    box = [box.mark for box in scene.boxes].index("chosen")
    frames = [scene.set_views(frame, [box]) for frame in Update(experiment, row, k, explanation.names[w]).frames()]
    scene.frames[-1].title = f"The gradient for point {row}"
    title = f"The gradient of {explanation.names[w]}, on point {row}"
    if prepared.is_scaled:
        title += " (standardised)"
    return {
        "title": title,
        "scene": player.payload(replace(scene, frames=scene.frames + frames)),
        "start": scene.first_step - 1,
    }


def page_for(settings: Settings, experiment: Experiment, row: int, k: int) -> str:
    """The worksheet for the tab that is shown, as a complete page."""
    if settings.tab == "formula":
        return practice_page(_for_formula(settings))
    if settings.has_no_points:
        raise ValueError(NO_POINTS)
    prepared, w = experiment.prepared, experiment.parameters[k]
    blank = "all" if len(experiment.parameters) <= MAX_PARAMETERS else "gradients"  # a long forward pass is given
    with warnings.catch_warnings(action="ignore", category=WorksheetWarning):
        sheet = network_worksheet(
            experiment.model, prepared.X[row], prepared.y[row].item(), settings.loss, wrt=w, blank=blank,
            title=f"The gradient of {w.label}, on point {row}",
            instructions=f"Long weights and inputs have been rounded to {GIVEN_DIGITS} digits.",
        )  # fmt: skip
    return practice_page(sheet)


def with_new_numbers(settings: Settings, rng: random.Random) -> Settings:
    """Other inputs, at which the formula is defined and its gradients are worth finding."""
    names = list(formula.values_for(settings))
    for attempt in range(TRIES):
        signs = [1, -1] if attempt < TRIES / 2 else [1]  # logs and roots may need every input to be positive
        numbers = [rng.choice(signs) * size for size in rng.sample(SIZES, len(names))]
        changed = formula.with_values(settings, dict(zip(names, numbers)))
        with suppress(ValueError, ArithmeticError):
            if changed != settings and not _for_formula(changed).flaw:
                return changed
    raise ValueError("no other numbers between −2 and 2 were found that suit this formula. Set its inputs yourself")


def _for_formula(settings: Settings) -> Worksheet:
    with warnings.catch_warnings(action="ignore", category=WorksheetWarning):
        return worksheet(parse_formula(settings.formula, formula.variables_for(settings)), title=settings.formula)


# ---- The dialog that opens with a CSV file: its first rows, and the role of each column, for the user to confirm

ROWS, CELL_LENGTH = 5, 24
HEADER_CHOICES, LINE_LENGTH = 30, 40


def preview_of(upload: Upload, settings: Settings, refusal: str = "") -> dict[str, Any]:
    columns, reasons = [], upload.why_unused(settings)
    for k, column in enumerate(upload.sheet.columns):
        role = "input" if k in settings.columns else "unused"
        columns.append({
            "name": column.name, "role": "target" if k == settings.target else role,
            "why": reasons.get(column.name, ""), "cells": [_short(x, CELL_LENGTH) for x in islice(column.cells, ROWS)],
        })  # fmt: skip
    try:
        source = upload.source(settings)
        kind = f"one of {len(source.labels)} classes" if source.labels else "a quantity"
        rows = f"{len(source.X):,} of the {counted(len(upload.column(0).cells), 'row')}"
        summary, is_usable = f"The network will predict {source.target}, {kind}, from {rows}.", True
        if len(source.X) < len(upload.column(0).cells):
            summary += " The others lack a value in a column that is used."
    except ValueError as error:
        summary, is_usable = f"These columns cannot be used: {error}.", False
    return {
        "title": upload.name,
        "columns": columns,
        "question": refusal or upload.question,
        "controls": [*_line_controls(upload), *controls.column_controls(settings, upload)],
        "summary": summary,
        "isUsable": is_usable,
    }


def _line_controls(upload: Upload) -> list[controls.Control]:
    """The controls for the header's line and, if any line may be one, for the totals."""
    header, lines = upload.sheet.header_line, upload.content.splitlines()

    def options(numbers: Iterable[int]) -> dict[Any, str]:
        texts = {k: " ".join(lines[k - 1].decode("utf-8-sig").split()) for k in numbers if k <= len(lines)}
        return {k: f"Line {k}: {_short(text, LINE_LENGTH)}" for k, text in texts.items() if text}

    headers = options(range(1, (header or 0) + HEADER_CHOICES + 1))
    headers = {"": "Find it from the rows" if header else "None found", **headers}
    found = [controls.control("header", "Header", "menu", header or "", headers)]
    if totals := options(upload.possible_totals):
        found.append(controls.control("totals", "Totals, which are skipped", "checks", upload.sheet.totals, totals))
    return found


def _short(text: str, length: int) -> str:
    return printable(text if len(text) <= length else f"{text[: length - 1]}…")
