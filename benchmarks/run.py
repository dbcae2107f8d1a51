"""Time chainrule against its peers, and print a Markdown table.

    python -m benchmarks.run [part of a workload's name ...]

Each measurement has a process of its own, on one core. The sides take turns, and each keeps its best round, since a
busy machine only ever adds time. The range after a ratio is that of the single rounds.
"""

import importlib
import json
import math
import os
import subprocess
import sys
import time
import tracemalloc
from typing import Any

ROUNDS = 7
PEERS = ["torch", "jax", "jax, compiling", "numpy"]
COMPARISONS = {
    "scalar.step": ["micrograd"],
    "scalar.expression": ["micrograd"],
    "scalar.products": ["micrograd"],
    "fitting.moons": PEERS,
    "fitting.digits": PEERS,
}
GROWTH = {
    "growth: scalar nodes": ("scalar.products", {"count": 40_000}, {"count": 400_000}),
    "growth: batched nodes": ("fitting.moons", {"depth": 3, "epochs": 200}, {"depth": 30, "epochs": 200}),
    "growth: batched rows": ("fitting.moons", {"rows": 20_000, "epochs": 20}, {"rows": 200_000, "epochs": 20}),
}


def measure_here(workload: str, side: str, what: str, options: dict[str, int]) -> tuple[float, float]:
    """Seconds for one job, or its peak bytes; and its answer."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    module, name = workload.split(".")
    job = getattr(importlib.import_module(f"benchmarks.{module}"), name)(side, **options)
    answer = job()  # also warms up imports and caches
    if what == "memory":
        tracemalloc.start()
        job()
        return tracemalloc.get_traced_memory()[1], answer
    start, runs = time.perf_counter(), 0
    while runs < 2 or time.perf_counter() - start < 1.5:  # back to back, so that collecting the garbage counts too
        job()
        runs += 1
    return (time.perf_counter() - start) / runs, answer


def measure(*request: Any) -> tuple[float, float]:
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    command = [sys.executable, "-m", "benchmarks.run", "--one", json.dumps(request)]
    figure, answer = json.loads(subprocess.check_output(command, env=os.environ | threads))
    return figure, answer


def compare(workload: str, peers: list[str]) -> None:
    rounds = [{side: measure(workload, side, "time", {}) for side in ["chainrule", *peers]} for _ in range(ROUNDS)]
    for peer in peers:
        if not math.isclose(rounds[0][peer][1], rounds[0]["chainrule"][1], rel_tol=1e-6):
            raise SystemExit(f"{workload}: the sides did different work: {rounds[0]}")
        ours, theirs = (1000 * min(r[side][0] for r in rounds) for side in ("chainrule", peer))
        ratios = sorted(r[peer][0] / r["chainrule"][0] for r in rounds)
        spread = f"{theirs / ours:.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"| {workload}, time | {peer} | {ours:.0f} ms | {theirs:.0f} ms | {spread} |", flush=True)
    if workload in ("scalar.step", "scalar.products"):
        ours, theirs = (measure(workload, side, "memory", {})[0] / 1e6 for side in ("chainrule", "micrograd"))
        print(f"| {workload}, memory | micrograd | {ours:.1f} MB | {theirs:.1f} MB | {theirs / ours:.2f}x |")


def grow(name: str, workload: str, *sizes: dict[str, int]) -> None:
    for what, unit, scale, rounds in [("time", "ms", 1e3, 3), ("memory", "MB", 1e-6, 1)]:
        pairs = [[scale * measure(workload, "chainrule", what, size)[0] for size in sizes] for _ in range(rounds)]
        small, large = map(min, zip(*pairs))
        print(
            f"| {name}, {what} | ten times as many | {small:.1f} {unit} | {large:.1f} {unit} | {large / small:.1f}x |"
        )


def main(words: list[str]) -> None:
    if words[:1] == ["--one"]:
        print(json.dumps(measure_here(*json.loads(words[1]))))
        return
    print("| Work | Against | chainrule | The other | Ratio |\n|---|---|---|---|---|")
    for name in [*COMPARISONS, *GROWTH]:
        if not words or any(word in name for word in words):
            compare(name, COMPARISONS[name]) if name in COMPARISONS else grow(name, *GROWTH[name])


if __name__ == "__main__":
    main(sys.argv[1:])
