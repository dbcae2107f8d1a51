"""How numbers, operations and tables are written, in every picture and text."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from autograd.engine import Op

_SYMBOLS = {"*": "×", "-": "−", "neg": "−", "/": "÷", "**": "^", "total": "Σ"}


def number(x: float, digits: int = 4) -> str:
    """`digits` significant digits, so that a small number never reads as 0.

    >>> number(3e-9), number(2 / 3), number(-0.0), number(12345.0)
    ('3e-09', '0.6667', '0', '12345')
    """
    if 10**digits <= abs(x) < 1e6:
        return f"{x:.0f}"
    return f"{x + 0.0:.{digits}g}"


def factor(x: float, digits: int = 4) -> str:
    """A number after an operator, bracketed if it is negative."""
    return f"({number(x, digits)})" if x < 0 else number(x, digits)


def symbol(op: Op) -> str:
    return _SYMBOLS.get(op.name, op.name)


def aligned(rows: Sequence[Sequence[str]], gap: int = 3) -> str:
    """Rows of cells as text in columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join((" " * gap).join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Report:
    """A result that shows itself as a titled table: aligned text in a terminal, HTML in a notebook."""

    def _table(self) -> tuple[str, list[list[str]], str]:
        """The title, the rows with their header first, and a closing remark."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows, remark = self._table()
        return "\n".join(filter(None, [title, aligned(rows), remark]))

    def _repr_html_(self) -> str:
        title, rows, remark = self._table()
        body = "".join(
            "<tr>"
            + "".join(f'<{tag} style="text-align:left;white-space:pre-wrap">{escape(x)}</{tag}>' for x in row)
            + "</tr>"
            for tag, row in zip(["th"] + ["td"] * len(rows), rows)
        )
        # The classes keep MathJax away from a label that has dollar signs in it.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>'
            f'<table style="margin-left:0;table-layout:auto">{body}</table><p>{escape(remark)}</p></div>'
        )
