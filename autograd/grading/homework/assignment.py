"""A week's worksheets, with different numbers for each student."""

from __future__ import annotations

import codecs
import hashlib
import random
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from autograd._core import arguments
from autograd._display.console import progress_bar
from autograd._display.files import FilePath, OutputFolder, write_atomically
from autograd._display.names import printable
from autograd._display.style import can_print
from autograd.grading.csv_files import as_cells, csv_bytes
from autograd.grading.homework import marking
from autograd.grading.homework.answer_files import COLUMNS, answer_table, read_rows
from autograd.grading.homework.results import ClassResults
from autograd.grading.names import file_names, name_key
from autograd.worksheet import Worksheet, WorksheetWarning, page
from autograd.worksheet.content import flaw_of

MAX_STUDENTS = 10_000
LEAST_TRIES = 200  # for one student's sheets. A large class gets more, since new numbers become rare
MANIFEST = "chainrule-assignment.json"
CLASS_PAGE, PRINT = "class.html", "print.pdf"
KEYS, ANSWERS, BLANK = "teacher/keys.pdf", "teacher/answers.csv", "teacher/blank.csv"

Make = Callable[[random.Random], Worksheet | Sequence[Worksheet]]


class Assignment:
    """`make(rng)` returns a Worksheet or a list of them, and takes all of its random numbers from `rng`.

    The same arguments give the same sheets wherever `random` gives the same numbers, and a student added at
    the end changes nobody else's.

    >>> from autograd.engine import Value
    >>> from autograd.worksheet import worksheet
    >>> def make(rng):
    ...     w, x = Value(rng.randint(2, 9)), Value(rng.randint(2, 9))
    ...     return worksheet(w * x)
    >>> Assignment(make, ["Ada", "Ben"], title="Week 3")
    Assignment('Week 3', 2 students)
    """

    def __init__(self, make: Make, students: Iterable[str], title: str = "Homework", seed: int = 0) -> None:
        if not callable(make):
            raise TypeError("make must be a function that takes a random.Random and returns a worksheet")
        self.title, self.seed = printable(str(title)), arguments.whole("seed", seed, least=0)
        self.sheets: dict[str, list[Worksheet]] = {}
        self.versions: dict[str, str] = {}  # a code for each student's own sheets, which comes back with the answers
        taken: set[str] = set()
        for student in progress_bar(_names(students), "making sheets", True):
            self.sheets[student] = self._draw(make, student, taken)
            for flaw in filter(None, (sheet.flaw for sheet in self.sheets[student])):
                warnings.warn(f"{printable(student)}: {flaw}. Choose another seed", WorksheetWarning, stacklevel=2)
            if not all(sheet.problem.in_formulas for sheet in self.sheets[student]):  # those have no numbers to differ
                taken.add(_fingerprint(self.sheets[student]))
            self.versions[student] = _version(student, self.sheets[student])
        first = next(iter(self.sheets))
        if _fingerprint(self._draw(make, first, set())) != _fingerprint(self.sheets[first]):
            raise ValueError(
                "make gives other sheets each time, so they could not be marked later. Take every random number from "
                "rng, and build a model with seed=rng"
            )

    def _draw(self, make: Make, student: str, taken: set[str]) -> list[Worksheet]:
        """The first sheets from this student's own random numbers that are worth setting, and are nobody else's."""
        rng, reason = random.Random(ascii((self.seed, student))), ""
        for _ in range(max(LEAST_TRIES, 10 * len(taken))):
            try:
                with warnings.catch_warnings(action="ignore", category=WorksheetWarning):
                    sheets = list(arguments.one_or_many("what make returns", make(rng)))
            except (ArithmeticError, ValueError) as error:  # as when the numbers lead to the log of -1
                reason = f"make raised {error!r}"
                continue
            if not sheets or not all(isinstance(sheet, Worksheet) for sheet in sheets):
                raise TypeError("make must return a Worksheet, or a list of them. Does it lack a return?")
            flaws = [flaw for x in sheets if (flaw := flaw_of(x.problem, x.problem.float_gradients))]
            if not flaws and _fingerprint(sheets) not in taken:
                return sheets
            reason = flaws[0] if flaws else "its numbers were another student's. Let it choose from more numbers"
        raise ValueError(
            f"make could supply different sheets for only {len(taken)} student(s), and none for {printable(student)}. "
            f"In the last try, {reason}"
        )

    def save(self, folder: FilePath) -> None:
        """Write class.html, students/NAME.html, print.pdf, and in teacher/, keys.pdf, answers.csv and blank.csv.

        Saving again may add students. It raises if it would change a sheet that is there, or a file of the teacher's.
        """
        pages = {student: f"students/{name}.html" for student, name in file_names(self.sheets).items()}
        output = OutputFolder(folder, MANIFEST, [*pages.values(), CLASS_PAGE, PRINT, KEYS, ANSWERS])
        self._check_unchanged(output)
        blank = self._blank_csv(output.path / BLANK)
        output.fill(self._files(pages))
        if blank:
            write_atomically(output.path / BLANK, blank)

    def _check_unchanged(self, output: OutputFolder) -> None:
        """Each page and each row of the key has its version."""
        set_before = {
            version: file.stem
            for file in output.path.glob("students/*.html")
            for version in re.findall(r'"id":"(v[0-9a-f]{10})"', file.read_text("utf-8", "replace"))
        }
        if (output.path / ANSWERS).exists():
            set_before |= {row.version: row.student for row in read_rows((output.path / ANSWERS).read_bytes())}
        if lost := [set_before[version] for version in sorted(set_before.keys() - self.versions.values())]:
            raise FileExistsError(
                f"{output.given_path!r} holds sheets that are already set, and this would change or remove {len(lost)} "
                f"of them, such as {printable(lost[0])}'s. Their hand-ins can be marked only with the same make, seed "
                "and names. Put those back, or save to another folder"
            )

    def _blank_csv(self, file: Path) -> bytes | None:
        """The teacher types into this file, so it only gains rows, for the students that it lacks."""
        content = file.read_bytes() if file.exists() else csv_bytes([COLUMNS])
        table = answer_table(content.decode("utf-8-sig", "replace"))
        if table is None or "version" not in table.names:
            raise FileExistsError(f"{file} lacks the columns {', '.join(COLUMNS)}. Move it, and save again")
        present = {row[table.names.index("version")].strip().lower() for row in table.rows}
        students = [student for student, version in self.versions.items() if version not in present]
        cells = (dict(zip(COLUMNS, row[:-1])) for student in students for row in self._answer_rows(student))
        added = csv_bytes(([row.get(name) for name in table.names] for row in cells), table.delimiter)
        return content.rstrip(b"\r\n") + b"\r\n" + added.removeprefix(codecs.BOM_UTF8) if students else None

    def _files(self, pages: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        yield PRINT, self._pdf(is_key=False)  # first, since a sheet may be too large for paper
        yield KEYS, self._pdf(is_key=True)
        yield ANSWERS, self._answers_csv()
        class_page = page.ClassPage(self.title)
        for student, name in progress_bar(pages.items(), "pages", True):
            rows = [list(map(str, row[2:-1])) for row in self._answer_rows(student)]
            about = {"id": self.versions[student], "header": COLUMNS, "rows": rows}
            data = page.hand_in_data(self.sheets[student], self.title, about)
            class_page.add(student, data)
            yield name, page.hand_in_page(data, printable(student)).encode()
        yield CLASS_PAGE, class_page.html().encode()

    def _answers_csv(self) -> bytes:
        return csv_bytes([COLUMNS, *(row for student in self.sheets for row in self._answer_rows(student))])

    def _answer_rows(self, student: str) -> Iterator[list[Any]]:
        for k, sheet in enumerate(self.sheets[student], 1):
            for entry in sheet.entries:
                answer = entry.answer if sheet.problem.in_formulas else float(f"{entry.answer:.{sheet.digits + 4}g}")
                name = sheet.checker.finder.keyboard_name(entry.name)
                yield as_cells([student, self.versions[student], k, name, answer])

    def _pdf(self, is_key: bool) -> bytes:
        from autograd.worksheet import printing

        names = {student: unicodedata.normalize("NFC", printable(student)) for student in self.sheets}
        numbered = {x: f"student {k}" for k, x in enumerate(names, 1) if not can_print(names[x])}
        names |= {
            x: f"{number} of the class list, whose name these fonts cannot show" for x, number in numbered.items()
        }
        if numbered and not is_key:
            who = "; ".join(f"{number} is {printable(student)}" for student, number in numbered.items())
            warnings.warn(f"the PDFs' fonts cannot show some names, so they have numbers: {who}", stacklevel=5)

        def pages() -> Iterator[Any]:
            for student, sheets in progress_bar(self.sheets.items(), "keys" if is_key else "sheets to print", True):
                for k, sheet in enumerate(sheets, 1):
                    title = page.numbered_title(self.title, k, len(sheets))
                    yield from printing.pages_of(sheet, is_key, title, names[student], self.versions[student])

        return printing.pdf(pages())

    def mark(self, path: FilePath) -> ClassResults:
        """Mark a course system's download, a folder or a zip of hand-ins, or one CSV in the form of blank.csv."""
        results = marking.mark_class(self.title, self.sheets, self.versions, path, self._answers_csv())
        earlier = {student: [sheet.in_format_1 or sheet for sheet in own] for student, own in self.sheets.items()}
        if results.marks or earlier == self.sheets:
            return results
        versions = {student: _version(student, sheets) for student, sheets in earlier.items()}  # set in format 1?
        return max(results, marking.mark_class(self.title, earlier, versions, path, b""), key=lambda x: len(x.marks))

    def __repr__(self) -> str:
        return f"Assignment({self.title!r}, {len(self.sheets)} students)"


def _names(students: Iterable[str]) -> list[str]:
    given = list(arguments.flat("students", students))
    if not 0 < len(given) <= MAX_STUDENTS:
        raise ValueError(f"an assignment takes from 1 to {MAX_STUDENTS:,} students, got {len(given):,}")
    names: dict[str, str] = {}
    for place, student in enumerate(given):
        if not isinstance(student, str | Integral) or not str(student).strip():
            raise ValueError(f"students[{place}] must be a name or a whole number, got {student!r}")
        if (key := name_key(str(student))) in names:
            raise ValueError(f"{student!r} is listed twice. If they are two people, add something to tell them apart")
        names[key] = str(student)
    return list(names.values())


def _version(student: str, sheets: list[Worksheet]) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "v" + hashlib.sha256(ascii((student, _fingerprint(sheets))).encode()).hexdigest()[:10]


def _fingerprint(sheets: list[Worksheet]) -> str:
    return " ".join(sheet.fingerprint for sheet in sheets)
