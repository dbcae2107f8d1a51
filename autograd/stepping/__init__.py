"""The chain rule, one edge at a time: as data, text, LaTeX, slides and a player."""

from autograd.stepping.explanation import Explanation, explain
from autograd.stepping.steps import Group, Path, Step

__all__ = ["Explanation", "Group", "Path", "Step", "explain"]
