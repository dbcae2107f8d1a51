"""What is on a worksheet, and what it needs from its diagram, whether that is a formula's graph or a network."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from autograd import engine, functions
from autograd._core import arguments
from autograd._display.names import printable
from autograd.engine import Value
from autograd.stepping.scene import Frame, Scene
from autograd.worksheet.checking import Checker
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity, Question
from autograd.worksheet.skills import WEIGHTS
from autograd.worksheet.tolerance import NOISE, rounded, tolerance
from autograd.worksheet.working import Solution

GOOD_SCALE = 0.62  # on paper, a diagram at this scale is easy to write in
MAX_INSTRUCTIONS = 2000  # characters


class Slot(NamedTuple):
    """Where a number is written in the diagram."""

    box: int
    cell: int
    prefix: str  # the text before the number, such as "z = "


class SheetScene(NamedTuple):
    """A diagram with the given numbers. Its sizes and texts do not depend on any number that is asked."""

    scene: Scene
    slots: dict[Quantity, Slot]
    # Gives a frame its views: of one quantity and of those that it is worked from, or with None of the whole diagram.
    focus: Callable[[Frame, Quantity | None, Collection[Quantity]], None]


class Figure(Protocol):
    def formulas(self) -> list[str]:
        """The equations that define the problem."""

    def given(self) -> list[str]:
        """The numbers that it starts from, as equations."""

    def context(self, quantity: Quantity) -> list[str]:
        """The formulas that one question needs, to show beside it."""

    def on_screen(self) -> SheetScene: ...

    def on_paper(self, width: float, height: float) -> SheetScene:
        """Laid out for about this much room. A quantity with no slot is listed in a table."""


def room_for_a_number(digits: int) -> str:
    """Text that is as wide as most answers. A longer one is squeezed."""
    return "−0." + "0" * digits


class SheetContent:
    def __init__(
        self, problem: Problem, figure: Figure, title: str, instructions: str, weights: Mapping[str, float] | None
    ) -> None:
        if not problem.questions:
            raise ValueError("this sheet would have nothing to fill in. Leave more of it blank")
        if not isinstance(instructions, str) or len(instructions) > MAX_INSTRUCTIONS:
            raise ValueError(f"instructions must be text of up to {MAX_INSTRUCTIONS:,} characters")
        check_workable(problem)
        self.problem, self.figure = problem, figure
        self.checker = Checker(problem, arguments.weights(weights, WEIGHTS))
        self.title, self.instructions = printable(str(title)), instructions

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not hasattr(self.checker, "weights"):  # a pickle in format 1, from before skills
            self.checker = Checker(self.problem, WEIGHTS)

    @property
    def questions(self) -> tuple[Question, ...]:
        """In an order in which they can be solved. Each has a `.name` and an `.answer`."""
        return self.problem.questions

    @property
    def digits(self) -> int:
        """The significant digits that the sheet asks a student to keep."""
        return self.problem.digits

    @cached_property
    def flaw(self) -> str:
        """Why this sheet is not worth setting, or "" if it is."""
        return flaw_of(self.problem)

    @cached_property
    def fingerprint(self) -> str:
        """A short code that differs between sheets with different formulas, numbers or questions."""
        parts = [*self.figure.formulas(), *self.figure.given(), *(question.name for question in self.questions)]
        for kind, leaf in (quantity for quantity in self.problem.given if quantity.node.op is None):
            gradient = self.problem.float_gradients.get(leaf, 0.0)
            number = {VALUE: leaf.data, GRADIENT: gradient, UPDATE: leaf.data - (self.problem.lr or 0) * gradient}[kind]
            parts.append(f"{number + 0.0:.{self.digits}g}")
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]

    def solutions(self) -> list[Solution]:
        """One for each question. They are not kept, since a whole class's sheets are in memory together."""
        return [Solution(self.problem, question.quantity) for question in self.questions]

    def task(self) -> list[str]:
        """What the student is told to do, in paragraphs: the teacher's words, and then ours."""
        kinds = {question.quantity.kind for question in self.questions}
        root = self.problem.name_of(self.problem.root)
        sentences = {
            VALUE: "Work forwards, and find each value.",
            GRADIENT: f"Work backwards, and find each derivative of {root}.",
            UPDATE: "Then take one step of gradient descent.",
        }
        ours = [sentence for kind, sentence in sentences.items() if kind in kinds]
        theirs = [" ".join(map(printable, line.split())) for line in self.instructions.splitlines() if line.strip()]
        keep = f"Keep {self.digits} significant digit{'s' if self.digits > 1 else ''}."
        close = f"An answer must be within {Decimal(f'{tolerance(self.digits):.0e}'):%}"
        close += ", and a new weight is judged by its change." if UPDATE in kinds else "."
        return [*theirs, " ".join([*ours, keep, close])]


# ---- Numbers that make a poor worksheet, or one that cannot be worked by hand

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
