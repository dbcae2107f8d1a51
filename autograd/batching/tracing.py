"""Run a function on one row of Values, and make sure that its graph stands for every other row too."""

from __future__ import annotations

import gc
import pickle
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from autograd import checks
from autograd.engine import Value, as_value
from autograd.names import PACKAGE

_WAY_OUT = "Use maximum, minimum, relu or step in place of a branch, or run the scalar engine, one row at a time"


class TraceError(TypeError):
    """The function does something that one graph cannot repeat for every row."""


@contextmanager
def sealed() -> Iterator[None]:
    """Within this, no number may leave the graph: it would be that of the traced row, frozen."""
    refusals = []

    def refuse(node: Value) -> None:
        what = f"the number of {node.label!r}" if node.label else "a Value's number"
        message = (
            f"cannot batch a function that uses {what} in Python (an if, max, min, comparison, lookup or .data): "
            f"the first row's answer would be used for all. {_WAY_OUT}"
        )
        refusals.append(TraceError(message))
        raise refusals[0]

    token = checks.on_read.set(refuse)
    try:
        yield
    finally:
        checks.on_read.reset(token)
        if refusals:  # even if the function caught it
            raise refusals[0]


class Input(Value):
    """A number from the traced row. A dict or set would look it up by identity, and silently not find it."""

    __slots__ = ()

    def __hash__(self) -> int:
        if checks.on_read.get() and not sys._getframe(1).f_code.co_filename.startswith(PACKAGE):
            checks.reading(self)
        return object.__hash__(self)


class Trace(NamedTuple):
    inputs: list[Value]
    outputs: list[Value]
    many: bool  # whether the function returned a list


def call(f: Callable[..., Any], row: Sequence[Any]) -> Trace:
    """`f` on one row of each array, as Values."""
    import numpy as np

    parts: list[list[Value]] = [[Input(x) for x in np.ravel(part).tolist()] for part in row]
    result = f(*[np.array(values, dtype=object) if np.ndim(part) else values[0] for part, values in zip(row, parts)])
    return Trace([x for values in parts for x in values], outputs_of(result), isinstance(result, Iterable))


def outputs_of(result: Any) -> list[Value]:
    outputs = [as_value(x) for x in (result if isinstance(result, Iterable) else [result])]
    if not outputs:
        raise ValueError("the function returned an empty list")
    return outputs


@contextmanager
def without_chance() -> Iterator[None]:
    """Refuse code that draws from any random generator. Comparing traces is not enough: two dropouts may be alike."""
    import numpy as np

    readers: dict[type, Callable[[Any], Any]] = {
        random.Random: random.Random.getstate,
        np.random.RandomState: lambda generator: generator.get_state(legacy=False),
        np.random.Generator: lambda generator: generator.bit_generator.state,
    }
    generators = [x for x in gc.get_objects() if type(x) in readers]
    before = [pickle.dumps(readers[type(x)](x)) for x in generators]
    yield
    if before != [pickle.dumps(readers[type(x)](x)) for x in generators]:
        raise unrepeatable()


def unrepeatable() -> TraceError:
    return TraceError(
        "cannot batch a function that builds a different graph each time, as with random numbers, a counter or an "
        "Op declared inside it. Pass what varies as another array, or run the scalar engine, one row at a time"
    )


def computed_outside() -> TraceError:
    return TraceError(
        "cannot batch a function that uses a result computed outside it, which would go stale as parameters change. "
        "Compute it inside the function, or .detach() it first"
    )


@contextmanager
def naming_row(row: int) -> Iterator[None]:
    try:
        yield
    except (ZeroDivisionError, OverflowError, ValueError) as error:
        kind = next(kind for kind in (ZeroDivisionError, OverflowError, ValueError) if isinstance(error, kind))
        raise kind(f"row {row}: {error}").with_traceback(error.__traceback__) from None
