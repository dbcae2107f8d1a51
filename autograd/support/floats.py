"""Plain-float functions whose textbook formulas overflow or go complex, written so that they do not."""

import math
from collections.abc import Sequence


def sigmoid(x: float) -> float:
    small = math.exp(-abs(x))
    return (1.0 if x >= 0 else small) / (1 + small)


def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


def logsumexp(xs: Sequence[float]) -> float:
    top = max(xs)
    return top + math.log(sum(math.exp(x - top) for x in xs))


def power(x: float, n: float) -> float:
    if x == 0 and n < 0:
        raise ZeroDivisionError
    return math.pow(x, n)  # refuses where ** would give a complex number
