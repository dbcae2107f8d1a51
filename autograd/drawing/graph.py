"""Describe a graph of Values in DOT."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from autograd.analysis.nodes import nodes_of
from autograd.analysis.recorded import recorded_numbers
from autograd.drawing.outline import Outline, columns, detours, effort, outline
from autograd.drawing.slopes import edge_slopes
from autograd.engine import Value
from autograd.functions import dot_op
from autograd.output import text
from autograd.output.colours import DARK, LIGHT, Theme, gradient_colour
from autograd.output.files import FilePath, format_of, write_whole
from autograd.output.fonts import GRAPHVIZ_FONT
from autograd.output.names import names_of, printable
from autograd.support import arguments

if TYPE_CHECKING:
    from autograd.drawing.picture import Picture

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "dot", "gv")
MAX_PIXELS = 12_000  # along either side; a larger picture is scaled down
_ANY_ORDER = {"+", "*", "maximum", "minimum"}


def draw(
    root: Value | Iterable[Value],
    path: FilePath | None = None,
    *,
    local: bool = False,
    collapse: bool = False,
    depth: int | None = None,
    direction: str = "LR",
    digits: int = 4,
    dpi: int = 150,
    dark: bool = False,
    legend: bool = True,
) -> Picture:
    """A picture of the graph behind one Value, or several. It shows itself in a notebook, and is saved to `path`.

    `local` writes each edge's local derivative on it. `collapse` draws a neuron as one node, and `depth` keeps only
    the nodes within that many edges of the output. `direction` is "LR", "TB", "RL" or "BT".

    >>> x = Value(3.0)
    >>> draw(x * x).source.count("->")
    2
    """
    from autograd.drawing.picture import Picture

    roots = nodes_of("what to draw", root)
    if not roots:
        raise ValueError("there is nothing to draw: the list is empty")
    arguments.choice("direction", direction, ["LR", "TB", "RL", "BT"])
    digits, dpi = arguments.whole("digits", digits), arguments.whole("dpi", dpi)
    format = None if path is None else format_of(path, FORMATS)
    shown = outline(roots, collapse, None if depth is None else arguments.whole("depth", depth, least=0))

    theme = DARK if dark else LIGHT
    names, numbers = names_of(shown), recorded_numbers(shown)
    grads = {}
    if any(root.has_grad for root in roots):  # else any gradient on a leaf is left over from another graph
        grads = {node: node.grad for node in shown if node.has_grad and node.role != "constant"}
    largest = max(map(abs, grads.values()), default=0.0)

    layers = _layers(shown) if collapse else []
    font = {"fontname": GRAPHVIZ_FONT, "fontcolor": theme.ink}
    picture = Picture(
        graph_attr={
            **font, "rankdir": direction, "bgcolor": theme.paper, "dpi": str(dpi), "size": f"{MAX_PIXELS / dpi:.1f}",
            "pad": "0.2", "nodesep": "0.2", "ranksep": "1.2" if collapse else "0.4",
            "splines": "line" if layers and not local else "spline",
        },
        node_attr={**font, "fontsize": "13", "color": theme.line, "margin": "0.05", "width": "0.3", "height": "0.3"},
        edge_attr={**font, "fontsize": "11", "color": theme.line, "arrowsize": "0.7"},
    )  # fmt: skip
    picture.graph_attr.update(effort(shown))
    ids = {node: f"n{k}" for k, node in enumerate(shown)}
    for node, sources in shown.items():
        words = [_text(names[node], bold=True, size=16)] if node in names else []
        words.append(_text(text.number(numbers[node], digits)))
        rows = [_cell(word) for word in words] if node.op else [_cell("&nbsp;=&nbsp;".join(words))]
        if numbers[node] != node.data:
            rows.append(_cell(_text(f"now {text.number(node.data, digits)}", colour=theme.muted, size=11)))
        if node in grads:
            colour = gradient_colour(grads[node], largest, theme)
            rows.append(_cell(f"grad {text.number(grads[node], digits)}", colour))
        is_unit = collapse and node.unit_inputs is not None
        picture.node(ids[node], _label(rows, _operation(node, is_unit), theme), **_look(node.role, theme))
        if node.inputs and not sources:
            picture.node(f"{ids[node]}cut", "…", shape="plaintext")
            picture.edge(f"{ids[node]}cut", ids[node], style="dashed")
        ports = {"tailport": _SIDES[direction[1]], "headport": _SIDES[direction[0]]} if is_unit else {}
        for source, note in zip(sources, _edge_words(node, sources, is_unit, local, digits, theme)):
            picture.edge(ids[source], ids[node], f"<{note}>" if note else None, **ports)
    for layer in layers:  # every order of a layer's neurons crosses as many edges, so Graphviz must be told ours
        with picture.subgraph(graph_attr={"rank": "same"}, edge_attr={"style": "invis"}) as column:
            column.edges(pairwise(ids[node] for node in layer))
    if legend:
        picture.attr(label=_legend({node.role for node in shown}, bool(grads), theme), fontsize="11")

    if path is not None:
        write_whole(path, picture.source.encode() if format in ("dot", "gv") else picture.pipe(format))
    return picture


_SIDES = {"L": "w", "R": "e", "T": "n", "B": "s"}


def _layers(shown: Outline) -> list[list[Value]]:
    """The columns of a network. There are none unless each edge joins neighbouring columns."""
    column = columns(shown)
    if detours(shown, column) or all(node.unit_inputs is None for node in shown):
        return []
    return [list(layer) for _, layer in groupby(shown, column.get)]


def _text(words: str, *, bold: bool = False, size: int = 13, colour: str | None = None) -> str:
    """Text for an HTML-like label. Graphviz reads backslashes there too: \\N would become the node's id."""
    safe = escape(words).replace("\\", "\\\\").replace("]", "&#93;")
    tint = f' color="{colour}"' if colour else ""
    return f'<font point-size="{size}"{tint}>{f"<b>{safe}</b>" if bold else safe}</font>'


def _cell(content: str, colour: str | None = None) -> str:
    return f'<td bgcolor="{colour}">{content}</td>' if colour else f"<td>{content}</td>"


def _label(rows: list[str], operation: str, theme: Theme) -> str:
    if operation:
        sign = _text(operation, size=20 if len(operation) == 1 else 13)
        rows = [
            f'<td rowspan="{len(rows)}" bgcolor="{theme.operation}" cellpadding="5">{sign}</td>{rows[0]}',
            *rows[1:],
        ]
    return f'<<table border="0" cellspacing="1" cellpadding="2"><tr>{"</tr><tr>".join(rows)}</tr></table>>'


def _operation(node: Value, is_unit: bool) -> str:
    if node.op is None:
        return ""
    if not is_unit:
        return printable(text.symbol(node.op))
    if node.op is dot_op:
        return "linear"
    if node.inputs[0].unit_inputs is node.unit_inputs and not node.op.variadic and node.op.name.isidentifier():
        return printable(node.op.name)  # the activation, applied straight to the weighted sum
    return "neuron"


def _look(role: str, theme: Theme) -> dict[str, str]:
    if role == "operation":
        return {"shape": "box", "style": "rounded"}
    if role == "parameter":
        return {"shape": "box", "style": "rounded,filled", "fillcolor": theme.parameter, "penwidth": "2.5"}
    if role == "constant":
        return {"shape": "box", "style": "dashed", "fontcolor": theme.muted}
    return {"shape": "box", "style": "filled", "fillcolor": theme.input}


def _edge_words(
    node: Value, sources: Sequence[Value], is_unit: bool, local: bool, digits: int, theme: Theme
) -> list[str]:
    """For each edge into a node: which operand it is, where that matters, and its local derivative if asked for."""
    ordered = node.op and not (is_unit or node.op.variadic or node.op.name in _ANY_ORDER) and len(sources) > 1
    slopes = edge_slopes(node, sources, is_unit) if local else {}
    labels = []
    for i in range(len(sources)):
        words = [_text(["1st", "2nd", "3rd", f"{i + 1}th"][min(i, 3)], size=10, colour=theme.muted)] if ordered else []
        if i in slopes:
            slope = "undefined" if (found := slopes[i]) is None else text.number(found, digits)
            words.append(_text(f"∂ {slope}", size=12, colour=theme.highlight))
        labels.append("<br/>".join(words))
    return labels


def _legend(roles: set[str], gradients: bool, theme: Theme) -> str:
    keys: list[tuple[str, str]] = [
        (role, getattr(theme, role)) for role in ("input", "parameter", "operation") if role in roles
    ]
    if gradients:
        keys += [("grad &gt; 0", gradient_colour(1, 1, theme)), ("grad &lt; 0", gradient_colour(-1, 1, theme))]
    cells = [_cell(*key) for key in keys]
    if "constant" in roles:
        cells.insert(0, f'<td border="1" style="dashed" color="{theme.line}">constant</td>')
    return f'<<table border="0" cellspacing="6" cellpadding="3"><tr>{"".join(cells)}</tr></table>>' if cells else ""
