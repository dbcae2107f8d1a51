"""What the figures share: colours, axes, legends and grids of points."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from autograd._core.arrays import Array
from autograd._display.names import printable
from autograd._display.style import POSITIVE, plain_text
from nn._model import node_names

# Okabe and Ito's colours, and three of Paul Tol's. Markers and dashes differ too, so that colour is never the only cue.
COLOURS = ["#0072b2", POSITIVE, "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#332288", "#999933", "#882255", "#555555"]
MARKERS = "os^DvP*X<>"
DASHES = ["-", "--", "-.", ":"]

Limits = Sequence[tuple[float, float]]  # (low, high) for each axis


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6, 4)) -> Axes:
    """The given axes, or those of a new figure of this size in inches."""
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def panel_axes(ax: Any, count: int, columns: int, size: tuple[float, float]) -> tuple[Any, list[Axes]]:
    """Return what the plot should give its caller, and the axes of each panel.

    `ax` may be None for a new figure, one Axes to divide into panels, or an Axes for each panel.
    """
    rows = math.ceil(count / columns)
    if ax is None:
        figure = plt.figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
        ax = np.array([figure.add_subplot(rows, columns, k + 1) for k in range(count)])
    elif isinstance(ax, Axes) and count > 1:
        ax.set_axis_off()
        positions = [divmod(k, columns) for k in range(count)]
        boxes = [((j + 0.15) / columns, 1 - (i + 0.85) / rows, 0.78 / columns, 0.72 / rows) for i, j in positions]
        return ax, [ax.inset_axes(box) for box in boxes]
    if len(given := list(np.ravel(ax))) < count:
        raise ValueError(f"this figure has {count} panels, and ax holds {len(given)} axes")
    return ax, given[:count]


def legend(ax: Axes, entries: list[tuple[Any, str]], **options: Any) -> None:
    """Add a legend. Labels show as typed: matplotlib would read $...$ as maths, and hide one that starts with _."""
    box = ax.legend([handle for handle, _ in entries], ["-"] * len(entries), fontsize="small", **options)
    for text, (_, label) in zip(box.get_texts(), entries):
        text.set(text=printable(label), **plain_text(label))


def line_style(k: int) -> dict[str, Any]:
    """The colour and dashes of curve number k."""
    return {"color": COLOURS[k % len(COLOURS)], "linestyle": DASHES[k % len(DASHES)]}


def by_label(items: Any, word: str) -> dict[str, Any]:
    """Turn one item, a list or a dict into a dict. A list's items are labelled "word 1", "word 2" and so on."""
    if isinstance(items, Mapping):
        return {str(label): item for label, item in items.items()}
    if isinstance(items, list | tuple):
        return {f"{word} {k}": item for k, item in enumerate(items, 1)}
    return {"": items}


def grid(limits: Limits, resolution: int) -> tuple[Array, Array, Array]:
    """An even grid over a rectangle: its x values, its y values, and all its points, with x changing fastest.

    >>> grid([(0, 1), (5, 6)], 2)[2].tolist()
    [[0.0, 5.0], [1.0, 5.0], [0.0, 6.0], [1.0, 6.0]]
    """
    xs, ys = (np.linspace(low, high, resolution) for low, high in limits)
    return xs, ys, np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def column_names(X: Any, count: int, letter: str = "x") -> list[str]:
    """A DataFrame's or a Series's own names, and otherwise x₁, x₂, ..."""
    given = list(getattr(X, "columns", [getattr(X, "name", None)]))
    if len(given) == count and all(isinstance(name, str) for name in given):
        return list(map(printable, given))
    return [letter] if count == 1 else node_names.numbered(letter, count)


def name_axes(ax: Any, names: Sequence[str]) -> None:
    """Label the x, y and z axes, as far as there are names."""
    for axis, name in zip("xyz", names):
        getattr(ax, f"set_{axis}label")(name, **plain_text(name))


def as_3d_axes(ax: Axes) -> Any:
    """Return `ax` if it is 3-D. Otherwise hide it, and return new 3-D axes in its place."""
    if ax.name == "3d":
        return ax
    ax.set_axis_off()
    return ax.inset_axes((0, 0, 1, 1), projection="3d")
