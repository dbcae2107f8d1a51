"""Check what goes into a network, and its weights, before anything is computed or changed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from autograd import checks
from autograd.engine import Value
from nn.notation import Name

Inputs = tuple[Value, ...]


def is_many(x: object) -> bool:
    """Whether `x` is a run of items in a definite order."""
    return isinstance(x, Iterable) and not isinstance(x, str | bytes | Mapping | set) and getattr(x, "ndim", 1) > 0


def as_list(x: Any) -> list[Any]:
    return list(x) if is_many(x) else [x]


def as_inputs(x: Any, nin: int) -> Inputs:
    """One row as Values. Plain numbers become leaves named x₁, x₂, ..."""
    row = x if type(x) is list else as_list(x)
    if len(row) != nin:
        raise ValueError(f"expected {nin} input(s), got {len(row)}")
    return tuple([v if isinstance(v, Value) else _leaf(v, i) for i, v in enumerate(row, 1)])


def _leaf(number: float, i: int) -> Value:
    node = Value(number)
    node.label = Name("x", input=i)
    return node


def sizes_of(sizes: Iterable[int]) -> list[int]:
    if not is_many(sizes) or not (sizes := list(sizes)):
        raise ValueError(f"expected a list with the size of each layer, such as [16, 16, 1], got {sizes!r}")
    return [checks.whole("a layer's size", size) for size in sizes]


def vector(what: str, numbers: Any, length: int) -> list[float]:
    numbers = as_list(numbers)
    if len(numbers) != length or any(map(is_many, numbers)):
        raise ValueError(f"{what} must be {length} number(s) in a flat list, got {_shape(numbers)}")
    return [checks.number(x) for x in numbers]


def matrix(what: str, rows: Any, height: int, width: int) -> list[float]:
    """The numbers of a matrix, row after row."""
    rows = as_list(rows.to_numpy() if hasattr(rows, "to_numpy") else rows)
    rows = [list(row) if is_many(row) else row for row in rows]
    if len(rows) != height or any(not is_many(row) or len(row) != width for row in rows):
        raise ValueError(f"{what} must be {height} x {width} (outputs x inputs), got {_shape(rows)}")
    return [checks.number(x) for row in rows for x in row]


def _shape(rows: list[Any]) -> str:
    widths = {len(as_list(row)) for row in rows}
    if not any(map(is_many, rows)):
        return f"a flat list of {len(rows)}"
    return f"{len(rows)} x {widths.pop()}" if len(widths) == 1 else f"{len(rows)} rows of different lengths"


def frozen(numbers: list[Any]) -> Any:
    """A read-only array: it is a copy, so a write to one element would otherwise be lost without a word."""
    import numpy as np

    array = np.array(numbers)
    array.flags.writeable = False
    return array
