"""Read numbers as spreadsheets write them, with a point or a comma before the decimals."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—", "."}
_SIGNS = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_SIGNS |= {0xFEE0 + ord(c): c for c in "0123456789.,+-"}  # their full-width forms
_FORM = r"[-+]?((([1-9]\d{0,2}([ 'T]\d{3})+|\d+)([M]\d*)?)|[M]\d+)([eE][-+]?\d+)?"  # M: decimal mark; T: thousands
_FORMS = {mark: re.compile(_FORM.replace("M", mark).replace("T", other), re.ASCII) for mark, other in (".,", ",.")}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def readings(cell: str) -> dict[str, float]:
    """The number that a cell holds under each decimal mark that it allows.

    >>> readings("1,5"), readings("1,500"), readings("tall")
    ({',': 1.5}, {'.': 1500.0, ',': 1.5}, {})
    """
    cell = (cell if cell.isascii() else cell.translate(_SIGNS)).strip("$€£¥% ")
    if cell[-1:] in (")", "-"):  # as accountants write a negative number
        cell = re.sub(r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2", cell)
    marks = [mark for mark, form in _FORMS.items() if len(cell) < 100 and form.fullmatch(cell)]
    numbers = {mark: float(re.sub(rf"[^-+\deE{mark}]", "", cell).replace(",", ".")) for mark in marks}
    return {mark: number for mark, number in numbers.items() if math.isfinite(number)}


def marks_needed(cells: Iterable[dict[str, float]]) -> list[str]:
    """The decimal mark of each cell that can be read in only one way."""
    return [mark for cell in cells if len(cell) == 1 for mark in cell]
