"""Each operation's value on arrays. A kernel fills `out`, with NaN or infinity wherever the scalar Op would raise."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograd.batching.tables import Array
from autograd.engine import Op
from autograd.support import errors
from autograd.support.deferred import Deferred


def kernel_of(op: Op) -> Callable[..., Any]:
    """A function of the operands and `out=`. A variadic Op's operands come stacked along the first axis."""
    f = op.vectorized
    if f is None:
        return partial(_one_at_a_time, op)
    f, fixed = (f.func, f.args) if type(f) is partial and not f.keywords else (f, ())
    f = f.function if isinstance(f, Deferred) else f
    if isinstance(f, np.ufunc) and not op.variadic:  # it can write straight into the output
        return partial(f, *map(np.asarray, fixed))
    return lambda *operands, out: np.copyto(out, f(*fixed, *operands))


def _one_at_a_time(op: Op, *operands: Array, out: Array) -> None:
    """A user's Op, called on floats."""

    def value(numbers: list[float]) -> float:
        try:
            return errors.finite_value(op, numbers) if all(map(math.isfinite, numbers)) else math.nan
        except (ArithmeticError, ValueError):
            return math.nan

    stacked = np.stack([np.broadcast_to(x, out.shape) for x in (operands[0] if op.variadic else operands)], axis=-1)
    for member, rows in enumerate(stacked):
        out[member] = [value(numbers) for numbers in rows.tolist()]
