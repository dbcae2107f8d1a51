"""The regions of the plane that a classifier gives to each class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from autograd._core import arguments
from autograd._core.arrays import Array, padded_range
from autograd._display.number_format import number
from autograd.batching.tracing import outputs_of
from autograd.functions import sigmoid
from nn._model.module import Module
from nn._model.prediction import predicted_classes
from nn._model.shapes import examples_for
from nn.plots.common import (
    COLOURS,
    MARKERS,
    Limits,
    axes_or_new,
    column_names,
    grid,
    legend,
    name_axes,
)

RESOLUTION = 120  # grid points along each axis
LEGEND_BELOW = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.15), "frameon": False}  # so it hides no data


def decision_regions(
    model: Module, X: Any, y: Any, *, threshold: float | None = None, classes: Any = None, ax: Axes | None = None
) -> Axes:
    """Draw the data, and colour each point of the plane by the class that a model of two inputs predicts there.

    With several outputs, the largest gives the class. With one, the boundary is where it equals `threshold`: by default
    0.5 for a sigmoid, and otherwise halfway between the two labels in `y`. `classes` names them in the legend, from the
    lowest label up.

    >>> from nn import Neuron
    >>> ax = decision_regions(Neuron(2, "sigmoid", seed=0), [[0, 0], [1, 1]], [0, 1])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['class 0', 'class 1', 'output = 0.5']
    """
    names = column_names(X, 2)
    X, Y = examples_for(model, X, y)
    return draw_regions(model, X, input_limits(X), classes_of(model, X, Y, threshold, classes), names, ax)


def input_limits(points: Array) -> Limits:
    """Axis limits that hold points of two coordinates."""
    if points.shape[1] != 2:
        raise ValueError(f"this figure needs two inputs, and X has {points.shape[1]}")
    return padded_range(points[:, 0]), padded_range(points[:, 1])


class Classes(NamedTuple):
    rows: list[tuple[str, Any]]  # each class's name and a mask of its rows, in the order of their colours
    threshold: float | None  # the output at which the class changes, if the model has only one


def classes_of(model: Module, X: Array, Y: Array, threshold: float | None, given_names: Any) -> Classes:
    """Check the labels and their names against the model's outputs, and choose the threshold."""
    outputs = np.size(model.predict(X[:1]))
    y, labels = _class_labels(Y, outputs)
    names = [f"class {number(label)}" for label in labels]
    if given_names is not None:
        names = [str(name) for name in arguments.one_or_many("classes", given_names)]
    if len(names) != len(labels):
        raise ValueError(f"classes must have a name for each of the {len(labels)} classes, and it has {len(names)}")
    if outputs == 1 and threshold is None:
        threshold = 0.5 if outputs_of(model(X[0]))[0].op is sigmoid else float(labels.mean())
    return Classes([(name, y == label) for name, label in zip(names, labels)], threshold if outputs == 1 else None)


def _class_labels(Y: Array, outputs: int) -> tuple[Array, Array]:
    """Each row's label, and all the labels in the order of their colours."""
    if outputs == 1:
        labels = np.unique(Y)
        if Y.shape[1] != 1 or len(labels) != 2:
            raise ValueError(
                f"a model with one output separates two classes, and y has {len(labels)} different label(s)"
            )
        return Y[:, 0], labels
    if outputs > len(COLOURS):
        raise ValueError(f"this figure can show up to {len(COLOURS)} classes, and the model has {outputs} outputs")
    if Y.shape[1] == outputs and ((Y > 0).sum(axis=1) == 1).all():  # one-hot rows
        Y = predicted_classes(Y.T).reshape(-1, 1)
    if Y.shape[1] != 1 or not np.isin(Y, range(outputs)).all():
        raise ValueError(f"y must give each row one class, numbered from 0 to {outputs - 1}")
    return Y[:, 0], np.arange(outputs, dtype=float)


def scatter_classes(ax: Axes, points: Array, classes: Classes, **style: Any) -> list[tuple[Any, str]]:
    """Draw each class's points in its own colour and marker, and return their legend entries."""
    style |= {"s": 24, "edgecolors": "0.15", "linewidths": 0.3, "zorder": 3}
    return [
        (ax.scatter(*points[rows].T, color=colour, marker=marker, **style), name)
        for (name, rows), colour, marker in zip(classes.rows, COLOURS, MARKERS)
    ]


def draw_regions(
    model: Module, points: Array, limits: Limits, classes: Classes, names: Sequence[str], ax: Axes | None
) -> Axes:
    """Draw the regions, their boundaries and the points."""
    xs, ys, grid_points = grid(limits, RESOLUTION)
    scores = model.predict(grid_points).reshape(len(ys), len(xs), -1)
    # A class's margin is positive where it is predicted. Its contour at 0 is a smooth boundary, even on a coarse grid.
    if classes.threshold is not None:
        margins = [classes.threshold - scores[..., 0], scores[..., 0] - classes.threshold]
    else:
        margins = [scores[..., k] - np.delete(scores, k, axis=2).max(axis=2) for k in range(len(classes.rows))]

    ax = axes_or_new(ax, (5, 4.3))
    for margin, colour in zip(margins, COLOURS):
        if margin.max() > 0:
            ax.contourf(xs, ys, margin, [0, 2 * margin.max()], colors=[colour], alpha=0.2)
        if margin.min() < 0 < margin.max():
            ax.contour(xs, ys, margin, [0], colors="0.2", linewidths=1)
    entries = scatter_classes(ax, points, classes)
    if classes.threshold is not None:
        entries.append((Line2D([], [], color="0.2", linewidth=1), f"output = {number(classes.threshold)}"))
    ax.set(xlim=limits[0], ylim=limits[1])
    name_axes(ax, names)
    legend(ax, entries, ncols=min(len(entries), 4), **LEGEND_BELOW)
    return ax
