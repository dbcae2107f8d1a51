"""Line plots: activation functions, loss by epoch, a regression curve, and gradient size by layer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from autograd._display.names import printable
from autograd._display.style import plain_text
from nn import inspection
from nn._model.layered import LayeredModel
from nn._model.module import Module
from nn._model.shapes import examples_for
from nn.activations import Activation, canonical, name_of, value_and_slope
from nn.losses import Loss
from nn.plots.common import (
    COLOURS,
    MARKERS,
    axes_or_new,
    by_label,
    column_names,
    legend,
    line_style,
    name_axes,
    panel_axes,
)
from nn.training.history import History


def activations(
    names: Activation | Iterable[Activation] = ("linear", "sigmoid", "tanh", "relu"),
    *,
    span: tuple[float, float] = (-4, 4),
    ax: Any = None,
) -> Any:
    """A panel for each activation, or any function of one Value, with its derivative.

    >>> [ax.get_title() for ax in activations(["tanh", "relu"])]
    ['tanh', 'relu']
    """
    if isinstance(names, str) or callable(names):
        names = [names]
    chosen = [canonical(g) for g in names]
    ax, panels = panel_axes(ax, len(chosen), min(len(chosen), 5), (2.7, 2.7) if len(chosen) > 1 else (5, 3.5))
    zs = np.linspace(*span, 400)
    for panel, activation in zip(panels, chosen):
        values, slopes = zip(*[value_and_slope(activation, z) for z in zs])
        panel.axhline(0, color="0.85", linewidth=0.8)
        [value] = panel.plot(zs, values, **line_style(0))
        [slope] = panel.plot(zs, slopes, **line_style(1))
        panel.set_title(name_of(activation), **plain_text(name_of(activation)))
        panel.set(xlabel="z", ylabel="value and slope" if panel is panels[0] else "")
        legend(panel, [(value, "g(z)"), (slope, "g′(z)")], loc="best")
    return ax


def loss_curves(histories: Any, *, accuracy: bool = False, log: bool = False, ax: Axes | None = None) -> Axes:
    """Loss, or accuracy, by epoch: for one History, or a list or dict of them. Validation curves are dotted.

    >>> from nn import Neuron, fit
    >>> history = fit(Neuron(1, seed=0), [1, 2], [2, 4], epochs=5, progress=False)
    >>> loss_curves(history).get_ylabel()
    'loss'
    """
    series = "accuracy" if accuracy else "loss"
    runs = by_label(histories, "run")
    if not all(isinstance(history, History) for history in runs.values()):
        raise TypeError("pass the History that fit returned, or a list or dict of them")
    if not runs or not all(getattr(history, series) for history in runs.values()):
        raise ValueError(f"there is no {series} to plot in this history")
    ax, entries, is_penalised = axes_or_new(ax), [], False
    for k, (label, history) in enumerate(runs.items()):
        training, validation = getattr(history, series), getattr(history, f"validation_{series}")
        style = line_style(k)
        if len(training) == 1:  # a line of one point would be invisible
            style["marker"] = "o"
        names = [label or "training", f"{label}, validation" if label else "validation"]
        if not accuracy and any(settings.l1 or settings.l2 for settings in history.settings.values()):
            names = [f"{names[0]} (loss + penalty)", f"{names[1]} (loss alone)"]
            is_penalised = True
        entries.append((ax.plot(range(1, len(training) + 1), training, **style)[0], names[0]))
        if validation:
            style["linestyle"] = ":"
            [line] = ax.plot(range(1, len(validation) + 1), validation, **style)
            entries.append((line, names[1]))
    ax.set(xlabel="epoch", ylabel=series, yscale="log" if log else "linear")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if len(entries) > 1 or is_penalised:
        legend(ax, entries)
    return ax


def regression(models: Any, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Data with one input and one output, and the curve of one model, or of a list or dict of them.

    >>> from nn import Neuron
    >>> len(regression([Neuron(1, seed=0), Neuron(1, seed=1)], [1, 2], [2, 4]).lines)
    2
    """
    fits: dict[str, Module] = by_label(models, "model")
    names = column_names(X, 1) + column_names(y, 1, "y")
    X, Y = examples_for(next(iter(fits.values())), X, y)
    if X.shape[1] != 1 or Y.shape[1] != 1:
        raise ValueError(f"this figure needs one input and one output, got {X.shape[1]} and {Y.shape[1]}")
    xs = np.linspace(X.min(), X.max(), 300)
    curves = {label or "model": model.predict(xs) for label, model in fits.items()}
    ax = axes_or_new(ax)
    entries: list[tuple[Any, str]] = [(ax.scatter(X, Y, s=16, color="0.45"), "data")]
    entries += [
        (ax.plot(xs, curve, linewidth=2, **line_style(k))[0], label) for k, (label, curve) in enumerate(curves.items())
    ]
    name_axes(ax, names)
    legend(ax, entries)
    return ax


def gradient_sizes(models: Any, X: Any, y: Any, loss: Loss = "square", *, ax: Axes | None = None) -> Axes:
    """Gradient size by layer, on a log axis, for one model or a list or dict of them.

    A Module of your own is drawn by its parts, with their names.
    A dict may hold lists, such as one architecture with many seeds. Each list is drawn as its median, in a band that
    holds the middle 80%. A log axis cannot show 0, so the legend counts the models with a size of exactly 0.

    >>> from nn import MLP
    >>> gradient_sizes(MLP(1, [2, 2, 1], "tanh", seed=0), [1, 2], [2, 4]).lines[0].get_xdata().tolist()
    [1, 2, 3]
    """
    groups = {
        label: group if isinstance(group, list | tuple) else [group]
        for label, group in by_label(models, "model").items()
    }
    measured = {
        label: [inspection.gradient_sizes_by_part(model, X, y, loss) for model in group]
        for label, group in groups.items()
    }
    if any(len({tuple(sizes) for sizes in group}) != 1 for group in measured.values()):
        raise ValueError("the models under one label must have the same number of layers, or the same parts")
    # Parts with the same name share a place on the axis, whichever models they are in.
    parts = list(dict.fromkeys(name for group in measured.values() for name in group[0]))
    ax, entries = axes_or_new(ax), []
    ax.set(ylabel="gradient size (root mean square)", yscale="log")
    for k, (label, group) in enumerate(measured.items()):
        rows = [list(sizes.values()) for sizes in group]
        bands = np.percentile(rows, [10, 50, 90], axis=0)
        low, median, high = np.where(bands > 0, bands, np.nan)
        layers = [parts.index(name) + 1 for name in group[0]]
        [line] = ax.plot(layers, median, marker=MARKERS[k % len(MARKERS)], **line_style(k))
        ax.fill_between(layers, low, high, color=COLOURS[k % len(COLOURS)], alpha=0.15, linewidth=0)
        text = label or "model"
        if zeros := sum(0 in row for row in rows):
            text += f" (exactly 0 in {zeros} of {len(rows)})"
        entries.append((line, text))
    if all(isinstance(model, LayeredModel) for group in groups.values() for model in group):
        ax.set_xlabel("layer (1 is nearest the input)")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        names = list(map(printable, parts))
        ax.set_xlabel("part of the model")
        slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(1, len(parts) + 1), names, **slant, **plain_text("".join(names)))
    legend(ax, entries)
    return ax
