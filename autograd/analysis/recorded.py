"""The numbers that a graph was built from, which an update to `.data` may since have replaced."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from autograd import bulk
from autograd.engine import Op, Value
from autograd.support import seal

earlier = Op("earlier", lambda x: x, lambda x, out: 1.0)


def recorded_numbers(nodes: Iterable[Value]) -> dict[Value, float]:
    numbers: dict[Value, float] = {}
    for node in nodes:
        numbers.setdefault(node, node.recorded[-1] if node.op else node.data)
        numbers.update(zip(node.inputs, node.recorded))
    return numbers


def as_recorded(node: Value) -> Sequence[Value]:
    """A node's inputs and then itself. One whose `.data` has changed is stood in for by a node with the old number."""
    real = (*node.inputs, node)
    with seal.guarded_by(None):
        now = tuple(bulk.read(real))
    if now == node.recorded:
        return real
    return [x if new == old else earlier.record((x,), (old,)) for x, new, old in zip(real, now, node.recorded)]
