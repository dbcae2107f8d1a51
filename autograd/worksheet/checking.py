"""Mark a student's answers, with errors carried forward."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from autograd._core.arrays import Array
from autograd._display.names import printable
from autograd.engine import Value
from autograd.worksheet import answers as typed
from autograd.worksheet import diagnosis, skills
from autograd.worksheet.formulas import FormulaKey
from autograd.worksheet.hidden_slips import CarriedSlips
from autograd.worksheet.marks import BLANK, FOLLOWS, RIGHT, WRONG, Mark, Marks
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity, Question
from autograd.worksheet.questions import MatrixQuestion, aliases, gathered
from autograd.worksheet.skills import Evidence
from autograd.worksheet.slips import ROUNDING, SIGN, Slip
from autograd.worksheet.solutions import with_hidden_steps
from autograd.worksheet.tolerance import near, reach, rounded
from autograd.worksheet.working import Known, Step, Working, completed, try_working

UNREADABLE = "Write a number or some arithmetic, such as -1.5, 2e-3 or 2*(0.54 - 1)."
NOTHING_TO_WORK = "After your {}, only 0 or a copy is left to write, so this cannot show the skill. Mend that first."
STILL_FEW_DIGITS = "This has too few digits too, which costs only once."
TRANSPOSED, TRANSPOSED_ADVICE = "transposed", "You have swapped the rows and the columns. It has the same shape as W."


class Checker:
    """Marks answers to one problem. What does not depend on the student is worked out once."""

    def __init__(self, problem: Problem, weights: Mapping[str, float]) -> None:
        self.problem, self.questions = problem, gathered(problem, problem.questions)
        asked = [question.quantity for question in problem.questions]
        solutions = with_hidden_steps(problem, asked, set()) if problem.hidden else []
        self.steps = {quantity: Step(problem, quantity) for quantity in [s.wanted for s in solutions] or asked}
        self.skills = {quantity: skills.skills_of(step) for quantity, step in self.steps.items()}
        for solution in solutions if not problem.in_formulas else ():  # a formula may name hidden steps, and skip them
            hidden = solution.working.uses & problem.hidden
            self.skills[solution.wanted].update(*(self.skills[quantity] for quantity in hidden))
        if not any(map(self.skills.get, asked)):  # the sheet is about copying, as with the gradients of a + b
            self.skills = {q: {skills.FORWARD if q.kind == VALUE else skills.LOCAL_SLOPES} for q in self.steps}
        self.weights = skills.weights_on_sheet({skill for q in asked for skill in self.skills[q]}, weights)
        self.formulas = FormulaKey(problem, self.steps) if problem.in_formulas else None

    @cached_property
    def finder(self) -> typed.NameFinder:
        names = dict.fromkeys(question.name for question in (*self.questions, *self.problem.questions))
        others = aliases(self.problem.names, self.problem.matrices or {})
        return typed.NameFinder(names, [(other, name) for other, name in others if name in names])

    def check(self, answers: Any) -> Marks:
        answers = self._by_name(answers)
        matrices = [question for question in self.questions if isinstance(question, MatrixQuestion)]
        transposed = {matrix.name for matrix in matrices if self._read_entries(matrix, answers)}
        attempt = _Attempt(self, answers)
        results = {question.name: attempt.mark(question) for question in self.problem.questions}
        marks, evidence = [], list[Evidence]()
        for question in self.questions:
            own, shown = zip(*(results[entry.name][:2] for entry in question.entries))
            mark = _of_matrix(question, own) if isinstance(question, MatrixQuestion) else own[0]
            if question.name in transposed:
                mark = replace(mark, verdict=WRONG, slips=(TRANSPOSED, *mark.slips), advice=TRANSPOSED_ADVICE)
                failed = [skills.skills_of(self.steps[entry.quantity]) for entry in question.entries]
                shown = tuple(replace(x, failed=x.failed | more, is_mistake=True) for x, more in zip(shown, failed))
            marks.append(mark)
            evidence += shown
        shares, remark = skills.shares(evidence, self.weights)
        return Marks(marks, self.finder, shares, self.weights, remark)

    def _read_entries(self, matrix: MatrixQuestion, answers: dict[str, Any]) -> bool:
        """Put a matrix's entries among the answers, the right way round. Returns whether they were transposed."""
        names, (height, width) = [entry.name for entry in matrix.entries], matrix.shape
        is_transposed = False
        if not typed.is_blank(answers.get(matrix.name)):
            if both := answers.keys() & names:
                raise ValueError(f"there are two answers for {min(both)}: its own, and that in {matrix.name}")
            entries, is_transposed = matrix.read(answers[matrix.name])
            answers |= dict(zip(names, entries or ["?"] * len(names)))
        if height == width > 1:
            swapped = dict(zip(names, map(answers.get, np.reshape(names, matrix.shape).T.flat)))
            if _Attempt(self, answers | swapped).has_all(matrix) and not _Attempt(self, answers).has_all(matrix):
                answers |= swapped
                return True
        return is_transposed

    def skill_names(self, quantity: Quantity) -> tuple[str, ...]:
        return tuple(skill for skill in self.weights if skill in self.skills[quantity])

    def replies(self) -> dict[str, list[diagnosis.Reply]]:
        """For each number, what a page says to a student who has been shown the right earlier answers."""
        problem, tables = self.problem, {}
        shown = {q: rounded(x, problem.digits) for q, x in problem.numbers.items() if q not in problem.hidden}
        shown |= {quantity: x for quantity, x in problem.given.items() if quantity.node.op is None}
        carried = CarriedSlips(problem, self.steps, problem.numbers, problem.blank)
        for question in problem.questions:
            quantity = question.quantity
            tables[question.name] = diagnosis.replies(self.steps[quantity], _workings(problem, quantity, shown)) + [
                diagnosis.Reply(*span, None, *diagnosis.told(slips))
                for span, slips in carried.ranges(quantity, question.answer)
            ]
        return tables

    def _by_name(self, answers: Any) -> dict[str, Any]:
        if not hasattr(answers, "items"):
            first = self.questions[0].name
            raise TypeError(f"the answers must be a dict by name, as in {{{first!r}: 2}}, got {type(answers).__name__}")
        by_name: dict[str, Any] = {}
        for spelling, answer in answers.items():
            name = self.finder.find(spelling)
            if name in by_name and str(by_name[name]) != str(answer):
                raise ValueError(f"there are two different answers for {name}")
            by_name[name] = answer
        return by_name


def _of_matrix(question: MatrixQuestion, entries: Sequence[Mark]) -> Mark:
    """One Mark from those of the entries. It is earned only if they all are, though each counts in the score."""
    verdicts, (height, width) = {entry.verdict for entry in entries}, question.shape
    rows = (", ".join(entry.given or "_" for entry in entries[k * width : (k + 1) * width]) for k in range(height))
    given = "" if verdicts == {BLANK} else f"[{'; '.join(rows)}]"
    verdict = next(x for x in (WRONG, BLANK, FOLLOWS, RIGHT) if x in verdicts)
    first = next(entry for entry in entries if entry.verdict == verdict)
    advice = f"{first.name}: {first.advice}" if first.advice else ""
    if verdict == BLANK and given:
        verdict, advice = WRONG, f"{first.name} is blank."
    if is_unreadable := all(entry.is_unreadable for entry in entries):
        advice = f"Write a list of {height} numbers." if width == 1 else f"Write a list of {height} rows of {width}."
    slips = tuple(dict.fromkeys(slip for entry in entries for slip in entry.slips))
    tested = tuple(dict.fromkeys(skill for entry in entries for skill in entry.skills))
    return Mark(question.name, given, verdict, slips, advice, is_unreadable or first.is_unreadable, tested, (*entries,))


class _Result(NamedTuple):
    mark: Mark
    evidence: Evidence
    is_sound: bool = False  # whether the number differs from the key's only by rounding


class _Attempt:
    """One student's way through a sheet. Each question is marked from the numbers that they wrote before it."""

    def __init__(self, checker: Checker, answers: dict[str, Any]) -> None:
        self.checker, self.problem, self.answers = checker, checker.problem, answers
        self.wrong_formulas: dict[Quantity, Array] = {}
        numeric = () if checker.formulas else self.problem.questions
        self.readings = {q.quantity: xs for q in numeric if (xs := typed.readings(answers.get(q.name)))}
        self.written = dict(self.problem.given)
        self.sound = {*self.problem.given, *self.problem.hidden}
        # A slip is looked for with a number in every box. It may use a new weight, which is asked for later.
        self.completed = completed(self.problem, {q: xs[0] for q, xs in self.readings.items()}, checker.steps)
        digits, numbers = self.problem.digits, self.problem.numbers
        long_ones = [xs[0] for q, xs in self.readings.items() if diagnosis.digits_kept(numbers[q], digits, 1) == digits]
        short_ones = [x for x in long_ones if diagnosis.digits_kept(x, digits, 1) < digits]
        self.keeps_few_digits = len(short_ones) > max(2, len(long_ones) / 2)
        self.has_paid_for_digits = False

    def has_all(self, matrix: MatrixQuestion) -> bool:
        """Whether each entry is the key's, or what the student's own numbers give."""
        for quantity in (entry.quantity for entry in matrix.entries):
            own = try_working(self.problem, quantity, self.completed, in_floats=True)
            right = [self.problem.numbers[quantity], *([own.number] if own else [])]
            if not any(
                near(self.problem, quantity, y).holds(x) for y in right for x in self.readings.get(quantity, ())
            ):
                return False
        return True

    def mark(self, question: Question) -> _Result:
        quantity, answer = question.quantity, self.answers.get(question.name)
        mark = Mark(question.name, "", BLANK, skills=self.checker.skill_names(quantity))
        if not typed.is_blank(answer):
            text = printable(str(answer.data if isinstance(answer, Value) else answer))
            mark = replace(mark, given=text, verdict=WRONG)
            if self.checker.formulas:
                return _Result(*self.checker.formulas.mark(quantity, answer, mark, self.wrong_formulas))
        results = {x: self._judge(question, x, mark) for x in self.readings.get(quantity, ())}
        if not results:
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
        fewest = diagnosis.fewest_digits(self.problem)
        fewer = list(range(digits - 1, diagnosis.digits_kept(x, digits, fewest) - 1, -1))
        if result := self._followed(workings, x, [digits, *fewer] if self.keeps_few_digits else [digits], wrong):
            return result
        slips = diagnosis.slips_that_give(x, self.checker.steps[quantity], self.completed)
        if not slips:
            if result := self._followed(workings, x, fewer, wrong):
                return result
            if any(x == rounded(working.number, k) for working in workings for k in range(1, fewest)):
                slips = [diagnosis.rounding_slip(digits)]
        charged = slips[0].skills if slips else None
        if workings and not charged and not workings[0].found.keys().isdisjoint(self._unwritten):
            ranges = self._carried.ranges(quantity, workings[0].number)
            hidden: list[Slip] = next((own for span, own in ranges if span.holds(x)), [])
            slips, charged = slips or hidden, next((slip.skills for slip in hidden if slip.skills), None)
        if self.problem.is_exam and workings and abs(x) in (rounded(abs(x), 1), *_without_work(workings[0]).values()):
            charged = None  # a slip can leave one digit or a copy, which shows nothing of the other steps
        names, advice = diagnosis.told(slips)
        failed = (charged and charged & tested) or tested  # the rest of the work was done rightly
        evidence = Evidence(tested, failed, is_mistake=True, may_be_arithmetic=not names or SIGN in names)
        evidence = replace(evidence, shows_work=bool(self.problem.hidden) and failed != tested)
        return _Result(replace(wrong, slips=names, advice=advice), evidence)

    @cached_property
    def _unwritten(self) -> set[Quantity]:
        return self.checker.steps.keys() - self.readings.keys()

    @cached_property
    def _carried(self) -> CarriedSlips:
        return CarriedSlips(self.problem, self.checker.steps, self.completed, self.readings)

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
