"""Check one argument, and say what was expected of it."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from math import isfinite
from typing import Any

_REAL = (float, int, numbers.Real)  # the last covers the others, and is slow to ask


def number(x: Any) -> float:
    """Any finite real number, as a float."""
    real = float(x if isinstance(x, _REAL) else _only_item(x))
    if not isfinite(real):
        raise ValueError(f"expected a finite number, got {real}")
    return real


def _only_item(x: Any) -> Any:
    """The number in one of NumPy's bools, or in an array with no axes."""
    if getattr(x, "shape", None) != () or not isinstance(x.item(), numbers.Real) or getattr(x, "mask", False):
        hint = " Use its .data for the number, or .detach() for a new leaf." if hasattr(x, "recorded") else ""
        raise TypeError(f"expected a real number, got {type(x).__name__} {x!r:.60}.{hint}")
    return x.item()


def whole(name: str, x: Any, least: int = 1) -> int:
    """An argument that counts something."""
    if isinstance(x, bool) or not isinstance(x, numbers.Integral) or int(x) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {x!r}")
    return int(x)


def choice(name: str, x: Any, choices: Iterable[Any]) -> Any:
    """An argument that picks one of a few options."""
    if x not in list(choices):
        raise ValueError(f"unknown {name} {x!r}: choose from {', '.join(map(repr, choices))}")
    return x
