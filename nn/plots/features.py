"""Figures of what the hidden layers have learned."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from autograd._core.arrays import Array, padded_range
from autograd._display.number_format import number
from autograd._display.style import NEGATIVE, POSITIVE
from nn._model import node_names
from nn._model.layered import LayeredModel, as_layered, standard_layers
from nn._model.shapes import examples_for, inputs_for
from nn.modules import MLP
from nn.plots.common import (
    Limits,
    as_3d_axes,
    column_names,
    grid,
    legend,
    line_style,
    name_axes,
    panel_axes,
)
from nn.plots.regions import LEGEND_BELOW, RESOLUTION, Classes, classes_of, draw_regions, input_limits, scatter_classes

MAX_PANELS = 32


def feature_space(
    model: MLP, X: Any, y: Any,
    *, threshold: float | None = None, limits: Limits | None = None, classes: Any = None, ax: Any = None,
) -> Any:  # fmt: skip
    """Two panels: the data as given, and as the outputs of a last hidden layer of two or three neurons.

    In the second panel, the last layer's boundary is a line or a plane. `classes` is as for `decision_regions`.

    >>> left, right = feature_space(MLP(2, [2, 1], "tanh", seed=0), [[0, 0], [1, 1]], [-1, 1])
    >>> right.get_title()
    'learned feature space'
    """
    features, given = last_hidden_features(model, X), X
    X, Y = examples_for(model, X, y)
    names, groups = column_names(given, X.shape[1]), classes_of(model, X, Y, threshold, classes)
    limits = limits or [padded_range(column) for column in features.T]
    ax, (left, right) = panel_axes(ax, 2, 2, (4.5, 4.3))
    if X.shape[1] == 2:
        draw_regions(model, X, input_limits(X), groups, names, left).set_title("input space")
    else:
        shown = X[:, :2] if X.shape[1] > 1 else np.column_stack([X, np.zeros(len(X))])
        legend(left, scatter_classes(left, shown, groups))
        name_axes(left, names[:2])
        left.set_title(f"input space ({min(2, X.shape[1])} of {X.shape[1]})")
    names = [node_names.name("a", len(model.layers) - 1, j) for j in range(1, features.shape[1] + 1)]
    if len(names) == 2:
        draw_regions(model.layers[-1], features, limits, groups, names, right)
    else:
        _draw_in_3d(model.layers[-1], features, limits, groups, names, as_3d_axes(right))
    right.set_title("learned feature space")
    return ax


def hidden_responses(model: LayeredModel, X: Any, *, layer: int = 0, ax: Any = None) -> Any:
    """A panel for each neuron of `model.layers[layer]`: its output over the range of X's one or two columns.

    >>> len(hidden_responses(MLP(1, [3, 1], seed=0), [-1, 0, 1]))
    3
    """
    given, X = X, inputs_for(as_layered(model), X)
    names = column_names(given, X.shape[1])
    if X.shape[1] == 1:
        points = xs = np.linspace(*padded_range(X), 200)
    else:
        xs, ys, points = grid(input_limits(X), RESOLUTION)
    count = model.features(X[:1], layer).shape[1]
    if count > MAX_PANELS:
        raise ValueError(f"the layer has {count} neurons, and this figure shows up to {MAX_PANELS}")
    responses = model.features(points, layer).T
    columns = min(count, 4 if count <= 16 else 8)
    ax, panels = panel_axes(ax, count, columns, (2.4, 2.1))
    largest = float(np.abs(responses).max()) or 1.0
    colours = LinearSegmentedColormap.from_list("signs", [NEGATIVE, "white", POSITIVE])
    for j, (panel, response) in enumerate(zip(panels, responses)):
        name = node_names.name("a", layer % len(model.layer_modules) + 1, j + 1)
        panel.set_title(name if response.any() else f"{name}: always 0", size="medium")
        if X.shape[1] == 1:
            panel.plot(xs, response, **line_style(0))
            panel.set_ylim(padded_range(responses))
            name_axes(panel, [*names, "output"])
        else:
            picture = response.reshape(len(ys), len(xs))
            extent = (xs[0], xs[-1], ys[0], ys[-1])
            image = panel.imshow(
                picture, colours, Normalize(-largest, largest), aspect="auto", origin="lower", extent=extent
            )
            panel.scatter(X[:, 0], X[:, 1], s=2, color="0.25", linewidths=0)
            is_bottom, is_left = j >= count - columns, j % columns == 0
            name_axes(panel, [names[0] if is_bottom else "", names[1] if is_left else ""])
    if X.shape[1] == 2:
        panels[0].figure.colorbar(image, ax=ax if isinstance(ax, Axes) else panels, label="output", shrink=0.9)
    return ax


def last_hidden_features(model: LayeredModel, X: Any) -> Array:
    """The last hidden layer's outputs. There must be two or three, so that they can be drawn."""
    features: Array = as_layered(model).features(X)
    if features.shape[1] not in (2, 3):
        raise ValueError(f"this figure needs a last hidden layer of 3 or 2 neurons, and it has {features.shape[1]}")
    return features


def _draw_in_3d(layer: Any, points: Array, limits: Limits, classes: Classes, names: Sequence[str], ax: Any) -> None:
    """Draw points of three features and, if the last layer is one neuron, its boundary."""
    entries = scatter_classes(ax, points, classes, depthshade=False)
    if classes.threshold is not None and (plane := _draw_boundary_plane(ax, layer, classes.threshold, limits)):
        entries.append((plane, f"output = {number(classes.threshold)}"))
    ax.set(xlim=limits[0], ylim=limits[1], zlim=limits[2])
    ax.set_box_aspect((1, 1, 1), zoom=0.9)
    ax.locator_params(nbins=3)
    name_axes(ax, names)
    legend(ax, entries, ncols=min(len(entries), 4), **LEGEND_BELOW)


def _draw_boundary_plane(ax: Any, layer: Any, threshold: float, limits: Limits) -> Any:
    """Draw the plane on which one neuron's output equals `threshold`. Return None if it is outside the limits."""
    [[neuron]] = standard_layers(layer, "the boundary in three dimensions")
    corners, w = np.array(list(product(*limits))), neuron.weights
    heights = corners @ w  # along the normal of the plane

    # Find a point of the plane on the diagonal from the lowest corner to the highest, and measure heights from it.
    line = np.linspace(corners[heights.argmin()], corners[heights.argmax()], 500)
    gaps = layer.predict(line) - threshold
    crossings = np.flatnonzero((gaps[:-1] > 0) != (gaps[1:] > 0))
    if not len(crossings):
        return None
    k = crossings[0]
    on_plane = line[k] + (line[k + 1] - line[k]) * gaps[k] / (gaps[k] - gaps[k + 1])
    heights -= on_plane @ w

    # The polygon has a vertex wherever the plane cuts an edge of the box.
    vertices = []
    for i, j in combinations(range(8), 2):
        is_edge = np.count_nonzero(corners[i] != corners[j]) == 1
        if is_edge and (heights[i] > 0) != (heights[j] > 0):
            vertices.append(corners[i] + (corners[j] - corners[i]) * heights[i] / (heights[i] - heights[j]))
    points = np.array(vertices)
    centred = points - points.mean(axis=0)
    angles = np.arctan2(centred @ np.cross(w, centred[0]), centred @ centred[0] * np.linalg.norm(w))
    plane = Poly3DCollection([points[angles.argsort()]], facecolor="0.5", edgecolor="0.2", alpha=0.25)
    ax.add_collection3d(plane)

    _view_from_the_side(ax, w * np.ptp(corners, axis=0))  # scaled, because the box is drawn as a cube
    return plane


def _view_from_the_side(ax: Any, normal: Array) -> None:
    """Turn the axes so that a plane is seen almost edge-on, which shows how it separates the points."""
    elevations, azimuths = np.radians(
        np.meshgrid([15, 20, 25, 30], [a for a in range(-165, 180, 5) if 15 <= a % 90 <= 75])
    )
    directions = np.stack(
        [np.cos(elevations) * np.cos(azimuths), np.cos(elevations) * np.sin(azimuths), np.sin(elevations)], -1
    )
    cosines = np.abs(directions @ normal) / np.linalg.norm(normal)  # 0 is exactly edge-on
    best = np.abs(cosines - 0.12).argmin()
    ax.view_init(np.degrees(elevations.flat[best]), np.degrees(azimuths.flat[best]))
