"""The dialog that opens with a CSV file: its first rows, and the role of each column, for the user to confirm."""

from __future__ import annotations

from typing import Any

from autograd._display.names import printable
from nn.playground.data.csv_upload import Upload
from nn.playground.settings.schema import Settings
from nn.playground.views import controls

ROWS, CELL_LENGTH = 5, 24
HEADER_CHOICES, LINE_LENGTH = 30, 40


def preview_of(upload: Upload, settings: Settings, refusal: str = "") -> dict[str, Any]:
    columns, reasons = [], upload.why_unused(settings)
    for k, column in enumerate(upload.sheet.columns):
        role = "input" if k in settings.columns else "unused"
        columns.append({
            "name": column.name, "role": "target" if k == settings.target else role,
            "why": reasons.get(column.name, ""), "cells": [_short(cell, CELL_LENGTH) for cell in column.cells[:ROWS]],
        })  # fmt: skip
    try:
        source = upload.source(settings)
        kind = f"one of {len(source.labels)} classes" if source.labels else "a quantity"
        rows = f"{len(source.X):,} of the {len(upload.column(0).cells):,} rows"
        summary, is_usable = f"The network will predict {source.target}, {kind}, from {rows}.", True
        if len(source.X) < len(upload.column(0).cells):
            summary += " The others lack a value in a column that is used."
    except ValueError as error:
        summary, is_usable = f"These columns cannot be used: {error}.", False
    return {
        "title": upload.name,
        "columns": columns,
        "question": refusal or upload.question,
        "controls": [_header_menu(upload), *controls.column_controls(settings, upload)],
        "summary": summary,
        "isUsable": is_usable,
    }


def _header_menu(upload: Upload) -> controls.Control:
    chosen = upload.sheet.header_line
    options = [("", "Find it from the rows" if chosen else "None found", "")]
    for line, content in enumerate(upload.content.splitlines()[: (chosen or 0) + HEADER_CHOICES], 1):
        if text := " ".join(content.decode("utf-8-sig").split()):
            options.append((str(line), f"Line {line}: {_short(text, LINE_LENGTH)}", ""))
    return {"name": "header", "label": "Header", "kind": "menu", "value": str(chosen or ""), "options": options}


def _short(text: str, length: int) -> str:
    return printable(text if len(text) <= length else f"{text[: length - 1]}…")
