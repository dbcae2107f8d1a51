"""The expressions that test an engine, from simplest to hardest, and the code that runs them."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import CodeType
from typing import Any, NamedTuple

from autograd.engine import Value
from autograd.functions import MORE
from autograd.grading.checks.running import CASE_FILE, STUDENT_ERRORS

_BINARY = {"+": "add", "*": "mul", "**": "pow", "-": "sub", "/": "truediv"}
_METHODS = ["exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid", "softplus", "relu", *(op.name for op in MORE)]
# Each operation's name, and the method that gives it.
OPERATIONS = {sign: f"__{name}__" for sign, name in _BINARY.items()} | {"neg": "__neg__", "abs": "__abs__"}
OPERATIONS |= {name: name for name in _METHODS}
REFLECTED = {sign: f"__r{name}__" for sign, name in _BINARY.items()}  # what Python calls for 2 + a
# Shared nodes get only positive numbers, so that a gradient counted twice comes out too large.
POINT = {"a": 0.75, "b": 4.0, "c": 3.0, "d": 0.125, "n": -2.0}


class Case(NamedTuple):
    """One expression to test."""

    code: str  # lines that set y
    purpose: str  # "alone", "number", "reflected", "chained", "scaled", "reused" or "shared"
    operation: str
    helpers: tuple[str, ...] = ()  # the other operations that it needs
    a: float = POINT["a"]
    is_optional: bool = False  # if so, the engine may refuse the expression

    @property
    def inputs(self) -> dict[str, float]:
        names = _compiled(self.code).co_names
        return {name: x for name, x in (POINT | {"a": self.a}).items() if name in names}


class Engine(NamedTuple):
    """A student's class, and how to run its sweep."""

    node: Any
    sweep: str = "backward"
    function: Callable[..., Any] | None = None  # the sweep, if it is not a method
    # `run` works around these two mistakes, so that the rest of the engine can still be checked.
    needs_seed: bool = False
    is_reversed: bool = False


class Outcome(NamedTuple):
    """What an engine computed for a Case before any error."""

    value: float | None  # y.data
    grads: dict[str, float]  # such as {"a.grad": 4.0}
    nodes: dict[str, Any]
    error: BaseException | None = None
    failed_in: str = ""


def combined(operations: list[str], helper: Callable[..., str]) -> Iterator[Case]:
    """The cases with more than one operation, or with an input that is used twice.

    `helper("+*")` chooses between + and * to join nodes. It is asked afresh each time, so that it can avoid an
    operation that has just failed.
    """
    for name in operations:
        yield from _chained(name, helper("+*"))
    for name in operations:
        times = helper("*+", is_last=True)
        yield from (Case(f"y = {_bracketed(name)} {times} {factor}", "scaled", name, (times,)) for factor in "cn")
        if name in _BINARY:
            yield Case(f"y = (2 {name} a) {times} c", "scaled", name, (times,), is_optional=True)
    for name in operations:
        plus = helper("+*", is_last=True)
        if name in ("+", "*", "-", "/"):
            yield Case(f"y = a {name} a", "reused", name)
        for again in Case(expression_of(name), "", name).inputs:
            yield Case(f"y = {_bracketed(name)} {plus} {again}", "reused", name, (plus,))
        if name in _BINARY:
            yield Case(f"y = (2 {name} a) {plus} a", "reused", name, (plus,), is_optional=True)
    if {"+", "*"} & set(operations):
        plus, times = helper("+*"), helper("*+")
        yield from (Case(code.format(p=plus, t=times), "shared", plus, (times,)) for code in SHARED)


SHARED = [
    "h = a {t} b; y = h {p} h",
    "h = a {t} b; y = (h {t} c) {p} h",
    "h = a {t} b; y = h {p} (h {t} c)",
    "h = a {t} b; y = (h {p} c) {t} (h {p} a)",
    "h = a {t} b; k = h {t} c; y = ((k {p} h) {t} k) {p} h",
    "h = a {p} b; k = (h {t} h) {p} a; m = (k {t} c) {p} (h {t} k); y = (m {p} h) {t} (k {p} m)",
    "h = a {p} b; k = b {p} a; y = (h {t} c) {p} k",  # h and k are different nodes with the same number
]


def expression_of(name: str) -> str:
    """The code that applies an operation to `a`, and to `b` if it takes two inputs."""
    special = {"**": "a ** 3", "neg": "-a", "abs": "abs(a)"}
    return special.get(name) or (f"a {name} b" if name in _BINARY else f"a.{name}()")


def _bracketed(name: str) -> str:
    return f"({expression_of(name)})" if name in (*_BINARY, "neg") else expression_of(name)


def alone(name: str, has_rpow: bool = False) -> Iterator[Case]:
    """Cases that use only this operation."""
    yield Case(f"y = {expression_of(name)}", "alone", name)
    if not name.startswith(("log", "sqrt")):
        yield Case(f"y = {expression_of(name)}", "alone", name, a=-0.4)
    if name == "**":
        yield from (Case(f"y = a ** {n}", "alone", name) for n in (2, -1, 0.5))
        yield Case("y = a ** b", "alone", name, is_optional=True)
        if has_rpow:
            yield Case("y = 2 ** a", "reflected", name)
    elif name in _BINARY:
        for number in (2, 2.5):
            yield Case(f"y = a {name} {number}", "number", name)
            yield Case(f"y = {number} {name} a", "reflected", name)


def _chained(name: str, plus: str) -> Iterator[Case]:
    """The operation on an input that is itself computed."""
    if name in ("+", "*"):
        yield from (Case(code.replace("+", name), "chained", name) for code in ("y = (a + b) + c", "y = c + (a + b)"))
        return
    for leaf in Case(expression_of(name), "", name).inputs:
        yield Case("y = " + re.sub(rf"\b{leaf}\b", f"({leaf} {plus} d)", expression_of(name)), "chained", name, (plus,))


@cache
def _compiled(code: str) -> CodeType:
    return compile(code, CASE_FILE, "exec")  # the code is always one of our own lines


def build_graph(case: Case, node: Any) -> dict[str, Any]:
    """Run the case's code with a class of nodes. Returns the nodes, by name."""
    nodes = {name: node(x) for name, x in case.inputs.items()}
    exec(_compiled(case.code), {}, nodes)
    return nodes


def run(case: Case, engine: Engine, passes: int = 1) -> Outcome:
    """Build the case's graph, run the sweep `passes` times, and collect the numbers."""
    running, value, nodes = "the expression", None, {}
    try:
        nodes = build_graph(case, engine.node)
        running = "y.data"
        value = float(nodes["y"].data)
        running = f"y.{engine.sweep}()"
        if engine.needs_seed:
            nodes["y"].grad = 1.0
        sweep = partial(engine.function, nodes["y"]) if engine.function else getattr(nodes["y"], engine.sweep)
        start = 0.0
        if engine.is_reversed:  # each such sweep goes one step further. A rule that overwrites will lose the 1
            sweep()
            start = float(case.purpose == "reused")
            for name in case.inputs:
                nodes[name].grad = start
        for _ in range(passes):
            sweep()
        running = "reading .grad"
        grads = {f"{name}.grad": float(getattr(nodes[name], "grad", 0) or 0) - start for name in case.inputs}
        return Outcome(value, grads, nodes)
    except STUDENT_ERRORS as error:
        return Outcome(value, {}, nodes, error, running)


@cache
def reference(case: Case, passes: int = 1) -> Outcome:
    """The right numbers, from our own engine."""
    return run(case, Engine(Value), passes)


def agree(a: float | None, b: float | None) -> bool:
    return a is not None and b is not None and math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-9)
