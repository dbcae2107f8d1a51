"""A network drawn as circles and lines. k is a column, j a neuron in it, and i one of its weights, all from 0."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.text import Text

from autograd._core import arguments
from autograd._display.names import label_of, printable
from autograd._display.number_format import number
from autograd._display.style import DARK, LIGHT, NEGATIVE, POSITIVE, blend, plain_text, rough_width
from autograd.engine import Value
from autograd.stepping.scene import Rect
from nn._diagram.layout import Layout, Line, Neuron, Shape, Spacing, Stack, Weight, place_labels, rows_to_show
from nn._model import node_names, shapes
from nn._model.layered import LayeredModel, standard_layers
from nn.activations import name_of
from nn.plots.common import axes_or_new, legend

MAX_ROWS = 12  # a larger layer shows its first and last few neurons
MAX_LABELLED = 30  # with more edges than this into a layer, only highlighted ones have labels
MAX_LISTED_ACTIVATIONS = 4
MAX_INCHES = 13  # the width of a new figure, with the default font
PALE = 0.25  # the share of its colour that is left in what is not highlighted

# Sizes, in points, for matplotlib's default font size of 10
NAME_SIZE, NUMBER_SIZE = 12, 9
LABEL_PADDING = 0.15  # in units of the font size
NAME_GAP = 6  # between a circle and the name beside it


def network(
    model: LayeredModel, x: Any = None, *, edges: str | None = "weights", bias: bool = False, highlight: Any = None,
    inputs: Any = None, outputs: Any = None, ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """Draw a circle for each neuron and a line for each weight. `edges` shows "weights", "gradients", "names" or None.

    With an input row `x`, the circles show z and a. With `edges="weights"` they also show each bias b, unless all are
    0. `bias=True` draws each bias as the weight of an extra input 1 instead.

    `highlight` is a weight, a bias or a neuron: all but its routes to the output is pale. `inputs` and `outputs` are
    lists of names, or DataFrames with those columns. A wide layer shows only its first and last few neurons.

    >>> from nn import Layer
    >>> [text.get_text() for text in network(Layer(2, 1), edges="names", outputs=["price"]).texts]
    ['W₁₁', 'W₁₂', 'x₁', 'x₂', 'a₁', 'price']
    """
    arguments.choice("edges", edges, ["weights", "gradients", "names", None])
    layers = standard_layers(model, "the network diagram")
    if edges == "gradients" and all(not p.has_grad for p in model.parameters()):
        raise ValueError("the model has no gradients to show: call backward() on a loss first. fit leaves .grad alone")
    texts = _circle_texts(model, layers, x, with_biases=edges == "weights" and not bias)
    input_names = _names_in(x) if inputs is None else _given_names("inputs", inputs, model.nin)
    output_names = [] if outputs is None else _given_names("outputs", outputs, len(layers[-1]))
    return _Figure(layers, texts, edges, bias, highlight).draw(ax, input_names, output_names)


def _places_of(chosen: Any, layers: list[list[Any]]) -> tuple[set[Neuron], set[Weight]]:
    """The neurons at which the highlighted routes start, and the chosen weight's edges. A tied weight has several."""
    if chosen is None:
        return set(), set()
    neurons = {(k, j): neuron for k, layer in enumerate(layers, 1) for j, neuron in enumerate(layer)}
    weights = {(k, j, i) for (k, j), own in neurons.items() for i, p in enumerate([*own.w, own.b]) if p is chosen}
    starts = {(k, j) for k, j, _ in weights} | {place for place, neuron in neurons.items() if neuron is chosen}
    if not starts:
        raise ValueError(
            "highlight must be one of the model's weights, biases or neurons, "
            "such as model.layers[0].neurons[0] or its .w[0]"
        )
    return starts, weights


class _Edge(NamedTuple):
    line: Line
    amount: float  # the weight or its gradient
    label: str
    is_lit: bool
    is_chosen: bool


class _Figure:
    def __init__(
        self, layers: list[list[Any]], texts: list[list[str]], edges: str | None, bias: bool, highlight: Any
    ) -> None:
        self.layers, self.edges = layers, edges
        self.starts, self.chosen = _places_of(highlight, layers)
        self.sources = {(k - 1, i) for k, _, i in self.chosen}
        self.reached = set(self.starts)  # `_edges_into` adds the later neurons on the routes
        self.sizes = [len(column) for column in texts]
        self.label_size = NAME_SIZE - 1 if edges == "names" else NUMBER_SIZE
        self.texts: list[dict[int, str]] = []  # of the circles that are drawn. A bias's input comes after the neurons
        for k, column in enumerate(texts):
            keep = [j for layer, j in self.starts | self.sources if layer == k and j < len(column)]
            self.texts.append({j: column[j] for j in rows_to_show(len(column), MAX_ROWS, keep)})
            if bias and k < len(layers) and any(neuron.b is not None for neuron in layers[k]):
                self.texts[k][len(column)] = "1"

        diameters = [max(map(_diameter, column.values())) for column in self.texts]
        columns = [dict.fromkeys(column, Shape(d, d, is_circle=True)) for column, d in zip(self.texts, diameters)]
        # Labels need more room the more edges there are to keep apart.
        pairs = [(len(a), len(b)) for a, b in pairwise(columns) if len(a) * len(b) <= MAX_LABELLED]
        crowd = max((min(pair) for pair in pairs if edges), default=1)
        row_step, tallest = max(max(diameters) + 8, 22 * (crowd + 1)), max(map(len, columns))
        height = min(row_step * tallest, max(420, (max(diameters) + 8) * tallest))
        step = max(diameters) + max(130, 50 * crowd, 1.3 * height / len(layers))
        stacks = {k: Stack(column, gap=8) for k, column in enumerate(columns)}
        self.layout = Layout(stacks, Spacing(math.inf, height, step, 1.25 * row_step))
        self.columns = self.layout.columns

    def draw(self, ax: Axes | None, input_names: list[str], output_names: list[str]) -> Axes:
        layout, last = self.layout, len(self.layers)
        left, right = -self._room_for(0, input_names), layout.width + self._room_for(last, output_names)
        # The drawing grows with the font, so that a larger font gives larger text.
        font = float(FontProperties().get_size_in_points())
        self.scale = min(1, 72 * MAX_INCHES / (right - left)) * font / 10
        has_legend = self.edges in ("weights", "gradients")
        margins = font * (0.1 if has_legend else 0.065)  # inches, for the titles and the legend
        size = self.scale * (right - left) / 72 + 0.2, self.scale * layout.height / 72 + margins
        self.ax = ax = axes_or_new(ax, size)
        self.theme = DARK if _is_dark(ax.figure.get_facecolor()) else LIGHT
        into_layers = [self._edges_into(k) for k in range(1, last + 1)]
        largest = max(abs(edge.amount) for edges in into_layers for edge in edges) or 1.0
        for k, edges in enumerate(into_layers, 1):
            self._draw_lines(edges, largest)
            if self.edges:
                self._draw_labels(k, edges)
        for k in range(last + 1):
            self._draw_circles(k)
        self._draw_names(0, input_names, side=-1)
        self._draw_names(last, output_names, side=1)

        titles = [self._title(k) for k in range(last + 1)]
        xs = [column.x for column in self.columns.values()]
        ax.set_xticks(xs, titles, size=10 * self.scale, **plain_text("".join(titles)))
        ax.set(xlim=(left, right), ylim=(layout.height, 0), yticks=[], aspect="equal", frame_on=False)
        ax.tick_params(length=0)
        if has_legend:
            noun = str(self.edges).removesuffix("s")
            entries = [(_legend_line(POSITIVE, "-"), f"{noun} > 0"), (_legend_line(NEGATIVE, "--"), f"{noun} < 0")]
            legend(ax, entries, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
        return ax

    def _room_for(self, k: int, names: list[str]) -> float:
        shown = [names[j] for j in self.texts[k] if j < len(names)]
        return max((rough_width(name, NAME_SIZE) + NAME_GAP for name in shown), default=0)

    def _title(self, k: int) -> str:
        is_shortened = self.sizes[k] > MAX_ROWS
        if k == 0:
            return f"{self.sizes[0]:,} inputs" if is_shortened else "inputs"
        size = f": {self.sizes[k]:,} neurons" if is_shortened else ""
        return f"layer {k}{size}\n{_activation_names(self.layers[k - 1])}"

    def _edges_into(self, k: int) -> list[_Edge]:
        """Call it for each layer in turn. The highlight spreads along the edges from the neurons it has reached."""
        found = []
        for j in self.texts[k]:
            if j == self.sizes[k]:  # the input of the next layer's biases
                continue
            neuron = self.layers[k - 1][j]
            for i in self.texts[k - 1]:
                p: Value | None = neuron.b if i == self.sizes[k - 1] else neuron.w[i]
                if p is None:
                    continue
                amount = p.grad if self.edges == "gradients" else p.data
                label = printable(label_of(p)) if self.edges == "names" else number(amount, 3)
                is_chosen = (k, j, i) in self.chosen
                is_lit = is_chosen or (k - 1, i) in self.reached
                if is_lit:
                    self.reached.add((k, j))
                line = self.columns[k - 1].starts[i], self.columns[k].ends[j]
                found.append(_Edge(line, amount, label, is_lit, is_chosen))
        return found

    def _colour(self, colour: str, is_lit: bool, share: float = PALE) -> str:
        return blend(self.theme.paper, colour, share) if self.starts and not is_lit else colour

    def _draw_lines(self, edges: list[_Edge], largest: float) -> None:
        """Dashes show the sign and darkness the highlight, so that the figure reads in black and white."""
        edges = sorted(edges, key=lambda edge: edge.is_lit)  # highlighted lines go on top
        colours, widths, dashes = [], [], []
        for edge in edges:
            if self.edges in ("weights", "gradients"):
                colour, style = _sign_colour(edge.amount), "--" if edge.amount < 0 else "-"
                width = 0.3 + (3.5 if len(edges) <= MAX_LABELLED else 1.5) * abs(edge.amount) / largest
                if edge.is_lit:
                    colour, width = blend(self.theme.ink, colour, 0.8), width + 0.7
            elif edge.is_lit:
                colour, style, width = self.theme.highlight, "-", 3.0 if edge.is_chosen else 1.6
            else:
                colour, style, width = self.theme.line, "-", 0.8
            colours.append(self._colour(colour, edge.is_lit))
            widths.append(width)
            dashes.append(style)
        lines = [edge.line for edge in edges]
        self.ax.add_collection(LineCollection(lines, colors=colours, linewidths=widths, linestyles=dashes))

    def _draw_labels(self, k: int, edges: list[_Edge]) -> None:
        """Label all the edges if there is room. If not, label the highlighted ones, or else only the chosen weight."""
        circles = [*self.columns[k - 1].neurons.values(), *self.columns[k].neurons.values()]
        obstacles = circles + [rect for column in self.columns.values() for rect in column.ellipses]
        for wanted in (edges, [edge for edge in edges if edge.is_lit], [edge for edge in edges if edge.is_chosen]):
            if not 0 < len(wanted) <= MAX_LABELLED:
                continue
            # Only these edges need to be kept clear of, since a label is not taken for a pale edge's.
            lines, sizes = [edge.line for edge in wanted], [self._size_of(edge.label) for edge in wanted]
            if rects := place_labels(lines, sizes, obstacles):
                for edge, rect in zip(wanted, rects):
                    self._draw_label(edge, rect)
                return

    def _size_of(self, label: str) -> tuple[float, float]:
        padding = 2 * LABEL_PADDING * self.label_size
        return rough_width(label, self.label_size) + padding, 1.1 * self.label_size + padding

    def _draw_label(self, edge: _Edge, rect: Rect) -> None:
        # The outline keeps a minus sign from looking like part of a dashed line.
        outline = "none" if self.edges == "names" else "0.8"
        if edge.is_chosen:
            outline = self.theme.highlight
        box = {"fc": self.theme.paper, "ec": outline, "lw": 1.2 if edge.is_chosen else 0.5}
        box["boxstyle"] = f"round,pad={LABEL_PADDING}"
        x, y, colour = (
            rect.x + rect.width / 2,
            rect.y + rect.height / 2,
            self._colour(self.theme.ink, edge.is_lit, 0.45),
        )
        self._write(x, y, edge.label, self.label_size, colour, bbox=box)

    def _draw_circles(self, k: int) -> None:
        for j, text in self.texts[k].items():
            is_bias, centre = j == self.sizes[k], self.columns[k].starts[j]
            is_lit = (k, j) in self.reached or (k, j) in self.sources
            fill = self.theme.paper if is_bias else self.theme.operation if k else self.theme.input
            outline, width = self._colour(self.theme.ink, is_lit), 1.4 if is_lit else 0.8
            if (k, j) in self.starts:
                outline, width = self.theme.highlight, 2.6
            style: dict[str, Any] = {"fc": self._colour(fill, is_lit), "ec": outline, "ls": "--" if is_bias else "-"}
            self.ax.add_patch(Circle(centre, self.columns[k].neurons[j].width / 2, lw=width, zorder=3, **style))
            self._write(*centre, text, _font_size(text), self._colour(self.theme.ink, is_lit, 0.45))
        for rect in self.columns[k].ellipses:
            self._write(self.columns[k].x, rect.y + rect.height / 2, "⋮", 16, self.theme.ink)

    def _draw_names(self, k: int, names: list[str], side: int) -> None:
        """Write names to the left of column k if `side` is -1, and to its right if it is 1."""
        for j, rect in self.columns[k].neurons.items():
            if j < len(names):
                x, y = self.columns[k].starts[j]
                x += side * (rect.width / 2 + NAME_GAP)
                self._write(x, y, names[j], NAME_SIZE, self.theme.ink, ha="left" if side > 0 else "right")

    def _write(self, x: float, y: float, words: str, size: float, colour: str, **options: Any) -> None:
        style: dict[str, Any] = (
            {"ha": "center", "va": "center", "zorder": 4, "clip_on": False} | plain_text(words) | options
        )
        text = _ScaledText(x, y, words, size=size * self.scale, color=colour, **style)
        text.size_in_data = size
        text.set_in_layout(False)
        self.ax.add_artist(text)


class _ScaledText(Text):
    """Text that grows and shrinks with its axes, so that it fits its place on axes of any size."""

    size_in_data: float

    def draw(self, renderer: Any) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize(self.size_in_data * abs(right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def _names_in(data: Any) -> list[str]:
    """The column names of a DataFrame, or of a row from one. Anything else has none."""
    if not hasattr(data, "to_numpy"):
        return []
    names = list(data.columns if hasattr(data, "columns") else getattr(data, "index", []))
    return list(map(printable, names)) if all(isinstance(name, str) for name in names) else []


def _given_names(what: str, given: Any, count: int) -> list[str]:
    """Check `inputs` or `outputs`: one name, a list of names, a DataFrame, or one of its columns."""
    if hasattr(given, "columns"):
        given = given.columns
    elif count == 1 and isinstance(getattr(given, "name", None), str):
        given = given.name
    names: Sequence[Any] = list(given) if arguments.is_many(given) else [given]
    if len(names) != count:
        raise ValueError(f"{what} needs a name for each of the model's {count} {what}, got {len(names)}")
    return [printable(str(name)) for name in names]


def _is_dark(background: Any) -> bool:
    red, green, blue, opacity = to_rgba(background)
    return opacity > 0 and red + green + blue < 1.5


def _sign_colour(amount: float) -> str:
    if amount == 0:
        return LIGHT.line
    return POSITIVE if amount > 0 else NEGATIVE


def _circle_texts(model: LayeredModel, layers: list[list[Any]], x: Any, with_biases: bool) -> list[list[str]]:
    """The text of each circle, column by column."""
    if x is None:
        texts = [list(node_names.numbered("x", model.nin))]
        for k, layer in enumerate(layers, 1):
            superscript = None if model.layer_modules[0] is model else k  # as in the weights' names
            subscripts = [None if neuron is model else j for j, neuron in enumerate(layer, 1)]
            texts.append([node_names.name("a", superscript, j) for j in subscripts])
    else:
        inputs = shapes.as_inputs(x, model.nin)
        texts = [[number(v.data, 3) for v in inputs]]
        for values in model.trace(inputs):
            texts.append([f"z = {number(z.data, 3)}\na = {number(a.data, 3)}" for z, a in zip(values.z, values.a)])
    biases = {(k, j): neuron.b for k, layer in enumerate(layers, 1) for j, neuron in enumerate(layer)}
    if with_biases and any(b is not None and b.data != 0 for b in biases.values()):
        for (k, j), b in biases.items():
            if b is not None:
                line = f"b = {number(b.data, 3)}"
                texts[k][j] = f"{texts[k][j]}\n{line}" if x is None else f"{line}\n{texts[k][j]}"
    return texts


def _font_size(text: str) -> float:
    return NUMBER_SIZE if "\n" in text else NAME_SIZE


def _diameter(text: str) -> float:
    """Of the smallest circle that holds the text."""
    lines, size = text.split("\n"), _font_size(text)
    width = max(rough_width(line, size) for line in lines)
    return max(34, math.ceil(math.hypot(width, 1.2 * size * len(lines))) + 2)


def _activation_names(layer: list[Any]) -> str:
    """One name if the neurons share it, and otherwise each neuron's, from the top down."""
    names = [name_of(neuron.activation) for neuron in layer]
    if len(set(names)) == 1:
        return names[0]
    return ", ".join(names) if len(names) <= MAX_LISTED_ACTIVATIONS else "mixed"


def _legend_line(colour: str, dashes: Any) -> Line2D:
    return Line2D([], [], color=colour, linestyle=dashes, linewidth=2)
