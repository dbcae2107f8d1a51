"""Respell a formula as people type it into Python's spelling."""

from __future__ import annotations

import re
import unicodedata

# Replacing ^ in the text gives it a power's precedence. The rest are what a formula pasted from a slide contains.
_SIGNS = str.maketrans({"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "∣": "|"})
_BRACKETS = str.maketrans("{}", "()")


def name(typed: str) -> str:
    """x₁ and x1 are one name."""
    return unicodedata.normalize("NFKC", typed.strip())


def formula(typed: str) -> str:
    """
    >>> formula("|x₁ − 1|²")
    'abs(x1 - 1)**(2)'
    """
    text = re.sub(r"[⁺⁻]?[⁰¹²³⁴-⁹ⁿ]+", lambda raised: f"^({name(raised[0])})", typed)
    text = re.sub(r"[₀-₉]+", lambda lowered: name(lowered[0]), text)
    text = re.sub(r"√\s*([\w.]+)(?![\w.(])", r"sqrt(\1)", text).replace("√(", "sqrt(")
    return _without_bars(" ".join(text.translate(_SIGNS).translate(_BRACKETS).split()))


def _without_bars(text: str) -> str:
    """A bar after a finished term closes a pair, and any other opens one."""
    done, depth = "", []  # for each open bar, how many brackets were open before it
    for character in text:
        if character != "|":
            done += character
            continue
        brackets = done.count("(") - done.count(")")
        if not re.search(r"[\w.)] ?$", done):
            depth.append(brackets)
            done += "abs("
        elif depth and depth.pop() == brackets - 1:
            done += ")"
        else:
            raise ValueError(_BARS)
    if depth:
        raise ValueError(_BARS)
    return done


_BARS = "cannot pair up the | bars. Write every product with *, as in 2*|x|, or use abs(x)"
