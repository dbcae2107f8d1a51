"""Read a typed expression, and evaluate it with the engine's Ops. The text is never run as code.

A worksheet's page reads expressions in the same way (worksheet/expressions.js), with the patterns and messages below.
So those patterns keep to what Python and JavaScript both accept.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from autograd import functions
from autograd._core.arrays import is_array
from autograd._display.console import ascii_for
from autograd.engine import absolute, add, divide, multiply, power, subtract

MAX_LENGTH, MAX_NESTING = 500, 30
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(functions, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid", "softplus")},
    **{name: getattr(functions, name) for name in ("relu", "leaky_relu", "maximum", "minimum", "step", "sign")},
    **{op.name: op for op in functions.MORE},
    "asin": functions.arcsin, "acos": functions.arccos, "atan": functions.arctan, "σ": functions.sigmoid,
    "sech": lambda x: divide(1, functions.cosh(x)),
    "ln": functions.log, "abs": absolute, "max": functions.maximum, "min": functions.minimum,
}  # fmt: skip
# The least and the most inputs of a function, if it does not take just one.
COUNTS = {"leaky_relu": (1, 2), **dict.fromkeys(["maximum", "minimum", "max", "min"], (2, MAX_LENGTH))}

SIGNS = dict(zip("−–—‐‑×·⋅÷∣{}[]", "-----***/|()()"))  # as in a formula that was pasted from a slide
_LETTER = "A-Za-z_À-ÖØ-öø-ɏ\u0300-\u1fff\u3040-\ud7ff"
PATTERNS = {
    "number": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?: *[eE] *(?:[+-]?[0-9]+|\([+-]?[0-9]+\)))?",
    "word": f"[{_LETTER}][{_LETTER}0-9]*",
    "raised": "[⁺⁻⁽⁾⁰¹²³⁴-⁹ⁿ]+",
    "insideWord": f"(?<=[{_LETTER}0-9])[{_LETTER}0-9]",
}
MESSAGES = {
    "place": "{reason}, at character {place} (“{rest}”).",
    "length": f"The limit is {MAX_LENGTH} characters",
    "nesting": f"This is nested more than {MAX_NESTING} deep",
    "operand": "A number, a name or a bracket is missing",
    "operator": "A sign is missing or out of place. Write every product with *",
    "ambiguous": "This product has two readings. Write it with * and brackets",
    "bracket": "A bracket or a | is not closed",
    "call": "Put a function's input in brackets, and any power after them, as in {word}(x)^2. Write out any derivative",
    "count": "{word} has the wrong number of inputs",
    "unknown": "{word} is not a name or a function here. Check its spelling, or whether a * is missing",
    "twice": "{word} could mean two things. Copy the name as it is printed",
    "later": "{word} is what you are asked for, or is found from it",
}
GRAMMAR = {
    "signs": SIGNS, "constants": CONSTANTS, "counts": COUNTS, "messages": MESSAGES, "maxLength": MAX_LENGTH,
    "maxNesting": MAX_NESTING,
}  # fmt: skip


class Unreadable(ValueError):
    """`kind` is a key of MESSAGES, and `word` the name that caused it, if any."""

    kind = word = ""


def plain(text: str) -> str:
    """The text with one form for each sign, letter and digit, so that x₁ is x1. Every character keeps its place."""

    def one(character: str) -> str:
        normal = unicodedata.normalize("NFKC", character)
        keeps_its_form = len(normal) > 1 or re.match(PATTERNS["raised"], character)
        return character if keeps_its_form else SIGNS.get(normal, normal)

    return "".join(" " if character.isspace() else one(character) for character in text)


def pattern_for(name: str) -> str:
    """A regular expression for the ways to type a name.

    >>> [bool(re.fullmatch(pattern_for("∂L/∂W⁽¹⁾₁₂"), plain(x))) for x in ("dL/dW1_12", "∂L/∂W^(1)_{12}", "dL/dW12")]
    [True, True, False]
    """

    def ways(part: re.Match[str]) -> str:
        if part[1]:
            layer = unicodedata.normalize("NFKC", part[1])
            return rf"(?:{part[0]}|\^?\({layer}\)|[_^]?{layer})"
        if part[2]:
            return rf"(?:_?{part[2]}|_\({part[2]}\))"
        if not part[0].isascii():
            return f"(?:{part[0]}|{pattern_for(ascii_for(part[0]))})"
        return {"/": " */ *", "_": "_?"}.get(part[0]) or re.escape(part[0])

    return re.sub("⁽([⁰¹²³⁴-⁹]+)⁾|([0-9]+)|.", ways, plain(name))


def evaluate(text: str, names: Mapping[str, Any]) -> Any:
    """`names` has a number, a Value or an array for each name's `pattern_for`, or None if that name may not be used.

    >>> evaluate("2x² − |1 - 4|", {pattern_for("x"): 3.0})
    15.0
    """
    reader = _Reader(text := unicodedata.normalize("NFC", text), names)
    if len(text) > MAX_LENGTH:
        raise reader.error("length", MAX_LENGTH)
    reader.text = plain(text)
    result = reader.sum()
    if reader.ahead("."):
        raise reader.error("operator")
    return result


class _Reader:
    """Each method reads one level of precedence, from `place` on, and returns its value."""

    def __init__(self, typed: str, names: Mapping[str, Any]) -> None:
        self.typed, self.text, self.names, self.place, self.depth = typed, "", names, 0, 0
        self.end_of_exponent = -1

    def error(self, kind: str, place: int | None = None, word: str = "") -> Unreadable:
        place = self.place if place is None else place
        reason, rest = MESSAGES[kind].format(word=word), self.typed[place : place + 10] or "the end"
        error = Unreadable(MESSAGES["place"].format(reason=reason, place=place + 1, rest=rest))
        error.kind, error.word = kind, word
        return error

    def ahead(self, pattern: str) -> str:
        """The text that comes next, after any spaces, if it fits the pattern."""
        while self.text.startswith(" ", self.place):
            self.place += 1
        found = re.compile(pattern).match(self.text, self.place)
        return found[0] if found else ""

    def take(self, pattern: str) -> str:
        found = self.ahead(pattern)
        self.place += len(found)
        return found

    def sum(self) -> Any:
        result = self.product()
        while sign := self.take("[-+]"):
            result = (add if sign == "+" else subtract)(result, self.product())
        return result

    def product(self) -> Any:
        """A product may have no sign, as in 2x, except after a divisor or an exponent: 1/2x has two readings."""
        result, sign = self.signed(), ""
        while self.ahead(f"[*/(√∂]|{PATTERNS['word']}"):
            if not self.ahead("[*/]") and (sign == "/" or self.place == self.end_of_exponent):
                raise self.error("ambiguous")
            sign = self.take("[*/]")
            result = (divide if sign == "/" else multiply)(result, self.signed())
        return result

    def signed(self) -> Any:
        is_negative = self.take("[-+ ]*").count("-") % 2 == 1
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error("nesting")
        result = self.operand()
        if raised := self.take(PATTERNS["raised"]):
            result = power(result, evaluate(unicodedata.normalize("NFKC", raised), self.names))
        if self.take(r"\^|\*\*"):
            result = power(result, self.signed())
            self.end_of_exponent = self.place
        self.depth -= 1
        return -result if is_negative else result

    def operand(self) -> Any:
        if number := self.take(PATTERNS["number"]):
            return add(float(re.sub("[ ()]", "", number)), 0)  # the Op refuses 1e999
        if self.take("√"):
            return functions.sqrt(self.signed())
        if opening := self.take("[(|]"):
            inside = self.sum()
            self.close(r"\)" if opening == "(" else r"\|")
            return inside if opening == "(" else absolute(inside)
        found = {name: len(self.ahead(name)) for name in self.names}
        word, longest = self.ahead(PATTERNS["word"]), max(found.values(), default=0)
        is_whole = not re.compile(PATTERNS["insideWord"]).match(self.text, self.place + longest)
        if longest and is_whole and not (word in FUNCTIONS and self.ahead(rf"{word} *\(")):
            first, *others = (name for name, length in found.items() if length == longest)
            if others or self.names[first] is None:
                raise self.error("twice" if others else "later", word=self.typed[self.place : self.place + longest])
            self.place += longest
            return self.names[first]
        if word not in FUNCTIONS and word not in CONSTANTS:
            raise self.error("unknown" if word else "operand", word=word)
        self.place += len(word)
        return CONSTANTS[word] if word in CONSTANTS else self.call(word)

    def call(self, word: str) -> Any:
        exponent, start = self.take(r"\^[0-9]+|[²³]"), self.place  # as in sin^2(x)
        if not self.take(r"\("):
            raise self.error("call", word=word)
        inputs = [self.sum()]
        while self.take(","):
            inputs.append(self.sum())
        self.close(r"\)")
        least, most = COUNTS.get(word, (1, 1))
        if not least <= len(inputs) <= most:
            raise self.error("count", start, word)
        if len(inputs) > 2 and any(map(is_array, inputs)):  # only Values and numbers can be passed as a list
            result = reduce(FUNCTIONS[word], inputs)
        else:
            result = FUNCTIONS[word](inputs) if len(inputs) > 2 else FUNCTIONS[word](*inputs)
        return power(result, int(unicodedata.normalize("NFKC", exponent).lstrip("^"))) if exponent else result

    def close(self, bracket: str) -> None:
        if not self.take(bracket):
            raise self.error("operator" if self.ahead("[^)|]") else "bracket")
