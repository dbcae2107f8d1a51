"""The plots of the Train tab. `setup` gives the parts that stay the same, and `frame` those that change."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from autograd._core.arrays import Array, padded_range
from autograd.batching.row_by_row import Result
from autograd.batching.runner import Runner
from nn.activations import name_of
from nn.inspection import root_mean_square
from nn.playground.run.experiment import Experiment
from nn.playground.settings.schema import DRAWING_LIMIT
from nn.playground.views import heatmaps
from nn.playground.views.heatmaps import AxisRange, format_number, fraction_along, signed, to_base64
from nn.training.run_warnings import SCALE_LIMIT

MAP_SIZE = 63  # cells along each side of the output's heatmap
THUMBNAIL_STRIDE = 3  # a neuron's small heatmap takes the middle one of every three cells
ACTIVATION_RANGES = {"tanh": (-1.15, 1.15), "sigmoid": (-0.08, 1.08)}
DECADES = 4  # an edge is too thin to see if its gradient is this many powers of ten below the largest
BAR_RANGE = (-8, 1)  # the powers of ten at the two ends of a gradient bar
LABEL_LENGTHS = (24, 18, 14, 11, 9, 8, 7, 6)  # the page shows the longest input labels that fit


class TrainingView:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.prepared, self.source = experiment, experiment.prepared, experiment.prepared.source
        self.grid, X = experiment.model.neurons_by_layer(), self.source.X
        self.activations = [name_of(layer[0].activation) for layer in self.grid]
        self.starts = np.cumsum([0, *map(len, self.grid)])  # the index of each layer's first neuron
        self.has_no_points = experiment.record.settings.has_no_points
        self.is_curve = X.shape[1] == 1 and not self.source.labels
        heights = X[:, 1] if X.shape[1] > 1 else self.source.y
        self.spans = [padded_range(X[:, 0]), padded_range(heights)]  # of the two axes
        if experiment.record.settings.data == "drawn":
            self.spans = [(-DRAWING_LIMIT, DRAWING_LIMIT)] * 2
        across, up = fraction_along(X[:, 0], self.spans[0]), fraction_along(heights, self.spans[1])
        self.places = np.column_stack([across, up])  # where each point is drawn, from 0 to 1
        cells = self.prepared.inputs_for(self._data_at_cells())
        self.cell_inputs, self.row_inputs = (cells,), (self.prepared.X,)
        self.input_maps = _thumbnails(cells.T, np.abs(cells).max(axis=0)[:, None] + 1e-300)
        stages = experiment.model.layer_modules
        self.neurons = self._runner(experiment.model, self.row_inputs)
        has_features = len(stages) > 1 and len(self.grid[-2]) == 2
        self.last_layer = self._runner(stages[-1], (np.zeros((1, 2)),)) if has_features else None
        # For each parameter: its layer, the input that it multiplies (-1 for a bias), and its neuron.
        self.edges: list[tuple[int, int, int]] = []
        for k, layer in enumerate(self.grid):
            for j, neuron in enumerate(layer):
                self.edges += [(k, i, j) for i in range(neuron.nin)]
                if neuron.b is not None:
                    self.edges.append((k, -1, j))
        layers, inputs, _ = np.array(self.edges).T
        self.weights_of = [(layers == k) & (inputs >= 0) for k in range(len(self.grid))]  # marks each layer's weights

    def _data_at_cells(self) -> Array:
        """A row of data for each cell of the heatmap. Columns after the first two are estimated by a linear fit."""
        X = self.source.X
        cells = _cell_centres(self.spans)
        if X.shape[1] <= 2:
            return cells[:, : X.shape[1]]
        known = np.column_stack([self.places, np.ones(len(X))])
        wanted = np.column_stack([_cell_centres([(0, 1), (0, 1)]), np.ones(len(cells))])
        coefficients = np.linalg.lstsq(known, X[:, 2:])[0]
        return np.column_stack([cells, wanted @ coefficients])

    def _runner(self, model: Any, tables: tuple[Array]) -> Runner:
        """A runner that gives the output of every neuron in a network, or in one layer."""
        parameters = self.experiment.parameters
        runner = Runner(lambda x: [a for layer in model.trace(x) for a in layer.a], [model], parameters, "auto")
        runner.batch(tables)
        return runner

    def setup(self) -> dict[str, Any]:
        source, prepared, width = self.source, self.prepared, self.source.X.shape[1]
        colours = prepared.classes if source.labels else signed(self._level(prepared.y))
        is_test = np.isin(np.arange(len(colours)), prepared.test)
        scale = [source.target, format_number(source.y.min()), format_number(source.y.max())]  # for the colours' key
        points = list(zip(*self.places.round(4).T.tolist(), colours.astype(int).tolist(), is_test.tolist()))
        return {
            "sizes": [prepared.X.shape[1], *map(len, self.grid)],
            "inputs": prepared.names,
            "inputLabels": [prepared.names, *(shortened(prepared.names, length) for length in LABEL_LENGTHS)],
            "edges": self.edges,
            "weights": self.experiment.labels,
            "points": [] if self.has_no_points else points,
            "classes": list(zip(source.classes, heatmaps.CLASS_COLOURS)),
            "scale": None if source.labels or self.is_curve else scale,
            "isCurve": self.is_curve,
            "hasTest": bool(is_test.any()),
            "axes": [source.inputs[0], source.inputs[1] if width > 1 else source.target],
            "ticks": [heatmaps.ticks(span) for span in self.spans],
            "caption": "The map estimates the other inputs from these two." if width > 2 else "",
        }

    def note(self) -> str:
        """What the user should know about the data."""
        size = self.prepared.largest_input
        if size <= SCALE_LIMIT:
            return self.source.note
        return f"{self.source.note} The inputs are as large as {format_number(size, 2)}, and training expects about 1."

    def _picked(self, row: int, weight: int) -> dict[str, Any]:
        """The selected point and parameter."""
        source = self.source
        target = source.classes[self.prepared.classes[row]] if source.labels else format_number(source.y[row])
        inputs = ", ".join(map(format_number, source.X[row][:2].tolist()))
        if source.X.shape[1] > 2:
            inputs += ", …"
        about = f"({inputs}) → {target}"
        if row in self.prepared.test:
            about += ", for testing"
        return {
            "row": row,
            "about": about,
            "weight": weight,
            "value": f"{self.experiment.theta[weight]:.6g}",
            "gradient": format_number(self.experiment.training_result.gradient[weight]),
        }

    @np.errstate(all="ignore")
    def frame(self, edges: str, row: int, weight: int) -> dict[str, Any]:
        experiment = self.experiment
        at_cells = self.neurons.run(experiment.theta, self.cell_inputs).outputs
        at_rows = self.neurons.run(experiment.theta, self.row_inputs).outputs
        outputs = at_cells[self.starts[-2] :]
        maps = [self.input_maps]
        for activation, values in zip(self.activations, np.split(at_cells, self.starts[1:-1])):
            scales = np.maximum(1, np.abs(values).max(axis=1))[:, None]
            centred = 2 * values - 1 if activation == "sigmoid" else values
            maps.append(_thumbnails(centred, scales))
        if edges == "weights" or self.has_no_points:
            thickness = np.tanh(experiment.theta / 2.5)
        else:
            thickness = _log_scaled(experiment.training_result.gradient)
        is_always_zero = ~at_rows[:, self.prepared.training].any(axis=1)
        is_relu = np.repeat([g == "relu" for g in self.activations], np.diff(self.starts))
        frame: dict[str, Any] = {
            "picked": self._picked(row, weight),
            "epoch": f"{experiment.trainer.descent.epochs:,}",
            "steps": f"{experiment.steps:,}",
            "maps": to_base64(np.vstack(maps)),
            "dead": np.flatnonzero(is_always_zero & is_relu).tolist(),
            "edges": to_base64(signed(thickness)),
            "output": "" if self.is_curve else to_base64(self._colour_indices(outputs)),
            "curve": self._curve(outputs[0, :MAP_SIZE]) if self.is_curve else "",
            "features": self._features(at_rows[self.starts[-3] : self.starts[-2]]) if self.last_layer else None,
            "losses": self._losses(at_rows[self.starts[-2] :]),
            "gradients": [_bar(experiment.training_result.gradient[places]) for places in self.weights_of],
        }
        if self.has_no_points:  # so there is no loss, and no gradient
            frame["picked"] |= {"about": "", "gradient": ""}
            frame |= {"dead": [], "losses": {"training": "", "test": ""}, "gradients": [(0, "")] * len(self.grid)}
        return frame

    def _level(self, y: Array) -> Array:
        """Regression values, scaled so that the smallest target is -1 and the largest is 1."""
        return 2.4 * fraction_along(y, padded_range(self.prepared.y)) - 1.2

    def _colour_indices(self, outputs: Array) -> Array:
        """The colour index for each column of outputs."""
        labels = self.prepared.labels
        if not labels:
            return signed(self._level(outputs[0]))
        if len(outputs) == 1:
            confidence = np.abs(2 * fraction_along(outputs[0], (labels[0], labels[1])) - 1)
        else:
            second, first = np.sort(outputs, axis=0)[-2:]
            confidence = np.tanh((first - second) / 2)
        return heatmaps.of_classes(self.prepared.classes_for(outputs), confidence)

    def _curve(self, outputs: Array) -> str:
        low, high = self.prepared.targets_for(np.array(self.spans[1]))
        return heatmaps.path((np.arange(MAP_SIZE) + 0.5) / MAP_SIZE, fraction_along(outputs, (low, high)))

    def _features(self, features: Array) -> dict[str, Any]:
        assert self.last_layer
        spans = [ACTIVATION_RANGES.get(self.activations[-2]) or padded_range(row) for row in features]
        outputs = self.last_layer.run(self.experiment.theta, [_cell_centres(spans)]).outputs
        places = np.column_stack([fraction_along(row, span) for row, span in zip(features, spans)])
        return {"map": to_base64(self._colour_indices(outputs)), "places": to_base64(np.rint(255 * places))}

    def _losses(self, outputs: Array) -> dict[str, Any]:
        experiment, prepared = self.experiment, self.prepared

        def summary(result: Result | None, rows: Any) -> str:
            if result is None:
                return ""
            if not prepared.labels:
                return format_number(result.mean)
            right = np.mean(prepared.classes_for(outputs[:, rows]) == prepared.classes[rows])
            return f"{format_number(result.mean)}, {math.floor(100 * right + 1e-9)}% right"

        return {
            "training": summary(experiment.training_result, prepared.training),
            "test": summary(experiment.test_result, prepared.test),
        }


def shortened(names: list[str], length: int) -> list[str]:
    """The names, cut to `length` characters so that they stay different from each other.

    >>> shortened(["Age", "Embarked=C", "Embarked=Q"], 8)
    ['Age', 'Embar…=C', 'Embar…=Q']
    """

    def cut(name: str, ending: str) -> str:
        if len(name) <= length:
            return name
        return f"{name[: length - 1 - len(ending)]}…{ending}"

    for kept in (0, *range(2, length - 1)):  # how many of its last characters each name keeps
        labels = [cut(name, name[len(name) - kept :]) for name in names]
        if len(set(labels)) == len(names):
            return labels
    return [cut(name, f"#{k}") for k, name in enumerate(names, 1)]


def _cell_centres(spans: list[AxisRange]) -> Array:
    """The centres of a heatmap's cells, row by row from the top."""
    xs, ys = (low + (np.arange(MAP_SIZE) + 0.5) / MAP_SIZE * (high - low) for low, high in spans)
    return np.column_stack([np.tile(xs, MAP_SIZE), np.repeat(ys[::-1], MAP_SIZE)])


def _thumbnails(maps: Array, scales: Array) -> Array:
    small = maps.reshape(-1, MAP_SIZE, MAP_SIZE)[:, 1::THUMBNAIL_STRIDE, 1::THUMBNAIL_STRIDE]
    return signed(0.85 * small.reshape(len(maps), -1) / scales)


def _log_scaled(gradient: Array) -> Array:
    """Gradients on a log scale from -1 to 1, where the largest has size 1."""
    sizes = np.abs(gradient)
    relative = sizes / (sizes.max() or 1)
    thickness = np.clip(1 + np.log10(relative) / DECADES, 0, 1) ** 2
    return np.asarray(np.sign(gradient) * thickness)


def _bar(gradient: Array) -> tuple[float, str]:
    """The length of a layer's gradient bar, from 0 to 1, and its label."""
    size = root_mean_square(gradient.tolist())
    length = 0.0
    if size:
        length = round(float(np.clip(fraction_along(math.log10(size), BAR_RANGE), 0.01, 1)), 3)
    return length, format_number(size, 2)
