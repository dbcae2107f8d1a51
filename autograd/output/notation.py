"""Write a small graph as a formula in text, with only the brackets that it needs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autograd import engine
from autograd.engine import Value
from autograd.functions import dot_op, shift_op, split_dot, total_op
from autograd.output.names import printable
from autograd.output.text import number

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a formula holds together
MOST_TERMS = 8  # a longer list is shortened with …
DEEPEST = 12
_RAISED = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Formula(NamedTuple):
    text: str
    binding: int = ATOM


class Notation:
    """How each piece of a formula is spelled. This one is plain text."""

    times, each_times, dots, gains = "·", "⊙", "…", "+="
    minus = "-"

    def __init__(self, digits: int = 4) -> None:
        self.digits = digits

    def word(self, name: str) -> str:
        return name

    def numeral(self, x: float) -> str:
        return number(x, self.digits)

    def bracket(self, text: str) -> str:
        return f"({text})"

    def derivative(self, top: str, bottom: str) -> str:
        return f"∂{self.name(top).text}/∂{self.name(bottom).text}"

    def local(self, top: str, bottom: str, use: int = 0) -> str:
        """The derivative along one edge. `use` counts the edges, where an input comes in more than once."""
        return f"[{self.derivative(top, bottom)}]_local{use or ''}"

    def phrase(self, words: str) -> str:
        """Our own words, within an equation."""
        return words

    def matrix(self, rows: Sequence[Sequence[float]]) -> list[str]:
        """Its lines."""
        return [f"[ {'   '.join(map(self.numeral, row))} ]" for row in rows]

    def call(self, function: str, *inputs: str) -> str:
        return self.word(function) + self.bracket(", ".join(inputs))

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
        return part.text if part.binding >= binding else self.bracket(part.text)

    def later(self, part: Formula, binding: int) -> str:
        """After an operator, a leading minus needs brackets too."""
        return self.bracket(part.text) if part.text.startswith(("-", "−")) else self.first(part, binding)

    def product(self, a: Formula, b: Formula) -> Formula:
        return Formula(f"{self.first(a, PRODUCT)}{self.times}{self.later(b, PRODUCT)}", PRODUCT)

    def negative(self, a: Formula) -> Formula:
        return Formula(self.minus + self.later(a, PRODUCT), PRODUCT)

    def sum(self, terms: list[Formula]) -> Formula:
        if len(terms) == 1:
            return terms[0]
        return Formula(" + ".join([terms[0].text, *(self.later(term, SUM) for term in terms[1:])]), SUM)

    def definition(self, node: Value, names: Mapping[Value, str] | None = None) -> str:
        """How a node was computed: from its inputs' names, or if there are none, from their numbers."""
        sources = zip(node.inputs, node.recorded)
        known = {x: self.name(names[x]) if names and x in names else self.number(n) for x, n in sources}
        return self.spell(node, known).text

    def write(self, node: Value | float, known: Mapping[Value, Formula], depth: int = 0) -> Formula:
        """The formula for `node`, in terms of the `known` nodes."""
        if not isinstance(node, Value):
            return self.number(node)
        if node in known:
            return known[node]
        if node.op is None:
            return self.number(node.data)
        if depth > DEEPEST:
            return Formula(self.dots)
        # These keep floats out of trouble and leave the mathematics as it was.
        if node.op is engine.one_if_both_zero or (node.inputs[-1].op is shift_op and node.op is engine.subtract):
            return self.write(node.inputs[0], known, depth + 1)
        if node.op in (engine.multiply, engine.power) and _is(node.inputs[1], 1):
            return self.write(node.inputs[0], known, depth + 1)
        if node.op is engine.multiply and _is(node.inputs[0], 1):
            return self.write(node.inputs[1], known, depth + 1)
        if node.op is engine.add and (zeros := [x for x in node.inputs if _is_times_zero(x) and x not in known]):
            return self.write(node.inputs[zeros[0] is node.inputs[0]], known, depth + 1)
        if node.op is engine.power and _is(node.inputs[1], 0):
            return self.number(1)
        is_negative, rest = _without_signs(node, known)
        if rest is not node:
            part = self.write(rest, known, depth + 1)
            return self.negative(part) if is_negative else part
        return self.spell(node, known, depth)

    def spell(self, node: Value, known: Mapping[Value, Formula], depth: int = 0) -> Formula:
        """A node's own operation, applied to its inputs."""
        assert node.op is not None

        def part(x: Value) -> Formula:
            return self.write(x, known, depth + 1)

        if node.op is dot_op:
            w, x, bias = split_dot(node.inputs)
            products = [self.product(part(a), part(b)) for a, b in zip(w[:MOST_TERMS], x)]
            return self.sum([*map(part, bias), *products] + [Formula(self.dots)] * (len(w) > MOST_TERMS))
        parts = [part(x) for x in node.inputs[:MOST_TERMS]] + [Formula(self.dots)] * (len(node.inputs) > MOST_TERMS)
        if node.op in (engine.add, total_op) or node.op.name == "=":
            return self.sum(parts)
        if node.op is engine.subtract:
            return Formula(f"{parts[0].text} {self.minus} {self.later(parts[1], PRODUCT)}", SUM)
        if node.op is engine.negate:
            return self.negative(parts[0])
        if binary := {engine.multiply: self.product, engine.divide: self.quotient, engine.power: self.power}.get(
            node.op
        ):
            return binary(*parts)
        return Formula(self.call(printable(node.op.name), *(part.text for part in parts)))


class Pretty(Notation):
    """Text for the boxes of a picture: real minus signs, and whole powers raised."""

    minus = "−"

    def numeral(self, x: float) -> str:
        return super().numeral(x).replace("-", "−")

    def power(self, a: Formula, b: Formula) -> Formula:
        if not re.fullmatch(r"−?\d+", b.text):
            return super().power(a, b)
        base = self.bracket(a.text) if a.binding == ATOM and re.search("[⁰¹²³⁴-⁹]", a.text) else self.first(a, ATOM)
        return Formula(base + b.text.translate(_RAISED), POWER)


def _without_signs(node: Value, known: Mapping[Value, Formula]) -> tuple[bool, Value]:
    """Take the factors of -1 off a formula. Returns whether their number is odd, and what is left."""
    is_negative = False
    while node.op is engine.multiply and node not in known and any(_is(x, -1) for x in node.inputs):
        is_negative, node = not is_negative, node.inputs[_is(node.inputs[0], -1)]
    return is_negative, node


def _is_times_zero(node: Value) -> bool:
    return node.op is engine.multiply and any(_is(x, 0) for x in node.inputs)


def _is(node: Value, constant: float) -> bool:
    return node.role == "constant" and node.data == constant
