"""Name the likely mistake behind a wrong result. Each function gives a key of `advice.ADVICE`.

The cases run from simplest to hardest. Each adds one new thing to the cases that passed, so if it fails, that new thing
is the likely cause.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CodeType, FrameType
from typing import Any

from autograd.engine import topological_order
from autograd.grading.checks.cases import (
    OPERATIONS,
    POINT,
    REFLECTED,
    SHARED,
    Case,
    Engine,
    Outcome,
    agree,
    alone,
    build_graph,
    expression_of,
    reference,
    run,
)
from autograd.grading.checks.running import STUDENT_ERRORS


def method_for(case: Case) -> str:
    """The method that Python calls for the case's operation."""
    return REFLECTED[case.operation] if case.purpose == "reflected" else OPERATIONS[case.operation]


def forward_mistake(case: Case, theirs: Outcome, engine: Engine) -> str:
    """For a case whose y.data is wrong, or could not be computed."""
    if theirs.value is not None:
        if case.purpose == "reflected":
            left, _, right = case.code.removeprefix("y = ").partition(f" {case.operation} ")
            if agree(theirs.value, reference(case._replace(code=f"y = {right} {case.operation} {left}")).value):
                return "operands swapped"
        return "wrong value"
    if not hasattr(engine.node, method_for(case)):
        return "missing reflected method" if case.purpose == "reflected" else "missing operation"
    if "y" in theirs.nodes and theirs.nodes["y"] is None:
        return "no result"
    if "unhashable" in str(theirs.error) and _confuses_nodes(engine):
        return "equal nodes"
    return "plain number" if case.purpose in ("number", "reflected") else "raises"


def backward_mistake(case: Case, theirs: Outcome, engine: Engine) -> str:
    """For a case whose y.data is right, but whose gradients are wrong or could not be computed."""
    if not engine.function and not hasattr(theirs.nodes["y"], engine.sweep):
        return "no backward"
    if _has_none_for_a_rule(theirs):
        return "rule called"
    if ("unhashable" in str(theirs.error) or _has_equal_nodes(case)) and _confuses_nodes(engine):
        return "equal nodes"
    if theirs.error:
        return "raises"
    if getattr(engine.node(1.0), "grad", 0):
        return "gradient not zero"
    got, expected = list(theirs.grads.values()), list(reference(case).grads.values())
    if case.purpose == "shared":
        return "visited twice" if sum(got) > sum(expected) else "no topological order"
    if case.purpose == "reused":
        return "overwritten"
    if case.purpose == "chained" and not all(got):
        return "graph cut" if passes_gradient(engine, "y = (a {0} b) {0} c") else "order reversed"
    if case.purpose in ("chained", "scaled"):
        factor = POINT["n" if "n" in case.inputs else "c"]
        is_unscaled = all(agree(x, y) or agree(x * factor, y) for x, y in zip(got, expected))
        return "arriving gradient" if is_unscaled else "wrong local rule"
    if case.is_optional and agree(got[0], expected[0]) and not got[1]:
        return "exponent"
    if not any(got):
        others = (run(next(alone(name)), engine) for name in OPERATIONS)
        return "no gradient" if any(any(other.grads.values()) for other in others) else "sweep does nothing"
    return "swapped local rule" if len(got) == 2 and all(map(agree, got, expected[::-1])) else "wrong local rule"


def passes_gradient(engine: Engine, code: str) -> bool:
    """Whether any gradient reaches `a`, with either + or * in the place of {0}."""
    return any(run(Case(code.format(sign), "", sign), engine).grads.get("a.grad") for sign in "+*")


def without_arriving_gradient(name: str, engine: Engine) -> Case | None:
    """A case in which an operation ignores the gradient that arrives. It does not matter whether that is right."""
    local = reference(next(alone(name))).grads["a.grad"]
    for last_step in ("h * c", "h ** 3", "h.tanh()", "h.exp()"):
        theirs = run(case := Case(f"h = {expression_of(name)}; y = {last_step}", "scaled", name), engine)
        arriving = None if theirs.error else getattr(theirs.nodes["h"], "grad", None)
        if arriving and not agree(arriving, 1) and theirs.grads["a.grad"]:
            return case if agree(theirs.grads["a.grad"], local) else None
    return None


def mistake_in_writes(sign: str, engine: Engine) -> tuple[Case, str] | None:
    """Judge the order of a sweep whose numbers are wrong anyway, by when it sets each `.grad`.

    It gives a case and its mistake, which is "" if nothing could be seen, or None if the order is right.
    """
    written: list[int] = []
    own, inherited = vars(engine.node).get("__setattr__"), engine.node.__setattr__

    def set_and_note(node: Any, name: str, value: Any) -> None:
        if name == "grad" and value:
            written.append(id(node))
        inherited(node, name, value)

    engine.node.__setattr__ = set_and_note
    try:
        for code in SHARED[:5]:  # in these, only h uses b
            written.clear()
            theirs = run(case := Case(code.format(p=sign, t=sign), "shared", sign), engine)
            b, h = ([k for k, x in enumerate(written) if x == id(theirs.nodes.get(name))] for name in "bh")
            if theirs.error or not b:
                return case, ""
            if len(b) > 1 or b[0] < max(h, default=0):
                return case, "visited twice" if len(b) > 1 else "no topological order"
    finally:
        del engine.node.__setattr__
        if own:
            engine.node.__setattr__ = own
    return None


def frames_of(work: Callable[[], Any]) -> dict[CodeType, str]:
    """The code of each Python function that some work calls, with the name of its module."""
    called = {}

    def note_call(frame: FrameType, event: str, argument: object) -> None:
        called[frame.f_code] = frame.f_globals.get("__name__", "")

    if sys.getprofile() is None:  # or someone is profiling, and Python has room for only one such function
        sys.setprofile(note_call)
        try:
            with suppress(*STUDENT_ERRORS):
                work()
        finally:
            sys.setprofile(None)
    return called


def methods_used(case: Case, engine: Engine) -> set[str]:
    """The student's methods that run for a case. For a - b, those are often __sub__, __neg__, __mul__ and __add__."""
    called = frames_of(partial(build_graph, case, engine.node))
    names = (*REFLECTED.values(), *OPERATIONS.values())  # of two names for one method, the later one stays
    codes = {getattr(getattr(engine.node, name, None), "__code__", None): name for name in names}
    return {name for code, name in codes.items() if code in called}


def _has_none_for_a_rule(theirs: Outcome) -> bool:
    """Whether y has None where a leaf has a function, or where the sweep then tried to call one."""
    result, leaf = (getattr(theirs.nodes[name], "__dict__", {}) for name in "ya")
    empty = [name for name, x in result.items() if x is None]
    if any(callable(leaf.get(name)) for name in empty):
        return True
    return "'NoneType' object is not callable" in str(theirs.error) and any("back" in name for name in empty)


def _has_equal_nodes(case: Case) -> bool:
    numbers = [node.data for node in topological_order(reference(case).nodes["y"])]
    return len(set(numbers)) < len(numbers)


def _confuses_nodes(engine: Engine) -> bool:
    """Whether a set takes two nodes with the same number for one, or cannot hold nodes at all."""
    try:
        return len({engine.node(1.0), engine.node(1.0)}) == 1
    except STUDENT_ERRORS:
        return engine.node.__hash__ is None
