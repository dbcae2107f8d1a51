"""How wrong one prediction is, and how large the weights are. Each works on Values and on plain numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograd import engine
from autograd._core import arguments, arrays
from autograd._display.notation import OP_FORMATS
from autograd.engine import Op, Value, multiply, power, subtract
from autograd.functions import Scalar, dot, log, relu, step, total
from nn._loss_ops import formulas, label_checks, stable_cross_entropy
from nn._model.module import Module, everything_in
from nn.modules import Neuron

Loss = str | Callable[[Any, Any], Any]

# These call the Ops by name, where `-` and `*` would do for Values, so that plain numbers are checked as well.


def square(prediction: Scalar, target: Scalar) -> Any:
    """(prediction - target)².

    >>> square(3.0, 1.0)
    4.0
    """
    return power(subtract(prediction, target), 2)


def half_square(prediction: Scalar, target: Scalar) -> Any:
    """½(prediction - target)². The ½ cancels the 2 of the derivative, which is then just prediction - target.

    >>> half_square(3.0, 1.0)
    2.0
    """
    return multiply(0.5, square(prediction, target))


def absolute(prediction: Scalar, target: Scalar) -> Any:
    """|prediction - target|.

    >>> absolute(1.0, 3.0)
    2.0
    """
    return engine.absolute(subtract(prediction, target))


def perceptron(score: Scalar, label: Scalar) -> Any:
    """max(0, -label * score), for labels -1 and 1. A score of 0 counts as a mistake, so zero weights can learn.

    >>> perceptron(2.0, -1)
    2.0
    """
    y = label_checks.signed(label)
    return ramp(multiply(-y, score))  # ramp(x) is max(0, x)


def hinge(score: Scalar, label: Scalar) -> Any:
    """max(0, 1 - label * score), for labels -1 and 1.

    >>> hinge(0.25, 1)
    0.75
    """
    y = label_checks.signed(label)
    return relu(1 - multiply(y, score))


def cross_entropy(p: Scalar, label: Scalar) -> Any:
    """-log of the probability given to the right answer, where p is that of label 1. For labels 0 and 1.

    >>> cross_entropy(Value(40.0).sigmoid(), 0).data
    40.0
    """
    if arrays.is_array(p) or arrays.is_array(label):
        return arrays.elementwise(cross_entropy, (p, label))
    y = label_checks.binary(label)
    if stable_cross_entropy.is_needed(p):  # log(1 - p) loses its digits as p gets close to 1
        return stable_cross_entropy.of_sigmoid(p, y)
    p = label_checks.probability(p)
    if isinstance(y, Value):
        return -log(y * p + (1 - y) * (1 - p))
    return -log(p if y == 1 else 1 - p)


def softmax_cross_entropy(scores: Sequence[Scalar], label: Scalar) -> Any:
    """-log(softmax(scores)[label]). It takes raw scores, and a class number from 0.

    >>> softmax_cross_entropy([1000.0, 0.0], 1)
    1000.0
    """
    if not arguments.is_many(scores):
        raise TypeError("softmax_cross_entropy takes a list with one score a class. For one output, use cross_entropy")
    scores = arguments.flat("the scores", scores)
    return stable_cross_entropy.from_scores(scores, label_checks.class_number(label, len(scores)))


def l1(weights: Module | Iterable[Scalar]) -> Any:
    """The sum of |w|, over a list or over a model's weights (not its biases).

    >>> l1([3, -4])
    7.0
    """
    return total(map(engine.absolute, weights_of(weights)))


def l2(weights: Module | Iterable[Scalar]) -> Any:
    """The sum of w², over a list or over a model's weights (not its biases).

    >>> l2([3, -4])
    25.0
    """
    w = weights_of(weights)
    return dot(w, w)


def weights_of(source: Module | Iterable[Scalar]) -> list[Any]:
    """What a penalty covers: all of a list, or all of a model's parameters but its neurons' biases."""
    if not isinstance(source, Module):
        return list(arguments.flat("the weights", source))
    biases = {part.b for part in everything_in(source).modules if isinstance(part, Neuron)}
    return [p for p in source.parameters() if p not in biases]


# max(0, x), as relu is, except that its slope at 0 is 1.
ramp = Op("ramp", relu.value, lambda x, out: 1 - step(-x), vectorized=relu.vectorized)
OP_FORMATS[ramp] = formulas.RAMP  # how it is printed

LOSSES: dict[str, Callable[[Any, Any], Any]] = {
    loss.__name__: loss
    for loss in (square, half_square, absolute, perceptron, hinge, cross_entropy, softmax_cross_entropy)
}
