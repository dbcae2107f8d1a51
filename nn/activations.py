"""The activations that have names, and the starting weights that suit each."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any

from autograd import checks, functions
from autograd.calculus import grad
from autograd.engine import Value, as_value

Activation = str | Callable[[Any], Any]
Seed = int | random.Random | None


def linear(z: Any) -> Any:
    return z


ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "linear": linear,
    "sigmoid": functions.sigmoid,
    "tanh": functions.tanh,
    "relu": functions.relu,
    "leaky_relu": functions.leaky_relu,
}


def canonical(activation: Activation) -> Activation:
    """The activation's name if it has one, and otherwise the function itself."""
    if callable(activation):
        return next((name for name, g in ACTIVATIONS.items() if g is activation), activation)
    checks.choice("activation", activation, ACTIVATIONS)
    return activation


def function_of(activation: Activation) -> Callable[[Any], Any]:
    return activation if callable(activation) else ACTIVATIONS[activation]


def value_and_slope(activation: Activation, at: float) -> tuple[float, float]:
    """g(z) and g'(z), from the activation's own declaration."""
    z = Value(at)
    a = as_value(function_of(activation)(z))
    return a.data, float(grad(a, z))


def name_of(activation: Activation) -> str:
    return getattr(activation, "__name__", None) or str(activation)


def generator(seed: Seed) -> random.Random | None:
    """A private generator for a seed. None stands for Python's global one."""
    if seed is None or isinstance(seed, random.Random):
        return seed
    return random.Random(checks.whole("seed", seed, least=0))


def initial_weights(nin: int, activation: Activation, init: str | None, seed: Seed) -> list[float]:
    checks.choice("init", init, [None, "uniform", "zeros"])
    if init == "zeros":
        return [0.0] * nin
    # Variance 1/nin keeps z the size of one input. ReLU silences half of its inputs, so it gets twice that.
    variance = (2 if activation in ("relu", "leaky_relu") else 1) / nin
    limit = 1.0 if init == "uniform" else math.sqrt(3 * variance)
    draw = (generator(seed) or random).uniform
    return [draw(-limit, limit) for _ in range(nin)]
