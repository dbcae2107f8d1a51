"""Results that show themselves as tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from html import escape
from textwrap import indent
from typing import NamedTuple

from autograd._display import equations, html_page, latex
from autograd._display.equations import EquationTerms
from autograd._display.files import FilePath, format_of, write_atomically
from autograd._display.matrices import aligned
from autograd._display.notation import Notation
from autograd._display.style import math_font_face, math_style

TableEntry = str | EquationTerms  # words, or an equation


class ResultTable(NamedTuple):
    title: TableEntry
    rows: Sequence[Sequence[TableEntry]]  # the header first
    remark: str = ""


def under_heading(heading: str, lines: Iterable[str]) -> str:
    """A heading, with its lines indented below it."""
    return "\n".join([heading, *(indent(line, "  ") for line in lines)])


class Report:
    """A result that shows itself as a titled table: aligned text in a terminal, and typeset in a notebook."""

    def table(self, notation: Notation) -> ResultTable:
        raise NotImplementedError

    def save(self, path: FilePath) -> None:
        """Write the result to a file. The suffix picks the format: .txt, .html or, if it has `to_latex`, .tex."""
        to_latex = getattr(self, "to_latex", None)
        format = format_of(path, ["txt", "html", "tex"] if to_latex else ["txt", "html"])
        if to_latex and format == "tex":
            text = to_latex(document=True)
        elif format == "html":
            text = html_page.document(_text(self.table(Notation()).title), self._repr_html_())
        else:
            text = f"{self}\n"
        write_atomically(path, text.encode())

    def __repr__(self) -> str:
        title, rows, remark = self.table(Notation())
        return "\n".join(filter(None, [_text(title), aligned([list(map(_text, row)) for row in rows]), remark]))

    def _repr_html_(self) -> str:
        # An untrusted notebook removes MathML tags and styles, so send a text table too. The style hides that table.
        text, typeset = (
            _html_table(self.table(Notation()), _escaped),
            _html_table(self.table(latex.UnicodeLatex()), _typeset),
        )
        style = (
            ".chainrule-text { display: none }"
            ".chainrule-typeset { display: block !important }"
            ".chainrule-typeset math { font-size: 1.25em; font-weight: normal }"
        )
        # Use display:none, not the attribute `hidden`: our style cannot override marimo's rule for `hidden`.
        both = (
            f"<style>{math_font_face()}{math_style('.chainrule-typeset')}{style}</style>"
            f'<div class="chainrule-text">{text}</div>'
            f'<div class="chainrule-typeset" style="display:none">{typeset}</div>'
        )
        # The classes keep MathJax away from a label that has dollar signs in it.
        return f'<div class="tex2jax_ignore mathjax_ignore">{text if text == typeset else both}</div>'


def _html_table(table: ResultTable, html: Callable[[TableEntry], str]) -> str:
    style = "text-align:left;vertical-align:middle;white-space:pre-wrap;padding:0.4em 0.6em"
    body = ""
    for k, row in enumerate(table.rows):
        tag = "th" if k == 0 else "td"
        body += "<tr>" + "".join(f'<{tag} style="{style}">{html(cell)}</{tag}>' for cell in row) + "</tr>"
    return (
        f"<p><b>{html(table.title)}</b></p>"
        f'<div style="overflow-x:auto"><table style="margin-left:0;table-layout:auto">{body}</table></div>'
        f'<p style="white-space:pre-line">{escape(table.remark)}</p>'
    )


def _text(cell: TableEntry) -> str:
    return cell if isinstance(cell, str) else equations.as_text(cell)


def _escaped(cell: TableEntry) -> str:
    text = escape(_text(cell))
    return f"<pre>{text}</pre>" if "\n" in text else text  # a matrix's columns line up only in a fixed-width font


def _typeset(cell: TableEntry) -> str:
    if isinstance(cell, str):
        return escape(cell)
    return equations.mathml(equations.joined(cell))
