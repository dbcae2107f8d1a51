"""What the tools around the engine ask of a graph: its paths, its recorded numbers, and each node's local rule."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Sequence
from typing import Any

from autograd import checks
from autograd.engine import Op, Value, topological_order

earlier = Op("earlier", lambda x: x, lambda x, out: 1.0)  # a node as it was before its .data was changed


def node_of(name: str, x: object) -> Value:
    """An argument that must be one node."""
    if not isinstance(x, Value):
        hint = ". Pick one of them, or add them up" if isinstance(x, list | tuple) else ""
        hint += ". To differentiate a gradient, find it with create_graph=True" * (name == "y" and type(x) is float)
        raise TypeError(f"{name} must be a Value, got {type(x).__name__}{hint}")
    return x


def nodes_of(name: str, xs: Value | Iterable[Value]) -> list[Value]:
    """An argument that is one node or several."""
    if isinstance(xs, Iterable) and not isinstance(xs, str):
        return [node_of(f"each item of {name}", x) for x in xs]
    return [node_of(name, xs)]


def leaves_of(name: str, xs: Iterable[Value]) -> list[Value]:
    """An argument that lists parameters. A Value that is listed twice counts once."""
    if hasattr(xs, "parameters"):
        raise TypeError(f"{name} must be a list of Values: pass model.parameters(), not the model")
    leaves = list(dict.fromkeys(nodes_of(name, xs)))
    if any(leaf.op or leaf.role == "constant" for leaf in leaves):
        raise ValueError(f"{name} must be leaves made with Value(...), not results of operations or constants")
    return leaves


def assign(parameters: Sequence[Value], numbers: Sequence[float]) -> None:
    """Set them all, even if Ctrl-C arrives halfway."""
    wanted: dict[Value, float] = {}
    for parameter, number in zip(parameters, numbers):
        if wanted.setdefault(parameter, number) != number:
            raise ValueError(f"one Value serves as two weights, and cannot be both {wanted[parameter]} and {number}")
    try:
        for parameter, number in wanted.items():
            parameter.data = number
    except KeyboardInterrupt:
        assign(parameters, numbers)
        raise


def between(sources: Iterable[Value], root: Value) -> list[Value]:
    """The nodes on a path from any of `sources` to `root`, in topological order. `root` is always there."""
    reached = set(sources)
    if any(source.role == "constant" for source in reached):
        raise ValueError("a constant has no gradient. Write that number as a Value to differentiate with respect to it")
    order = []
    for node in topological_order(root):
        if node in reached or node is root or not reached.isdisjoint(node.inputs):
            reached.add(node)
            order.append(node)
    return order


def recorded_numbers(nodes: Iterable[Value]) -> dict[Value, float]:
    """Each node's number when the graph was built, which an update to `.data` may since have replaced."""
    numbers: dict[Value, float] = {}
    for node in nodes:
        numbers.setdefault(node, node.recorded[-1] if node.op else node._number)
        numbers.update(zip(node.inputs, node.recorded))
    return numbers


def local_derivatives(node: Value, wanted: Container[Value], at: Sequence[Any] | None = None) -> list[tuple[int, Any]]:
    """(position, derivative) for each edge from a wanted input. `at` stands in for the inputs and the output."""
    if node.op is None:
        return []
    at = node.recorded if at is None else tuple(at)
    edges = [i for i, source in enumerate(node.inputs) if source in wanted and source.role != "constant"]
    try:
        if node.op.variadic:
            slopes = node.op.all_partials(at)
            found = [(i, slopes[i]) for i in edges]
        else:
            found = [(i, node.op.partials[i](*at)) for i in edges]
    except (ArithmeticError, ValueError, AttributeError) as error:
        raise checks.no_slope(node, error) from None
    return found


def local_graphs(node: Value, wanted: Container[Value]) -> list[tuple[int, Value | float]]:
    """The same derivatives, found by running the partials on the nodes themselves: each is a little more graph."""
    real = (*node.inputs, node)
    at = [number if x.role == "constant" else as_recorded(x, number) for x, number in zip(real, node.recorded)]
    return _on_values(node, wanted, at)


def _on_values(node: Value, wanted: Container[Value], at: Sequence[Any]) -> list[tuple[int, Value | float]]:
    """A partial that means something else on Values than on floats, as one that uses == does, is refused."""
    found = local_derivatives(node, wanted, at)
    for (_, local), (_, number) in zip(found, local_derivatives(node, wanted)):
        if not math.isclose(local._number if isinstance(local, Value) else local, number, rel_tol=1e-9, abs_tol=1e-300):
            raise TypeError(f"a partial of {node.op} gives another number on Values. Use step in place of == and if")
    return found


def as_recorded(node: Value, number: float) -> Value:
    """The node, or if its `.data` is no longer `number`, one that has that number and passes its gradient on."""
    return node if node._number == number else earlier.apply((node,), (number,))


def local_rules(node: Value, wanted: Container[Value]) -> tuple[dict[Value, Value], list[tuple[int, Value | float]]]:
    """The same derivatives as small graphs on stand-in leaves, with the node that each stand-in stands for."""
    if node.op is None:
        return {}, []
    real = (*node.inputs, node)
    at = [number if x.role == "constant" else Value(number) for x, number in zip(real, node.recorded)]
    stand_ins = {leaf: x for leaf, x in zip(at, real) if isinstance(leaf, Value)}
    try:
        return stand_ins, _on_values(node, wanted, at)
    except TypeError:  # a partial that uses math.* or == runs only on floats, so all we can have is its number
        return stand_ins, local_derivatives(node, wanted)
