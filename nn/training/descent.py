"""Epochs and steps of gradient descent on an objective."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autograd._core.arrays import Array, Rows
from autograd.batching.purity.analyser import Analysis
from autograd.engine import Value
from nn.optim import SGD, Adam, Optimizer
from nn.training.criterion import Mismatch
from nn.training.history import History, max_path_length
from nn.training.objective import Objective
from nn.training.parameter_checks import ParameterChecks
from nn.training.weights import Weights

StepState = tuple[Array, Any, int]  # the weights, the optimizer's state, and its count of steps


class Epoch(NamedTuple):
    """The epoch in progress."""

    finished: int  # how many came before it
    order: Rows | None  # of its rows, if they are shuffled
    shuffler_state: Any  # before that order was drawn
    results: list[tuple[float, Array]]  # the loss and the outputs of each of its steps so far


class Checkpoint(NamedTuple):
    """Everything that is needed to continue training from one point."""

    step_state: StepState
    epoch: Epoch
    steps_into_epoch: int
    path_length: int


class Descent:
    """Takes the steps of training, and records them in a History.

    Call `step` and `epoch` only inside `run`. If the user's code runs in between, as a callback does, call `resume`
    after it, because it may have changed the model.
    """

    def __init__(
        self, objective: Objective, parameters: list[Value], optimizer: Optimizer, engine: str,
        batch_size: int | None, rng: Any,
    ) -> None:  # fmt: skip
        self.objective, self.optimizer, self.engine = objective, optimizer, engine
        self.history = History()
        self.count = len(objective.data[0])
        self.size = min(batch_size or self.count, self.count)
        self.shuffler = np.random.default_rng(rng.getrandbits(64)) if self.size < self.count else None
        self.steps_per_epoch = math.ceil(self.count / self.size)
        self.current = self._new_epoch(0)
        self.start: Checkpoint | None = None
        self.last_good: StepState | None = None
        self.weights = Weights(optimizer.parameters, parameters)
        self._prepare(self.weights)
        self.history.add_snapshot(0, self.weights.snapshot())

    @property
    def epochs(self) -> int:
        return self.current.finished

    def _prepare(self, weights: Weights) -> None:
        """Check the model and choose an engine, for the current code and settings."""
        objective, history = self.objective, self.history
        self.checks = ParameterChecks(objective.model, objective.criterion.loss, weights.in_model, self.optimizer)
        runner = objective.prepare(weights.trained, self.engine, self.checks).runner
        history.engine = "batched" if runner.replay else "scalar"
        history.reason = runner.reason
        if weights.in_model != self.weights.in_model:  # the recorded vectors are for other parameters
            history.snapshots, history.path = {self.epochs: weights.snapshot()}, []
        if (weights.in_model, weights.trained) != (self.weights.in_model, self.weights.trained):
            self.last_good = self.start = None
        self.weights, self.prepared_for = weights, self.optimizer
        self.max_path_length = max_path_length(len(weights.in_model))
        self.is_stale = False

    def run(self, work: Callable[[], None]) -> None:
        """Call `work`, which takes steps. However it ends, the Values and the History are then up to date."""
        try:
            self.resume()
            work()
            self._pause()
        except BaseException:  # not `finally`, because Ctrl-C may come during the pause itself
            self.is_stale = True  # the engine may have been stopped halfway through making its plan
            self._pause()
            raise

    def resume(self) -> None:
        """Get ready to take steps. Prepare again if the model, the loss or the optimizer has changed."""
        optimizer, objective, runner = self.optimizer, self.objective, self.objective.runner
        is_stale = self.is_stale or optimizer is not self.prepared_for
        if optimizer is self.prepared_for and optimizer.parameters != self.weights.trained:
            if optimizer.state is not None:
                raise ValueError(
                    "the optimizer's parameters have changed, and its state is for the old ones. Make a new optimizer"
                )
            is_stale = True
        if runner.replay or runner.analysis.is_complete:
            is_stale = is_stale or not runner.is_current()
        else:  # row by row, every change to the code is seen anyway
            is_stale = is_stale or list(objective.model.parameters()) != self.weights.in_model
        if is_stale:
            self._prepare(Weights(optimizer.parameters, objective.model.parameters()))
        if objective.runner.replay and not self._optimizer_sees_values():
            self.weights.move_to_array()
        if not self.epochs and not self.current.results:
            self.history.add_snapshot(0, self.weights.snapshot())

    def _optimizer_sees_values(self) -> bool:
        """Whether a user's optimizer or learning rate schedule may read the weights from the Values."""
        if type(self.optimizer) not in (SGD, Adam):
            return True
        if not callable(self.optimizer.lr):
            return False
        analysis = Analysis([self.optimizer.lr], [])
        return bool(analysis.values) or not analysis.is_complete

    def _pause(self) -> None:
        if not self.current.results:
            self.history.add_snapshot(self.epochs, self.weights.snapshot())
        self.weights.write_back()

    def _new_epoch(self, finished: int) -> Epoch:
        if self.shuffler is None:
            return Epoch(finished, None, None, [])
        state = self.shuffler.bit_generator.state
        return Epoch(finished, self.shuffler.permutation(self.count), state, [])

    def next_batch(self) -> Rows | None:
        """The rows of the next step, or None for all."""
        order, start = self.current.order, len(self.current.results) * self.size
        return None if order is None else order[start : start + self.size]

    def epoch(self) -> None:
        """Step to the end of this epoch."""
        for _ in range(self.steps_per_epoch - len(self.current.results)):
            self.step()

    def step(self) -> None:
        """Update the weights, and record the epoch if this ends it. An error or Ctrl-C undoes the step."""
        optimizer, epoch, before = self.optimizer, self.current, self.checkpoint()
        attributes = _copy_attributes(optimizer) if hasattr(optimizer, "__dict__") else None
        self.start = self.start or before
        try:
            result = self.objective(self.weights.theta, self.next_batch(), gradient=True)
            self.last_good = before.step_state
            self._update(result.gradient)
            epoch.results.append((result.mean, result.outputs))
            if len(epoch.results) == self.steps_per_epoch:
                self._end_epoch()
        except BaseException as error:
            # Some rows may show a Mismatch only in the first or second epoch. Then all the steps are undone.
            undo_all = isinstance(error, Mismatch) and self.epochs < 2
            self.return_to(self.start if undo_all else before)
            if attributes is not None:
                vars(optimizer).clear()
                vars(optimizer).update(attributes)
            raise

    def _update(self, gradient: Array) -> None:
        optimizer, weights, history = self.optimizer, self.weights, self.history
        vector = weights.vector() if len(history.path) < self.max_path_length else None
        if type(optimizer).step is not Optimizer.step:
            for parameter, derivative in zip(optimizer.parameters, gradient.tolist()):
                parameter.grad = derivative
            optimizer.step()
        else:
            theta, state = optimizer.propose(weights.get(), gradient)  # a user's rule gets a new array, and may edit it
            weights.set(theta)
            optimizer.state, optimizer.steps = state, optimizer.steps + 1
        if vector is not None:
            history.path.append((self.current.finished, vector, weights.vector()))
        if self.checks.latest:
            self.checks.step_taken()

    def _end_epoch(self) -> None:
        objective, history = self.objective, self.history
        finished, order, _, results = self.current
        self.checks.check_epoch()
        history.loss.append(sum([mean * (outputs.shape[1] / self.count) for mean, outputs in results]))
        if objective.criterion.classifies:
            outputs, Y = results[0][1], objective.data[1]
            if order is not None:
                outputs, Y = np.concatenate([outputs for _, outputs in results], axis=1), Y[order]
            history.accuracy.append(objective.accuracy(outputs, Y))
        if objective.held_out:
            result = objective.runner.run(self.weights.theta, objective.held_out)
            history.validation_loss.append(result.mean)
            if objective.criterion.classifies:
                history.validation_accuracy.append(objective.accuracy(result.outputs, objective.held_out[1]))
        if objective.settings != next(reversed(history.settings.values()), None):
            history.settings[finished] = objective.settings
        if history.wants_snapshot(finished + 1):
            history.add_snapshot(finished + 1, self.weights.snapshot())
        self.current = self._new_epoch(finished + 1)

    def checkpoint(self) -> Checkpoint:
        step_state = self.weights.get(), self.optimizer.state, self.optimizer.steps
        return Checkpoint(step_state, self.current, len(self.current.results), len(self.history.path))

    def jump_to(self, step_state: StepState, shuffler_state: Any) -> None:
        """Go to an earlier or a later step, given the `shuffler_state` of its epoch. The History is emptied."""
        finished, steps_into_epoch = divmod(step_state[2], self.steps_per_epoch)
        self.return_to(Checkpoint(step_state, Epoch(finished, None, shuffler_state, []), 0, 0))
        self.last_good = self.start = None
        self.history.forget_after(0)
        if self.current.order is not None and steps_into_epoch:  # measure the epoch's earlier batches again
            result = self.objective(self.weights.theta, self.current.order[: steps_into_epoch * self.size])
            for outputs in np.split(result.outputs, steps_into_epoch, axis=1):
                self.current.results.append((result.mean, outputs))

    def return_to(self, checkpoint: Checkpoint) -> None:
        step_state, epoch, steps_into_epoch, path_length = checkpoint
        self._set_step_state(step_state)
        if self.shuffler:  # so that it draws this epoch's order again, and then those of the later ones
            self.shuffler.bit_generator.state = epoch.shuffler_state
        self.current = self._new_epoch(epoch.finished)._replace(results=epoch.results[:steps_into_epoch])
        self.history.forget_after(epoch.finished, path_length)

    def _set_step_state(self, step_state: StepState) -> None:
        theta, optimizer_state, steps = step_state
        self.weights.set(theta)
        self.optimizer.state, self.optimizer.steps = optimizer_state, steps

    def step_back(self) -> bool:
        """Return to the last weights whose loss was finite, if there are any."""
        if self.last_good:
            self._set_step_state(self.last_good)
        return self.last_good is not None

    def final_loss(self) -> float | None:
        """The loss after the last step, which may have overflowed. It is None for code that may have side effects."""
        runner = self.objective.runner
        return self.objective(self.weights.theta).mean if runner.replay or runner.is_current() else None


def _copy_attributes(optimizer: Optimizer) -> dict[str, Any]:
    """A copy of the attributes that a user's subclass adds, which its step may change."""
    return {name: copy.copy(x) if isinstance(x, list | dict | np.ndarray) else x for name, x in vars(optimizer).items()}
