"""A week's worksheets, with different numbers for each student."""

from __future__ import annotations

import hashlib
import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any

from autograd._core import arguments
from autograd._display.files import FilePath
from autograd._display.names import printable
from autograd._display.output_folder import OutputFolder
from autograd._display.progress import progress_bar
from autograd.grading.by_hand import answer_files, marking
from autograd.grading.by_hand.results import ClassResults
from autograd.grading.file_names import file_names
from autograd.grading.marks_csv import as_text, csv_bytes
from autograd.worksheet import Worksheet, WorksheetWarning, page
from autograd.worksheet.flaws import reason_to_redraw

MAX_STUDENTS = 10_000
LEAST_TRIES = 200  # for one student's sheets. A large class gets more, since new numbers become rare
MANIFEST = "chainrule-assignment.json"
PRINT, KEYS, ANSWERS = "print.pdf", "teacher/keys.pdf", "teacher/answers.csv"

Make = Callable[[random.Random], Worksheet | Sequence[Worksheet]]


class Assignment:
    """`make(rng)` returns a Worksheet or a list of them, and takes all of its random numbers from `rng`.

    The same arguments give the same sheets on any machine, and a student added at the end changes nobody else's.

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
            taken.add(fingerprint := _fingerprint(self.sheets[student]))
            # It starts with a letter, so that no spreadsheet takes it for a number.
            self.versions[student] = "v" + hashlib.sha256(ascii((student, fingerprint)).encode()).hexdigest()[:10]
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
            flaws = [flaw for sheet in sheets if (flaw := reason_to_redraw(sheet.problem))]
            if not flaws and _fingerprint(sheets) not in taken:
                return sheets
            reason = flaws[0] if flaws else "its numbers were another student's. Let it choose from more numbers"
        raise ValueError(
            f"make could supply different sheets for only {len(taken)} student(s), and none for {printable(student)}. "
            f"In the last try, {reason}"
        )

    def save(self, folder: FilePath) -> None:
        """Write students/NAME.html for each student, print.pdf, teacher/keys.pdf and teacher/answers.csv.

        It replaces only the files that it wrote before, and raises if another is in the way.
        """
        pages = {student: f"students/{name}.html" for student, name in file_names(self.sheets).items()}
        output = OutputFolder(folder, MANIFEST, [*pages.values(), PRINT, KEYS, ANSWERS])
        output.fill(self._files(pages))

    def _files(self, pages: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        yield PRINT, self._pdf(is_key=False)  # first, since a sheet may be too large for paper
        yield KEYS, self._pdf(is_key=True)
        yield ANSWERS, self._answers_csv()
        for student, name in progress_bar(pages.items(), "pages", True):
            rows = [[as_text(str(cell)) for cell in row[:-1]] for row in self._answer_rows(student)]
            about = {"id": self.versions[student], "student": printable(student), "header": answer_files.COLUMNS}
            about |= {"fileName": f"{name.removeprefix('students/').removesuffix('.html')}.csv"}
            yield name, page.hand_in_page(self.sheets[student], self.title, about | {"rows": rows}).encode()

    def _answers_csv(self) -> bytes:
        return csv_bytes(answer_files.COLUMNS, (row for student in self.sheets for row in self._answer_rows(student)))

    def _answer_rows(self, student: str) -> Iterator[list[Any]]:
        for k, sheet in enumerate(self.sheets[student], 1):
            for question in sheet.questions:
                name, answer = sheet.checker.finder.keyboard_name(question.name), question.answer
                yield [student, self.versions[student], k, name, float(f"{answer:.{sheet.digits + 4}g}")]

    def _pdf(self, is_key: bool) -> bytes:
        from autograd.worksheet import printing

        def pages() -> Iterator[Any]:
            for student, sheets in progress_bar(self.sheets.items(), "keys" if is_key else "sheets to print", True):
                for k, sheet in enumerate(sheets, 1):
                    title = f"{self.title}, sheet {k} of {len(sheets)}" if len(sheets) > 1 else self.title
                    yield from printing.pages_of(sheet, is_key, title, printable(student), self.versions[student])

        return printing.pdf(pages())

    def mark(self, path: FilePath) -> ClassResults:
        """Mark a folder or a zip of the files that the students' pages saved, or one CSV in the form of answers.csv."""
        return marking.mark_class(self.title, self.sheets, self.versions, path, self._answers_csv())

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
        if (key := answer_files.name_key(str(student))) in names:
            raise ValueError(f"{student!r} is listed twice. If they are two people, add something to tell them apart")
        names[key] = str(student)
    return list(names.values())


def _fingerprint(sheets: list[Worksheet]) -> str:
    return " ".join(sheet.fingerprint for sheet in sheets)
