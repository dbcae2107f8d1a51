"""A figure, replayed over a training run."""

from __future__ import annotations

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from autograd import bulk
from autograd.output import images
from autograd.output.files import FilePath, format_of, write_whole
from autograd.output.progress import progress_bar
from autograd.support import arguments
from nn.plots.regions import feature_space, limits_of, two_features
from nn.training.history import History


@dataclass(frozen=True, repr=False)
class Animation:
    """It plays in a notebook, and saves as a GIF."""

    gif: bytes
    last_frame: bytes  # a PNG, for viewers that show no HTML
    epochs: list[int]

    def save(self, path: FilePath) -> None:
        format_of(path, ["gif"])
        write_whole(path, self.gif)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return {
            "text/html": f'<img alt="The figure, as training goes on" src="{source}">',
            "image/png": self.last_frame,
        }

    def __repr__(self) -> str:
        return f"<animation, {len(self.epochs)} frames>"


def animate(
    plot: Callable[..., Any], model: Any, X: Any, y: Any, history: History,
    *, frames: int = 20, progress: bool = True, **options: Any,
) -> Animation:  # fmt: skip
    """Draw `decision_regions`, `feature_space` or `regression` at up to `frames` of a run's snapshots.

    `options` go to the plot.
    """
    saved = sorted(history.snapshots)
    picks = np.linspace(0, 1, arguments.whole("frames", frames, least=2)) ** 0.8 * (len(saved) - 1)
    epochs = sorted({saved[round(pick)] for pick in picks})
    pictures = []
    with bulk.restoring(model.parameters()):
        if plot is feature_space and "limits" not in options:  # the same axes throughout, so that the points move
            seen = []
            for epoch in epochs:
                model.parameter_vector = history.snapshots[epoch]
                seen.append(two_features(model, X))
            options["limits"] = limits_of(np.concatenate(seen))
        for epoch in progress_bar(epochs, "frames", progress):
            model.parameter_vector = history.snapshots[epoch]
            wide = plot is feature_space
            figure = Figure((9 if wide else 5, 4.5))
            margins = {
                "left": 0.09 if wide else 0.16,
                "right": 0.97,
                "bottom": 0.21,
                "top": 0.86 if wide else 0.9,
                "wspace": 0.28,
            }
            plot(model, X, y, ax=figure.subplots(1, 1 + wide, gridspec_kw=margins), **options)
            figure.suptitle(f"epoch {epoch}")
            pictures.append(images.snapshot(figure, dpi=90, colours=64))
    return Animation(images.gif(pictures, seconds=0.3), images.png(pictures[-1]), epochs)
