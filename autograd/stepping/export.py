"""Turn a scene's slides into pictures, a GIF or a PDF."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL.Image import Image

from autograd._core.errors import TooLarge
from autograd._display import images
from autograd._display.console import progress_bar
from autograd._display.files import FilePath, format_of, write_atomically
from autograd._display.style import DARK, LIGHT
from autograd.stepping.canvas import painted_figures, pdf_of, savefig_options
from autograd.stepping.scene import Scene
from autograd.stepping.slide import HEIGHT, WIDTH, SlidePainter, fitted_height

MAX_SLIDES = 300


def poster(scene: Scene) -> bytes:
    """A PNG of the last step. It is shown instead of the player where JavaScript cannot run."""
    last_step = [len(scene.frames) - 2]
    [figure] = _figures(scene, last_step, False, fitted_height(scene, last_step))
    fills = [LIGHT.input, LIGHT.parameter, LIGHT.finished, LIGHT.collecting]
    return images.png(images.with_few_colours([pixels_of(figure, 72)], 16, fills)[0])


class Slide:
    """One frame as a picture. It shows itself in a notebook."""

    def __init__(self, scene: Scene, index: int, dark: bool) -> None:
        [self._figure] = _figures(scene, [index], dark, fitted_height(scene, [index]))

    @cached_property
    def png(self) -> bytes:
        return images.png(images.with_few_colours([pixels_of(self._figure, 90)])[0])

    def save(self, path: FilePath) -> None:
        """Write the picture. The suffix picks the format: .png, .svg or .pdf."""
        file = io.BytesIO()
        self._figure.savefig(
            file, format=format_of(path, ("png", "svg", "pdf")), dpi=144, **savefig_options(self._figure)
        )
        write_atomically(path, file.getvalue())

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<picture, {len(self.png):,} bytes>"


def check_slide_count(count: int, advice: Sequence[str]) -> None:
    if count > MAX_SLIDES:
        raise TooLarge(f"this takes at least {count} slides, which is more than the limit of {MAX_SLIDES}", advice)


def all_slides(scene: Scene, format: str, dark: bool, progress: bool) -> bytes:
    """Every frame, as a GIF or as the pages of a PDF."""
    indices = progress_bar(range(len(scene.frames)), "slides", progress)
    if format == "gif":
        height = fitted_height(scene, range(len(scene.frames)))
        frames = [pixels_of(figure, 90) for figure in _figures(scene, indices, dark, height)]
        return images.gif(images.with_few_colours(frames), seconds=1.6)
    return pdf_of(_figures(scene, indices, dark, HEIGHT))


def _figures(scene: Scene, indices: Iterable[int], dark: bool, height: float) -> Iterator[Figure]:
    """A figure for each of these frames."""
    theme = DARK if dark else LIGHT
    painter = SlidePainter(scene, theme, height)
    return painted_figures((partial(painter.paint, index) for index in indices), WIDTH, height, theme.paper)


def pixels_of(figure: Figure, dpi: float) -> Image:
    figure.set_dpi(dpi)
    canvas = figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return images.pixels(canvas)
