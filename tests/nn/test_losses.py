import math

import pytest
from pytest import approx
from sklearn.metrics import log_loss

import nn
from autograd.calculus import grad
from autograd.engine import Value
from autograd.functions import sigmoid, softmax
from nn import losses


def from_z(z, label):
    return losses.cross_entropy(sigmoid(z), label)


@pytest.mark.parametrize("wrap", [float, Value])
@pytest.mark.parametrize(
    ("loss", "at", "target", "value", "slope"),
    [
        (losses.square, 3, 1, 4, 4),
        (losses.absolute, -3, 1, 4, -1),
        (losses.hinge, 0.25, 1, 0.75, -1),
        (losses.hinge, -2, -1, 0, 0),
        (losses.perceptron, 0, 1, 0, -1),
        (losses.perceptron, 0, -1, 0, 1),
        (losses.perceptron, 2, -1, 2, 1),
        (losses.perceptron, 2, 1, 0, 0),
        (from_z, 40, 0, 40, 1),
        (from_z, -800, 1, 800, -1),
        (from_z, 0, 1, math.log(2), -0.5),
        (losses.cross_entropy, 0.25, 1, math.log(4), -4),
        (losses.cross_entropy, 0, 0, 0, 1),
        (lambda z, label: losses.softmax_cross_entropy([z, -1000], label), 1000, 1, 2000, 1),
    ],
)
def test_values_and_slopes(loss, at, target, value, slope, wrap):
    x = Value(at)
    result = loss(x, wrap(target))
    assert (result.data, grad(result, x)) == (value, slope)


def test_softmax_cross_entropy_is_scikit_learns_log_loss():
    scores = [0.3, -1.2, 2.0]
    assert losses.softmax_cross_entropy(scores, 1) == approx(log_loss([1], [softmax(scores)], labels=[0, 1, 2]))


@pytest.mark.parametrize(
    ("loss", "prediction", "label", "words"),
    [
        (losses.cross_entropy, 0.5, -1, "0 and 1"),
        (losses.cross_entropy, 1.5, 1, "probability"),
        (losses.hinge, 0.5, 0, "-1 and 1"),
        (losses.perceptron, 0.5, 0, "-1 and 1"),
        (losses.softmax_cross_entropy, [1, 2, 3], -1, "0 to 2"),
        (losses.softmax_cross_entropy, [1, 2, 3], 0.5, "0 to 2"),
    ],
)
def test_a_wrong_label_is_told_the_right_ones(loss, prediction, label, words):
    with pytest.raises(ValueError, match=words):
        loss(prediction, label)


def test_penalties_leave_out_biases():
    neuron = nn.Neuron(2)
    neuron.parameter_vector = [3, -4, 100]
    assert (losses.l1(neuron).data, losses.l2(neuron).data) == (7, 25)
