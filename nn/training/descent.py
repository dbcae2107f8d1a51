"""Epochs and steps of gradient descent on an objective."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from autograd.batching.plain.survey import Survey
from autograd.batching.tables import Array, Rows
from nn.optim import SGD, Adam, Optimizer
from nn.training.advice import Adviser
from nn.training.audit import Audit
from nn.training.criterion import Mismatch
from nn.training.history import History
from nn.training.objective import Objective
from nn.training.weights import Weights

Mark = tuple[Array, Any, int]  # the weights, and the optimizer's state and count of steps


class Bookmark(NamedTuple):
    mark: Mark
    epochs: int
    order: Rows | None
    results: list[tuple[float, Array]]
    shuffle: Any


class Descent:
    """Call `resume` before any epochs, and again whenever users' code has had a chance to change things."""

    def __init__(
        self, objective: Objective, optimizer: Optimizer, engine: str, batch_size: int | None, chance: Any
    ) -> None:
        self.objective, self.optimizer, self.engine = objective, optimizer, engine
        self.stepper = optimizer  # the one that the last run used
        self.shown = list(objective.model.parameters())
        self.history, self.audit, self.adviser = History(), Audit(objective.model, self.shown), Adviser(objective)
        self.count = len(objective.data[0])
        self.size = min(batch_size or self.count, self.count)
        self.shuffler = np.random.default_rng(chance.getrandbits(64)) if self.size < self.count else None
        self.steps_an_epoch, self.epochs = -(-self.count // self.size), 0
        self.order: Rows | None = None  # of the rows, in the epoch under way
        self.results: list[tuple[float, Array]] = []  # the loss and the outputs of each of its steps so far
        self.start: Bookmark | None = None
        self._choose_engine()
        self.last_good: Mark | None = None
        self.history.keep(0, self.weights.snapshot())

    def _choose_engine(self) -> None:
        self.weights = Weights(self.optimizer.parameters, self.shown)
        runner = self.objective.vary(self.weights.trained, self.engine, self.audit).runner
        self.history.engine, self.history.reason = "batched" if runner.replay else "scalar", runner.reason

    def resume(self) -> None:
        runner = self.objective.runner
        # Code that is not plain stays row by row, where every change is seen anyway.
        is_stale = (runner.replay or runner.survey.is_complete) and not runner.is_current()
        if self.optimizer.parameters != self.weights.trained:
            if self.optimizer is self.stepper and self.optimizer.state is not None:
                raise ValueError(
                    "the optimizer's parameters have changed, and its state is for the old ones. Make a new optimizer"
                )
            is_stale, self.last_good, self.start = True, None, None
        if is_stale:
            self._choose_engine()
        self.stepper = self.optimizer
        if self.objective.runner.replay and not self._optimizer_sees_values():
            self.weights.hold()
        if not self.epochs and not self.results:
            self.history.keep(0, self.weights.snapshot())

    def _optimizer_sees_values(self) -> bool:
        """Users' code in an optimizer, or in its schedule of rates, may read the weights."""
        if type(self.optimizer) not in (SGD, Adam):
            return True
        if not callable(self.optimizer.lr):
            return False
        survey = Survey([self.optimizer.lr], [])
        return bool(survey.values) or not survey.is_complete

    def pause(self) -> None:
        if not self.results:
            self.history.keep(self.epochs, self.weights.snapshot())
        self.weights.publish()

    def next_batch(self) -> Rows | None:
        """The rows of the next step, or None for all. Asking changes nothing that follows."""
        if self.shuffler is None:
            return None
        if self.order is None:
            self.order = self.shuffler.permutation(self.count)
        start = len(self.results) * self.size
        return self.order[start : start + self.size]

    def epoch(self) -> None:
        """Step to the end of this epoch."""
        for _ in range(self.steps_an_epoch - len(self.results)):
            self.step()

    def step(self) -> None:
        if self.start is None:
            self.start = self.bookmark()
        try:
            result = self.objective(self.weights.theta, self.next_batch(), gradient=True)
            self._update(result.gradient)
            if len(self.results) + 1 < self.steps_an_epoch:
                self.results.append((result.mean, result.outputs))
            else:
                self._end_epoch([*self.results, (result.mean, result.outputs)])
        except Mismatch:
            if self.epochs < 2:  # by when every row has been seen, and seen again
                self.return_to(self.start)
            raise

    def _end_epoch(self, results: list[tuple[float, Array]]) -> None:
        objective, history, order = self.objective, self.history, self.order
        self.order, self.results = None, []
        self.audit.check_epoch()
        self.epochs += 1
        history.loss.append(sum([mean * (outputs.shape[1] / self.count) for mean, outputs in results]))
        if objective.criterion.classifies:
            scores, Y = results[0][1] if order is None else np.hstack([x for _, x in results]), objective.data[1]
            history.accuracy.append(objective.criterion.accuracy(scores[1:], Y if order is None else Y[order]))
        if history.is_due(self.epochs):
            history.keep(self.epochs, self.weights.snapshot())
        if objective.held_out:
            result = objective.runner.run(self.weights.theta, objective.held_out)
            history.validation_loss.append(result.mean)
            if objective.criterion.classifies:
                history.validation_accuracy.append(
                    objective.criterion.accuracy(result.outputs[1:], objective.held_out[1])
                )

    def bookmark(self) -> Bookmark:
        """All that decides the steps to come."""
        shuffle = self.shuffler.bit_generator.state if self.shuffler else None
        mark = self.weights.get(), self.optimizer.state, self.optimizer.steps
        return Bookmark(mark, self.epochs, self.order, list(self.results), shuffle)

    def return_to(self, bookmark: Bookmark) -> None:
        self._go_to(bookmark.mark)
        self.epochs, self.order, self.results = bookmark.epochs, bookmark.order, list(bookmark.results)
        self.last_good = None
        self.history.forget_after(self.epochs)
        if self.shuffler:
            self.shuffler.bit_generator.state = bookmark.shuffle

    def _update(self, gradient: Array) -> None:
        optimizer, theta = self.optimizer, self.weights.get()
        self.last_good = theta, optimizer.state, optimizer.steps
        if type(optimizer).step is Optimizer.step:
            self._go_to((*optimizer.propose(theta, gradient), optimizer.steps + 1))
        else:
            for parameter, slope in zip(optimizer.parameters, gradient.tolist()):
                parameter.grad = slope
            optimizer.step()
        if self.audit.latest:
            self.audit.step_taken()

    def _go_to(self, mark: Mark) -> None:
        self.weights.set(mark[0])
        self.optimizer.state, self.optimizer.steps = mark[1:]

    def step_back(self) -> bool:
        """Return to the last weights whose loss was finite, if there are any."""
        if self.last_good:
            self._go_to(self.last_good)
        return self.last_good is not None

    def final_loss(self) -> float | None:
        """No later epoch will find out whether the last step overflows. But code with effects gets no extra run."""
        runner = self.objective.runner
        return self.objective(self.weights.theta).mean if runner.replay or runner.is_current() else None

    def advice(self, last_loss: float | None) -> str | None:
        last_loss = self.history.loss[-1] if last_loss is None else last_loss
        return self.adviser.advice(self.history, last_loss, self.optimizer)
