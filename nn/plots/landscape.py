"""The risk as a landscape over one or two parameters, with the others held where they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from autograd.batching.tables import Array
from autograd.engine import Value
from autograd.output.names import label_of, printable
from nn.inspection import risks
from nn.losses import Loss
from nn.plots.common import COLOURS, axes, labelled, legend, name_axes, padded
from nn.support.module import Module

Span = tuple[float, float]


def risk_curve(
    model: Module, X: Any, y: Any, parameter: Value, span: Span | None = None,
    *, loss: Loss = "square", l1: float = 0, l2: float = 0, paths: Any = (), ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """The risk as one parameter runs over `span`. `paths` is a History of `fit`, or a list or dict of them."""
    routes = _routes(model, [parameter], paths)
    xs = np.linspace(*(span or _span(parameter, 0, routes)), 301)
    heights = risks(model, [parameter], xs, X, y, loss, l1, l2)
    ax = axes(ax)
    ax.plot(xs, heights, color="0.25", linewidth=2)
    _draw_routes(ax, _at_their_risks(routes, model, X, y, loss, l1, l2, paths))
    name_axes(ax, [_name(parameter), "risk"])
    return ax


def risk_surface(
    model: Module, X: Any, y: Any, parameters: Sequence[Value], spans: tuple[Span, Span] | None = None,
    *, loss: Loss = "square", l1: float = 0, l2: float = 0, paths: Any = (), ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """The risk over two parameters: contours, or a surface if `ax` is 3-D. `paths` is as for `risk_curve`."""
    if len(set(parameters)) != 2 or len(parameters) != 2:
        raise ValueError(f"a surface needs two different parameters, got {len(set(parameters))}")
    routes = _routes(model, parameters, paths)
    spans = spans or (_span(parameters[0], 0, routes), _span(parameters[1], 1, routes))
    xs, ys = (np.linspace(*span, 61) for span in spans)
    heights = np.reshape(risks(model, parameters, [(a, b) for b in ys for a in xs], X, y, loss, l1, l2), (61, 61))
    ax = axes(ax, (6, 4.5))
    if ax.name == "3d":
        ax.computed_zorder = False  # type: ignore[attr-defined]  # or the surface would hide the paths on it
        look = {"cmap": "Greys", "vmax": heights.max() + np.ptp(heights), "edgecolor": "0.45", "linewidth": 0.2}
        ax.plot_surface(*np.meshgrid(xs, ys), heights, rcount=31, ccount=31, **look)  # type: ignore[attr-defined]
        routes = _at_their_risks(routes, model, X, y, loss, l1, l2, paths)
    else:
        # Levels follow the quantiles, so that a shallow valley shows beside a steep wall.
        levels = np.unique([*np.quantile(heights, np.linspace(0, 1, 15) ** 1.5), np.nextafter(heights.max(), np.inf)])
        shades = [str(shade) for shade in np.linspace(1, 0.55, len(levels))]
        ax.figure.colorbar(ax.contourf(xs, ys, heights, levels, colors=shades), ax=ax, label="risk", format="%.3g")
        ax.contour(xs, ys, heights, levels, colors="0.45", linewidths=0.4)
    _draw_routes(ax, routes)
    ax.set(xlim=spans[0], ylim=spans[1])
    name_axes(ax, [*map(_name, parameters), *["risk"] * (ax.name == "3d")])
    return ax


def _at_their_risks(
    routes: dict[str, Array], model: Module, X: Any, y: Any, loss: Loss, l1: float, l2: float, paths: Any
) -> dict[str, Array]:
    """Add the risk that each run really had. It is off the landscape wherever its other parameters were elsewhere."""
    heights = (
        risks(model, model.parameters(), run.snapshots.values(), X, y, loss, l1, l2)
        for run in labelled(paths, "run").values()
    )
    return {label: np.column_stack([route, height]) for (label, route), height in zip(routes.items(), heights)}


def _name(parameter: Value) -> str:
    return printable(label_of(parameter)) or "parameter"


def _routes(model: Module, parameters: Sequence[Value], paths: Any) -> dict[str, Array]:
    """Where the chosen parameters were at each snapshot of each run."""
    place = {p: k for k, p in enumerate(model.parameters())}
    if not all(p in place for p in parameters):
        raise ValueError("each parameter to vary must be one of model.parameters()")
    runs = {label or "descent": np.array(list(run.snapshots.values())) for label, run in labelled(paths, "run").items()}
    if any(vectors.shape[1:] != (len(place),) for vectors in runs.values()):
        raise ValueError(f"each path must come from a model with {len(place)} parameters, as this one has")
    return {label: vectors[:, [place[p] for p in parameters]] for label, vectors in runs.items()}


def _span(parameter: Value, column: int, routes: dict[str, Array]) -> Span:
    return padded(np.concatenate([[parameter.data - 2, parameter.data + 2], *(r[:, column] for r in routes.values())]))


def _draw_routes(ax: Axes, routes: dict[str, Array]) -> None:
    keys: list[tuple[Any, str]] = []
    for k, (label, route) in enumerate(routes.items()):
        colour = COLOURS[k % len(COLOURS)]
        keys.append((ax.plot(*route.T, ".-", color=colour, markersize=4, linewidth=1.2)[0], label))
        ax.plot(*route[0], "o", color=colour, markerfacecolor="white", markersize=8, markeredgewidth=2)
        ax.plot(*route[-1], "*", color=colour, markeredgecolor="black", markersize=14, markeredgewidth=0.6, zorder=4)
    if keys:
        start = Line2D([], [], marker="o", linestyle="", color="0.3", markerfacecolor="white")
        legend(ax, [*keys, (start, "start"), (Line2D([], [], marker="*", linestyle="", color="0.3"), "end")])
