"""Check the arguments that must be nodes, and find the nodes and edges that lie between them."""

from __future__ import annotations

from collections.abc import Container, Iterable

from autograd._core import arguments
from autograd.engine import Value, topological_order


def node_of(name: str, x: object) -> Value:
    """Check an argument that must be one node."""
    if not isinstance(x, Value):
        hint = ". Pick one of them, or add them up" if isinstance(x, list | tuple) else ""
        if name == "y" and type(x) is float:
            hint = ". To differentiate a gradient, find it with create_graph=True"
        if "xs" in name and isinstance(x, float):
            hint = ". Compute y from Value(x), and not from a plain number"
        if hasattr(x, "data") and hasattr(x, "grad"):
            hint = " from another engine. Only draw takes those"
        raise TypeError(f"{name} must be a Value, got {type(x).__name__}{hint}")
    return x


def nodes_of(name: str, xs: Value | Iterable[Value]) -> list[Value]:
    """Check an argument that is one node or several, and return a list."""
    if not arguments.is_many(xs):
        return [node_of(name, xs)]
    nodes = list(xs)  # type: ignore[arg-type]
    return nodes if {*map(type, nodes)} == {Value} else [node_of(f"each item of {name}", x) for x in nodes]


def leaves_of(name: str, xs: Iterable[Value]) -> list[Value]:
    """Check an argument that lists parameters. A Value that is listed twice counts once."""
    if hasattr(xs, "parameters"):
        raise TypeError(f"{name} must be a list of Values: pass model.parameters(), not the model")
    leaves = list(dict.fromkeys(nodes_of(name, xs)))
    if any(leaf.op or leaf.role == "constant" for leaf in leaves):
        raise ValueError(f"{name} must be leaves made with Value(...), not results of operations or constants")
    return leaves


def nodes_behind(roots: Iterable[Value], seen: set[Value] | None = None) -> list[Value]:
    """`topological_order` for several roots."""
    seen = set() if seen is None else seen
    return [node for root in roots if root not in seen for node in topological_order(root, seen)]


def between(sources: Iterable[Value], root: Value, order: Iterable[Value] | None = None) -> list[Value]:
    """The nodes on a path from any of `sources` to `root`, in topological order. `root` is always there.

    `order` is the part of the graph to look in, if not all of it.
    """
    reached = set(sources)
    if any(source.role == "constant" for source in reached):
        raise ValueError("a constant has no gradient. Write that number as a Value to differentiate with respect to it")
    found = []
    for node in order or topological_order(root):
        if node in reached or node is root or not reached.isdisjoint(node.inputs):
            reached.add(node)
            found.append(node)
    return found


def size_written_out(root: Value) -> int:
    """How many parts a node's formula has, if each shared node is written wherever it is used."""
    sizes: dict[Value, int] = {}
    for node in topological_order(root):
        sizes[node] = 1 + sum(sizes[x] for x in node.inputs)
    return sizes[root]


def positions(node: Value, wanted: Container[Value]) -> list[int]:
    """Which of the node's inputs each edge from `local_derivatives` is."""
    return [i for i, source in enumerate(node.inputs) if source in wanted]
