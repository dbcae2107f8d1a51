"""Find the table in a file's text. Each row is the header or an example, or is skipped with a reason."""

from __future__ import annotations

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, repeat, zip_longest
from statistics import mode

import numpy as np

from autograd._display.names import printable
from nn.datasets.columns import UNITS, Column, PlainCells, is_missing, is_number, is_word, plain_number

SPACES = WIDE_SPACE, SPACE = "  ", " "  # a run of two or more, so that a cell may hold one; any run of spaces or tabs
SAMPLE = 30  # how many rows are enough to show what the table is like
_BLANKS = " \t\r\n\u00a0\u200b\ufeff"
_NOTE = "# |(sources?|notes?):"  # how one starts
_IN_BRACKETS = r"[(\[].*[)\]]"
_UNIT = rf"{_IN_BRACKETS}|{UNITS}|[%$€£¥#]|units?|years?|days?|hours?|\w{{1,4}}/\w{{1,4}}"


class UnclearHeader(ValueError):
    """Two lines could be the header. The arguments are their numbers."""

    def __str__(self) -> str:
        first, second = self.args
        return f"line {first} or line {second} could be the header. Pass header_line={first} or header_line={second}"


def split(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, Sequence[str]]]:
    """The cells of each row that is not empty, after the number of the line on which it starts."""
    if delimiter == SPACE:
        lines = (" ".join(line.removeprefix("# ").split()) + "\n" for line in lines)
    elif delimiter == WIDE_SPACE:
        lines, delimiter = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines), "\t"
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(cells := tuple(map(str.strip, row, repeat(_BLANKS)))):  # the garbage collector skips a tuple of text
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start}: {error}. Is a quotation mark left open?") from None


def _fit(lines: list[str], delimiter: str) -> tuple[bool, float, float]:
    """How a delimiter splits some lines: whether all rows have one width, a score, and the cells of text in a row.

    The score counts the rows of the usual width, and their numbers. Text has spaces in it, so it counts against spaces.
    """
    rows = [cells for _, cells in split([line[:10_000] for line in lines], delimiter)]
    widths = [len(cells) for cells in reversed(rows) if len(cells) > 1]
    width = mode(widths or [0])
    usual = [list(filter(None, cells[:SAMPLE])) for cells in reversed(rows) if len(cells) == width]
    words = [sum(not is_number(cell) for cell in cells) for cells in usual]
    numbers = sum(map(len, usual)) - sum(words)
    if not usual or 2 * len(widths) < len(rows) or (delimiter in SPACES and not numbers):
        return False, -math.inf, math.inf
    return len(usual) == len(rows), len(usual) + numbers - (sum(words) / 2 if delimiter in SPACES else 0), mode(words)


def _delimiter_of(lines: list[str]) -> str:
    """The one that best splits the first lines. A title that an empty line sets apart has no say."""
    if len(lines) > 3 and not lines[1].strip() and lines[2].strip() and lines[3].strip():
        lines = lines[2:]
    top = list(islice((line for line in lines if line.strip() and line[:2] != "# "), 2 * SAMPLE))
    fits = {delimiter: _fit(top, delimiter) for delimiter in ("\t", ";", "|", ",", *SPACES)}
    best = max("\t;|,", key=lambda delimiter: fits[delimiter][:2])
    # Spaces must give fewer cells of text, unless the commas may all be inside numbers.
    in_numbers = best == "," and not any(re.search(r"(?<!\d),|,(?!\d{3}(?!\d))", line) for line in top)
    spaces = [x for x in SPACES if fits[x][2] < fits[best][2] or in_numbers or (x == WIDE_SPACE and best == ",")]
    return max([best, *spaces], key=lambda delimiter: (fits[delimiter][1], -fits[delimiter][2]))


class TableFinder:
    """Takes lines out of `rows` until only the examples are left. `skipped` has the reason for each."""

    def __init__(self, lines: list[str], header: bool | None, header_line: int | None, max_columns: float) -> None:
        self.lines, self.delimiter = lines, _delimiter_of(lines[(header_line or 1) - 1 :])
        self.rows = dict(split(lines, self.delimiter))
        self.skipped: dict[int, str] = {}
        self.names: list[str] = []  # empty if there is no header
        if not self.rows:
            raise ValueError("the file is empty")
        if (width := max(map(len, self.rows.values()))) > max_columns:
            raise ValueError(f"the file has {width:,} columns, and the limit is {max_columns}")
        if "\n" in self.rows[max(self.rows)][-1] and "".join(lines).count('"') % 2:
            raise ValueError(f"line {max(self.rows)}: a quotation mark is left open")
        if header_line and header_line not in self.rows:
            raise ValueError(f"line {header_line} cannot be the header: no row starts there. Lines count from 1")
        # What a typical row is like: how many cells it has, how many are filled, and which of them are numbers.
        below = [cells for line, cells in self.rows.items() if line >= (header_line or 1)]
        sample = below[:: -max(1, len(below) // SAMPLE)]  # upwards, since titles are at the top
        sample = [cells for cells in sample if _filled(cells) > 1] or sample
        self.width, self.filled = mode(map(len, sample)), mode(map(_filled, sample))
        self.numeric = {k for k, cells in enumerate(zip_longest(*sample, fillvalue="")) if _are_numbers(cells)}
        self.header_line = self._take_header(header, header_line)
        self._skip_notes()
        self._allow_for_row_names()

    def skip(self, lines: Iterable[int], reason: str) -> None:
        for line in list(lines):
            del self.rows[line]
            self.skipped[line] = reason

    def _over_numbers(self, line: int) -> list[str]:
        """A row's cells in the columns of numbers."""
        return [cell for k, cell in enumerate(self.rows[line]) if k in self.numeric]

    def _is_example(self, line: int) -> bool:
        """Whether a row is as full as a typical one, and has no text in the columns of numbers."""
        return _filled(self.rows[line]) >= self.filled and not any(map(is_word, self._over_numbers(line)))

    # ---- The header

    def _take_header(self, header: bool | None, line: int | None) -> int | None:
        """Take the names out of the rows, and skip whatever is above them. Returns their line, if there is one."""
        if line is None and header is not False:
            line = self._line_of_names()
        start = line or next((line for line in self.rows if not self._is_note(line)), min(self.rows))
        self.skip(filter(self.rows.__contains__, range(start)), "a title or a note above the table")
        if header is None and line is None and self._starts_with_numbers_for_names():
            self.skipped[start] = "numbers taken for the columns' names (header=False makes them an example)"
        elif not header and line is None:
            return None
        self.names = list(self.rows.pop(start))
        self._skip_repeated_headers_and_units()
        return start

    def _line_of_names(self) -> int | None:
        """The row of words, above the first example, that best fits the table. Raises if two fit equally well."""
        lines, fits = list(self.rows)[:200], dict[int, tuple[bool, int, bool, bool]]()
        for line in lines:
            cells = self.rows[line]
            is_units = _are_units(cells) or any(re.fullmatch(_IN_BRACKETS, cell) for cell in cells)
            if self._has_names(line) and not (fits and is_units):
                has_no_number = not any(map(is_number, self._over_numbers(line)))
                # The first cell is not counted, since it may be empty over row numbers.
                fits[line] = len(cells) == self.width, _filled(cells[1:]), not _is_remark(cells), has_no_number
            if self._is_example(line) and (self.numeric or not self._heads_categories(line + 1)):
                break
        if not fits:  # perhaps a title such as "Year, 2024" looked like an example, and an empty line follows it
            top = lines[1 : min(8, (len(lines) + 1) // 2)]
            starts = [k for k in top if k - 1 not in self.rows and k + 1 in self.rows and self.numeric]
            return next((k for k in starts if all(map(is_word, self.rows[k])) and self._has_names(k)), None)
        *others, best = [line for line, fit in fits.items() if fit == max(fits.values())]
        if others and all(line in self.rows for line in range(others[-1], best)):  # an empty line sets a title apart
            raise UnclearHeader(others[-1], best)
        if best + 1 in fits and len(self.rows[best + 1]) == _filled(self.rows[best + 1]) == self.width - 1:
            raise UnclearHeader(best, best + 1)  # R's header is one cell short
        return best

    def _has_names(self, line: int) -> bool:
        """Whether a row has words where the examples have numbers or, failing that, is not made of categories."""
        cells, over_numbers = self.rows[line], self._over_numbers(line)
        if _filled(cells) < max(2, self.filled // 2):
            return False
        if any(over_numbers):
            return sum(map(is_word, over_numbers)) > sum(map(is_number, over_numbers))
        repeated = sum(cell in others for cell, others in self._beside_others(line))
        new = sum(cell not in others and others.total() > len(others) for cell, others in self._beside_others(line))
        return _filled(cells) >= self.filled - len(over_numbers) - 1 and repeated <= new

    def _heads_categories(self, line: int) -> bool:
        """Whether a row's cells never come up again, though the categories below it all do."""
        pairs = self._beside_others(line, start=line) if line in self.rows else []
        is_new = not any(cell in others for cell, others in pairs)
        return is_new and any(len(others) > 1 and min(others.values()) > 1 for _, others in pairs)

    def _beside_others(self, line: int, start: int = 0) -> list[tuple[str, Counter[str]]]:
        """Each filled cell of a row, with a count of the cells that other rows have in its column."""
        rows = [row for k, row in islice(self.rows.items(), 1000) if k > start and row != self.rows[line]]
        return [(x, Counter(row[k] for row in rows if k < len(row))) for k, x in enumerate(self.rows[line]) if x]

    def _starts_with_numbers_for_names(self) -> bool:
        """Whether the first row is a series of years, or the 0, 1, 2 that pandas writes, over other numbers."""
        first, *others = (list(filter(is_number, self._over_numbers(line))) for line in islice(self.rows, SAMPLE))
        if len(first) < 2 or not others:
            return False
        if first == [str(k) for k in range(len(first))]:
            return not all(cell.lstrip("-").isdecimal() for cell in others[0])
        is_year = re.compile(r"(19|20)\d\d").fullmatch
        is_series = all(map(is_year, first)) and all(0 < abs(int(a) - int(b)) <= 10 for a, b in pairwise(first))
        return is_series and not any(row and all(map(is_year, row)) for row in others)

    def _skip_repeated_headers_and_units(self) -> None:
        """Headers repeat when tables are pasted together, and each may have a row of units under it."""
        header, is_under_header = [name.lower() for name in self.names if name], True
        for line, cells in self.rows.copy().items():
            words = [cell.lower() for cell in cells if cell] if next(filter(None, cells)).lower() in header else []
            if words == header and not all(map(str.isdecimal, words)):
                self.skip([line], "the header again")
            elif words and sorted(words) == sorted(header) and any(map(is_word, words)):
                raise ValueError(f"line {line} is the header again, in another order. Give every block one order")
            elif is_under_header and self._has_units(line):
                self.skip([line], "units under the header")
            is_under_header = words == header

    def _has_units(self, line: int) -> bool:
        cells, over_numbers = self.rows[line], self._over_numbers(line)
        if any(map(is_number, over_numbers)) or not any(map(is_word, over_numbers)):
            return set(cells) <= {"", "-"}  # a dash stands for no unit
        return _are_units(over_numbers) or _are_units([cell for k, cell in enumerate(cells) if k not in self.numeric])

    # ---- The rows below it

    def _skip_notes(self) -> None:
        """A note is next to an empty line, another note or the end of the file, or it starts with #."""
        categories = {cells[0] for cells in self.rows.values() if any(cells[1:])}  # alone, one is an example with gaps
        for line, above in pairwise([*reversed(self.rows), 0]):
            cells = self.rows[line]
            is_apart = line + 1 not in self.rows or 0 < above < line - 1 or cells[0][:1] == "#"
            if is_apart and self._is_note(line) and (any(cells[1:]) or cells[0] not in categories):
                self.skip([line], "a note")

    def _is_note(self, line: int) -> bool:
        cells = self.rows[line]
        start = _NOTE if len(cells) == self.width else rf"{_NOTE}|#$|[\w ]+:( |$)"
        is_alone = _filled(cells) == 1 and (len(cells) == 1 or 0 in self.numeric or not cells[0].isalnum())
        looks_like_one = is_alone or bool(re.match(start, cells[0], re.IGNORECASE))
        return looks_like_one and is_word(cells[0]) and not self._is_example(line)

    def _allow_for_row_names(self) -> None:
        """R starts each row with a name of its own, and leaves that column out of the header."""
        rows = list(self.rows.values())
        firsts = [cells[0] for cells in rows if len(cells) == len(self.names) + 1]
        if not self.names or len(set(firsts)) < len(rows) or not any(x[-1] for x in rows) or _is_remark(self.names):
            return
        # A comma or a space may instead have split a cell, as in 1,5 or Ann Lee. R's quotes rule that out.
        is_quoted = sum(line.startswith('"') for line in self.lines) > len(rows)
        may_be_decimals = self.delimiter == "," and all(cells[1].isdecimal() for cells in rows)
        are_counted = firsts == [str(k + 1) for k in range(len(rows))] and not may_be_decimals
        if is_quoted or are_counted or (self.delimiter not in (",", SPACE) and all(map(is_word, firsts))):
            self.names.insert(0, "")

    def columns(self, mark: str) -> list[Column]:
        """The columns, each under a different name. One with no name and no values is dropped."""
        if not self.rows:
            raise ValueError("the file has no rows of data")
        lines, width = list(self.rows), len(self.names or self.rows[min(self.rows)])
        for line, row in self.rows.items():
            if len(row) != width and (advice := self._advice(row, width)):
                first = "header" if self.names else "first row"
                raise ValueError(f"line {line} has {len(row)} cells, and the table's {first} has {width}. {advice}")
        columns: dict[str, Column] = {}
        for k, (given, *cells) in enumerate(zip_longest(self.names, *self.rows.values(), fillvalue="")):
            if given or any(cells):
                name = printable(" ".join(given.removeprefix("# ").split())) or f"column {len(columns) + 1}"
                while name in columns:
                    name += f" ({k + 1})"
                columns[name] = Column(
                    name, lines, cells, mark, is_index=bool(self.names and not given and not columns)
                )
        return list(columns.values())

    def carried_on(self, columns: list[Column], lines: list[str], mark: str) -> list[Column]:
        """The columns, carried on to the end of these lines by NumPy.

        It raises unless every line is surely an example, and each column of plain numbers goes on as it began.
        """
        start, plain = min(self.rows), {k for k, x in enumerate(columns) if x.is_numeric and not x.others}
        body = lines[start - 1 : next(k for k in range(len(lines), 0, -1) if lines[k - 1].strip())]
        is_settled = self.delimiter == "," or any(columns[k].mark == "." for k in plain)
        may_mark_thousands = "," in {x.mark for x in columns} or (not is_settled and any("." in line for line in body))
        if not plain or self.delimiter in SPACES or may_mark_thousands:
            raise ValueError("the cells must be read one by one, as where a point may mark thousands")
        table = _split_by_numpy(body, self.delimiter, len(columns), plain)
        if len(table) < len(body) or np.all([np.isnan(table[str(k)]) for k in plain], axis=0).any():
            raise ValueError("a line has no number, so it may not be an example")
        places, found = list(range(start, start + len(body))), []
        for k, column in enumerate(columns):
            if k in plain:
                numbers = PlainCells(body, self.delimiter, k, table[str(k)])
                found.append(replace(column, lines=places, cells=numbers, mark="."))
                continue
            whole = replace(column, lines=places, cells=[cell.strip(_BLANKS) for cell in table[str(k)]], mark=mark)
            is_mark_unsure = whole.mark == "," or whole.ambiguous or (column.mark and whole.unread)
            if is_mark_unsure or _may_have_other_rows(whole):
                raise ValueError("a line may not be an example, or a value has two readings")
            found.append(whole)
        return found

    def _advice(self, row: Sequence[str], width: int) -> str:
        """What to do about a row with too many cells or too few, or "" if only empty cells at its end differ."""
        if self.delimiter in SPACES:
            return "Where spaces separate the columns, put quotes around text, and write NA for a missing value"
        if any(row[width:]):
            return f"Put quotes around a cell with {self.delimiter!r} in it, or give every column a name"
        return "Is a cell left out?" if len(row) < width and not self.names else ""


def _split_by_numpy(lines: list[str], delimiter: str, width: int, plain: set[int]) -> np.ndarray:
    """A record for each line, with fields "0", "1" and so on. They hold text, or in `plain` columns a number or NaN."""
    fields = [(str(k), float if k in plain else object) for k in range(width)]
    read = partial(np.loadtxt, dtype=fields, delimiter=delimiter, comments=None, quotechar='"', ndmin=1)
    with_gaps = dict.fromkeys(plain, plain_number)
    read(lines[-1:], converters=with_gaps)  # so that a total or a note at the foot raises at once
    with suppress(ValueError):  # NumPy's own conversion is quicker, but allows no missing value
        table: np.ndarray = read(lines)
        if all(np.isfinite(table[str(k)]).all() for k in plain):
            return table
    return read(lines, converters=with_gaps)


def _may_have_other_rows(column: Column) -> bool:
    """Whether a cell looks like a note or the header, or has a quotation mark after a space, which NumPy leaves in."""
    text = "\n".join(["", *column.counts, ""]).lower()
    return f"\n{column.name.lower()}\n" in text or bool(re.search(rf'\n("|{_NOTE})', text))


def _filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def _are_numbers(cells: Sequence[str]) -> bool:
    """Whether a sample of a column is numbers. A third is enough, since the sample may include titles and totals."""
    numbers = sum(map(is_number, cells))
    return numbers > 0 and 3 * numbers >= sum(not is_missing(cell) for cell in cells)


def _are_units(cells: Sequence[str]) -> bool:
    return all(is_missing(cell) or re.fullmatch(_UNIT, cell) for cell in cells)


def _is_remark(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or cells[0].endswith(":")
