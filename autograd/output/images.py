"""Turn figures into PNGs and GIFs."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image


class Still(NamedTuple):
    png: bytes

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<picture, {len(self.png):,} bytes>"


def snapshot(figure: Figure, dpi: float, colours: int = 128) -> Image:
    """A figure as an image with few colours, which makes a small PNG or a frame of a GIF."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", canvas.get_width_height(physical=True), bytes(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]
    return image.convert("RGB").quantize(colours, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


def png(image: Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "png", optimize=True)
    return file.getvalue()


def gif(frames: list[Image], seconds: float) -> bytes:
    """A looping animation that rests on its last frame."""
    file = io.BytesIO()
    durations = [1000 * seconds] * (len(frames) - 1) + [3000]
    frames[0].save(file, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()
