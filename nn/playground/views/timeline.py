"""The loss plot, which is also the timeline: this run's curves and edits, and the curves of earlier runs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from nn import datasets
from nn.playground.run.record import CurvePoint, Edit, Record
from nn.playground.settings.presets import PRESETS
from nn.playground.settings.schema import FILE_SETTINGS, GENERATED, OPTIMIZERS, SHORT_LABELS, Layers
from nn.playground.views import heatmaps
from nn.playground.views.controls import ACTIVATION_NAMES, LOSSES, STARTS
from nn.playground.views.heatmaps import AxisRange, format_number, fraction_along

DECADES = 9  # the loss axis spans at most this many powers of ten. A smaller loss, such as 0, is drawn at its bottom


class Timeline:
    def __init__(self) -> None:
        self.length = 10  # the number of steps along the axis
        self._key: Any = None
        self._slow_parts: dict[str, Any] = {}  # they stay the same for many frames

    def frame(self, record: Record, earlier: list[Record], now: CurvePoint) -> dict[str, Any]:
        drawn = [other for other in earlier if not is_another_experiment(other, record)]
        # A much longer earlier run is cut off, so that there is room to read this one.
        longest = max((other.end for other in drawn), default=0)
        self.length = _round_up(max(10, record.end, min(longest, max(1000, 10 * record.end))))
        curve = np.array(record.curve, float)
        span = _loss_span(curve, drawn, self.length)
        key = (self.length, span, record.settings, tuple(record.edits), [other.id for other in earlier], record.id)
        if key != self._key:
            self._key, self._slow_parts = key, self._axes_and_marks(record, earlier, span)
        return self._slow_parts | {
            "paths": self._paths(curve, span),
            "now": [now.step / self.length, float(_heights(now.training, span))],
            "step": now.step,
            "end": record.end,
            "length": self.length,
        }

    def _axes_and_marks(self, record: Record, earlier: list[Record], span: AxisRange) -> dict[str, Any]:
        marks: dict[int, list[Any]] = {}  # edits that are too close to tell apart share a mark
        for edit in record.edits:
            marks.setdefault(50 * edit.step // self.length, []).append(edit)
        runs = []
        for other, label in zip(earlier, labels_for(earlier, record)):
            paths = [] if is_another_experiment(other, record) else self._paths(np.array(other.curve, float), span)
            runs.append({"id": other.id, "label": label, "paths": paths})
        return {
            "ticks": [_step_ticks(self.length), _loss_ticks(span)],
            "marks": [
                (edits[0].step / self.length, edits[0].step, "; ".join(map(describe_edit, edits[:4])))
                for edits in marks.values()
            ],
            "earlier": runs,
        }

    def _paths(self, curve: Any, span: AxisRange) -> list[str]:
        """The training loss's path, and the test loss's if there is one."""
        steps, *series = curve.T
        return [
            heatmaps.path(steps / self.length, _heights(losses, span)) for losses in series if not np.isnan(losses[0])
        ]


def _round_up(steps: int) -> int:
    """The axis grows in jumps, which is easier to read and to point at than one that always moves."""
    unit = int(10 ** (len(str(steps)) - 2))
    return next(k * unit for k in (10, 15, 20, 30, 40, 60, 80, 100) if k * unit >= steps)


def _loss_span(curve: Any, earlier: list[Record], length: int) -> AxisRange:
    """The powers of ten at the two ends of the loss axis, to the nearest half."""
    losses = curve[:, 1:][curve[:, 1:] > 0]
    low, high = (float(losses.min()), float(losses.max())) if losses.size else (1.0, 1.0)
    ceiling = 100 * high  # an earlier run that diverged leaves the plot at its top
    for other in earlier:
        others = [x for step, *pair in other.curve if step <= length for x in pair if x]
        low, high = min([low, *others]), min(max([high, *others]), ceiling)
    top = math.ceil(2 * math.log10(high) + 0.02) / 2
    bottom = math.floor(2 * math.log10(low) - 0.02) / 2
    return min(max(bottom, top - DECADES), top - 1), top


def _heights(losses: Any, span: AxisRange) -> Any:
    return fraction_along(np.maximum(np.log10(np.maximum(losses, 1e-320)), span[0]), span)


def _step_ticks(length: int) -> list[tuple[float, str]]:
    ticks = []
    for at, text in heatmaps.ticks((0, length), 4):
        step = round(float(text))
        if length >= 1_000_000 and step:
            text = f"{step / 1e6:g}M"
        elif length >= 10_000 and step:
            text = f"{step / 1000:g}k"
        ticks.append((at, text))
    return ticks


def _loss_ticks(span: AxisRange) -> list[tuple[float, str]]:
    powers = range(math.floor(span[0]), math.floor(span[1]) + 1)
    factors = (1, 2, 5) if span[1] - span[0] <= 2 else (1,)
    values = [k * 10.0**power for power in powers[:: 1 + len(powers) // 7] for k in factors]
    ticks = [(round(float(fraction_along(math.log10(x), span)), 4), format_number(x)) for x in values if x]
    return [(at, text) for at, text in ticks if 0 <= at <= 1]


# ---- Label an earlier run with how it differs from the current one, as in "rate 0.03" or "ReLU"

MAX_PARTS = 3


def labels_for(earlier: list[Record], current: Record) -> list[str]:
    """A label for each earlier run. Runs that would get the same one also get their length."""
    labels = [_label(run, current) for run in earlier]
    return [
        f"{label}, {run.end:,} steps" if labels.count(label) > 1 or label == "same settings" else label
        for label, run in zip(labels, earlier)
    ]


def is_another_experiment(run: Record, current: Record) -> bool:
    """Whether a preset was chosen in between. The preset's own comparison is clearer without that run's curve."""
    return current.settings.preset not in ("", run.settings.preset)


def describe_edit(edit: Edit) -> str:
    sign = " " if edit.target == "rate" else " = "
    return f"{edit.label}{sign}{format_number(edit.value, 6)} at step {edit.step:,}"


def _label(run: Record, current: Record) -> str:
    if is_another_experiment(run, current):
        return PRESETS[run.settings.preset].title if run.settings.preset in PRESETS else _describe("data", run, current)
    names = run.settings.differences(current.settings)
    if run.upload is not current.upload or "data" in names:  # other data brings its own columns, loss and inputs
        with_data = ("data", "points", *FILE_SETTINGS, "scaling", "features", "loss", "output")
        names = ["data", *(name for name in names if name not in with_data)]
    if "loss" in names and "output" in names:
        names.remove("output")
    parts = [_describe(name, run, current) for name in names]
    # A rate or a penalty that was chosen after the last step had no effect on the curve.
    parts += [describe_edit(e) for e in run.edits if e not in current.edits and (e.is_weight or e.step < run.end)]
    if not parts:
        missing = [edit for edit in current.edits if edit not in run.edits]
        return f"without {describe_edit(missing[0])}" if missing else "same settings"
    return ", ".join(parts[:MAX_PARTS]) + (", …" if len(parts) > MAX_PARTS else "")


def _describe(name: str, run: Record, current: Record) -> str:
    """One setting of `run`, in a few words."""
    value = getattr(run.settings, name)
    match name:
        case "data":
            return run.upload.name if run.upload else (GENERATED | {"drawn": "a drawing", "own": "your data"})[value]
        case "count":
            return f"{value:,} points"
        case "points":
            return f"{len(value)} drawn points"
        case "test":
            return f"{value:.0%} for testing"
        case "columns" if run.upload:
            return "inputs " + " ".join(run.upload.column(k).name for k in value)
        case "target" if run.upload:
            return f"predict {run.upload.column(value).name}"
        case "task":
            return "as classes" if value == "classes" else "as a quantity"
        case "scaling":
            return "standardised" if value == "standard" else "not scaled"
        case "features":
            return " ".join(datasets.FEATURES[feature].label for feature in value)
        case "layers":
            return _describe_layers(value, current.settings.layers)
        case "output":
            return f"{ACTIVATION_NAMES[value]} output"
        case "init":
            return f"{STARTS[value].lower()} weights"
        case "loss":
            return f"{LOSSES[value].lower()} loss"
        case "optimizer":
            return OPTIMIZERS[value].label
        case "batch":
            return f"batch {value or 'of all'}"
    return f"{SHORT_LABELS[name]} {value if isinstance(value, int) else format_number(value, 6)}"


def _describe_layers(layers: Layers, others: Layers) -> str:
    if not layers:
        return "no hidden layer"
    words = []
    if [size for size, _ in layers] != [size for size, _ in others]:
        words.append("layers " + "-".join(str(size) for size, _ in layers))
    activations = [ACTIVATION_NAMES[g] for _, g in layers]
    if not words or {g for _, g in layers} != {g for _, g in others}:
        words.append(activations[0] if len(set(activations)) == 1 else "-".join(activations))
    return " ".join(words)
