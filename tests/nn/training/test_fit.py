import random

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import datasets
from sklearn.linear_model import Lasso
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

import nn
from autograd.engine import Value
from tests.nn.training.linear_data import SIGNS, X, Y, linear, rng


@pytest.mark.parametrize("l2", [0, 0.3])
def test_least_squares_and_ridge_reach_their_closed_forms(l2):
    A = np.column_stack([X, np.ones(30)])
    expected = np.linalg.solve(A.T @ A + 30 * l2 * np.diag([1, 1, 1, 0]), A.T @ Y)
    assert linear("square", Y, 0.2, 300, l2=l2)[0].parameter_vector == approx(expected, abs=1e-6)


def test_lasso_and_soft_svm_reach_scikit_learns_objective():
    lasso = Lasso(alpha=0.15).fit(X, Y)
    best = np.mean((lasso.predict(X) - Y) ** 2) + 0.3 * np.abs(lasso.coef_).sum()
    assert nn.risk(linear("square", Y, 0.01, 1000, l1=0.3)[0], X, Y, l1=0.3) == approx(best, rel=0.01)
    svm = SVC(kernel="linear", C=1 / (2 * 0.05 * 30)).fit(X, SIGNS)
    best = np.maximum(0, 1 - SIGNS * svm.decision_function(X)).mean() + 0.05 * (svm.coef_**2).sum()
    assert nn.risk(linear("hinge", SIGNS, 0.03, 2000, l2=0.05)[0], X, SIGNS, "hinge", l2=0.05) == approx(best, rel=0.01)


def test_the_perceptron_separates_from_zero_weights():
    labels = np.sign(X @ [1, 2, -1] + 0.2)
    model, _ = linear("perceptron", labels, 1, 100, batch_size=1, seed=0)
    assert (np.sign(model.predict(X)) == labels).all()


@pytest.mark.parametrize("seed", range(3))
def test_an_mlp_learns_xor_circles_and_iris(seed):
    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    for data, y in [xor, datasets.make_circles(100, noise=0.05, factor=0.5, random_state=0)]:
        model = nn.MLP(2, [8, 1], "tanh", "sigmoid", seed=seed)
        history = nn.fit(model, data, y, "cross_entropy", epochs=500)
        assert ((model.predict(data) > 0.5) == y).all() and history.accuracy[-1] == 1
    data, y = datasets.load_iris(return_X_y=True)
    model = nn.MLP(4, [8, 3], "tanh", seed=seed)
    nn.fit(model, data, y, "softmax_cross_entropy", epochs=500)
    assert nn.accuracy(model, data, y, "softmax_cross_entropy") == np.mean(model.predict(data).argmax(1) == y) >= 0.97


def test_digits_reach_96_percent_on_a_held_out_quarter():
    data, y = datasets.load_digits(return_X_y=True)
    train, test, y_train, y_test = train_test_split(data / 16, y, test_size=0.25, random_state=0)
    model = nn.MLP(64, [32, 10], seed=0)
    history = nn.fit(model, train, y_train, "softmax_cross_entropy", epochs=300, l2=1e-4, validation=(test, y_test))
    assert history.validation_accuracy[-1] == np.mean(model.predict(test).argmax(1) == y_test) >= 0.96


@pytest.mark.parametrize(
    ("loss", "output", "y"),
    [
        ("square", "linear", X[:, :2]),
        ("half_square", "linear", Y),
        ("absolute", "linear", Y),
        ("hinge", "linear", SIGNS),
        ("perceptron", "linear", SIGNS),
        ("cross_entropy", "sigmoid", X[:, :2] > 0),
        ("softmax_cross_entropy", "linear", SIGNS > 0),
    ],
)
def test_both_engines_give_the_same_run(loss, output, y):
    def run(engine):
        model = nn.MLP(3, [4, 2 if np.ndim(y) == 2 or "soft" in loss else 1], output=output, seed=0)
        h = nn.fit(
            model,
            X,
            y,
            loss,
            epochs=4,
            batch_size=8,
            l1=0.01,
            l2=0.02,
            seed=1,
            engine=engine,
            validation=(X[:7], y[:7]),
        )
        return h.engine, [*model.parameter_vector, *h.loss, *h.accuracy, *h.validation_loss, *h.validation_accuracy]

    (first, fast), (second, slow) = run("auto"), run("scalar")
    assert (first, second) == ("batched", "scalar") and fast == approx(slow, rel=1e-10, abs=1e-12)


def test_fit_is_the_loop_written_out():
    ours, theirs = (nn.MLP(3, [4, 2], "tanh", seed=0) for _ in range(2))
    history, optimizer, losses = nn.fit(ours, X, X[:, :2], epochs=3, l2=0.1), nn.Adam(theirs.parameters()), []
    for _ in range(3):
        loss = sum((a - t) ** 2 for row in X for a, t in zip(theirs(row), row)) / 30 + 0.1 * nn.losses.l2(theirs)
        theirs.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.data)
    assert history.loss == approx(losses) and ours.parameter_vector == approx(theirs.parameter_vector)


def test_the_seed_decides_the_batches():
    def losses(**options):
        return linear("square", Y, 0.05, 2, batch_size=7, **options)[1].loss

    assert losses(seed=1) == losses(seed=1) != losses(seed=2)
    random.seed(3)
    first = losses()
    random.seed(3)
    assert losses() == first


def test_a_margin_loss_refuses_a_sigmoid_and_lr_sets_the_default_optimizer():
    model = nn.Neuron(3, "sigmoid", init="zeros")
    with pytest.raises(ValueError, match="negative"):
        nn.fit(model, X, SIGNS, "hinge")
    nn.fit(model, X, Y, epochs=1, lr=0.5)
    assert abs(model.parameter_vector) == approx(0.5)  # Adam's first step is lr in every direction


def test_dropout_draws_anew_for_every_row():
    own = np.random.default_rng(0)
    model = nn.Neuron(1, lambda z: z * (own.random() > 0.1))
    model.weights = [1]
    assert set(model.predict(np.ones(200))) == {0, 1}


def test_an_own_module_that_branches_trains_and_predicts():
    class Bent(nn.Module):
        def __init__(self):
            self.left, self.right = Value(0), Value(0)

        def forward(self, x):
            return x[0] * (self.left if x[0] < 0 else self.right)

    model = Bent()
    nn.fit(model, [-1, 1], [2, 3], optimizer=nn.SGD(model.parameters(), 0.5), epochs=60)
    assert model.predict([-2, 2]) == approx([4, 6])


def test_an_optimizer_may_hold_some_parameters_or_have_its_own_step():
    class Halving(nn.SGD):
        def step(self):
            for p in self.parameters:
                p.data -= self.lr / 2 * p.grad

    a, b = nn.Neuron(3, "linear", init="zeros"), nn.Neuron(3, "linear", init="zeros")
    history = nn.fit(a, X, Y, optimizer=Halving(a.w[1:], 0.2), epochs=5)
    nn.fit(b, X, Y, optimizer=nn.SGD(b.w[1:], 0.1), epochs=5)
    assert a.parameter_vector == approx(b.parameter_vector) and a.w[0].data == 0 != a.w[1].data
    assert history.snapshots[3][0] == 0 != history.snapshots[3][1]


def test_data_in_any_form_gives_the_same_run():
    expected, index = linear("square", Y, 0.1, 3)[1].loss, rng.permutation(30)
    frame = pd.DataFrame(X, index=index, columns=list("abc"))
    forms = [
        (X.tolist(), tuple(Y)),
        (X, Y[:, None]),
        (frame, pd.Series(Y, index=index[::-1])),
        (frame.convert_dtypes(), pd.DataFrame(Y)),
    ]
    assert all(linear("square", y, 0.1, 3, data)[1].loss == expected for data, y in forms)


@pytest.mark.parametrize("options", [{}, {"engine": "scalar"}, {"callback": lambda *_: None}, {"validation": (X, Y)}])
def test_divergence_names_the_epoch_and_keeps_finite_weights(options):
    model = nn.Neuron(3, "linear", seed=0)
    with pytest.raises(nn.Diverged, match=r"epoch \d+.*learning rate") as stop:
        nn.fit(model, X, Y, optimizer=nn.SGD(model.parameters(), 1e6), **options)
    history = stop.value.history
    last = (history.validation_loss or history.loss)[-1]
    assert nn.risk(model, X, Y) == approx(last) and last > 1e250
    assert len(history.validation_loss) == (len(history.loss) if "validation" in options else 0)


@pytest.mark.parametrize("engine", ["batched", "scalar"])
def test_an_interrupt_leaves_whole_steps(engine):
    def rate(step):
        if step == 3:
            raise KeyboardInterrupt
        return 0.1

    model = nn.Neuron(3, "linear", init="zeros")
    with pytest.raises(KeyboardInterrupt):
        nn.fit(model, X, Y, optimizer=nn.SGD(model.parameters(), rate), engine=engine)
    assert model.parameter_vector == approx(linear("square", Y, 0.1, 3)[0].parameter_vector)


def test_an_interrupt_while_weights_are_written_does_not_leave_half_of_them():
    class Interrupted(Value):
        armed = True

        def __setattr__(self, name, value):
            if name == "_data" and value == 2 and Interrupted.armed:
                Interrupted.armed = False
                raise KeyboardInterrupt
            super().__setattr__(name, value)

    model = nn.Neuron(2, init="zeros")
    model.w[1] = Interrupted(0)
    with pytest.raises(KeyboardInterrupt):
        model.parameter_vector = [1, 2, 3]
    assert model.parameter_vector.tolist() == [1, 2, 3]


def test_a_callback_sees_current_values_and_can_change_things_or_stop():
    model, scale = nn.Neuron(3, "linear", init="zeros"), [1]

    def callback(epoch, history):
        assert len(history.loss) == epoch and (model.parameter_vector == history.snapshots[epoch]).all()
        model.parameter_vector, scale[0] = [0] * 4, 10
        return np.bool_(epoch == 2)

    history = nn.fit(model, X, Y, lambda p, t: scale[0] * (p - t) ** 2, callback=callback)
    assert history.loss == approx([np.mean(Y**2), 10 * np.mean(Y**2)]) and not model.parameter_vector.any()


def test_the_progress_bar_stays_away_from_short_runs(capsys, monkeypatch):
    linear("square", Y, 0.1, 5)
    monkeypatch.setattr("autograd._display.console.QUIET_SECONDS", 0)
    linear("square", Y, 0.1, 5, progress=False)
    assert capsys.readouterr() == ("", "")
    linear("square", Y, 0.1, 5)
    assert "training" in capsys.readouterr().err


def test_each_epoch_uses_every_row_once_in_a_new_order():
    seen = []
    nn.fit(nn.Neuron(1), range(7), range(7), lambda p, t: seen.append(t) or p, epochs=2, batch_size=3, seed=0)
    assert sorted(seen[:7]) == sorted(seen[7:]) == list(range(7)) and seen[:7] != seen[7:]


def test_only_true_from_a_callback_stops_the_run():
    assert len(linear("square", Y, 0.1, 3, callback=lambda epoch, _: epoch)[1].loss) == 3


def test_divergence_names_the_first_epoch_that_did_not_finish():
    with pytest.raises(nn.Diverged) as stop:
        linear("square", Y, 1e6, 100)
    assert f"epoch {len(stop.value.history.loss) + 1}." in str(stop.value)
