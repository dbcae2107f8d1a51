"""How numbers are written, in every picture and text."""

from __future__ import annotations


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
