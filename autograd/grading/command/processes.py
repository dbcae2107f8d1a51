"""Run each submission in a process and a temporary folder of its own, and enforce the limits on time and memory.

The limits are watched from outside, with psutil, which works alike on Linux, macOS and Windows.
"""

from __future__ import annotations

import json
import multiprocessing
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from autograd.grading.command import worker
from autograd.grading.downloads import Submission
from autograd.grading.hand_ins import MAX_BYTES

SECONDS_BETWEEN_LOOKS = 0.05
MAX_CODE_FILES = 200


@dataclass
class Result:
    """What became of one submission."""

    submission: Submission
    graded: list[dict[str, Any]] = field(default_factory=list)  # each has "part", "file", "text" and "report"
    notes: list[str] = field(default_factory=list)  # what could not be graded, and why


def grade_all(submissions: list[Submission], settings: worker.Settings, jobs: int) -> Iterator[Result]:
    """One Result for each submission, in the order in which they finish."""
    context = _context()
    waiting, running = deque(submissions), list[_Job]()
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                submission = waiting.popleft()
                code, problems = _read_code(submission)
                result = Result(submission, notes=[*submission.notes, *problems])
                if code:
                    running.append(_Job(context, code, settings, result))
                else:
                    yield result
            if running:
                wait([job.process.sentinel for job in running], SECONDS_BETWEEN_LOOKS)
            for job in [job for job in running if job.is_over()]:
                running.remove(job)
                yield job.finish()
    finally:  # as after Ctrl-C
        for job in running:
            job.finish()


def _read_code(submission: Submission) -> tuple[dict[str, bytes], list[str]]:
    """The content of each .py and .ipynb, and the reason for each one that cannot be read."""
    code_files = [file for file in submission.files if file.own_name.lower().endswith((".py", ".ipynb"))]
    if not code_files:
        names = ", ".join(file.own_name for file in submission.files[:5] if not file.is_folder) or "an empty folder"
        return {}, [f"no .py or .ipynb file could be read, only {names}"]
    if len(code_files) > MAX_CODE_FILES:
        return {}, [f"there are more than {MAX_CODE_FILES} .py and .ipynb files"]
    code: dict[str, bytes] = {}
    problems = []
    for file in code_files:
        name = file.own_name
        while name in code:  # a zip can hold two files of one name
            name = f"another {name}"
        try:
            code[name] = file.read()
        except ValueError as error:
            problems.append(str(error))
        if sum(map(len, code.values())) > MAX_BYTES:
            return {}, [f"the code is larger than {MAX_BYTES / 1e6:g} MB in all"]
    return code, problems


def _context() -> Any:
    """A fork server imports the grader once, for the whole class. Windows has none, and starts Python for each."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["autograd.grading.command.main", "IPython.core.inputtransformer2"])
    return context


@contextmanager
def _worker_environment() -> Iterator[None]:
    """A new Python must not import from the current folder, which may hold a student's random.py or autograd.py."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = before


class _Job:
    def __init__(self, context: Any, code: dict[str, bytes], settings: worker.Settings, result: Result) -> None:
        self.settings, self.result = settings, result
        self.temporary = TemporaryDirectory(prefix="chainrule-grade-", ignore_cleanup_errors=True)
        folder, self.log = Path(self.temporary.name, "work"), Path(self.temporary.name, "log")
        folder.mkdir()
        self.process = context.Process(target=worker.grade, args=(code, settings, folder, self.log))
        with _worker_environment():
            self.process.start()
        self.started = self.last_search = time.monotonic()
        self.family: list[psutil.Process] = []  # the worker, and then the processes that the student's code started
        with suppress(psutil.Error):
            self.family.append(psutil.Process(self.process.pid))
        self.limit = ""  # the limit that was passed, if any

    def is_over(self) -> bool:
        if not self.process.is_alive():
            return True
        if time.monotonic() - self.last_search > 0.25:  # a search reads the whole table of processes
            self._find_children()
        if time.monotonic() - self.started > self.settings.seconds:
            self.limit = f"the time limit of {self.settings.seconds:g} seconds"
        if self._memory() > self.settings.megabytes * 1e6:
            self.limit = f"the memory limit of {self.settings.megabytes} MB"
        return bool(self.limit)

    def finish(self) -> Result:
        """End the processes, read the log, and remove the folder."""
        if self.process.is_alive():
            self._find_children()
        for process in self.family:
            with suppress(psutil.Error):
                process.kill()
        self.process.join()
        messages = self._read_log()
        self.result.graded += [message for message in messages if "report" in message]
        self.result.notes += [message["note"] for message in messages if "note" in message]
        if not any("done" in message for message in messages):
            places = [f", while running {message['running']}" for message in messages if "running" in message]
            if self.limit:
                self.result.notes.append(f"stopped at {self.limit}{''.join(places[-1:])}")
            else:
                self.result.notes.append(f"the code ended its process, with exit code {self.process.exitcode}")
        self.process.close()
        self.temporary.cleanup()
        return self.result

    def _find_children(self) -> None:
        self.last_search = time.monotonic()
        for process in self.family[:1]:
            with suppress(psutil.Error):
                self.family += [child for child in process.children(recursive=True) if child not in self.family]

    def _memory(self) -> int:
        total = 0
        for process in self.family:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def _read_log(self) -> list[dict[str, Any]]:
        messages = []
        with suppress(OSError, ValueError):  # there may be no log yet, or its last line may be unfinished
            for line in self.log.read_bytes().splitlines():
                messages.append(json.loads(line))
        return messages
