"""Mathematical functions that work on Values and on plain numbers alike.

>>> exp(0.0), exp(Value(0.0)).data
(1.0, 1.0)
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from autograd._core import arguments, stable_math, trace_guard
from autograd.engine import (
    Op,
    Value,
    VariadicOp,
    arccos,
    arcsin,
    arctan,
    cos,
    cosh,
    exp,
    expm1,
    leaky,
    log,
    log1p,
    log2,
    log10,
    relu,
    sigmoid,
    sign,
    sin,
    sinh,
    softplus,
    sqrt,
    step,
    tan,
    tanh,
)

__all__ = [
    "arccos", "arcsin", "arctan", "cos", "cosh", "dot", "exp", "expm1", "leaky_relu", "log", "log1p", "log2", "log10",
    "logsumexp", "lookup", "maximum", "minimum", "relu", "sigmoid", "sign", "sin", "sinh", "softmax", "softplus",
    "sqrt", "step", "tan", "tanh", "total",
]  # fmt: skip

Scalar = Value | float

MORE = (tan, arcsin, arccos, arctan, sinh, cosh, log2, log10, log1p, expm1)  # those that a small engine leaves out


def split_dot(inputs: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any], Sequence[Any]]:
    """A dot node's inputs are its weights, as many x's, and then its bias if it has one."""
    n = len(inputs) // 2
    return inputs[:n], inputs[n : 2 * n], inputs[2 * n :]


def _dot_value(inputs: Sequence[float]) -> float:
    n = len(inputs) // 2
    z: float = sum(map(operator.mul, inputs, inputs[n : 2 * n]), 0.0)
    return z + inputs[-1] if len(inputs) % 2 else z


def _dot_partials(inputs: tuple[Any, ...], out: Any) -> tuple[Any, ...]:
    n = len(inputs) // 2
    slopes = inputs[n : 2 * n] + inputs[:n]  # for each w its x, and for each x its w
    return slopes + (1.0,) if len(inputs) % 2 else slopes


dot_op = VariadicOp("dot", _dot_value, _dot_partials)
total_op = VariadicOp("total", sum, lambda xs, out: [1.0] * len(xs), vectorized=np.add.reduce)
logsumexp_op = VariadicOp("logsumexp", stable_math.logsumexp, lambda xs, out: softmax(xs))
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
        w, x = arguments.flat("w", w), arguments.flat("x", x)
    if len(w) != len(x):
        raise ValueError(f"dot needs two lists of the same length, got {len(w)} and {len(x)}")
    if isinstance(bias, Value):
        return dot_op.apply(*w, *x, bias)
    if bias != 0:
        return dot_op(*w, *x, bias)
    if w and isinstance(w[0], Value) and isinstance(x[0], Value):  # a neuron with no bias, by the quicker way
        return dot_op.apply(*w, *x)
    return dot_op(*w, *x)


def total(xs: Iterable[Scalar]) -> Any:
    """The sum as a single node, where the built-in `sum` makes a chain of additions.

    >>> total([1, 2, 3])
    6.0
    """
    return total_op(*arguments.flat("what to add up", xs))


def logsumexp(xs: Iterable[Scalar]) -> Any:
    """log(exp(xs[0]) + exp(xs[1]) + ...), without overflow.

    >>> logsumexp([1000, -1000])
    1000.0
    """
    return logsumexp_op(*_nonempty("logsumexp", xs))


def softmax(xs: Iterable[Scalar]) -> list[Any]:
    """Turn scores into probabilities that add up to 1.

    >>> softmax([1000, 1000])
    [0.5, 0.5]
    """
    xs = _nonempty("softmax", xs)
    shift = shift_op(*xs)
    powers = [exp(x - shift) for x in xs]
    whole = total(powers)
    return [power / whole for power in powers]


def _nonempty(name: str, xs: Iterable[Scalar]) -> list[Scalar]:
    xs = [x if isinstance(x, Value) else arguments.number(x) for x in arguments.flat(f"the input of {name}", xs)]
    if not xs:
        raise ValueError(f"{name} needs at least one number")
    return xs


# ---- Choosing among numbers, without an `if`, so that it works on batches too. A first reading can stop here.

# 1 where a > b, 0 where a < b, and half at a tie. Comparing by subtraction could overflow.
exceeds = Op(
    "exceeds",
    lambda a, b: 0.5 if a == b else float(a > b),
    lambda a, b, out: 0.0,
    lambda a, b, out: 0.0,
    vectorized=lambda a, b: (a > b) + 0.5 * (a == b),
)
equal = Op("equal", lambda a, b: float(a == b), lambda *at: 0.0, lambda *at: 0.0, vectorized=np.equal)


def _shared_by_ties(xs: Sequence[Any], out: Any) -> list[Any]:
    """The partials of a maximum or a minimum: inputs that tie for it share the gradient equally."""
    hits = [equal(x, out) for x in xs]
    count = total(hits)
    return [hit / count for hit in hits]


class _MaxOrMin(Op):
    """An Op of two inputs that also takes one list."""

    def __init__(self, name: str, pick: Any, *partials: Any, vectorized: Any) -> None:
        super().__init__(name, pick, *partials, vectorized=vectorized)
        self.of_list = VariadicOp(name, pick, _shared_by_ties, vectorized=vectorized.reduce)

    def __call__(self, *inputs: Any) -> Any:
        if len(inputs) == 1 and arguments.is_many(inputs[0]):
            return self.of_list(*_nonempty(self.name, inputs[0]))
        return super().__call__(*inputs)


maximum = _MaxOrMin(
    "maximum", max, lambda a, b, out: exceeds(a, b), lambda a, b, out: exceeds(b, a), vectorized=np.maximum
)
minimum = _MaxOrMin(
    "minimum", min, lambda a, b, out: exceeds(b, a), lambda a, b, out: exceeds(a, b), vectorized=np.minimum
)
maximum_op, minimum_op = maximum.of_list, minimum.of_list  # so that a pickle can find them by name


def lookup(table: Any, index: Scalar) -> Any:
    """table[index]: an item of a list, or a row of a table as a list. Unlike indexing, it can be traced for batching.

    >>> lookup([[1, 2], [3, 4]], 1.0)
    [3, 4]
    """
    items = table if type(table) is list else list(arguments.in_order("the table", table))
    place = index_op(index, len(items))
    if not (isinstance(place, Value) and trace_guard.is_tracing()):
        item = items[int(place.data if isinstance(place, Value) else place)]
        return list(arguments.flat("a row", item)) if arguments.is_many(item) else item
    # One graph must serve for every index, so choose by arithmetic: times 1 for the right item, and 0 for the rest.
    chosen = [equal(place, k) for k in range(len(items))]
    is_table = arguments.is_many(items[0])
    rows = [arguments.one_or_many("a row", item) for item in items]
    if len(set(map(len, rows))) > 1:
        raise ValueError("the table's rows differ in length")
    found = [dot(column, chosen) for column in zip(*rows)]
    for node in found:
        node.stands_in = True
    return found if is_table else found[0]


def _index(index: float, count: float) -> float:
    if not (index.is_integer() and 0 <= index < count):
        raise ValueError(
            f"an index must be a whole number from 0 to {count - 1:.0f}" if count else "the table is empty"
        )
    return index


index_op = Op(
    "lookup",
    _index,
    lambda *at: 0.0,
    lambda *at: 0.0,
    vectorized=lambda k, count: np.where((np.floor(abs(k)) == k) & (k < count), k, np.nan),  # NaN refuses a row
)
