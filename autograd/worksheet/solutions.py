"""The rule for each question, and the step worked out. Both are printed from the question's own working."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

from autograd._display.equations import ColouredTerm, EquationTerms, separated
from autograd._display.notation import Formula, Notation, UnicodeNotation
from autograd._graph.nodes import size_written_out
from autograd._graph.tidy import tidy
from autograd.engine import Value, sigmoid, topological_order
from autograd.functions import total_op
from autograd.worksheet.problem import GRADIENT, VALUE, Problem, Quantity
from autograd.worksheet.working import Working

LONGEST_FORMULA = 90  # characters. A longer answer keeps the names of the hidden gradients


class Solution:
    """How one step is worked from the right numbers before it."""

    def __init__(self, problem: Problem, wanted: Quantity) -> None:
        self.problem, self.wanted = problem, wanted
        self.working = Working(problem, wanted, problem.numbers)

    def rule(self, n: Notation) -> list[EquationTerms]:
        """Such as ∂L/∂w = ∂L/∂z·x."""
        return [separated("=", [[side] for side in self._sides(n)])]

    def worked(self, n: Notation) -> list[EquationTerms]:
        """Such as ∂L/∂w = ∂L/∂z·x = 12·2 = 24, or for a formula ∂L/∂w = ∂L/∂z·x = 2·z·x."""
        sides = self._sides(n)
        if self.problem.in_formulas:
            return [separated("=", [[side] for side in dict.fromkeys([*sides, self.formula(n)])])]
        numbers = dict.fromkeys([_in_full(n, self._tidy, {}), n.numeral(self.problem.numbers[self.wanted])])
        plain = [ColouredTerm(x, "plain") for x in numbers if x not in sides]
        return [separated("=", [[side] for side in (*sides, *plain)])]

    def formula(self, n: Notation) -> str:
        """The answer, in the values and the gradients that are asked before it."""
        names = self.problem.names
        errors = {q: n.difference(*(n.name(names[Quantity(VALUE, x)]) for x in at)) for q, at in self._errors.items()}
        return errors[self.wanted].text if self.wanted in errors else self._write(n, *self._expanded, errors)

    @cached_property
    def _errors(self) -> dict[Quantity, tuple[Value, Value]]:
        """a and t, for each δ that is just a − t because the slopes of a sigmoid and of its cross-entropy cancel."""
        problem, errors = self.problem, {}
        for a, t in problem.targets.items():
            delta = Quantity(GRADIENT, a.inputs[0])
            is_written_out = a.op is sigmoid and (delta in problem.hidden or delta == self.wanted)
            if is_written_out and isinstance(t, Value) and math.isclose(problem.numbers[delta], a.data - t.data or 1):
                errors[delta] = a, t
        return errors

    def _sides(self, n: Notation) -> list[str]:
        """The name and the rule. A hidden δ also says what it is."""
        problem, (kind, node) = self.problem, self.wanted
        sides = [problem.symbol(n, self.wanted), self._write(n, self.working, self._tidy, {})]
        if kind == GRADIENT and self.wanted in problem.hidden:
            sides.insert(1, problem.derivative(n, node))
        return list(dict.fromkeys(sides))

    @cached_property
    def _tidy(self) -> Value:
        """A value's formula stays as the teacher wrote it."""
        return self.working.result if self.wanted.kind == VALUE else tidy(self.working.result)

    @cached_property
    def _expanded(self) -> tuple[Working, Value]:
        problem = self.problem
        kept = problem.blank | self._errors.keys()
        known = {q: x for q, x in problem.numbers.items() if q.kind == VALUE or q in kept}
        working = Working(problem, self.wanted, known)
        if self.wanted in problem.blank and size_written_out(working.result) < 2 * LONGEST_FORMULA:
            text = self._write(UnicodeNotation(), working, result := tidy(working.result), {})
            if len(text) <= LONGEST_FORMULA:
                return working, result
        return self.working, self._tidy

    def _write(self, n: Notation, working: Working, result: Value, errors: dict[Quantity, Formula]) -> str:
        names = {
            leaf: n.name(self.problem.names[q]) if q.kind == VALUE else Formula(self.problem.symbol(n, q))
            for leaf, q in working.read.items()
        }
        return _in_full(n, result, names | {leaf: errors[q] for leaf, q in working.read.items() if q in errors})


def _in_full(n: Notation, result: Value, known: dict[Value, Formula]) -> str:
    """Written from the inside out, so that no part is too deep to show."""
    for node in topological_order(result):
        known[node] = n.sum([known[x] for x in node.inputs]) if node.op is total_op else n.write(node, known)
    return known[result].text


def with_hidden_steps(problem: Problem, wanted: Iterable[Quantity], done: set[Quantity]) -> list[Solution]:
    """The solutions for some quantities and the hidden steps before them, in order. `done` ones are left out."""
    found, waiting = {}, list(wanted)
    for quantity in waiting:
        if quantity not in done:
            done.add(quantity)
            found[quantity] = Solution(problem, quantity)
            hidden = found[quantity].working.uses & problem.hidden if problem.hidden else ()
            # On a sheet of formulas, those for the values are the problem itself.
            waiting += [q for q in hidden if q.kind != VALUE or not problem.in_formulas]
    return [found[quantity] for quantity in problem.names if quantity in found]
