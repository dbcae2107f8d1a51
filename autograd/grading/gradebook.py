"""Put marks into a copy of the gradebook that a course system has exported."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from autograd._core import arguments
from autograd._display.files import FilePath, format_of, write_atomically
from autograd.grading.csv_files import Table, read_table
from autograd.grading.marks_csv import read_marks
from autograd.grading.names import spellings

Index = dict[str, set[int]]  # the rows of one column, by each spelling of their cell


@dataclass(frozen=True, repr=False)
class FilledGradebook:
    """Students go by their names in the marks. `unmatched` gives the reason, and `changed` the grade that was there."""

    column: str
    filled: list[str]
    unmatched: dict[str, str]
    no_score: list[str]
    changed: dict[str, str]

    def __repr__(self) -> str:
        lines = [f"{self.column}: filled in {len(self.filled)} grades"]
        lines += [f"not matched: {student}: {reason}" for student, reason in self.unmatched.items()]
        for grade in dict.fromkeys(self.changed.values()):
            lines.append(f"changed from {grade}: {'; '.join(x for x, old in self.changed.items() if old == grade)}")
        lines += [f"no score: {student}" for student in self.no_score]
        return "\n  ".join(lines)


def fill_gradebook(
    export: FilePath, marks: FilePath, upload: FilePath, *, column: str, out_of: float, match: str | None = None
) -> FilledGradebook:
    """Write `upload`, a copy of `export` in which `column` has each score of `marks`, scaled to `out_of`.

    An override counts in place of the score. Students are found in whichever columns have their names or IDs, or with
    `match`, only in that one. It prints the students that it could not match.
    """
    if arguments.number(out_of) <= 0:
        raise ValueError(f"out_of must be more than 0, got {out_of}")
    format_of(upload, ["csv"])
    content = Path(export).expanduser().read_bytes()
    text = content.decode("utf-8-sig", "surrogateescape")  # a byte that is not UTF-8 is written back as it was
    table = read_table(text, lambda cells: sum(map(bool, cells)) > 1 and bool(_columns_called(column, cells)))
    if table is None:
        first_line = text.partition("\n")[0].strip()
        raise ValueError(f"{export} has no column {column!r}, or is not CSV in UTF-8. It begins {first_line!r:.300}")
    target, students = _only_column(column, table), _scores(marks)
    others = [_only_column(match, table)] if match else [k for k in range(len(table.header)) if k != target]
    places = _find_rows([names for names, _ in students], table, others)

    result = FilledGradebook(table.header[target], [], {}, [], {})
    uses = Counter(name for (name, *_), _ in students)
    has_commas = table.delimiter != "," and not re.search(r'\b\d+\.\d+"?[;\t\r\n]', text) and re.search(r"\d,\d", text)
    for (names, score), rows in zip(students, places):
        student = names[0] if uses[names[0]] == 1 else " ".join(names[:2])
        if score is None:
            result.no_score.append(student)
        elif isinstance(rows, str):
            result.unmatched[student] = rows
        else:
            grade, old = f"{score * out_of:.2f}".rstrip("0").rstrip("."), table.rows[rows][target].strip()
            if old.strip("-") and _number(old) != float(grade):
                result.changed[student] = old
            table.rows[rows][target] = grade.replace(".", ",") if has_commas else grade
            result.filled.append(student)
    if not result.filled:
        raise ValueError(f"no grade could be filled in. If a column has the names or the IDs, pass match=. {result}")
    _write_copy(upload, table, content)
    if result.unmatched or result.changed:
        print(result)
    return result


def _columns_called(name: str, cells: list[str]) -> list[int]:
    """A system adds its own words to a column's name, as in "Week 3 (10412)"."""
    name = str(name).strip().lower()
    within = [k for k, cell in enumerate(cells) if re.search(rf"(?<!\w){re.escape(name)}(?!\w|\.\d)", cell)]
    return [k for k in within if cells[k] == name] or within


def _only_column(name: str, table: Table) -> int:
    found = _columns_called(name, table.names)
    if len(found) != 1:
        options = ", ".join(repr(table.header[k]) for k in found or range(len(table.header)))
        raise ValueError(f"{name!r} must name one column of the gradebook. Choose from {options}")
    return found[0]


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        return None


def _scores(path: FilePath) -> list[tuple[tuple[str, ...], float | None]]:
    """Each student's name, and the ID and the name of whoever handed in their work, with the score that counts."""
    table = read_marks(path)
    students: list[tuple[tuple[str, ...], float | None]] = []
    for cells, line in zip(table.rows, table.lines):
        row = {name: cell.strip().removeprefix("'") for name, cell in table.by_name(cells).items()}
        name = "override" if row.get("override") else "score"
        score = _number(row[name])
        if row[name] and (score is None or not 0 <= score <= 1):
            raise ValueError(f"line {line} of {path} has {row[name]!r:.40} under {name}. Write a share: 0.85 or 85%")
        if row["student"] or row.get("id"):
            students.append(((row["student"], row.get("id", ""), row.get("uploader", "")), score))
    return students


def _find_rows(students: list[tuple[str, ...]], table: Table, columns: list[int]) -> list[int | str]:
    """Each student's row, or why there is none. Every column that identifies most students must agree on it."""
    cells: list[list[str]] = [[row[k] for row in table.rows] for k in columns]
    cells += [list(map("{} {}".format, first, last)) for first, last in pairwise(cells)]  # a name in two columns
    indexes: list[Index] = [{} for _ in cells]
    for index, own in zip(indexes, cells):
        for place, cell in enumerate(own):
            for spelling in spellings(cell):
                index.setdefault(spelling, set()).add(place)
    fits = []  # for each of our columns and each of theirs, the rows that fit each student
    for texts in zip(*students):
        own_spellings = list(map(spellings, texts))
        fits += [[{k for x in own for k in index.get(x, ())} for own in own_spellings] for index in indexes]
    counts = [len({min(rows) for rows in fit if rows}) for fit in fits]
    least = max(1, max(counts, default=0) / 2, min(len(students), len(table.rows)) // 3)
    fits = [fit for fit, count in zip(fits, counts) if count >= least]

    places: list[int | str] = []
    for k in range(len(students)):
        found = [fit[k] for fit in fits if fit[k]]
        common = set.intersection(*found) if found else set()
        lines = " and ".join(str(table.lines[row]) for row in sorted(common or set().union(*found)))
        reason = f"it could be the gradebook's lines {lines}" if found else "no row has this name or ID"
        places.append(min(common) if len(common) == 1 else reason)
    uses = Counter(places)
    return [
        f"another student fits line {table.lines[x]} too" if isinstance(x, int) and uses[x] > 1 else x for x in places
    ]


def _write_copy(path: FilePath, table: Table, original: bytes) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=table.delimiter, lineterminator="\r\n" if b"\r\n" in original else "\n")
    writer.writerows([*table.above, table.header, *table.rows])
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    content, file = mark + text.getvalue().encode("utf-8", "surrogateescape"), Path(path).expanduser()
    if file.exists() and file.read_bytes() != content:
        raise FileExistsError(f"{path} exists already, and would be replaced. Delete it, or choose another name")
    write_atomically(path, content)
