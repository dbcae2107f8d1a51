"""Hold an Op's functions to the shapes that the engine expects of them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any


def check(op: Any) -> None:
    name, partials = op.name, op.partials
    if not isinstance(name, str) or not partials or not all(map(callable, (op.value, *partials))):
        raise TypeError("an Op takes a name, a value function, and one partial derivative for each input")
    if op.variadic and len(partials) != 1:
        raise TypeError(f"{name} needs one function of (inputs, out) that returns all of its partials")
    inputs = 1 if op.variadic else len(partials)
    if not accepts(op.value, inputs):
        raise TypeError(f"{name} has {inputs} partial(s), so its value function must take {inputs} input(s)")
    if not all(accepts(partial, inputs + 1) for partial in partials):
        raise TypeError(f"each partial of {name} must take the {inputs} input(s) and then the output")


def all_partials(op: Any, at: Sequence[Any]) -> Sequence[Any]:
    """A variadic Op's partials, at its inputs and its output."""
    slopes: Sequence[Any] = op.partials[0](at[:-1], at[-1])
    if len(slopes) != len(at) - 1:
        raise TypeError(f"{op.name} gave {len(slopes)} partials for {len(at) - 1} inputs")
    return slopes


def accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except ValueError:  # some built-in functions do not publish a signature
        return True
    except TypeError:
        return False
    return True
