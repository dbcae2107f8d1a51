"""The memory in which a plan runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from autograd.batching.plan import Block, Call, Plan
from autograd.batching.tables import Array


class Workspace:
    """A plan's arrays and calls, made ready for chunks of one size."""

    def __init__(self, plan: Plan, rows: int) -> None:
        self.plan = plan
        self.varying = np.empty((plan.used[True], rows))
        self.columns = self.varying[: plan.columns]
        self.varying[plan.place[plan.tape.ones]] = 1
        self.weight = self.varying[plan.place[plan.tape.weight]]
        self.values = self.varying[plan.columns : plan.values_end].reshape(-1)
        self.loaded: object = None  # what the columns hold, so that a full batch is copied in only once
        self.loading, self.calls = self._bind(plan.loading), self._bind(plan.calls)
        self.outputs = self._array(plan.outputs, self.calls)

    def load(self, tables: Sequence[Array], rows: Any, weight: float) -> None:
        first = 0
        for table in tables:
            width = table.shape[1] if table.ndim == 2 else 1
            self.columns[first : first + width] = table[rows].T
            first += width
        self.weight.fill(weight)
        for call in self.loading:
            call()

    def _bind(self, calls: list[Call]) -> list[Callable[[], Any]]:
        bound: list[Callable[[], Any]] = []
        for prepare, blocks in calls:
            arrays = [self._array(block, bound) for block in blocks]
            bound.append(prepare(*arrays))
        return bound

    def _array(self, block: Block, calls: list[Callable[[], Any]]) -> Array:
        """A view of a block, or else a buffer that is refilled just before its use."""
        source = self.varying if block.varying else self.plan.shared
        shape, (down, across) = (*block.places.shape, source.shape[1]), source.strides
        if block.steps is not None:
            strides = (*(step * down for step in block.steps), across)
            return np.ndarray(shape, float, source, offset=int(block.places.flat[0]) * down, strides=strides)
        buffer = np.empty(shape)
        calls.append(partial(source.take, block.places, 0, buffer, "clip"))
        return buffer
