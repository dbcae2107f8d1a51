import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image
from pytest import approx
from sklearn.datasets import make_blobs, make_moons

import nn
from nn import plots

X, Y = make_moons(40, noise=0.1, random_state=0)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def trained():
    model = nn.MLP(2, [3, 2, 1], "tanh", "sigmoid", seed=0)
    history = nn.fit(model, X, Y, "cross_entropy", epochs=40, validation=(X, Y))
    model(X[0]).backward()
    return model, history


def state(model):
    return [(p.data, p.grad) for p in model.parameters()], dict(plt.rcParams)


@pytest.mark.parametrize(
    "plot",
    [
        lambda m, h, ax: plots.network(m, X[0], edges="gradients", bias=True, ax=ax),
        lambda m, h, ax: plots.activations(ax=ax),
        lambda m, h, ax: plots.loss_curves({r"$\bad$": h}, accuracy=True, ax=ax),
        lambda m, h, ax: plots.decision_regions(m, X, Y, ax=ax),
        lambda m, h, ax: plots.regression(nn.Neuron(1), X[:, 0], Y, ax=ax),
        lambda m, h, ax: plots.hidden_responses(m, X, ax=ax),
        lambda m, h, ax: plots.hidden_responses(nn.MLP(1, [2, 1]), X[:, 0], ax=ax),
        lambda m, h, ax: plots.feature_space(m, X, Y, ax=ax),
        lambda m, h, ax: plots.feature_space(nn.MLP(1, [2, 2]), X[:, 0], Y, ax=ax),
        lambda m, h, ax: plots.gradient_sizes({"a": m, "b": [m, m]}, X, Y, ax=ax),
        lambda m, h, ax: plots.risk_curve(
            m, X, Y, m.parameters()[0], loss=lambda p, t: max(p, t), span=(0, 1), paths=h, ax=ax
        ),
        lambda m, h, ax: plots.risk_surface(m, X, Y, m.parameters()[:2], paths=[h], ax=ax),
    ],
)
def test_each_figure_draws_on_the_given_axes_and_changes_nothing_else(trained, plot):
    before, (figure, ax) = state(trained[0]), plt.subplots()
    assert plot(*trained, ax) is ax
    figure.canvas.draw()
    assert state(trained[0]) == before and plt.get_fignums() == [figure.number]
    panel = (ax.child_axes or [ax])[-1]
    assert panel.has_data() and (panel.get_xlabel() or panel.get_xticklabels()[0].get_text() == "inputs")


def test_the_diagram_shows_weights_biases_and_activations():
    neuron = nn.Neuron(2, "linear")
    neuron.parameter_vector = [2, -3, 0.5]
    assert [text.get_text() for text in plots.network(neuron, [7, 4], bias=True).texts] == [
        "2",
        "-3",
        "0.5",
        "7",
        "4",
        "1",
        "2.5",
    ]


def test_activations_are_drawn_with_their_true_slopes():
    z, slope = plots.activations("tanh")[0].lines[-1].get_data()
    assert slope == approx(1 / np.cosh(z) ** 2)


@pytest.mark.parametrize(("activation", "y", "at"), [("sigmoid", Y, 0), ("linear", 2 * Y - 1, 0), ("linear", Y, 0.5)])
def test_the_boundary_is_where_the_classes_part(activation, y, at):
    neuron = nn.Neuron(2, activation)
    neuron.weights = [1, 0]
    assert plots.decision_regions(neuron, X, y).collections[1].get_paths()[0].vertices[:, 0] == approx(at, abs=1e-4)


def test_each_of_several_classes_gets_its_own_region():
    points, classes = make_blobs(30, centers=[[-3, 0], [3, 0], [0, 4]], cluster_std=0.3, random_state=0)
    layer = nn.Layer(2, 3, "linear")
    layer.weights = [[-1, 0], [1, 0], [0, 1]]
    regions = plots.decision_regions(layer, points, classes).collections[0:6:2]
    assert all(
        (region.get_paths()[0].contains_points(points) == (classes == k)).all() for k, region in enumerate(regions)
    )


def test_the_risk_curve_is_the_closed_form_and_labels_stay_text():
    neuron = nn.Neuron(1, "linear", bias=False, seed=0)
    neuron.w[0].label = r"$\bad$"
    history = nn.fit(neuron, [1], [2], epochs=3)
    ax = plots.risk_curve(neuron, [1], [2], neuron.w[0], paths={"_$x$": history})
    ax.figure.canvas.draw()
    w, risk = ax.lines[0].get_data()
    assert risk == approx((w - 2) ** 2) and ax.get_legend().get_texts()[0].get_text() == "_$x$"


def test_a_gradient_of_zero_is_counted_in_the_legend():
    ax = plots.gradient_sizes({"m": [nn.MLP(2, [2, 1], init="zeros"), nn.MLP(2, [2, 1], "tanh", seed=0)]}, X, Y)
    assert ax.get_yscale() == "log" and ax.get_legend().get_texts()[0].get_text() == "m (exactly 0 in 1 of 2)"


@pytest.mark.parametrize("plot", [plots.decision_regions, plots.feature_space])
def test_an_animation_runs_from_start_to_end_and_restores_the_model(trained, plot, tmp_path):
    model, history = trained
    before = state(model)
    animation = plots.animate(plot, model, X, Y, history, frames=3)
    animation.save(tmp_path / "run.gif")
    assert Image.open(tmp_path / "run.gif").n_frames == 3 and animation.epochs[::2] == [0, 40]
    assert Image.open(io.BytesIO(animation._repr_mimebundle_()["image/png"])).format == "PNG"
    assert state(model) == before and not plt.get_fignums()


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        (lambda: plots.decision_regions(nn.Neuron(3), np.ones((2, 3)), [0, 1]), "two inputs"),
        (lambda: plots.decision_regions(nn.Neuron(2), X[:3], [0, 1, 2]), "two classes"),
        (lambda: plots.feature_space(nn.MLP(2, [3, 1]), X, Y), "2 neurons"),
        (lambda: plots.network(nn.Neuron(1), edges="gradients"), "backward"),
        (lambda: plots.network(nn.Layer(101, 100)), "10,000"),
        (lambda: plots.activations(ax=plt.subplots(1, 2)[1]), "4 panels"),
    ],
)
def test_mistakes_are_named(plot, words):
    with pytest.raises(ValueError, match=words):
        plot()
