"""Check what goes into a network, and its weights, before anything is computed or changed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from autograd._core import arguments
from autograd._core.arrays import Array, as_array, same_length
from autograd.engine import Value
from nn._model import node_names


class InputValues(list[Any]):
    """Inputs that are Values already."""

    __slots__ = ()


def as_inputs(x: Any, count: int | None = None) -> Any:
    """One row as Values. Plain numbers become leaves named x₁, x₂, ..."""
    if type(x) is not InputValues:
        x = InputValues(x if type(x) is list else arguments.one_or_many("a model's input", x))
        for i, item in enumerate(x):
            if not isinstance(item, Value):
                x[i] = Value(item, node_names.numbered("x", len(x))[i])
    if len(x) != count and count is not None:
        raise ValueError(f"expected {count} input(s), got {len(x)}")
    return x


def layer_size(nout: int) -> int:
    return arguments.whole("nout", nout)


def layer_sizes(sizes: Iterable[int]) -> list[int]:
    if not arguments.is_many(sizes) or not (sizes := arguments.flat("the layers' sizes", sizes)):
        raise ValueError(f"expected a list with the size of each layer, such as [16, 16, 1], got {sizes!r}")
    return [arguments.whole("a layer's size", size) for size in sizes]


def items(what: str, x: Any) -> Sequence[Any]:
    """A table's rows, a list's items, or a lone number as a list of one."""
    return list(arguments.in_order(what, x)) if arguments.is_many(x) else [x]


def vector(what: str, numbers: Any, length: int) -> list[float]:
    numbers = arguments.one_or_many(what, numbers)
    if len(numbers) != length or (numbers and arguments.is_many(numbers[0])):
        raise ValueError(f"{what} must be {length} number(s) in a flat list, got {_shape(numbers)}")
    return _floats(numbers)


def matrix(what: str, rows: Any, height: int, width: int, meaning: str = "outputs x inputs") -> list[float]:
    """The numbers of a matrix, row after row."""
    rows = [arguments.flat(f"a row of {what}", row) if arguments.is_many(row) else row for row in items(what, rows)]
    if len(rows) != height or any(not arguments.is_many(row) or len(row) != width for row in rows):
        raise ValueError(f"{what} must be {height} x {width} ({meaning}), got {_shape(rows)}")
    return list(chain.from_iterable(map(_floats, rows)))


def _floats(numbers: Sequence[Any]) -> list[float]:
    if {*map(type, numbers)} == {float} and math.isfinite(sum(numbers)):  # the usual case, checked in one go
        return list(numbers)
    return list(map(arguments.number, numbers))


def _shape(rows: Sequence[Any]) -> str:
    if not any(map(arguments.is_many, rows)):
        return f"a flat list of {len(rows)}"
    widths = {len(list(row)) if arguments.is_many(row) else 1 for row in rows}
    return f"{len(rows)} x {widths.pop()}" if len(widths) == 1 else f"{len(rows)} rows of different lengths"


def frozen(numbers: Any) -> Any:
    """A read-only array. It is a copy, so a write to one element would have no effect on the model."""

    array = np.array(numbers)
    array.flags.writeable = False
    return array


# ---- Convert a user's data to arrays, and check that their shape suits the model


def inputs_for(model: Any, X: Any, name: str = "X") -> Array:
    """X as a 2-D array with a column for each input. A 1-D X becomes one column."""
    table = as_array(name, X)
    width = getattr(model, "expected_row_length", None)
    if table.ndim == 1 and width not in (None, 1):
        raise ValueError(f"{name} is flat, and the model takes {width} inputs a row. For a single row, pass [row]")
    table = table.reshape(len(table), -1)
    if width not in (None, table.shape[1]):
        raise ValueError(f"{name} has {table.shape[1]} column(s), and the model takes {width} input(s)")
    return table


def examples_for(model: Any, X: Any, y: Any, prefix: str = "") -> tuple[Array, Array]:
    """X and y as 2-D arrays of the same length. They are copies, so nothing can change them during a run."""
    names = f"{prefix}X", f"{prefix}y"
    table = inputs_for(model, X, names[0])
    try:
        targets = as_array(names[1], y)
    except ValueError as error:
        if any(isinstance(label, str) for label in np.asarray(y, dtype=object).flat):
            error.args = (f"{error} For text labels, use nn.estimators.Classifier, which also scales the columns",)
        raise
    X, y = same_length({names[0]: table, names[1]: targets}).values()
    return X.copy(), y.reshape(len(y), -1).copy()
