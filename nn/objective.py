"""The quantity that training minimises: mean loss + l1·Σ|w| + l2·Σw²."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograd import checks
from autograd.batching import TraceError, tracing
from autograd.batching.runners import Replay, Result, RowByRow, Rows, numbers_of
from autograd.batching.tables import Array
from autograd.engine import Value, topological_order
from nn import engines, losses
from nn.base import Module, contents
from nn.criterion import Criterion, Loss
from nn.modules import Neuron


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

    def check_trainable(self) -> None:
        """Refuse a model or a loss on which training would run, but leave weights where they are."""
        held = list(contents(self.model, own_lists=False))
        if any(isinstance(part, Neuron) and not all(isinstance(w, Value) for w in part.w) for part in held):
            raise ValueError("a neuron has a plain number for a weight. Set one with neuron.w[i].data = ...")
        parameters, computed = set(self.parameters), {x for x in held if isinstance(x, Value) and x.op}
        some_loss = False
        for row, (x, targets) in enumerate(zip(*self.data)):
            with tracing.naming_row(row):
                loss = self.criterion(tracing.outputs_of(self.model(x.copy())), targets.tolist())
            graph = topological_order(loss)
            if not computed.isdisjoint(graph):
                raise ValueError(
                    "the model stores a computed Value, which cannot be trained. Make it a leaf: .detach()"
                )
            if not parameters.isdisjoint(graph):
                return
            some_loss |= loss.data != 0
        if some_loss:
            raise ValueError("the loss depends on no parameter. Reading .data cuts the graph: compute with the Values")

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
        check = self.runner is None and self.criterion.is_custom
        stock = not self.criterion.is_custom and engines.is_stock(self.model)
        self.runner = engines.runner(self.row, self.parameters, self.data, self.engine, stock, self.runner)
        if check and isinstance(self.runner, Replay) and not self._agrees(self.runner):
            if self.engine == "batched":
                raise TraceError('this loss treats a traced target differently from a number: use engine="scalar"')
            self.engine, self.runner = "scalar", RowByRow(self.row, self.parameters)

    @property
    def engine_in_use(self) -> str:
        return "batched" if isinstance(self.runner, Replay) else "scalar"

    def _agrees(self, replay: Replay) -> bool:
        """Tracing cannot see a loss that asks for its target's type, as isinstance does. So try some rows."""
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
