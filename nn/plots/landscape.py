"""The risk as a function of one or two parameters, with the others held fixed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from autograd._core.arrays import Array, padded_range
from autograd._display.names import label_of, printable
from autograd._display.style import plain_text
from autograd.engine import Value
from nn._model.module import Module
from nn.inspection import risks
from nn.losses import Loss
from nn.plots.common import (
    COLOURS,
    axes_or_new,
    by_label,
    grid,
    legend,
    name_axes,
)
from nn.training.history import History, RiskSettings

Span = tuple[float, float]
Route = tuple[Array, list[int]]  # the points that a run visited, and the places of those that no one step led to


def risk_curve(
    model: Module, X: Any, y: Any, parameter: Value, span: Span | None = None,
    *, loss: Loss | None = None, l1: float | None = None, l2: float | None = None, paths: Any = (),
    ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """The risk as one parameter runs over `span`. `paths` is a History of `fit`, or a list or dict of them.

    The loss and the penalties are those of the paths, unless you give others. With no path, it is the square loss.

    >>> from nn import Neuron
    >>> neuron = Neuron(1, "linear", seed=0)
    >>> risk_curve(neuron, [1, 2], [2, 4], neuron.w[0]).get_ylabel()
    'risk (square loss)'
    """
    runs = _runs(model, [parameter], paths)
    settings = _settings(runs, loss, l1, l2)
    routes = _routes(model, [parameter], runs, risk_arguments=(X, y, *settings))
    xs = np.linspace(*(span or _span(parameter, 0, routes)), 301)
    heights = risks(model, [parameter], xs, X, y, *settings)
    ax = axes_or_new(ax)
    ax.plot(xs, heights, color="0.25", linewidth=2)
    _draw_routes(ax, routes)
    name_axes(ax, [_name(parameter), _risk_name(settings)])
    return ax


def risk_surface(
    model: Module, X: Any, y: Any, parameters: Sequence[Value], spans: tuple[Span, Span] | None = None,
    *, loss: Loss | None = None, l1: float | None = None, l2: float | None = None, paths: Any = (),
    ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """The risk over two parameters: contours, or a surface if `ax` is 3-D. The rest is as for `risk_curve`.

    >>> from nn import Neuron
    >>> neuron = Neuron(1, "linear", seed=0)
    >>> risk_surface(neuron, [1, 2], [2, 4], neuron.parameters()).get_ylabel()
    'b'
    """
    if len(set(parameters)) != 2 or len(parameters) != 2:
        raise ValueError(f"a surface needs two different parameters, got {len(set(parameters))}")
    runs, is_3d = _runs(model, parameters, paths), ax is not None and ax.name == "3d"
    settings = _settings(runs, loss, l1, l2)
    routes = _routes(model, parameters, runs, risk_arguments=(X, y, *settings) if is_3d else None)
    spans = spans or (_span(parameters[0], 0, routes), _span(parameters[1], 1, routes))
    xs, ys, points = grid(spans, 61)
    heights = np.reshape(risks(model, parameters, points.tolist(), X, y, *settings), (len(ys), len(xs)))
    ax, names, risk_name = axes_or_new(ax, (6, 4.5)), list(map(_name, parameters)), _risk_name(settings)
    if is_3d:
        ax.computed_zorder = False  # type: ignore[attr-defined]  # or the surface would hide the paths on it
        style = {"cmap": "Greys", "vmax": heights.max() + np.ptp(heights), "edgecolor": "0.45", "linewidth": 0.2}
        ax.plot_surface(*np.meshgrid(xs, ys), heights, rcount=31, ccount=31, **style)  # type: ignore[attr-defined]
        names.append(risk_name)
    else:
        # Levels follow the quantiles, so that a shallow valley shows beside a steep wall.
        levels = np.unique([*np.quantile(heights, np.linspace(0, 1, 15) ** 1.5), np.nextafter(heights.max(), np.inf)])
        greys = [str(grey) for grey in np.linspace(1, 0.55, len(levels))]
        bar = ax.figure.colorbar(ax.contourf(xs, ys, heights, levels, colors=greys), ax=ax, format="%.3g")
        bar.set_label(risk_name, **plain_text(risk_name))
        ax.contour(xs, ys, heights, levels, colors="0.45", linewidths=0.4)
    _draw_routes(ax, routes)
    ax.set(xlim=spans[0], ylim=spans[1])
    name_axes(ax, names)
    return ax


def _runs(model: Module, parameters: Sequence[Value], paths: Any) -> dict[str, History]:
    """Check `parameters` and `paths`, and return the paths by label."""
    model_parameters = set(model.parameters())
    if not model_parameters.issuperset(parameters):
        raise ValueError("each parameter to vary must be one of model.parameters()")
    runs = {label or "descent": run for label, run in by_label(paths, "run").items()}
    if not all(isinstance(run, History) for run in runs.values()):
        raise TypeError("paths must be the History that fit returned, or a list or dict of them")
    if any({len(vector) for vector in run.snapshots.values()} != {len(model_parameters)} for run in runs.values()):
        raise ValueError(f"each path must come from a model with {len(model_parameters)} parameters, as this one has")
    return runs


def _settings(runs: dict[str, History], loss: Loss | None, l1: float | None, l2: float | None) -> RiskSettings:
    """The loss, l1 and l2 to draw: each as given, or else as the runs used it, or else the default."""
    chosen: list[Any] = []
    for name, given, default in [("loss", loss, "square"), ("l1", l1, 0), ("l2", l2, 0)]:
        used = [getattr(settings, name) for run in runs.values() for settings in run.settings.values()]
        first, *others = (used or [default]) if given is None else [given]
        if any(other != first for other in others):
            raise ValueError(f"the paths were trained with more than one {name}. Choose the one to draw, with {name}=")
        if first is None:
            raise ValueError("a pickled History does not keep your own loss function. Pass it as loss=")
        chosen.append(first)
    return RiskSettings(*chosen)


def _risk_name(settings: RiskSettings) -> str:
    """The axis label, such as "risk (cross-entropy, l2 = 0.01)"."""
    name = settings.loss if isinstance(settings.loss, str) else getattr(settings.loss, "__name__", "")
    words = (
        printable(name.replace("cross_entropy", "cross-entropy").replace("_", " ")) if name.isidentifier() else "own"
    )
    parts = [words if words.endswith(("loss", "entropy")) else f"{words} loss"]
    parts += [f"{penalty} = {size:g}" for penalty, size in [("l1", settings.l1), ("l2", settings.l2)] if size]
    return f"risk ({', '.join(parts)})"


def _name(parameter: Value) -> str:
    return printable(label_of(parameter)) or "parameter"


def _routes(
    model: Module, parameters: Sequence[Value], runs: dict[str, History], risk_arguments: tuple[Any, ...] | None
) -> dict[str, Route]:
    """Each run's values of the parameters. With `risk_arguments`, the arguments of `risk`, a last column is the risk.

    That risk uses all of the run's parameters, so it is off the curve where the others differ from the model's.
    """
    place = {p: k for k, p in enumerate(model.parameters())}
    routes = {}
    for label, run in runs.items():
        vectors, gaps = _whole_route(run)
        points = vectors[:, [place[p] for p in parameters]]
        if risk_arguments:
            points = np.column_stack([points, risks(model, model.parameters(), vectors, *risk_arguments)])
        routes[label] = points, gaps
    return routes


def _whole_route(run: History) -> Route:
    """Every step that the History kept, and after those its snapshots."""
    last_epoch = run.path[-1][0] if run.path else -1
    stretches = [step[1:] for step in run.path] + [(x,) for epoch, x in run.snapshots.items() if epoch > last_epoch]
    vectors, gaps = [stretches[0][0]], []
    for start, *after in stretches:
        if not np.array_equal(start, vectors[-1]):  # a snapshot, or an edit between steps
            gaps.append(len(vectors))
            vectors.append(start)
        vectors += after
    return np.array(vectors), gaps


def _span(parameter: Value, column: int, routes: dict[str, Route]) -> Span:
    """The default range of a parameter: 2 on each side of its value, and wide enough for the routes."""
    visited = [points[:, column] for points, _ in routes.values()]
    return padded_range(np.concatenate([[parameter.data - 2, parameter.data + 2], *visited]))


def _draw_routes(ax: Axes, routes: dict[str, Route]) -> None:
    entries: list[tuple[Any, str]] = []
    for k, (label, (points, gaps)) in enumerate(routes.items()):
        colour = COLOURS[k % len(COLOURS)]
        line = np.insert(points, gaps, np.nan, axis=0)  # matplotlib breaks a line at NaN
        entries.append((ax.plot(*line.T, ".-", color=colour, markersize=3, linewidth=1.2)[0], label))
        ax.plot(*points[0], "o", color=colour, markerfacecolor="white", markersize=8, markeredgewidth=2)
        ax.plot(*points[-1], "*", color=colour, markeredgecolor="black", markersize=14, markeredgewidth=0.6, zorder=4)
    if entries:
        start = Line2D([], [], marker="o", linestyle="", color="0.3", markerfacecolor="white")
        legend(ax, [*entries, (start, "start"), (Line2D([], [], marker="*", linestyle="", color="0.3"), "end")])
