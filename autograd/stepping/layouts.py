"""Two ways to place a scene's boxes from left to right, and to give it a wire for each link."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from autograd.drawing.outline import columns, effort
from autograd.drawing.render import render
from autograd.stepping.scene import MARGIN, Curve, Point, Scene, Wire

Link = tuple[int, int, int]  # from a box, to a later box, as which of its inputs
BETWEEN, LANE, ARROW = 12, 10, 7  # between boxes in a column; the height kept for a wire that passes; an arrowhead
USUAL_WIDTH, GAP, STEP = 140, 76, 60


def by_graphviz(scene: Scene, links: Sequence[Link], gap: float) -> None:
    import graphviz

    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "nodesep": "0.16", "ranksep": f"{gap / 72:.2f}", **effort(_inputs(scene, links))},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
    )
    for k, box in enumerate(scene.boxes):
        graph.node(str(k), width=f"{box.width / 72:.3f}", height=f"{box.height / 72:.3f}")
    for k, (source, target, _) in sorted(enumerate(links), key=lambda item: item[1][1:]):
        graph.edge(str(source), str(target), id=str(k), tailport="e")
    layout = json.loads(render(graph.source, "json0"))
    scene.width, scene.height = (float(x) + 2 * MARGIN for x in layout["bb"].split(",")[2:])

    def point(text: str) -> Point:
        x, y = map(float, text.removeprefix("e,").split(","))
        return round(x + MARGIN, 1), round(scene.height - MARGIN - y, 1)

    for placed in layout["objects"]:
        box, (x, y) = scene.boxes[int(placed["name"])], point(placed["pos"])
        box.x, box.y = round(x - box.width / 2, 1), round(y - box.height / 2, 1)
    for edge in sorted(layout.get("edges", []), key=lambda edge: int(edge["id"])):
        tip, *curve = map(point, edge["pos"].split())
        scene.wires.append(Wire([*curve, tip]))


def in_columns(scene: Scene, links: Sequence[Link], _: float) -> None:
    """For a typed formula, which is nearly a tree. It needs no Graphviz, and is quick enough to follow a slider.

    Columns are filled from the result backwards, each box as near as there is room to the height of what it feeds.
    """
    column: dict[Any, int] = columns(_inputs(scene, links))
    stacks: list[list[int]] = [[] for _ in range(max(column.values()) + 1)]
    for k, c in column.items():
        stacks[c].append(k)
    # Sizes are roomy and grow in steps, so that the picture holds still while its numbers change.
    needs = [max(scene.boxes[k].width for k in stack) for stack in stacks]
    widths = [USUAL_WIDTH + STEP * max(0, math.ceil((need - USUAL_WIDTH) / STEP)) for need in needs]
    scene.width = sum(widths) + GAP * (len(widths) - 1) + 2 * MARGIN
    rights = list(accumulate(widths, lambda right, width: right - width - GAP, initial=scene.width - MARGIN))
    routes: list[list[Point]] = [[] for _ in links]  # from the target back to the source
    into: list[list[int]] = [[] for _ in scene.boxes]
    for k, (_, target, _) in sorted(enumerate(links), key=lambda item: item[1][2]):
        into[target].append(k)

    arriving: list[int] = []
    for c, stack in enumerate(stacks):
        # A link that goes further gets a lane through this column, shared with any others from its source.
        wishes: dict[int, list[float]] = {k: [] for k in stack}
        for k in arriving:
            wishes.setdefault(links[k][0], []).append(routes[k][-1][1])
        heights = {k: scene.boxes[k].height if column[k] == c else LANE for k in wishes}
        middles = _spread({k: fmean(ys or [0]) for k, ys in wishes.items()}, heights)
        right, left = rights[c], rights[c] - widths[c]
        for k in arriving:
            y = middles[links[k][0]]
            routes[k] += [(right, y)] if column[links[k][0]] == c else [(right, y), (left, y)]
        arriving = [k for k in arriving if column[links[k][0]] > c]
        for k in stack:
            box = scene.boxes[k]
            box.x, box.y, box.width = left, middles[k] - box.height / 2, widths[c]
            for place, link in enumerate(into[k], 1):
                routes[link] = [(left, box.y + box.height * place / (len(into[k]) + 1))]
            arriving += into[k]

    ys = [y for route in routes for _, y in route] + [y for box in scene.boxes for y in (box.y, box.y + box.height)]
    lift, scene.height = MARGIN + LANE - min(ys), max(ys) - min(ys) + 2 * (MARGIN + LANE)
    for box in scene.boxes:
        box.y = round(box.y + lift, 1)
    for cell in scene.cells:
        cell.x = scene.boxes[cell.box].width / 2
    scene.wires += [Wire(_curve([(x, round(y + lift, 1)) for x, y in reversed(route)])) for route in routes]


def _inputs(scene: Scene, links: Sequence[Link]) -> Any:
    inputs: dict[int, list[int]] = {k: [] for k in range(len(scene.boxes))}
    for source, target, _ in links:
        inputs[target].append(source)
    return inputs


def _spread(wishes: dict[int, float], heights: dict[int, float]) -> dict[int, float]:
    """Each thing's middle: at its wish, or where several would overlap, in a pile that is centred on theirs."""
    piles: list[tuple[list[float], float]] = []  # where each member would put the pile's top, and the pile's height
    order = sorted(wishes, key=wishes.__getitem__)
    for k in order:
        tops, height = [wishes[k] - heights[k] / 2], heights[k] + BETWEEN
        while piles and fmean(piles[-1][0]) + piles[-1][1] > fmean(tops):
            above, tall = piles.pop()
            tops, height = above + [top - tall for top in tops], tall + height
        piles.append((tops, height))
    middles, members = {}, iter(order)
    for tops, _ in piles:
        y = fmean(tops)
        for _, k in zip(tops, members):
            middles[k], y = y + heights[k] / 2, y + heights[k] + BETWEEN
    return middles


def _curve(points: list[Point]) -> Curve:
    *way, tip = points
    curve = way[:1]
    for (x, y), (to_x, to_y) in pairwise([*way, (tip[0] - ARROW, tip[1])]):
        curve += [((x + to_x) / 2, y), ((x + to_x) / 2, to_y), (to_x, to_y)]
    return [*curve, tip]
