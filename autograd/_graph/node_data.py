"""Read or set the `.data` of many Values at once, faster than one at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from autograd._core import arguments, trace_guard
from autograd.engine import Value


def read(nodes: Sequence[Value]) -> list[float]:
    if nodes:
        trace_guard.check(nodes[0])
    return [node._data for node in nodes]


def write(nodes: Sequence[Value], numbers: Sequence[float]) -> None:
    """Set distinct nodes to floats, which are not checked. It sets them all, even if Ctrl-C arrives halfway."""
    if nodes:
        trace_guard.check(nodes[0])
    try:
        for node, number in zip(nodes, numbers):
            node._data = number
    except KeyboardInterrupt:
        write(nodes, numbers)
        raise


def assign(nodes: Sequence[Value], numbers: Sequence[float]) -> None:
    """As `write`, with the checks of `.data`, and for a list that may hold one node twice."""
    wanted: dict[Value, float] = {}
    for node, number in zip(nodes, map(arguments.number, numbers)):
        if wanted.setdefault(node, number) != number:
            raise ValueError(f"one Value serves as two weights, and cannot be both {wanted[node]} and {number}")
    write(list(wanted), list(wanted.values()))


@contextmanager
def restoring(nodes: Sequence[Value]) -> Iterator[None]:
    """Put the nodes' numbers back at the end of the `with` block."""
    numbers = read(nodes)
    try:
        yield
    finally:
        write(nodes, numbers)
