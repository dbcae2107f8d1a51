"""List the files that a class handed in, from a folder or a zip. Nothing is ever unpacked to disk."""

from __future__ import annotations

import io
import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from autograd._display.files import FilePath

MAX_FILES = 100_000
MAX_BYTES = 50_000_000  # of one file
# What operating systems and tools leave among people's work. So is any name inside a folder that starts with a dot.
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "site-packages", "venv"}
_UTF_8_FLAG = 0x800
_READ_ERRORS = (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class HandIn(NamedTuple):
    """One file. An empty folder is listed too, so that its student is not lost."""

    parts: tuple[str, ...]  # its folders, and then its name. They are the students' text: never use them as a path
    open: Callable[[], IO[bytes]]
    is_folder: bool = False
    # `downloads` fills in the rest.
    own_name: str = ""  # what the student called it, with their own folders
    is_text_entry: bool = False  # or a receipt, which may hold one
    upload: int = 0  # a later upload has a higher number, if the download shows that

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self, max_bytes: int = MAX_BYTES) -> bytes:
        """The file's bytes. If they cannot be had, a ValueError says why."""
        try:
            with self.open() as file:
                content = file.read(max_bytes + 1)  # the size that a zip states may be false
        except _READ_ERRORS as error:
            raise ValueError(f"{self.name} cannot be read: {getattr(error, 'strerror', None) or error}") from None
        if len(content) > max_bytes:
            raise ValueError(f"{self.name} is larger than {max_bytes / 1e6:g} MB")
        return content


@contextmanager
def open_hand_ins(source: FilePath) -> Iterator[list[HandIn]]:
    """Every file in a folder or a zip, in order of name. They can be read until the `with` block ends.

    A zip among them counts as a folder.
    """
    path = Path(source).expanduser()
    if path.is_dir():
        yield _listed(_in_folder(path, ()))
        return
    if not path.exists():
        raise FileNotFoundError(f"there is no folder or zip called {os.fspath(source)!r}")
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise ValueError(f"{os.fspath(source)!r} is neither a folder nor a whole zip") from None
    with archive:
        yield _listed(_in_zip(archive, archive.open))


def _listed(found: Iterable[HandIn]) -> list[HandIn]:
    files = list(islice((inner for file in found for inner in _expanded(file)), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise ValueError(f"there are more than {MAX_FILES:,} files and folders: is this the right place?")
    not_empty = {file.parts[:k] for file in files for k in range(len(file.parts))}
    files = [file for file in files if not (file.is_folder and file.parts in not_empty)]
    # macOS stores ë as e and two dots.
    files = [file._replace(parts=tuple(unicodedata.normalize("NFC", x) for x in file.parts)) for file in files]
    return sorted(files, key=lambda file: file.parts)


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or (name.startswith(".") and name != "..")


def _in_folder(folder: Path, parts: tuple[str, ...]) -> Iterator[HandIn]:
    for path in folder.iterdir():
        if _is_clutter(path.name):
            continue
        is_folder = path.is_dir() and not path.is_symlink()
        if is_folder:
            try:
                yield from _in_folder(path, (*parts, path.name))
            except OSError:
                is_folder = False  # so that reading it gives the reason
        yield HandIn((*parts, path.name), partial(_open_file, path), is_folder)


def _open_file(path: Path) -> IO[bytes]:
    if path.is_symlink():
        raise OSError("it is a link")  # it could lead to another student's work, or to the answers
    if not (path.is_file() or path.is_dir()):
        raise OSError("it is not an ordinary file")
    return path.open("rb")


def _in_zip(archive: zipfile.ZipFile, open_entry: Callable[[zipfile.ZipInfo], IO[bytes]]) -> Iterator[HandIn]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & _UTF_8_FLAG:
            with suppress(UnicodeError):  # macOS writes names in UTF-8 without the flag that says so
                name = name.encode("cp437").decode("utf-8")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if parts and not any(map(_is_clutter, parts)):
            yield HandIn(parts, partial(open_entry, entry), name.endswith("/"))


def _expanded(file: HandIn) -> list[HandIn]:
    """The files inside a student's own zip. Any other file stands for itself."""
    if file.is_folder or not file.name.lower().endswith(".zip"):
        return [file]

    def open_archive() -> zipfile.ZipFile:  # again for each file, so that a class's zips are never all in memory
        return zipfile.ZipFile(io.BytesIO(file.read()))

    try:
        inside = list(_in_zip(open_archive(), lambda entry: open_archive().open(entry)))
    except (ValueError, *_READ_ERRORS):
        return [file]
    return [entry._replace(parts=file.parts + entry.parts) for entry in inside] or [file]
