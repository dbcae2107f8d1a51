"""Write a file whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

FilePath = str | os.PathLike[str]


def format_of(path: FilePath, formats: Iterable[str]) -> str:
    """The format that a file's suffix asks for. Checked, with its folder, before any slow work starts."""
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in formats:
        raise ValueError(f"cannot tell what to write to {os.fspath(path)!r}: end it in .{', .'.join(formats)}")
    _target(path)
    return suffix


def write_whole(path: FilePath, content: bytes) -> None:
    """Write beside the file and then swap, so that a failure leaves the old one as it was."""
    target = _target(path)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".chainrule-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _target(path: FilePath) -> Path:
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)!r}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {os.fspath(path)!r}: it exists and is not a file")
    return target
