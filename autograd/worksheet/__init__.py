"""Worksheets: a student works out each number by hand, and is told what went wrong.

A `problem` holds the questions. `working` redoes one step from the student's own numbers, `slips` lists wrong ways to
do that, `checking` marks with them, and `skills` makes the score. `page` and `printing` are the two views.
"""

from __future__ import annotations

from collections.abc import Mapping

from autograd._core import arguments
from autograd._display.files import FilePath
from autograd._display.names import unique_names
from autograd._display.notation import MOST_TERMS, Notation
from autograd._graph.nodes import between, node_of, nodes_of
from autograd.drawing.subgraph import Blank
from autograd.engine import Value, topological_order
from autograd.functions import dot_op
from autograd.worksheet.graph_figure import GraphFigure
from autograd.worksheet.marks import Mark, Marks
from autograd.worksheet.problem import (
    GRADIENT,
    VALUE,
    Problem,
    Quantity,
    Question,
    digits_to_show,
    left_blank,
    rounded_copy,
)
from autograd.worksheet.sheet import Worksheet, WorksheetWarning, checked_and_saved

__all__ = ["Mark", "Marks", "Question", "Worksheet", "WorksheetWarning", "worksheet"]

MAX_NODES = 60


def worksheet(
    y: Value, path: FilePath | None = None, key: FilePath | None = None, *, blank: Blank = "all",
    wrt: Value | None = None, title: str = "The chain rule by hand", instructions: str = "", digits: int = 4,
    weights: Mapping[str, float] | None = None,
) -> Worksheet:  # fmt: skip
    """A sheet that asks for each value and each gradient in y's graph. With a `path`, it is also saved.

    `blank` is as for `draw`. `wrt` keeps only the questions on the routes from one node. `.grad` is not used.
    `weights` says how much each skill counts in the score, as for `check_engine`.

    >>> w, x = Value(3), Value(2)
    >>> y = w * x
    >>> [(question.name, question.answer) for question in worksheet(y, wrt=w).questions]
    [('y', 6.0), ('∂y/∂w', 2.0)]
    """
    nodes = _nodes_of(node_of("y", y))
    on_routes = nodes if wrt is None else between([node_of("wrt", wrt)], y)
    if wrt is not None and (wrt is y or wrt not in set(nodes)):
        raise ValueError("wrt must be one of the Values that y was computed from")
    copies = rounded_copy(y, arguments.whole("digits", digits))
    digits = digits_to_show((copy.data for copy in copies.values() if copy.op is None), digits)

    names, notation = unique_names(nodes, y), Notation()
    quantities = {Quantity(VALUE, copies[node]): names[node] for node in nodes}
    for node in reversed(on_routes[:-1]):
        quantities[Quantity(GRADIENT, copies[node])] = notation.derivative(names[y], names[node])
    chosen: str | set[Value] | None
    if blank is None or isinstance(blank, str | bool):
        chosen = blank
    elif (listed := set(nodes_of("blank", blank))) <= set(nodes):
        chosen = {copies[node] for node in listed}
    else:
        raise ValueError("blank lists a Value that is not on this sheet")
    asked = left_blank(quantities, chosen, {copies[node] for node in on_routes})
    problem = Problem(copies[y], quantities, asked, digits)
    return checked_and_saved(Worksheet(problem, GraphFigure(problem), title, instructions, weights), path, key)


def _nodes_of(y: Value) -> list[Value]:
    """The nodes that get a box, in order. It raises if they cannot make a sheet."""
    if y.op is None:
        raise ValueError("a worksheet takes a Value that was computed from others, and this one is a leaf")
    nodes = [node for node in topological_order(y) if node.role != "constant"]
    if len(nodes) > MAX_NODES:
        raise ValueError(
            f"a worksheet takes up to {MAX_NODES} nodes, and this has {len(nodes):,}. Use fewer operations, or for a "
            "network, use nn.worksheet"
        )
    if any(len(node.inputs) > (2 * MOST_TERMS + 1 if node.op is dot_op else MOST_TERMS) for node in nodes):
        raise ValueError(f"a box on a worksheet holds a sum of up to {MOST_TERMS} terms. Split the longer one in two")
    return nodes
