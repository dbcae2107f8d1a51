"""The activations that have names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from autograd import functions
from autograd.calculus import grad
from autograd.engine import Value, as_value
from autograd.support import arguments, trust

Activation = str | Callable[[Any], Any]


def linear(z: Any) -> Any:
    return z


trust.as_plain(linear)

ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "linear": linear,
    "sigmoid": Value.sigmoid,
    "tanh": Value.tanh,
    "relu": Value.relu,
    "leaky_relu": Value.leaky_relu,
}


def canonical(activation: Activation) -> Activation:
    """The activation's name if it has one, and otherwise the function itself."""
    if callable(activation):
        return next(
            (name for name, g in ACTIVATIONS.items() if activation in (g, getattr(functions, name, g))), activation
        )
    arguments.choice("activation", activation, ACTIVATIONS)
    return activation


def one_each(activation: Activation | list[Activation], hidden_layers: int) -> list[Activation]:
    if not isinstance(activation, list | tuple):
        return [canonical(activation)] * hidden_layers
    if len(activation) != hidden_layers:
        raise ValueError(f"there are {hidden_layers} hidden layer(s), and {len(activation)} activation(s) for them")
    return list(activation)


def function_of(activation: Activation) -> Callable[[Any], Any]:
    return ACTIVATIONS[activation] if isinstance(activation, str) else activation


def value_and_slope(activation: Activation, at: float) -> tuple[float, float]:
    """g(z) and g'(z), from the activation's own declaration."""
    z = Value(at)
    a = as_value(function_of(activation)(z))
    return a.data, float(grad(a, z))


def name_of(activation: Activation) -> str:
    return getattr(activation, "__name__", None) or str(activation)
