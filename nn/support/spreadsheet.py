"""Find the table in a CSV file, as people really save one. Whatever cannot be read for certain is named, by line."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from autograd.batching.tables import Array
from autograd.output.names import printable
from autograd.output.text import number
from nn.support.numerals import is_missing, marks_needed, readings

FEW = 6  # different whole numbers, in a column that is taken for classes
_SUMMARY = re.compile(r"((sub|grand )?totale?s?|sum|summe|somme|gesamt|mean|average|avg|median|mittelwert|moyenne):?")
Row = tuple[int, list[str]]  # its line, and its cells


class Examples(NamedTuple):
    X: Array
    y: Any
    inputs: list[str]
    target: str
    classes: list[str]  # empty if y is a quantity
    skipped: list[int]  # the lines left out for a missing value


@dataclass
class Column:
    name: str
    lines: list[int]
    cells: list[str]
    readings: list[dict[str, float]]
    usual_mark: str = ""  # the decimal mark of the rest of the file, if that shows one

    @cached_property
    def is_numeric(self) -> bool:
        return 2 * sum(map(bool, self.readings)) > sum(not is_missing(cell) for cell in self.cells)

    @cached_property
    def mark(self) -> str:
        own = Counter(marks_needed(self.readings))
        return max(own, key=own.__getitem__) if own else self.usual_mark

    @cached_property
    def fault(self) -> str:
        """Why it cannot be read as numbers, if it cannot."""
        for line, cell, read in zip(self.lines, self.cells, self.readings):
            where = f"line {line}, {self.name}: {printable(cell[:40])!r}"
            if not read and not is_missing(cell):
                return f"{where} is not a number"
            if read and self.mark and self.mark not in read:
                return f"{where} does not have {self.mark!r} before its decimals, as the rest of the column does"
            if not self.mark and len(set(read.values())) > 1:
                either = " or ".join(number(x, 12) for x in read.values())
                return f"{where} could be {either}. Save it with no thousands marks, and not with just three decimals"
        return ""

    @cached_property
    def numbers(self) -> Array:
        """With NaN where one is missing."""
        if self.fault:
            raise ValueError(self.fault)
        return np.array([read.get(self.mark or ".", np.nan) for read in self.readings])

    @cached_property
    def labels(self) -> list[Any]:
        """Its cells as classes, with None where one is missing."""
        if self.is_numeric:
            return [None if np.isnan(x) else x for x in self.numbers.tolist()]
        signs = {*self.cells} <= {"+", "-", ""}  # and then "-" is a class
        return [None if is_missing(cell) and not (signs and cell) else cell for cell in self.cells]

    @cached_property
    def classes(self) -> list[Any]:
        return sorted({label for label in self.labels if label is not None})

    @property
    def has_classes(self) -> bool:
        return not self.is_numeric or (len(self.classes) <= FEW and all(x.is_integer() for x in self.classes))

    @cached_property
    def counts_rows(self) -> bool:
        counted = [[str(k + start) for k in range(len(self.cells))] for start in (0, 1)]
        return self.cells in counted and bool(
            re.fullmatch(r"column \d+|unnamed.*|.*(id|index|row|no\.?|nr\.?|number|#)", self.name.lower())
        )


class Spreadsheet:
    def __init__(self, content: bytes, most_rows: float = math.inf, most_columns: float = math.inf) -> None:
        rows, delimiter = _rows(content)
        if (width := max(len(cells) for _, cells in rows)) > most_columns:
            raise ValueError(f"the file has {width:,} columns, and the limit is {most_columns}")
        header, rows = _table(rows)
        if len(rows) > most_rows:
            raise ValueError(f"the file has {len(rows):,} rows, and the limit is {most_rows:,}")
        self.has_header = header is not None
        lines, self.columns = [line for line, _ in rows], list[Column]()
        for k in range(max(len(cells) for _, cells in rows)):
            cells = [cells[k] if k < len(cells) else "" for _, cells in rows]
            name = printable(" ".join("".join((header or [])[k : k + 1]).split()))
            if any(cells):
                name = name or f"column {len(self.columns) + 1}"
                name += f" ({k + 1})" * any(column.name == name for column in self.columns)
                self.columns.append(Column(name, lines, cells, list(map(readings, cells))))
        if len(self.columns) < 2:
            raise ValueError("the file needs two columns or more, with commas, semicolons or tabs between them")
        marks = {mark for column in self.columns if column.is_numeric for mark in marks_needed(column.readings)}
        has_commas = any("," in cell for column in self.columns if column.is_numeric for cell in column.cells)
        for column in self.columns:
            column.usual_mark = min(marks) if len(marks) == 1 else "." * (delimiter == "," and not has_commas)

    def column(self, name: str) -> Column:
        names = [column.name for column in self.columns]
        if name not in names:
            raise ValueError(f"the file has no column {name!r}: choose from {', '.join(map(repr, names))}")
        return self.columns[names.index(name)]

    def likely_inputs(self, target: Column) -> list[Column]:
        return [c for c in self.columns if c is not target and c.is_numeric and not c.counts_rows]

    def examples(self, inputs: Sequence[Column], target: Column, classes: bool, skip_missing: bool) -> Examples:
        if not inputs:
            raise ValueError(f"the file has no column of numbers to predict {target.name} from")
        names = [x if isinstance(x, str) else number(x, 12) for x in target.classes] if classes else []
        spellings: dict[str, str] = {}
        for name in names:
            if (other := spellings.setdefault(name.casefold(), name)) != name:
                raise ValueError(f"{target.name} has both {other!r} and {name!r}. Spell each class in one way")
        places = {label: k for k, label in enumerate(target.classes)} if classes else {}
        y = [places.get(label, np.nan) for label in target.labels] if classes else target.numbers
        table = np.column_stack([*(column.numbers for column in inputs), y])
        gaps = np.isnan(table)
        if gaps.any() and (not skip_missing or gaps.any(axis=1).all()):
            row, k = np.argwhere(gaps)[0]
            advice = "Every row lacks one" if skip_missing else "To leave such rows out, pass skip_missing=True"
            raise ValueError(f"line {target.lines[row]}, {[*inputs, target][k].name}: the value is missing. {advice}")
        skipped, table = np.compress(gaps.any(axis=1), target.lines).tolist(), table[~gaps.any(axis=1)]
        y = table[:, -1].astype(int if classes else float)
        return Examples(table[:, :-1], y, [column.name for column in inputs], target.name, names, skipped)


def _rows(content: bytes) -> tuple[list[Row], str]:
    """The rows that are not empty, and the delimiter. A comma comes last, since it may be a decimal mark."""
    try:
        text = unicodedata.normalize("NFC", content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError('the file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"')
    for delimiter in "\t;|,":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip(" \t\r\n\u00a0\u200b\ufeff") for cell in cells]) for cells in reader]
        except csv.Error as error:
            if delimiter != ",":
                continue
            raise ValueError(f"line {reader.line_num}: {error}. Is a quotation mark left open?") from None
        rows = [(line, cells) for line, cells in rows if any(cells)]
        if 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows):
            break
    if not rows:
        raise ValueError("the file is empty")
    if text.count('"') % 2 and (spill := rows[-1][1][-1].count("\n")):
        raise ValueError(f"line {rows[-1][0] - spill}: a quotation mark is left open")
    return rows, delimiter


def _table(rows: list[Row]) -> tuple[list[str] | None, list[Row]]:
    """The header if there is one, and the rows of data: without any title above them or notes below."""

    def numbers_in(cells: list[str]) -> set[int]:
        return {k for k, cell in enumerate(cells) if readings(cell)}

    def is_note(cells: list[str]) -> bool:
        return not numbers_in(cells) and (sum(map(bool, cells)) == 1 or cells[0].startswith("#"))

    for i in range(1, min(8, len(rows) - 1)):  # a block of titles may hold numbers, but an empty line ends it
        (above, _), (line, cells), (_, below) = rows[i - 1 : i + 2]
        is_header = all(cells[1:]) and len(cells) > 1 and not any(map(is_missing, cells[1:])) and not numbers_in(cells)
        if line > above + 1 and is_header and numbers_in(below) and 2 * i <= len(rows):
            return _table(rows[i:])
    sample = [cells for _, cells in rows[:200]]
    numeric = {k for k, n in Counter(k for cells in sample for k in numbers_in(cells)).items() if 3 * n >= len(sample)}
    filled = Counter(sum(map(bool, cells)) for cells in sample[::-1]).most_common(1)[0][0]
    data = next((i for i, cells in enumerate(sample) if 2 * len(numbers_in(cells) & numeric) > len(numeric)), 1)
    wide = [i for i, cells in enumerate(sample[:data]) if sum(map(bool, cells)) >= max(2, filled - 1)]
    header = max(wide[::-1], key=lambda i: (sum(map(bool, sample[i])), not numbers_in(sample[i]), -i), default=None)
    if header is None and _numbers_columns(sample[data:][:2], numeric):
        header = data
    titles = [i for i in range(data) if not numbers_in(sample[i]) & numeric]
    rows = [row for i, row in enumerate(rows) if (i not in titles if header is None else i > header)]
    while rows and filled > 1 and is_note(rows[-1][1]):
        rows.pop()
    if not rows:
        raise ValueError("the file has no rows of data")
    width = len(rows[0][1]) if header is None else len(sample[header])
    for line, cells in rows:
        if any(cells[width:]) or (header is None and len(cells) < width):
            raise ValueError(
                f"line {line} has {len(cells)} cells, and the table's first row has {width}. If numbers have decimal "
                "commas, save the file with semicolons between its columns"
            )
    words = Counter(cell.lower() for _, cells in rows for cell in cells if _SUMMARY.fullmatch(cell.lower()))
    for line, cells in rows[-3:]:  # if it comes up more than once, it is a class
        if summaries := [cell for cell in cells if words[cell.lower()] == 1]:
            raise ValueError(f"line {line} is a total or the like ({summaries[0]!r}), and not an example. Delete it")
    return None if header is None else sample[header], rows


def _numbers_columns(rows: list[list[str]], numeric: set[int]) -> bool:
    """Whether the first row is a header of years, or one like 0, 1, 2 over a row with decimals, as pandas writes."""
    first, second = ([row[k] for k in sorted(numeric) if k < len(row) and row[k]] for row in [*rows, [], []][:2])
    years = [all(re.fullmatch(r"(19|20)\d\d", cell) for cell in row) for row in (first, second)]
    counts = first == list(map(str, range(len(first)))) and not all(map(str.isdigit, second))
    return len(first) > 1 and (counts or years == [True, False])
