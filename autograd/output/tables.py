"""Results that show themselves as tables."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from autograd.output import equations, latex
from autograd.output.equations import Line
from autograd.output.notation import Notation

MATH_FONTS = "'Latin Modern Math','STIX Two Math','Cambria Math','DejaVu Math TeX Gyre',math"

Cell = str | Line  # words, or an equation


class Table(NamedTuple):
    title: Cell
    rows: Sequence[Sequence[Cell]]  # the header first
    remark: str = ""


def aligned(rows: Sequence[Sequence[str]], gap: int = 3) -> str:
    """Rows of cells as text in columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join((" " * gap).join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Report:
    """A result that shows itself as a titled table: aligned text in a terminal, and typeset in a notebook."""

    def table(self, notation: Notation) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows, remark = self.table(Notation())
        return "\n".join(filter(None, [_text(title), aligned([list(map(_text, row)) for row in rows]), remark]))

    def _repr_html_(self) -> str:
        title, rows, remark = self.table(latex.Screen())
        style = "text-align:left;vertical-align:middle;white-space:pre-wrap"
        body = "".join(
            "<tr>" + "".join(f'<{tag} style="{style}">{_html(cell)}</{tag}>' for cell in row) + "</tr>"
            for tag, row in zip(["th"] + ["td"] * len(rows), rows)
        )
        # The classes keep MathJax away from a label that has dollar signs in it.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{_html(title)}</b></p>'
            f'<table style="margin-left:0;table-layout:auto">{body}</table><p>{escape(remark)}</p></div>'
        )


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else equations.joined(cell)


def _html(cell: Cell) -> str:
    if isinstance(cell, str):
        return escape(cell)
    style = f'<math style="font-size:1.25em;font-weight:normal;font-family:{MATH_FONTS}"'
    return equations.mathml(equations.joined(cell)).replace("<math", style, 1)
