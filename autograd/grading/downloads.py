"""Group the files of a download by student, as a course system names them."""

from __future__ import annotations

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePosixPath

from autograd._display.files import FilePath
from autograd.grading.hand_ins import HandIn, open_hand_ins
from autograd.grading.names import file_name

# What each system calls a file or a folder. `file` is the student's own name for it, and a text entry has none.
LAYOUTS = {
    # mod/assign/classes/downloader.php. The last _ was dropped in version 4.1
    "Moodle": r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?",
    # A .txt receipt comes with each attempt, and the word "attempt" is in the teacher's language
    "Blackboard": r"(?P<title>.+?)_(?P<id>[^_]+)_[^\W\d_]+_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
    # lib/content_zipper.rb. An anonymous assignment has no name, and a code for an ID
    "Canvas": (
        r"(?:(?P<name>[^\WA-Z]+?)_)??(?P<late>LATE_|late_)?(?P<id>(?(name)\d+|anon_[A-Za-z0-9]{5}))_"
        r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
    ),
}
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<id>[^()]+)\)")  # its first line: Name: Ada Lovelace (al123)
_SENT_AGAIN = re.compile(r"-\d+(?=\.\w+(/|$))")  # Canvas's engine-1.py


@dataclass(eq=False)
class Submission:
    """One student's files. Only a course system gives an `id`, and only Canvas says whether they are `late`."""

    student: str
    files: list[HandIn]
    id: str = ""
    late: str = ""  # "yes" or "no"
    notes: list[str] = field(default_factory=list)
    feedback_name: str = ""  # the one that the system's bulk upload takes
    attempt: int = 0  # a later one has a higher number, if the download shows that

    @property
    def label(self) -> str:
        """Two students may have one name, but not one ID."""
        return f"{self.student} {self.id}" if self.id not in ("", self.student) else self.student


@contextmanager
def open_download(source: FilePath) -> Iterator[list[Submission]]:
    """Where no system's layout fits, each file, folder or zip at the top is one student."""
    with open_hand_ins(source) as files:
        files = _unwrapped(files, zipfile.is_zipfile(Path(source).expanduser()))
        found = {file.parts[0]: layout for file in files if (layout := _layout_of(file))}
        ids = [match["id"] for system, match in found.values() if system == "Canvas"]
        if len(ids) > 1 and len(set(ids)) == 1 and len(ids[0]) < 3:  # hw_3_1_ada.py and hw_3_2_ben.py are two students
            found = {top: layout for top, layout in found.items() if layout[0] != "Canvas"}
        groups: dict[tuple[str, ...], list[tuple[re.Match[str], HandIn]]] = {}
        for file in (file for file in files if file.parts[0] in found):
            system, match = found[file.parts[0]]
            groups.setdefault((system, match["id"], match.groupdict().get("title", "")), []).append((match, file))
        readers = {"Moodle": _from_moodle, "Blackboard": _from_blackboard, "Canvas": _from_canvas}
        submissions = [readers[system](own) for (system, *_), own in groups.items()]
        yield submissions + _by_top_name([file for file in files if file.parts[0] not in found])


def is_earlier(attempt: int, other: int) -> bool:
    return 0 < attempt < other


def _layout_of(file: HandIn) -> tuple[str, re.Match[str]] | None:
    top = file.parts[0]
    systems = ["Moodle"] if _is_in_a_folder(file) else LAYOUTS
    return next(((system, match) for system in systems if (match := re.fullmatch(LAYOUTS[system], top))), None)


def _is_in_a_folder(file: HandIn) -> bool:
    return (file.is_folder or len(file.parts) > 1) and not file.parts[0].lower().endswith(".zip")


def _unwrapped(files: list[HandIn], is_zip: bool) -> list[HandIn]:
    """Go into a folder or a zip that holds a whole download, or into a zip's only folder."""
    groups = {top: list(group) for top, group in groupby(files, lambda file: file.parts[0])}
    unwrapped = []
    for group in groups.values():
        if not _layout_of(group[0]) and all(len(file.parts) > 1 for file in group):
            inside = [file._replace(parts=file.parts[1:]) for file in group]
            ids = {layout[1]["id"] if (layout := _layout_of(file)) else None for file in inside}
            is_download = None not in ids and (len(ids) > 1 or len(groups) == 1)
            group = inside if is_download or (is_zip and len(groups) == 1) else group
        unwrapped += group
    return sorted(unwrapped, key=lambda file: file.parts)


def _by_top_name(files: list[HandIn]) -> list[Submission]:
    """A file loses its suffix, unless two would then share a name."""
    files = [file._replace(own_name="/".join(file.parts[1:]) or file.name) for file in files]
    groups = {top: list(group) for top, group in groupby(files, lambda file: file.parts[0])}
    short_names = {top: top if _is_in_a_folder(own[0]) else PurePosixPath(top).stem for top, own in groups.items()}
    uses = Counter([*groups, *(name for top, name in short_names.items() if name != top)])
    return [Submission(name if uses[name] == 1 else top, groups[top]) for top, name in short_names.items()]


def _named(match: re.Match[str], file: HandIn) -> HandIn:
    own_name = "/".join(filter(None, [match["file"], *file.parts[1:]]))
    is_text_entry = not own_name or match.groupdict().get("plugin") == "onlinetext"
    return file._replace(own_name=own_name or "a text entry", is_text_entry=is_text_entry and not file.is_folder)


def _from_moodle(own: list[tuple[re.Match[str], HandIn]]) -> Submission:
    match = own[0][0]
    name = file_name(match["name"]).replace("_", " ")  # the upload takes what follows the first _ for the ID
    feedback = f"{name}_{match['id']}_assignsubmission_{match['plugin']}_feedback.txt"
    return Submission(match["name"], [_named(*pair) for pair in own], match["id"], feedback_name=feedback)


def _from_blackboard(own: list[tuple[re.Match[str], HandIn]]) -> Submission:
    attempts = sorted({match["attempt"] for match, _ in own})
    files = [_named(match, file) for match, file in own if match["attempt"] == attempts[-1]]
    submission = Submission(own[0][0]["id"], files, own[0][0]["id"])
    for receipt in (file for file in files if file.is_text_entry):
        with suppress(ValueError):
            if heading := _RECEIPT.match(receipt.read().decode("utf-8-sig", "replace")):
                submission.student, submission.id = heading["name"], heading["id"]
    submission.attempt = int(attempts[-1].replace("-", ""))
    if len(attempts) > 1:
        submission.notes.append(f"the latest of {len(attempts)} attempts counts, that of {attempts[-1]}")
    return submission


def _from_canvas(own: list[tuple[re.Match[str], HandIn]]) -> Submission:
    """Canvas numbers the files as they are uploaded. engine-1.py stands for engine.py, and replaces an earlier one."""
    files = sorted((_named(m, file)._replace(upload=int(m["upload"] or 0)) for m, file in own), key=lambda x: x.upload)
    latest = max((match for match, _ in own), key=lambda match: int(match["upload"] or 0))
    submission = Submission(latest["name"] or latest["id"], [], latest["id"], "yes" if latest["late"] else "no")
    submission.attempt = files[-1].upload
    versions: dict[str, dict[str, int]] = {}  # for each plain name, the student's names and their uploads
    for file in files:
        top = file.own_name.partition("/")[0]
        versions.setdefault(_SENT_AGAIN.sub("", top), {})[top] = file.upload
    for file in files:
        top, slash, rest = file.own_name.partition("/")
        same = versions[plain := _SENT_AGAIN.sub("", top)]
        if len(same) > 1 and plain not in same:  # part-1.py and part-2.py may be two parts
            submission.files.append(file)
        elif file.upload == max(same.values()):
            submission.files.append(file._replace(own_name=plain + slash + rest))
        else:
            submission.notes.append(f"{top} was sent again, and the latest counts")
    if latest["upload"]:  # the upload finds the student by the first two numbers in a name
        name = re.sub(r"\d", "", file_name(latest["name"] or "")) + "_" if latest["name"] else ""
        submission.feedback_name = f"{name}{latest['late'] or ''}{latest['id']}_{latest['upload']}_feedback.txt"
    return submission
