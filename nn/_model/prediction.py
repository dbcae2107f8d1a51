"""Run a model on many rows, keeping the traced plan for the next call, and read classes from its outputs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from autograd._core.arrays import Array
from autograd.batching.runner import Runner, RunnerCache
from autograd.engine import Value

CACHE_ATTRIBUTE = "_runner_cache"  # the cache is kept on the model, so that it is freed with the model
CACHE_SIZE = 4
FEW_ROWS = 8  # up to this many rows, the scalar engine is quicker than making a plan


def evaluate(model: Any, stages: list[Any], table: Array, engine: str, parameters: Callable[[], list[Value]]) -> Array:
    """Pass every row through the stages, one after another. `parameters` is called only if a new plan is needed."""

    def forward(x: Any) -> Any:
        for stage in stages:
            x = stage(x)
        return x

    cache = vars(model).setdefault(CACHE_ATTRIBUTE, RunnerCache(CACHE_SIZE))
    key = (*map(id, stages), table.shape[1], engine)  # a runner holds its stages, so their ids are not used again
    runner = cache.take(key) or Runner(forward, stages, parameters(), engine)
    if len(table) > FEW_ROWS or engine == "batched" or runner.analysis.declared_pure:
        runner.batch([table])
    outputs: Array = runner.run(None, [table]).outputs.T
    cache.put(key, runner)
    return outputs


def predicted_classes(outputs: Array, threshold: float | None = None) -> Any:
    """The class for each column of `outputs`, which is outputs x rows.

    With no threshold, there is one output for each class, and the result is the index of the largest. With a
    threshold, each output is a yes-or-no answer, and the result is True wherever the output is above it.

    >>> import numpy as np
    >>> predicted_classes(np.array([[0.2, 0.9], [0.7, 0.1]])).tolist()
    [1, 0]
    >>> predicted_classes(np.array([[0.2, 0.5, 0.9]]), threshold=0.5).tolist()
    [[False, False, True]]
    """
    if threshold is None:
        return outputs.argmax(axis=0)
    return outputs > threshold
