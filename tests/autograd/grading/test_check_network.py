import json
import random

import pytest
from micrograd import nn as micrograd

import nn
from autograd.grading import check_network
from tests.autograd.grading.test_check_engine import engine

NETWORK = """
import random

class Neuron:
    def __init__(self, nin, is_hidden):
        self.w = [Value(random.gauss(0, 1)) for _ in range(nin)]
        self.b = Value(0.0)
        self.is_hidden = is_hidden
    def __call__(self, x):
        z = self.b
        for k, weight in enumerate(self.w): z = z + weight * x[k]
        return z.tanh() if self.is_hidden else z
    def parameters(self): return [*self.w, self.b]

class Layer:
    def __init__(self, nin, nout, is_hidden): self.units = [Neuron(nin, is_hidden) for _ in range(nout)]
    def __call__(self, x): return [unit(x) for unit in self.units]

class MLP:
    def __init__(self, nin, sizes):
        self.layers = [Layer(a, b, k < len(sizes) - 1) for k, (a, b) in enumerate(zip([nin, *sizes], sizes))]
    def __call__(self, x):
        for layer in self.layers: x = layer(x)
        return x
    def parameters(self): return [p for layer in self.layers for unit in layer.units for p in unit.parameters()]
    def zero_grad(self):
        for p in self.parameters(): p.grad = 0.0
"""


def network(*changes, node=None):
    source, names = NETWORK, {"Value": node or engine()}
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in source
        source = source.replace(old, new)
    exec(source, names)
    return names["MLP"]


@pytest.mark.parametrize(
    "right",
    [
        nn.MLP,
        micrograd.MLP,
        network(),
        network("z.tanh()", "z.relu()"),
        network("z.tanh() if self.is_hidden else z", "z.relu()"),
        network("z.tanh() if self.is_hidden else z", "z.tanh()"),
        network("self.is_hidden = is_hidden", "self.is_hidden, self.all = is_hidden, [*self.w, self.b]"),
        network("weight * x[k]", "x[k].__mul__(weight) if x[k].data else 0"),
    ],
)
def test_right_networks_pass(right):
    for _ in range(3):
        report = check_network(right)
        assert report and report.score == 1, report


@pytest.mark.parametrize(
    ("changes", "mistake", "words"),
    [
        (("for _ in range(nin)]", "] * nin"), "shared weight", "model.layers[0].units[0].w holds"),
        (("for _ in range(nout)]", "] * nout"), "shared weight", "model.layers[0].units holds"),
        (("Value(0.0)", "0.0", "[*self.w, self.b]", "self.w"), "missing bias", "expected 39, got 30"),
        (("z = self.b", "z = 0"), "missing bias", "units[0].b has no effect"),
        (("enumerate(self.w)", "enumerate(self.w[:-1])"), "unused weight", "units[0].w[2]"),
        (("weight * x[k]", "weight * x[k] + self.b"), "wrong sum", "bias once"),
        (("random.gauss(0, 1)", "0.5"), "same start", "at random"),
        (("z.tanh()", "z"), "no non-linearity", "tanh"),
        (("k < len(sizes) - 1", "k == len(sizes) - 1"), "no non-linearity", "hidden"),
        (("z.tanh() if self.is_hidden else z", "z if self.is_hidden else z.relu()"), "no non-linearity", "hidden"),
        (("z.tanh()", "Value(z.tanh().data)"), "graph cut", "units[0].w[0]"),
        (("[*self.w, self.b]", "self.w"), "parameter left out", "units[0].b"),
        (("[*self.w, self.b]", "[*self.w, self.b, self.b]"), "parameter repeated", "units[0].b"),
        (("[*self.w, self.b]", "[self.w, self.b]", "def zero_grad", "def other"), "not a node", "list"),
        (("return [p for layer", "[p for layer", "def zero_grad", "def other"), "no return", "lack a return"),
        (("parameters", "params"), "no parameters", "parameters = params"),
        (("in self.parameters():", "in self.parameters()[:-1]:"), "not zeroed", "layers[2].units[1].b"),
        (("p.grad = 0.0", "p.grad == 0.0"), "not zeroed", "got 39"),
        (("        return x\n", ""), "wrong outputs", "expected 2, got 0"),
        (("zip([nin, *sizes], sizes)", "zip(nin + sizes, sizes)"), "raises", "TypeError"),
    ],
)
def test_each_mistake_is_named_and_no_other(changes, mistake, words):
    random.seed(0)
    report = check_network(network(*changes))
    assert [failure.mistake for failure in report.failures] == [mistake]
    assert not report and report.score <= 0.9 and words in str(report) and "<li>" in report._repr_html_()
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["score"] == report.score


def test_a_mistake_in_the_engine_is_not_counted_again():
    report = check_network(network(node=engine("grad += local", "grad = local")))
    assert report.score == 1 and "its engine has a mistake" in str(report)


def test_zero_grad_is_optional():
    report = check_network(network("def zero_grad", "def other"))
    assert report.score == 1 and "no zero_grad()" in str(report)


def test_the_teacher_can_weight_the_skills():
    assert check_network(network("z.tanh()", "z"), weights={"non-linearity": 3, "forward": 1}).score == 0.25


def test_a_model_is_refused():
    with pytest.raises(TypeError, match="the class itself"):
        check_network(nn.MLP(2, [1]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("nin, sizes):", "nin, hidden, nout):\n        sizes = [hidden, nout]"),
        ("nin, sizes):", "nin, hidden, nout=1):\n        sizes = [*hidden, nout]"),
        ("nin, sizes):", "sizes, activation=None):\n        nin, *sizes = sizes"),
        ("nin, sizes):", "nin, *sizes):"),
        ("__call__(self, x):\n        for layer", "forward(self, x):\n        for layer"),
    ],
)
def test_another_design_has_no_score_and_is_told_the_signature(old, new):
    report = check_network(network(old, new))
    assert report.score is None and ("MLP(3, [4, 2])" in str(report) or "__call__ = forward" in str(report))
