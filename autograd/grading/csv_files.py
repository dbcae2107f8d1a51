"""Read a CSV file as a spreadsheet saves it, and write one that a spreadsheet opens safely."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

HEADER_LINES = 20  # the header must be among this many first lines


class Table(NamedTuple):
    above: list[list[str]]  # the rows before the header, such as a title
    header: list[str]
    rows: list[list[str]]  # each is at least as long as the header
    lines: list[int]  # the number of each row's line
    delimiter: str

    @property
    def names(self) -> list[str]:
        """The names of the columns, in lower case."""
        return [cell.strip().lower() for cell in self.header]

    def by_name(self, cells: list[str]) -> dict[str, str]:
        """A row's cells by their column's name. Of two columns with one name, the first counts."""
        return dict(reversed(list(zip(self.names, cells))))


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table, or None if no header is found. `is_header` is given a row's cells in lower case."""
    found = []
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        above: list[list[str]] = []
        try:
            for cells in islice(reader, HEADER_LINES):
                if is_header([cell.strip().lower() for cell in cells]):
                    numbered = [(row + [""] * (len(cells) - len(row)), reader.line_num) for row in reader]
                    found.append(Table(above, cells, [x for x, _ in numbered], [k for _, k in numbered], delimiter))
                    break
                above.append(cells)
        except csv.Error as error:
            raise ValueError(f"line {reader.line_num} is not CSV ({error})") from None
    return max(found, key=lambda table: len(table.header), default=None)


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text("=1+1"), as_text("Ada")
    ("'=1+1", 'Ada')
    """
    plain = unicodedata.normalize("NFKC", text)  # some spreadsheets take a full-width = for =
    is_formula = plain.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if is_formula else text


def as_cells(row: Iterable[Any]) -> list[Any]:
    return [as_text(cell) if isinstance(cell, str) else cell for cell in row]


def csv_bytes(rows: Iterable[Sequence[Any]], delimiter: str = ",") -> bytes:
    """Write numbers as numbers, None as an empty cell, and text in quotes, so that no delimiter can split it."""
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    # Excel reads UTF-8 only after a byte order mark, which "utf-8-sig" writes.
    return table.getvalue().encode("utf-8-sig", "backslashreplace")
