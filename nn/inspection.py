"""Look inside a model. Nothing here changes its weights or their gradients."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from autograd.engine import Value
from autograd.rules import assign, leaves_of
from nn import shapes
from nn.activations import name_of
from nn.base import Module
from nn.criterion import Loss
from nn.network import Network, network_of


@contextmanager
def restoring(parameters: list[Value]) -> Iterator[None]:
    """Whatever happens inside, the parameters have their numbers again afterwards."""
    numbers = [p.data for p in parameters]
    try:
        yield
    finally:
        assign(parameters, numbers)


def collapse(model: Network) -> tuple[Any, Any]:
    """The one matrix W and bias b with model(x) = Wx + b, for a network whose activations are all linear.

    >>> from nn import MLP
    >>> model = MLP(1, [2, 1], activation="linear")
    >>> model.weights = [[[1], [2]], [[3, 4]]]
    >>> collapse(model)
    (array([[11.]]), array([0.]))
    """
    import numpy as np

    W, b = np.eye(network_of(model).nin), np.zeros(model.nin)
    for k, layer in enumerate(model.grid(), 1):
        if bent := [neuron.activation for neuron in layer if neuron.activation != "linear"]:
            raise ValueError(f"only a linear network collapses to one matrix, and layer {k} uses {name_of(bent[0])}")
        weights = np.array([neuron.weights for neuron in layer])
        with np.errstate(over="raise"):
            W, b = weights @ W, weights @ b + [neuron.biases[0] for neuron in layer]
    return W, b


def risk(model: Module, X: Any, y: Any, loss: Loss = "square", l1: float = 0, l2: float = 0) -> float:
    """The mean loss plus the penalties: what `fit` minimises.

    >>> from nn import Neuron
    >>> risk(Neuron(1, init="zeros"), [1, 2], [1, 3])
    5.0
    """
    return risks(model, [], [[]], X, y, loss, l1, l2)[0]


def risks(
    model: Module, parameters: Iterable[Value], settings: Iterable[Any], X: Any, y: Any,
    loss: Loss = "square", l1: float = 0, l2: float = 0,
) -> list[float]:  # fmt: skip
    """The risk with some parameters set to each of `settings` in turn."""
    import numpy as np

    from nn.objective import Objective

    parameters = leaves_of("parameters", parameters)
    if not set(parameters) <= set(model.parameters()):
        raise ValueError("each parameter to vary must be one of model.parameters()")
    with restoring(parameters):
        objective = Objective(model, parameters, X, y, loss, l1, l2)
        return [
            objective(np.array(shapes.vector("a setting", x, len(parameters))), objective.data).mean for x in settings
        ]


def accuracy(model: Module, X: Any, y: Any, loss: Loss) -> float:
    """The share of right answers, reading the outputs as the classification loss `loss` does.

    >>> from nn import Neuron
    >>> accuracy(Neuron(1, "linear", init="zeros"), [1, 2], [-1, 1], "hinge")
    0.5
    """
    import numpy as np

    from nn.objective import Objective

    objective = Objective(model, [], X, y, loss)
    if not objective.criterion.classifies:
        raise ValueError("accuracy needs the loss to be hinge, perceptron, cross_entropy or softmax_cross_entropy")
    return objective.correct(objective(np.empty(0), objective.data), objective.data) / len(objective.data[0])


def gradient_sizes(model: Network, X: Any, y: Any, loss: Loss = "square") -> list[float]:
    """For each layer, first to last, the root mean square of the mean loss's gradient over its weights.

    >>> from nn import Neuron
    >>> gradient_sizes(Neuron(1, "linear", init="zeros"), [3], [1])
    [6.0]
    """
    from autograd.batching.runners import numbers_of
    from nn.objective import Objective

    layers = [[w for neuron in layer for w in neuron.w] for layer in network_of(model).grid()]
    weights = list(dict.fromkeys(w for layer in layers for w in layer))
    objective = Objective(model, weights, X, y, loss)
    slopes = dict(zip(weights, objective(numbers_of(weights), objective.data, gradient=True).gradient.tolist()))
    return [math.hypot(*(slopes[w] for w in layer)) / math.sqrt(len(layer)) for layer in layers]
