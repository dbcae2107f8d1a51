"""Exact arithmetic on a sheet's printed numbers, in which 0.1·3 − 0.3 is 0. In floats it is 5.6e−17.

A number is a Fraction for as long as it is known exactly, and a float once a function such as exp has been applied.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograd import engine
from autograd.engine import Value, local_derivatives
from autograd.functions import dot_op, split_dot, total_op

Number = Fraction | float

FLOAT_NOISE = 1e-14  # a sum of floats that is smaller than this share of its largest term is 0
MOST_BITS = 400  # a longer Fraction becomes a float, or repeated powers would fill the memory
_RATIONAL = (engine.multiply, engine.divide, engine.negate, engine.absolute, engine.relu, engine.leaky)


def make_exact(order: Sequence[Value]) -> dict[Value, float]:
    """Correct the number of each node of a graph, in place, and return the gradients of the last one."""
    numbers: dict[Value, Number] = {}
    for node in order:
        if node.op is None:
            numbers[node] = Fraction(repr(node.data))
        else:
            numbers[node] = _value(node, [numbers[source] for source in node.inputs])
            node.data = float(numbers[node])
            node.recorded = tuple(x.data for x in (*node.inputs, node))

    routes: dict[Value, list[Number]] = {node: [] for node in order if node.role != "constant"}
    routes[order[-1]] = [Fraction(1)]
    gradients = {}
    for node in reversed(routes):
        gradient = exact_sum(routes[node])
        gradients[node] = float(gradient)
        at = tuple(numbers[x] for x in (*node.inputs, node)) if _is_rational(node) else node.recorded
        for source, slope in local_derivatives(node, routes, at):
            routes[source].append(_short(gradient * _from_whole(slope)))
    return gradients


def _is_rational(node: Value) -> bool:
    """Whether a node's Op and its partials can run on Fractions."""
    if node.op is engine.power:
        exponent = node.inputs[1]
        return exponent.role == "constant" and exponent.data.is_integer() and abs(exponent.data) <= 16
    return node.op is dot_op or node.op in _RATIONAL


def _value(node: Value, inputs: list[Number]) -> Number:
    assert node.op
    if node.op is dot_op:
        weights, xs, bias = split_dot(inputs)
        return exact_sum([*bias, *(w * x for w, x in zip(weights, xs))])
    if node.op in (engine.add, total_op):
        return exact_sum(inputs)
    if node.op is engine.subtract:
        return exact_sum([inputs[0], -inputs[1]])
    result = node.op(*map(float, inputs))  # this raises the engine's own error, as for a division by 0
    if _is_rational(node):
        return _short(_from_whole(node.op.value(*inputs)))
    return next((x for x in inputs if float(x) == result), _from_whole(result))  # a maximum is one of its inputs


def exact_sum(terms: Sequence[Number]) -> Number:
    """The sum, which is 0 where floats cancel and leave only noise."""
    total = sum(terms, Fraction(0))
    if isinstance(total, float) and abs(total) < FLOAT_NOISE * max(abs(float(x)) for x in terms):
        return Fraction(0)
    return _short(total)


def _from_whole(x: Any) -> Number:
    """A float that is a whole number, such as the slope of + or the root of 4, is exact."""
    if isinstance(x, Fraction):
        return x
    return Fraction(float(x)) if math.isfinite(x) and x == int(x) else float(x)


def _short(x: Number) -> Number:
    return float(x) if isinstance(x, Fraction) and x.denominator.bit_length() > MOST_BITS else x
