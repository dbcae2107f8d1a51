"""The two cross-entropies, written to be exact where their textbook formulas lose digits.

At z = 40, p = sigmoid(z) rounds to 1 and log(1 - p) is lost. Written in terms of z, the loss is exact at any size.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograd._core import trace_guard
from autograd._graph.recorded import as_recorded
from autograd.engine import Op, Value, subtract
from autograd.functions import equal, exp, log, logsumexp, shift_op, sigmoid, softplus, total

MILD = 5  # up to this size of z, the textbook formula is good to 14 digits
TINY = 1e-300  # a probability below this counts as 0, since 1/p would be on the edge of overflow


def is_needed(p: Any) -> bool:
    """Whether p is the sigmoid of a large z. A traced row stands for rows with any z, so there it always is."""
    return isinstance(p, Value) and p.op is sigmoid and (trace_guard.is_tracing() or abs(p.recorded[0]) > MILD)


def of_sigmoid(p: Any, y: Any) -> Any:
    """The cross-entropy as one node, with both p and its z as inputs."""
    z, p = as_recorded(p)
    return exact(p, z, y)


def from_z(z: Any, y: Any) -> Any:
    """The cross-entropy of sigmoid(z) for the label y."""
    return softplus((1 - 2 * y) * z)


def from_scores(scores: Sequence[Any], label: Any) -> Any:
    """logsumexp(scores) - scores[label], subtracting first, so that an offset shared by all costs no digits."""
    if isinstance(label, Value) and trace_guard.is_tracing():
        # A batch is being traced: choose by arithmetic, since indexing would need the label's number.
        top = shift_op(*scores)
        shifted = [score - top for score in scores]
        return log(total(map(exp, shifted))) - total(equal(label, k) * score for k, score in enumerate(shifted))
    right = scores[int(label.data if isinstance(label, Value) else label)]
    return logsumexp([subtract(score, right) for score in scores])


inverse_or_0 = Op(
    "inverse_or_0",
    lambda x: 1 / x if x > TINY else 0.0,
    lambda x, out: -out * out,
    vectorized=lambda x: (x > TINY) / np.maximum(x, TINY),
)


def _by_p(p: Any, z: Any, y: Any, out: Any) -> Any:
    """The textbook -1/p or 1/(1 - p), and 0 where that would divide by zero."""
    return (1 - 2 * y) * inverse_or_0(y * p + (1 - y) * (1 - p))  # of the probability of the right answer


def _by_z(p: Any, z: Any, y: Any, out: Any) -> Any:
    """The part of dL/dz that the route through p loses to rounding. It is under 1e-15 until p has rounded to 0 or 1."""
    return (1 - 2 * y) * sigmoid((1 - 2 * y) * z) - _by_p(p, z, y, out) * (p * (1 - p))


exact = Op(
    "cross_entropy",
    lambda p, z, y: from_z(z, y),
    _by_p,
    _by_z,
    lambda p, z, y, out: -z,
    vectorized=lambda p, z, y: from_z(z, y),
)
