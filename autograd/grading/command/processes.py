"""Run each submission in a process and a temporary folder of its own, and enforce the limits on time and memory.

The limits are watched from outside, with psutil, which works alike on Linux, macOS and Windows.
"""

from __future__ import annotations

import json
import multiprocessing
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

from autograd._display.console import progress_bar
from autograd.grading.command import worker
from autograd.grading.downloads import Submission
from autograd.grading.hand_ins import MAX_BYTES

SECONDS_BETWEEN_LOOKS = 0.05
MAX_CODE_FILES = 200
_starting = threading.Lock()  # starting a process collects the exit codes of the others, as joining one does


class Result(NamedTuple):
    """What became of one submission."""

    submission: Submission
    best: dict[str, dict[str, Any]]  # for "engine" and "network", if graded: its report, with its "file" and "text"
    notes: list[str]  # what could not be graded, and why


def grade_all(submissions: list[Submission], settings: worker.Settings, jobs: int, progress: bool) -> list[Result]:
    """One Result for each submission, in order. A thread watches each of the processes."""
    context, stop = _context(), threading.Event()
    # A new Python must not import from the current folder, which may hold a student's random.py or autograd.py.
    with patch.dict(os.environ, PYTHONSAFEPATH="1"), ThreadPoolExecutor(jobs) as pool:
        try:
            futures = [pool.submit(_grade, context, settings, stop, submission) for submission in submissions]
            return [future.result() for future in progress_bar(futures, "grading", progress)]
        finally:  # as after Ctrl-C
            stop.set()
            pool.shutdown(cancel_futures=True)


def _grade(context: Any, settings: worker.Settings, stop: threading.Event, submission: Submission) -> Result:
    code, problems = _read_code(submission)
    if not code:
        return Result(submission, {}, list(dict.fromkeys([*submission.notes, *problems])))
    with TemporaryDirectory(prefix="chainrule-grade-", ignore_cleanup_errors=True) as temporary:
        folder, log = Path(temporary, "work"), Path(temporary, "log")
        folder.mkdir()
        process = context.Process(target=worker.grade, args=(code, settings, folder, log))
        with _starting:
            process.start()
        limit = _watch(process, settings, stop)
        with _starting:
            process.join()
        messages = []
        with suppress(OSError, ValueError):  # there may be no log yet, or its last line may be unfinished
            for line in log.read_bytes().splitlines():
                messages.append(json.loads(line))
    notes = [*submission.notes, *problems, *(message["note"] for message in messages if "note" in message)]
    if not any("done" in message for message in messages):
        places = [f", while running {message['running']}" for message in messages if "running" in message]
        ending = f"the code ended its process, with exit code {process.exitcode}"
        notes.append(f"stopped at {limit}{''.join(places[-1:])}" if limit else ending)
    result = Result(submission, {}, list(dict.fromkeys(notes)))
    for part in ("engine", "network"):
        if reports := [message for message in messages if message.get("part") == part]:
            result.best[part] = max(reports, key=lambda report: report["score"])  # the rest are usually drafts
        if len(reports) > 1:
            scores = ", ".join(f"{report['file']} {report['score']:g}" for report in reports)
            result.notes.append(f"several files define the {part}, and the best counts: {scores}")
    return result


def _watch(process: Any, settings: worker.Settings, stop: threading.Event) -> str:
    """Wait until the process ends or passes a limit, which is returned. Then end it, and all that it has started."""
    started, limit, looks = time.monotonic(), "", 0
    family: list[psutil.Process] = []  # the worker, and then the processes that the student's code started
    with suppress(psutil.Error):
        family.append(psutil.Process(process.pid))
    while not limit and not wait([process.sentinel], SECONDS_BETWEEN_LOOKS):
        looks, memory = looks + 1, 0
        for member in family:
            with suppress(psutil.Error):
                memory += member.memory_info().rss
        if memory > settings.megabytes * 1e6:
            limit = f"the memory limit of {settings.megabytes} MB"
        elif time.monotonic() - started > settings.seconds or stop.is_set():
            limit = f"the time limit of {settings.seconds:g} seconds"
        if family and (limit or looks % 5 == 0):  # not at every look, since it reads the whole table of processes
            with suppress(psutil.Error):
                family += [child for child in family[0].children(recursive=True) if child not in family]
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    return limit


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
