"""Find the hand-ins whose numbers fit another student's sheet better than their own."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from autograd._display.names import printable
from autograd.worksheet import Marks, Worksheet
from autograd.worksheet.answers import readings
from autograd.worksheet.marks import RIGHT
from autograd.worksheet.tolerance import tolerance

LEAST_MISTAKES = 2  # more than on the other sheet. A single slip, such as a lost sign, can give a classmate's numbers


def borrowed_numbers(sheets: dict[str, list[Worksheet]], marks: dict[str, list[Marks]]) -> Iterator[tuple[str, str]]:
    """Each such student, with a note for the teacher. The note changes no score."""
    students = list(sheets)
    by_question: dict[tuple[int, str], list[tuple[float, int]]] = {}
    for place, own in enumerate(sheets.values()):
        for k, sheet in enumerate(own):
            for question in sheet.questions:
                by_question.setdefault((k, question.name), []).append((question.answer, place))
    keys = {question: np.array(sorted(found)).T for question, found in by_question.items()}

    for student, own_marks in marks.items():
        for k, (sheet, marked) in enumerate(zip(sheets[student], own_marks)):
            answers = {name: mark.given for name, mark in marked.items() if mark.given}
            hits = [np.empty(0)]  # for each answer that is not the student's own, whose it is
            for name in (name for name in answers if marked[name].verdict != RIGHT):
                numbers, places = keys[k, name]
                for x in readings(answers[name])[:1]:
                    gap = tolerance(sheet.digits) * abs(x)
                    hits.append(places[slice(*np.searchsorted(numbers, [x - gap, x + gap]))])
            places, counts = np.unique(np.concatenate(hits), return_counts=True)
            if counts.max(initial=0) < LEAST_MISTAKES:
                continue
            other = students[int(places[counts.argmax()])]
            names = {question.name for question in sheets[other][k].questions}
            theirs = sheets[other][k].check({name: x for name, x in answers.items() if name in names})
            if theirs.earned >= max(marked.earned + LEAST_MISTAKES, len(answers) * 0.6) and _right(theirs) > _right(
                marked
            ):
                which = f"sheet {k + 1}" if len(own_marks) > 1 else "sheet"
                counts_text = f"{_right(theirs)} are right there, and {_right(marked)} on the student's own"
                yield student, f"the numbers fit {printable(other)}'s {which}: {counts_text}"


def _right(marks: Marks) -> int:
    return sum(mark.verdict == RIGHT for mark in marks.values())
