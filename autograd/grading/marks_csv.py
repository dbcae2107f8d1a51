"""The table of marks, which both graders add to, and which a teacher edits in a spreadsheet.

Marking again updates the students who were marked now, and keeps everything else. A hidden file beside the table has a
hash of each cell that we wrote. Any other cell is the teacher's, and is never replaced.
"""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from autograd._display.files import FilePath, format_of, hash_of, write_atomically
from autograd.grading.csv_files import Table, as_cells, csv_bytes, read_table
from autograd.grading.downloads import is_earlier
from autograd.grading.names import loose_key

Row = Mapping[str, Any]  # by the name of the column. None is an empty cell, and "attempt" is not shown
_FIRST_COLUMNS = ("student", "id", "late", "score", "override")  # of either grader's table
_IDENTITY = ("student", "id", "version")  # these say whose row it is, and are only ever filled in
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d{1,6})?")


def read_marks(path: FilePath) -> Table:
    try:
        table = read_table(Path(path).expanduser().read_bytes().decode("utf-8-sig"), {"student", "score"}.issubset)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not in UTF-8. Save it as “CSV UTF-8”") from None
    if table is None:
        raise ValueError(f"{path} is not a table of marks: it lacks the columns student and score")
    return table


class MarksFile:
    """Creating it raises if the file cannot be written, or is not this grader's table, which has the column `sign`.

    `was_ours` gives the columns of a row that are as a release with no hidden file wrote them.
    """

    def __init__(self, path: FilePath, sign: str, was_ours: Callable[[dict[str, str]], Container[str]]) -> None:
        format_of(path, ["csv"])
        self.given_path, self.path = path, Path(path).expanduser().resolve()
        self.record_path = self.path.with_name(f".{self.path.name}.chainrule")
        try:
            tempfile.TemporaryFile(dir=self.path.parent).close()
            self.table = Table([], [], [], [], ",")
            if self.path.exists():
                self.path.open("ab").close()  # Windows refuses this while a spreadsheet has the file open
                self.table = read_marks(path)
        except (OSError, ValueError) as error:
            raise self._error(f"{getattr(error, 'strerror', None) or error}. Or choose another name") from None
        if self.table.header and sign not in self.table.names:
            raise self._error(f"it holds other marks, with no column {sign!r}. Choose another name")
        record: set[str] = set()
        self._attempts: dict[str, int] = {}  # the one that each ID's score is for
        with suppress(OSError, ValueError, TypeError):  # then every cell counts as the teacher's
            digests, self._attempts = json.loads(self.record_path.read_bytes())
            record = set(digests)
        self.rows: list[dict[str, Any]] = [self.table.by_name(cells) for cells in self.table.rows]
        self._ours = [
            {name for name in row if name in earlier or _digest(row, name) in record}
            for row in self.rows
            for earlier in [was_ours(row)]
        ]
        self._places: dict[str, list[int]] = {}
        for k, row in enumerate(self.rows):
            self._places.setdefault(loose_key(row["student"]), []).append(k)

    def check(self, rows: Sequence[Row]) -> None:
        """Raise if any of these rows would replace something that the teacher wrote."""
        for new, k in zip(rows, self._find(rows)):
            if k is not None:
                self._check(k, new)

    def update(self, own_columns: Sequence[str], rows: Sequence[Row], absent: Container[str] = ()) -> None:
        """A score is not replaced by none, or by an earlier attempt's. An `absent` student only gains a row."""
        for new, k in zip(rows, self._find(rows)):
            owner, attempt = hash_of(loose_key(new["id"]).encode())[:16], new["attempt"]
            if k is not None and self.rows[k]["score"].strip() and is_earlier(attempt, self._attempts.get(owner, 0)):
                continue
            if new["score"] is not None and attempt:
                self._attempts[owner] = attempt
            new = {name: x for name, x in new.items() if name != "attempt" and (x or name not in ("late", "uploader"))}
            if k is None:
                k = len(self.rows)
                self.rows.append({})
                self._ours.append(set())
            elif new["student"] in absent:
                new = {name: new[name] for name in _IDENTITY if name in new}
            elif new["score"] is None and self.rows[k]["score"].strip():
                notes = f"the earlier score stands: {new['notes']}"
                new = {name: new[name] for name in _IDENTITY if name in new} | {"notes": notes}
            if k < len(self.table.rows):
                self._check(k, new)
            cells = dict(zip(new, as_cells(new.values())))
            cells = {name: x for name, x in cells.items() if name not in _IDENTITY or not self.rows[k].get(name)}
            self.rows[k] |= cells
            self._ours[k] |= set(cells)
        self._write([name for name in (*_FIRST_COLUMNS, *own_columns) if name not in self.table.names])

    def _find(self, rows: Sequence[Row]) -> list[int | None]:
        """Where each student's row is. A spreadsheet may have changed a name, as it turns 007 into 7."""
        names, places, taken = {row["student"] for row in rows}, [], set[int]()
        for new in rows:
            own_id, found = loose_key(new.get("id") or ""), self._places.get(loose_key(new["student"]), [])
            if own_id and "version" not in new:  # with no class list, two students may have one name
                found = [k for k in found if loose_key(self.rows[k].get("id", "")) in ("", own_id)]
            written = {k: self.rows[k]["student"].removeprefix("'") for k in found}
            found = [k for k in found if written[k] == new["student"]] or [k for k in found if written[k] not in names]
            if len(found) > 1 or taken & set(found):
                raise self._error(f"it is not clear which row is that of {new['student']!r}. Give each its own id")
            taken.update(found)
            places.append(found[0] if found else None)
        return places

    def _check(self, k: int, new: Row) -> None:
        row, where = self.rows[k], f"line {self.table.lines[k]}"
        if row.get("version") and new.get("version", row["version"]) != row["version"]:
            raise self._error(f"{where} has the marks of another assignment. Choose another name")
        if row.get("id") and new.get("id") and loose_key(row["id"]) != loose_key(new["id"]):
            raise self._error(
                f"{where} has the work that ID {row['id']} handed in, and now ID {new['id']} has handed in those "
                "sheets. Remove the wrong hand-in, or clear that id"
            )
        for name, value in new.items():
            old = _plain(row.get(name))
            is_saved = name == "score" and old == _plain(row.get("override"))
            if old not in ("", _plain(value)) and name not in (*_IDENTITY, *self._ours[k]) and not is_saved:
                raise self._error(
                    f"{where} has {row[name]!r:.60} under {name}, which may be your own edit and would be replaced. "
                    f"Move it to {'the column override' if name == 'score' else 'a column of your own'}, or clear it"
                )

    def _write(self, added: list[str]) -> None:
        table, names = self.table, self.table.names
        old_rows = [*table.rows, *([""] * len(names) for _ in self.rows[len(table.rows) :])]
        width = max([len(names), *map(len, old_rows)])  # a teacher may write in a column that has no name
        lines = [*table.above, [*table.header, *[""] * (width - len(names)), *added]]
        for row, old in zip(self.rows, old_rows):
            cells: list[Any] = old + [""] * (width - len(old))
            for name in row.keys() & set(names):
                cells[names.index(name)] = row[name]
            lines.append(list(map(self._cell, [*cells, *map(row.get, added)])))
        write_atomically(self.path, csv_bytes(lines, table.delimiter))
        record = {_digest(row, name) for row, ours in zip(self.rows, self._ours) for name in ours}
        write_atomically(self.record_path, json.dumps([sorted(record), self._attempts]).encode())

    def _cell(self, value: Any) -> Any:
        """A number that was read stays a number. A spreadsheet that saves with semicolons wants a decimal comma."""
        if isinstance(value, float) and self.table.delimiter == ";":
            return str(value).replace(".", ",")
        return Decimal(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value

    def _error(self, reason: str) -> OSError:
        return OSError(f"cannot write the marks to {self.given_path}: {reason}")


def _plain(cell: Any) -> str:
    """A cell without what a spreadsheet changes when it saves: 1.0 becomes 1, and 0.5 may become 0,5."""
    text = " ".join(str("" if cell is None else cell).split()).removeprefix("'")
    try:
        return repr(float(text.replace(",", ".")))
    except ValueError:
        return text


def _digest(row: Row, name: str) -> str:
    return hash_of(ascii((loose_key(row["student"]), name, _plain(row[name]))).encode())[:16]
