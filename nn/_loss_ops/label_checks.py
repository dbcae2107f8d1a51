"""Check the labels that a loss is given. Each check is an Op and not an `if`, so that it runs on batches too."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from autograd._core import trace_guard
from autograd.engine import Op, Value


class Check(Op):
    """An Op that passes its first input through, or refuses it. `allowed` works on floats and on arrays."""

    def __init__(self, name: str, allowed: Callable[..., Any], rule: str, settings: int = 0) -> None:
        def value(x: float, *rest: float) -> float:
            if not allowed(x, *rest):
                raise ValueError(rule.format(*(int(n) - 1 for n in rest)))
            return x

        partials = [lambda *at: 1.0] + [lambda *at: 0.0] * settings
        super().__init__(name, value, *partials, vectorized=lambda x, *rest: np.where(allowed(x, *rest), x, np.nan))

    def __call__(self, *inputs: Any) -> Any:
        """Only a traced graph keeps the check as a node, to run it again on every row. There, NaN refuses a row."""
        result = super().__call__(*inputs)
        return inputs[0] if isinstance(inputs[0], Value) and not trace_guard.is_tracing() else result


signed = Check("label", lambda y: abs(y) == 1, "hinge and perceptron take labels -1 and 1. For 0 and 1, use 2*y - 1")
binary = Check(
    "label", lambda y: (y == 0) | (y == 1), "cross_entropy takes labels 0 and 1. For -1 and 1, use (y + 1)/2"
)
class_number = Check(
    "label",
    lambda y, classes: (np.floor(abs(y)) == y) & (y < classes),
    "softmax_cross_entropy takes a class number from 0 to {}, one for each output",
    settings=1,
)
probability = Check(
    "probability", lambda p: (p >= 0) & (p <= 1), "cross_entropy takes a probability from 0 to 1. Apply sigmoid first"
)
