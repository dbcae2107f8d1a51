"""Neural networks made of Values."""

from nn import losses
from nn.base import Module
from nn.modules import MLP, Layer, Neuron
from nn.recursions import backpropagation, forward_recursion

__all__ = ["MLP", "Layer", "Module", "Neuron", "backpropagation", "forward_recursion", "losses"]
