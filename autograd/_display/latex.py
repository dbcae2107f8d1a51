"""Formulas in LaTeX. The result needs only amsmath, and a label can never become a command."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from autograd._display.console import ascii_for
from autograd._display.matrices import Matrix
from autograd._display.notation import ATOM, POWER, Formula, Notation

_SYMBOLS = {
    **{letter: f"\\{ascii_for(letter)} " for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΥΦΨΩ"}, "ς": r"\varsigma ",
    "Σ": r"\Sigma ", "µ": r"\mu ", "∂": r"\partial ", "∇": r"\nabla ", "×": r"\times ", "·": r"\cdot ", "−": "-",
    "′": r"{}^{\prime}", "ℓ": r"\ell ", "…": r"\dots ", "→": r"\to ", "ß": r"\text{ß}", " ": r"\ ",
}  # fmt: skip
# Special ASCII characters, written with commands that pdfLaTeX, MathJax and KaTeX all support.
_SYMBOLS |= {c: f"\\{c}" for c in "_{}#$%&"}
_SYMBOLS |= {"\\": r"{\backslash}", "^": r"{\wedge}", "~": r"{\sim}", "'": r"{}^{\prime}"}
_SYMBOLS |= {c: rf"\text{{{c}}}" for c in "-`"} | {'"': r'\mathtt{"}'}
_ACCENTS = {
    "\u0300": "grave", "\u0301": "acute", "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot",
    "\u0308": "ddot", "\u030c": "check",
}  # fmt: skip
_DOTS = {"⋮": r"\vdots", "⋯": r"\cdots", "⋱": r"\ddots"}
THIN_SPACE = r"\,"
_ROWS_PER_BLOCK = 10  # a page can break between blocks, and TeX holds only one of them in memory
PAGE_WIDTH = 110  # a row with more printed characters than this does not fit the page


class Latex(Notation):
    """Writes formulas for pdfLaTeX."""

    times, elementwise_times, dots, plus_equals = r" \cdot ", r"\odot", r"\dots", r"\mathrel{+}="

    @classmethod
    @lru_cache(maxsize=4096)  # a sweep writes each name many times
    def word(cls, name: str) -> str:
        pieces = ""
        scripts: set[str] = set()
        for script, run in groupby(name, _script):
            letters = "".join(run)
            if script:
                base = "{}" if not pieces or script in scripts else ""  # x_1_2 is an error, x_1{}_2 is not
                scripts = {script} if base else scripts | {script}
                pieces += f"{base}{script}{{{cls._letters(unicodedata.normalize('NFKC', letters))}}}"
            else:
                scripts = {"^"} if letters.endswith(("′", "'")) else set()
                upright = len(re.findall("[A-Za-z]", letters)) > 1
                pieces += rf"\mathrm{{{cls._letters(letters)}}}" if upright else cls._letters(letters)
        return f"{{{pieces}}}" if len(name) > 1 or not name.isascii() else pieces

    def name(self, name: str) -> Formula:
        text = super().name(name).text
        return Formula(text, POWER if "^" in text else ATOM)  # a name with a superscript needs brackets in a power

    def numeral(self, x: float) -> str:
        mantissa, _, exponent = super().numeral(x).partition("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)"

    def fraction_of_partials(self, top: str, bottom: str) -> str:
        return rf"\frac{{\partial {top}}}{{\partial {bottom}}}"

    def local(self, top: str, bottom: str, use: int = 0) -> str:
        return (
            rf"\left[{self.derivative(top, bottom)}\right]_{{\mathrm{{local}}{THIN_SPACE + str(use) if use else ''}}}"
        )

    def phrase(self, words: str) -> str:
        return rf"\ \text{{{words}}}\ "

    def blank(self, length: int) -> str:
        return rf"\underline{{\hspace{{{length / 2}em}}}}"

    def matrix(self, matrix: Matrix) -> str:
        cells = r" \\ ".join(" & ".join(_DOTS.get(entry, entry) for entry in row) for row in matrix.rows)
        array = rf"\left[\begin{{array}}{{{'r' * len(matrix.rows[0])}}} {cells} \end{{array}}\right]"
        return rf"\underset{{{matrix.shape[0]} \times {matrix.shape[1]}}}{{{array}}}"

    def transposed(self, name: str) -> str:
        return rf"{self.word(name)}^{{\top}}"

    def quotient(self, a: Formula, b: Formula) -> Formula:
        return Formula(rf"\frac{{{a.text}}}{{{b.text}}}", POWER)

    def power(self, a: Formula, b: Formula) -> Formula:
        return Formula(f"{self.first(a, ATOM)}^{{{b.text}}}", POWER)

    @classmethod
    def _letters(cls, text: str) -> str:
        out: list[str] = []
        for c in unicodedata.normalize("NFD", text):
            if c in _ACCENTS and out:
                out[-1] = rf"\{_ACCENTS[c]}{{{out[-1]}}}"
            else:
                out.append(_SYMBOLS.get(c) or (c if c.isascii() else cls._other_character(c)))
        return "".join(out)

    @staticmethod
    def _other_character(character: str) -> str:
        return rf"\text{{[U+{ord(character):04X}]}}"  # pdfLaTeX has no glyph for it


class UnicodeLatex(Latex):
    """LaTeX for a browser or a slide. Unlike pdfLaTeX, they can show any Unicode character."""

    def phrase(self, words: str) -> str:
        return rf"\text{{{words}}}"

    def blank(self, length: int) -> str:
        return ""  # so that the text's own line is drawn

    @staticmethod
    def _other_character(character: str) -> str:
        return rf"\text{{{character}}}"


def _script(character: str) -> str:
    """The LaTeX sign for a superscript character (^) or a subscript character (_), or else an empty string."""
    return {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).partition(" ")[0], "")


def text(words: str) -> str:
    """A user's sentence, for LaTeX's text mode. What that lacks, such as δ or \\, is set as a formula.

    >>> print(text("Über 5% of δ₁"))
    Über 5\\% of ${\\delta _{1}}$
    """
    pieces = re.split("([^ A-Za-z0-9À-Ïà-ïÑ-Öñ-öØ-Ýø-ýß.,;:!?()'’“”–—/+=*@#$%&_-]+)", words)
    pieces[::2] = [re.sub("[#$%&_]", r"\\\g<0>", piece) for piece in pieces[::2]]
    pieces[1::2] = [f"${Latex().word(piece)}$" for piece in pieces[1::2]]
    return "".join(pieces)


def printed_width(formula: str | Matrix) -> int:
    """Roughly how many characters wide a formula or a matrix is on the page."""
    if isinstance(formula, Matrix):
        return 2 + sum(2 + max(map(printed_width, column)) for column in zip(*formula.rows))
    signs = 3 * formula.count(r"\to ") + formula.count(r"\cdot")
    return signs + len(re.sub(r"\\[a-z]+|[{}^_ ]", "", formula))


def align(rows: Sequence[Sequence[str]]) -> str:
    """Rows of equations as amsmath `align*` blocks, lined up in columns."""
    blocks = []
    for start in range(0, len(rows), _ROWS_PER_BLOCK):
        block = rows[start : start + _ROWS_PER_BLOCK]
        wide = sum(max(map(printed_width, column)) for column in zip(*block)) > PAGE_WIDTH
        between = " \\\\\n& \\qquad " if wide else " && "
        lines = " \\\\\n".join("& " + between.join(row) for row in block)
        blocks.append(f"\\begin{{align*}}\n{lines}\n\\end{{align*}}\n")
    return "".join(blocks)


def document(body: str) -> str:
    """A complete LaTeX file around `body`."""
    preamble = [r"\documentclass{article}", r"\usepackage[landscape,margin=15mm]{geometry}", r"\usepackage{amsmath}"]
    return "\n".join([*preamble, r"\allowdisplaybreaks", r"\begin{document}", body + r"\end{document}", ""])
