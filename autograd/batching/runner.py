"""Choose between the batched and the scalar engine. Code is traced only if it is known or declared to be pure."""

from __future__ import annotations

import pickle
import random
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from autograd._core import arguments
from autograd._core.arrays import Array, Rows
from autograd.batching import tracing
from autograd.batching.purity import analyser
from autograd.batching.purity.analyser import Analysis
from autograd.batching.replay import Replay
from autograd.batching.row_by_row import Result, RowByRow, SlowRunMessage, row_in_errors
from autograd.batching.tape import Tape
from autograd.batching.tracing import TraceError
from autograd.engine import Value


class Runner:
    """Runs `f` on the rows of some tables. It goes row by row until `batch` is called.

    It may be used for as long as `is_current()` is true. `code` lists the user's functions and objects that `f` calls.
    With `takes_values`, `f` always gets Values, and never floats.
    """

    def __init__(
        self, f: Callable[..., Any], code: Sequence[Any], parameters: Sequence[Value], engine: str,
        takes_values: bool = False, message: SlowRunMessage | None = None,
    ) -> None:  # fmt: skip
        self.f, self.parameters = f, parameters
        self.engine = arguments.choice("engine", engine, ["auto", "scalar", "batched"])
        self.analysis = Analysis(code, parameters, trust_all=engine == "batched")
        self.replay: Replay | None = None
        self.scalar = RowByRow(f, parameters, "values" if takes_values else "either", message)
        self.reason = ""  # why the code is not batched
        if engine == "scalar":
            self._use_scalar_engine('engine="scalar" was asked for')
        elif self.analysis.reason:
            self._use_scalar_engine(self.analysis.reason)

    def is_current(self) -> bool:
        """Whether everything that `f` can read is unchanged, apart from the parameters' numbers."""
        return self.analysis.is_current()

    def batch(self, tables: Sequence[Array], fatal: tuple[type[Exception], ...] = ()) -> None:
        """Switch to the batched engine if possible, by tracing `f` on the first row.

        An error while tracing normally leaves the scalar engine in use. Errors of the `fatal` classes are raised.
        """
        if self.replay or self.reason:
            return
        try:
            replay = self._replay(tables)
        except Exception as error:  # if tracing was not the cause, the scalar engine will raise it again
            if self.engine == "batched" or isinstance(error, fatal) or self._is_from_declared_code(error):
                raise
            self._use_scalar_engine(self.reason or _reason_for(error))
        else:
            self.replay = replay

    def run(
        self, theta: Array | None, tables: Sequence[Array], rows: Rows | None = None, gradient: bool = False
    ) -> Result:
        """Run with the parameters at `theta`, or as they are if it is None. The Values may be left at `theta`."""
        return (self.replay or self.scalar).run(theta, tables, rows, gradient)

    def _replay(self, tables: Sequence[Array]) -> Replay:
        analysis = self.analysis
        try:
            with row_in_errors(0):
                if analysis.is_complete:
                    tape = Tape(tracing.trace(self.f, tables), self.parameters)
                    analysis.is_complete = analysis.trusted_dependencies.is_current()
                if not analysis.is_complete:
                    tape = repeatable_tape(self.f, self.parameters, tables, analysis.reached.values())
        finally:
            # The bytecode does not show which list an assignment changes, so look for changes after the trace.
            if changed := analysis.dependencies.undo():
                name, line = analysis.origins[id(changed[0])]
                analysis.is_complete = False
                self.reason = analyser.reason(line, f"uses {name}, which changes from call to call")
                raise RuntimeError(self.reason)
        replay = Replay(tape, self.scalar)
        if self.engine == "batched" or analysis.declared_pure or not analysis.is_complete:
            compare_rows(self.f, replay, tables)
        return replay

    def _is_from_declared_code(self, error: Exception) -> bool:
        """Whether the error comes from an object that declares itself pure, with engine = "batched"."""
        declared_pure = self.analysis.declared_pure
        callers = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
        if any(caller is thing for caller in callers for thing in declared_pure):
            return True
        return bool(declared_pure) and type(error) is tracing.TraceError

    def _use_scalar_engine(self, reason: str) -> None:
        self.reason = reason
        self.scalar.message.reason = "" if self.engine == "scalar" else reason
        self.scalar.takes = "values" if self.analysis.takes_derivatives() else "numbers"


class RunnerCache:
    """Keeps the most recently used Runners, so that unchanged code is not traced again."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.runners: dict[Hashable, Runner] = {}

    def take(self, key: Hashable) -> Runner | None:
        """Return the key's Runner, if it is still current. It is removed, so two threads never share its arrays."""
        runner = self.runners.pop(key, None)
        return runner if runner is not None and runner.is_current() else None

    def put(self, key: Hashable, runner: Runner) -> None:
        """Keep a Runner after use, unless there would be no way to tell whether its code has changed."""
        if runner.analysis.is_complete:
            self.runners[key] = runner
            for old in list(self.runners)[: -self.size]:
                self.runners.pop(old, None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle of the cache is empty."""
        return RunnerCache, (self.size,)


def _reason_for(error: Exception) -> str:
    if isinstance(error, tracing.NumberRead):
        return analyser.reason(analyser.line_of(error), "branches on a Value, or reads its number")
    return analyser.reason(analyser.line_of(error), f"cannot be traced ({str(error).partition('. ')[0]})")


# ---- Check code marked `engine="batched"` by running it. Other code is skipped, because it may have side effects.

_USE_SCALAR_ENGINE = "or run the scalar engine, one row at a time"
_UNREPEATABLE = (
    "cannot batch a function that builds a different graph each time, as with random numbers, a counter or an Op "
    f"declared inside it. Pass what varies as another array, {_USE_SCALAR_ENGINE}"
)
GLOBAL_GENERATORS = [f.__self__ for f in (random.random, np.random.get_state)]  # type: ignore[union-attr]


def generator_in(x: object) -> Any:
    """For a random generator, the object whose `__getstate__` gives its state. For anything else, None."""
    if type(x) is np.random.Generator:
        return x.bit_generator
    return x if type(x) in (random.Random, np.random.RandomState) else None


def repeatable_tape(
    f: Callable[..., Any], parameters: Sequence[Value], tables: Sequence[Array], reachable: Iterable[Any]
) -> Tape:
    """Trace the function twice. Raise unless it builds a new graph each time, and the two graphs are equal."""
    with without_random_numbers(reachable):
        tape, again = (Tape(tracing.trace(f, tables, proved_pure=False), parameters) for _ in range(2))
    if (again.outputs, again.nodes) != (tape.outputs, tape.nodes):
        raise TraceError(_UNREPEATABLE)
    if any(node in again.ids for node in tape.order):
        raise TraceError(
            "cannot batch a function that uses a result computed outside it, which would not be updated when "
            "the parameters change. Compute it inside the function, or .detach() it first"
        )
    return tape


@contextmanager
def without_random_numbers(reachable: Iterable[Any]) -> Iterator[None]:
    """Raise if the code draws random numbers. Comparing two traces is not enough: they may be equal by chance."""
    generators = list(filter(None, map(generator_in, [*GLOBAL_GENERATORS, *reachable])))
    before = pickle.dumps(generators)
    yield
    if pickle.dumps(generators) != before:
        raise TraceError(_UNREPEATABLE)


def compare_rows(f: Callable[..., Any], replay: Replay, tables: Sequence[Array]) -> None:
    """Raise unless the batched and scalar engines agree on a few rows.

    This finds what a trace cannot: code that checks the type of its input, or that uses a computed Value as a dict key.
    """
    rows = _sample(tables)
    try:
        expected = RowByRow(f, [], "either").run(None, tables, rows).outputs
        found = replay.run(None, tables, rows).outputs
    except (ArithmeticError, ValueError):
        return  # the real run will raise this error too, and name the first row that causes it
    if expected.shape != found.shape:
        raise TraceError(
            f"cannot batch a function whose number of outputs varies: keep it constant, {_USE_SCALAR_ENGINE}"
        )
    wrong = ~np.isclose(found, expected, rtol=1e-6, atol=1e-12 + 1e-9 * np.abs(expected).max())
    if wrong.any():
        output, k = np.argwhere(wrong)[0]
        raise TraceError(
            f"cannot batch this function: on row {rows[k]} it gives {expected[output, k]:.6g}, and its trace gives "
            f"{found[output, k]:.6g}. It keeps state, draws random numbers, or treats a Value unlike a number. Make it "
            f"a pure function, {_USE_SCALAR_ENGINE}"
        )


def _sample(tables: Sequence[Array]) -> Rows:
    """A few evenly spaced rows, and one row for each of the first few different targets."""
    last = tables[-1][:1000]
    targets = np.sort(np.unique(last, axis=0, return_index=True)[1])[:12]
    return np.union1d(np.linspace(0, len(tables[0]) - 1, 4).astype(np.intp), targets)
