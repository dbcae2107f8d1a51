"""Find the table in a file's text. Each row is the header or an example, or is skipped with a reason."""

from __future__ import annotations

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise, repeat, zip_longest
from statistics import mode

from autograd._display.names import printable
from nn.datasets.columns import SEPARATOR, UNITS, Column, form_of, is_missing, is_number, is_word

SPACES = WIDE_SPACE, SPACE = "  ", " "  # a run of two or more, so that a cell may hold one; any run of spaces or tabs
SAMPLE = 30  # how many rows are enough to show what the table is like
ROWS_AT_A_TIME = 100  # few enough for their cells to stay in the processor's cache
_BLANKS = " \t\r\n\u00a0\u200b\ufeff"
_NOTE = "# |(sources?|notes?):"  # how one starts
_IN_BRACKETS = r"[(\[].*[)\]]"
_UNIT = rf"{_IN_BRACKETS}|{UNITS}|[%$€£¥#]|units?|years?|days?|hours?|\w{{1,4}}/\w{{1,4}}"


class UnclearHeader(ValueError):
    """Two lines could be the header. The arguments are their numbers."""

    def __str__(self) -> str:
        first, second = self.args
        return f"line {first} or line {second} could be the header. Pass header_line={first} or header_line={second}"


def split(lines: list[str], delimiter: str) -> dict[int, str]:
    """Each row that is not empty, by the line on which it starts. A row is its cells, joined by the SEPARATOR."""
    if delimiter == SPACE:
        lines = [" ".join(line.removeprefix("# ").split()) + "\n" for line in lines]
    elif delimiter == WIDE_SPACE:
        lines, delimiter = [re.sub(r"\s\s+", "\t", line.strip()) + "\n" for line in lines], "\t"
    if '"' in "".join(lines):
        rows = dict(_quoted_rows(lines, delimiter))
    else:  # the same, and three times as quick
        rows = {k: line.rstrip("\r\n").replace(delimiter, SEPARATOR) for k, line in enumerate(lines, 1)}
    text = SEPARATOR.join(["", *rows.values(), ""])
    if any(blank + SEPARATOR in text or SEPARATOR + blank in text for blank in _BLANKS if blank in text):
        rows = {k: SEPARATOR.join(map(str.strip, row.split(SEPARATOR), repeat(_BLANKS))) for k, row in rows.items()}
    return {line: row for line, row in rows.items() if row.lstrip(SEPARATOR)}


def _quoted_rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, str]]:
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield start, SEPARATOR.join(cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start}: {error}. Is a quotation mark left open?") from None


def _fit(lines: list[str], delimiter: str) -> tuple[bool, float, float]:
    """How a delimiter splits some lines: whether all rows have one width, a score, and the cells of text in a row.

    The score counts the rows of the usual width, and their numbers. Text has spaces in it, so it counts against spaces.
    """
    rows = [row.split(SEPARATOR) for row in split(lines, delimiter).values()]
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
    top = list(islice((form_of(line[:10_000]) for line in lines if line.strip() and line[:2] != "# "), 2 * SAMPLE))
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
        self.rows = split(lines, self.delimiter)
        self.skipped: dict[int, str] = {}
        self.names: list[str] = []  # empty if there is no header
        if not self.rows:
            raise ValueError("the file is empty")
        self.widths = set(map(_width, self.rows.values()))
        if (width := max(self.widths)) > max_columns:
            raise ValueError(f"the file has {width:,} columns, and the limit is {max_columns}")
        if "\n" in self._cells(max(self.rows))[-1] and "".join(lines).count('"') % 2:
            raise ValueError(f"line {max(self.rows)}: a quotation mark is left open")
        if header_line and header_line not in self.rows:
            raise ValueError(f"line {header_line} cannot be the header: no row starts there. Lines count from 1")
        # What a typical row is like: how many cells it has, how many are filled, and which of them are numbers.
        below = list(self.rows)[list(self.rows).index(header_line) if header_line else 0 :]
        sample = list(map(self._cells, below[:: -max(1, len(below) // SAMPLE)]))  # upwards, since titles are at the top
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

    def _cells(self, line: int) -> list[str]:
        return self.rows[line].split(SEPARATOR)

    def _over_numbers(self, line: int) -> list[str]:
        """A row's cells in the columns of numbers."""
        return [cell for k, cell in enumerate(self._cells(line)) if k in self.numeric]

    def _is_example(self, line: int) -> bool:
        """Whether a row is as full as a typical one, and has no text in the columns of numbers."""
        return _filled(self._cells(line)) >= self.filled and not any(map(is_word, self._over_numbers(line)))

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
        self.names = self.rows.pop(start).split(SEPARATOR)
        self._skip_repeated_headers_and_units()
        return start

    def _line_of_names(self) -> int | None:
        """The row of words, above the first example, that best fits the table. Raises if two fit equally well."""
        lines, fits = list(self.rows)[:200], dict[int, tuple[bool, int, bool, bool]]()
        for line in lines:
            cells = self._cells(line)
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
            return next((k for k in starts if all(map(is_word, self._cells(k))) and self._has_names(k)), None)
        *others, best = [line for line, fit in fits.items() if fit == max(fits.values())]
        if others and all(line in self.rows for line in range(others[-1], best)):  # an empty line sets a title apart
            raise UnclearHeader(others[-1], best)
        if best + 1 in fits and len(self._cells(best + 1)) == _filled(self._cells(best + 1)) == self.width - 1:
            raise UnclearHeader(best, best + 1)  # R's header is one cell short
        return best

    def _has_names(self, line: int) -> bool:
        """Whether a row has words where the examples have numbers or, failing that, is not made of categories."""
        cells, over_numbers = self._cells(line), self._over_numbers(line)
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
        rows = [self._cells(k) for k in islice(self.rows, 1000) if k > start and self.rows[k] != self.rows[line]]
        return [(x, Counter(row[k] for row in rows if k < len(row))) for k, x in enumerate(self._cells(line)) if x]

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
        first_cells = {"", *header}
        for line, row in self.rows.copy().items():
            if not is_under_header and row.partition(SEPARATOR)[0].lower() not in first_cells:
                continue
            words = [cell.lower() for cell in self._cells(line) if cell]
            if words == header and not all(map(str.isdecimal, words)):
                self.skip([line], "the header again")
            elif sorted(words) == sorted(header) and any(map(is_word, words)):
                raise ValueError(f"line {line} is the header again, in another order. Give every block one order")
            elif is_under_header and self._has_units(line):
                self.skip([line], "units under the header")
            is_under_header = words == header

    def _has_units(self, line: int) -> bool:
        cells, over_numbers = self._cells(line), self._over_numbers(line)
        if any(map(is_number, over_numbers)) or not any(map(is_word, over_numbers)):
            return set(cells) <= {"", "-"}  # a dash stands for no unit
        return _are_units(over_numbers) or _are_units([cell for k, cell in enumerate(cells) if k not in self.numeric])

    # ---- The rows below it

    def _skip_notes(self) -> None:
        """A note is next to an empty line, another note or the end of the file, or it starts with #."""
        rows = self.rows.copy()

        @cache
        def categories() -> set[str]:
            """Those of the first column. Alone in its row, one is an example with gaps."""
            return {row.partition(SEPARATOR)[0] for row in rows.values() if _width(row.rstrip(SEPARATOR)) > 1}

        for line, above in pairwise([*reversed(rows), 0]):
            is_apart = line + 1 not in self.rows or 0 < above < line - 1 or rows[line][0] == "#"
            if is_apart and self._is_note(line) and rows[line].rstrip(SEPARATOR) not in categories():
                self.skip([line], "a note")

    def _is_note(self, line: int) -> bool:
        cells = self._cells(line)
        start = _NOTE if len(cells) == self.width else rf"{_NOTE}|#$|[\w ]+:( |$)"
        is_alone = _filled(cells) == 1 and (len(cells) == 1 or 0 in self.numeric or not cells[0].isalnum())
        looks_like_one = is_alone or bool(re.match(start, cells[0], re.IGNORECASE))
        return looks_like_one and is_word(cells[0]) and not self._is_example(line)

    def _allow_for_row_names(self) -> None:
        """R starts each row with a name of its own, and leaves that column out of the header."""
        if not self.names or any(_width(row) != len(self.names) + 1 for row in self.rows.values()):
            return
        rows = list(map(self._cells, self.rows))
        firsts = [cells[0] for cells in rows]
        if len(set(firsts)) < len(rows) or not any(cells[-1] for cells in rows) or _is_remark(self.names):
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
        lines, width = list(self.rows), len(self.names or self._cells(min(self.rows)))
        if self.widths != {width}:
            self.rows |= {k: self._fitted(k, width) for k, row in self.rows.items() if _width(row) != width}
        texts = _transposed(list(self.rows.values()), width)
        columns: dict[str, Column] = {}
        for k, (given, text) in enumerate(zip_longest(self.names, texts, fillvalue="")):
            if given or text.lstrip(SEPARATOR):
                name = printable(" ".join(given.removeprefix("# ").split())) or f"column {len(columns) + 1}"
                while name in columns:
                    name += f" ({k + 1})"
                columns[name] = Column(name, lines, text, mark, is_index=bool(self.names and not given and not columns))
        return list(columns.values())

    def _fitted(self, line: int, width: int) -> str:
        """A row with too many cells or too few, made to fit. It raises unless only empty cells at its end differ."""
        cells = self._cells(line)
        if self.delimiter in SPACES:
            advice = "Where spaces separate the columns, put quotes around text, and write NA for a missing value"
        elif any(cells[width:]):
            advice = f"Put quotes around a cell with {self.delimiter!r} in it, or give every column a name"
        elif len(cells) < width and not self.names:
            advice = "Is a cell left out?"
        else:
            return SEPARATOR.join(cells[:width] + [""] * (width - len(cells)))
        first = "header" if self.names else "first row"
        raise ValueError(f"line {line} has {len(cells)} cells, and the table's {first} has {width}. {advice}")


def _transposed(rows: list[str], width: int) -> list[str]:
    """The columns of rows that all have this many cells. Each is joined by the SEPARATOR, as a row is."""
    parts = []
    for start in range(0, len(rows), ROWS_AT_A_TIME):
        cells = SEPARATOR.join(rows[start : start + ROWS_AT_A_TIME]).split(SEPARATOR)
        parts.append([SEPARATOR.join(cells[k::width]) for k in range(width)])
    return [SEPARATOR.join(column) for column in zip(*parts)]


def _width(row: str) -> int:
    return row.count(SEPARATOR) + 1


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
