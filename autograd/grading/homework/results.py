"""A class's marks: a row for every student, feedback for each, and what the class found hardest."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

from autograd._display.equations import joined
from autograd._display.files import FilePath, format_of, write_atomically
from autograd._display.names import printable
from autograd._display.notation import UnicodeNotation
from autograd._display.style import LIGHT, NEGATIVE, POSITIVE, plain_text
from autograd.grading.downloads import Submission
from autograd.grading.feedback import FeedbackFolder
from autograd.grading.marks_csv import MarksFile
from autograd.worksheet import Mark, Marks, Worksheet
from autograd.worksheet.paper import worked
from autograd.worksheet.skills import WEIGHTS
from autograd.worksheet.solutions import with_hidden_steps

NAMELESS = "hand-in(s) could not be matched to anyone, such as"
MOST_BARS = 10
MOST_LISTED = 20  # in the printed summary


class HandInProblem(NamedTuple):
    """`kind` is a status of marks.csv, such as "unreadable", or "unknown", "other name" or "other numbers".

    `student` is None if not known.
    """

    kind: str
    file: str
    student: str | None
    reason: str

    def __str__(self) -> str:
        return f"{self.kind}: {printable(self.file)}: {self.reason}"


class ClassResults:
    """`marks` has a list of Marks, one for each sheet, for each student who could be marked.

    `scores` and `skills` are means over a student's sheets, in which each counts by its number of scored steps.
    `missing` lists the students who have no score, and `problems` the hand-ins that need the teacher's attention.
    """

    def __init__(
        self, title: str, sheets: dict[str, list[Worksheet]], versions: dict[str, str], marks: dict[str, list[Marks]],
        problems: list[HandInProblem], uploads: dict[str, Submission],
    ) -> None:  # fmt: skip
        self.title, self.students, self.marks, self.problems = title, list(sheets), marks, problems
        self._sheets, self._versions = sheets, versions
        self._uploads = {student: uploads.get(student) or Submission(student, []) for student in sheets}
        self.scores = {student: _mean([(sheet, sheet.score) for sheet in own]) for student, own in marks.items()}
        self.skills = {student: _skills(own) for student, own in marks.items()}
        self.missing = [student for student in sheets if student not in marks]
        self._problems_of: dict[str | None, list[HandInProblem]] = {}
        for problem in problems:
            self._problems_of.setdefault(problem.student, []).append(problem)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "skills" not in state:  # a pickle in format 1 has no sheets or versions
            sheets, versions = (
                {student: list[Worksheet]() for student in self.students},
                dict.fromkeys(self.students, ""),
            )
            ClassResults.__init__(self, self.title, sheets, versions, self.marks, self.problems, {})

    def feedback(self, student: str) -> str:
        """Each of one student's answers, with its verdict and advice, and the right working for each lost mark."""
        if student not in self.marks and student not in self.missing:
            raise ValueError(f"{student!r} is not in this class")
        heading = f"{self.title}: {printable(student)}"
        if student not in self.marks:
            reasons = [problem.reason for problem in self._problems_of.get(student, [])] or ["no answers were found"]
            return f"{heading}\n\nNot marked: {'; '.join(reasons)}.\n"
        own = self.marks[student]
        sheets = [str(own[0])]
        if len(own) > 1:
            heading += f"\nScore {self.scores[student]:.0%}"
            steps = sum(map(_steps, own))
            sheets = [f"Sheet {k}, which counts {_steps(x) / steps:.0%}: {x}" for k, x in enumerate(own, 1)]
        for k, sheet in enumerate(self._sheets[student]):
            sheets[k] += _working(sheet, own[k])
        return "\n\n".join([heading, *sheets, "“follows” earns the mark: it is right, given your earlier answers.\n"])

    def slips(self) -> Counter[str]:
        """How many students made each slip. An answer that several slips fit counts for each of them."""
        return Counter(slip for student in self.marks for slip in self._slips_of(student))

    def hardest(self) -> Counter[str]:
        """How many students lost the mark for each question."""
        return Counter(name for student in self.marks for name, mark in self._marks_of(student) if not mark.is_earned)

    def save(self, path: FilePath) -> None:
        """Write the marks (.csv), or the chart of skills, slips and hardest questions (.png, .svg or .pdf).

        An existing table keeps all but the rows of the students who were marked now, and all that the teacher wrote.
        """
        format = format_of(path, ["csv", "png", "svg", "pdf"])
        if format == "csv":
            columns = [*self._mean_skills(), "status", "slips", "notes", "uploader", "version"]
            absent = {student for student in self.missing if student not in self._problems_of}
            MarksFile(path, "status", self._as_in_format_1).update(columns, list(map(self._row, self.students)), absent)
        else:
            write_atomically(path, self._chart_file(format))

    def save_feedback(self, folder: FilePath) -> None:
        """Write a text file for each student. One who was not marked now keeps any earlier file."""
        feedback = FeedbackFolder(folder, self._uploads)
        feedback.fill({student: self.feedback(student) for student in self.students}, self.marks)

    def chart(self) -> Any:
        """A matplotlib Figure of the class's skills, its commonest slips and the hardest questions."""
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator

        figure = Figure((12, 4), layout="constrained")
        heading = f"{self.title}: {len(self.marks)} students marked"
        figure.suptitle(heading, **plain_text(heading))
        panels: list[tuple[str, str, Sequence[tuple[str, float]], str]] = [
            ("Skills", "mean share earned", list(self._mean_skills().items()), LIGHT.total),
            ("Slips", "students who made it", self.slips().most_common(MOST_BARS), POSITIVE),
            ("Hardest questions", "students who lost the mark", self.hardest().most_common(MOST_BARS), NEGATIVE),
        ]
        for ax, (title, label, bars, colour) in zip(figure.subplots(1, 3), panels):
            names, lengths = [name for name, _ in bars], [length for _, length in bars]
            drawn = ax.barh(range(len(bars)), lengths, color=colour)
            ax.bar_label(drawn, fmt="{:.0%}" if title == "Skills" else "{:g}", padding=3)
            ax.set_yticks(range(len(bars)), names, **plain_text(" ".join(names)))
            ax.set(title=title, xlabel=label, xlim=(0, 1.18 * max([1, *lengths])), ylim=(max(len(bars), 5) - 0.5, -0.5))
            ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            ax.spines[["top", "right"]].set_visible(False)
        figure.axes[0].set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
        return figure

    def _mean_skills(self) -> dict[str, float]:
        shares = {skill: [own[skill] for own in self.skills.values() if skill in own] for skill in WEIGHTS}
        return {skill: fmean(own) for skill, own in shares.items() if own}

    def _chart_file(self, format: str) -> bytes:
        file = io.BytesIO()
        self.chart().savefig(file, format=format, dpi=100)
        return file.getvalue()

    def _marks_of(self, student: str) -> list[tuple[str, Mark]]:
        own = self.marks[student]
        return [
            (f"sheet {k}: {name}" if len(own) > 1 else name, mark)
            for k, marks in enumerate(own, 1)
            for name, mark in marks.items()
        ]

    def _slips_of(self, student: str) -> list[str]:
        return list(dict.fromkeys(slip for _, mark in self._marks_of(student) for slip in mark.slips))

    def _notes(self, student: str) -> list[str]:
        """What the teacher should look at."""
        notes = [*self._uploads[student].notes, *map(str, self._problems_of.get(student, []))]
        if student in self.marks:
            unreadable = [(name, mark) for name, mark in self._marks_of(student) if mark.is_unreadable]
            notes += [f"the answer for {name} cannot be read: {mark.given!r}" for name, mark in unreadable]
        return notes

    def _row(self, student: str) -> dict[str, Any]:
        upload, shares = self._uploads[student], {"score": self.scores.get(student), **self.skills.get(student, {})}
        row: dict[str, Any] = {"student": student, "id": upload.id, "late": upload.late, "attempt": upload.attempt}
        row["uploader"] = upload.student if upload.id else ""
        row |= {name: None if (x := shares.get(name)) is None else round(x, 4) for name in ("score", *WEIGHTS)}
        row |= {"status": "missing", "slips": "", "notes": "; ".join(self._notes(student))}
        if student in self.marks:
            row |= {"status": "marked", "slips": "; ".join(self._slips_of(student))}
        elif student in self._problems_of:
            row["status"] = self._problems_of[student][-1].kind
        elif nameless := self._problems_of.get(None):
            row["notes"] = f"{len(nameless)} {NAMELESS} {printable(nameless[0].file)}"
        return row | {"version": self._versions[student]}

    def _as_in_format_1(self, row: dict[str, str]) -> list[str]:
        """The cells of such a row that are as they were written. Its score was the marks, over the number of boxes."""
        if "out of" not in row:
            return []
        ours = ["status", "slips", *(["notes"] if NAMELESS in row.get("notes", "") else [])]
        own = self.marks.get(row["student"].removeprefix("'"), [])
        earned, boxes = sum(marks.earned for marks in own), sum(map(len, own))
        with suppress(ValueError, ZeroDivisionError):
            if float(row["score"].replace(",", ".")) == round(earned / boxes, 4):
                ours.append("score")
        return ours

    def __repr__(self) -> str:
        summary = f"{self.title}: {len(self.marks)} of {len(self.students)} students marked"
        if self.scores:
            summary += f", with a mean score of {sum(self.scores.values()) / len(self.scores):.2f}"
        lines = [f"{printable(student)}: {note}" for student in self.students for note in self._notes(student)]
        lines += map(str, self._problems_of.get(None, []))
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED:] = [f"and {len(lines) - MOST_LISTED} more: see .problems"]
        if self.missing:
            more = ", …" if len(self.missing) > MOST_LISTED else ""
            lines.insert(0, f"no score: {', '.join(map(printable, self.missing[:MOST_LISTED]))}{more}")
        return "\n  ".join([summary, *lines])

    def _ipython_display_(self) -> None:
        """A notebook shows the summary, which lists what needs attention, and then the chart."""
        from IPython.display import display

        display({"text/plain": repr(self)}, {"image/png": self._chart_file("png")}, raw=True)  # type: ignore[no-untyped-call]


def _working(sheet: Worksheet, marks: Marks) -> str:
    lost = [entry.quantity for entry in sheet.entries if not marks[entry.name].is_earned]
    lines = list(map(joined, worked(with_hidden_steps(sheet.problem, lost, set()), UnicodeNotation(sheet.digits))))
    return "\n  ".join(["\n\nThe right answers, from the right numbers before them:", *lines]) if lines else ""


def _steps(sheet: Marks) -> int:
    return sum(bool(mark.skills) for mark in sheet.by_entry().values())


def _mean(shares: list[tuple[Marks, float]]) -> float:
    return round(fmean([share for _, share in shares], [_steps(sheet) for sheet, _ in shares]), 12)


def _skills(sheets: list[Marks]) -> dict[str, float]:
    shares = {skill: [(sheet, sheet.skills[skill]) for sheet in sheets if skill in sheet.skills] for skill in WEIGHTS}
    return {skill: _mean(own) for skill, own in shares.items() if own}
