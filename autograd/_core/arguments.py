"""Check an argument, and say what was expected of it."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from math import inf, isfinite
from typing import Any

LEAF_ROLES = ("input", "parameter", "constant")
HOW_TO_ADD_AN_OP = (
    "A new operation is an Op, with one partial derivative for each input: "
    'log = Op("log", math.log, lambda x, out: 1 / x), and then log(x)'
)
_REAL = (float, int, numbers.Real)  # numbers.Real covers the other two, but is slow to check


def number(x: Any) -> float:
    """Any finite real number, as a float."""
    real = x if type(x) is float else float(x if isinstance(x, _REAL) else _only_item(x))
    if not isfinite(real):
        raise ValueError(f"expected a finite number, got {real}")
    return real


def _only_item(x: Any) -> Any:
    """The number in one of NumPy's bools, or in an array with no axes."""
    if getattr(x, "shape", None) != () or not isinstance(x.item(), numbers.Real) or getattr(x, "mask", False):
        hint = " Use its .data for the number, or .detach() for a new leaf." if hasattr(x, "recorded") else ""
        raise TypeError(f"expected a real number, got {type(x).__name__} {x!r:.60}.{hint}")
    return x.item()


def leaf(data: Any, label: object, role: str) -> float:
    """Check the arguments of Value, and return its number."""
    if label is not None and type(label) is not str:  # in micrograd, the second argument is the node's inputs
        parts = label if isinstance(label, Collection) else [label]
        if not len(parts) or any(hasattr(part, "grad") for part in parts):
            raise TypeError(f"Value(data, label) makes a leaf, and takes no children. {HOW_TO_ADD_AN_OP}")
    if role not in LEAF_ROLES:
        choice("role", role, LEAF_ROLES)
    return float(data) if type(data) is int else number(data)


def whole(name: str, x: Any, least: int = 1) -> int:
    """Check an argument that must be a whole number."""
    if isinstance(x, bool) or not isinstance(x, numbers.Integral) or int(x) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {x!r}")
    return int(x)


def choice(name: str, x: Any, choices: Iterable[Any]) -> Any:
    """Check an argument that must be one of a few options."""
    if x not in list(choices):
        raise ValueError(f"unknown {name} {x!r}: choose from {', '.join(map(repr, choices))}")
    return x


def weights(given: Mapping[str, float] | None, defaults: Mapping[str, float]) -> dict[str, float]:
    """The weight of every skill. A skill that `given` leaves out has none."""
    if given is None:
        return dict(defaults)
    if not isinstance(given, Mapping):
        raise TypeError(f"weights must be a dict such as {defaults}, got {type(given).__name__}")
    own = {choice("skill", skill, defaults): number(x) for skill, x in given.items()}
    if not 0 < sum(own.values()) < inf or min(own.values()) < 0:
        raise ValueError(f"weights must be 0 or more, and not all 0, got {dict(given)}")
    return {skill: own.get(skill, 0.0) for skill in defaults}


def accepts(function: Callable[..., Any], count: int) -> bool:
    """Whether a function can be called with this many arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except ValueError:  # some built-in functions do not publish a signature
        return True
    except TypeError:
        return False
    return True


# ---- Lists and arrays. A plain loop will not do: over a DataFrame or a dict, it gives the keys.


def is_many(x: object) -> bool:
    return isinstance(x, Iterable) and not isinstance(x, str | bytes) and getattr(x, "ndim", 1) > 0


def in_order(what: str, x: Any) -> Any:
    """Check that a container is ordered, and return it ready to loop over. A DataFrame gives its rows."""
    if isinstance(x, Mapping):
        raise TypeError(f"{what} must be a list or an array, got a dict. For its numbers, pass list(d.values())")
    if isinstance(x, Set):
        raise TypeError(f"{what} must be a list or an array, got a {type(x).__name__}, whose items have no order")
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
