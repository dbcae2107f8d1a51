"""Small data sets to learn from, and the steps that get a table ready for training.

Each generator returns X, with a row for each example, and y. The same seed gives the same data on any machine.

>>> X, y = moons(100)
>>> X.shape, sorted(set(y.tolist()))
((100, 2), [0, 1])
"""

from __future__ import annotations

import copy
import math
import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from autograd._core import arguments
from autograd._core.arrays import Array, Rows, as_array
from nn._model.init import rng_for
from nn._model.layered import standard_layers
from nn._model.scaling import Scale, with_scaling_folded_in
from nn._model.shapes import inputs_for
from nn.datasets.spreadsheet import read_csv

__all__ = [
    "blobs", "circles", "curve", "features", "for_raw_data", "moons", "read_csv", "spiral", "split", "standardised",
    "xor",
]  # fmt: skip

Data = tuple[Array, Any]


class Feature(NamedTuple):
    label: str
    columns_needed: int
    compute: Callable[[Array], Array]  # from the columns of X


FEATURES = {
    "x1": Feature("x₁", 1, lambda x: x[0]),
    "x2": Feature("x₂", 2, lambda x: x[1]),
    "x1^2": Feature("x₁²", 1, lambda x: x[0] ** 2),
    "x2^2": Feature("x₂²", 2, lambda x: x[1] ** 2),
    "x1*x2": Feature("x₁x₂", 2, lambda x: x[0] * x[1]),
    "sin(3*x1)": Feature("sin 3x₁", 1, lambda x: np.sin(3 * x[0])),
    "sin(3*x2)": Feature("sin 3x₂", 2, lambda x: np.sin(3 * x[1])),
}


def moons(count: int = 200, noise: float = 0.1, seed: int = 0) -> Data:
    """Two interlocking half circles."""

    def place(k: int, t: float, _: float) -> complex:
        point = _on_circle(1.2, t / 2) - 0.6 - 0.3j
        return point if k == 0 else -point

    return _generate(2, count, noise, seed, place)


def circles(count: int = 200, noise: float = 0.1, seed: int = 0) -> Data:
    """A disc inside a ring."""

    def place(k: int, t: float, u: float) -> complex:
        radius = 0.7 * math.sqrt(u) if k == 1 else 1.3 + 0.4 * u
        return _on_circle(radius, t)

    return _generate(2, count, noise, seed, place)


def xor(count: int = 200, noise: float = 0.1, seed: int = 0) -> Data:
    """Four squares. The class is 1 where x₁ and x₂ differ in sign."""

    def place(k: int, t: float, u: float) -> complex:
        x1, x2 = 0.2 + 2.8 * (t % 0.5), 0.2 + 1.4 * u
        point = complex(x1, x2) if k == 0 else complex(x1, -x2)
        return point if t < 0.5 else -point

    return _generate(2, count, noise, seed, place)


def spiral(count: int = 200, noise: float = 0.1, seed: int = 0) -> Data:
    """Two arms, each of a turn and a quarter."""

    def place(k: int, t: float, _: float) -> complex:
        along_arm = t**0.7
        return _on_circle(0.15 + 1.8 * along_arm, 1.25 * along_arm + k / 2)

    return _generate(2, count, noise, seed, place)


def blobs(count: int = 200, noise: float = 0.1, seed: int = 0) -> Data:
    """Three round clusters, of classes 0, 1 and 2."""

    def place(k: int, t: float, u: float) -> complex:
        return _on_circle(1.1, 0.25 + k / 3) + _on_circle(0.65 * math.sqrt(u), t)

    return _generate(3, count, noise, seed, place)


def curve(count: int = 200, noise: float = 0.1, seed: int = 0) -> Data:
    """One input, and a number to predict: y = sin 2x."""
    _check_count_and_noise(count, noise)
    rng = rng_for(seed) or random
    rows = np.array([(4 * rng.random() - 2, _gaussian_noise(rng).real) for _ in range(count)])
    return rows[:, :1], np.sin(2 * rows[:, 0]) + noise * rows[:, 1]


def split(count: int, test: float = 0.25, seed: int = 0) -> tuple[Rows, Rows]:
    """Split the row indices at random into a training set and a test set.

    >>> [len(rows) for rows in split(10, test=0.3)]
    [7, 3]
    """
    if not 0 <= arguments.number(test) < 1:
        raise ValueError(f"test is the share of rows to hold back: at least 0 and below 1, got {test}")
    arguments.whole("count", count)
    rng = rng_for(seed) or random
    order = np.argsort([rng.random() for _ in range(count)])
    test_count = min(count - 1, round(test * count))
    return np.sort(order[test_count:]), np.sort(order[:test_count])


def standardised(X: Any, like: Any = None) -> Array:
    """Shift and scale each column, so that in `like` (by default X itself) it has mean 0 and standard deviation 1.

    >>> standardised([1, 3, 7], like=[1, 3]).tolist()
    [-1.0, 1.0, 5.0]
    """
    X = as_array("X", X)
    like = X if like is None else as_array("like", like)
    if like.shape[1:] != X.shape[1:]:
        raise ValueError(f"X and like must have the same columns, and their shapes are {X.shape} and {like.shape}")
    return as_array("X, standardised", Scale.of(like).apply(X))


def for_raw_data(model: Any, X: Any, y: Any = None) -> Any:
    """Given a network that was trained on `standardised(X)`, return a copy that takes X without scaling.

    If y was standardised too, pass it, and the copy predicts in the original units of y.

    >>> from nn import Neuron
    >>> line = Neuron(1, "linear")
    >>> line.weights = [1]
    >>> for_raw_data(line, [10, 30], y=[0, 4]).predict([40]).tolist()
    [6.0]
    """
    grid, unscaled_model = standard_layers(model, "for_raw_data"), copy.deepcopy(model)
    if any(neuron.b is None for neuron in (*grid[0], *grid[-1])) or model.parameters() != model.weights_and_biases():
        raise ValueError("to build in the scaling, the network needs biases, and no shared weights")
    if y is not None and any(neuron.activation != "linear" for neuron in grid[-1]):
        raise ValueError("to build in the scaling of y, the network needs a linear output")
    scales = Scale.of(inputs_for(model, X)), Scale() if y is None else Scale.of(as_array("y", y))
    unscaled_model.parameter_vector = with_scaling_folded_in(model.parameter_vector, model, *scales)
    return unscaled_model


def features(X: Any, names: Sequence[str]) -> Array:
    """A column for each name, from x1, x2, x1^2, x2^2, x1*x2, sin(3*x1) and sin(3*x2).

    >>> features([[2, 3]], ["x1^2", "x1*x2"]).tolist()
    [[4.0, 6.0]]
    """
    table = as_array("X", X)
    columns = table.reshape(len(table), -1).T
    known = [name for name, feature in FEATURES.items() if feature.columns_needed <= len(columns)]
    with np.errstate(all="ignore"):
        computed = [FEATURES[arguments.choice("feature", name, known)].compute(columns) for name in names]
    return as_array("the features", np.transpose(computed))


def _generate(classes: int, count: int, noise: float, seed: int, place: Callable[[int, float, float], complex]) -> Data:
    """Generate points, with the classes in turn.

    `place(k, t, u)` gives a point of class k from two random numbers between 0 and 1. A point is the complex number
    x₁ + x₂j.
    """
    _check_count_and_noise(count, noise)
    rng = rng_for(seed) or random
    points = [place(i % classes, rng.random(), rng.random()) + noise * _gaussian_noise(rng) for i in range(count)]
    return np.column_stack([np.real(points), np.imag(points)]), np.arange(count) % classes


def _check_count_and_noise(count: int, noise: float) -> None:
    arguments.whole("count", count)
    if arguments.number(noise) < 0:
        raise ValueError(f"noise cannot be negative, got {noise}")


def _on_circle(radius: float, turns: float) -> complex:
    return radius * complex(math.cos(math.tau * turns), math.sin(math.tau * turns))


def _gaussian_noise(rng: Any) -> complex:
    return complex(rng.gauss(), rng.gauss())
