"""Mark a student's answers, with errors carried forward."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from autograd._display.names import printable
from autograd.engine import Value
from autograd.worksheet import answers as typed
from autograd.worksheet import diagnosis, skills
from autograd.worksheet.marks import BLANK, FOLLOWS, RIGHT, WRONG, Mark, Marks
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity, Question
from autograd.worksheet.skills import Evidence
from autograd.worksheet.slips import ROUNDING, SIGN
from autograd.worksheet.tolerance import near, reach, rounded
from autograd.worksheet.working import Known, Step, Working, try_working

UNREADABLE = "Write a number, such as -1.5, -3/2 or 2e-3."
NOTHING_TO_WORK = "After your {}, only 0 or a copy is left to write, so this cannot show the skill. Mend that first."
STILL_FEW_DIGITS = "This has too few digits too, which costs only once."


class Checker:
    """Marks answers to one problem. What does not depend on the student is worked out once."""

    def __init__(self, problem: Problem, weights: Mapping[str, float]) -> None:
        self.problem = problem
        self.steps = {question.quantity: Step(problem, question.quantity) for question in problem.questions}
        self.skills = {quantity: skills.skills_of(step) for quantity, step in self.steps.items()}
        if not any(self.skills.values()):  # the sheet is about copying, as with the gradients of a + b
            self.skills = {q: {skills.FORWARD if q.kind == VALUE else skills.LOCAL_SLOPES} for q in self.steps}
        self.weights = skills.weights_on_sheet(set().union(*self.skills.values()), weights)

    @cached_property
    def finder(self) -> typed.NameFinder:
        names, root = self.problem.names, self.problem.name_of(self.problem.root)
        gradients = [q for q in self.problem.questions if q.quantity.kind == GRADIENT]
        aliases = [(f"∂{root}/∂{names[Quantity(VALUE, q.quantity.node)]}", q.name) for q in gradients]  # for δ
        return typed.NameFinder([question.name for question in self.problem.questions], aliases)

    def check(self, answers: Any) -> Marks:
        attempt = _Attempt(self, self._by_name(answers))
        results = [attempt.mark(question) for question in self.problem.questions]
        shares, remark = skills.shares([result.evidence for result in results], self.weights)
        return Marks([result.mark for result in results], self.finder, shares, self.weights, remark)

    def skill_names(self, quantity: Quantity) -> tuple[str, ...]:
        return tuple(skill for skill in self.weights if skill in self.skills[quantity])

    def replies(self, question: Question) -> list[diagnosis.Reply]:
        """What a page says to a student who has been shown the right earlier answers."""
        shown = {quantity: rounded(x, self.problem.digits) for quantity, x in self.problem.numbers.items()}
        shown |= {quantity: x for quantity, x in self.problem.given.items() if quantity.node.op is None}
        return diagnosis.replies(self.steps[question.quantity], _workings(self.problem, question.quantity, shown))

    def _by_name(self, answers: Any) -> dict[str, Any]:
        if not hasattr(answers, "items"):
            first = self.problem.questions[0].name
            raise TypeError(f"the answers must be a dict by name, as in {{{first!r}: 2}}, got {type(answers).__name__}")
        by_name: dict[str, Any] = {}
        for spelling, answer in answers.items():
            name = self.finder.find(spelling)
            if name in by_name and str(by_name[name]) != str(answer):
                raise ValueError(f"there are two different answers for {name}")
            by_name[name] = answer
        return by_name


class _Result(NamedTuple):
    mark: Mark
    evidence: Evidence
    is_sound: bool = False  # whether the number differs from the key's only by rounding


class _Attempt:
    """One student's way through a sheet. Each question is marked from the numbers that they wrote before it."""

    def __init__(self, checker: Checker, answers: dict[str, Any]) -> None:
        self.checker, self.problem, self.answers = checker, checker.problem, answers
        self.readings = {q.quantity: typed.readings(answers.get(q.name)) for q in self.problem.questions}
        self.written = dict(self.problem.given)
        self.sound = set(self.problem.given)
        # A slip is looked for with a number in every box. It may use a new weight, which is asked for later.
        self.completed = self.problem.numbers | {q: xs[0] for q, xs in self.readings.items() if xs and q.kind == UPDATE}
        digits, numbers = self.problem.digits, self.problem.numbers
        long_ones = [
            xs[0] for q, xs in self.readings.items() if xs and diagnosis.digits_kept(numbers[q], digits, 1) == digits
        ]
        self.keeps_few_digits = sum(diagnosis.digits_kept(x, digits, 1) < digits for x in long_ones) > max(
            2, len(long_ones) / 2
        )
        self.has_paid_for_digits = False

    def mark(self, question: Question) -> _Result:
        quantity, answer = question.quantity, self.answers.get(question.name)
        mark = Mark(question.name, "", BLANK, skills=self.checker.skill_names(quantity))
        if not typed.is_blank(answer):
            text = printable(str(answer.data if isinstance(answer, Value) else answer))
            mark = replace(mark, given=text, verdict=WRONG)
        results = {x: self._judge(question, x, mark) for x in self.readings[quantity]}
        if not results:
            if working := try_working(self.problem, quantity, self.completed, in_floats=True):
                self.completed[quantity] = working.number
            if mark.verdict == WRONG:
                mark = replace(mark, advice=UNREADABLE, is_unreadable=True)
            return _Result(mark, Evidence(set(mark.skills), set(mark.skills), is_mistake=True))
        x = max(results, key=lambda x: (results[x].mark.is_earned, bool(results[x].mark.slips)))
        self.written[quantity] = self.completed[quantity] = x
        if results[x].is_sound:
            self.sound.add(quantity)
        self.has_paid_for_digits |= results[x].evidence.has_few_digits
        return results[x]

    def _judge(self, question: Question, x: float, wrong: Mark) -> _Result:
        """`wrong` is the Mark so far, whose verdict is "wrong"."""
        quantity, digits, tested = question.quantity, self.problem.digits, set(wrong.skills)
        if near(self.problem, quantity, question.answer).holds(x):
            is_idle, is_rough = x == _nothing_done(quantity), _is_rough(x, question.answer)
            evidence = Evidence(tested, needs_no_work=is_idle, could_be_a_guess=is_rough)
            return _Result(replace(wrong, verdict=RIGHT), evidence, is_sound=True)

        # A student who keeps few digits throughout writes 0.150 for 0.14978, and has not forgotten to update 0.15.
        workings = _workings(self.problem, quantity, self.written)
        fewer = list(range(digits - 1, diagnosis.digits_kept(x, digits, 2) - 1, -1))
        if result := self._followed(workings, x, [digits, *fewer] if self.keeps_few_digits else [digits], wrong):
            return result
        slips = diagnosis.slips_that_give(x, self.checker.steps[quantity], self.completed)
        if not slips:
            if result := self._followed(workings, x, fewer, wrong):
                return result
            if any(x == rounded(working.number, 1) for working in workings):  # too short to be told from a guess
                slips = [diagnosis.rounding_slip(digits)]
        names, advice = diagnosis.told(slips)
        failed = (slips[0].skills & tested if slips else None) or tested  # the rest of the step was done rightly
        evidence = Evidence(tested, failed, is_mistake=True, may_be_arithmetic=not names or SIGN in names)
        return _Result(replace(wrong, slips=names, advice=advice), evidence)

    def _followed(self, workings: list[Working], x: float, digits: list[int], wrong: Mark) -> _Result | None:
        """The result if x is what the student's own numbers give, when they are rounded to one of these `digits`."""
        for kept, working in product(digits, workings):
            if reach(working, kept).holds(x) or x == rounded(self.problem.numbers[working.wanted], kept):
                break
        else:
            return None
        quantity, tested, names = working.wanted, set(wrong.skills), self.problem.names
        sources = [q for q in names if q in working.found and q != quantity and q not in self.sound]
        causes = " and ".join(names[q] for q in sources if q in working.uses)
        is_sound = kept >= min(3, self.problem.digits) and not (sources and self._depends_on(sources, working))
        is_rounding = is_sound or (self.keeps_few_digits and not sources)
        if not is_rounding and (copied := _copied(working, x)) and not copied <= self._copied_by_key(quantity):
            mark = replace(wrong, advice=NOTHING_TO_WORK.format(causes))
            return _Result(mark, Evidence(tested, tested)) if causes else None

        evidence = Evidence(
            tested,
            needs_no_work=_is_easy(working),
            could_be_a_guess=_is_rough(x, working.number),
            has_few_digits=kept < self.problem.digits and bool(tested),
        )
        advice = f"This is worked correctly from your {causes or 'rounded numbers'}."
        mark = replace(wrong, verdict=FOLLOWS, advice=STILL_FEW_DIGITS if evidence.has_few_digits else advice)
        if evidence.has_few_digits and not self.has_paid_for_digits:
            mark = replace(wrong, slips=(ROUNDING,), advice=diagnosis.rounding_slip(self.problem.digits).advice)
        return _Result(mark, evidence, is_sound)

    def _depends_on(self, sources: list[Quantity], working: Working) -> bool:
        """Whether the key's numbers for these sources would give another answer. Behind a = 1.000, any δ gives 0."""
        mended = self.written | {quantity: self.problem.numbers[quantity] for quantity in sources}
        other = try_working(self.problem, working.wanted, mended, from_inputs=working.from_inputs, in_floats=True)
        return other is None or other.number != working.number or not self.written.keys() >= set(sources)

    def _copied_by_key(self, quantity: Quantity) -> set[Quantity]:
        """With an input of 1, or behind a closed ReLU, the right numbers leave nothing to work out either."""
        return _copied(Working(self.problem, quantity, self.problem.numbers), self.problem.numbers[quantity])


def _workings(problem: Problem, wanted: Quantity, known: Known) -> list[Working]:
    """The right ways to work a step. A slope may come from a function's output or from its input."""
    ways = [False, True] if wanted.kind == GRADIENT else [False]
    return [w for from_inputs in ways if (w := try_working(problem, wanted, known, from_inputs=from_inputs))]


def _nothing_done(quantity: Quantity) -> float:
    return quantity.node.data if quantity.kind == UPDATE else 0.0


def _without_work(working: Working) -> dict[Quantity, float]:
    """The size of each number that a step could copy and, for its own quantity, of what doing nothing gives."""
    copies = {quantity: abs(working.known[quantity]) for quantity in working.uses}
    return copies | {working.wanted: abs(_nothing_done(working.wanted))}


def _copied(working: Working, x: float) -> set[Quantity]:
    """The ways without work that give x, or that give what the right rule does."""
    sizes = abs(x), abs(rounded(working.number, working.problem.digits))
    return {quantity for quantity, size in _without_work(working).items() if size in sizes}


def _is_easy(working: Working) -> bool:
    """Whether the answer is about what needs no work, perhaps with its point moved, or is tanh(9) or sigmoid(0)."""
    span = reach(working, working.problem.digits)
    copies = (size * 10.0**k for size in _without_work(working).values() for k in range(-3, 4))
    return any(span.holds(size) or span.holds(-size) for size in (1, 0.5, *copies))


def _is_rough(x: float, number: float) -> bool:
    """Whether x is so short that it may be close to a number by luck."""
    return rounded(x, 2) == x and not math.isclose(x, number)
