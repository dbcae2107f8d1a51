"""A matrix as it is shown: which entries are left out, and how it and other columns are laid out in plain text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

COLUMN_GAP = "  "


class Matrix(NamedTuple):
    """The entries that are shown, as text, and the shape of the whole matrix. ⋮, ⋯ and ⋱ stand for the others."""

    rows: tuple[tuple[str, ...], ...]
    shape: tuple[int, int]

    @property
    def shape_label(self) -> str:
        return f"{self.shape[0]}×{self.shape[1]}"

    @property
    def is_elided(self) -> bool:
        return self.shape != (len(self.rows), len(self.rows[0]))

    def text_lines(self) -> list[str]:
        """The rows in brackets, with the shape below them.

        >>> print(*Matrix((("1", "-2"), ("30", "4")), (2, 2)).text_lines(), sep="\\n")
        [  1  -2 ]
        [ 30   4 ]
           2×2
        """
        widths = [max(map(len, column)) for column in zip(*self.rows)]
        lines = [f"[ {COLUMN_GAP.join(map(str.rjust, row, widths))} ]" for row in self.rows]
        return [*lines, self.shape_label.center(len(lines[0])).rstrip()]


def elided(numbers: Any, numeral: Callable[[float], str], most_rows: int, most_columns: int) -> Matrix:
    """Write the rows of `numbers`. If there are too many rows or columns, only the first three and the last are kept.

    >>> elided([range(100)], str, 5, 5)
    Matrix(rows=(('0', '1', '2', '⋯', '99'),), shape=(1, 100))
    """

    def entry(i: int | None, j: int | None) -> str:
        if i is None:
            return "⋱" if j is None else "⋮"
        return "⋯" if j is None else numeral(numbers[i][j])

    height, width = len(numbers), len(numbers[0])
    rows = tuple(tuple(entry(i, j) for j in _shown(width, most_columns)) for i in _shown(height, most_rows))
    return Matrix(rows, (height, width))


def _shown(length: int, most: int) -> Sequence[int | None]:
    """The indices to show. None marks the place of those that are left out."""
    return range(length) if length <= most else [0, 1, 2, None, length - 1]


def side_by_side(parts: Sequence[str | Matrix]) -> list[str]:
    """Words and matrices as lines of text. The words are level with the middle row of each matrix.

    >>> print(*side_by_side(["x =", Matrix((("1",), ("2",), ("3",)), (3, 1))]), sep="\\n")
        [ 1 ]
    x = [ 2 ]
        [ 3 ]
         3×1
    """
    blocks = [part if isinstance(part, str) else "\n".join(part.text_lines()) for part in parts]
    middles = [0 if isinstance(part, str) else (len(part.rows) - 1) // 2 for part in parts]
    lowered = ["\n" * (max(middles) - middle) + block for block, middle in zip(blocks, middles)]
    return aligned([lowered], gap=1).split("\n")


def aligned(rows: Sequence[Sequence[str]], gap: int = 3) -> str:
    """Rows of cells as text in columns. A cell may have several lines.

    >>> print(aligned([["x", "1"], ["bias", "2"]]))
    x      1
    bias   2
    """
    lines = [line for row in rows for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join((" " * gap).join(map(str.ljust, line, widths)).rstrip() for line in lines)
