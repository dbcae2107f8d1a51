"""Results that show themselves as tables."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape


def aligned(rows: Sequence[Sequence[str]], gap: int = 3) -> str:
    """Rows of cells as text in columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join((" " * gap).join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Report:
    """A result that shows itself as a titled table: aligned text in a terminal, HTML in a notebook."""

    def table(self) -> tuple[str, list[list[str]], str]:
        """The title, the rows with their header first, and a closing remark."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows, remark = self.table()
        return "\n".join(filter(None, [title, aligned(rows), remark]))

    def _repr_html_(self) -> str:
        title, rows, remark = self.table()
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
