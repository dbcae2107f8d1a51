"""The lectures' names. W⁽²⁾₁₃ is the weight in layer 2 to its neuron 1 from input 3; counting starts at 1."""

from __future__ import annotations

from typing import NamedTuple

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Name(NamedTuple):
    """A label that is spelled out only when something shows it.

    >>> str(Name("W", 2, 1, 3)), str(Name("W", 2, 1, 13)), str(Name("x", input=2))
    ('W⁽²⁾₁₃', 'W⁽²⁾₁,₁₃', 'x₂')
    """

    letter: str
    layer: int | None = None
    neuron: int | None = None
    input: int | None = None

    def __str__(self) -> str:
        layer = f"⁽{self.layer}⁾".translate(_RAISED) if self.layer else ""
        indices = [i for i in (self.neuron, self.input) if i]
        comma = "," if any(i > 9 for i in indices) else ""
        return self.letter + layer + comma.join(map(str, indices)).translate(_LOWERED)
