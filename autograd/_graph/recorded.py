"""The numbers that a graph was built from, and its partials run on Values that hold those numbers.

An update to `.data` may since have replaced them. On Values, each derivative comes out as a small graph.
"""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from autograd._core import own_code, trace_guard
from autograd._display.notation import OP_FORMATS, SUM, Formula, OpFormat
from autograd._graph import node_data
from autograd.engine import Op, Value, as_value, local_derivatives

Edges = list[tuple[Value, Value | float]]  # each wanted input, with its local derivative

earlier = Op("earlier", lambda x: x, lambda x, out: 1.0)
OP_FORMATS[earlier] = OpFormat(lambda n, node, parts: Formula(parts[0].text + n.phrase(" before it changed"), SUM))
same = Op("=", lambda x: x, lambda x, out: 1.0)  # where one number has two names, such as a linear neuron's z and a
OP_FORMATS[same] = OpFormat(lambda n, node, parts: parts[0])


def recorded_numbers(nodes: Iterable[Value]) -> dict[Value, float]:
    numbers: dict[Value, float] = {}
    for node in nodes:
        numbers.setdefault(node, node.recorded[-1] if node.op else node.data)
        numbers.update(zip(node.inputs, node.recorded))
    return numbers


def input_names(node: Value, names: Mapping[Value, str], numbers: Mapping[Value, float]) -> dict[Value, str]:
    """The names to write in a node's formula. An input that had another number then is left to be written as that."""
    return {x: names[x] for x, used in zip(node.inputs, node.recorded) if x in names and numbers[x] == used}


def as_recorded(node: Value) -> Sequence[Value]:
    """A node's inputs and then itself. One whose `.data` has changed is replaced by a node with the old number."""
    real = (*node.inputs, node)
    now = tuple(trace_guard.call_unguarded(lambda: node_data.read(real)))
    if now == node.recorded:
        return real
    return [x if new == old else _with_old_number(x, old) for x, new, old in zip(real, now, node.recorded)]


def _with_old_number(node: Value, number: float) -> Value:
    stand_in = earlier.apply(node)
    stand_in.recorded = number, number
    node_data.write([stand_in], [number])
    return stand_in


def partials_on_nodes(node: Value, wanted: Container[Value]) -> Edges:
    """Run the partials on the graph's own nodes, which extends it. Higher derivatives and batching use this."""
    if node.op is None:
        return []
    at = [number if x.role == "constant" else x for x, number in zip(as_recorded(node), node.recorded)]
    return _checked(node, wanted, at)


def partials_on_stand_ins(node: Value, wanted: Container[Value]) -> tuple[dict[Value, Value], Edges]:
    """Run the partials on new leaves, to print or count. Also returns the node that each new leaf stands for."""
    real = (*node.inputs, node)
    at = [number if x.role == "constant" else Value(number) for x, number in zip(real, node.recorded)]
    stand_ins = {leaf: x for leaf, x in zip(at, real) if isinstance(leaf, Value)}
    try:
        return stand_ins, _checked(node, wanted, at)
    except TypeError:  # a partial that uses math.* or == runs only on floats, so all we can have is its number
        return stand_ins, list(local_derivatives(node, wanted))


def _checked(node: Value, wanted: Container[Value], at: Sequence[Any]) -> Edges:
    """Raise if a user's partial gives another number on Values than on floats, as one that uses == does."""
    edges = list(local_derivatives(node, wanted, tuple(at)))

    def agrees() -> bool:
        pairs = zip(edges, local_derivatives(node, wanted))
        return all(math.isclose(as_value(a).data, b, rel_tol=1e-9, abs_tol=1e-300) for (_, a), (_, b) in pairs)

    if node.op and not all(map(own_code.is_our_function, node.op.partials)) and not trace_guard.call_unguarded(agrees):
        raise TypeError(f"a partial of {node.op} gives another number on Values. Use step in place of == and if")
    return edges
