"""Draw a scene's frames as 16:9 slides."""

from __future__ import annotations

import io
import textwrap
from typing import Any

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path

from autograd.output import images
from autograd.output.colours import DARK, LIGHT, Theme
from autograd.output.files import FilePath, format_of, write_whole
from autograd.output.fonts import plain_text
from autograd.output.progress import progress_bar
from autograd.stepping.scene import FONT_SIZE, Box, Scene, text_width

MAX_SLIDES = 300
WIDTH, HEIGHT = 960, 540  # points


class Slide:
    """One figure whose pieces are restyled for each frame."""

    def __init__(self, scene: Scene, dark: bool, height: float = HEIGHT) -> None:
        self.scene, self.theme = scene, DARK if dark else LIGHT
        self.figure = Figure((WIDTH / 72, height / 72), facecolor=self.theme.paper)
        self.figure.set_layout_engine("none")
        room = (WIDTH - 40, height - 170) if scene.wide else (WIDTH - 400, height - 30)
        self.scale = min(room[0] / scene.width, room[1] / scene.height, 1.6)
        size = scene.width * self.scale, scene.height * self.scale
        left, top = 20 + (room[0] - size[0]) / 2, 15 + (room[1] - size[1]) / 2
        self.ax = self.figure.add_axes((left / WIDTH, 1 - (top + size[1]) / height, size[0] / WIDTH, size[1] / height))
        self.ax.set(xlim=(0, scene.width), ylim=(scene.height, 0))
        self.ax.set_axis_off()

        self.names = "".join({c for box in scene.boxes for c in box.name + box.operation})
        self.boxes = [self._box(box) for box in scene.boxes]
        self.edges = [self._edge(points) for points in scene.edges]
        x, y, self.room = (60, 135, WIDTH - 120) if scene.wide else (WIDTH - 360, height * 0.7, 340)
        options = {**plain_text(self.names), "va": "top"}
        self.title = self.figure.text(x / WIDTH, y / height, "", size=16, color=self.theme.highlight, **options)
        self.title.set_fontweight(plain_text(self.names, bold=True)["weight"])
        self.caption = self.figure.text(
            x / WIDTH, (y - 28) / height, "", color=self.theme.ink, linespacing=1.5, **options
        )

    def _box(self, box: Box) -> dict[str, Any]:
        corner = 1e-3 if box.role in ("input", "constant") else 7
        outline = FancyBboxPatch((box.x, box.y), box.width, box.height, f"round,pad=0,rounding_size={corner}", zorder=3)
        self.ax.add_patch(outline)
        if box.tab:
            tab = Rectangle(
                (box.x + 3, box.y + 3), box.tab - 3, box.height - 6, fc=self.theme.operation, lw=0, zorder=4
            )
            self.ax.add_patch(tab)

        def text(x: float, y: float, words: str = "", bold: bool = False) -> Any:
            options = {**plain_text(self.names, bold), "size": FONT_SIZE * self.scale, "color": self.theme.ink}
            return self.ax.text(box.x + x, box.y + y, words, ha="center", va="baseline", zorder=5, **options)

        middle = (box.tab + box.width) / 2
        text(box.tab / 2 + 1.5, box.height / 2 + 4.5, box.operation)
        return {"outline": outline, "value": text(middle, 17.5, bold=True), "derivative": text(middle, 34.5)}

    def _edge(self, points: list[tuple[float, float]]) -> tuple[PathPatch, Polygon]:
        codes = [Path.MOVETO] + [Path.CURVE4] * (len(points) - 2) + [Path.LINETO]
        line, arrow = PathPatch(Path(points, codes), fill=False), Polygon([(0, 0)] * 3, lw=0)
        self.ax.add_patch(line)
        self.ax.add_patch(arrow)
        return line, arrow

    def at(self, index: int) -> Figure:
        theme, frame = self.theme, self.scene.frames[index]
        states = {k: change for past in self.scene.frames[: index + 1] for k, *change in past.changes}
        current = {k for k, *_ in frame.changes[:1]} if index else set()
        for k, (box, parts) in enumerate(zip(self.scene.boxes, self.boxes)):
            state, derivative = states.get(k, ("waiting", ""))
            value = "?" if state == "waiting" else box.value
            parts["value"].set(
                text=f"{box.name} = {value}" if box.name else value,
                color=theme.muted if state == "waiting" else theme.ink,
            )
            parts["derivative"].set(text=derivative, color=theme.muted if state == "pending" else theme.ink)
            parts["outline"].set(
                facecolor=_fill(box.role, state, theme),
                edgecolor=theme.highlight if k in current else theme.ink if state == "finished" else theme.line,
                linewidth=self.scale * (3 if k in current else 1.6 if state == "finished" else 1),
                linestyle="--" if state in ("waiting", "pending", "collecting") or box.role == "constant" else "-",
            )
        for k, (points, (line, arrow)) in enumerate(zip(self.scene.edges, self.edges)):
            lit = k in frame.edges
            colour, layer = (theme.highlight, 2) if lit else (theme.line, 1)
            line.set(edgecolor=colour, linewidth=self.scale * (2.6 if lit else 1), zorder=layer)
            arrow.set(
                xy=_arrowhead(points[::-1] if lit and frame.reverse else points, 13 if lit else 8),
                facecolor=colour,
                zorder=layer,
            )
        self.title.set_text(frame.title)
        self._caption(frame.lines)
        return self.figure

    def _caption(self, lines: list[str]) -> None:
        """As large as fits, wrapping lines only once the type is small."""
        size = min(19 if len(lines) < 4 else 16, self.room / max([1, *(text_width(line, 1) for line in lines)]))
        if size < 13:
            size = 13 if sum(map(len, lines)) < 300 else 9
            lines = [
                part
                for line in lines
                for part in textwrap.wrap(line, int(self.room / size / 0.58), subsequent_indent="    ")
            ]
        self.caption.set(text="\n".join(lines), fontsize=size)


def _fill(role: str, state: str, theme: Theme) -> str:
    by_state = {"collecting": theme.collecting, "finished": theme.finished}
    by_role = {"input": theme.input, "parameter": theme.parameter}
    return by_state.get(state) or by_role.get(role, theme.paper)


def _arrowhead(points: list[tuple[float, float]], length: float) -> list[tuple[float, float]]:
    tip = complex(*points[-1])
    back = next((complex(*p) - tip for p in reversed(points) if p != points[-1]), -1)
    corners = [tip + length * back / abs(back) * turn for turn in (0, 1 + 0.42j, 1 - 0.42j)]
    return [(corner.real, corner.imag) for corner in corners]


def snug_height(scene: Scene) -> float:
    """A slide's height with no blank bands around a wide graph."""
    return min(HEIGHT, 170 + scene.height * min(1.6, (WIDTH - 40) / scene.width)) if scene.wide else HEIGHT


def poster(scene: Scene) -> bytes:
    """The last step, to stand in for the player wherever scripts cannot run."""
    return images.png(
        images.snapshot(Slide(scene, False, snug_height(scene)).at(len(scene.frames) - 2), dpi=72, colours=48)
    )


def still(scene: Scene, index: int, path: FilePath | None, dark: bool) -> images.Still:
    figure = Slide(scene, dark, snug_height(scene)).at(index)
    if path is not None:
        file = io.BytesIO()
        figure.savefig(file, format=format_of(path, ("png", "svg", "pdf")), dpi=144, facecolor=figure.get_facecolor())
        write_whole(path, file.getvalue())
    return images.Still(images.png(images.snapshot(figure, dpi=80)))


def show(scene: Scene, format: str, dark: bool, progress: bool) -> bytes:
    """Every frame, as a GIF or as the pages of a PDF."""
    if len(scene.frames) > MAX_SLIDES:
        raise ValueError(
            f"{len(scene.frames)} slides are past the limit of {MAX_SLIDES}. Use wrt=, or save as .html or .txt"
        )
    slide = Slide(scene, dark, snug_height(scene) if format == "gif" else HEIGHT)
    figures = map(slide.at, progress_bar(range(len(scene.frames)), "slides", progress))
    if format == "gif":
        return images.gif([images.snapshot(figure, dpi=90) for figure in figures], seconds=1.6)
    file = io.BytesIO()
    with PdfPages(file) as pages:
        for figure in figures:
            pages.savefig(figure, facecolor=figure.get_facecolor())
    return file.getvalue()
