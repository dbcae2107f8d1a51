"""Explain a wrong answer: by the slips that lead to it, or else by too few digits."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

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


def rounding_slip(digits: int) -> Slip:
    advice = f"You are close, but have kept too few digits. Keep {digits} significant digits in every step."
    return Slip(ROUNDING, NO_CHANGE, advice)


def slips_that_give(x: float, step: Step, known: Known) -> list[Slip]:
    """A student who keeps only 3 digits has their slips named too."""
    close = [
        (slip, number) for slip, number in _wrong_numbers(step, known) if abs(x - number) <= FARTHEST * abs(number)
    ]
    for digits in range(step.problem.digits, digits_kept(x, step.problem.digits, 3) - 1, -1):
        if found := [slip for slip, number in close if _range_of(slip, number, step, known, digits).holds(x)]:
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
    problem, digits = step.problem, step.problem.digits
    right = [near(problem, step.wanted, problem.numbers[step.wanted]), *(reach(w, digits) for w in workings)]
    table = [Reply(*span, None, None, "") for span in right]
    too_few, wrong = told([rounding_slip(digits)]), list(_wrong_numbers(step, problem.numbers))
    for kept in range(digits, min(3, digits) - 1, -1):
        spans = [(slip, _range_of(slip, number, step, problem.numbers, kept)) for slip, number in wrong]
        ends = sorted({end for _, span in spans for end in span})
        for low, high in [*((span.low, span.high) for _, span in spans if span.low == span.high), *pairwise(ends)]:
            if found := [slip for slip, span in spans if span.holds((low + high) / 2)]:
                table.append(Reply(low, high, kept if kept < digits else None, *told(found)))
    for working in workings:
        table += [Reply(*reach(working, kept), kept, *too_few) for kept in range(2, digits)]
        table.append(Reply(rounded(working.number, 1), rounded(working.number, 1), None, *too_few))
    return list(dict.fromkeys(table))


def _wrong_numbers(step: Step, known: Known) -> Iterator[tuple[Slip, float]]:
    """Each slip that changes the step's answer, with the number that it gives."""
    right = try_working(step.problem, step.wanted, known, in_floats=True)
    if right is None:
        return
    unchanged = near(step.problem, step.wanted, right.number)
    for slip in Slips(step, known):
        wrong = try_working(step.problem, step.wanted, known, slip.change, in_floats=True)
        if wrong and not unchanged.holds(wrong.number):
            yield slip, wrong.number


def _range_of(slip: Slip, number: float, step: Step, known: Known, digits: int) -> Range:
    working = try_working(step.problem, step.wanted, known, slip.change)
    low, high = reach(working, digits) if working else (number, number)
    return Range(max(low, number - FARTHEST * abs(number)), min(high, number + FARTHEST * abs(number)))
