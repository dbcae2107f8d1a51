"""What a picture writes in its boxes, and what it leaves blank."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field

from autograd._core import arguments
from autograd._graph.node_arguments import nodes_of
from autograd.drawing.subgraph import Subgraph
from autograd.engine import Value

Blank = str | Value | Iterable[Value] | None


@dataclass(frozen=True)
class BoxContents:
    """The gradients, blanks and remarks of a picture. A blank gradient is not in `grads`, so it cannot leak."""

    grads: Mapping[Value, float]
    blank_values: Set[Value] = frozenset()
    blank_grads: Set[Value] = frozenset()
    remarks: Mapping[Value, str] = field(default_factory=dict)  # highlighted text to add to a node's box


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
    blank_grads = {node for node in blank_grads if node.role != "constant"}
    kept = {
        node: grads[node] for node in shown if node in grads and node not in blank_grads and node.role != "constant"
    }
    return BoxContents(kept, {node for node in values if node.op}, blank_grads)
