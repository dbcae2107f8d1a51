"""The training loop."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from autograd import checks
from autograd.media import progress_bar
from autograd.rules import assign
from nn.activations import generator
from nn.base import Module
from nn.criterion import Loss
from nn.history import History
from nn.optim import Adam, Optimizer, Rate

if TYPE_CHECKING:
    from nn.objective import Objective


class Diverged(OverflowError):
    """Training ran out of the range of floats. `history` holds the epochs before that."""

    history: History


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
    callback: Callable[[int, History], object] | None = None,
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
    import numpy as np

    from nn.objective import Objective

    epochs = checks.whole("epochs", epochs, least=0)
    optimizer = _optimizer_for(model, optimizer, lr)
    objective = Objective(model, optimizer.parameters, X, y, loss, l1, l2, engine)
    objective.check_trainable()
    if validation is not None and not (isinstance(validation, tuple | list) and len(validation) == 2):
        raise ValueError("validation must be a pair (X, y)")
    held_out = None if validation is None else objective.other_data(*validation, prefix="validation ")
    count = len(objective.data[0])
    size = count if batch_size is None else checks.whole("batch_size", batch_size)
    private = generator(seed)
    shuffler = np.random.default_rng((private or random).getrandbits(64)) if size < count else None

    run = _Run(model, optimizer, objective)
    bar = progress_bar(range(1, epochs + 1), "training", progress)
    try:
        for epoch in bar:
            run.epoch([None] if shuffler is None else np.split(shuffler.permutation(count), range(size, count, size)))
            if held_out is not None:
                run.validate(held_out)
            if progress and epoch % 10 == 1:
                bar.set_postfix_str(f"loss {run.history.loss[-1]:.4g}", refresh=False)
            if callback and run.hand_over(callback, epoch):
                break
        run.check_last_step()
    except OverflowError as error:
        if run.last_good is None or run.theta is None:  # it came from the starting weights, or from the callback
            raise
        run.theta, optimizer.state, optimizer.steps = run.last_good
        diverged = Diverged(
            f"training diverged in epoch {min(epochs, len(run.history.loss) + 1)}. Lower the learning rate (it is "
            f"{optimizer.rate():g}), or scale the inputs. The model keeps the last weights whose loss was finite"
        )
        diverged.history = run.history
        raise diverged from error
    finally:
        run.publish()
        run.history.keep(len(run.history.loss), model.parameter_vector)
        bar.close()
    return run.history


class _Run:
    """While training runs, the parameters live in the array `theta`. `publish` copies them into the Values."""

    def __init__(self, model: Module, optimizer: Optimizer, objective: Objective) -> None:
        self.model, self.optimizer, self.objective = model, optimizer, objective
        self.history = History(objective.engine_in_use)
        self.theta: Any = None  # None while the Values are the ones in charge
        self.last_good: tuple[Any, Any, int] | None = None
        self.take_over()
        self.history.keep(0, self.vector)

    def take_over(self) -> None:
        import numpy as np

        from autograd.batching.runners import numbers_of

        everything = self.model.parameters()
        self.theta, self.vector = numbers_of(self.optimizer.parameters), numbers_of(everything)
        place = {p: k for k, p in enumerate(self.optimizer.parameters)}
        pairs = [(k, place[p]) for k, p in enumerate(everything) if p in place]
        self.in_model, self.in_theta = np.array(pairs).T

    def publish(self) -> None:
        if self.theta is not None:
            assign(self.optimizer.parameters, self.theta.tolist())

    def epoch(self, batches: list[Any]) -> None:
        objective, history, count = self.objective, self.history, len(self.objective.data[0])
        loss = correct = 0.0
        for rows in batches:
            result = objective(self.theta, objective.data, rows, gradient=True)
            self.last_good = self.theta, self.optimizer.state, self.optimizer.steps
            self.step(result.gradient)
            loss += result.mean * (1 if rows is None else len(rows) / count)
            if objective.criterion.classifies:
                correct += objective.correct(result, objective.data, rows)
        history.loss.append(loss)
        if objective.criterion.classifies:
            history.accuracy.append(correct / count)
        if history.is_due(len(history.loss)):
            vector = self.vector.copy()
            vector[self.in_model] = self.theta[self.in_theta]
            history.keep(len(history.loss), vector)

    def step(self, gradient: Any) -> None:
        optimizer = self.optimizer
        if type(optimizer).step is Optimizer.step:
            theta, state = optimizer.propose(self.theta, gradient)
            self.theta, optimizer.state, optimizer.steps = theta, state, optimizer.steps + 1
            return
        self.publish()  # a subclass with its own step() works on the Values
        for parameter, slope in zip(optimizer.parameters, gradient.tolist()):
            parameter.grad = slope
        optimizer.step()
        self.take_over()

    def validate(self, data: list[Any]) -> None:
        result = self.objective(self.theta, data)
        self.history.validation_loss.append(result.mean)
        if self.objective.criterion.classifies:
            self.history.validation_accuracy.append(self.objective.correct(result, data) / len(data[0]))

    def hand_over(self, callback: Callable[[int, History], object], epoch: int) -> bool:
        """Let the callback see the Values, and change them or anything else."""
        self.publish()
        self.theta = None
        answer = callback(epoch, self.history)
        self.take_over()
        self.objective.retrace()
        self.history.engine = self.objective.engine_in_use
        return answer is True or (getattr(answer, "dtype", None) == "bool" and bool(answer))

    def check_last_step(self) -> None:
        """No later epoch will find out whether the final weights overflow, so look now."""
        self.objective(self.theta, self.objective.data)


def _optimizer_for(model: Module, optimizer: Optimizer | None, lr: Rate | None) -> Optimizer:
    if optimizer is None:
        return Adam(model.parameters()) if lr is None else Adam(model.parameters(), lr)
    if lr is not None:
        raise ValueError(
            "lr is for the default optimizer. Give yours its own, as in nn.SGD(model.parameters(), lr=0.1)"
        )
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"optimizer must be one such as nn.SGD(model.parameters(), lr=0.1), got {optimizer!r}")
    if set(optimizer.parameters).isdisjoint(model.parameters()):
        raise ValueError("the optimizer holds none of this model's parameters. Was it made for an earlier model?")
    return optimizer
