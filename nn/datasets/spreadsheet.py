"""Turn a CSV file into X and y. Each line and column is used, or is listed with a reason, or causes an error."""

from __future__ import annotations

import io
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from autograd._core import arguments
from autograd._core.arrays import Array
from autograd._display.files import FilePath
from autograd._display.names import printable
from nn.datasets.columns import DECIMAL_MARKS, MAX_DEFAULT_CATEGORIES, Column, is_word
from nn.datasets.table_finder import SPACES, TableFinder
from nn.datasets.totals import find_totals

NOT_CHOSEN = "it was not chosen"


def read_csv(
    path: FilePath, inputs: Sequence[str] | None = None, target: str | None = None,
    *, classes: bool | Sequence[str] | None = None, skip_missing: bool = False, header: bool | None = None,
    header_line: int | None = None, decimal: str | None = None, totals: Sequence[int] | None = None,
) -> CsvDataset:  # fmt: skip
    """Read a table from a CSV file. The result has `.X` and `.y`. Print it to see what was used, and what was not.

    By default the target is the last column, and the inputs are the other columns of numbers or categories. A target
    of numbers stays as it is. For a target of text, or with `classes=True`, y holds indices into `.classes`. To read
    a test file in the same way as a training file, pass `inputs=train.inputs, classes=train.classes`. Where a file has
    two readings, the error asks for `header_line`, `decimal` or `totals`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "costs.csv")
    ...     _ = path.write_text("id,age,smoker,cost\\n7,19,yes,$900\\n4,33,no,$250\\n")
    ...     table = read_csv(path)
    >>> table.X.tolist(), table.y.tolist()
    ([[19.0, 1.0], [33.0, 0.0]], [900.0, 250.0])
    >>> table
    examples: 2
    inputs: age, smoker=yes
    target: cost (a number)
    left out id: it is an ID or a row number
    """
    for name, names in (("inputs", inputs), ("classes", classes)):
        if isinstance(names, str):
            raise TypeError(f"{name} is a list of names, as in {name}=[{names!r}]")
    if header is not None and not isinstance(header, bool):
        raise TypeError(f"header is True or False, got {header!r}. For the header's line, pass header_line=")
    if header_line is not None:
        arguments.whole("header_line", header_line)
        if header is False:
            raise ValueError("header=False says that there is no header, so leave out header_line")
    if decimal is not None:
        arguments.choice("decimal", decimal, DECIMAL_MARKS)
    sheet = Spreadsheet(Path(path).expanduser().read_bytes(), header, header_line, decimal, totals)
    if isinstance(classes, Iterable):
        classes = [str(name) for name in classes]
    column = sheet.default_target(bool(classes)) if target is None else sheet.column(target)
    return sheet.dataset(inputs, column, not column.is_numeric if classes is None else classes, skip_missing)


@dataclass(frozen=True, eq=False, repr=False)
class CsvDataset:
    """The data from a CSV file, ready for training. Print it to see what was used, and what was not."""

    X: Array
    y: Any
    inputs: list[str]  # a name for each column of X
    target: str
    classes: list[str]  # empty if y holds the file's own numbers
    left_out: dict[str, str]  # a reason for each column that is not used
    why_skipped: dict[int, str]  # a reason for each line that is not used
    remarks: list[str]  # choices that the reader made about the whole file, which the user may want to change

    @property
    def skipped(self) -> list[int]:
        """The lines that are not used, counted from 1."""
        return list(self.why_skipped)

    def __repr__(self) -> str:
        kind = f"classes {listed([printable(name) for name in self.classes])}" if self.classes else "a number"
        parts = [f"examples: {len(self.X):,}", f"inputs: {listed(self.inputs, 30)}", f"target: {self.target} ({kind})"]
        parts += [f"left out {', '.join(names)}: {reason}" for reason, names in group_by_reason(self.left_out).items()]
        parts += [
            f"skipped {listed_lines(lines)}: {reason}" for reason, lines in group_by_reason(self.why_skipped).items()
        ]
        return "\n".join(parts + self.remarks)


class Spreadsheet:
    """The named columns of a CSV file. `dataset` makes X and y from a choice of them."""

    columns: list[Column]

    def __init__(
        self, content: bytes, header: bool | None = None, header_line: int | None = None, decimal: str | None = None,
        totals: Sequence[int] | None = None, max_rows: float = math.inf, max_columns: float = math.inf,
    ) -> None:  # fmt: skip
        text = unicodedata.normalize("NFC", content.decode("utf-8-sig", "replace"))
        if "\0" in text or text.count("\ufffd") > content.count("\ufffd".encode()):  # it replaces a byte that is wrong
            raise ValueError('the file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"')
        table = TableFinder(io.StringIO(text, newline="").readlines(), header, header_line, max_columns)
        self._read_columns(table, decimal)
        if totals is None:
            totals = find_totals(self.columns)
        if totals:
            if strays := [line for line in totals if line not in table.rows]:
                raise ValueError(f"totals has line {strays[0]!r}, which is not a row of the table")
            table.skip(set(totals), "a total, a mean or the like")
            self._read_columns(table, decimal)
        if (count := max((len(column.lines) for column in self.columns), default=0)) > max_rows:
            raise ValueError(f"the file has {count:,} rows, and the limit is {max_rows:,}")
        if sum(not column.is_empty for column in self.columns) < 2:
            raise ValueError("the file needs two columns or more, with commas, semicolons, tabs or spaces between them")
        self.header_line, self.skipped, self.totals = table.header_line, table.skipped, sorted(totals or [])
        self.by_name = {column.name: column for column in self.columns}

    def _read_columns(self, table: TableFinder, decimal: str | None) -> None:
        """A column whose cells all look like 1,234 takes its decimal mark from the rest of the file."""
        columns = table.columns(decimal or "")
        self.remarks = [] if table.names else [f"there is no header, so line {min(table.rows)} is an example"]
        shown = {column.mark for column in columns if column.is_numeric and column.mark and not column.unread}
        with_commas = [x for column in columns if column.is_numeric for x in column.ambiguous if "," in x]
        is_money = any(sign in cell for cell in with_commas for sign in "$£¥₹")
        mark = ""
        if len(shown) == 1:
            mark = shown.pop()
        elif not with_commas:
            mark = "." if table.delimiter in (",", *SPACES) else ""
        elif table.delimiter != ";":
            mark = "." if is_money else ""
        elif not is_money and not shown:  # a spreadsheet writes semicolons when the comma is its decimal mark
            mark = ","
            self.remarks.append(f"the comma in {with_commas[0]} is a decimal mark, as is usual with semicolons")
        self.columns = [replace(column, mark=mark) if column.ambiguous else column for column in columns]

    # ---- Choosing columns

    def column(self, name: str) -> Column:
        if name not in self.by_name:
            choices = listed([repr(name) for name in self.by_name], 30)
            raise ValueError(f"the file has no column {name!r}: choose from {choices}")
        return self.by_name[name]

    def default_target(self, classes: bool) -> Column:
        last = next(column for column in reversed(self.columns) if not column.is_empty)
        count = 0 if classes or last.is_numeric else len(last.classes)
        if count == 1 or count > max(MAX_DEFAULT_CATEGORIES, len(last.lines) / 2):
            kind = "has only one value" if count == 1 else "is free text"
            choices = listed([repr(name) for name in self.by_name], 30)
            raise ValueError(f"the last column, {last.name}, {kind}. Choose the target with target=, from {choices}")
        return last

    def _input(self, name: str) -> tuple[str, str]:
        """The name of the column that an input comes from, and its category if the input is like "smoker=yes"."""
        if name not in self.by_name:
            for k, letter in enumerate(str(name)):
                if letter == "=" and (column := self.by_name.get(name[:k])) and (category := name[k + 1 :]):
                    # A long category is cut short in its input's name.
                    return column.name, next((t for t in column.counts if printable(t) == category), category)
        return self.column(name).name, ""

    # ---- Making examples

    def dataset(
        self, inputs: Sequence[str] | None, target: Column, classes: bool | Sequence[str], skip_missing: bool
    ) -> CsvDataset:
        if inputs is None:
            inputs = [column.name for column in self.columns if column is not target and not column.why_left_out]
        chosen = [self._input(name) for name in inputs]
        used = {name: self.by_name[name] for name, _ in chosen}
        for name in {name for name, category in chosen if category}:
            used[name] = replace(used[name], named=[text for other, text in chosen if other == name and text])
        left_out = {c.name: c.why_left_out or NOT_CHOSEN for c in self.columns if c.name not in used and c != target}
        given = list(classes) if isinstance(classes, Sequence) else []
        if any(map(is_word, given)):
            target = replace(target, named=given)
        _check_columns(list(used.values()), target, left_out)

        missing_in = _missing_values([*used.values(), target], skip_missing)
        kept = np.delete(np.arange(len(target.lines)), list(missing_in))
        made = [pair for name, category in chosen for pair in used[name].inputs(category, kept).items()]
        class_names = given or (target.classes_in(kept) if classes else [])
        why_skipped = self.skipped | {target.lines[row]: f"{name} is missing" for row, name in missing_in.items()}
        return CsvDataset(
            X=np.column_stack([numbers for _, numbers in made]),
            y=target.indices_in(class_names, kept) if classes else target.numbers[kept],
            inputs=[name for name, _ in made],
            target=target.name,
            classes=class_names,
            left_out=left_out,
            why_skipped=dict(sorted(why_skipped.items())),
            remarks=self.remarks + [text for column in used.values() if column.named for text in column.remarks(kept)],
        )


def _check_columns(inputs: list[Column], target: Column, left_out: dict[str, str]) -> None:
    if target.name in [column.name for column in inputs]:
        raise ValueError(f"{target.name} is the target, so it cannot be an input. Name another with target=")
    if target.is_empty:
        raise ValueError(f"{target.name} is empty, so it cannot be the target")
    if target.fault:
        raise ValueError(target.fault)
    for column in inputs:
        if fault := column.why_not_input:
            fault = fault if fault == column.fault else f"{column.name} cannot be an input: {fault}"
            others = [other.name for other in inputs if not other.why_not_input]
            example = repr(others) if 0 < len(others) <= 20 else "[...]"
            raise ValueError(f"{fault}. To go without this column, pass inputs={example}")
    if not inputs:
        reasons = listed([f"{name} ({reason})" for name, reason in left_out.items()])
        raise ValueError(f"no column is left to predict {target.name} from. Name one with inputs=, from {reasons}")


def _missing_values(columns: list[Column], skip_missing: bool) -> dict[int, str]:
    """For each row that lacks a value, the name of the first column where it does."""
    missing = ~np.array([column.has_value for column in columns]).T
    rows = np.flatnonzero(missing.any(axis=1))
    missing_in = {row: columns[k].name for row, k in zip(rows.tolist(), missing[rows].argmax(axis=1).tolist())}
    if missing_in and (not skip_missing or len(missing_in) == len(missing)):
        where = f"line {columns[0].lines[rows[0]]}, {missing_in[rows[0]]}: the value is missing"
        if len(missing_in) == len(missing):
            raise ValueError(f"{where}. Every row lacks one, so choose fewer columns")
        raise ValueError(
            f"{where}. To leave out such rows ({len(missing_in):,} of {len(missing):,}), pass skip_missing=True. "
            "Or choose other columns with inputs="
        )
    return missing_in


def group_by_reason(reasons: Mapping[Any, str]) -> dict[str, list[Any]]:
    """Group the items that have the same reason."""
    groups: dict[str, list[Any]] = {}
    for item, reason in reasons.items():
        groups.setdefault(reason, []).append(item)
    return groups


def listed(items: Sequence[Any], most: int = 10) -> str:
    """The first items, between commas.

    >>> listed([4, 5, 6, 7], most=2)
    '4, 5 and 2 more'
    """
    shown = ", ".join(map(str, items[:most]))
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def listed_lines(lines: Sequence[int], most: int = 10) -> str:
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {listed(lines, most)}"
