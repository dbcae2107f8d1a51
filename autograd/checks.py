"""The rule behind every answer: it is a finite float, or an error that names the operation and its operands."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from math import isfinite
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograd.engine import Op, Value

# Set while a function is traced for batching, where a number taken out of the graph would be frozen into the trace.
on_read: ContextVar[Callable[[Any], None] | None] = ContextVar("on_read", default=None)

_DOMAINS = {
    "log": "log needs a positive number. For the log of a probability, use cross_entropy or logsumexp",
    "sqrt": "sqrt needs a number that is not negative",
    "**": "a negative number has no real fractional power. Use abs(x) ** n and put the sign back",
}
_TOO_LARGE = "too large for a float (the limit is 1.8e308)"


def reading(node: object) -> None:
    """Announce that a node's number is about to leave the graph."""
    if listener := on_read.get():
        listener(node)


def number(x: Any) -> float:
    """Any finite real number, as a float."""
    if type(x) is not float:
        if type(x) is not int and not isinstance(x, numbers.Real):
            if getattr(x, "shape", None) != () or not isinstance(x.item(), numbers.Real):  # NumPy's bool, 0-d arrays
                hint = " Use its .data for the number, or .detach() for a new leaf." if hasattr(x, "recorded") else ""
                raise TypeError(f"expected a real number, got {type(x).__name__} {x!r:.60}.{hint}")
            x = x.item()
        x = float(x)
    if not isfinite(x):
        raise ValueError(f"expected a finite number, got {x}")
    return float(x)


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


def is_array(x: object) -> bool:
    return getattr(x, "ndim", 0) > 0


def mixed(op: Op, inputs: Sequence[Any]) -> Any:
    """Apply an Op to inputs that are not all Values."""
    for x in inputs:
        if type(x) is not float or not isfinite(x):
            break
    else:  # all plain floats, as in every partial during a sweep
        return evaluate(op, inputs)
    from autograd.engine import Value, as_value

    if any(map(is_array, inputs)):
        return elementwise(op, inputs)
    operands = tuple([x._number if isinstance(x, Value) else number(x) for x in inputs])
    if any(isinstance(x, Value) for x in inputs) and (op.variadic or len(inputs) == len(op.partials)):
        return op.apply(tuple(map(as_value, inputs)), operands)
    return evaluate(op, operands)  # which also refuses the wrong number of inputs


def elementwise(op: Op, inputs: Sequence[Any]) -> Any:
    """Apply an Op to arrays. The result holds floats, or Values if any went in."""
    import numpy as np

    with np.errstate(all="ignore"):  # the Op raises its own errors
        out = np.frompyfunc(op, len(inputs), 1)(*inputs)
    return out.astype(float) if all(type(x) is float for x in np.ravel(out)) else out


def evaluate(op: Op, operands: Sequence[float]) -> float:
    """An Op's value on plain numbers."""
    if len(operands) != len(op.partials) and not op.variadic:
        raise TypeError(f"{op.name} takes {len(op.partials)} input(s), got {len(operands)}")
    try:
        out = op.value(operands) if op.variadic else op.value(*operands)
        return out if type(out) is float and isfinite(out) else _result(out, sums=op.variadic)
    except ZeroDivisionError:
        raise ZeroDivisionError(f"{describe(op, operands)}: division by zero") from None
    except OverflowError:
        hint = " sigmoid, softplus, softmax and logsumexp are safe at any size." if op.name == "exp" else ""
        raise OverflowError(f"{describe(op, operands)} is {_TOO_LARGE}.{hint}") from None
    except ValueError as error:
        raise ValueError(f"{describe(op, operands)} is undefined: {_DOMAINS.get(op.name, error)}") from None


def _result(out: Any, sums: bool = False) -> float:
    if sums and out != out:  # terms that overflowed in both directions
        raise OverflowError
    if isinstance(out, complex) or out != out:
        raise ValueError(f"the result would be {out}")
    if out in (float("inf"), float("-inf")):
        raise OverflowError
    return number(out)


def describe(op: Op, operands: Sequence[float]) -> str:
    """An operation and its operands as they would be typed: `log(0)`, `(-8) ** 0.5`."""
    if len(operands) == 2 and not op.name[:1].isalpha():
        return f" {op.name} ".join(f"({x:.12g})" if x < 0 else f"{x:.12g}" for x in operands)
    return f"{op.name}({', '.join(f'{x:.12g}' for x in operands[:8])}{', ...' if len(operands) > 8 else ''})"


def no_slope(node: Value, error: Exception) -> Exception:
    """The error for a node whose value exists and whose derivative does not."""
    assert node.op is not None
    slope = f"the slope of {describe(node.op, node.recorded[:-1])}"
    if isinstance(error, AttributeError):
        return TypeError(f"{slope} failed: {error}. A partial also runs on floats, so write cos(x) and not x.cos()")
    if isinstance(error, ZeroDivisionError):
        return ZeroDivisionError(f"{slope} is infinite. Keep away from that point, for example by adding 1e-12")
    if isinstance(error, OverflowError):
        return OverflowError(f"the gradient through {describe(node.op, node.recorded[:-1])} is {_TOO_LARGE}")
    if node.op.name == "**":
        return ValueError(
            f"{slope} in its exponent needs a positive base. Write a fixed exponent in place, as in x ** 2"
        )
    return ValueError(f"{slope} is undefined: {error}")


def finite_gradients(grads: dict[Value, float]) -> dict[Value, float]:
    """The gradients of a finished sweep, checked in one go. If one is bad, find the node where that began."""
    quick = sum(grads.values())
    if type(quick) is float and isfinite(quick):
        return grads
    for source in reversed(grads):
        try:
            grads[source] = _result(grads[source])
        except (OverflowError, ValueError) as error:
            users = [node for node in grads if any(x is source for x in node.inputs)]
            culprit = max(users, key=lambda node: _harm(node, source, grads))
            raise no_slope(culprit, error if isinstance(grads[source], complex) else OverflowError()) from None
    return grads


def _harm(node: Value, source: Value, grads: dict[Value, float]) -> float:
    from autograd.rules import local_derivatives

    share = sum(grads[node] * slope for _, slope in local_derivatives(node, {source}))
    return float("inf") if isinstance(share, complex) or share != share else float(abs(share))


def finite_slope(node: Value, slope: float) -> float:
    try:
        return _result(slope, sums=True)
    except (OverflowError, ValueError) as error:
        raise no_slope(node, error) from None


def accumulated(old: float, new: float) -> float:
    if not isfinite(old + new):
        raise OverflowError(f"adding {new:g} to a .grad of {old:g} is {_TOO_LARGE}. Zero the gradients between passes")
    return old + new
