"""`draw`: describe a graph of Values in DOT, the language of Graphviz."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, Protocol

from autograd._core import arguments
from autograd._core.errors import TooLarge
from autograd._display.files import FilePath, format_of
from autograd._display.style import DARK, GRAPHVIZ_FONT, LIGHT, Theme
from autograd._graph.nodes import nodes_behind, nodes_of
from autograd.drawing.labels import DotLabels, legend_for
from autograd.drawing.other_nodes import GraphCopy, is_other_node
from autograd.drawing.render import FORMATS
from autograd.drawing.subgraph import (
    box_contents,
    columns,
    skipped_columns,
    visible_subgraph,
)
from autograd.engine import Value

if TYPE_CHECKING:
    from autograd.drawing.picture import Picture

MAX_PIXELS = 12_000  # along either side; a larger picture is scaled down


class Node(Protocol):
    """A Value, or a node of a student's own engine."""

    @property
    def data(self) -> Any: ...
    @property
    def grad(self) -> Any: ...


def draw(
    root: Node | Iterable[Node],
    path: FilePath | None = None,
    *,
    local: bool = False,
    collapse: bool = False,
    weights: bool = False,
    depth: int | None = None,
    direction: str = "LR",
    digits: int = 4,
    dpi: int = 150,
    dark: bool = False,
    legend: bool = True,
    blank: str | Node | Iterable[Node] | None = None,
) -> Picture:
    """A picture of the graph behind one Value, or several. It shows itself in a notebook, and is saved to `path`.

    `local` writes each edge's local derivative on it.
    `collapse` draws each neuron as one node. With it, `weights` shows the weights, the bias and z.
    `depth` keeps only the nodes within that many edges of the output.
    `direction` is "LR" (left to right), "TB" (top to bottom), "RL" or "BT".
    `blank` leaves spaces to fill in by hand: "gradients", computed "values", "all", or a list of nodes.

    It also draws your own engine's nodes: any object with `.data` and `.grad` that keeps its inputs in an attribute.

    >>> x = Value(3.0)
    >>> draw(x * x).source.count("->")
    2
    """
    given, blanks, copy = _listed(root), blank, None
    if any(map(is_other_node, given)):
        if local or collapse:
            raise ValueError(
                "local= and collapse= need chainrule's Values: your own nodes do not record what they show"
            )
        caller = inspect.stack(0)[1].frame
        copy = GraphCopy(given, {**caller.f_globals, **caller.f_locals})
        roots = copy.of(given)
        if blank is not None and not isinstance(blank, str | bool):
            blanks = copy.of(_listed(blank))
    else:
        roots = nodes_of("what to draw", given if arguments.is_many(root) else root)  # type: ignore[arg-type]
    if not roots:
        raise ValueError("there is nothing to draw: the list is empty")
    arguments.choice("direction", direction, ["LR", "TB", "RL", "BT"])
    if weights and not collapse:
        raise ValueError(
            "weights=True is for a collapsed network: pass collapse=True too. Without it, weights are nodes"
        )
    digits, dpi = arguments.whole("digits", digits), arguments.whole("dpi", dpi)
    depth = None if depth is None else arguments.whole("depth", depth, least=0)
    if path is not None:
        format_of(path, FORMATS)
    try:
        shown = visible_subgraph(roots, collapse, depth)
    except TooLarge as error:
        raise TooLarge(error.problem, _ways_to_draw_less(roots, nodes_behind(roots), collapse, depth)) from None
    has_grads = any(root.has_grad for root in roots)  # if not, a leaf's gradient comes from another graph
    grads = copy.grads if copy else {node: node.grad for node in shown if has_grads and node.has_grad}
    contents = box_contents(shown, grads, blanks)  # type: ignore[arg-type]
    labels = DotLabels(roots, shown, contents, DARK if dark else LIGHT, digits, collapse)
    picture = build_picture(labels, direction, dpi, local=local, weights=weights, legend=legend)
    picture.advice = _ways_to_draw_less(roots, shown, collapse, depth)
    if path is not None:
        picture.save(path)
    return picture


def _listed(nodes: Any) -> list[Any]:
    return list(nodes) if arguments.is_many(nodes) and not is_other_node(nodes) else [nodes]


def _ways_to_draw_less(roots: list[Value], nodes: Iterable[Value], collapse: bool, depth: int | None) -> list[str]:
    ways = []
    if not collapse and any(node.unit_inputs is not None for node in nodes):
        ways.append("pass collapse=True, to draw each neuron as one node")
    if depth is None:
        ways.append("pass depth=, to keep only the nodes within that many edges of the output")
    elif depth > 0:
        ways.append(f"pass a smaller depth than {depth}")
    if len(roots) > 1:
        ways.append("draw fewer Values at once")
    return ways


def build_picture(
    labels: DotLabels, direction: str, dpi: int, *, local: bool = False, weights: bool = False, legend: bool = False
) -> Picture:
    """Build the picture of the nodes in `labels`."""
    from autograd.drawing.picture import Picture

    shown, theme, collapse = labels.shown, labels.theme, labels.collapse
    column = columns(shown)
    skipped = skipped_columns(shown, column)
    is_layered = not skipped and any(map(labels.is_unit, shown))  # a network in which no edge skips a layer
    font = {"fontname": GRAPHVIZ_FONT, "fontcolor": theme.ink}
    picture = Picture(
        graph_attr={
            **font, "rankdir": direction, "bgcolor": theme.paper, "dpi": str(dpi), "size": f"{MAX_PIXELS / dpi:.1f}",
            "pad": "0.2", "nodesep": "0.1", "ranksep": "0.9" if collapse else "0.45",
            "splines": "line" if is_layered and not (local or weights) else "spline",
        },
        node_attr={**font, "fontsize": "13", "color": theme.line, "margin": "0.05", "width": "0.3", "height": "0.3"},
        edge_attr={**font, "fontsize": "11", "color": theme.line, "arrowsize": "0.7"},
    )  # fmt: skip
    if skipped > 300:  # Graphviz can take minutes to straighten so many long edges
        picture.graph_attr["nslimit"] = "2"
    ids = {node: f"n{k}" for k, node in enumerate(shown)}
    for node in shown:
        picture.node(ids[node], labels.box(node, weights), **_node_style(node.role, theme))
        if labels.is_cut(node):
            picture.node(f"{ids[node]}cut", "…", shape="plaintext")
            picture.edge(f"{ids[node]}cut", ids[node], style="dashed")
        for source, port, note in labels.edges(node, local, weights):
            ports = {"tailport": _SIDES[direction[1]], "headport": _SIDES[direction[0]]} if labels.is_unit(node) else {}
            if port and direction == "LR":
                ports = {"headport": f"{port}:w"}
            picture.edge(ids[source], ids[node], note, **ports)
    if is_layered:  # invisible edges keep a layer's neurons in order, which Graphviz would not do itself
        for _, layer in groupby(shown, column.get):
            with picture.subgraph(graph_attr={"rank": "same"}, edge_attr={"style": "invis"}) as rank:
                rank.edges(pairwise(ids[node] for node in layer))
    if legend:
        roles = {node.role for node in shown}
        picture.attr(label=legend_for(roles, bool(labels.contents.grads), local, theme, labels.notes()), fontsize="11")
    return picture


_SIDES = {"L": "w", "R": "e", "T": "n", "B": "s"}


def _node_style(role: str, theme: Theme) -> dict[str, str]:
    if role == "operation":
        return {"shape": "box", "style": "rounded"}
    if role == "parameter":
        return {"shape": "box", "style": "rounded,filled", "fillcolor": theme.parameter, "penwidth": "2.5"}
    return {"shape": "box", "style": "filled", "fillcolor": theme.input}
