"""Which skills each step tests, and the share of each skill that a student's steps earn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass

from autograd import engine
from autograd._graph.recorded import same
from autograd.functions import dot_op
from autograd.worksheet.problem import UPDATE, VALUE, Problem
from autograd.worksheet.tolerance import tolerance
from autograd.worksheet.working import Edge, Step, slope_at

FORWARD, LOSS_SLOPE, LOCAL_SLOPES, PRODUCTS = "forward pass", "loss slope", "local slopes", "products and powers"
ROUTES, PARAMETERS = "adding routes", "parameter gradients"
WEIGHTS = {FORWARD: 6, LOSS_SLOPE: 2, LOCAL_SLOPES: 5, PRODUCTS: 2, ROUTES: 2, PARAMETERS: 6, UPDATE: 4}
MOST_FOR_A_SLIP = 0.1  # of a sheet's score, for its only slip of arithmetic or for too few digits
LEAST_EARNED = 0.75  # the share of the steps that must be earned, for one wrong answer to count as such a slip
LEAST_WORKED = 3  # the steps that a student must work, before anything counts that could be had without working

_ARITHMETIC = (engine.add, engine.subtract, engine.negate, engine.multiply, engine.divide, engine.power, dot_op)


def skills_of(step: Step) -> set[str]:
    """The skills that a step tests. It has none if it only copies a number."""
    problem, (kind, node) = step.problem, step.wanted
    if problem.in_formulas:  # every formula counts, whatever the numbers are
        own = skills_along(problem, step.edges) | ({ROUTES} if len(step.routes.get(node, [])) > 1 else set())
        return {UPDATE} if kind == UPDATE else own or {PRODUCTS if node.op else PARAMETERS}
    if kind == UPDATE:
        return {UPDATE} if problem.gradients.get(node) else set()
    if kind == VALUE:
        is_copy = len(node.inputs) == 1 and node.inputs[0].data == node.data
        return set() if is_copy else {FORWARD}
    first = [edge for edge in step.routes.get(node, []) if problem.gradients[edge[0]]]
    if not any(slope_at(user, position, *user.recorded) for user, position in first):  # as at a closed ReLU
        return skills_along(problem, first) & {LOCAL_SLOPES, LOSS_SLOPE}
    skills = skills_along(problem, [edge for edge in step.edges if problem.gradients[edge[0]]])
    for edges in step.routes.values():
        if sum(user not in problem.loss_nodes and problem.gradients[user] != 0 for user, _ in edges) > 1:
            skills.add(ROUTES)
    return skills


def skills_along(problem: Problem, edges: Iterable[Edge]) -> set[str]:
    """The skills that it takes to find some slopes. A slope that could as well be left out takes none."""
    skills = set()
    for node, position in edges:
        slope = slope_at(node, position, *node.recorded)
        if node in problem.loss_nodes:
            skills.add(LOSS_SLOPE)
        elif node.op not in _ARITHMETIC:
            is_in_formula = problem.in_formulas and node.op is not same
            if is_in_formula or abs(slope - 1) > min(0.01, 2 * tolerance(problem.digits)):
                skills.add(LOCAL_SLOPES)
        elif slope != 1 or node.op is engine.power:
            is_parameter = node.op in (engine.multiply, dot_op) and node.inputs[position].op is None
            skills.add(PARAMETERS if is_parameter else PRODUCTS)
    return skills


def weights_on_sheet(tested: Set[str], weights: Mapping[str, float]) -> dict[str, float]:
    """The share of the score that each of a sheet's skills has."""
    own = {skill: weight for skill, weight in weights.items() if skill in tested}
    if not any(own.values()):
        raise ValueError(f"weights must give some weight to a skill on this sheet: {', '.join(map(repr, own))}")
    return {skill: weight / sum(own.values()) for skill, weight in own.items()}


@dataclass(frozen=True)
class Evidence:
    """What one answer shows."""

    tested: Set[str]
    failed: Set[str] = frozenset()
    is_mistake: bool = False  # of its own: a step can also fail because an earlier mistake left nothing to work out
    may_be_arithmetic: bool = False  # a mistake that no wrong method explains
    needs_no_work: bool = False  # it is earned, but so would 0 or a copy of another number be
    could_be_a_guess: bool = False  # it is earned, but is so short that this may be luck
    has_few_digits: bool = False
    shows_work: bool = False  # it is wrong, but only by one slip among several steps


def shares(answers: list[Evidence], weights: Mapping[str, float]) -> tuple[dict[str, float], str]:
    """For each skill, the share of its steps that were earned. With them comes a remark on any rule that changed it."""
    steps = [step for step in answers if step.tested]
    counts = Counter(skill for step in steps for skill in step.tested)
    worth = {skill: weight / counts[skill] for skill, weight in weights.items()}  # of one step, in the score

    worked = [step.shows_work or not step.failed for step in steps if not step.needs_no_work]
    failed, remarks = [step.failed for step in steps], []
    if sum(worked) < (least := min(LEAST_WORKED, len(worked) // 2)):
        failed = [s.tested if s.failed or s.needs_no_work or s.could_be_a_guess else s.failed for s in steps]
        if failed != [step.failed for step in steps]:
            remarks.append(f"A 0, a copy, a rough number or part of a step counts only once {least} steps are earned.")
    lost = {skill: float(sum(skill in own for own in failed)) for skill in weights}

    # A skill may rest on one step, and a slip of arithmetic there is no evidence that the student lacks the skill.
    counted = [(step, own) for step, own in zip(steps, failed) if any(worth[skill] for skill in step.tested)]
    mistakes = [step for step, _ in counted if step.is_mistake]
    is_one_slip = len(mistakes) == 1 and mistakes[0].may_be_arithmetic
    cost = sum(worth[skill] * lost[skill] for skill in weights)
    if is_one_slip and cost > MOST_FOR_A_SLIP and sum(not own for _, own in counted) >= LEAST_EARNED * len(counted):
        lost = {skill: count * MOST_FOR_A_SLIP / cost for skill, count in lost.items()}
        remarks.append(f"Your one mistake may be a slip of arithmetic, so it costs only {MOST_FOR_A_SLIP:.0%}.")

    # Too few digits cost the same wherever they are, so that mending one answer cannot move the cost to a dearer step.
    if short := next((step for step, own in counted if step.has_few_digits and not own), None):
        skill = max(sorted(short.tested), key=worth.__getitem__)
        cost = min(MOST_FOR_A_SLIP, *filter(None, worth.values()))
        lost[skill] += cost / worth[skill]
        remarks.append(f"Too few digits cost {cost:.1%}, once.")
    return {skill: round(1 - lost[skill] / counts[skill], 14) for skill in weights}, " ".join(remarks)
