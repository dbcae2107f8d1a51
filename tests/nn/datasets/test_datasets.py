import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import nn
from nn import datasets


@pytest.mark.parametrize("name", ["moons", "circles", "xor", "spiral", "blobs"])
def test_the_classes_can_be_told_apart_and_only_the_blobs_by_lines(name):
    make = getattr(datasets, name)
    seen, unseen = make(600, noise=0, seed=1), make(300, noise=0, seed=2)
    assert KNeighborsClassifier(1).fit(*seen).score(*unseen) > 0.99
    assert (LogisticRegression().fit(*seen).score(*unseen) > 0.95) == (name == "blobs")
    assert (make(600, 0.3, 1)[0] - seen[0]).std() == pytest.approx(0.3, rel=0.1)


def test_the_curve_and_xor_follow_their_formulas():
    x, y = datasets.curve(50, noise=0)
    assert y == pytest.approx(np.sin(2 * x[:, 0]))
    X, y = datasets.xor(50, noise=0)
    assert (y == (X[:, 0] * X[:, 1] < 0)).all()


def test_split_covers_every_row_and_standardised_matches_scikit_learn():
    training, test = datasets.split(20, 0.25, seed=3)
    assert len(test) == 5 and sorted([*training, *test]) == list(range(20))
    assert len(datasets.split(1, 0.9)[0]) == 1
    X = np.column_stack([datasets.moons(20)[0] * 50, np.full(20, 0.1)])
    assert datasets.standardised(X, X[training]) == pytest.approx(StandardScaler().fit(X[training]).transform(X))


def test_for_raw_data_gives_the_same_predictions_on_unscaled_inputs():
    X, y = datasets.moons(20)[0] * [50, 0.01] + 300, np.column_stack([np.arange(20.0), np.arange(20.0) ** 2])
    for model in (nn.MLP(2, [3, 2], "tanh", seed=0), nn.Layer(2, 2, "linear", seed=0)):
        expected = StandardScaler().fit(y).inverse_transform(model.predict(StandardScaler().fit_transform(X)))
        assert datasets.for_raw_data(model, X, y).predict(X) == pytest.approx(expected)
    with pytest.raises(ValueError, match="needs biases"):
        datasets.for_raw_data(nn.Neuron(2, bias=False), X)


def test_each_hidden_layer_may_have_its_own_activation():
    model = nn.MLP(1, [2, 2, 1], ["tanh", "relu"])
    assert [layer.neurons[0].activation for layer in model.layers] == ["tanh", "relu", "linear"]
    with pytest.raises(ValueError, match="2 hidden layer.*3 activation"):
        nn.MLP(1, [2, 2, 1], ["tanh"] * 3)
