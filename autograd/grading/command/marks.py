"""Turn the results into marks.csv, and a file of feedback for each student."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from autograd._display.files import hash_of
from autograd.grading.checks.advice import SHARING_MISTAKES, SWEEP_MISTAKES
from autograd.grading.checks.scoring import ENGINE_WEIGHTS
from autograd.grading.command.processes import Result
from autograd.grading.downloads import Submission
from autograd.grading.feedback import FeedbackFolder
from autograd.grading.marks_csv import MarksFile

COLUMNS = [*ENGINE_WEIGHTS, "network", "mistakes", "notes", "file", "feedback"]  # after those that every table has
DIGEST_FILE = "chainrule-marks.sha256"  # among the feedback of a table in format 1: the hash of that table, as written
_NOT_OF_ONE_OPERATION = SWEEP_MISTAKES | SHARING_MISTAKES | {"not seeded", "backward misnamed", "equal nodes"}


def feedback_folder(marks: Path) -> Path:
    return marks.with_name(f"{marks.stem}-feedback")


def open_outputs(path: Path, submissions: list[Submission]) -> tuple[MarksFile, FeedbackFolder]:
    """It raises if the results of these submissions could not be written, or would replace the teacher's own work."""
    digest = feedback_folder(path) / DIGEST_FILE
    is_as_written = path.is_file() and digest.is_file() and digest.read_bytes() == hash_of(path.read_bytes()).encode()
    table = MarksFile(path, "mistakes", lambda row: row if is_as_written else ())
    feedback = FeedbackFolder(feedback_folder(path), {x.label: x for x in submissions})
    feedback.check()
    table.check(list(map(_empty_row, submissions)))
    return table, feedback


def save(results: list[Result], path: Path) -> None:
    """The table is read again, since the teacher may have edited it during the grading."""
    table, feedback = open_outputs(path, [result.submission for result in results])
    by_label, folder = {result.submission.label: result for result in results}, feedback_folder(path).name
    table.update(COLUMNS, [_row(x, f"{folder}/{feedback.names[x.submission.label]}") for x in results])
    graded = {label for label, result in by_label.items() if "engine" in result.best}
    feedback.fill({label: _feedback(result) for label, result in by_label.items()}, graded)


def _empty_row(own: Submission) -> dict[str, Any]:
    return {"student": own.student, "id": own.id} | dict.fromkeys(["late", "score", *COLUMNS])


def _row(result: Result, feedback: str) -> dict[str, Any]:
    """What could not be graded is left empty. Whether it earns 0 is for the teacher to say."""
    own = result.submission
    row = _empty_row(own) | {"late": own.late, "attempt": own.attempt, "feedback": feedback}
    if engine := result.best.get("engine"):
        row |= {"score": engine["score"], **engine["skills"], "file": engine["file"]}
    if network := result.best.get("network"):
        row["network"] = network["score"]
    failures = [failure for report in result.best.values() for failure in report["failures"]]
    return row | {"mistakes": "; ".join(map(_in_brief, failures)), "notes": "; ".join(result.notes)}


def _in_brief(failure: dict[str, Any]) -> str:
    brief: str = failure["mistake"]
    if failure["inputs"] and brief not in _NOT_OF_ONE_OPERATION:  # a network's failure has no inputs
        brief += f" ({failure['operation']})"
    return f"{brief}: {failure['got']}" if failure["mistake"] == "raises" else brief


def _feedback(result: Result) -> str:
    sections = [f"Feedback for {result.submission.student}"]
    if "engine" not in result.best:
        sections.append("Your engine could not be graded.")
    sections += [f"Note: {note}" for note in result.notes]
    sections += [f"---- Your {part}, from {report['file']}\n\n{report['text']}" for part, report in result.best.items()]
    return "\n\n".join(sections) + "\n"
