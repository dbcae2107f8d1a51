"""Explain a wrong answer: by the slips that lead to it, or else by too few digits."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from autograd.worksheet.problem import Problem
from autograd.worksheet.slips import ROUNDING, Slip, Slips
from autograd.worksheet.tolerance import Range, near, reach, rounded
from autograd.worksheet.working import NO_CHANGE, Known, Step, Working, try_working

NO_SLIP = "It does not match any common mistake. Work the step again, one part at a time."
FARTHEST = 0.25  # a slip is not offered for an answer that differs from its number by more than this share


class Reply(NamedTuple):
    """What a page says to a number in a range, if it has at most `digits`. The slips are None for a right answer."""

    low: float
    high: float
    digits: int | None
    slips: tuple[str, ...] | None
    advice: str


def digits_kept(x: float, digits: int, least: int) -> int:
    """The digits to which x seems to have been rounded, from `least` up to the sheet's own."""
    return next((k for k in range(least, digits) if rounded(x, k) == x), digits)


def fewest_digits(problem: Problem) -> int:
    """A number with fewer cannot be told from a guess. Rounding in many hidden steps could explain a wide range."""
    return 3 if problem.hidden else 2


def _fewest_for_a_slip(problem: Problem) -> int:
    return problem.digits if problem.hidden else min(3, problem.digits)


def rounding_slip(digits: int) -> Slip:
    advice = f"You are close, but have kept too few digits. Keep {digits} significant digits in every step."
    return Slip(ROUNDING, NO_CHANGE, advice)


def slips_that_give(x: float, step: Step, known: Known) -> list[Slip]:
    """A student who keeps only 3 digits has their slips named too, unless hidden steps make that a guess."""
    problem, close = step.problem, list(_wrong_workings(step, known, close_to=x))
    for digits in range(problem.digits, digits_kept(x, problem.digits, _fewest_for_a_slip(problem)) - 1, -1):
        if found := [slip for slip, wrong in close if _reach_of_slip(wrong, digits).holds(x)]:
            return found
    return []


def told(slips: list[Slip]) -> tuple[tuple[str, ...], str]:
    """The names of the slips that fit an answer, and what to say about them."""
    advice: dict[str, str] = {}
    for slip in slips:
        advice.setdefault(slip.name, slip.advice)
    if len(advice) > 1:
        return tuple(advice), f"More than one slip gives this number. Either: {' Or: '.join(advice.values())}"
    return tuple(advice), next(iter(advice.values()), NO_SLIP)


def replies(step: Step, workings: list[Working]) -> list[Reply]:
    """For a page that only compares. The first reply that fits a number is the one that `check` would give.

    `workings` start from the right earlier answers, as the page shows them.
    """
    problem, digits, fewest = step.problem, step.problem.digits, fewest_digits(step.problem)
    right = [near(problem, step.wanted, problem.numbers[step.wanted]), *(reach(w, digits) for w in workings)]
    table = [Reply(*span, None, None, "") for span in right]
    too_few, wrong = told([rounding_slip(digits)]), list(_wrong_workings(step, problem.numbers))
    for kept in range(digits, _fewest_for_a_slip(problem) - 1, -1):
        spans = [(slip, _reach_of_slip(working, kept)) for slip, working in wrong]
        ends = sorted({end for _, span in spans for end in span})
        for low, high in [*((span.low, span.high) for _, span in spans if span.low == span.high), *pairwise(ends)]:
            if found := [slip for slip, span in spans if span.holds((low + high) / 2)]:
                table.append(Reply(low, high, kept if kept < digits else None, *told(found)))
    for working in workings:
        table += [Reply(*reach(working, kept), kept, *too_few) for kept in range(fewest, digits)]
        table += [Reply(x, x, None, *too_few) for x in (rounded(working.number, k) for k in range(1, fewest))]
    return list(dict.fromkeys(table))


def _reach_of_slip(wrong: Working, digits: int) -> Range:
    x, (low, high) = wrong.number, reach(wrong, digits)
    return Range(max(low, x - FARTHEST * abs(x)), min(high, x + FARTHEST * abs(x)))


def _wrong_workings(step: Step, known: Known, close_to: float | None = None) -> Iterator[tuple[Slip, Working]]:
    """Each slip that changes the step's answer, with its working. A graph is slow, so it is first tried in floats."""
    right = try_working(step.problem, step.wanted, known, in_floats=True)
    if right is None:
        return
    unchanged = near(step.problem, step.wanted, right.number)
    for slip in Slips(step, known):
        wrong = try_working(step.problem, step.wanted, known, slip.change, in_floats=True)
        if wrong is None or unchanged.holds(wrong.number):
            continue
        if close_to is None or abs(close_to - wrong.number) <= FARTHEST * abs(wrong.number):
            yield slip, try_working(step.problem, step.wanted, known, slip.change) or wrong
