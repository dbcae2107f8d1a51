"""A worksheet's graph, and the questions that it asks about that graph."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from autograd import engine
from autograd._core import arguments
from autograd._display.equations import EquationTerms
from autograd._display.notation import OP_FORMATS, Formula, Notation, UnicodeNotation, is_hidden
from autograd.engine import Value, local_derivatives, sweep, topological_order
from autograd.functions import dot_op, shift_op, split_dot, total_op

VALUE, GRADIENT, UPDATE = "value", "gradient", "update"
MOST_TYPED_DIGITS = 8  # a number with more digits than this was computed, and a sheet rounds it
GIVEN_DIGITS = 2  # a network's weight or input, or a rate, that cannot be printed exactly is rounded to this many


class Quantity(NamedTuple):
    """One number of a problem: a node's value, its gradient, or a weight after its update."""

    kind: str
    node: Value


@dataclass(frozen=True)
class Question:
    """One number for the student to find. If the sheet asks for formulas, `answer` is one, as text."""

    name: str
    answer: Any
    quantity: Quantity = field(repr=False, compare=False)

    @property
    def entries(self) -> list[Question]:
        return [self]


@dataclass
class Problem:
    """The graph is a private copy. Its numbers are made exact at the start, and nothing changes them afterwards."""

    root: Value
    names: dict[Quantity, str]  # every step, in an order in which it can be worked out
    blank: set[Quantity]  # the part of that which is asked
    digits: int
    lr: float | None = None
    transposed: Mapping[Value, Value] = field(default_factory=dict)  # for a weight Wᵢⱼ, the weight Wⱼᵢ
    targets: Mapping[Value, Value | float] = field(default_factory=dict)  # for each output of a network
    rows: int = 1  # whose mean the loss is
    is_exam: bool = False  # the steps that are not asked are hidden, and the answers do not go in the diagram
    in_formulas: bool = False
    matrices: Mapping[str, list[list[Quantity]]] | None = None  # each is one question, if all of it is asked

    def __post_init__(self) -> None:
        self._float_gradients = sweep(self.order)
        self.gradients = make_exact(self.order)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_float_gradients" in state:
            vars(self).update(state)
        else:  # a pickle in format 1, whose numbers are not yet exact
            Problem.__init__(self, **{x.name: state[x.name] for x in fields(self) if x.name in state})

    @cached_property
    def order(self) -> list[Value]:
        return topological_order(self.root)

    @cached_property
    def users(self) -> dict[Value, list[tuple[Value, int]]]:
        """For each node, the edges that leave it: the node that uses it, and as which input."""
        users: dict[Value, list[tuple[Value, int]]] = {node: [] for node in self.order}
        for node in reversed(self.order):
            for position, source in reversed(list(enumerate(node.inputs))):
                if (users[node] or node is self.root) and not is_hidden(node, position):
                    users[source].insert(0, (node, position))
        return users

    @cached_property
    def loss_nodes(self) -> set[Value]:
        """The nodes that compute a network's loss from its outputs. A formula has none."""
        return set(topological_order(self.root, set(self.targets))) if self.targets else set()

    @cached_property
    def numbers(self) -> dict[Quantity, float]:
        """The right number for each name."""
        numbers = {}
        for quantity in self.names:
            value, gradient = quantity.node.data, self.gradients.get(quantity.node, 0.0)
            updated = exact_sum([value, -(self.lr or 0) * gradient])
            numbers[quantity] = {VALUE: value, GRADIENT: gradient, UPDATE: updated}[quantity.kind] + 0.0
        return numbers

    @cached_property
    def float_gradients(self) -> dict[Value, float]:
        """The gradients without exact arithmetic. They decide which sheet a student gets, and its version.

        So they must never change, or an assignment that has been set could not be marked.
        """
        gradients = dict(self._float_gradients)
        for node, gradient in self._float_gradients.items():
            arriving = [abs(self._float_gradients[user]) for user, _ in self.users[node]]
            if len(arriving) > 1 and abs(gradient) < FLOAT_NOISE * max(arriving):
                gradients[node] = 0.0
        return gradients

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        return tuple(Question(name, self.numbers[q], q) for q, name in self.names.items() if q in self.blank)

    @cached_property
    def given(self) -> dict[Quantity, float]:
        return {q: x for q, x in self.numbers.items() if q not in self.blank and q not in self.hidden}

    @cached_property
    def hidden(self) -> set[Quantity]:
        """The steps that are neither asked nor given."""
        return {q for q in self.names if self.is_exam and is_computed(q)} - self.blank

    def symbol(self, n: Notation, quantity: Quantity, name: str = "") -> str:
        """A name such as z, δ, ∂L/∂w or new w, in a notation. `name` may be that of a matrix with this entry."""
        name, root = name or self.names[quantity], self.names[Quantity(VALUE, self.root)]
        start = Notation().derivative(root, "")
        if quantity.kind == UPDATE:
            return n.phrase("new ") + n.name(name.removeprefix("new ")).text
        if quantity.kind == GRADIENT and name.startswith(start):
            return n.fraction_of_partials(n.name(root).text, n.word(name.removeprefix(start)))
        return n.name(name).text

    def derivative(self, n: Notation, node: Value) -> str:
        """A named node's gradient as ∂L/∂z, even where the sheet calls it δ."""
        return n.derivative(self.names[Quantity(VALUE, self.root)], self.names[Quantity(VALUE, node)])

    def rate(self, n: Notation) -> list[EquationTerms]:
        return [] if self.lr is None else [[n.phrase("learning rate"), "=", f"{self.lr:.8g}"]]

    def text(self, quantity: Quantity) -> str:
        """What a diagram shows for a number."""
        return "?" if quantity in self.blank else UnicodeNotation(self.digits).numeral(self.numbers[quantity])

    def name_of(self, node: Value) -> str:
        """A node's name, or its formula if it has none."""
        return (self._symbols.get(node) or UnicodeNotation(self.digits).write(node, self._symbols)).text

    @cached_property
    def _symbols(self) -> dict[Value, Formula]:
        notation = UnicodeNotation(self.digits)
        return {q.node: notation.name(name) for q, name in self.names.items() if q.kind == VALUE}


def is_computed(quantity: Quantity) -> bool:
    """Whether a quantity is a step. The others are the leaves' values, which are always given."""
    return quantity.kind != VALUE or quantity.node.op is not None


def digits_typed(x: float) -> int | None:
    """The significant digits that write x exactly, or None if it has too many to have been typed.

    >>> digits_typed(1.25), digits_typed(1 / 3)
    (3, None)
    """
    return next((k for k in range(1, MOST_TYPED_DIGITS + 1) if float(f"{x:.{k}g}") == x), None)


def printable_number(x: float, digits: int) -> float:
    """x itself if it can be printed exactly, and otherwise x rounded."""
    return x if digits_typed(x) else float(f"{x:.{digits}g}")


def learning_rate(lr: float | None) -> float | None:
    """Check the argument `lr`, and round it as a weight is."""
    if lr is not None and arguments.number(lr) <= 0:
        raise ValueError(f"the learning rate must be positive, got {lr}")
    return None if lr is None else printable_number(float(lr), GIVEN_DIGITS)


def digits_to_show(numbers: Iterable[float], least: int) -> int:
    """Enough digits to print each of some given numbers whole."""
    return max([least, *(digits_typed(x) or 1 for x in numbers)])


def rounded_copy(root: Value, digits: int, keeps_shift: bool) -> dict[Value, Value]:
    """A copy of each node of a graph, computed from leaves that can be printed exactly.

    A leaf has the number that it had when the graph was built, whatever its `.data` is now. Unless `keeps_shift`,
    a softmax is exp over a sum: the copy of x − max is the copy of x.
    """
    copies: dict[Value, Value] = {}
    used: dict[Value, float] = {}
    for node in topological_order(root):
        if node.op is None:
            continue
        for source, number in zip(node.inputs, node.recorded):
            if used.setdefault(source, number if source.op is None else source.recorded[-1]) != number:
                raise ValueError("a Value's .data changed while this graph was being built. Build it again")
            if source not in copies:
                copies[source] = Value(printable_number(number, digits), role=source.role)
        if node.op is engine.subtract and node.inputs[1].op is shift_op and not keeps_shift:
            copies[node] = copies[node.inputs[0]]
            continue
        by_hand = OP_FORMATS[node.op].by_hand if node.op in OP_FORMATS else None
        copies[node] = (by_hand or node.op.apply)(*(copies[source] for source in node.inputs))
    return copies


# ---- Exact arithmetic on a sheet's printed numbers, in which 0.1·3 − 0.3 is 0. In floats it is 5.6e−17.
# A number is a Fraction for as long as it is known exactly, and a float once a function such as exp has been applied.

Number = Fraction | float

FLOAT_NOISE = 1e-14  # a sum of floats that is smaller than this share of its largest term is 0
MOST_BITS = 400  # a longer Fraction becomes a float, or repeated powers would fill the memory
_RATIONAL = (engine.multiply, engine.divide, engine.negate, engine.absolute, engine.relu, engine.leaky)


def make_exact(order: Sequence[Value]) -> dict[Value, float]:
    """Correct the number of each node of a graph, in place, and return the gradients of the last one."""
    numbers: dict[Value, Number] = {}
    for node in order:
        if node.op is None:
            numbers[node] = Fraction(repr(node.data))
        else:
            numbers[node] = _value(node, [numbers[source] for source in node.inputs])
            node.data = float(numbers[node])
            node.recorded = tuple(x.data for x in (*node.inputs, node))

    routes: dict[Value, list[Number]] = {node: [] for node in order if node.role != "constant"}
    routes[order[-1]] = [Fraction(1)]
    gradients = {}
    for node in reversed(routes):
        gradient = exact_sum(routes[node])
        gradients[node] = float(gradient)
        at = tuple(numbers[x] for x in (*node.inputs, node)) if _is_rational(node) else node.recorded
        for source, slope in local_derivatives(node, routes, at):
            routes[source].append(_short(gradient * _from_whole(slope)))
    return gradients


def _is_rational(node: Value) -> bool:
    """Whether a node's Op and its partials can run on Fractions."""
    if node.op is engine.power:
        exponent = node.inputs[1]
        return exponent.role == "constant" and exponent.data.is_integer() and abs(exponent.data) <= 16
    return node.op is dot_op or node.op in _RATIONAL


def _value(node: Value, inputs: list[Number]) -> Number:
    assert node.op
    if node.op is dot_op:
        weights, xs, bias = split_dot(inputs)
        return exact_sum([*bias, *(w * x for w, x in zip(weights, xs))])
    if node.op in (engine.add, total_op):
        return exact_sum(inputs)
    if node.op is engine.subtract:
        return exact_sum([inputs[0], -inputs[1]])
    result = node.op(*map(float, inputs))  # this raises the engine's own error, as for a division by 0
    if _is_rational(node):
        return _short(_from_whole(node.op.value(*inputs)))
    return next((x for x in inputs if float(x) == result), _from_whole(result))  # a maximum is one of its inputs


def exact_sum(terms: Sequence[Number]) -> Number:
    """The sum, which is 0 where floats cancel and leave only noise."""
    total = sum(terms, Fraction(0))
    if isinstance(total, float) and abs(total) < FLOAT_NOISE * max(abs(float(x)) for x in terms):
        return Fraction(0)
    return _short(total)


def _from_whole(x: Any) -> Number:
    """A float that is a whole number, such as the slope of + or the root of 4, is exact."""
    if isinstance(x, Fraction):
        return x
    return Fraction(float(x)) if math.isfinite(x) and x == int(x) else float(x)


def _short(x: Number) -> Number:
    return float(x) if isinstance(x, Fraction) and x.denominator.bit_length() > MOST_BITS else x
