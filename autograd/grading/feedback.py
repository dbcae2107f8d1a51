"""A folder with a text file of feedback for each student."""

from __future__ import annotations

import json
from collections.abc import Container, Mapping
from contextlib import suppress

from autograd._display.files import FilePath, OutputFolder
from autograd.grading.downloads import Submission, is_earlier
from autograd.grading.names import file_names

MANIFEST = "chainrule-feedback.json"
INDEX = ".chainrule-students.json"  # each student's file, and the attempt that it marks, if any


class FeedbackFolder:
    """Feedback for some students. That of all others stays as it is.

    A file has the name that the student's course system needs for its bulk upload, or else the student's own.
    """

    def __init__(self, path: FilePath, students: Mapping[str, Submission]) -> None:
        self._folder = OutputFolder(path, MANIFEST, [INDEX])
        self._index: dict[str, tuple[str, int | None]] = {}
        with suppress(FileNotFoundError):
            self._index = json.loads((self._folder.path / INDEX).read_bytes())
        own_names = file_names([*self._index, *students])
        self.names, self._students = {}, students
        for student, submission in students.items():
            own_name = f"{own_names[student]}.txt"
            earlier, _ = self._index.setdefault(
                student, (own_name, 0 if (self._folder.path / own_name).exists() else None)
            )
            self.names[student] = submission.feedback_name or earlier

    def check(self) -> None:
        """Raise if a file that the teacher wrote or changed would be replaced."""
        OutputFolder(self._folder.given_path, MANIFEST, self.names.values())

    def fill(self, texts: Mapping[str, str], marked: Container[str]) -> None:
        """Feedback on marked work is not replaced for a student who is not `marked` now, nor for an earlier attempt."""
        attempts = {student: self._students[student].attempt if student in marked else None for student in texts}
        texts = {
            student: text for student, text in texts.items() if _replaces(attempts[student], self._index[student][1])
        }
        replaced = {self._index[student][0] for student in texts}
        self._index |= {student: (self.names[student], attempts[student]) for student in texts}
        files = {self.names[student]: text.encode("utf-8", "backslashreplace") for student, text in texts.items()}
        self._folder.fill(
            [*files.items(), (INDEX, json.dumps(self._index).encode())], lambda name: name not in replaced
        )


def _replaces(attempt: int | None, old: int | None) -> bool:
    return old is None or (attempt is not None and not is_earlier(attempt, old))
