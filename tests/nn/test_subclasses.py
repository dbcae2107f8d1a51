"""A subclass's own forward pass always runs. A view follows it, or refuses by name."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

import nn

X = np.random.default_rng(0).normal(size=(12, 2))


class Shifted(nn.Neuron):
    def forward(self, x):
        return super().forward(x) + 1


class Residual(nn.Layer):
    def forward(self, x):
        return [a + v for a, v in zip(super().forward(x), x)]


class Called(nn.Layer):
    def __call__(self, x):
        return [3 * a for a in self.forward(x)]


class Halve(nn.Module):
    def forward(self, x):
        return [v / 2 for v in x]


class Squares(nn.MLP):
    def forward(self, x):
        return super().forward([*x, x[0] ** 2])


def with_first_layer(name):
    model = nn.MLP(2, [2, 1], "linear", seed=0)
    hidden = X @ model.weights[0].T
    if name == "Shifted":
        model.layers[0].neurons[0] = Shifted(2, "linear", seed=0)
        return model, hidden + np.array([1, 0])
    model.layers[0] = Halve() if name == "Halve" else globals()[name](2, 2, "linear", seed=0)
    return model, {"Residual": hidden + X, "Called": 3 * hidden, "Halve": X / 2}[name]


@pytest.mark.parametrize("engine", ["batched", "scalar"])
@pytest.mark.parametrize("name", ["Shifted", "Residual", "Called", "Halve"])
def test_a_parts_own_code_runs_in_calls_predictions_and_features(name, engine):
    model, hidden = with_first_layer(name)
    expected = hidden @ model.layers[1].weights[0]
    assert [model(x).data for x in X] == approx(expected) == model.predict(X, engine)
    assert model.features(X, engine=engine) == approx(hidden) and "Layer(2, 1" in repr(model)
    assert nn.fit(model, X, expected, epochs=1, lr=0).loss == approx([0])


VIEWS = [
    lambda m: m.trace(X[0]),
    nn.collapse,
    lambda m: nn.explain(m, X[0], 1),
    lambda m: nn.backpropagation(m, X[0], 1),
    lambda m: nn.forward_recursion(m, X[0], m.parameters()[-1]),
    nn.plots.network,
]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", ["Shifted", "Residual", "Called", "Halve", "Squares"])
def test_a_view_of_the_weights_refuses_by_name(name, view):
    with pytest.raises(TypeError, match=name):
        view(Squares(3, [2, 1], "linear") if name == "Squares" else with_first_layer(name)[0])


def test_a_models_own_forward_may_take_another_number_of_inputs():
    model = Squares(3, [2, 1], "tanh", seed=0)
    assert model.predict(X) == approx([model(x).data for x in X]) and len(nn.gradient_sizes(model, X, X[:, 0])) == 2
    for view in (model.features, lambda X: nn.plots.hidden_responses(model, X)):
        with pytest.raises(TypeError, match="Squares.forward"):
            view(X)
    assert not plt.get_fignums()


def test_a_subclass_that_only_builds_keeps_every_view():
    class Small(nn.MLP):
        def __init__(self):
            self.activation = "linear"
            super().__init__(2, [2, 1], self.activation, seed=0)

    assert Small().trace(X[0])[-1].a[0].data == approx(nn.collapse(Small())[0][0] @ X[0])
