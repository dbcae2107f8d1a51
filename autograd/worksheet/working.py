"""Work out one answer as a student does, from the numbers before it.

The working is itself a graph of Values. So it can be printed as a formula, and differentiated to see how much rounding
can matter.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from autograd._core.arrays import Array, or_nan
from autograd._display.notation import OP_FORMATS, OpFormat
from autograd.engine import Value, VariadicOp, add, as_value, exp, log, multiply, subtract, sweep, topological_order
from autograd.functions import dot_op, logsumexp_op, split_dot, total, total_op
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity

Edge = tuple[Value, int]  # a node, and which of its inputs
Known = Mapping[Quantity, float]
Rule = Callable[..., Any]  # it is called as an Op's value or partial is


@dataclass(frozen=True)
class Change:
    """A wrong way to work a step. Each field replaces one part of the right way."""

    numbers: Mapping[Quantity, Quantity | float] = field(default_factory=dict)  # what is read in place of a number
    values: Mapping[Value, Rule] = field(default_factory=dict)  # from the node's inputs
    slopes: Mapping[Edge, Rule] = field(default_factory=dict)  # from its inputs, and then its output
    multiplied: Value | None = None  # the node whose routes are multiplied, and not added
    update: Rule = lambda w, lr, gradient: w - lr * gradient
    factor: float = 1  # of the whole answer


NO_CHANGE = Change()
_SLOPE_IS_AN_INPUT = (dot_op, multiply, add, subtract, total_op)  # or a constant


class Working:
    """`number` is the answer. It starts from the `known` numbers, and works out any others that it needs.

    A slope such as tanh's can be found from the output or from the input. `from_inputs` chooses the second way.
    `in_floats` makes no graph, which is quicker. It raises an ArithmeticError or a ValueError if the known numbers have
    no answer, as with the log of -1.
    """

    def __init__(
        self, problem: Problem, wanted: Quantity, known: Known, change: Change = NO_CHANGE, *,
        from_inputs: bool = False, in_floats: bool = False,
    ) -> None:  # fmt: skip
        self.problem, self.wanted, self.known = problem, wanted, known
        self.change, self.from_inputs, self.in_floats = change, from_inputs, in_floats
        self.read: dict[Value, Quantity] = {}  # what each leaf of the working stands for
        self.found: dict[Quantity, Any] = {}  # each number that it read or worked out
        self._read_as_floats: list[Value] = []
        result = self.find(wanted)
        self.result = as_value(result if change.factor == 1 else change.factor * result)
        self.number = self.result.data

    @cached_property
    def order(self) -> list[Value]:
        return topological_order(self.result)

    @cached_property
    def uses(self) -> set[Quantity]:
        """The known numbers that the result comes from."""
        return {self.read[node] for node in (*self.order, *self._read_as_floats) if node in self.read}

    @cached_property
    def sensitivities(self) -> dict[Value, float]:
        """The derivative of the result with respect to each number in the working."""
        try:
            return sweep(self.order)
        except (ArithmeticError, ValueError, TypeError):  # as at sqrt(0)
            return {self.result: 1.0}

    def at(self, arrays: Mapping[Quantity, Array]) -> Any:
        """The same working, with an array in place of each known number. It has NaN where there is no answer."""
        found: dict[Value, Any] = {}
        with np.errstate(all="ignore"):
            for node in self.order:
                if node.op:
                    found[node] = or_nan(node.op, [found[x] for x in node.inputs])
                else:
                    found[node] = arrays.get(self.read[node], node.data) if node in self.read else node.data
        return found[self.result]

    def find(self, quantity: Quantity) -> Any:
        if quantity not in self.found:
            kind, node = quantity
            if kind == VALUE and node.role == "constant":
                found: Any = node.data
            elif kind == GRADIENT and node is self.problem.root:
                found = 1.0
            elif quantity not in self.known or (node is self.wanted.node and kind == self.wanted.kind):
                found = {VALUE: self._compute, GRADIENT: self._add_routes, UPDATE: self._update}[kind](node)
            elif self.in_floats:
                found = self.known[quantity]
            else:
                found = Value(self.known[quantity])
                self.read[found] = quantity
            self.found[quantity] = found
        return self.found[quantity]

    def _operand(self, kind: str, node: Value) -> Any:
        quantity = Quantity(kind, node)
        operand = self.change.numbers.get(quantity, quantity)
        return self.find(operand) if isinstance(operand, Quantity) else operand

    def _compute(self, node: Value) -> Any:
        inputs = [self._operand(VALUE, source) for source in node.inputs]
        return self.change.values[node](*inputs) if node in self.change.values else value_at(node, *inputs)

    def _add_routes(self, node: Value) -> Any:
        """The chain rule."""
        edges = self.problem.users.get(node, [])
        terms = [self._operand(GRADIENT, user) * self._slope(user, position) for user, position in edges]
        return math.prod(terms) if node is self.change.multiplied else _sum(terms)

    def _slope(self, node: Value, position: int) -> Any:
        if node.op in _SLOPE_IS_AN_INPUT and (node, position) not in self.change.slopes:  # so work out no other
            factor = slope_at(node, position, *node.inputs, node)
            return self._operand(VALUE, factor) if isinstance(factor, Value) else factor
        out = self._compute(node) if self.from_inputs else self._operand(VALUE, node)
        at = [*(self._operand(VALUE, source) for source in node.inputs), out]
        rule = self.change.slopes.get((node, position)) or partial(slope_at, node, position)
        number = rule(*at) if self.in_floats else rule(*(as_value(x).data for x in at))
        if isinstance(number, complex):
            raise ValueError("there is no slope at these numbers")
        if self.in_floats:
            return number
        try:
            slope = rule(*at)
        except TypeError:  # a user's partial that runs only on floats
            slope = None
        if slope is None or not math.isclose(as_value(slope).data, number, rel_tol=1e-9):
            self._read_as_floats += [x for x in at if isinstance(x, Value)]
            slope = Value(number)
        return slope

    def _update(self, weight: Value) -> Any:
        return self.change.update(self._operand(VALUE, weight), self.problem.lr, self._operand(GRADIENT, weight))


def value_at(node: Value, *inputs: Any) -> Any:
    """A node's own Op at other inputs. A student does a weighted sum and a logsumexp in parts."""
    assert node.op
    if node.op is dot_op:
        weights, xs, bias = split_dot(inputs)
        return _sum([*bias, *(w * x for w, x in zip(weights, xs))])
    if node.op is logsumexp_op:
        return log(_sum([exp(x) for x in inputs]))
    return -log(inputs[0]) if node.op is softmax_loss else node.op(*inputs)


def slope_at(node: Value, position: int, *at: Any) -> Any:
    """One of the partials of a node's own Op, at other inputs and another output."""
    assert node.op
    if node.op.variadic:
        return node.op.partials[0](at[:-1], at[-1])[position]
    return node.op.partials[position](*at)


def _sum(terms: list[Any]) -> Any:
    return terms[0] if len(terms) == 1 else total_op(*terms)


def completed(problem: Problem, known: Known, wanted: Iterable[Quantity]) -> dict[Quantity, float]:
    """A number for every name: the known one or, for those `wanted`, what the numbers before it give."""
    numbers = problem.numbers | dict(known)
    for quantity in wanted:
        if quantity not in known and (working := try_working(problem, quantity, numbers, in_floats=True)):
            numbers[quantity] = working.number
    return numbers


def try_working(
    problem: Problem, wanted: Quantity, known: Known, change: Change = NO_CHANGE, **options: bool
) -> Working | None:
    """The working, or None if these numbers have no answer."""
    try:
        return Working(problem, wanted, known, change, **options)
    except (ArithmeticError, ValueError):
        return None


# ---- The part of the graph that one question covers


class Step:
    """It may cover several operations, since a network's sheet does not name the nodes inside its loss."""

    def __init__(self, problem: Problem, wanted: Quantity) -> None:
        self.problem, self.wanted = problem, wanted
        self.computed: list[Value] = []  # whose values it computes
        self.routes: dict[Value, list[Edge]] = {}  # for each node whose gradient it finds, the edges that leave it
        if wanted.kind == VALUE:
            self.computed = self._unnamed([wanted.node], VALUE, lambda node: list(node.inputs))
        if wanted.kind == GRADIENT:
            users = problem.users
            passed = self._unnamed([wanted.node], GRADIENT, lambda node: [user for user, _ in users.get(node, [])])
            self.routes = {node: users[node] for node in passed if users.get(node)}
        self.edges = [edge for edges in self.routes.values() for edge in edges]  # whose slopes it multiplies
        self.nodes = list(dict.fromkeys([*self.computed, *(node for node, _ in self.edges)]))
        under = self._unnamed(self.nodes, VALUE, lambda node: list(node.inputs))
        self.operands = list(dict.fromkeys(x for node in under for x in (*node.inputs, node)))

    def _unnamed(self, start: list[Value], kind: str, neighbours: Callable[[Value], list[Value]]) -> list[Value]:
        """The nodes in `start`, and those next to them that the sheet has no name for."""
        found = list(start)
        for node in found:
            for x in neighbours(node):
                if x.op and x not in found and Quantity(kind, x) not in self.problem.names:
                    found.append(x)
        return found


# ---- A softmax's loss as a course works it: forward by the probabilities, and backward by p − y


def _partials(inputs: Sequence[Any], out: Any) -> list[Any]:
    n = len(inputs) // 3
    p, y = inputs[1 + n : 1 + 2 * n], inputs[1 + 2 * n :]
    return [0.0, *(p_k - y_k for p_k, y_k in zip(p, y)), *[0.0] * (2 * n)]  # the routes through p are counted in p − y


# Its inputs are the target's probability, the n scores, their probabilities p, and y: 1 for the target, and else 0.
softmax_loss = VariadicOp("softmax_cross_entropy", lambda inputs: -log(inputs[0]), _partials)


def with_probabilities(scores: Sequence[Value], label: int) -> tuple[list[Value], Value]:
    """The probabilities, as exp over a sum, and the loss."""
    powers = [exp(score) for score in scores]
    whole = total(powers)
    p = [power / whole for power in powers]
    return p, softmax_loss(p[label], *scores, *p, *(float(k == label) for k in range(len(p))))


OP_FORMATS[softmax_loss] = OpFormat(
    lambda n, node, parts: n.negative(n.apply("log", parts[0])),
    hides=lambda node, position: not 1 <= position <= len(node.inputs) // 3,
)
