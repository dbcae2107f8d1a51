"""Find whose answers each handed-in file holds, and mark them. What cannot be marked is listed, with the reason."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograd._display.files import FilePath
from autograd._display.names import printable
from autograd._display.progress import progress_bar
from autograd.grading.by_hand.answer_files import AnswerRow, name_key, read_rows
from autograd.grading.by_hand.classmates import borrowed_numbers
from autograd.grading.by_hand.results import ClassResults, HandInProblem
from autograd.grading.hand_ins import HandIn, open_hand_ins
from autograd.worksheet import Worksheet
from autograd.worksheet.answers import readings

Answers = list[dict[str, str]]  # for each sheet, by the name of the question


class _Refused(Exception):
    """Its arguments are the kind of problem and the reason."""


def mark_class(
    title: str, sheets: dict[str, list[Worksheet]], versions: dict[str, str], path: FilePath, key: bytes
) -> ClassResults:
    """`key` is the teacher's own file of answers."""
    problems: list[HandInProblem] = []
    handed_in: dict[str, list[tuple[str, Answers]]] = {}
    by_name = {name_key(student): student for student in sheets}
    by_version = {version: student for student, version in versions.items()}
    for file in _files(path):
        try:
            if file.is_folder:
                raise ValueError("it is an empty folder")
            content = file.read()
            if content == key and file.name != Path(path).name:
                raise ValueError("it is the teacher's own file of answers, so it was not marked")
            rows = read_rows(content)
        except ValueError as error:
            problems.append(HandInProblem("unreadable", file.name, None, str(error)))
            continue
        groups: dict[tuple[str | None, str], list[AnswerRow]] = {}
        for row in rows:  # a spreadsheet may have changed a name, as it turns 007 into 7
            student = by_name.get(name_key(row.student)) or by_version.get(row.version.lower())
            groups.setdefault((student, "" if student else row.student), []).append(row)
        strays = [own[0] for (student, _), own in groups.items() if student is None]
        for (student, unknown), own in groups.items():
            try:
                if student is None:
                    raise _Refused("unknown", f"{printable(unknown)!r}, on line {own[0].line}, is not in the class")
                answers = _answers(own, sheets[student], versions[student])
                if strays and len(own) < sum(len(sheet.questions) for sheet in sheets[student]):
                    reason = f"some questions have no row, and line {strays[0].line}, which names nobody, may be one"
                    raise _Refused("unreadable", reason)
                handed_in.setdefault(student, []).append((file.name, answers))
            except _Refused as refusal:
                problems.append(HandInProblem(refusal.args[0], file.name, student, refusal.args[1]))

    marks = {}
    for student in progress_bar([student for student in sheets if handed_in.get(student)], "marking", True):
        (first_file, answers), *others = handed_in[student]
        differing = [name for name, theirs in others if theirs != answers]
        for name, _ in others:
            reason = (
                f"it differs from {first_file}. Remove one of them" if name in differing else f"it repeats {first_file}"
            )
            problems.append(HandInProblem("duplicate", name, student, reason))
        if not differing:
            marks[student] = [sheet.check(own) for sheet, own in zip(sheets[student], answers)]
    for student, note in borrowed_numbers(sheets, marks):
        problems.append(HandInProblem("other numbers", handed_in[student][0][0], student, note))
    return ClassResults(title, list(sheets), marks, problems)


def _files(path: FilePath) -> Iterator[HandIn]:
    file = Path(path).expanduser()
    if file.is_file() and not zipfile.is_zipfile(file) and file.suffix.lower() != ".zip":
        yield HandIn((file.name,), lambda: file.open("rb"))
    elif file.suffix.lower() in (".xlsx", ".ods"):  # which are zips inside
        raise ValueError(f"{file.name} is a spreadsheet. Save it as CSV")
    else:
        with open_hand_ins(path) as files:
            yield from files


def _answers(rows: list[AnswerRow], sheets: list[Worksheet], version: str) -> Answers:
    """One student's answers in one file."""
    answers: Answers = [{} for _ in sheets]
    numbers = [str(k) for k in range(1, len(sheets) + 1)]
    for row in rows:
        if row.version and row.version.lower() != version:
            raise _Refused(
                "other version", f"it answers version {printable(row.version)}, and the student's is {version}"
            )
        number = row.sheet.removesuffix(".0") or ("1" if len(sheets) == 1 else "")
        if number not in numbers:
            raise _Refused("unreadable", f"line {row.line} needs a sheet number from 1 to {len(sheets)}")
        own = answers[int(number) - 1]
        try:
            name = sheets[int(number) - 1].checker.finder.find(row.question)
        except ValueError as error:
            raise _Refused("unreadable", f"line {row.line}: {error}") from None
        if not row.answer:
            continue
        earlier = own.setdefault(name, row.answer)
        if (readings(earlier) or earlier) != (readings(row.answer) or row.answer):
            raise _Refused("duplicate", f"line {row.line} is a second, different answer for {name}")
    if not any(answers):
        raise _Refused("empty", "every answer is blank")
    return answers
