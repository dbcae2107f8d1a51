"""Pictures of graphs, for notebooks and slides."""

from autograd.drawing.graph import draw

__all__ = ["draw"]
