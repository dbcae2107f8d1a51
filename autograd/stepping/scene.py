"""Lay a graph out once, and script what changes from frame to frame. The player and the slides both draw from this."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field

import graphviz
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from autograd.drawing.outline import Outline, effort
from autograd.drawing.render import render
from autograd.engine import Value
from autograd.output.fonts import plain_text
from autograd.output.names import printable
from autograd.output.text import number, symbol
from autograd.stepping.formulas import Notation
from autograd.stepping.recording import Recording

MAX_NODES, MAX_STEPS = 300, 600
ROOMY = 60  # with wrt=, inputs off the path are shown too while the picture stays this small
FONT_SIZE, BOX_HEIGHT = 13, 42  # points, as are all lengths here; y runs downwards


@dataclass
class Box:
    role: str
    operation: str
    name: str
    value: str
    tab: float = 0  # the width of the operation's cell
    x: float = 0  # the top left corner
    y: float = 0
    width: float = 0
    height: float = BOX_HEIGHT


@dataclass
class Frame:
    title: str
    lines: list[str]
    edges: list[int] = field(default_factory=list)  # those to highlight
    reverse: bool = False  # whether the flow is against their arrows
    # (box, state, derivative). The first is the box to highlight.
    # A box is "waiting" until its value is "computed"; its derivative is "pending", "collecting", then "finished".
    changes: list[tuple[int, str, str]] = field(default_factory=list)


@dataclass
class Scene:
    boxes: list[Box]
    edges: list[list[tuple[float, float]]]  # each a chain of cubic Béziers, and then the tip of the arrow
    frames: list[Frame]
    first_step: int  # the frame of steps[0]
    width: float
    height: float

    @property
    def wide(self) -> bool:
        """Whether the formula goes under the graph rather than at its side."""
        return self.width > 1.7 * self.height


def stage(e: Recording) -> Scene:
    if len(e.order) > MAX_NODES or len(e.steps) > MAX_STEPS:
        raise ValueError(
            f"{len(e.order):,} nodes and {len(e.steps):,} steps are too many to play (the limits are {MAX_NODES} and "
            f"{MAX_STEPS}). Follow one input with explain(y, wrt=w), or print(explanation) for the text view"
        )
    nodes = list(dict.fromkeys(x for node in e.order for x in (*node.inputs, node)))
    if e.wrt is not None and len(nodes) > ROOMY:
        nodes = e.order
    box_of = {node: k for k, node in enumerate(nodes)}
    wires = [(node, i) for node in e.order for i, x in enumerate(node.inputs) if x in box_of]
    if len(wires) > 2 * MAX_STEPS:  # edges from constants are no steps, and need not all be drawn
        wires = e.edges
    edge_of = {wire: k for k, wire in enumerate(wires)}
    frames = _forward_frames(e, box_of, edge_of)
    first_step = len(frames) + 1
    frames += _sweep_frames(e, box_of, edge_of)

    boxes = [
        Box(
            x.role,
            printable(symbol(x.op)) if x.op else "",
            e.names.get(x, ""),
            number(e.numbers[x], e.digits),
        )
        for x in nodes
    ]
    _measure(boxes, frames)
    shown: Outline = {node: [] for node in nodes}
    for node, i in wires:
        shown[node] = [*shown[node], node.inputs[i]]
    curves, width, height = _lay_out(
        boxes, [(box_of[node.inputs[i]], box_of[node]) for node, i in wires], effort(shown)
    )
    return Scene(boxes, curves, frames, first_step, width, height)


def _forward_frames(e: Recording, box_of: dict[Value, int], edge_of: dict[tuple[Value, int], int]) -> list[Frame]:
    notation = Notation(e.digits)
    computed = [node for node in e.order if node.op]
    given = [(k, "computed", "") for node, k in box_of.items() if node not in computed]
    frames = [Frame("Start", ["These numbers are given.", "The forward pass finds the rest."], changes=given)]
    for k, node in enumerate(computed, 1):
        name = notation.name(e.names[node]).text
        lines = [
            e.definition(node, notation),
            e.definition(node, notation, numbers=True),
            notation.numeral(e.numbers[node]),
        ]
        edges = [edge_of[node, i] for i in range(len(node.inputs)) if (node, i) in edge_of]
        title = f"Forward pass, {k} of {len(computed)}"
        frames.append(
            Frame(title, [f"{name} = {line}" for line in lines], edges, changes=[(box_of[node], "computed", "")])
        )
    return frames


def _sweep_frames(e: Recording, box_of: dict[Value, int], edge_of: dict[tuple[Value, int], int]) -> list[Frame]:
    notation, backward = Notation(e.digits), e.mode == "backward"
    word, title = "grad" if backward else f"∂/∂{notation.name(e.names[e.anchor]).text}", f"{e.mode.title()} sweep"
    seed = [(box_of[e.anchor], "finished", f"{word} 1")] if e.anchor in box_of else []
    seed += [(box_of[node], "pending", f"{word} 0") for node in e.derivatives if node is not e.anchor]
    frames = [Frame(f"{title}, start", [e.opening(notation), "Every other derivative starts at 0."], changes=seed)]
    takers = [node.inputs[i] if backward else node for node, i in e.edges]
    due = Counter(takers)
    for k, (step, wire, taker) in enumerate(zip(e.steps, e.edges, takers), 1):
        due[taker] -= 1
        change = (box_of[taker], "collecting" if due[taker] else "finished", f"{word} {notation.numeral(step.after)}")
        frames.append(
            Frame(f"{title}, {k} of {len(e.steps)}", [*step.said(notation)], [edge_of[wire]], backward, [change])
        )
    results = e.results(notation)
    return [
        *frames,
        Frame("Done", results if len(results) <= 4 else [*results[:3], f"and {len(results) - 3} more, in the graph"]),
    ]


def text_width(text: str, size: float = FONT_SIZE, bold: bool = False) -> float:
    options = plain_text(text, bold)
    font = FontProperties(family=options["family"], size=size, weight=options["weight"])
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def _measure(boxes: list[Box], frames: list[Frame]) -> None:
    """Make each box wide enough for all that it will ever hold."""
    for box in boxes:
        box.width = text_width(f"{box.name} = {box.value}" if box.name else box.value, bold=True)
    for frame in frames:
        for k, _, derivative in frame.changes:
            boxes[k].width = max(boxes[k].width, text_width(derivative))
    for box in boxes:
        box.tab = round(text_width(box.operation) + 14) if box.operation else 0
        box.width = round(box.width + box.tab + 18)
        box.height = 26 if box.role == "constant" else BOX_HEIGHT


def _lay_out(
    boxes: list[Box], wires: list[tuple[int, int]], attributes: dict[str, str]
) -> tuple[list[list[tuple[float, float]]], float, float]:
    """Place the boxes. Returns each wire's curve, and the size of the whole."""
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "nodesep": "0.14", "ranksep": "0.45", **attributes},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
    )
    for k, box in enumerate(boxes):
        graph.node(str(k), width=f"{box.width / 72:.3f}", height=f"{box.height / 72:.3f}")
    for k, (source, target) in enumerate(wires):
        graph.edge(str(source), str(target), id=str(k))
    layout = json.loads(render(graph.source, "json0"))
    margin = 8
    width, height = (float(x) + 2 * margin for x in layout["bb"].split(",")[2:])

    def point(text: str) -> tuple[float, float]:
        x, y = map(float, text.removeprefix("e,").split(","))
        return round(x + margin, 1), round(height - margin - y, 1)

    for placed in layout["objects"]:
        box, (x, y) = boxes[int(placed["name"])], point(placed["pos"])
        box.x, box.y = round(x - box.width / 2, 1), round(y - box.height / 2, 1)
    curves = []
    for edge in sorted(layout.get("edges", []), key=lambda edge: int(edge["id"])):
        tip, *curve = map(point, edge["pos"].split())
        curves.append([*curve, tip])
    return curves, width, height
