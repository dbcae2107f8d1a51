"""What slides, plots and animations share: fonts, progress bars, and images that show themselves in a notebook."""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image

QUIET_SECONDS = 2.0  # work that is over sooner never shows a progress bar
_WIDE_SCRIPTS = {"Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS", "Droid Sans Fallback"}


class Still(NamedTuple):
    png: bytes

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return f"<picture, {len(self.png):,} bytes>"


def progress_bar(items: Iterable[Any], what: str, show: bool) -> Any:
    """A text bar, which a terminal and a notebook both redraw in place, with no widget extension."""
    from tqdm import tqdm

    return tqdm(items, desc=what, disable=not show, delay=QUIET_SECONDS, leave=False)


def plain_text(text: str, bold: bool = False) -> dict[str, Any]:
    """matplotlib options under which a user's text stays text, in a font that has its characters."""
    from matplotlib.font_manager import fontManager

    family = ["DejaVu Sans"]
    if any(unicodedata.east_asian_width(c) in "WF" for c in text):
        family += sorted({font.name for font in fontManager.ttflist} & _WIDE_SCRIPTS)
    weight = "bold" if bold and len(family) == 1 else "normal"  # those fonts may have no bold
    return {"parse_math": False, "usetex": False, "family": family, "weight": weight}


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
