"""Wherever Ctrl-C arrives, an epoch is recorded whole or not at all, and the run can go on as if unbroken."""

import dataclasses
import itertools
import sys

import numpy as np
import pytest
from pytest import approx

import nn

X = np.linspace(-1, 1, 4)
Y = 2 * X


class OwnStep(nn.Optimizer):
    def __init__(self, parameters):
        super().__init__(parameters, 0.1)
        self.velocity = [0.0] * len(self.parameters)

    def step(self):
        for k, p in enumerate(self.parameters):
            self.velocity[k] = 0.9 * self.velocity[k] + p.grad
            p.data -= self.lr * self.velocity[k]


def run_interrupted(trainer, epochs, lines, package):
    """Raise KeyboardInterrupt at that many lines into the training code. Returns whether the run got so far."""
    counter = itertools.count()

    def on_line(frame, event, _):
        if event == "line" and next(counter) == lines:
            raise KeyboardInterrupt
        return on_line

    def on_call(frame, *_):
        return on_line if frame.f_globals["__name__"].startswith((package, __name__)) else None

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        trainer.run(epochs)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(previous)
    return False


@pytest.mark.parametrize(
    ("engine", "batch_size", "optimizer", "package", "stride"),
    [
        ("auto", None, nn.Adam, "nn.training", 2),
        ("auto", 3, nn.Adam, "nn.training", 1),
        ("scalar", 3, nn.Adam, "nn.training", 11),
        ("auto", 3, OwnStep, "nn.training", 5),
        ("auto", 3, nn.Adam, "autograd.batching.tape", 7),
    ],
)
def test_ctrl_c_on_any_line_leaves_a_run_that_can_go_on(engine, batch_size, optimizer, package, stride):
    def start():
        model = nn.Neuron(1, "sigmoid", seed=0)
        options = {"batch_size": batch_size, "seed": 0, "engine": engine, "validation": (X, X < 0)}
        return nn.Trainer(model, X, X > 0, "cross_entropy", optimizer(model.parameters()), **options)

    unbroken = start()
    expected = dataclasses.asdict(unbroken.run(2))
    for lines in itertools.count(0, stride):
        trainer = start()
        if not run_interrupted(trainer, 2, lines, package):
            break
        history = trainer.history
        assert len(history.loss) == len(history.validation_loss) == len(history.validation_accuracy)
        if batch_size is None:
            assert (history.snapshots[len(history.loss)] == trainer.model.parameter_vector).all()
        np.testing.assert_equal(dataclasses.asdict(trainer.run(2 - len(history.loss))), expected)
        assert (trainer.model.parameter_vector == unbroken.model.parameter_vector).all()
    assert lines > 100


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
