"""Choose the nodes that a picture shows, and what it leaves blank. Refuse early if there are too many."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple

from autograd._core import arguments
from autograd._core.errors import TooLarge
from autograd._display.notation import is_hidden
from autograd._graph.nodes import nodes_of
from autograd.engine import Value

MAX_NODES = 2000
MAX_EDGES = 4000  # each counted once for every column that it crosses, since Graphviz routes it through all of them

Subgraph = dict[Value, Sequence[Value]]  # each node that is shown, with the inputs that are shown; inputs come first
# A constant is not shown: it is written into the formula that uses it.
Blank = str | Value | Iterable[Value] | None


def visible_subgraph(roots: list[Value], collapse: bool = False, depth: int | None = None) -> Subgraph:
    """The nodes to draw, each with the inputs that are drawn. Raises TooLarge if there are too many."""
    shown: Subgraph = {}
    distance = dict.fromkeys(roots, 0)
    waiting = deque(distance)
    while waiting:
        node = waiting.popleft()
        shown[node] = () if distance[node] == depth else list(drawn_sources(node, collapse).values())
        for source in shown[node]:
            if source not in distance:
                distance[source] = distance[node] + 1
                waiting.append(source)
                if len(distance) > MAX_NODES:
                    raise _too_big(f"more than {MAX_NODES:,} nodes")
    column = columns(shown)
    if skipped_columns(shown, column) + sum(map(len, shown.values())) > MAX_EDGES:
        raise _too_big(f"more than {MAX_EDGES:,} edges (counting a long edge once for each column it crosses)")
    return {node: shown[node] for node in sorted(shown, key=lambda node: -column[node])}


def sources_of(node: Value, collapse: bool) -> Sequence[Value]:
    """Where a node's edges come from: its inputs or, for a collapsed neuron, the neuron's inputs."""
    return node.unit_inputs if collapse and node.unit_inputs is not None else node.inputs


def drawn_sources(node: Value, collapse: bool) -> dict[int, Value]:
    """The sources that get an edge, by their position."""
    sources = sources_of(node, collapse)
    is_direct = sources is node.inputs
    return {i: x for i, x in enumerate(sources) if x.role != "constant" and not (is_direct and is_hidden(node, i))}


def columns(shown: Subgraph) -> dict[Value, int]:
    """Each node's longest distance to an output."""
    users = Counter(chain.from_iterable(shown.values()))
    ready = [node for node in shown if node not in users]
    column = dict.fromkeys(shown, 0)
    for node in ready:
        for source in shown[node]:
            column[source] = max(column[source], column[node] + 1)
            users[source] -= 1
            if not users[source]:
                ready.append(source)
    return column


def skipped_columns(shown: Subgraph, column: dict[Value, int]) -> int:
    """The total number of columns that the edges skip."""
    return sum(column[source] - column[node] - 1 for node, sources in shown.items() for source in sources)


def _too_big(size: str) -> TooLarge:
    return TooLarge(f"this graph has {size}, too many to draw")


class BoxContents(NamedTuple):
    """The gradients, blanks and remarks of a picture. A blank gradient is not in `grads`, so it cannot leak."""

    grads: Mapping[Value, float]
    blank_values: Set[Value]
    blank_grads: Set[Value]
    remarks: Mapping[Value, str]  # highlighted text to add to a node's box


def box_contents(shown: Subgraph, grads: Mapping[Value, float], blank: Blank = None) -> BoxContents:
    """Apply the argument `blank` of `draw`. A leaf's value is given, so it is never blank."""
    if blank is None or isinstance(blank, str | bool):
        arguments.choice("blank", blank, [None, "gradients", "values", "all"])
        values = set(shown) if blank in ("values", "all") else set()
        blank_grads = set(shown) if blank in ("gradients", "all") else set()
    else:
        values = blank_grads = set(nodes_of("blank", blank))
        if not blank_grads <= shown.keys():
            raise ValueError("blank lists a Value that is not in this picture")
    nodes = {node for node in shown if node.role != "constant"}
    kept = {node: grad for node, grad in grads.items() if node in nodes and node not in blank_grads}
    # A student's own engine can give a gradient of inf or nan, which has no place on the colour scale.
    finite = {node: grad for node, grad in kept.items() if math.isfinite(grad)}
    remarks = {node: f"grad {grad}" for node, grad in kept.items() if node not in finite}
    return BoxContents(finite, {node for node in values if node.op}, blank_grads & nodes, remarks)
