"""Time the grading of a class's own code, and print a Markdown table: python -m benchmarks.grading

The class is made up. A fifth of it is right, and the rest have one mistake each. Half hand in a notebook, which also
holds a draft, an unused import and a training loop. The command's peer is the script that a teacher would write: it
starts a new Python for each student, on as many cores, and is given each student's final classes with nothing else.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from autograd.grading import check_engine, check_network
from autograd.grading.command.main import REQUIRED
from tests.autograd.grading.test_check_engine import SOURCE
from tests.autograd.grading.test_check_network import NETWORK

RIGHT = "import math\n" + SOURCE.replace("Number", "Value") + NETWORK
MISTAKES = [
    ("", ""),
    ("grad += local", "grad = local"),
    ("if node not in seen", "if True"),
    ("n * self.data ** (n - 1)", "self.data ** (n - 1)"),
    ("for _ in range(nin)]", "] * nin"),
]
SCRIPT = """
import sys
from autograd.grading import check_engine, check_network
exec(sys.stdin.read())
print(check_engine(Value, "+ * ** tanh|relu").score, check_network(MLP).score)
"""


def class_of(size: int) -> list[str]:
    return [RIGHT.replace(*MISTAKES[k % len(MISTAKES)]) for k in range(size)]


def in_this_process(sources: list[str], name: str) -> tuple[float, list[float]]:
    """The processor time for one check on the whole class, and the scores."""
    scopes: list[dict] = [{} for _ in sources]
    for source, scope in zip(sources, scopes):
        exec(source, scope)
    check = partial(check_engine, require=REQUIRED) if name == "Value" else check_network
    start = time.process_time()
    scores = [check(scope[name]).score for scope in scopes]
    return time.process_time() - start, scores


def command(sources: list[str], jobs: int) -> tuple[float, float, list[float]]:
    """The seconds on the clock, the most megabytes that the command's own process held, and the scores."""
    with tempfile.TemporaryDirectory() as name:
        folder, marks = Path(name, "handed-in"), Path(name, "marks.csv")
        folder.mkdir()
        for k, source in enumerate(sources):
            cells = ["%matplotlib inline\nimport torch", "class Value: pass", source, "while True: pass"]
            notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
            (folder / f"{k:05}{'.ipynb' if k % 2 else '.py'}").write_text(notebook if k % 2 else source, "utf-8")
        line = [sys.executable, "-c", "from _chainrule import grade; grade()", folder, "-o", marks, f"--jobs={jobs}"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*line, "--no-progress"], stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        with marks.open(encoding="utf-8-sig", newline="") as file:
            return seconds, peak / 1e6, [float(row["score"]) for row in csv.DictReader(file)]


def new_python_for_each(sources: list[str], jobs: int) -> tuple[float, list[float]]:
    def grade(source: str) -> float:
        output = subprocess.check_output([sys.executable, "-c", SCRIPT], input=source, text=True)
        return float(output.split()[0])

    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        scores = list(pool.map(grade, sources))
    return time.perf_counter() - start, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--growth", action="store_true", help="also run the command on ten times as many")
    options = parser.parse_args()
    size, jobs = options.students, os.cpu_count() or 1
    sources = class_of(size)
    engine_seconds, scores = in_this_process(sources, "Value")
    network_seconds, _ = in_this_process(sources, "MLP")
    seconds, megabytes, command_scores = command(sources, jobs)
    peer_seconds, peer_scores = new_python_for_each(sources, jobs)
    assert scores == command_scores == peer_scores
    print("| Call | Students | Seconds | |\n|---|---|---|---|")
    print(f"| `check_engine` | {size} | {engine_seconds:.1f} | processor time |")
    print(f"| `check_network` | {size} | {network_seconds:.1f} | processor time |")
    print(f"| `chainrule-grade` | {size} | {seconds:.1f} | on {jobs} cores, in {megabytes:.0f} MB |")
    print(f"| a new Python for each | {size} | {peer_seconds:.1f} | {peer_seconds / seconds:.1f} times as long |")
    if options.growth:
        seconds, megabytes, _ = command(class_of(10 * size), jobs)
        print(f"| `chainrule-grade` | {10 * size} | {seconds:.1f} | on {jobs} cores, in {megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
