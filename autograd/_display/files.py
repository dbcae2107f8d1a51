"""Write a file or a folder, so that a failure never leaves half of it."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

FilePath = str | os.PathLike[str]


def format_of(path: FilePath, formats: Iterable[str]) -> str:
    """The format that a file's suffix names. It checks the folder too, so call it before any slow work.

    >>> format_of("graph.PNG", ["png", "svg"])
    'png'
    """
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in formats:
        raise ValueError(f"cannot tell what to write to {os.fspath(path)!r}: end it in .{', .'.join(formats)}")
    _writable_path(path)
    return suffix


def write_atomically(path: FilePath, content: bytes) -> None:
    """Write a temporary file and then rename it, so that a failure leaves the old file as it was."""
    target = _writable_path(path)
    # An ordinary file in the same folder gets that folder's permissions. One from `tempfile` would be private.
    temporary = target.with_name(f".chainrule-{os.urandom(8).hex()}")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with suppress(OSError):  # the temporary file was never created, or was already renamed
            temporary.unlink()


def _writable_path(path: FilePath) -> Path:
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)!r}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {os.fspath(path)!r}: it exists and is not a file")
    # Renaming ignores the old file's permissions, so check them here. os.access alone always allows an administrator.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(f"cannot write {os.fspath(path)!r}: it is read-only")
    return target


class OutputFolder:
    """A folder to fill. Its `manifest` is a file that lists each file that we wrote there, with its hash.

    The constructor checks the folder and the `needed` names, so that an error comes before any slow work.
    """

    def __init__(self, path: FilePath, manifest: str, needed: Iterable[str]) -> None:
        self.given_path, self.path, self.manifest = os.fspath(path), Path(path).expanduser().resolve(), manifest
        if self.path.exists() and not self.path.is_dir():
            raise self._error("it is a file")
        if not self.path.parent.is_dir():
            raise self._error(f"the folder {self.path.parent} does not exist")
        self._our_files(needed)
        try:
            tempfile.TemporaryFile(dir=self.path if self.path.exists() else self.path.parent).close()
        except OSError as error:
            raise self._error(str(error.strerror)) from None

    def fill(self, files: Iterable[tuple[str, bytes]], is_kept: Callable[[str], bool] = lambda name: False) -> None:
        """Replace what we wrote last time with these files, whose names may have a /. A failure undoes every move.

        `is_kept` chooses the earlier files that stay, if no new one has their name.
        """
        is_new, staging = not self.path.exists(), self.path / f".chainrule-{os.urandom(8).hex()}"
        record: dict[str, str] = {}
        done: list[tuple[Path, Path]] = []
        staging.mkdir(parents=True)
        try:
            for name, content in files:  # one at a time, so that they are never all in memory
                (staging / f"new-{len(record)}").write_bytes(content)
                record[name] = hash_of(_with_unix_lines(content))
            kept = {name: digest for name, digest in self._record().items() if name not in record and is_kept(name)}
            (staging / f"new-{len(record)}").write_text(json.dumps(kept | record, indent=1), "utf-8")
            replaced = [name for name in self._our_files(record) if name not in kept]
            moves = [(self.path / name, staging / f"old-{k}") for k, name in enumerate(replaced)]
            moves += [(staging / f"new-{k}", self.path / name) for k, name in enumerate([*record, self.manifest])]
            for source, target in moves:
                target.parent.mkdir(exist_ok=True)
                done.append((source, target))
                os.replace(source, target)
        except BaseException:
            for source, target in reversed(done):
                if not source.exists():
                    os.replace(target, source)
            shutil.rmtree(self.path if is_new else staging)
            raise
        shutil.rmtree(staging)

    def _record(self) -> dict[str, str]:
        manifest = self.path / self.manifest
        try:
            return dict(json.loads(manifest.read_bytes())) if manifest.exists() else {}
        except (ValueError, TypeError):
            raise self._error(f"its {self.manifest} is damaged. Choose another folder") from None

    def _our_files(self, needed: Iterable[str]) -> list[str]:
        """The files here that we wrote and nobody has changed. Raises if any other file has a `needed` name."""
        record = self._record()
        ours = {name for name, digest in record.items() if self._is_unchanged(self.path / str(name), digest)}
        for name in needed:
            if name not in ours and os.path.lexists(self.path / name):
                why = "has been changed" if name in record else "chainrule did not write"
                raise self._error(f"it would replace {name}, which {why}. Move that file, or choose another folder")
        return [*sorted(ours), self.manifest] if (self.path / self.manifest).exists() else []

    def _is_unchanged(self, file: Path, digest: str) -> bool:
        """Git may have changed the line endings, which does not count."""
        if not (file.is_file() and file.resolve().is_relative_to(self.path)):
            return False
        content = file.read_bytes()
        return digest in (hash_of(content), hash_of(_with_unix_lines(content)))

    def _error(self, reason: str) -> OSError:
        return OSError(f"cannot write to {self.given_path!r}: {reason}")


def _with_unix_lines(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
