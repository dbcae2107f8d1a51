"""The quantity that training minimises: mean loss + l1·Σ|w| + l2·Σw²."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograd import checks
from autograd.batching import TraceError, tracing
from autograd.batching.runners import Replay, Result, RowByRow, Rows, numbers_of
from autograd.batching.tables import Array
from autograd.engine import Value
from nn import engines, losses
from nn.base import Module
from nn.criterion import Criterion, Loss


class Objective:
    """A model's risk on some data, as a function of the numbers `theta` of the chosen parameters."""

    def __init__(
        self, model: Module, parameters: list[Value], X: Any, y: Any, loss: Loss,
        l1: float = 0, l2: float = 0, engine: str = "auto",
    ) -> None:  # fmt: skip
        self.model, self.parameters, self.engine = model, parameters, engine
        self.penalties = [
            (strength, f) for strength, f in [(l1, losses.l1), (l2, losses.l2)] if checks.number(strength)
        ]
        if l1 < 0 or l2 < 0:
            raise ValueError(f"a penalty cannot be negative, got l1={l1} and l2={l2}")
        self.weights = losses.weights_of(model) if self.penalties else []
        self.data = engines.examples_for(model, X, y)
        with tracing.naming_row(0):
            outputs = tracing.outputs_of(model(self.data[0][0].copy()))
        self.nout = len(outputs)
        self.criterion = Criterion(loss, outputs, self.data[1][0].tolist())
        self.criterion.check_labels("y", self.data[1], self.nout)
        self.runner: engines.Runner | None = None
        self.retrace()

    def other_data(self, X: Any, y: Any, prefix: str) -> list[Array]:
        tables = engines.examples_for(self.model, X, y, prefix)
        for name, ours, theirs in zip("Xy", self.data, tables):
            if ours.shape[1] != theirs.shape[1]:
                raise ValueError(f"{prefix}{name} has {theirs.shape[1]} column(s), and {name} has {ours.shape[1]}")
        self.criterion.check_labels(f"{prefix}y", tables[1], self.nout)
        return tables

    def row(self, x: Any, targets: Any) -> list[Value]:
        """One row's loss with the penalties, and then the outputs if they are needed for accuracy."""
        outputs = tracing.outputs_of(self.model(x))
        loss = self.criterion(outputs, targets.tolist())
        for strength, penalty in self.penalties:
            loss = loss + strength * penalty(self.weights)
        return [loss, *outputs] if self.criterion.classifies else [loss]

    def retrace(self) -> None:
        """Choose the engine. Call it again whenever code that the model or loss depends on may have changed."""
        first, self.runner = (
            self.runner is None,
            engines.runner(self.row, self.parameters, self.data, self.engine, self.runner),
        )
        if first and self.criterion.is_custom and isinstance(self.runner, Replay) and not self._agrees(self.runner):
            if self.engine == "batched":
                raise TraceError('this loss treats a traced target differently from a number: use engine="scalar"')
            self.engine, self.runner = "scalar", RowByRow(self.row, self.parameters)

    @property
    def engine_in_use(self) -> str:
        return "batched" if isinstance(self.runner, Replay) else "scalar"

    def _agrees(self, replay: Replay) -> bool:
        """Tracing cannot see a loss that looks its target up, as in class_weight.get(target, 1). So try some rows."""
        rows, theta = np.unique(self.data[1], axis=0, return_index=True)[1][:32], numbers_of(self.parameters)
        try:
            scalar = RowByRow(self.row, self.parameters).run(theta, self.data, rows)
        except AttributeError:  # it calls a method of Value on its data, so it runs only when traced
            return True
        return np.allclose(replay.run(theta, self.data, rows).outputs[0], scalar.outputs[0], rtol=1e-9, atol=1e-12)

    def __call__(self, theta: Array, data: list[Array], rows: Rows | None = None, gradient: bool = False) -> Result:
        assert self.runner is not None
        return self.runner.run(theta, data, rows, gradient)

    def correct(self, result: Result, data: list[Array], rows: Rows | None = None) -> float:
        return self.criterion.correct(result.outputs[1:], data[1] if rows is None else data[1][rows])
