"""Time chainrule against its peers, and print a Markdown table.

A workload is a function that takes a side (chainrule or a peer) and returns a job to time. The job returns a number,
which must be the same on every side. Each measurement runs in its own process. The sides take turns, and each keeps its
best round, since a busy machine only adds time. After each ratio come the lowest and highest ratios of single rounds.
"""

import argparse
import gc
import importlib
import json
import math
import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from typing import Any

SCALAR, ARRAYS, SKLEARN = ["micrograd", "minimal"], ["torch", "jax", "jax, compiling", "numpy"], ["scikit-learn"]
MIN_RUNS = 3  # a full garbage collection comes only in some runs of a job
# The workload, its peers, and its shapes.
COMPARISONS: list[tuple[str, list[str], list[dict[str, Any]]]] = [
    ("scalar.step", SCALAR, [{}, {"values": True}, {"fused": False}]),
    ("scalar.expression", SCALAR, [{}]),
    ("scalar.products", SCALAR, [{}]),
    ("fitting.moons", ARRAYS, [{}]),
    ("fitting.digits", ARRAYS, [{}, {"hidden": [48, 24], "rows": 1000}]),
    ("fitting.batches", [*SKLEARN, "numpy"], [
        {"data": "2000x784x10", "hidden": [64], "size": 64, "epochs": 30},
        {"data": "2000x784x10", "hidden": [64], "size": 64, "epochs": 150},
        {"data": "3000x300x5", "hidden": [100, 40], "size": 100, "epochs": 15},
        {"data": "digits", "hidden": [64], "size": 32, "epochs": 20},
    ]),
    ("fitting.batches", SKLEARN, [
        {"data": "2000x500x8", "hidden": [80], "size": 50, "epochs": 20, "l2": 1e-4},
        {"data": "digits", "hidden": [40, 20], "size": 50, "epochs": 30},
        {"data": "moons", "hidden": [8, 8], "size": 10, "epochs": 100},
        {"data": "moons", "hidden": [12, 6, 4], "size": 16, "epochs": 100},
    ]),
    ("calls.estimator", SKLEARN, [{"data": "wine", "hidden": [8]}, {"data": "breast_cancer", "hidden": [20, 10]}]),
    ("calls.callback", ["no callback"], [{"hidden": [16, 16], "rows": 100}, {"hidden": [10, 20, 5], "rows": 300}]),
    ("calls.resume", ["one run"], [{"hidden": [8, 8], "rows": 200}, {"hidden": [6] * 4, "rows": 80}]),
    ("calls.one_row", ["model(x)"], [{"sizes": [2, 16, 16, 1]}, {"sizes": [30, 12, 1]}]),
    ("calls.predict", SKLEARN, [
        {"sizes": [2, 16, 16, 1], "rows": 2500},
        {"sizes": [2, 16, 16, 1], "rows": 2500, "features": True},
        {"sizes": [2, 8, 8, 1], "rows": 14_400},
        {"sizes": [20, 50, 3], "rows": 700},
    ]),
    ("calls.bad_cell", SKLEARN, [{"rows": 1_000_000, "columns": 10}, {"rows": 10_000, "columns": 1000}]),
    ("calls.bad_file", ["json.loads"], [{"nin": 1500, "nout": 1500}, {"nin": 20_000, "nout": 110}]),
    ("pictures.steps", ["slide by slide"], [
        {"sizes": sizes, "format": format} for format in ("gif", "pdf") for sizes in ([2, 3, 1], [3, 2, 2, 1])
    ]),
    ("pictures.animation", ["matplotlib"], [
        {"plot": "decision_regions", "hidden": [16, 16]}, {"plot": "feature_space", "hidden": [8, 2]},
    ]),
    ("pictures.shown", ["graphviz"], [{"sizes": [2, 1]}, {"sizes": [2, 3, 1]}]),
]  # fmt: skip
# The workload, a small shape and a large one.
GROWTH: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
    ("scalar.products", {"count": 40_000}, {"count": 400_000}),
    ("fitting.moons", {"depth": 3, "epochs": 200}, {"depth": 30, "epochs": 200}),
    ("fitting.moons", {"rows": 20_000, "epochs": 20}, {"rows": 200_000, "epochs": 20}),
    ("pictures.local", {"count": 150}, {"count": 1500}),
    ("pictures.collapsed", {"depth": 10}, {"depth": 100}),
    ("pictures.pages", {"sizes": [2, 3, 1]}, {"sizes": [3, 8, 7, 1]}),
]


def measure_here(workload: str, side: str, what: str, shape: dict[str, Any], threads: bool) -> tuple[float, float]:
    """Seconds for one job, or its peak bytes; and its answer."""
    module, name = workload.split(".")
    job = getattr(importlib.import_module(f"benchmarks.{module}"), name)(side, **shape)
    answer = job()  # also warms up imports and caches
    if what == "memory":
        tracemalloc.start()
        job()
        return tracemalloc.get_traced_memory()[1], answer
    # Processor time leaves out what other programs take. It would also leave out Graphviz, and add up threads.
    clock = time.perf_counter if module == "pictures" or threads else time.process_time
    start, runs = clock(), 0
    while clock() - start < 1 or runs < MIN_RUNS:  # back to back, so that collecting the garbage counts too
        job()
        runs += 1
    return (clock() - start) / runs, answer


def measure(options: argparse.Namespace, workload: str, side: str, what: str, shape: Any) -> tuple[float, float]:
    """Run `measure_here` in a new process."""
    limits = [] if options.threads else ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
    path = [str(Path(__file__).parents[1])]
    if side == "the other checkout":
        path.insert(0, options.against)
    environment = os.environ | dict.fromkeys(limits, "1") | {"PYTHONPATH": os.pathsep.join(path)}
    request = json.dumps([workload, "chainrule" if side == "the other checkout" else side, what, shape])
    command = [sys.executable, "-P", __file__, "--one", request]
    if options.threads:
        command.append("--threads")
    if options.no_gc:
        command.append("--no-gc")
    figure, answer = json.loads(subprocess.check_output(command, env=environment))
    return figure, answer


def compare(options: argparse.Namespace, workload: str, peers: list[str], shape: dict[str, Any]) -> None:
    """Print a row of the table for each peer."""
    name, sides = f"{workload} {_describe(shape)}", ["chainrule", *peers]
    rounds = [{side: measure(options, workload, side, "time", shape) for side in sides} for _ in range(options.rounds)]
    for peer in peers:
        if not math.isclose(rounds[0][peer][1], rounds[0]["chainrule"][1], rel_tol=1e-6) or not rounds[0][peer][1]:
            raise SystemExit(f"{name}: the sides did different work: {rounds[0]}")
        ours, theirs = (1000 * min(r[side][0] for r in rounds) for side in ("chainrule", peer))
        ratios = sorted(r[peer][0] / r["chainrule"][0] for r in rounds)
        spread = f"{theirs / ours:.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"| {name} | {peer} | {ours:.4g} ms | {theirs:.4g} ms | {spread} |", flush=True)
    if workload in ("scalar.step", "scalar.products") and "micrograd" in peers:
        ours, theirs = (measure(options, workload, side, "memory", shape)[0] / 1e6 for side in sides[:2])
        print(f"| {name}, memory | micrograd | {ours:.1f} MB | {theirs:.1f} MB | {theirs / ours:.2f}x |")


def grow(options: argparse.Namespace, workload: str, *shapes: dict[str, Any]) -> None:
    """Print how time and memory grow from a small shape to a large one."""
    for what, unit, scale, rounds in [("time", "ms", 1e3, min(3, options.rounds)), ("memory", "MB", 1e-6, 1)]:
        pairs = [[measure(options, workload, "chainrule", what, shape) for shape in shapes] for _ in range(rounds)]
        (small, few), (large, many) = map(min, zip(*pairs))
        if workload == "pictures.pages" and what == "time":
            small, large, unit = small / few, large / many, "ms a step"
        sizes = f"{scale * small:.4g} {unit} | {scale * large:.4g} {unit} | {large / small:.1f}x"
        print(f"| growth of {workload} {_describe(shapes[0])}, {what} | {_describe(shapes[1])} | {sizes} |", flush=True)


def _describe(shape: dict[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in shape.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the workloads whose names hold one of these")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", action="store_true", help="leave threads at their defaults, and use every core")
    parser.add_argument("--no-gc", action="store_true", help="turn off the garbage collector on every side")
    parser.add_argument("--against", metavar="FOLDER", help="compare with the autograd/ and nn/ there, not the peers")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        if hasattr(os, "sched_setaffinity") and not options.threads:
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        # With --against, the other checkout comes first on the path. The workloads must still be ours.
        importlib.import_module("benchmarks").__path__ = [str(Path(__file__).parent)]
        if options.no_gc:
            gc.disable()
        workload, side, what, shape = json.loads(options.one)
        print(json.dumps(measure_here(workload, side, what, shape, options.threads)))
        return
    print("| Work | Against | chainrule | The other | Ratio |\n|---|---|---|---|---|")
    for workload, peers, shapes in COMPARISONS:
        if options.words and not any(word in workload for word in options.words):
            continue
        for shape in shapes:
            compare(options, workload, ["the other checkout"] if options.against else peers, shape)
    for workload, *shapes in GROWTH:
        if not options.words or any(f"growth.{workload}".startswith(word) for word in options.words):
            grow(options, workload, *shapes)


if __name__ == "__main__":
    main()
