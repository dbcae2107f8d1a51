"""Apply an Op to inputs that are not nodes: numbers, and arrays."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import Any

from autograd.support import arguments, errors


def is_array(x: object) -> bool:
    return getattr(x, "ndim", 0) > 0


def compute(op: Any, inputs: Sequence[Any]) -> Any:
    for x in inputs:
        if type(x) is not float or not isfinite(x):
            break
    else:  # as in every partial during a sweep
        return errors.finite_value(op, inputs)
    if any(map(is_array, inputs)):
        return elementwise(op, inputs)
    return errors.finite_value(op, tuple(map(arguments.number, inputs)))


def elementwise(op: Any, inputs: Sequence[Any]) -> Any:
    """`op` may be any function. The result holds floats, or Values if any went in."""
    import numpy as np

    with np.errstate(all="ignore"):  # the Op raises its own errors
        plain = all(type(x) in (int, float) or (type(x) is np.ndarray and x.dtype.kind in "biuf") for x in inputs)
        if plain and getattr(op, "vectorized", None) and not op.variadic:
            arrays = np.broadcast_arrays(*[np.asarray(x, float) for x in inputs])
            out = np.array(np.broadcast_to(op.vectorized(*arrays), arrays[0].shape), float)
            if all(np.isfinite(array).all() for array in (*arrays, out)):
                return out
        out = np.frompyfunc(op, len(inputs), 1)(*inputs)
    return out.astype(float) if all(type(x) is float for x in np.ravel(out)) else out
