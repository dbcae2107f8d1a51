"""The batched engine: run a tape's plan over the rows, a chunk at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from autograd._core.arrays import Array, Rows, all_finite
from autograd._graph import node_data
from autograd.batching.plan import Block, Call, Plan
from autograd.batching.row_by_row import Result, RowByRow
from autograd.batching.tape import Tape

ALL = slice(None)  # every row


class Replay:
    """Runs a tape on arrays. If a chunk of rows gives NaN or infinity, the `scalar` engine runs it again."""

    def __init__(self, tape: Tape, scalar: RowByRow) -> None:
        self.tape, self.scalar = tape, scalar
        self.plan = cache(partial(Plan, tape))  # with the gradient, and without it
        self._workspace = lru_cache(6)(Workspace)  # each plan needs one for each size of chunk

    def run(
        self, theta: Array | None, tables: Sequence[Array], rows: Rows | None = None, gradient: bool = False
    ) -> Result:
        """Like `RowByRow.run`. If `tables` is a tuple, its data must never change, and may be copied in only once."""
        plan = self.plan(gradient)
        plan.parameters[:] = node_data.read(self.tape.parameters) if theta is None else theta
        count = len(tables[0]) if rows is None else len(rows)
        if count <= plan.chunk_rows:
            return self._chunk(plan, tables, ALL if rows is None else rows, count, gradient)
        mean = 0.0
        mean_gradient = np.zeros(len(plan.parameters) if gradient else 0)
        outputs = np.empty((len(self.tape.outputs), count))
        chunks = math.ceil(count / plan.chunk_rows)
        size = math.ceil(count / chunks)  # so that the chunks are of nearly equal size
        for start in range(0, count, size):
            stop = min(count, start + size)
            chunk = slice(start, stop) if rows is None else rows[start:stop]
            part = self._chunk(plan, tables, chunk, stop - start, gradient)
            share = (stop - start) / count
            mean += share * part.mean
            mean_gradient += share * part.gradient
            outputs[:, start:stop] = part.outputs
        return Result(mean, mean_gradient, outputs)

    @np.errstate(all="ignore")
    def _chunk(self, plan: Plan, tables: Sequence[Array], rows: Rows | slice, count: int, gradient: bool) -> Result:
        workspace = self._workspace(plan, count)
        if workspace.run(tables, rows):
            return Result(plan.shared.item(plan.mean), plan.gradient(), workspace.outputs.copy())
        chunk = np.arange(len(tables[0]))[rows]
        # The scalar engine raises its usual error, or else gives the answer. The rows that gave NaN or infinity are
        # tried first, so that an error comes quickly.
        bad_rows = chunk[~np.isfinite(workspace.varying[plan.computed[True] :]).all(axis=0)]
        if len(bad_rows):
            self.scalar.run(plan.parameters, tables, bad_rows, gradient)
        return self.scalar.run(plan.parameters, tables, chunk, gradient)


class Workspace:
    """The arrays in which a plan runs, and its calls bound to them, for chunks of one size."""

    def __init__(self, plan: Plan, rows: int) -> None:
        self.plan = plan
        self.varying = np.empty((plan.used[True], rows))
        self.varying[list(plan.ones)] = 1
        self.varying[plan.place[plan.tape.row_weight]] = 1 / rows
        # Transposing a wide table is slow, and a matrix product does not need it. The extra column holds ones.
        self.untransposed = {start: np.ones((rows, width + 1)) for start, width in plan.untransposed_tables().items()}
        self.columns = []  # for each table, the rows x columns view into which it is copied
        for block in plan.columns:
            start = block.places.item(0)
            self.columns.append(
                self.untransposed[start][:, :-1] if start in self.untransposed else self._array(block, []).T
            )
        self.loaded: object = None  # what the columns hold, so that a full batch is copied in only once
        self.loading, self.calls = self._bind(plan.loading), self._bind(plan.calls)
        self.outputs = self._array(plan.outputs, self.calls)
        self.checked = (
            self.varying[plan.computed[True] : plan.values_end].ravel(),
            plan.shared[plan.computed[False] :, 0],
        )

    def run(self, tables: Sequence[Array], rows: Rows | slice) -> bool:
        """Run the plan at its `parameters`, with NumPy's warnings off. Returns whether every number is finite.

        Every node's value is checked, because tanh, for example, turns an infinity into a finite number. Of the
        gradients, only the sums in the shared array need checking.
        """
        if rows is not ALL or self.loaded is not tables:
            self._load(tables, rows)
        for call in self.calls:
            call()
        return all_finite(self.checked)

    def _load(self, tables: Sequence[Array], rows: Rows | slice) -> None:
        self.loaded = None  # in case of Ctrl-C halfway
        for columns, table in zip(self.columns, tables):
            part = table[rows] if isinstance(rows, slice) else table.take(rows, 0)
            columns[...] = part if part.ndim == 2 else part[:, None]
        for call in self.loading:
            call()
        self.loaded = tables if rows is ALL and type(tables) is tuple else None

    def _bind(self, calls: list[Call]) -> list[Callable[[], Any]]:
        bound: list[Callable[[], Any]] = []
        for prepare, blocks in calls:
            arrays = [self._array(block, bound) for block in blocks]
            bound.append(prepare(*arrays))
        return bound

    def _array(self, block: Block, calls: list[Callable[[], Any]]) -> Array:
        """A view of a block, or else a buffer that is refilled just before its use."""
        if block.varying and (table := self.untransposed.get(block.places.item(0))) is not None:
            return table.T[: len(block.places)]
        source = self.varying if block.varying else self.plan.shared
        shape = (*block.places.shape, source.shape[1])
        down, across = source.strides
        if block.steps is not None:
            strides = (*(step * down for step in block.steps), across)
            return np.ndarray(shape, float, source, offset=int(block.places.flat[0]) * down, strides=strides)
        buffer = np.empty(shape)
        calls.append(partial(source.take, block.places, 0, buffer, "clip"))
        return buffer
