"""Pictures, slides and animations. Each peer makes the same pictures in the way that its library offers."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import graphviz
import matplotlib
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import make_moons

import nn
from autograd.drawing import draw
from autograd.engine import Value
from autograd.functions import logsumexp
from autograd.stepping import explain
from benchmarks.scalar import Job

matplotlib.use("Agg")


def _loss(sizes: list[int]) -> Any:
    return (nn.MLP(sizes[0], sizes[1:], "tanh", seed=0)([1.0] * sizes[0]) - 1) ** 2


def _clear_caches() -> None:
    """As for a first export. No module is named, since another checkout may keep its caches elsewhere."""
    modules = [module for name, module in sys.modules.items() if name.startswith("autograd.stepping.")]
    for module in modules:
        for cache in vars(module).values():
            if hasattr(cache, "cache_clear"):
                cache.cache_clear()


def steps(side: str, sizes: list[int], format: str) -> Job:
    """Every step in one file. The peer draws each slide afresh."""
    L, folder = _loss(sizes), tempfile.TemporaryDirectory()

    def job() -> float:
        _clear_caches()
        e = explain(L)
        if side == "slide by slide":
            for k in range(len(e)):
                e.draw(k, Path(folder.name, "step.pdf" if format == "pdf" else "step.png"))
        else:
            e.save(Path(folder.name, f"steps.{format}"), progress=False)
        return len(e)

    return job


def pages(side: str, sizes: list[int]) -> Job:
    """To measure scaling: a PDF of every step. Its answer is the number of steps."""
    return steps(side, sizes, "pdf")


def animation(side: str, plot: str, hidden: list[int]) -> Job:
    """20 frames as a GIF."""
    X, y = make_moons(100, noise=0.1, random_state=0)
    model, f = nn.MLP(2, [*hidden, 1], "tanh", "sigmoid", seed=0), getattr(nn.plots, plot)
    history, folder = nn.fit(model, X, y, "cross_entropy", epochs=200), tempfile.TemporaryDirectory()

    def job() -> float:
        path = Path(folder.name, "run.gif")
        if side == "matplotlib":
            figure, writer = Figure((9 if plot == "feature_space" else 5, 4.5)), PillowWriter()
            with writer.saving(figure, path, dpi=90):
                for vector in list(history.snapshots.values())[:40:2]:
                    model.parameter_vector = vector
                    figure.clear()
                    f(model, X, y, ax=figure.subplots(1, 2 if plot == "feature_space" else 1))
                    writer.grab_frame()
        else:
            nn.plots.animate(f, model, X, y, history, frames=20, progress=False).save(path)
        with Image.open(path) as gif:
            return float(gif.n_frames >= 19)

    return job


def shown(side: str, sizes: list[int]) -> Job:
    """Show a graph in a notebook. The peer is the graphviz package's SVG of it, as micrograd's users get."""
    L = _loss(sizes)
    source = draw(L).source
    return lambda: float(bool((graphviz.Source(source) if side == "graphviz" else draw(L))._repr_mimebundle_()))


def local(side: str, count: int) -> Job:
    """To measure scaling: the DOT of one node with many inputs, with each edge's derivative."""
    y = logsumexp([Value(k / count) for k in range(count)])
    return lambda: len(draw(y, local=True).source)


def collapsed(side: str, depth: int) -> Job:
    """To measure scaling: the DOT of a deep network, with one node a neuron."""
    y = nn.MLP(5, [5] * depth + [1], "tanh", seed=0)([1, 2, 3, 4, 5])
    return lambda: len(draw(y, collapse=True, local=True).source)
