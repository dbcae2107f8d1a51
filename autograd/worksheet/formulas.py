"""Mark an answer that is a formula, by evaluating it at several sets of inputs. There is no computer algebra."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from autograd._core.arrays import Array
from autograd._display.notation import MOST_TERMS, Notation
from autograd._graph import expressions
from autograd._graph.nodes import between
from autograd.engine import Value, sweep
from autograd.worksheet.answers import after_equals
from autograd.worksheet.diagnosis import told
from autograd.worksheet.hidden_slips import CarriedSlips
from autograd.worksheet.marks import FOLLOWS, RIGHT, Mark
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity
from autograd.worksheet.skills import Evidence
from autograd.worksheet.slips import Slip
from autograd.worksheet.working import Step, Working

POINTS = 32  # sets of inputs. With signs at random, they fall on both sides of each kink
SLIP_POINTS = 4  # the first of them, at which the slips are worked out too
MOST_TRIES = 400  # a set of inputs is dropped if the formula has no value there
MAX_QUESTIONS = 12
CLOSE, TINY = 1e-6, 1e-12  # two values agree within this share, or this distance
ROUGH, ROUNDED = 1e-3, r"\.[0-9]{3}"  # or within this share, where a number such as 0.333 may stand for 1/3
ONLY_A_NUMBER = "Write a formula in the sheet's names, and not a number."


class FormulaKey:
    """`values` has an array for each name: its number at each set of inputs."""

    def __init__(self, problem: Problem, steps: Mapping[Quantity, Step]) -> None:
        if len(problem.questions) > MAX_QUESTIONS:
            raise ValueError(f"a sheet takes up to {MAX_QUESTIONS} formulas, and this has more. List fewer in ask=")
        for quantity in steps:
            if quantity.kind == VALUE:
                raise ValueError(
                    f"the formula for {problem.names[quantity]} is printed on the sheet. Ask for gradients"
                )
            if quantity.kind == GRADIENT and len(problem.users[quantity.node]) > MOST_TERMS:
                raise ValueError(f"the formula for {problem.names[quantity]} has over {MOST_TERMS} terms. Ask for less")
        self.problem, self.steps = problem, steps
        self.has_rounded = any(re.search(ROUNDED, str(x.data)) for x in problem.order if x.role == "constant")

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "_carried"}  # its slips hold lambdas

    @cached_property
    def points(self) -> list[dict[Quantity, float]]:
        """Some stay near the sheet's own numbers, where the formula has a value and its gradient is not 0."""
        rng, points = random.Random(0), list[dict[Quantity, float]]()
        leaves = [node for node in self.problem.order if node.op is None and node.role != "constant"]
        for tries in range(MOST_TRIES):
            inputs = {leaf: rng.uniform(0.3, 1.6) * rng.choice([1, -1]) for leaf in leaves}
            if tries % 8 == 0:
                spread = rng.choice([0.3, 0.03])
                inputs = {leaf: leaf.data + spread * x * (abs(leaf.data) or 1) for leaf, x in inputs.items()}
            with suppress(ArithmeticError, ValueError):
                points.append(self._numbers_at(inputs))
            if len(points) == POINTS:
                break
        if len(points) < SLIP_POINTS:
            raise ValueError("this formula has a value at too few inputs for answers to be compared. Choose others")
        return points

    def _numbers_at(self, inputs: dict[Value, float]) -> dict[Quantity, float]:
        copies: dict[Value, Value] = {}
        for node in self.problem.order:
            if node.op:
                copies[node] = node.op.apply(*(copies[x] for x in node.inputs))
            else:
                copies[node] = Value(inputs[node]) if node in inputs else node
        gradients, numbers = sweep(list(copies.values())), {}
        for quantity in self.problem.names:
            copy = copies.get(quantity.node, quantity.node)
            value, gradient = copy.data, gradients.get(copy, 0.0)
            updated = value - (self.problem.lr or 0) * gradient
            numbers[quantity] = {VALUE: value, GRADIENT: gradient, UPDATE: updated}[quantity.kind]
        return numbers

    @cached_property
    def values(self) -> dict[Quantity, Array]:
        return {q: np.array([point[q] for point in self.points]) for q in self.problem.names}

    @cached_property
    def patterns(self) -> dict[Quantity, str]:
        """How each name may be typed. A δ may also be typed as ∂L/∂z."""
        n, problem, patterns = Notation(), self.problem, {}
        for quantity in (q for q in problem.names if q.kind != UPDATE):
            names = {problem.symbol(n, quantity)}
            if quantity.kind == GRADIENT:
                names.add(problem.derivative(n, quantity.node))
            patterns[quantity] = f"(?:{'|'.join(map(expressions.pattern_for, sorted(names)))})"
        return patterns

    def usable(self, wanted: Quantity) -> list[Quantity]:
        """The names that an answer may use: not the asked one, nor any that is found from it."""
        later = set(between([wanted.node], self.problem.root))
        return [q for q in self.patterns if q.kind == VALUE or (q.node in later and q != wanted)]

    def evaluate(self, wanted: Quantity, text: str) -> Any:
        """An array, or a float if the text has no names, or NaN if it has no value. It may raise Unreadable."""
        names: dict[str, Any] = dict.fromkeys(self.patterns.values())
        names |= {self.patterns[quantity]: self.values[quantity] for quantity in self.usable(wanted)}
        try:
            return expressions.evaluate(after_equals(text), names)
        except expressions.Unreadable:
            raise
        except (ArithmeticError, ValueError):
            return np.full(len(self.points), np.nan)

    def start(self, wanted: Quantity) -> Array:
        """What an answer is measured from: 0, or the old weight, since a new one is judged by its change."""
        return self.values[Quantity(VALUE, wanted.node)] if wanted.kind == UPDATE else np.zeros(len(self.points))

    def agrees(self, wanted: Quantity, values: Any, expected: Any, text: str = "") -> Any:
        """Whether the values of a text are those expected, at as many of the points as those cover."""
        count, share = np.shape(expected)[-1], ROUGH if self.has_rounded or re.search(ROUNDED, text) else CLOSE
        with np.errstate(all="ignore"):
            gaps = share * abs(expected - self.start(wanted)[:count]) + TINY
            return (abs(np.resize(values, count) - expected) <= gaps).all(axis=-1)

    @cached_property
    def _carried(self) -> list[CarriedSlips]:
        return [CarriedSlips(self.problem, self.steps, point, ()) for point in self.points[:SLIP_POINTS]]

    def slips(self, wanted: Quantity) -> list[tuple[list[float], list[Slip]]]:
        """Each wrong formula's values at the first few points, with the slips that lead to it, commonest first."""
        table = np.transpose([own.results[wanted] for own in self._carried])
        found: dict[tuple[float, ...], list[Any]] = {}
        is_wrong = np.isfinite(table).all(axis=1) & table.any(axis=1) & ~self.agrees(wanted, self.values[wanted], table)
        for k in np.flatnonzero(is_wrong):
            found.setdefault(tuple(float(f"{x:.10g}") for x in table[k]), []).append(k)
        return [(table[fitting[0]].tolist(), self._carried[0].slips(fitting, wanted)) for fitting in found.values()]

    def mark(
        self, quantity: Quantity, answer: Any, wrong: Mark, mistakes: dict[Quantity, Array]
    ) -> tuple[Mark, Evidence]:
        """A name stands for its right value, and a wrong formula that is written out follows.

        `wrong` is the Mark so far. `mistakes` has the values of the student's wrong formulas, and may gain this one's.
        """
        tested = set(wrong.skills)
        lost = Evidence(tested, tested, is_mistake=True)
        try:
            values = self.evaluate(quantity, str(answer))
        except expressions.Unreadable as error:
            return replace(wrong, advice=str(error), is_unreadable=True), lost
        agrees = partial(self.agrees, quantity, values, text=str(answer))
        if agrees(self.values[quantity]):
            return replace(wrong, verdict=RIGHT), Evidence(tested)
        if np.ndim(values) == 0:
            return replace(wrong, advice=ONLY_A_NUMBER), lost
        causes = self._causes(quantity, agrees, mistakes) if (values != self.start(quantity)).any() else ""
        mistakes[quantity] = values
        if causes:
            return replace(wrong, verdict=FOLLOWS, advice=f"This follows from your {causes}."), Evidence(tested)
        slips = next((own for expected, own in self.slips(quantity) if agrees(expected)), [])
        names, advice = told(slips)
        return replace(wrong, slips=names, advice=advice), lost

    def _causes(self, quantity: Quantity, agrees: Callable[[Array], Any], mistakes: dict[Quantity, Array]) -> str:
        """The student's wrong formulas, if the right step leads from them to this one."""
        known = {q: x for q, x in self.problem.numbers.items() if q.kind == VALUE or q in self.problem.blank}
        working = Working(self.problem, quantity, known)
        if not agrees(np.resize(working.at(self.values | mistakes), len(self.points))):
            return ""
        return " and ".join(self.problem.names[q] for q in mistakes if q in working.uses)
