"""The last frames of "Follow it": the batch's gradient for one weight, and the optimizer's step, with every number."""

from __future__ import annotations

import copy
import math
from functools import partial
from typing import Any

from autograd._display.equations import ColouredTerm, EquationTerms, product, prose, separated, typeset
from autograd._display.notation import Formula, Notation
from autograd._graph.nodes import nodes_behind
from autograd.calculus import grad
from autograd.engine import Value
from autograd.stepping.scene import Frame
from nn import losses
from nn.optim import Adam
from nn.playground.run.experiment import Experiment
from nn.playground.settings.schema import counted

DIGITS, FINE_DIGITS = 3, 6  # a step changes only the later digits of a weight
SMALL_BATCH, FIRST_TERMS = 20, 4  # a small batch shows all its terms, and a larger one shows the first few
PENALTIES = {"L1": losses.l1, "L2": losses.l2}


class Update:
    def __init__(self, experiment: Experiment, row: int, k: int, name: str) -> None:
        self.experiment, self.row, self.name, self.w = experiment, row, name, experiment.parameters[k]
        trainer = experiment.trainer
        batch = trainer.descent.next_batch()
        rows = experiment.prepared.training if batch is None else experiment.prepared.training[batch]
        self.rows = rows.tolist()
        shown = sorted(self.rows, key=lambda other: other != row)  # the selected row comes first
        if len(shown) > SMALL_BATCH:
            shown = shown[:FIRST_TERMS]
        self.slopes = [(other, self._slope(other)) for other in shown]
        self.mean = experiment.mean_loss(experiment.theta, batch, gradient=True).gradient[k]
        gradient = trainer.descent.objective(experiment.theta, batch, gradient=True).gradient
        self.gradient = float(gradient[k])
        self.after = float(trainer.optimizer.propose(experiment.theta, gradient)[0][k])
        self.strengths = {name: x for name, x in (("L1", trainer.l1), ("L2", trainer.l2)) if x}
        self.is_penalised = bool(self.strengths) and self.w in losses.weights_of(experiment.model)
        self.rule = RuleGraph(trainer.optimizer, k, self.w.data, self.gradient)

    def _slope(self, row: int) -> float:
        prepared, loss = self.experiment.prepared, losses.LOSSES[self.experiment.record.settings.loss]
        return float(grad(loss(self.experiment.model(prepared.X[row]), prepared.y[row].item()), self.w))

    def frames(self) -> list[Frame]:
        count = counted(len(self.rows), "point")
        if self.row in self.rows:
            where = f"The first term is point {self.row}'s."
        elif self.row in self.experiment.prepared.test:
            where = f"Point {self.row} is held back for testing, so its gradient is never used."
        else:
            where = f"Point {self.row} is not in this batch. Its turn comes once in each epoch."
        if self.strengths and not self.is_penalised:
            where += " A bias has no penalty."
        frames = [Frame(f"The mean over the next batch, of {count}", [*typeset(self._mean, DIGITS), prose(where)])]
        if self.is_penalised:
            frames.append(Frame("The penalty adds to the gradient", typeset(self._penalty, FINE_DIGITS)))
        for title, nodes in self.rule.stages:
            frames.append(Frame(title, typeset(partial(self.rule.equations, nodes), FINE_DIGITS)))
        lines = typeset(partial(self.rule.equations, [self.rule.step]), FINE_DIGITS)
        lines += typeset(self._update, FINE_DIGITS)
        if self.rule.step.data and self.after == self.w.data:
            lines.append(prose("The step is too small to change a float of this size."))
        return [*frames, Frame("The update", lines)]

    def _mean(self, n: Notation) -> list[EquationTerms]:
        share = n.quotient(n.number(1), Formula(str(len(self.rows)))).text
        terms: list[EquationTerms] = []
        for row, slope in self.slopes:
            terms.append([ColouredTerm(n.factor(slope), "carried" if row == self.row else "")])
        if len(self.rows) > len(self.slopes):
            terms.append([n.dots])
        name = ColouredTerm(n.word("mean" if self.is_penalised else "g"), "total")
        total = product(n, share, n.factor(self.mean * len(self.rows)))
        result = ColouredTerm(n.numeral(self.mean), "total")
        return [
            [name, "=", share, n.word("Σ"), n.derivative("L", self.name)],
            ["=", share, "(", *separated("+", terms), ")", "=", *total, "=", result],
        ]

    def _penalty(self, n: Notation) -> list[EquationTerms]:
        w = n.name(self.name)
        formulas = {"L1": n.apply("sign", w).text, "L2": n.product(n.number(2), w).text}
        named: list[EquationTerms] = [[n.word("mean")]]
        numbers: list[EquationTerms] = [[n.numeral(self.mean)]]
        for name, strength in self.strengths.items():
            slope = float(grad(PENALTIES[name]([self.w]), self.w))
            named.append(product(n, n.word(name), formulas[name]))
            numbers.append(product(n, n.numeral(strength), n.factor(slope)))
        return [
            [ColouredTerm(n.word("g"), "total"), "=", *separated("+", named)],
            ["=", *separated("+", numbers), "=", ColouredTerm(n.numeral(self.gradient), "total")],
        ]

    def _update(self, n: Notation) -> list[EquationTerms]:
        w, step, fine = n.name(self.name).text, self.rule.step.data, n
        if step and self.w.data:  # enough digits to show the first two of the step
            needed = 2 + math.ceil(math.log10(abs(self.w.data)) - math.log10(abs(step)))
            fine = n.changed(digits=min(max(n.digits, needed), 17))
        numbers = [fine.numeral(self.w.data), n.minus, ColouredTerm(n.factor(step), "total")]
        result = ColouredTerm(fine.numeral(self.after), "carried")
        return [[w, n.word("←"), w, n.minus, n.word("step"), "=", *numbers, "=", result]]


class RuleGraph:
    """The graph that the optimizer's own `rule` builds when it is given Values for one weight, in place of arrays.

    The formulas and the numbers are both read from this graph, so they cannot differ from what the optimizer does.
    """

    def __init__(self, optimizer: Any, k: int, weight: float, gradient: float) -> None:
        self.names: dict[Value, str] = {}
        self.stages: list[tuple[str, list[Value]]] = []  # a title, and the nodes that are worked out under it
        traced, g, lr = copy.copy(optimizer), self._leaf("g", gradient), self._leaf("lr", optimizer.rate())
        if isinstance(optimizer, Adam):
            before = [part[k] for part in optimizer.state] if optimizer.state else [0.0, 0.0]
            traced.state = self._leaf("m", before[0]), self._leaf("v", before[1])
            traced.betas = self._leaf("β₁", optimizer.betas[0]), self._leaf("β₂", optimizer.betas[1])
            traced.eps = self._leaf("ε", optimizer.eps)
        elif optimizer.momentum:
            traced.state = self._leaf("v", 0.0 if optimizer.state is None else optimizer.state[k])
        result, state = traced.rule(Value(weight), g, lr)
        self.step = result.inputs[1]  # every rule ends with theta - step
        self.names[self.step] = "step"
        if isinstance(optimizer, Adam):
            corrected = [node for part in state for node in nodes_behind([result]) if part in node.inputs]
            self.names |= dict(zip([*state, *corrected], ["m", "v", "m̂", "v̂"]))
            self.stages = [
                ("Adam's running means of the gradient and of its square", list(state)),
                (f"Both began at 0, so correct them for step {optimizer.steps + 1:,}", corrected),
            ]
        elif optimizer.momentum:
            self.names[state] = "v"
            self.stages = [("The velocity", [state])]

    def _leaf(self, name: str, number: float) -> Value:
        leaf = Value(float(number))
        self.names[leaf] = name
        return leaf

    def equations(self, nodes: list[Value], n: Notation) -> list[EquationTerms]:
        """For each node: its formula, the same with numbers, and its value."""
        symbols = {node: n.name(name) for node, name in self.names.items()}
        numbers = {node: n.number(node.data) for node in self.names}
        lines: list[EquationTerms] = []
        for node in nodes:
            name, value = ColouredTerm(symbols[node].text, "total"), ColouredTerm(n.numeral(node.data), "total")
            sign = n.word("←") if self.names[node] in ("m", "v") else "="
            formula, with_numbers = (n.write_operation(node, known).text for known in (symbols, numbers))
            lines.append([name, sign, formula, "=", with_numbers, "=", value])
        return lines
