"""Derivatives as return values: in reverse or forward, and to any order. Nothing here touches `.grad`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograd._core import errors, trace_guard
from autograd._graph.finite_differences import gradcheck
from autograd._graph.nodes import between, node_of, nodes_of
from autograd._graph.recorded import partials_on_nodes
from autograd.engine import Value, as_value, local_derivatives, sweep, topological_order

__all__ = ["forward_grad", "grad", "gradcheck", "hessian"]


def grad(y: Value, xs: Value | Iterable[Value], create_graph: bool = False) -> Any:
    """dy/dx for each x in a list, or for a single x. With `create_graph` they are Values, to differentiate again.

    >>> x = Value(2.0)
    >>> [slope] = grad(x**3, [x], create_graph=True)
    >>> slope.data, grad(slope, [x])
    (12.0, [12.0])
    """
    wanted = nodes_of("xs", xs)
    for x in wanted:
        if x.stands_in:
            trace_guard.check(x)
    order = between(wanted, node_of("y", y))
    found: list[Any]
    if create_graph:
        graphs, old = _sweep_on_values(order), set(topological_order(y))
        found = [as_value(graphs.get(x, 0.0)) for x in wanted]
        # d(a*b)/da has b's number, but must be a node of its own, with its own .grad.
        found = [g * 1 if g in old else g for g in found]
    else:
        numbers = sweep(order)
        found = [numbers.get(x, 0.0) for x in wanted]
    return found[0] if isinstance(xs, Value) else found


def _sweep_on_values(order: Sequence[Value]) -> dict[Value, Any]:
    """The backward sweep, done with Values in place of floats, so that each gradient has a graph of its own."""
    grads: dict[Value, Any] = {order[-1]: 1.0}
    wanted = set(order)
    for node in reversed(order):
        for source, local in partials_on_nodes(node, wanted):
            share = _times(grads[node], local)
            grads[source] = grads[source] + share if source in grads else share
    return grads


def _times(a: Any, b: Any) -> Any:
    """a * b, with no node for a multiplication by 1."""
    if not isinstance(a, Value) and a == 1:
        return b
    return a if not isinstance(b, Value) and b == 1 else a * b


def forward_grad(y: Value, x: Value) -> float:
    """dy/dx by the forward recursion: start from dx/dx = 1, and carry d(node)/dx up to y.

    >>> x = Value(3.0)
    >>> forward_grad(x * x + x, x)
    7.0
    """
    return forward_sweep(between([node_of("x", x)], node_of("y", y)), x)[y]


def forward_sweep(
    order: Sequence[Value], x: Value, edges: Callable[..., Any] = local_derivatives
) -> dict[Value, float]:
    """d(node)/dx for each node in `order`."""
    trace_guard.check(x)
    slopes = {x: 1.0}
    for node in order:
        if node is not x:
            slopes[node] = 0.0
            for source, local in edges(node, slopes):
                slopes[node] += local * slopes[source]  # the chain rule
            slopes[node] = errors.finite_slope(node, slopes[node])
    return slopes


def hessian(y: Value, xs: Iterable[Value]) -> list[list[float]]:
    """The matrix of second derivatives.

    >>> a, b = Value(1.0), Value(2.0)
    >>> hessian(a * a * b, [a, b])
    [[4.0, 2.0], [2.0, 0.0]]
    """
    xs = nodes_of("xs", xs)
    return [grad(slope, xs) for slope in grad(y, xs, create_graph=True)]
