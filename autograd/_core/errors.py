"""Errors that name their cause: a result or a gradient that is not finite, and a picture that is too large."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import isfinite
from typing import Any

from autograd._core import arguments

_DOMAINS = {
    "log": "log needs a positive number. For the log of a probability, use cross_entropy or logsumexp",
    "log2": "log2 needs a positive number",
    "log10": "log10 needs a positive number",
    "log1p": "log1p needs a number above -1",
    "arcsin": "arcsin needs a number from -1 to 1",
    "arccos": "arccos needs a number from -1 to 1",
    "sqrt": "sqrt needs a number that is not negative",
    "**": "a negative number has no real fractional power. Use abs(x) ** n and put the sign back",
}
_TOO_LARGE = "too large for a float (the limit is 1.8e308)"


def finite_value(op: Any, operands: Sequence[float]) -> float:
    """An Op's value on floats."""
    try:
        out = op.value(operands) if op.variadic else op.value(*operands)
        return out if type(out) is float and isfinite(out) else _result(out, sums=op.variadic)
    except ZeroDivisionError:
        raise ZeroDivisionError(f"{_describe(op, operands)}: division by zero") from None
    except OverflowError:
        hint = " sigmoid, softplus, softmax and logsumexp are safe at any size." if op.name == "exp" else ""
        raise OverflowError(f"{_describe(op, operands)} is {_TOO_LARGE}.{hint}") from None
    except ValueError as error:
        raise ValueError(f"{_describe(op, operands)} is undefined: {_DOMAINS.get(op.name, error)}") from None


def finite_gradients(grads: dict[Any, float], edges: Callable[..., Any]) -> dict[Any, float]:
    """The gradients of a finished sweep, checked in one go. If one is bad, find the node where that began."""
    whole = sum(grads.values())
    if type(whole) is float and isfinite(whole):
        return grads

    def size_of_share(node: Any) -> float:
        share = sum(grads[node] * local for _, local in edges(node, {source}))
        return float("inf") if isinstance(share, complex) or share != share else float(abs(share))

    for source in reversed(grads):
        try:
            grads[source] = _result(grads[source])
        except (OverflowError, ValueError) as error:
            culprit = max((node for node in grads if any(x is source for x in node.inputs)), key=size_of_share)
            raise no_slope(culprit, error if isinstance(grads[source], complex) else OverflowError()) from None
    return grads


def finite_slope(node: Any, slope: float) -> float:
    try:
        return _result(slope, sums=True)
    except (OverflowError, ValueError) as error:
        raise no_slope(node, error) from None


def finite_sum(old: float, new: float) -> float:
    """A `.grad` with a new gradient added to it."""
    if not isfinite(old + new):
        raise OverflowError(f"adding {new:g} to a .grad of {old:g} is {_TOO_LARGE}. Zero the gradients between passes")
    return old + new


def no_slope(node: Any, error: Exception) -> Exception:
    """The error for a node whose value exists and whose derivative does not."""
    operation = _describe(node.op, node.recorded[:-1])
    slope = f"the slope of {operation}"
    if isinstance(error, AttributeError):
        return TypeError(f"{slope} failed: {error}. A partial also runs on floats, so write cos(x) and not x.cos()")
    if isinstance(error, ZeroDivisionError):
        return ZeroDivisionError(f"{slope} is infinite. Keep away from that point, if only by 1e-12")
    if isinstance(error, OverflowError):
        return OverflowError(f"the gradient through {operation} is {_TOO_LARGE}")
    if node.op.name == "**":
        return ValueError(
            f"{slope} in its exponent needs a positive base. Write a fixed exponent in place, as in x ** 2"
        )
    return ValueError(f"{slope} is undefined: {error}")


def _result(out: Any, sums: bool = False) -> float:
    if sums and out != out:  # terms that overflowed in both directions
        raise OverflowError
    if isinstance(out, complex) or out != out:
        raise ValueError(f"the result would be {out}")
    if out in (float("inf"), float("-inf")):
        raise OverflowError
    return arguments.number(out)


def _describe(op: Any, operands: Sequence[float]) -> str:
    """An operation and its operands as they would be typed: `log(0)`, `(-8) ** 0.5`."""
    if len(operands) == 2 and not op.name[:1].isalpha():
        return f" {op.name} ".join(f"({x:.12g})" if x < 0 else f"{x:.12g}" for x in operands)
    return f"{op.name}({', '.join(f'{x:.12g}' for x in operands[:8])}{', ...' if len(operands) > 8 else ''})"


# ---- A picture or an animation that is too large. The code that reaches the limit says what is too large, and the
# function that the user called adds the advice, since only it knows which arguments could help.


class TooLarge(ValueError):
    def __init__(self, problem: str, advice: Sequence[str] = ()) -> None:
        self.problem = problem
        super().__init__(f"{problem}. You can {', or '.join(advice)}" if advice else problem)


@contextmanager
def with_advice(advice: Sequence[str]) -> Iterator[None]:
    """If the `with` block raises TooLarge, replace the error's advice with this advice."""
    try:
        yield
    except TooLarge as error:
        raise TooLarge(error.problem, advice) from None
