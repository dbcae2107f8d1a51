"""Write a small graph as a formula in text, with only the brackets that it needs."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from autograd import engine, functions
from autograd._core import stable_math
from autograd._display.matrices import Matrix
from autograd._display.names import printable
from autograd._display.number_format import operand
from autograd.engine import Op, Value
from autograd.functions import dot_op, shift_op, split_dot, total_op

SUM, PRODUCT, POWER, ATOM = range(4)  # operator precedence, from lowest to highest
MOST_TERMS = 8  # a longer list is shortened with …
MAX_DEPTH = 12  # operations that are nested deeper than this are written as …
_SUPERSCRIPTS = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Formula(NamedTuple):
    """A formula's text, and the precedence of its outermost operator."""

    text: str
    binding: int = ATOM


class Notation:
    """Writes each part of a formula as plain text. Subclasses write LaTeX, or text with more Unicode symbols."""

    times, elementwise_times, dots, plus_equals = "·", "⊙", "…", "+="
    minus = "-"
    is_exact = False  # if so, it writes the formula really computed, wherever rounding makes the textbook's wrong
    # The most rows or columns of a matrix that are shown in full, and the most along which a product adds up.
    most_entries, most_summed = 10, 10

    def __init__(self, digits: int = 4) -> None:
        self.digits = digits

    def changed(self, **settings: object) -> Notation:
        """A copy with other values for some of the attributes above."""
        other = copy.copy(self)
        vars(other).update(settings)
        return other

    def word(self, name: str) -> str:
        return name

    def numeral(self, x: float) -> str:
        return operand(x, self.digits)

    def bracket(self, text: str) -> str:
        return f"({text})"

    def derivative(self, top: str, bottom: str) -> str:
        return self.fraction_of_partials(self.name(top).text, self.name(bottom).text)

    def fraction_of_partials(self, top: str, bottom: str) -> str:
        return f"∂{top}/∂{bottom}"

    def local(self, top: str, bottom: str, use: int = 0) -> str:
        """The derivative along one edge. `use` numbers the edges if the same input is used more than once."""
        return f"[{self.derivative(top, bottom)}]_local{use or ''}"

    def phrase(self, words: str) -> str:
        """Ordinary words inside an equation. They must not come from the user, since they are not escaped."""
        return words

    def blank(self, length: int) -> str:
        """A line to write on."""
        return "_" * length

    def matrix(self, matrix: Matrix) -> str:
        """A matrix on one line."""
        return f"[{'; '.join(', '.join(row) for row in matrix.rows)}]"

    def call(self, function: str, *inputs: str) -> str:
        return self.word(function) + self.bracket(", ".join(inputs))

    def apply(self, function: str, *inputs: Formula) -> Formula:
        return Formula(self.call(function, *(part.text for part in inputs)))

    def transposed(self, name: str) -> str:
        return f"{self.word(name)}ᵀ"

    def factor(self, x: float) -> str:
        """A number after an operator, bracketed if it is negative."""
        return self.later(self.number(x), SUM)

    def quotient(self, a: Formula, b: Formula) -> Formula:
        return Formula(f"{self.first(a, PRODUCT)}/{self.later(b, POWER)}", PRODUCT)

    def power(self, a: Formula, b: Formula) -> Formula:
        return Formula(f"{self.first(a, ATOM)}^{self.later(b, POWER)}", POWER)

    def name(self, name: str) -> Formula:
        """A name that looks like a formula itself, such as a+b, goes in brackets."""
        return Formula(self.bracket(self.word(name)) if re.search(r"[-−+*/^·<>= ]", name) else self.word(name))

    def number(self, x: float) -> Formula:
        text = self.numeral(x)
        return Formula(text, ATOM if re.fullmatch(r"[\d.]+", text) else PRODUCT)

    def first(self, part: Formula, binding: int) -> str:
        """The first operand of an operator, in brackets if its precedence is lower than `binding`."""
        return part.text if part.binding >= binding else self.bracket(part.text)

    def later(self, part: Formula, binding: int) -> str:
        """An operand after an operator. It also needs brackets if it starts with a minus sign."""
        return self.bracket(part.text) if part.text.startswith(("-", "−")) else self.first(part, binding)

    def product(self, a: Formula, b: Formula) -> Formula:
        return Formula(f"{self.first(a, PRODUCT)}{self.times}{self.later(b, PRODUCT)}", PRODUCT)

    def negative(self, a: Formula) -> Formula:
        return Formula(self.minus + self.later(a, PRODUCT), PRODUCT)

    def difference(self, a: Formula, b: Formula) -> Formula:
        return Formula(f"{a.text} {self.minus} {self.later(b, PRODUCT)}", SUM)

    def sum(self, terms: list[Formula]) -> Formula:
        if len(terms) == 1:
            return terms[0]
        return Formula(" + ".join([terms[0].text, *(self.later(term, SUM) for term in terms[1:])]), SUM)

    def definition(self, node: Value, names: Mapping[Value, str] | None = None) -> str:
        """How a node was computed: from its inputs' names, or if there are none, from their numbers."""
        return self.write_operation(node, dict(zip(node.inputs, self.inputs(node, names or {})))).text

    def definitions(self, node: Value, names: Mapping[Value, str]) -> list[str]:
        """The usual definition, followed by the exact one if that is different."""
        return list(dict.fromkeys(n.definition(node, names) for n in (self, self.changed(is_exact=True))))

    def inputs(self, node: Value, names: Mapping[Value, str]) -> list[Formula]:
        """Each input by its name, or if it has none, by the number that it had."""
        return [self.name(names[x]) if x in names else self.number(n) for x, n in zip(node.inputs, node.recorded)]

    def write(self, node: Value | float, known: Mapping[Value, Formula], depth: int = 0) -> Formula:
        """The formula for `node`, in terms of the `known` nodes."""
        if not isinstance(node, Value):
            return self.number(node)
        if node in known:
            return known[node]
        if node.op is None:
            return self.number(node.data)
        if depth > MAX_DEPTH:
            return Formula(self.dots)
        # Skip the operations that only prevent floating-point errors. They do not change the mathematics.
        if node.op is stable_math.safe_base or (node.inputs[-1].op is shift_op and node.op is engine.subtract):
            return self.write(node.inputs[0], known, depth + 1)
        if node.op in (engine.multiply, engine.power) and _is_constant(node.inputs[1], 1):
            return self.write(node.inputs[0], known, depth + 1)
        if node.op is engine.multiply and _is_constant(node.inputs[0], 1):
            return self.write(node.inputs[1], known, depth + 1)
        if node.op is engine.add and (zeros := [x for x in node.inputs if _is_times_zero(x) and x not in known]):
            other = node.inputs[1] if zeros[0] is node.inputs[0] else node.inputs[0]
            return self.write(other, known, depth + 1)
        if node.op is engine.power and _is_constant(node.inputs[1], 0):
            return self.number(1)
        is_negative, rest = _without_signs(node, known)
        if rest is not node:
            part = self.write(rest, known, depth + 1)
            return self.negative(part) if is_negative else part
        return self.write_operation(node, known, depth)

    def write_operation(self, node: Value, known: Mapping[Value, Formula], depth: int = 0) -> Formula:
        """A node's own operation, applied to its inputs."""
        assert node.op is not None

        def part(x: Value) -> Formula:
            return self.write(x, known, depth + 1)

        if node.op is dot_op:
            w, x, bias = split_dot(node.inputs)
            products = [self.product(part(a), part(b)) for a, b in zip(w[:MOST_TERMS], x)]
            if len(w) > MOST_TERMS:
                products.append(Formula(self.dots))
            return self.sum([*map(part, bias), *products])
        parts = [part(x) for x in node.inputs[:MOST_TERMS]]
        if len(node.inputs) > MOST_TERMS:
            parts.append(Formula(self.dots))
        if node.op in OP_FORMATS:
            return OP_FORMATS[node.op].formula(self, node, parts)
        return self.apply(printable(node.op.name), *parts)


class UnicodeNotation(Notation):
    """Text for the boxes of a picture, with Unicode minus signs and superscripts: x² − 1."""

    minus = "−"

    def numeral(self, x: float) -> str:
        return super().numeral(x).replace("-", "−")

    def power(self, a: Formula, b: Formula) -> Formula:
        if not re.fullmatch(r"−?\d+", b.text):
            return super().power(a, b)
        base = self.bracket(a.text) if a.binding == ATOM and re.search("[⁰¹²³⁴-⁹]", a.text) else self.first(a, ATOM)
        return Formula(base + b.text.translate(_SUPERSCRIPTS), POWER)


class OpFormat(NamedTuple):
    """How to write an Op other than by its name. Each function that writes is given the formulas of the inputs."""

    formula: Callable[[Notation, Value, list[Formula]], Formula]
    # The local derivative by the input at one position. It is also given the formula from the Op's own partial.
    rule: Callable[[Notation, Value, list[Formula], int, str], str] | None = None
    remark: Callable[[Notation, Value, list[Formula]], str] | None = None  # why the exact formula is not the usual one
    by_hand: Callable[..., Value] | None = None  # the node at other inputs, computed by the formula that is shown
    # Whether the views leave out an edge, because the formula does not mention it and it adds nothing visible.
    hides: Callable[[Value, int], bool] = lambda node, position: False


def _exceeds(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    if node.recorded[0] == node.recorded[1]:
        return n.quotient(n.number(1), n.number(2))
    return n.apply("step", n.difference(*parts))


def _equal(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    return n.difference(n.number(1), n.apply("abs", n.apply("sign", n.difference(*parts))))


def _extreme(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    """The maximum or the minimum of a list."""
    return n.apply(str(node.op), *parts)


def _extreme_rule(n: Notation, node: Value, parts: list[Formula], position: int, usual: str) -> str:
    *numbers, out = node.recorded
    if numbers[position] == out and (ties := numbers.count(out)) > 1:
        return n.quotient(n.number(1), n.number(ties)).text
    others = parts[:position] + parts[position + 1 :]
    if not others:
        return "1"
    if len(others) > MOST_TERMS:
        others = [*others[:MOST_TERMS], Formula(n.dots)]
    own = parts[position]
    rest = others[0] if len(others) == 1 else _extreme(n, node, others)
    margin = n.difference(own, rest) if node.op is functions.maximum_op else n.difference(rest, own)
    return n.apply("step", margin).text


def _logsumexp(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    powers = [n.apply("exp", part) for part in parts[:MOST_TERMS]]
    return n.apply("log", n.sum(powers + parts[MOST_TERMS:]))  # the last part may be "…"


def _safe_base(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    return parts[0] if node.recorded[0] == node.recorded[-1] else n.number(1)


# Every Op that the package uses internally must be here, since a student would not know its name.
OP_FORMATS: dict[Op | None, OpFormat] = {
    engine.add: OpFormat(lambda n, node, parts: n.sum(parts)),
    total_op: OpFormat(lambda n, node, parts: n.sum(parts)),
    engine.subtract: OpFormat(lambda n, node, parts: n.difference(*parts)),
    engine.negate: OpFormat(lambda n, node, parts: n.negative(*parts)),
    engine.multiply: OpFormat(lambda n, node, parts: n.product(*parts)),
    engine.divide: OpFormat(lambda n, node, parts: n.quotient(*parts)),
    engine.power: OpFormat(lambda n, node, parts: n.power(*parts)),
    shift_op: OpFormat(lambda n, node, parts: Formula(n.apply("max", *parts).text + n.phrase(", held fixed"), SUM)),
    functions.exceeds: OpFormat(_exceeds),
    functions.equal: OpFormat(_equal),
    functions.maximum_op: OpFormat(_extreme, _extreme_rule),
    functions.minimum_op: OpFormat(_extreme, _extreme_rule),
    functions.logsumexp_op: OpFormat(_logsumexp),
    stable_math.safe_base: OpFormat(_safe_base, hides=lambda node, position: position == 1),
}


def is_hidden(node: Value, position: int) -> bool:
    """Whether the views leave out the edge from one of a node's inputs."""
    return node.op in OP_FORMATS and OP_FORMATS[node.op].hides(node, position)


def _without_signs(node: Value, known: Mapping[Value, Formula]) -> tuple[bool, Value]:
    """Remove the factors of -1 from a formula. Returns whether there was an odd number of them, and the rest."""
    is_negative = False
    while node not in known:
        if node.op is engine.negate:
            node = node.inputs[0]
        elif node.op is engine.multiply and any(_is_constant(x, -1) for x in node.inputs):
            node = node.inputs[1] if _is_constant(node.inputs[0], -1) else node.inputs[0]
        else:
            break
        is_negative = not is_negative
    return is_negative, node


def _is_times_zero(node: Value) -> bool:
    return node.op is engine.multiply and any(_is_constant(x, 0) for x in node.inputs)


def _is_constant(node: Value, constant: float) -> bool:
    return node.role == "constant" and node.data == constant
