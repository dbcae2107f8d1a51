"""What is on a worksheet, and what it needs from its diagram, whether that is a formula's graph or a network."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

from autograd import engine, functions
from autograd._core import arguments
from autograd._display.equations import EquationTerms, joined
from autograd._display.names import printable
from autograd._display.notation import Notation, UnicodeNotation
from autograd.engine import Value
from autograd.stepping.scene import Frame, Scene
from autograd.worksheet.checking import Checker
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity, Question
from autograd.worksheet.questions import MatrixQuestion
from autograd.worksheet.skills import WEIGHTS
from autograd.worksheet.solutions import Solution, with_hidden_steps
from autograd.worksheet.tolerance import NOISE, rounded, tolerance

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
    # Gives a frame its views: of one quantity, and of those that it is worked from.
    focus: Callable[[Frame, Quantity, Collection[Quantity]], None]


class Figure(Protocol):
    def statement(self, n: Notation) -> list[EquationTerms]:
        """What the student is shown of the problem. It may say more than the `formulas`."""
        return self.formulas(n)

    def formulas(self, n: Notation) -> list[EquationTerms]:
        """The equations that define the problem."""

    def given(self, n: Notation) -> list[EquationTerms]:
        """The numbers that it starts from."""

    def context(self, quantity: Quantity, n: Notation) -> list[EquationTerms]:
        """The formulas that a value or a gradient needs, to show beside the diagram that it fills in."""

    def on_screen(self) -> SheetScene: ...

    def on_paper(self, width: float, height: float) -> SheetScene:
        """Laid out for about this much room. A quantity with no slot is listed in a table."""


def room_for_a_number(digits: int) -> str:
    """Text that is as wide as most answers. A longer one is squeezed."""
    return "−0." + "0" * digits


class SheetContent:
    # The same sheet as an Assignment of format 1 has it, if that differs: it ignored labels, and shifted a softmax.
    in_format_1: Self | None = None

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
        if problem.in_formulas:
            self._check_formulas()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not hasattr(self.checker, "weights"):  # a pickle in format 1, from before skills
            self.checker = Checker(self.problem, WEIGHTS)

    def _check_formulas(self) -> None:
        for name, mark in self.checker.check({question.name: question.answer for question in self.questions}).items():
            if not mark.is_earned:
                reason = mark.advice if mark.is_unreadable else "It needs a function that has no formula."
                raise ValueError(f"a student could not type the formula for {name}, {mark.given}. {reason}")

    @cached_property
    def questions(self) -> tuple[Question | MatrixQuestion, ...]:
        """In an order in which they can be solved. Each has a `.name` and an `.answer`."""
        if not self.problem.in_formulas:
            return self.checker.questions
        n = UnicodeNotation(self.digits)
        return tuple(replace(q, answer=Solution(self.problem, q.quantity).formula(n)) for q in self.problem.questions)

    @property
    def entries(self) -> list[Question]:
        """The questions, with a matrix's entries in its place."""
        return [entry for question in self.questions for entry in question.entries]

    @property
    def digits(self) -> int:
        """The significant digits that the sheet asks a student to keep."""
        return self.problem.digits

    @cached_property
    def flaw(self) -> str:
        """Why this sheet is not worth setting, or "" if it is."""
        return flaw_of(self.problem, self.problem.gradients)

    @cached_property
    def fingerprint(self) -> str:
        """A short code that differs between sheets with different formulas, numbers or questions."""
        n = UnicodeNotation(self.digits)
        parts = [*map(joined, self.figure.formulas(n) + self.figure.given(n)), *(q.name for q in self.questions)]
        for kind, leaf in (quantity for quantity in self.problem.given if quantity.node.op is None):
            gradient = self.problem.float_gradients.get(leaf, 0.0)
            number = {VALUE: leaf.data, GRADIENT: gradient, UPDATE: leaf.data - (self.problem.lr or 0) * gradient}[kind]
            parts.append(f"{number + 0.0:.{self.digits}g}")
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]

    def symbol(self, n: Notation, question: Question | MatrixQuestion) -> str:
        return self.problem.symbol(n, question.entries[0].quantity, question.name)

    def solutions(self) -> list[list[Solution]]:
        """For each question, those of the hidden steps that it is the first to need, and then its own.

        They are not kept, since a whole class's sheets are in memory together.
        """
        done: set[Quantity] = set()
        return [with_hidden_steps(self.problem, [x.quantity for x in q.entries], done) for q in self.questions]

    def task(self) -> list[str]:
        """What the student is told to do, in paragraphs: the teacher's words, and then ours."""
        kinds = {question.quantity.kind for question in self.problem.questions}
        root = self.problem.name_of(self.problem.root)
        sentences = {
            VALUE: "Work forwards, and find each value.",
            GRADIENT: f"Work backwards, and find each derivative of {root}.",
            UPDATE: "Then take one step of gradient descent.",
        }
        if self.problem.is_exam:
            sentences = {UPDATE: "A new value is that after one step of gradient descent."}
        ours = [sentence for kind, sentence in sentences.items() if kind in kinds]
        theirs = [" ".join(map(printable, line.split())) for line in self.instructions.splitlines() if line.strip()]
        if self.problem.in_formulas:
            ours.append(f"Write each answer as a formula in these names. It may use earlier derivatives of {root}.")
            if any(node.op in KINKED_AT_0 + KINKED_AT_A_TIE for node in self.problem.order):
                ours.append("You may use step(x), which is 1 if x > 0 and otherwise 0.")
            if UPDATE in kinds:
                ours.append("Write the learning rate as its number.")
            return [*theirs, " ".join(ours)]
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


def flaw_of(problem: Problem, gradients: dict[Value, float]) -> str:
    """Why a problem with these gradients is not worth setting, or "" if it is."""
    if problem.in_formulas or all(question.quantity.kind == VALUE for question in problem.questions):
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
    if problem.is_exam and not any(q.kind == VALUE or gradients.get(q.node) for q in problem.blank):
        return "every gradient that this sheet asks for is 0"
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
