"""Training leaves no weight behind, and says when a run has gone wrong."""

import types
import warnings

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_wine

import nn
from autograd.engine import Value
from autograd.functions import softmax

X = np.linspace(-1, 1, 12)
Y = 2 * X


class Net(nn.Module):
    def __init__(self, f):
        self.f, self.w = f, Value(0.5)

    def forward(self, x):
        return self.w * self.f(self, x)


def in_a_class(held, use):
    return type("Shared", (Net,), {"held": held})(lambda self, x: use(self.held, x))


def in_an_object(held, use):
    model = Net(lambda self, x: use(self.box.held, x))
    model.box = types.SimpleNamespace(held=held)
    return model


def in_a_closure(held, use):
    return Net(lambda self, x: use(held, x))


def by_name(held, use):
    box = types.SimpleNamespace(held=held)
    return Net(lambda self, x: use(vars(box)["held"], x))


@pytest.mark.parametrize("engine", ["auto", "scalar"])
@pytest.mark.parametrize("hide", [in_a_class, in_an_object, in_a_closure, by_name])
@pytest.mark.parametrize(
    ("held", "use"),
    [
        (nn.Neuron(1, "linear"), lambda held, x: held(x)),
        (Value(2), lambda held, x: held * x[0]),
        (Value(2), lambda held, x: held if x[0] == 1 else x[0]),
    ],
)
def test_a_weight_that_the_model_does_not_list_is_refused_and_nothing_moves(hide, held, use, engine):
    model = hide(held, use)
    with pytest.raises(ValueError, match="never be trained.*attribute"):
        nn.fit(model, X, Y, batch_size=2, seed=0, engine=engine)
    assert model.w.data == 0.5


def test_a_layer_made_inside_forward_or_by_a_callback_is_refused():
    with pytest.raises(ValueError, match="never be trained"):
        nn.fit(Net(lambda self, x: nn.Neuron(1, "linear")(x)), X, Y)
    model = nn.MLP(1, [2, 1])
    with pytest.raises(ValueError, match="never be trained"):
        nn.fit(model, X, Y, callback=lambda *_: model.layers.__setitem__(1, nn.Layer(2, 1)))


def cached(self, x):
    if "square" not in vars(self):
        self.square = self.w * self.w
    return self.square


@pytest.mark.parametrize("f", [lambda self, x: self.twice, lambda self, x: self.twice if x[0] == 1 else x[0], cached])
def test_a_computed_value_that_is_kept_is_refused_whichever_row_uses_it(f):
    model = Net(f)
    model.twice = 2 * model.w
    with pytest.raises(ValueError, match="computed earlier"):
        nn.fit(model, X, Y + 1)
    assert model.w.data == 0.5


@pytest.mark.parametrize(("engine", "error"), [("auto", ValueError), ("scalar", ValueError), ("batched", TypeError)])
def test_a_penalty_made_before_the_run_is_refused(engine, error):
    model = nn.MLP(1, [2, 1], seed=0)
    penalty = 0.1 * nn.losses.l1(model)
    with pytest.raises((error, ValueError), match="computed (earlier|outside)"):
        nn.fit(model, X, Y, lambda p, t: abs(p - t) + penalty, engine=engine)


def test_freezing_constants_and_a_losss_own_values_are_allowed():
    critic, three, scale = nn.Neuron(1, "tanh", seed=0), Value(3, role="constant"), Value(2) * 2
    model = Net(lambda self, x: three * self.frozen(x) * Value(1))
    model.frozen = nn.Neuron(1, "linear", seed=0)
    before = [*model.frozen.weights, *critic.weights]
    nn.fit(model, X, Y, lambda p, t: scale * (critic(p) - critic(t)) ** 2, nn.SGD([model.w]), epochs=3)
    assert [*model.frozen.weights, *critic.weights] == before and model.w.data != 0.5


def test_a_loss_that_is_zero_so_far_is_not_taken_for_a_cut_graph():
    model = nn.Neuron(1, "linear", seed=0)
    assert nn.fit(model, X, Y, lambda p, t: max(0, abs(p - t) - 100), epochs=2).loss == [0, 0]


def test_softmax_cross_entropy_refuses_to_train_on_probabilities():
    class Soft(nn.Layer):
        def forward(self, x):
            return softmax(super().forward(x))

    for model in (nn.Layer(1, 2, "sigmoid"), Soft(1, 2, "linear")):
        with pytest.raises(ValueError, match="raw scores"):
            nn.fit(model, X, X > 0, "softmax_cross_entropy")
        assert nn.accuracy(model, X, X > 0, "softmax_cross_entropy") == np.mean(model.predict(X).argmax(1) == (X > 0))


@pytest.mark.parametrize(("scale", "lr", "epochs", "words"), [(1, 5, 50, r"\(5\).*high$"), (1e3, 0.1, 1, "column 0")])
def test_a_loss_that_blows_up_is_a_warning(scale, lr, epochs, words):
    model = nn.Neuron(1, "linear", seed=0)
    with pytest.warns(nn.TrainingWarning, match=f"loss grew.*{words}") as caught:
        nn.fit(model, scale * X, Y, optimizer=nn.SGD(model.parameters(), lr), epochs=epochs)
    assert [warning.filename for warning in caught] == [__file__]


def test_no_headway_on_unscaled_inputs_is_a_warning():
    wine, kind = load_wine(return_X_y=True)
    with pytest.warns(nn.TrainingWarning, match="little headway.*column 12.*Standardise"):
        nn.fit(nn.MLP(13, [8, 3], "tanh", seed=3), wine, kind, "softmax_cross_entropy")
    with pytest.warns(nn.TrainingWarning, match="little headway"):
        nn.fit(nn.Neuron(1, "linear", seed=0), X * 1e-5, Y + 3)


def test_sound_runs_are_quiet():
    model = nn.Neuron(1, "linear", seed=0)
    with warnings.catch_warnings(action="error"):
        assert nn.fit(model, 1000 * X, 1000 * Y, lr=0.1, epochs=300).loss[-1] < 1e-3
        again = nn.fit(model, 1000 * X, 1000 * Y, epochs=2)  # Adam shakes a finished model
        nn.fit(model, X, np.cos(40 * X), epochs=30)  # nothing to learn, and the scale is not the cause
    assert again.loss[1] > 100 * again.loss[0]


def test_ctrl_c_leaves_the_history_on_the_interrupt():
    def callback(epoch, history):
        if epoch == 3:
            raise KeyboardInterrupt

    model = nn.Neuron(1, "linear", seed=0)
    with pytest.raises(KeyboardInterrupt) as stop:
        nn.fit(model, X, Y, callback=callback)
    history = stop.value.history
    assert len(history.loss) == 3 and history.snapshots[3] == approx(model.parameter_vector)
    assert "sys.last_value.history" in stop.value.__notes__[0]
