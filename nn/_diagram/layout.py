"""Where a network's neurons, weights, edges and labels go. It is given sizes, and knows nothing of their texts.

Lengths are in points, and y runs downwards. k is a column, j a neuron in it, and i one of that neuron's weights. All
count from 0.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograd._core.arrays import Array
from autograd.stepping.scene import LINE_HEIGHT, MARGIN, Curve, Point, Rect

Neuron = tuple[int, int]  # (k, j)
Weight = tuple[int, int, int]  # (k, j, i). If column k - 1 has no neuron i, it is the bias
Line = tuple[Point, Point]  # a straight edge, from left to right

ELLIPSIS_HEIGHT = 19  # of the ⋮ that stands for neurons that are left out
WEIGHT_GAP = 9  # between a neuron and its weights
SLANTED_WEIGHT_GAP = 28  # the same, where the weights are taller than the neuron and their edges must slant
LABEL_PLACES = 81  # that are tried along each edge
CLEARANCE = 3.5  # no other edge passes nearer than this to a label's centre
HIDING_COST = 0.02  # to hide one edge fewer, a label moves this fraction of its edge out of line
PADDING = 1.5  # between two labels


class Shape(NamedTuple):
    """The size of a neuron. `weight_count` of its weights get a box on their edges, just before the neuron."""

    width: float
    height: float
    is_circle: bool = False
    weight_count: int = 0
    weight_width: float = 0
    box: int = 0  # its index, if it is in a scene

    @property
    def weights_height(self) -> float:
        return self.weight_count * LINE_HEIGHT

    @property
    def reach(self) -> float:
        """How far it extends to the left of its centre."""
        if not self.weight_count:
            return self.width / 2
        gap = WEIGHT_GAP if self.weights_height <= self.height else SLANTED_WEIGHT_GAP
        return self.width / 2 + gap + self.weight_width


class Spacing(NamedTuple):
    """Neurons spread out to fill `width` and `height`. The diagram is larger only if they do not fit."""

    width: float
    height: float
    column_step: float  # the largest distance between two columns that spreading may give
    row_step: float  # the same for two neurons of a column
    shortest_edge: float = 30
    usual_edge: float = 100  # edges get this length, if there is room, before the columns are evened out
    top: float = MARGIN  # the space above the neurons
    side: float = 0  # the least distance from the first or the last column's centre to the margin


def rows_to_show(size: int, limit: int, keep: Collection[int] = ()) -> list[int]:
    """All the neurons of a layer if there are at most `limit`, and otherwise the first few, the last few and `keep`.

    >>> rows_to_show(3, 8), rows_to_show(784, 8, keep=[100])
    ([0, 1, 2], [0, 1, 100, 782, 783])
    """
    if size <= limit:
        return list(range(size))
    few = max(1, min(4, (limit - 1) // 2 - len(keep)))
    return sorted({*range(few), *keep, *range(size - few, size)})


class Stack:
    """One column's neurons, by j, at least `gap` apart. A ⋮ goes wherever j skips some.

    The pictures of two steps differ in only a column or two, so layouts share their stacks.
    """

    def __init__(self, shapes: dict[int, Shape], gap: float) -> None:
        self.shapes = shapes
        self.left = max(shape.reach for shape in shapes.values())
        self.right = max(shape.width for shape in shapes.values()) / 2
        # One neuron's weights may reach past its neighbours, unless they show their own.
        weights_need_room = sum(1 for shape in shapes.values() if shape.weight_count) > 1
        self.rows: list[tuple[int | None, float]] = []  # each j, or None for a ⋮, and the height that it needs
        for previous, j in pairwise([-1, *shapes]):
            if j > previous + 1:
                self.rows.append((None, ELLIPSIS_HEIGHT + gap))
            height = max(shapes[j].height, shapes[j].weights_height) if weights_need_room else shapes[j].height
            self.rows.append((j, height + gap))
        self.height = max(*(shape.weights_height for shape in shapes.values()), sum(need for _, need in self.rows))
        self.placed = cache(partial(PlacedStack, self))  # takes x, height and spacing


class PlacedStack:
    """A stack that is centred on `x`, and spread over `height`."""

    def __init__(self, stack: Stack, x: int, height: float, spacing: Spacing) -> None:
        self.shapes, self.x, top = stack.shapes, x, spacing.top
        self.neurons: dict[int, Rect] = {}
        # Where edges leave each neuron, and where they reach it: a circle's centre, or the middle of a box's side.
        self.starts: dict[int, Point] = {}
        self.ends: dict[int, Point] = {}
        self.weights: dict[int, list[Rect]] = {}  # for the neurons that show any, from the top down
        self.ellipses: list[Rect] = []
        heights = _spread([need for _, need in stack.rows], height, spacing.row_step)
        bottoms = accumulate(heights, initial=top + (height - sum(heights)) / 2)
        for (j, _), (above, below) in zip(stack.rows, pairwise(bottoms)):
            y = round((above + below) / 2)
            if j is None:
                self.ellipses.append(Rect(x - 7, y - ELLIPSIS_HEIGHT / 2, 14, ELLIPSIS_HEIGHT))
                continue
            shape = stack.shapes[j]
            self.neurons[j] = Rect(x - shape.width / 2, y - shape.height / 2, shape.width, shape.height)
            to_side = 0 if shape.is_circle else shape.width / 2
            self.starts[j], self.ends[j] = (x + to_side, y), (x - to_side, y)
            if shape.weight_count:
                first = max(top, min(y - shape.weights_height / 2, top + height - shape.weights_height))
                tops = [first + row * LINE_HEIGHT for row in range(shape.weight_count)]
                self.weights[j] = [Rect(x - shape.reach, y, shape.weight_width, LINE_HEIGHT) for y in tops]
        self.places = tuple((stack.shapes[j].box, rect.x, rect.y) for j, rect in self.neurons.items())
        self.has_circles = any(shape.is_circle for shape in stack.shapes.values())


class Layout:
    """Places stacks side by side, by their k. `weights` are those that have boxes, in the order of the boxes.

    >>> circle = Shape(20, 20, is_circle=True)
    >>> stacks = {0: Stack({0: circle, 1: circle}, gap=4), 1: Stack({0: circle}, gap=4)}
    >>> layout = Layout(stacks, Spacing(200, 80, column_step=150, row_step=40))
    >>> layout.columns[0].starts, layout.columns[1].ends
    ({0: (16, 26), 1: (16, 66)}, {0: (166, 46)})
    """

    def __init__(self, stacks: dict[int, Stack], spacing: Spacing, weights: Sequence[Weight] = ()) -> None:
        xs, self.width = _centres(tuple((stack.left, stack.right) for stack in stacks.values()), spacing)
        height = max(spacing.height, *(stack.height for stack in stacks.values()))
        self.height = round(spacing.top + height + MARGIN)
        self.columns = {k: stack.placed(x, height, spacing) for (k, stack), x in zip(stacks.items(), xs)}
        rects = [rect for column in self.columns.values() for own in column.weights.values() for rect in own]
        self.weights = dict(zip(weights, rects))

    def arrow(self, k: int, j: int, i: int) -> Curve:
        """The edge into neuron j from neuron i of the column before. It goes through its weight's box, if any."""
        before, column = self.columns[k - 1], self.columns[k]
        start, end = before.starts[i], column.ends[j]
        weight = self.weights.get((k, j, i))
        if weight is None:
            return _straight(start, before.shapes[i], end, column.shapes[j])
        source, neuron, shape, y = before.neurons[i], column.neurons[j], column.shapes[j], weight.y + weight.height / 2
        start, left, right = (source.x + source.width, start[1]), (weight.x, y), (weight.x + weight.width, y)
        bend = round((left[0] - start[0]) * 0.4)
        squeeze = 0 if shape.is_circle else min(1, neuron.height / shape.weights_height)
        weights_middle = column.weights[j][0].y + shape.weights_height / 2
        tip = neuron.x, round(end[1] + (y - weights_middle) * squeeze, 1)
        return [start, (start[0] + bend, start[1]), (left[0] - bend, y), left, left, right, right, tip]


@lru_cache(maxsize=4096)
def _straight(start: Point, source: Shape, end: Point, target: Shape) -> Curve:
    """A straight edge. At a circle, its end moves from the centre to the outline."""
    ends, direction = [], complex(*end) - complex(*start)
    for point, shape, sign in (start, source, 1), (end, target, -1):
        moved = complex(*point) + sign * direction / abs(direction) * (shape.width / 2 if shape.is_circle else 0)
        ends.append((round(moved.real, 1), round(moved.imag, 1)))
    return [ends[0]] * 2 + [ends[1]] * 3


@lru_cache(maxsize=256)
def _centres(extents: tuple[tuple[float, float], ...], spacing: Spacing) -> tuple[tuple[int, ...], int]:
    """The x of each column, and the whole width. `extents` say how far the columns extend to the left and the right."""
    lefts, rights = zip(*extents)
    first, last = MARGIN + max(lefts[0], spacing.side), MARGIN + max(rights[-1], spacing.side)
    filled = [right + left for right, left in zip(rights, lefts[1:])]  # between each two columns' centres
    spare = (spacing.width - first - last - sum(filled)) / max(1, len(filled))
    edge = max(spacing.shortest_edge, min(spacing.usual_edge, spare))
    steps = _spread([length + edge for length in filled], spacing.width - first - last, spacing.column_step)
    xs = tuple(round(x) for x in accumulate(steps, initial=first))
    return xs, round(xs[-1] + last)


def _spread(needs: list[float], total: float, most: float) -> list[float]:
    """Share out `total` as evenly as possible. Each part gets its need, and is not raised above `most`.

    >>> _spread([10, 70, 10], 110, most=50)
    [20.0, 70, 20.0]
    """
    count = len(needs)
    for need in sorted(needs, reverse=True):
        if need <= total / count:
            return [max(need, min(most, total / count)) for need in needs]
        total, count = total - need, count - 1
    return needs


def place_labels(lines: Sequence[Line], sizes: Sequence[Point], obstacles: Sequence[Rect]) -> list[Rect] | None:
    """A rectangle on each line, with the width and height in `sizes`. None if they do not all fit.

    No label covers another, and it is clear which edge each one belongs to.

    >>> place_labels([((0, 0), (100, 0))], [(20, 10)], obstacles=[])
    [Rect(x=40.0, y=-5.0, width=20, height=10)]
    >>> place_labels([((0, 0), (100, 0))], [(20, 10)], obstacles=[Rect(0, 0, 100, 100)])
    """
    starts, ends = (np.array(points, float) for points in zip(*lines))
    # Edges cross least near the larger layer. They are evenly spaced at this fraction of the way from it.
    left_count, right_count = len({start for start, _ in lines}), len({end for _, end in lines})
    even = 1 / (min(left_count, right_count) + 1)
    fractions = np.linspace(0, 1, LABEL_PLACES)
    from_preferred = abs(fractions - (1 - even if left_count < right_count else even))

    centres, costs = {}, {}
    for n, size in enumerate(sizes):
        centres[n] = starts[n] + fractions[:, None] * (ends[n] - starts[n])
        others = np.arange(len(lines)) != n
        costs[n] = from_preferred + _cost_of_other_edges(centres[n], size, starts[others], ends[others])
        for obstacle in obstacles:
            costs[n][_touches(centres[n], size, obstacle)] = np.inf

    placed = {}
    while costs:
        n = min(costs, key=lambda n: np.isfinite(costs[n]).sum())  # the label with the fewest places left goes first
        cost = costs.pop(n)
        if np.isinf(cost.min()):
            return None
        (x, y), (width, height) = centres[n][cost.argmin()].tolist(), sizes[n]
        placed[n] = Rect(x - width / 2, y - height / 2, width, height)
        for other in costs:
            costs[other][_touches(centres[other], sizes[other], placed[n])] = np.inf
    return [placed[n] for n in sorted(placed)]


def _cost_of_other_edges(centres: Array, size: Point, starts: Array, ends: Array) -> Array:
    """For each centre: the cost of the edges that a label there hides, or infinity if it seems to be theirs."""
    slopes = (ends[:, 1] - starts[:, 1]) / (ends[:, 0] - starts[:, 0])
    distances = abs(starts[:, 1] + slopes * (centres[:, :1] - starts[:, 0]) - centres[:, 1:])  # vertical ones
    hidden = distances < size[1] / 2 + abs(slopes) * size[0] / 2
    is_unclear = (distances / np.hypot(1, slopes) < CLEARANCE).any(axis=1)
    return np.where(is_unclear, np.inf, HIDING_COST * hidden.sum(axis=1))


def _touches(centres: Array, size: Point, rect: Rect) -> NDArray[np.bool_]:
    """For each centre: whether a label there would touch `rect`."""
    middle = rect.x + rect.width / 2, rect.y + rect.height / 2
    reach = (size[0] + rect.width) / 2 + PADDING, (size[1] + rect.height) / 2 + PADDING
    return np.asarray((abs(centres - middle) < reach).all(axis=1))
