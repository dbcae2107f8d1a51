"""Embeddings, models that differentiate by their input, and a small GPT."""

import random

import numpy as np
import pytest
from pytest import approx

import autograd
import nn
from autograd.calculus import grad
from autograd.engine import Value
from benchmarks import gpt

ENGINES = ["auto", "scalar", "batched"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bigram_model_learns_the_counts(engine):
    X, y, bigram = [0, 0, 0, 0, 1, 1], [0, 1, 1, 1, 0, 1], nn.Embedding(3, 2, seed=0)
    unused = bigram.weights[2]
    history = nn.fit(bigram, X, y, "softmax_cross_entropy", nn.SGD(bigram.parameters(), 2), epochs=100, engine=engine)
    assert history.engine == engine.replace("auto", "batched") and (bigram.weights[2] == unused).all()
    assert np.diff(bigram.predict([0, 1], engine)).ravel() == approx([np.log(3), 0], abs=1e-6)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("bad", [1.5, -1, 3])
@pytest.mark.parametrize("row", [0, 17])
def test_a_bad_index_names_its_row(engine, bad, row):
    X, embedding = np.ones(20), nn.Embedding(3, 1)
    X[row] = bad
    for attempt in (lambda: embedding.predict(X, engine), lambda: nn.fit(embedding, X, X, engine=engine)):
        with pytest.raises(ValueError, match=f"row {row}: .*whole number from 0 to 2"):
            attempt()


class Slope(nn.Module):
    """u = w·sin(x), and its first two derivatives."""

    def __init__(self):
        self.w = Value(0.5)

    def forward(self, x):
        u = self.w * autograd.sin(x[0])
        du = grad(u, x[0], create_graph=True)
        return [du, grad(du, x[0], create_graph=True)]


class Counting(Slope):
    calls = 0

    def forward(self, x):
        self.calls += 1
        return super().forward(x)


class ThroughAHelper(Slope):
    def forward(self, x):
        def slope(u):
            return autograd.calculus.grad(u, x, create_graph=True)[0]

        assert isinstance(x, np.ndarray)  # which is not plain
        du = slope(self.w * np.sin(x[0]))
        return [du, slope(du)]


@pytest.mark.parametrize(
    ("kind", "engine", "used"),
    [
        (Slope, "auto", "batched"),
        (Slope, "scalar", "scalar"),
        (Counting, "auto", "scalar"),
        (ThroughAHelper, "auto", "scalar"),
    ],
)
def test_a_forward_may_differentiate_by_its_input(kind, engine, used):
    x, model = np.linspace(-2, 2, 12), kind()
    slopes = np.column_stack([np.cos(x), -np.sin(x)])
    assert model.predict(x, engine) == approx(0.5 * slopes) and model.predict(x[:2], engine) == approx(0.5 * slopes[:2])
    assert getattr(model, "calls", 14) == 14
    history = nn.fit(model, x, 3 * slopes, optimizer=nn.SGD([model.w], 0.25), epochs=1, engine=engine)
    assert history.engine == used and model.w.data == approx(0.5 + 0.25 * 2 * 2.5)


def test_a_derivative_by_a_looked_up_value_counts_every_use_of_it():
    class Product(nn.Module):
        def __init__(self):
            self.table = [Value(2), Value(3)]

        def forward(self, x):
            u, v = (autograd.lookup(self.table, k) for k in x)
            return grad(u * v, u, create_graph=True)

    assert Product().predict([[0, 1]] * 30 + [[1, 1]]).tolist() == [3] * 30 + [6]


def test_a_small_gpt_has_the_same_losses_on_both_engines_and_comes_back_from_a_file(tmp_path):
    (model, batched, _), (_, scalar, _) = (gpt.trained(3, 2, engine) for engine in ("auto", "scalar"))
    assert batched.engine == "batched" and batched.loss == approx(scalar.loss, rel=1e-10)
    nn.save(model, tmp_path / "gpt.json")
    twin = nn.load(tmp_path / "gpt.json", into=gpt.GPT(seed=1))
    assert gpt.sample(twin, random.Random(0)) == gpt.sample(model, random.Random(0))
