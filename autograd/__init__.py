"""Scalar automatic differentiation that can show its work."""

import os as _os

# The wheel installs this file as autograd.py, beside the autograd/ folder, so that it cannot overwrite the
# __init__.py of PyPI's autograd. Setting __path__ makes that folder ours to import from.
if "__path__" not in globals():
    __path__ = [_os.path.join(_os.path.dirname(__file__), "autograd")]

from autograd.batching import batched
from autograd.calculus import forward_grad, grad, gradcheck, hessian
from autograd.cost import count_operations
from autograd.drawing import draw
from autograd.engine import Op, Value, VariadicOp, topological_order
from autograd.functions import (
    cos,
    dot,
    exp,
    leaky_relu,
    log,
    logsumexp,
    maximum,
    minimum,
    relu,
    sigmoid,
    sign,
    sin,
    softmax,
    softplus,
    sqrt,
    step,
    tanh,
    total,
)
from autograd.stepping import explain

__all__ = [
    "Op",
    "Value",
    "VariadicOp",
    "batched",
    "cos",
    "count_operations",
    "dot",
    "draw",
    "exp",
    "explain",
    "forward_grad",
    "grad",
    "gradcheck",
    "hessian",
    "leaky_relu",
    "log",
    "logsumexp",
    "maximum",
    "minimum",
    "relu",
    "sigmoid",
    "sign",
    "sin",
    "softmax",
    "softplus",
    "sqrt",
    "step",
    "tanh",
    "topological_order",
    "total",
]
