"""Mathematical functions that work on Values and on plain numbers alike.

>>> exp(0.0), exp(Value(0.0)).data
(1.0, 1.0)
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any

from autograd import engine
from autograd.engine import (
    Op,
    Value,
    VariadicOp,
    cos,
    exp,
    leaky,
    log,
    relu,
    sigmoid,
    sign,
    sin,
    softplus,
    sqrt,
    step,
    tanh,
)
from autograd.support import arguments, containers, floats, trust
from autograd.support.deferred import np

__all__ = [
    "cos", "dot", "exp", "leaky_relu", "log", "logsumexp", "maximum", "minimum", "relu", "sigmoid", "sign", "sin",
    "softmax", "softplus", "sqrt", "step", "tanh", "total",
]  # fmt: skip

Scalar = Value | float

# 1 where a > b, 0 where a < b, and half at a tie. Comparing by subtraction could overflow.
exceeds = Op(
    "exceeds",
    lambda a, b: 0.5 if a == b else float(a > b),
    lambda a, b, out: 0.0,
    lambda a, b, out: 0.0,
    vectorized=lambda a, b: (a > b) + 0.5 * (a == b),
)
maximum = Op("maximum", max, lambda a, b, out: exceeds(a, b), lambda a, b, out: exceeds(b, a), vectorized=np.maximum)
minimum = Op("minimum", min, lambda a, b, out: exceeds(b, a), lambda a, b, out: exceeds(a, b), vectorized=np.minimum)


def split_dot(inputs: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any], Sequence[Any]]:
    """A dot node's inputs are its weights, as many x's, and then its bias if it has one."""
    n = len(inputs) // 2
    return inputs[:n], inputs[n : 2 * n], inputs[2 * n :]


def _dot_value(inputs: Sequence[float]) -> float:
    n = len(inputs) // 2
    z: float = sum(map(operator.mul, inputs, inputs[n : 2 * n]), 0.0)
    return z + inputs[-1] if len(inputs) % 2 else z


def _dot_partials(inputs: tuple[Any, ...], out: Any) -> tuple[Any, ...]:
    n, has_bias = divmod(len(inputs), 2)
    return inputs[n : 2 * n] + inputs[:n] + (1.0,) * has_bias  # for each w its x, for each x its w


dot_op = VariadicOp("dot", _dot_value, _dot_partials)
total_op = VariadicOp("total", sum, lambda xs, out: [1.0] * len(xs), vectorized=np.add.reduce)
logsumexp_op = VariadicOp("logsumexp", floats.logsumexp, lambda xs, out: softmax(xs))
# The largest input, held fixed. Softmax is the same for any shift, so no gradient belongs on this route.
shift_op = VariadicOp("fixed_max", max, lambda xs, out: [0.0] * len(xs), vectorized=np.maximum.reduce)


def leaky_relu(x: Scalar, slope: Scalar = 0.01) -> Any:
    """x where it is positive, and slope * x elsewhere.

    >>> leaky_relu(-2.0, slope=0.1)
    -0.2
    """
    return leaky(x, slope)


def dot(w: Iterable[Scalar], x: Iterable[Scalar], bias: Scalar = 0) -> Any:
    """bias + w[0]*x[0] + w[1]*x[1] + ..., as a single node.

    >>> dot([1, 2], [3, 4], bias=0.5)
    11.5
    """
    if not (isinstance(w, list) and isinstance(x, list)):
        w, x = containers.flat("w", w), containers.flat("x", x)
    if len(w) != len(x):
        raise ValueError(f"dot needs two lists of the same length, got {len(w)} and {len(x)}")
    if isinstance(bias, Value):
        return dot_op.of_many((*w, *x, bias))
    return dot_op(*w, *x) if bias == 0 else dot_op(*w, *x, bias)


def total(xs: Iterable[Scalar]) -> Any:
    """The sum as a single node, where the built-in `sum` makes a chain of additions.

    >>> total([1, 2, 3])
    6.0
    """
    return total_op(*containers.flat("what to add up", xs))


def logsumexp(xs: Iterable[Scalar]) -> Any:
    """log(exp(xs[0]) + exp(xs[1]) + ...), without overflow.

    >>> logsumexp([1000, -1000])
    1000.0
    """
    return logsumexp_op(*_some("logsumexp", xs))


def softmax(xs: Iterable[Scalar]) -> list[Any]:
    """Turn scores into probabilities that add up to 1.

    >>> softmax([1000, 1000])
    [0.5, 0.5]
    """
    xs = _some("softmax", xs)
    shift = shift_op(*xs)
    powers = [exp(x - shift) for x in xs]
    whole = total(powers)
    return [power / whole for power in powers]


def _some(name: str, xs: Iterable[Scalar]) -> list[Scalar]:
    xs = [x if isinstance(x, Value) else arguments.number(x) for x in containers.flat(f"the input of {name}", xs)]
    if not xs:
        raise ValueError(f"{name} needs at least one number")
    return xs


trust.as_plain(leaky_relu, dot, total, logsumexp, softmax)
trust.as_plain(*[op for op in (*vars(engine).values(), *globals().values()) if isinstance(op, Op)])
