"""Each operation's value on arrays. A kernel fills `out`, with NaN or infinity wherever the scalar Op would raise."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograd import checks, engine, functions
from autograd.batching.tables import Array
from autograd.engine import Op

_ZERO, _ONE = np.zeros(()), np.ones(())


def _sigmoid(x: Array, out: Array) -> None:
    np.exp(np.negative(x, out=out), out=out)  # an infinity here gives the right answer, 0
    np.reciprocal(np.add(out, _ONE, out=out), out=out)


def _softplus(x: Array, out: Array) -> None:
    np.log1p(np.exp(-np.abs(x), out=out), out=out)
    out += np.maximum(x, _ZERO)


# An Op with any number of inputs gets them stacked along the first axis.
_KERNELS: dict[Op, Callable[..., Any]] = {
    engine.add: np.add,
    engine.subtract: np.subtract,
    engine.multiply: np.multiply,
    engine.divide: np.divide,
    engine.power: np.power,
    engine.negate: np.negative,
    engine.exp: np.exp,
    engine.log: np.log,
    engine.sqrt: np.sqrt,
    engine.sin: np.sin,
    engine.cos: np.cos,
    engine.tanh: np.tanh,
    engine.sign: np.sign,
    engine.absolute: np.absolute,
    engine.sigmoid: _sigmoid,
    engine.softplus: _softplus,
    engine.step: lambda x, out: np.copyto(out, x > _ZERO),
    engine.relu: lambda x, out: np.maximum(x, _ZERO, out=out),
    engine.leaky: lambda x, slope, out: np.copyto(out, np.where(x > 0, x, slope * x)),
    engine.safe_base: lambda x, factor, out: np.copyto(out, np.where((x == 0) & (factor == 0), 1.0, x)),
    functions.maximum: np.maximum,
    functions.minimum: np.minimum,
    functions.wins: lambda a, b, out: np.add(a > b, 0.5 * (a == b), out=out),
    functions.total_op: partial(np.add.reduce, axis=0),
    functions.shift_op: partial(np.maximum.reduce, axis=0),
}


def kernel_of(op: Op) -> Callable[..., Any]:
    if op in _KERNELS:
        return _KERNELS[op]
    if vectorized := op.vectorized:
        return lambda *operands, out: np.copyto(out, vectorized(*operands))
    return partial(_one_at_a_time, op)


def _one_at_a_time(op: Op, *operands: Array, out: Array) -> None:
    """A user's Op, called on floats."""

    def value(numbers: list[float]) -> float:
        try:
            return checks.evaluate(op, numbers) if all(map(math.isfinite, numbers)) else math.nan
        except (ArithmeticError, ValueError):
            return math.nan

    stacked = np.stack([np.broadcast_to(x, out.shape) for x in (operands[0] if op.variadic else operands)], axis=-1)
    for member, rows in enumerate(stacked):
        out[member] = [value(numbers) for numbers in rows.tolist()]
