"""Run a function on one row of Values, and make sure that its graph stands for every other row too."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from autograd import checks
from autograd.engine import Value, as_value

_WAY_OUT = "Use maximum, minimum, relu or step in place of a branch, or run the scalar engine, one row at a time"


class TraceError(TypeError):
    """The function does something that one graph cannot repeat for every row."""


@contextmanager
def sealed() -> Iterator[None]:
    """Within this, no number may leave the graph: it would be that of the traced row, frozen."""
    refusals = []

    def refuse(node: Value) -> None:
        what = f"the number of {node.label!r}" if node.label else "a Value's number"
        refusals.append(TraceError(
            f"cannot batch a function that uses {what} in Python (in an if, max, min or comparison, or through .data): "
            f"the first row's answer would be used for all. {_WAY_OUT}"
        ))  # fmt: skip
        raise refusals[0]

    token = checks.on_read.set(refuse)
    try:
        yield
    finally:
        checks.on_read.reset(token)
        if refusals:  # even if the function caught it
            raise refusals[0]


class Trace(NamedTuple):
    inputs: list[Value]
    outputs: list[Value]
    many: bool  # whether the function returned a list


def call(f: Callable[..., Any], row: Sequence[Any]) -> Trace:
    """`f` on one row of each array, as Values."""
    import numpy as np

    parts = [[Value(x) for x in np.ravel(part).tolist()] for part in row]
    result = f(*[np.array(values, dtype=object) if np.ndim(part) else values[0] for part, values in zip(row, parts)])
    return Trace([x for values in parts for x in values], outputs_of(result), isinstance(result, Iterable))


def outputs_of(result: Any) -> list[Value]:
    outputs = [as_value(x) for x in (result if isinstance(result, Iterable) else [result])]
    if not outputs:
        raise ValueError("the function returned an empty list")
    return outputs


@contextmanager
def without_chance() -> Iterator[None]:
    """Refuse a function that draws from a global generator, and take the draws back."""
    import numpy as np

    def position() -> tuple[Any, ...]:
        _, key, *rest = np.random.get_state()
        return random.getstate(), np.asarray(key).tobytes(), rest

    states, before = (random.getstate(), np.random.get_state()), position()
    try:
        yield
    finally:
        if position() != before:
            random.setstate(states[0])
            np.random.set_state(states[1])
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
