"""A folder with a text file of feedback for each student."""

from __future__ import annotations

import json
from collections.abc import Container, Mapping
from contextlib import suppress

from autograd._display.files import FilePath
from autograd._display.output_folder import OutputFolder
from autograd.grading.names import file_names

MANIFEST = "chainrule-feedback.json"
INDEX = ".chainrule-students.json"  # each student's file, and whether it is that of work which was marked


class FeedbackFolder:
    """Feedback for some students. That of all others stays as it is.

    `students` gives each the name that their course system's bulk upload needs, or "" for their own.
    """

    def __init__(self, path: FilePath, students: Mapping[str, str]) -> None:
        self._folder = OutputFolder(path, MANIFEST, [INDEX])
        self._index: dict[str, tuple[str, bool]] = {}
        with suppress(FileNotFoundError):
            self._index = json.loads((self._folder.path / INDEX).read_bytes())
        own_names = file_names([*self._index, *students])
        self.names = {}
        for student, name in students.items():
            own_name = f"{own_names[student]}.txt"
            earlier, _ = self._index.setdefault(student, (own_name, (self._folder.path / own_name).exists()))
            self.names[student] = name or earlier

    def check(self) -> None:
        """Raise if a file that the teacher wrote or changed would be replaced."""
        OutputFolder(self._folder.given_path, MANIFEST, self.names.values())

    def fill(self, texts: Mapping[str, str], marked: Container[str]) -> None:
        """The text of a student who is not `marked` does not replace their earlier marks."""
        texts = {student: text for student, text in texts.items() if student in marked or not self._index[student][1]}
        replaced = {self._index[student][0] for student in texts}
        self._index |= {student: (self.names[student], student in marked) for student in texts}
        files = {self.names[student]: text.encode("utf-8", "backslashreplace") for student, text in texts.items()}
        self._folder.fill(
            [*files.items(), (INDEX, json.dumps(self._index).encode())], lambda name: name not in replaced
        )
