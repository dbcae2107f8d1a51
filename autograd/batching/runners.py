"""Two ways to run a function over many rows, with one interface: row by row, or replayed on arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograd.batching import tracing
from autograd.batching.plan import Plan
from autograd.batching.tables import Array
from autograd.batching.tape import Tape
from autograd.batching.workspace import Workspace
from autograd.calculus import grad
from autograd.engine import Value
from autograd.rules import assign

Rows = NDArray[np.intp]
_WORKSPACES = 8  # kept at a time: a run needs one for each size of chunk, with and without the gradient


class Result(NamedTuple):
    mean: float  # of the first output
    gradient: Array  # of that mean; empty unless asked for
    outputs: Array  # outputs x rows


def numbers_of(parameters: Sequence[Value]) -> Array:
    return np.array([p.data for p in parameters], dtype=float)


class RowByRow:
    """The scalar engine. `f` gets plain numbers, or with `as_values` what it would get when traced."""

    def __init__(self, f: Callable[..., Any], parameters: list[Value], as_values: bool = False) -> None:
        self.f, self.parameters, self.as_values = f, parameters, as_values

    def run(self, theta: Array, tables: Sequence[Array], rows: Rows | None = None, gradient: bool = False) -> Result:
        """Run `f` with its parameters set to `theta`, on the given rows of the tables, or on all."""
        assign(self.parameters, theta.tolist())
        chosen = range(len(tables[0])) if rows is None else rows
        mean, slope, outputs = 0.0, np.zeros(len(theta) if gradient else 0), np.empty(0)
        for k, row in enumerate(chosen):
            with tracing.naming_row(int(row)):
                parts = [table[row].copy() if table.ndim == 2 else float(table[row]) for table in tables]
                nodes = tracing.call(self.f, parts).outputs if self.as_values else tracing.outputs_of(self.f(*parts))
                if gradient:
                    slope += np.array(grad(nodes[0], self.parameters)) / len(chosen)
                if k == 0:
                    outputs = np.empty((len(nodes), len(chosen)))
                if len(nodes) != len(outputs):
                    raise ValueError(f"it gave {len(nodes)} output(s), and the first row gave {len(outputs)}")
            outputs[:, k] = [node.data for node in nodes]
            mean += nodes[0].data / len(chosen)
        return Result(mean, slope, outputs)


class Replay:
    """The batched engine. It traces `f` on the first row, and reuses `previous`'s plans if the graph is the same.

    Looking for random draws means searching all live objects, so `may_draw=False` skips it for code known to make none.
    """

    def __init__(
        self,
        f: Callable[..., Any],
        parameters: list[Value],
        tables: Sequence[Array],
        previous: Replay | None = None,
        may_draw: bool = True,
    ) -> None:
        self.parameters, self.scalar = parameters, RowByRow(f, parameters, as_values=True)
        self.trace: tracing.Trace = self._trace(f, tables)
        self.tape: Tape = Tape(self.trace, parameters)
        self.plans: dict[bool, Plan] = {}
        self.spaces: dict[tuple[bool, int], Workspace] = {}
        if previous and self.tape.same_as(previous.tape):
            self.plans, self.spaces = previous.plans, previous.spaces
            return
        # A new graph is traced a second time, to see that the function builds it afresh, and the same way.
        with tracing.without_chance() if may_draw else nullcontext():
            again = Tape(self._trace(f, tables), parameters)
        if not again.same_as(self.tape):
            raise tracing.unrepeatable()
        if any(node.op and node in again.ids for node in self.tape.ids):
            raise tracing.computed_outside()

    def _trace(self, f: Callable[..., Any], tables: Sequence[Array]) -> tracing.Trace:
        with tracing.naming_row(0), tracing.sealed():
            return tracing.call(f, [table[0] for table in tables])

    def run(self, theta: Array, tables: Sequence[Array], rows: Rows | None = None, gradient: bool = False) -> Result:
        """As `RowByRow.run`, in chunks. The tables must not change in place while they are in use."""
        plan = self.plans.get(gradient) or self._plan(gradient)
        plan.shared[: len(theta), 0] = theta
        count = len(tables[0]) if rows is None else len(rows)
        outputs, sums = np.empty((len(self.tape.outputs), count)), None
        for start in range(0, count, plan.chunk_rows):
            stop = min(count, start + plan.chunk_rows)
            space = self.spaces.get((gradient, stop - start)) or self._workspace(gradient, stop - start)
            whole = rows is None and stop - start == count
            with np.errstate(all="ignore"):
                if not (whole and space.loaded is tables):
                    space.load(tables, slice(start, stop) if rows is None else rows[start:stop], 1 / count)
                    space.loaded = tables if whole else None
                for call in space.calls:
                    call()
                share = plan.shared.take(plan.sums)
                sound = _finite(space.values) and _finite(plan.shared.ravel())
            outputs[:, start:stop] = space.outputs
            if not sound:
                chunk = np.arange(start, stop) if rows is None else rows[start:stop]
                redone = self._redo(space, theta, tables, chunk, gradient)
                share, outputs[:, start:stop] = (
                    np.append(redone.gradient, redone.mean) * (len(chunk) / count),
                    redone.outputs,
                )
            sums = share if sums is None else sums + share
        assert sums is not None
        return Result(float(sums[-1]), sums[:-1], outputs)

    def _redo(self, space: Workspace, theta: Array, tables: Sequence[Array], chunk: Rows, gradient: bool) -> Result:
        """Something was not finite, so ask the scalar engine. It raises its usual error, or else has the answer."""
        suspects = chunk[~np.isfinite(space.varying).all(axis=0)]
        if len(suspects):
            self.scalar.run(theta, tables, suspects, gradient)
        return self.scalar.run(theta, tables, chunk, gradient)

    def _plan(self, gradient: bool) -> Plan:
        tape = self.tape
        slopes = tape.differentiate(self.trace.outputs[0], self.parameters) if gradient else []
        self.plans[gradient] = Plan(tape, len(tape.nodes) if gradient else tape.forward_size, [*slopes, tape.mean])
        return self.plans[gradient]

    def _workspace(self, gradient: bool, rows: int) -> Workspace:
        if len(self.spaces) >= _WORKSPACES:
            del self.spaces[next(iter(self.spaces))]
        self.spaces[gradient, rows] = Workspace(self.plans[gradient], rows)
        return self.spaces[gradient, rows]


def _finite(numbers: Array) -> bool:
    """The sum of squares is the quickest way to look at them all; only if it overflows is a closer look needed."""
    return math.isfinite(numbers.dot(numbers)) or bool(np.isfinite(numbers).all())
