"""Find the table among a file's rows. Each row is the header or an example, or is skipped with a reason."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise, repeat, zip_longest

from autograd._display.names import printable
from nn.datasets.cells import SEPARATOR, SPACE, UNITS, WIDE_SPACE, is_missing, is_number, is_word
from nn.datasets.columns import Column

SAMPLE = 30  # rows, spread over the file, that show what an example looks like
MAX_HEADER_ROW = 200  # rows from the top
MAX_TITLE_ROWS = 8  # for a title that looks like examples
TITLE = "a title or a note above the table"
_IN_BRACKETS = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(rf"{_IN_BRACKETS.pattern}|{UNITS}|[%$€£¥#]|units?|years?|days?|hours?|\w{{1,4}}/\w{{1,4}}")


class UnclearHeader(ValueError):
    """Two lines could be the header. The arguments are their numbers."""

    def __str__(self) -> str:
        first, second = self.args
        return f"line {first} or line {second} could be the header. Pass header_line={first} or header_line={second}"


class TableFinder:
    """Takes lines out of `rows` until only the examples are left. `skipped` has the reason for each."""

    def __init__(self, rows: dict[int, str], delimiter: str, first_line: int) -> None:
        self.rows, self.delimiter = rows, delimiter
        self.skipped: dict[int, str] = {}
        self.names: list[str] = []  # empty if there is no header
        # What a typical row is like: how many cells it has, how many are filled, and which of them are numbers.
        lines = list(rows)[:: -max(1, len(rows) // SAMPLE)]  # upwards, since titles are at the top
        sample = [self.cells(line) for line in lines if line >= first_line]
        sample = [cells for cells in sample if _filled(cells) > 1] or sample
        self.width = Counter(map(len, sample)).most_common(1)[0][0]
        self.filled = Counter(map(_filled, sample)).most_common(1)[0][0]
        columns = enumerate(zip_longest(*sample, fillvalue=""))
        self.numeric = {k for k, cells in columns if _are_numbers(cells)}

    def cells(self, line: int) -> list[str]:
        return self.rows[line].split(SEPARATOR)

    def skip(self, lines: Iterable[int], reason: str) -> None:
        for line in list(lines):
            del self.rows[line]
            self.skipped[line] = reason

    def _in_numeric_columns(self, line: int) -> list[str]:
        return [cell for k, cell in enumerate(self.cells(line)) if k in self.numeric]

    def _is_example(self, line: int) -> bool:
        """Whether a row is as full as a typical one, and has no text in the columns of numbers."""
        return _filled(self.cells(line)) >= self.filled and not any(map(is_word, self._in_numeric_columns(line)))

    # ---- The header

    def take_header(self, header: bool | None, line: int | None) -> int | None:
        """Take the names out of the rows, and skip whatever is above them. Returns their line, if there is one."""
        if line is None and header is not False:
            line = self._line_of_names()
        start = line or next((line for line in self.rows if not self._is_note(line)), min(self.rows))
        self.skip([line for line in range(start) if line in self.rows], TITLE)
        if header is None and line is None and self._starts_with_numbers_for_names():
            self.skipped[start] = "numbers taken for the columns' names (header=False makes them an example)"
        elif not header and line is None:
            return None
        self.names = self.rows.pop(start).split(SEPARATOR)
        self._skip_repeated_headers_and_units()
        return start

    def _line_of_names(self) -> int | None:
        """The row of words, above the first example, that best fits the table. Raises if two fit equally well."""
        lines = list(islice(self.rows, MAX_HEADER_ROW))
        fits: dict[int, tuple[bool, int, bool, bool]] = {}
        for line in lines:
            cells = self.cells(line)
            is_units = _are_units(cells) or any(map(_IN_BRACKETS.fullmatch, cells))
            if self._has_names(line) and not (fits and is_units):
                has_no_number = not any(map(is_number, self._in_numeric_columns(line)))
                # The first cell is not counted, since it may be empty over row numbers.
                fits[line] = (len(cells) == self.width, _filled(cells[1:]), not _is_remark(cells), has_no_number)
            if self._is_example(line) and (self.numeric or not self._is_only_stranger(line + 1)):
                break
        if not fits:  # perhaps a title such as "Year, 2024" looked like an example, and an empty line follows it
            top = lines[1 : min(MAX_TITLE_ROWS, (len(lines) + 1) // 2)]
            starts = [line for line in top if line - 1 not in self.rows and line + 1 in self.rows]
            worded = [line for line in starts if all(map(is_word, self.cells(line)))]
            return next((line for line in worded if self.numeric and self._has_names(line)), None)
        *others, best = [line for line, fit in fits.items() if fit == max(fits.values())]
        if others and all(line in self.rows for line in range(others[-1], best)):  # an empty line sets a title apart
            raise UnclearHeader(others[-1], best)
        if best + 1 in fits and len(self.cells(best + 1)) == _filled(self.cells(best + 1)) == self.width - 1:
            raise UnclearHeader(best, best + 1)  # R's header is one cell short
        return best

    def _has_names(self, line: int) -> bool:
        """Whether a row has words where the examples have numbers or, failing that, is not made of categories."""
        cells, over_numbers = self.cells(line), self._in_numeric_columns(line)
        if _filled(cells) < max(2, self.filled // 2):
            return False
        if any(over_numbers):
            return sum(map(is_word, over_numbers)) > sum(map(is_number, over_numbers))
        pairs = self._beside_others(line)
        repeated = sum(cell in others for cell, others in pairs)
        new = sum(cell not in others and others.total() > len(others) for cell, others in pairs)
        return _filled(cells) >= self.filled - len(over_numbers) - 1 and repeated <= new

    def _is_only_stranger(self, line: int) -> bool:
        """Whether, in a table of text, a row's cells never come up again, though the categories below it all do."""
        pairs = self._beside_others(line, start=line) if line in self.rows else []
        is_new = not any(cell in others for cell, others in pairs)
        return is_new and any(len(others) > 1 and min(others.values()) > 1 for _, others in pairs)

    def _beside_others(self, line: int, start: int = 0) -> list[tuple[str, Counter[str]]]:
        """Each filled cell of a row, with a count of the cells that other rows have in its column."""
        rows = [self.cells(k) for k in islice(self.rows, 1000) if k > start and self.rows[k] != self.rows[line]]
        cells = enumerate(self.cells(line))
        return [(cell, Counter(row[k] for row in rows if k < len(row))) for k, cell in cells if cell]

    def _starts_with_numbers_for_names(self) -> bool:
        """Whether the first row is a series of years, or the 0, 1, 2 that pandas writes, over other numbers."""
        first, *others = (list(filter(is_number, self._in_numeric_columns(line))) for line in islice(self.rows, SAMPLE))
        if len(first) < 2 or not others or not all(cell.isdecimal() for cell in first):
            return False
        if first == [str(k) for k in range(len(first))]:
            return not all(cell.lstrip("-").isdecimal() for cell in others[0])
        is_year = re.compile(r"(19|20)\d\d").fullmatch
        in_steps = all(0 < abs(int(a) - int(b)) <= 10 for a, b in pairwise(first))
        return in_steps and all(map(is_year, first)) and not any(row and all(map(is_year, row)) for row in others)

    def _skip_repeated_headers_and_units(self) -> None:
        """Headers repeat when tables are pasted together, and each may have a row of units under it."""
        header, lines = [name.lower() for name in self.names if name], list(self.rows)
        under_a_header = lines[:1]
        for i in self._rows_containing(max(header, key=len)):
            words = [cell.lower() for cell in self.cells(lines[i]) if cell]
            if words == header and not all(map(str.isdecimal, words)):
                self.skip([lines[i]], "the header again")
                under_a_header += lines[i + 1 : i + 2]
            elif sorted(words) == sorted(header) and any(map(is_word, words)):
                raise ValueError(f"line {lines[i]} is the header again, in another order. Give every block one order")
        units = [line for line in under_a_header if line in self.rows and self._has_units(line)]
        self.skip(units, "units under the header")

    def _rows_containing(self, word: str) -> list[int]:
        if word not in SEPARATOR.join(self.rows.values()).lower():  # as is usual, and quicker to find out
            return []
        return [i for i, row in enumerate(self.rows.values()) if word in row.lower()]

    def _has_units(self, line: int) -> bool:
        cells, over_numbers = self.cells(line), self._in_numeric_columns(line)
        if any(map(is_number, over_numbers)) or not any(map(is_word, over_numbers)):
            return set(cells) <= {"", "-"}  # a dash stands for no unit
        return _are_units(over_numbers) or _are_units([cell for k, cell in enumerate(cells) if k not in self.numeric])

    # ---- The rows below it

    def skip_notes(self) -> None:
        """A note is next to an empty line, another note or the end of the file, or it starts with #."""
        rows, below = self.rows, 0
        for line, above in pairwise([*reversed(rows), 0]):
            is_apart = below != line + 1 or 0 < above < line - 1 or rows[line][0] == "#"
            if is_apart and self._is_note(line) and rows[line].rstrip(SEPARATOR) not in self._first_cells:
                self.skip([line], "a note")
            else:
                below = line

    @cached_property
    def _first_cells(self) -> set[str]:
        """One of these alone on a line is not a note: it is an example with missing values."""
        parts = (row.partition(SEPARATOR) for row in self.rows.values())
        return {first for first, _, rest in parts if rest.strip(SEPARATOR)}

    def _is_note(self, line: int) -> bool:
        cells = self.cells(line)
        if not is_word(cells[0]) or self._is_example(line):
            return False
        if re.match(r"# |(sources?|notes?):", cells[0], re.IGNORECASE):
            return True
        if re.match(r"#$|[\w ]+:( |$)", cells[0]) and len(cells) != self.width:
            return True
        return _filled(cells) == 1 and (len(cells) == 1 or 0 in self.numeric or not cells[0].isalnum())

    def allow_for_row_names(self, content: bytes) -> None:
        """R starts each row with a name of its own, and leaves that column out of the header."""
        if not self.names or self.width != len(self.names) + 1 or _is_remark(self.names):
            return
        rows = [self.cells(line) for line in self.rows]
        firsts = [cells[0] for cells in rows if len(cells) == self.width]
        if len(set(firsts)) < len(rows) or not any(cells[-1] for cells in rows):
            return
        # A comma or a space may instead have split a cell, as in 1,5 or Ann Lee. R's quotes rule that out.
        is_quoted = len(re.findall(rb'(?:^|[\r\n])"', content.removeprefix(BOM_UTF8))) > len(rows)
        may_be_decimals = self.delimiter == "," and all(cells[1].isdecimal() for cells in rows)
        are_counted = firsts == [str(k + 1) for k in range(len(rows))] and not may_be_decimals
        if is_quoted or are_counted or (self.delimiter not in (",", SPACE) and all(map(is_word, firsts))):
            self.names.insert(0, "")

    def even_out(self) -> None:
        """Give every row a cell for each column. Raises for a row whose cells cannot be matched to the columns."""
        width = len(self.names or next(map(self.cells, self.rows), []))
        counts = map(str.count, self.rows.values(), repeat(SEPARATOR))
        for line in [line for line, count in zip(self.rows, counts) if count != width - 1]:
            cells = self.cells(line)
            if self.delimiter in (SPACE, WIDE_SPACE):
                advice = "Where spaces separate the columns, put quotes around text, and write NA for a missing value"
            elif any(cells[width:]):
                advice = f"Put quotes around a cell with {self.delimiter!r} in it, or give every column a name"
            elif len(cells) < width and not self.names:
                advice = "Is a cell left out?"
            else:
                self.rows[line] = SEPARATOR.join(cells[:width] + [""] * (width - len(cells)))
                continue
            first = "header" if self.names else "first row"
            raise ValueError(f"line {line} has {len(cells)} cells, and the table's {first} has {width}. {advice}")

    def columns(self) -> dict[int, Column]:
        """The columns by their place, each under a different name. One with no name and no values is dropped."""
        if not self.rows:
            raise ValueError("the file has no rows of data")
        lines, rows = list(self.rows), list(self.rows.values())
        pieces: list[list[str]] = [[] for _ in self.cells(lines[0])]
        step = max(100, 50_000 // len(pieces))  # few enough cells at a time to stay in the processor's cache
        for start in range(0, len(rows), step):
            cells = SEPARATOR.join(rows[start : start + step]).split(SEPARATOR)
            for k, column in enumerate(pieces):
                column.append(SEPARATOR.join(cells[k :: len(pieces)]))
        columns, taken = {}, set[str]()
        for k, text in enumerate(map(SEPARATOR.join, pieces)):
            given = printable(" ".join(self.names[k].removeprefix("# ").split())) if self.names else ""
            if given or text.strip(SEPARATOR):
                name = given or f"column {len(taken) + 1}"
                while name in taken:
                    name += f" ({k + 1})"
                columns[k] = Column(name, lines, text, is_index=bool(self.names) and not given and not taken)
                taken.add(name)
        return columns


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _are_numbers(cells: Sequence[str]) -> bool:
    """Whether a sample of a column is numbers. A third is enough, since the sample may include titles and totals."""
    numbers = 0
    for cell in cells:
        numbers += is_number(cell)
        if 3 * numbers >= len(cells):
            return True
    return numbers > 0 and 2 * numbers >= sum(map(is_word, cells))


def _are_units(cells: list[str]) -> bool:
    return all(is_missing(cell) or _UNIT.fullmatch(cell) for cell in cells)


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or cells[0].endswith(":")
