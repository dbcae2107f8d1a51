"""Write an equation once, and get it as text, as LaTeX or as MathML."""

from __future__ import annotations

import html
import re
import string
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np

from autograd._display.latex import PAGE_WIDTH, UnicodeLatex, printed_width
from autograd._display.matrices import Matrix, elided, side_by_side
from autograd._display.notation import Notation, UnicodeNotation

TEXT_WIDTH = 110  # characters; in plain text, a wider equation with matrices continues below
ON_SLIDES = {"most_entries": 5, "most_summed": 8}  # less of a large matrix is shown, to leave room for a diagram


class ColouredTerm(NamedTuple):
    """A term with a colour. The colour names its part in the chain rule: "carried", "local" or "total"."""

    words: str
    colour_name: str
    matrix: Matrix | None = None  # if the term is a matrix. `words` then holds it on one line


# One equation: its terms and the signs between them, each a str or a ColouredTerm. It may wrap between any two of them.
EquationTerms = Sequence[Any]
# A function that writes some equations in the notation that it is given.
EquationWriter = Callable[[Notation], Sequence[EquationTerms]]


class Term(NamedTuple):
    """One term in both forms, text and LaTeX, with its colour."""

    text: str
    latex: str
    colour_name: str = ""
    matrix: Matrix | None = None  # if the term is a matrix, which is several lines tall

    @property
    def has_letters(self) -> bool:
        """Whether it is more than numbers and signs, which need no typesetting."""
        return not re.fullmatch(r"[\d.,;()−+=·⊙ ]*", self.text, re.ASCII)


def joined(line: EquationTerms) -> str:
    """An equation as one string."""
    return " ".join(part if isinstance(part, str) else part.words for part in line)


def as_text(line: EquationTerms) -> str:
    """An equation in plain text. If it has matrices it takes several lines, and a wide one is broken at its = signs."""
    if not any(map(matrix_of, line)):
        return joined(line)

    def text_lines(terms: EquationTerms) -> list[str]:
        return side_by_side([matrix_of(part) or joined([part]) for part in terms])

    rows = broken(line, lambda terms: max(map(len, text_lines(terms))) <= TEXT_WIDTH)
    return "\n".join(text for row in rows for text in text_lines(row))


def latex_rows(line: EquationTerms) -> list[str]:
    """An equation that is written in LaTeX, as rows for `latex.align`. What is too wide continues on another row."""

    def fits(terms: EquationTerms) -> bool:
        return sum(printed_width(matrix_of(part) or joined([part])) for part in terms) <= PAGE_WIDTH

    first, *others = map(joined, broken(line, fits))
    return [first, *(rf"\qquad {row}" for row in others)]


def broken(line: EquationTerms, fits: Callable[[EquationTerms], bool]) -> list[EquationTerms]:
    """Break an equation into parts that fit, if they can. One with matrices is broken only before an = sign.

    >>> broken(["a", "=", "b", "=", "c"], lambda terms: len(terms) <= 3)
    [['a', '=', 'b'], ['=', 'c']]
    """
    has_matrices = any(map(matrix_of, line))
    starts = [k for k, part in enumerate(line) if k == 0 or part == "=" or not has_matrices]
    rows: list[EquationTerms] = []
    for start, end in zip(starts, [*starts[1:], len(line)]):
        if rows and fits([*rows[-1], *line[start:end]]):
            rows[-1] = [*rows[-1], *line[start:end]]
        else:
            rows.append(line[start:end])
    return rows


def matrix_of(part: str | ColouredTerm) -> Matrix | None:
    return None if isinstance(part, str) else part.matrix


def matrix_term(
    notation: Notation, numbers: Any, colour_name: str = "", summed_axis: int | None = None
) -> ColouredTerm:
    """A matrix as one term. A list of numbers is a column.

    In a product, `summed_axis` is the axis that is added up: 1 for the left factor, and 0 for the right one. More of
    that axis is shown, because a reader needs all of it to check an entry of the result.

    >>> matrix_term(Notation(), [[1, 2], [3, 4]]).words
    '[1, 2; 3, 4]'
    """
    limits = [notation.most_summed if axis == summed_axis else notation.most_entries for axis in (0, 1)]
    matrix = elided(np.reshape(numbers, (len(numbers), -1)), lambda x: notation.numeral(float(x)), *limits)
    return ColouredTerm(notation.matrix(matrix), colour_name, matrix)


def product(notation: Notation, *factors: str | ColouredTerm) -> list[str | ColouredTerm]:
    return separated(notation.times.strip(), [[factor] for factor in factors])


def separated(sign: str, terms: Iterable[EquationTerms]) -> list[str | ColouredTerm]:
    """The terms, with `sign` between each two.

    >>> separated("+", [["a"], ["b"]])
    ['a', '+', 'b']
    """
    return [part for term in terms for part in (sign, *term)][1:]


def prose(words: str, colour_name: str = "") -> list[Term]:
    """A sentence among equations. It has no LaTeX, so it stays text."""
    return [Term(word, "", colour_name) for word in words.split(" ")]


def typeset(write_equations: EquationWriter, digits: int, for_slides: bool = True) -> list[list[Term]]:
    """Write the equations as text and as LaTeX, and pair the two forms of each term."""
    notations = UnicodeNotation(digits), UnicodeLatex(digits)
    lines = zip(*(write_equations(n.changed(**ON_SLIDES) if for_slides else n) for n in notations))
    return [[piece for parts in zip(*line) for piece in _pieces(*parts)] for line in lines]


def _pieces(text: str | ColouredTerm, latex: str | ColouredTerm) -> list[Term]:
    """A long sum is split at its signs, so that it can be wrapped."""
    colour_name, matrix = "", None
    if isinstance(text, ColouredTerm):
        text, colour_name, matrix = text
    if isinstance(latex, ColouredTerm):
        latex = latex.words
    if matrix or len(text) < 24 or len(texts := _terms(text)) != len(latexes := _terms(latex)):
        return [Term(text, latex, colour_name, matrix)]
    return [Term(*pair, colour_name) for pair in zip(texts, latexes)]


def _terms(formula: str) -> list[str]:
    """Split a formula at each + and - that is outside all brackets."""
    terms, depth, start = [], 0, 0
    for found in re.finditer(r"\\[{}]|[({]|[)}]| [-−+] ", formula):
        if found[0] in ("(", "{"):
            depth += 1
        elif found[0] in (")", "}"):
            depth -= 1
        elif depth == 0 and found[0].startswith(" "):
            terms += [formula[start : found.start()], found[0].strip()]
            start = found.end()
    return [*terms, formula[start:]]


def digit_pattern(latex: str) -> tuple[str, list[str]]:
    """A formula with 0, 1, 2, ... in place of its digits, and those digits. With over ten, it is left as it is.

    Typesetting is slow, and a network's formulas differ mostly in their indices. So only the pattern is typeset.

    >>> digit_pattern("W_{23}^{(1)}")
    ('W_{01}^{(2)}', ['2', '3', '1'])
    """
    digits, places = re.findall("[0-9]", latex), iter(string.digits)
    return (latex, []) if len(digits) > 10 else (re.sub("[0-9]", lambda _: next(places), latex), digits)


@lru_cache(maxsize=4096)
def mathml(latex: str) -> str:
    """Convert LaTeX to MathML, which a browser can show without JavaScript."""
    pattern, digits = digit_pattern(latex)
    if not digits:
        return _converted(latex)
    # An attribute has digits of its own, so a digit is put back only if the next bracket opens a tag.
    return re.sub("[0-9](?=[^<>]*<)", lambda place: digits[int(place[0])], _converted(pattern))


@lru_cache(maxsize=1024)
def _converted(latex: str) -> str:
    from latex2mathml.converter import convert_to_element

    root = convert_to_element(latex)
    root.attrib = {"displaystyle": "true"}
    _tidy(root)
    return tostring(root, encoding="unicode")


def _tidy(parent: Element) -> None:
    """Correct latex2mathml's output: decode entities, remove needless wrappers, and fix the space around signs."""
    for k, element in enumerate(parent):
        _tidy(element)
        if (
            element.tag == "mrow"
            and len(element) > 1
            and all(letter.get("mathvariant") == "normal" for letter in element)
        ):  # upright letters, as in "tanh": join them into one word
            word = "".join(element.itertext())
            element.clear()
            element.tag, element.text = "mi", word
        elif element.text:
            element.text = html.unescape(element.text)
        if element.tag in ("mrow", "mstyle") and len(element) == 1 and element[0].tag != "mo":
            parent[k] = element[0]
        if element.tag == "munder":  # a matrix with its shape below it. The shape would be too small to read
            shape = element[-1]
            label = "".join(shape.itertext())
            shape.clear()
            shape.tag, shape.text = "mn", label
            shape.set("style", "math-depth:inherit;font-size:inherit")
        if element.attrib.pop("fence", None):
            element.attrib.clear()  # the other attributes only repeat the defaults for a bracket
        if element.text == "/" or (element.text == "−" and (k == 0 or parent[k - 1].text in ("(", "="))):
            element.attrib |= {"lspace": "0", "rspace": "0"}
        elif element.text == "∂":
            element.tag = "mi"


def markup(piece: Term) -> str:
    """A term as HTML."""
    if not piece.latex:
        return html.escape(piece.text)
    return mathml(piece.latex) if piece.has_letters else f"<math><mn>{html.escape(piece.text)}</mn></math>"
