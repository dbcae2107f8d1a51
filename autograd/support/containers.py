"""Take the items out of whatever holds them. Looping over a DataFrame or a dict would give its keys instead."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any


def is_many(x: object) -> bool:
    return isinstance(x, Iterable) and not isinstance(x, str | bytes) and getattr(x, "ndim", 1) > 0


def in_order(what: str, x: Any) -> Any:
    """A container whose items have places, ready to loop over. A DataFrame gives its rows."""
    if isinstance(x, Mapping):
        raise TypeError(f"{what} must be a list or an array, got a dict. For its numbers, pass list(d.values())")
    if isinstance(x, Set):
        raise TypeError(f"{what} must be a list or an array, got a {type(x).__name__}, whose items have no places")
    if not is_many(x):
        raise TypeError(f"{what} must be a list or an array, got {type(x).__name__}")
    return x.to_numpy() if hasattr(x, "to_numpy") else x


def flat(what: str, x: Any) -> Sequence[Any]:
    """The items of a list, a flat array, or a table with one row or one column.

    >>> flat("x", (n * n for n in range(3)))
    [0, 1, 4]
    """
    if isinstance(x, list) or type(x) is tuple:
        return x
    x = in_order(what, x)
    shape = tuple(getattr(x, "shape", ()))
    if sum(size > 1 for size in shape) > 1:
        raise ValueError(f"{what} must be one row or one column, got a table of shape {shape}")
    return list(getattr(x, "flat", x))


def one_or_many(what: str, x: Any) -> Sequence[Any]:
    """As `flat`, with a lone item counting as a list of one."""
    return flat(what, x) if isinstance(x, list) or is_many(x) else [x]
