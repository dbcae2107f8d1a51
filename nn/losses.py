"""How wrong one prediction is, and how large the weights are. Each works on Values and on plain numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograd.engine import Op, Value
from autograd.functions import Scalar, dot, log, logsumexp, relu, sigmoid, softplus, step, total
from autograd.rules import as_recorded
from nn import labels
from nn.base import Module, contents
from nn.modules import Neuron


def square(prediction: Scalar, target: Scalar) -> Any:
    """(prediction - target)².

    >>> square(3.0, 1.0)
    4.0
    """
    return (prediction - target) ** 2


def absolute(prediction: Scalar, target: Scalar) -> Any:
    """|prediction - target|.

    >>> absolute(1.0, 3.0)
    2.0
    """
    return abs(prediction - target)


def perceptron(score: Scalar, label: Scalar) -> Any:
    """max(0, -label * score), for labels -1 and 1. A score of 0 counts as a mistake, so zero weights can learn.

    >>> perceptron(2.0, -1)
    2.0
    """
    return ramp(-labels.signed(label) * score)


def hinge(score: Scalar, label: Scalar) -> Any:
    """max(0, 1 - label * score), for labels -1 and 1.

    >>> hinge(0.25, 1)
    0.75
    """
    return relu(1 - labels.signed(label) * score)


def cross_entropy(p: Scalar, label: Scalar) -> Any:
    """-log of the probability given to the right answer, where p is that of label 1. For labels 0 and 1.

    >>> cross_entropy(sigmoid(Value(40.0)), 0).data
    40.0
    """
    y = labels.binary(label)
    if isinstance(p, Value) and p.op is sigmoid:
        # sigmoid(40) rounds to 1, and log(1 - 1) is lost. The same loss, written in terms of z, stays exact.
        z = as_recorded(p.inputs[0], p.recorded[0])
        return softplus((1 - 2 * y) * z)
    p = labels.probability(p)
    return -log(y * p + (1 - y) * (1 - p))


def softmax_cross_entropy(scores: Sequence[Scalar], label: Scalar) -> Any:
    """-log(softmax(scores)[label]). It takes raw scores, and a class number from 0.

    >>> softmax_cross_entropy([1000.0, 0.0], 1)
    1000.0
    """
    if not isinstance(scores, Iterable):
        raise TypeError("softmax_cross_entropy takes a list with one score a class. For one output, use cross_entropy")
    scores = list(scores)
    label = labels.class_number(label, len(scores))
    if isinstance(label, Value):
        # As when a batch is traced: choose by arithmetic, since indexing would need the label's number.
        return logsumexp(scores) - dot([labels.equal(label, k) for k in range(len(scores))], scores)
    return logsumexp(scores) - scores[int(label)]


def l1(weights: Module | Iterable[Scalar]) -> Any:
    """The sum of |w|, over a list or over a model's weights (not its biases).

    >>> l1([3, -4])
    7.0
    """
    return total(abs(w) for w in weights_of(weights))


def l2(weights: Module | Iterable[Scalar]) -> Any:
    """The sum of w², over a list or over a model's weights (not its biases).

    >>> l2([3, -4])
    25.0
    """
    w = weights_of(weights)
    return dot(w, w)


def weights_of(source: Module | Iterable[Scalar]) -> list[Any]:
    if not isinstance(source, Module):
        return list(source)
    biases = {part.b for part in contents(source, own_lists=False) if isinstance(part, Neuron)}
    return [p for p in source.parameters() if p not in biases]


# relu, except that its slope at 0 is 1.
ramp = Op("ramp", relu.value, lambda x, out: 1 - step(-x), vectorized=lambda x: x.clip(min=0))

LOSSES: dict[str, Callable[[Any, Any], Any]] = {
    loss.__name__: loss for loss in (square, absolute, perceptron, hinge, cross_entropy, softmax_cross_entropy)
}
