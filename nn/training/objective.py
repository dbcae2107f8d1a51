"""The quantity that training minimises: mean loss + l1·Σ|w| + l2·Σw²."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from autograd._core import arguments
from autograd._core.arrays import Array, Rows
from autograd._graph import node_data
from autograd.batching.row_by_row import Result, SlowRunMessage
from autograd.batching.runner import Runner
from autograd.batching.tracing import outputs_of
from autograd.engine import Value, absolute, multiply
from nn import losses
from nn._model.module import Module
from nn._model.shapes import examples_for
from nn.training.criterion import Criterion, Mismatch
from nn.training.history import RiskSettings
from nn.training.parameter_checks import ParameterChecks

Tables = tuple[Array, Array]


class Objective:
    """A model's risk on some data. Creating it checks the data. Call `prepare` before computing the risk."""

    def __init__(
        self, model: Module, X: Any, y: Any, loss: losses.Loss, l1: float = 0, l2: float = 0, validation: Any = None
    ) -> None:
        if not isinstance(model, Module):
            given = f"the class {model.__name__}" if isinstance(model, type) else type(model).__name__
            raise TypeError(f"the first argument must be a model, such as nn.MLP(2, [8, 1]), got {given}")
        self.model, self.criterion = model, Criterion(loss, fast=True)
        self.set_penalties(l1, l2)
        self.data = examples_for(model, X, y)
        self.held_out = None if validation is None else self._validation_tables(validation)
        self.output_count = 0  # not known until the model has run
        self._message = SlowRunMessage()

    def set_penalties(self, l1: float, l2: float) -> None:
        l1, l2 = arguments.number(l1), arguments.number(l2)
        if l1 < 0 or l2 < 0:
            raise ValueError(f"a penalty cannot be negative, got l1={l1:g} and l2={l2:g}")
        self.settings = RiskSettings(self.criterion.name or self.criterion.loss, l1, l2)

    def prepare(
        self, parameters: list[Value], engine: str = "auto", checks: ParameterChecks | None = None
    ) -> Objective:
        """Make the risk a function of these parameters, and choose an engine. Call it again if the code changes."""
        self.checks = checks
        self._penalty: Penalty | None = None  # made when it is first needed
        # A weak reference, or the two would hold each other, and keep the model and the data in memory after the run.
        objective: Any = weakref.proxy(self)
        row = partial(type(self)._row, objective)  # noqa: SLF001
        self.runner = Runner(row, [self.model, self.criterion.loss], parameters, engine, message=self._message)
        if checks:
            checks.begin(self.runner.analysis)
        self.runner.batch(self.data, fatal=(Mismatch,))
        return self

    def __call__(self, theta: Array | None = None, rows: Rows | None = None, gradient: bool = False) -> Result:
        """The mean and its gradient include the penalties. The outputs of each row do not."""
        result = self.runner.run(theta, self.data, rows, gradient)
        _, l1, l2 = self.settings
        if not (l1 or l2):
            return result
        if self._penalty is None:
            self._penalty = Penalty(self.model, self.runner.parameters)
        elif not self.runner.replay:  # a batched run is prepared again if a fixed weight changes, and this one is not
            self._penalty.read_fixed()
        theta = np.array(node_data.read(self.runner.parameters)) if theta is None else theta
        mean = result.mean + self._penalty(theta, l1, l2, result.gradient if gradient else None)
        if not math.isfinite(mean):
            raise OverflowError("the loss with its penalty is too large for a float")
        return Result(mean, result.gradient, result.outputs)

    def accuracy(self, outputs: Array, Y: Array) -> float:
        """`outputs` are those of a Result, for the rows whose targets are Y."""
        return self.criterion.accuracy(outputs[1:], Y)

    def _row(self, x: Any, targets: Any) -> list[Value]:
        """One row's loss, and then a classifier's outputs."""
        outputs = outputs_of(self.model(x))
        if len(outputs) != self.output_count:
            self.criterion.check_labels("y", self.data[1], outputs)
            if self.held_out:
                self.criterion.check_labels("validation y", self.held_out[1], outputs)
            self.output_count = len(outputs)
        loss = self.criterion(outputs, targets.tolist())
        if self.checks:
            self.checks.check(outputs, loss, wants_scores=self.criterion.is_multiclass)
        return [loss, *outputs] if self.criterion.classifies else [loss]

    def _validation_tables(self, validation: Any) -> Tables:
        if not (isinstance(validation, tuple | list) and len(validation) == 2):
            raise ValueError("validation must be a pair (X, y)")
        tables = examples_for(self.model, validation[0], validation[1], prefix="validation ")
        for name, ours, theirs in zip("Xy", self.data, tables):
            if ours.shape[1] != theirs.shape[1]:
                raise ValueError(f"validation {name} has {theirs.shape[1]} column(s), and {name} has {ours.shape[1]}")
        return tables


# ---- The penalties of `losses.l1` and `losses.l2`, on a whole parameter vector at once.
# They are the same for every row, so they are kept out of the row's graph. Their slopes are the Ops' own partials.


class Penalty:
    """l1·Σ|w| + l2·Σw² over a model's weights, as a function of the numbers of `parameters`."""

    def __init__(self, model: Module, parameters: Sequence[Value]) -> None:
        weights, varied = losses.weights_of(model), set(parameters)
        self.is_weight = np.fromiter(map(set(weights).__contains__, parameters), float)  # 1 or 0 for each parameter
        self.fixed = [w for w in weights if w not in varied]
        self.read_fixed()

    @np.errstate(all="ignore")
    def read_fixed(self) -> None:
        """Measure the weights that are not among the parameters, such as those of a frozen layer."""
        w = np.array(node_data.read(self.fixed))
        self.fixed_sizes, self.fixed_squares = np.abs(w).sum(), np.square(w).sum()

    @np.errstate(all="ignore")
    def __call__(self, theta: Array, l1: float, l2: float, gradient: Array | None = None) -> float:
        """The penalty at `theta`. Its gradient is added to `gradient`, if that is given. Either may overflow."""
        w, penalty = theta * self.is_weight, 0.0
        if l1:
            sizes = absolute.vectorized(w)
            penalty += l1 * (sizes.sum() + self.fixed_sizes)
            if gradient is not None:
                gradient += l1 * absolute.partials[0](w, sizes)
        if l2:
            penalty += l2 * (np.einsum("i,i->", w, w) + self.fixed_squares)
            if gradient is not None:
                gradient += 2 * l2 * multiply.partials[0](w, w, None)  # w is both of the factors
        return float(penalty)
