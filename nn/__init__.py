"""Neural networks made of Values."""

from nn.base import Module
from nn.modules import MLP, Layer, Neuron

__all__ = ["MLP", "Layer", "Module", "Neuron"]
