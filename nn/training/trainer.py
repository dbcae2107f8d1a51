"""The training loop."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from autograd._core import arguments
from autograd._display.console import progress_bar
from autograd.engine import Value
from nn._model.init import rng_for
from nn._model.module import Module
from nn.losses import Loss
from nn.optim import Adam, Optimizer, Rate
from nn.training.descent import Descent
from nn.training.history import History
from nn.training.objective import Objective
from nn.training.run_warnings import RunWarnings

Callback = Callable[[int, History], object]


class Diverged(OverflowError):
    """A number overflowed during training. `history` holds the epochs before that."""

    history: History


class TrainingWarning(UserWarning):
    """A run finished, but its result is probably of no use."""


def fit(
    model: Module,
    X: Any,
    y: Any,
    loss: Loss = "square",
    optimizer: Optimizer | None = None,
    epochs: int = 100,
    batch_size: int | None = None,
    l1: float = 0,
    l2: float = 0,
    seed: int | None = None,
    engine: str = "auto",
    progress: bool = True,
    *,
    lr: Rate | None = None,
    validation: tuple[Any, Any] | None = None,
    callback: Callback | None = None,
) -> History:
    """Minimise mean loss + l1·Σ|w| + l2·Σw², where the sums are over weights and not biases.

    With no optimizer it uses Adam, at the rate `lr` if there is one.
    With a `batch_size`, the rows are shuffled each epoch, reproducibly by `seed`. `validation` is a pair (X, y).
    `callback(epoch, history)` runs after each epoch, counted from 1, and stops the run by returning True.

    >>> from nn import SGD, Neuron
    >>> line = Neuron(1, "linear")
    >>> history = fit(line, [0, 1, 2], [1, 3, 5], optimizer=SGD(line.parameters(), lr=0.2), epochs=200)
    >>> line.predict([10]).round(3).tolist()
    [21.0]
    """
    trainer = Trainer(model, X, y, loss, optimizer, batch_size, l1, l2, seed, engine, lr=lr, validation=validation)
    return _train(trainer, epochs, progress, callback, check_final_loss=True)


class Trainer:
    """Training that can be stopped and continued. Its arguments are those of `fit`.

    Between runs the model is up to date, and you may change it, `l1`, `l2` and the optimizer.

    >>> from nn import Neuron
    >>> trainer = Trainer(Neuron(1, "linear"), [0, 1, 2], [1, 3, 5])
    >>> len(trainer.run(2).loss), len(trainer.run(3).loss)
    (2, 5)
    """

    def __init__(
        self, model: Module, X: Any, y: Any, loss: Loss = "square", optimizer: Optimizer | None = None,
        batch_size: int | None = None, l1: float = 0, l2: float = 0, seed: int | None = None, engine: str = "auto",
        *, lr: Rate | None = None, validation: tuple[Any, Any] | None = None,
    ) -> None:  # fmt: skip
        objective = Objective(model, X, y, loss, l1, l2, validation)
        size = None if batch_size is None else arguments.whole("batch_size", batch_size)
        parameters = list(model.parameters())
        optimizer = _optimizer_for(parameters, optimizer, lr)
        self.descent = Descent(objective, parameters, optimizer, engine, size, rng_for(seed) or random)
        self.run_warnings = RunWarnings(objective)

    def __setattr__(self, name: str, value: Any) -> None:
        """A setting that would have no effect is an error. A subclass may add its own."""
        if type(self) is Trainer and name not in ("l1", "l2", "optimizer", "descent", "run_warnings"):
            raise AttributeError(
                f"cannot set {name} on a Trainer. Between runs you can set l1, l2, optimizer and optimizer.lr"
            )
        super().__setattr__(name, value)

    @property
    def model(self) -> Module:
        return self.descent.objective.model

    @property
    def history(self) -> History:
        return self.descent.history

    @property
    def optimizer(self) -> Optimizer:
        return self.descent.optimizer

    @optimizer.setter
    def optimizer(self, optimizer: Optimizer) -> None:
        self.descent.optimizer = _optimizer_for(list(self.model.parameters()), optimizer, None)
        self.descent.last_good = self.descent.start = None

    @property
    def l1(self) -> float:
        return self.descent.objective.settings.l1

    @l1.setter
    def l1(self, l1: float) -> None:
        self.descent.objective.set_penalties(l1, self.l2)

    @property
    def l2(self) -> float:
        return self.descent.objective.settings.l2

    @l2.setter
    def l2(self, l2: float) -> None:
        self.descent.objective.set_penalties(self.l1, l2)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Trainer cannot be copied or pickled. Copy its model and optimizer, and make a new one")

    def run(self, epochs: int = 1) -> History:
        """Go on from where the last run stopped. Returns the History of all the runs so far."""
        return _train(self, epochs)

    def step(self, count: int = 1) -> None:
        """Take this many steps, each on one batch. If they end inside an epoch, the next `run` finishes it first."""
        count = arguments.whole("count", count, least=0)

        def take_steps() -> None:
            for _ in range(count):
                _catch_divergence(self, self.descent.step)

        self.descent.run(take_steps)


def _train(
    trainer: Trainer,
    epochs: int,
    progress: bool = False,
    callback: Callback | None = None,
    check_final_loss: bool = False,
) -> History:
    descent, history = trainer.descent, trainer.history
    bar = progress_bar(range(arguments.whole("epochs", epochs, least=0)), "training", progress)
    final_loss = None

    def run_epochs() -> None:
        nonlocal final_loss
        for k in bar:
            _catch_divergence(trainer, descent.epoch)
            if progress and k % 10 == 0:
                bar.set_postfix_str(f"loss {history.loss[-1]:.4g}", refresh=False)
            if callback:
                descent.weights.write_back()
                answer = callback(len(history.loss), history)
                descent.resume()
                if answer is True or answer is np.True_:
                    break
        if check_final_loss:
            final_loss = _catch_divergence(trainer, descent.final_loss)

    try:
        descent.run(run_epochs)
        if history.loss:
            last_loss = history.loss[-1] if final_loss is None else final_loss
            if advice := trainer.run_warnings.advice(history, last_loss, trainer.optimizer):
                warnings.warn(advice, TrainingWarning, stacklevel=3)
    except KeyboardInterrupt as interrupt:
        interrupt.history = history  # type: ignore[attr-defined]
        interrupt.add_note("The model keeps its weights. The epochs so far are in sys.last_value.history")
        raise
    finally:
        if progress:
            bar.close()
    return history


def _catch_divergence(trainer: Trainer, work: Callable[[], Any]) -> Any:
    """Call `work`. If a number overflows, go back to the last good weights and raise Diverged."""
    try:
        return work()
    except OverflowError as error:
        if not trainer.descent.step_back():  # it came from the starting weights
            raise
        epoch = trainer.descent.epochs
        if work != trainer.descent.final_loss:  # it happened in the epoch after the last finished one
            epoch += 1
        diverged = Diverged(
            f"training diverged in epoch {epoch}. Lower the learning rate (it is {trainer.optimizer.rate():g}), or "
            "scale the inputs. The model keeps the last weights whose loss was finite"
        )
        diverged.history = trainer.history
        raise diverged from error


def _optimizer_for(parameters: list[Value], optimizer: Optimizer | None, lr: Rate | None) -> Optimizer:
    if optimizer is None:
        return Adam(parameters) if lr is None else Adam(parameters, lr)
    if lr is not None:
        raise ValueError(
            "lr is for the default optimizer. Give yours its own, as in nn.SGD(model.parameters(), lr=0.1)"
        )
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"optimizer must be one such as nn.SGD(model.parameters(), lr=0.1), got {optimizer!r}")
    if set(optimizer.parameters).isdisjoint(parameters):
        raise ValueError("the optimizer holds none of this model's parameters. Was it made for an earlier model?")
    return optimizer
