"""Numbers that make a poor worksheet, or one that cannot be worked by hand."""

from __future__ import annotations

import math

from autograd import engine, functions
from autograd.engine import Value
from autograd.worksheet.problem import GRADIENT, VALUE, Problem
from autograd.worksheet.tolerance import NOISE, rounded

KINKED_AT_0 = (engine.relu, engine.leaky, engine.absolute)
KINKED_AT_A_TIE = (functions.maximum, functions.minimum, functions.maximum_op, functions.minimum_op)


def check_workable(problem: Problem) -> None:
    """Raise if rounding to the sheet's digits leaves a step with no answer, as in log(1 - 0.99999)."""
    for node in problem.order:
        if node.op:
            try:
                node.op(*(rounded(x.data, problem.digits) if x.op else x.data for x in node.inputs))
            except (ArithmeticError, ValueError):
                raise ValueError(
                    f"{problem.name_of(node)} has no value once its inputs are rounded to {problem.digits} digits, so "
                    "it cannot be found by hand. Choose other numbers, or more digits"
                ) from None


def flaw_of(problem: Problem) -> str:
    """Why a problem is not worth setting, or "" if it is."""
    return _flaw(problem, problem.gradients)


def reason_to_redraw(problem: Problem) -> str:
    """The flaw for which an Assignment tries other numbers."""
    return _flaw(problem, problem.float_gradients)


def _flaw(problem: Problem, gradients: dict[Value, float]) -> str:
    if all(question.quantity.kind == VALUE for question in problem.questions):
        return ""
    reached = [problem.root, *(q.node for q in problem.names if q.kind == GRADIENT and gradients.get(q.node))]
    if all(node.op for node in reached):
        # The gradient stops at a node that it reaches, if it reaches none of that node's inputs.
        passed = {user for node in reached for user, _ in problem.users[node]}
        end = next(node for node in reached if node not in passed)
        return (
            "every gradient on this sheet is 0 at the inputs and weights, because no gradient gets back past "
            f"{problem.name_of(end)} = {end.data:g}"
        )
    for node in filter(_is_at_a_kink, problem.order):
        if gradients.get(node):
            return f"{problem.name_of(node)} is at a kink of {node.op}, where textbooks choose different slopes"
    return ""


def _is_at_a_kink(node: Value) -> bool:
    if node.op in KINKED_AT_0:
        return abs(node.recorded[0]) < NOISE
    if node.op in KINKED_AT_A_TIE:
        return sum(math.isclose(x.data, node.data, abs_tol=NOISE) for x in set(node.inputs)) > 1
    return False
