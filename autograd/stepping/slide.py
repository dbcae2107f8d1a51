"""One frame of a scene as a 16:9 slide: the picture above, and the formulas below."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial

from autograd._display.style import Theme, blend
from autograd.stepping.canvas import Canvas, draw_edge, lines_of, outline
from autograd.stepping.glyphs import Placed, text_glyphs, wrap_equations
from autograd.stepping.scene import FONT_SIZE, ROUTE_COLOURS, ROUTE_WIDTH, Box, Frame, Picture, Rect, Scene, View

WIDTH, HEIGHT, PANEL_HEIGHT, SIDE_MARGIN = 960, 540, 150, 24  # points
MIN_SCALE, MAX_SCALE = 0.75, 1.6  # the minimum makes text 14 pixels high on a screen 1,280 wide
MIN_FONT_SIZE = FONT_SIZE * MIN_SCALE
MAX_THICK_EDGES = 4  # more highlighted edges than this are thinner, so that they stay apart
PICTURE_MARGINS = 12  # above and below it, together
TITLE_HEIGHT = 36
TEXT_WIDTH = WIDTH - 2 * SIDE_MARGIN


def fitted_height(scene: Scene, indices: Iterable[int]) -> float:
    """The height of a slide that just fits each of these frames, with no empty space above and below the picture."""
    needs = []
    for frame in (scene.frames[index] for index in indices):
        picture = next(iter(_own_pictures(frame)), None) or scene.picture()
        scale = max(MIN_SCALE, min(MAX_SCALE, (WIDTH - 16) / picture.width))
        panel = max(PANEL_HEIGHT, _panel_margins(frame) + _lay_out(frame, 17)[2])
        needs.append(panel + 30 + picture.height * scale)
    return 2 * round(min(HEIGHT, max(needs)) / 2)


def _own_pictures(frame: Frame) -> list[Picture]:
    return [view.picture for view in frame.views if view.picture]


def _panel_margins(frame: Frame) -> float:
    """The height of the panel's title, and of its legend or its bottom margin."""
    return TITLE_HEIGHT + (24 if frame.has_legend else 8)


def _lay_out(frame: Frame, size: float) -> tuple[Placed, float, float]:
    """A frame's terms in their places, and the width and the height that they take."""
    count, gap = frame.columns, 1.5 * size
    if not count:
        return wrap_equations(frame.lines, size, TEXT_WIDTH)
    room = TEXT_WIDTH - gap * (count - 1)
    widths = [max(wrap_equations([cell], size, room)[1] for cell in frame.lines[k::count]) + 1 for k in range(count)]
    if sum(widths) > room:  # then the cells wrap, but for those of the last column
        widths[:-1] = [width * (room - widths[-1]) / sum(widths[:-1]) for width in widths[:-1]]
    placed, top = [], 0.0
    for start in range(0, len(frame.lines), count):
        cells = [wrap_equations([cell], size, width + size / 3) for cell, width in zip(frame.lines[start:], widths)]
        placed += [(p, sum(widths[:k]) + gap * k + x, top + y) for k, cell in enumerate(cells) for p, x, y in cell[0]]
        top += max(height for _, _, height in cells)
    return placed, min(TEXT_WIDTH, sum(widths)), top


class SlidePainter:
    """Draws a scene's frames. Only the visible boxes and edges are drawn."""

    def __init__(self, scene: Scene, theme: Theme, height: float) -> None:
        self.scene, self.theme, self.height = scene, theme, height
        self.cells: list[list[int]] = [[] for _ in scene.boxes]
        for k, cell in enumerate(scene.cells):
            self.cells[cell.box].append(k)
        self.picture = scene.picture()

    def paint(self, index: int, canvas: Canvas) -> None:
        frame, past, theme = self.scene.frames[index], self.scene.frames[: index + 1], self.theme
        self.texts = dict(change for earlier in past for change in earlier.texts)
        self.states = dict(change for earlier in past for change in earlier.states)
        top, size, placed = self._panel(frame)
        if top > 80:
            self._picture(canvas, frame, Rect(8, 8, WIDTH - 16, top - PICTURE_MARGINS))
        canvas.set_view()
        canvas.text(frame.title, SIDE_MARGIN, top + 20, 15, theme.highlight, bold=True)
        self._write(canvas, placed, top + TITLE_HEIGHT, size)
        if frame.has_legend:
            self._write(canvas, wrap_equations(self.scene.key, 11, TEXT_WIDTH)[0], self.height - 19, 11)

    def _write(self, canvas: Canvas, placed: Placed, top: float, size: float) -> None:
        for piece, x, y in placed:  # a colour is one of the theme's, or a route's
            colour = getattr(self.theme, piece.colour_name or "ink", piece.colour_name)
            canvas.piece(piece, SIDE_MARGIN + x, top + y, size, colour)

    def _panel(self, frame: Frame) -> tuple[float, float, Placed]:
        """The top of the formula panel, its font size and its terms."""
        margins, lay_out = _panel_margins(frame), cache(partial(_lay_out, frame))
        for area, size in self._panel_sizes(frame):
            placed, width, height = lay_out(size)
            if margins + height <= area and width <= TEXT_WIDTH:
                break
        panel_height = max(min(PANEL_HEIGHT, area), margins + height)
        spare = (panel_height - margins - height) / 2
        return max(0, self.height - panel_height), size, [(p, x, y + spare) for p, x, y in placed]

    def _panel_sizes(self, frame: Frame) -> list[tuple[float, float]]:
        """The heights of the panel and the font sizes to try, best first.

        The font shrinks a little, and then the panel grows into the room that each of the frame's pictures leaves.
        """
        pictures = [picture for picture in _own_pictures(frame) if picture.width * MIN_SCALE <= WIDTH - 16]
        rooms = [self.height - PICTURE_MARGINS - 1 - picture.height * MIN_SCALE for picture in pictures]
        free = [self.height - PICTURE_MARGINS - 1 - p.height * min(1, (WIDTH - 16) / p.width) for p in pictures[:1]]
        usual = max([min([PANEL_HEIGHT, *rooms[:1]]), *free])
        tries: list[tuple[float, float]] = [(usual, size) for size in (21, 19, 17, 15)]
        tries += [(room, size) for room in rooms for size in (15, 14, 13)]
        tries += [(room, size) for room in rooms for size in (12, 11, MIN_FONT_SIZE)]
        return tries + [(self.height, size) for size in (14, 13, 12, 11, MIN_FONT_SIZE, *range(10, 3, -1))]

    def _picture(self, canvas: Canvas, frame: Frame, area: Rect) -> None:
        scene, theme = self.scene, self.theme
        view, scale = _choose_view(scene, frame, area)
        picture = view.picture or self.picture
        width, height = area.width / scale, area.height / scale
        left = _window_start(view.rect.x, view.rect.width, width, picture.width)
        top = _window_start(view.rect.y, view.rect.height, height, picture.height)
        visible = Rect(left, top, width, height)
        canvas.set_view((area.x - left * scale, area.y - top * scale), scale, area)
        current, moved = view.boxes, view.moved
        faded = 0.3 if view.routes else 1  # the edges, so that the routes stand out

        def opacity(mark: str) -> float:
            if moved:
                return 0.1
            return 0.3 if mark == "off_route" else 1

        boxes = [
            (k, (x, y), _original(scene, k) in current)
            for k, x, y in picture.places
            if visible.overlaps(Rect(x, y, scene.boxes[k].width, scene.boxes[k].height)) or k in current
        ]
        for bundle in picture.bundles:
            colour, width, share = (theme.highlight, 1.2, 0.7) if bundle.mark == "route" else (theme.line, 1, 0.5)
            colour = blend(theme.paper, colour, faded * share * opacity(bundle.mark))
            canvas.shape(lines_of(bundle), None, colour, width)
        for wire in picture.wires:
            if not moved and visible.overlaps(_extent(tuple(wire.curve))):
                colour, width = (theme.highlight, 1.8) if wire.mark == "route" else (theme.line, 1)
                draw_edge(canvas, wire.curve, blend(theme.paper, colour, faded * opacity(wire.mark)), width, 7)
        for k, corner, is_current in boxes:
            if moved and not is_current:
                self._box(canvas, frame, k, corner, opacity(""), with_text=False)
        _highlight(canvas, view, theme.local, frame.reverse)
        for k, corner, is_current in boxes:
            if is_current:
                self._box(canvas, frame, k, moved[1:] if moved and moved[0] == k else corner, 1, is_current=True)
            elif not moved:
                self._box(canvas, frame, k, corner, opacity(scene.boxes[_original(scene, k)].mark))
        for tag in view.tags:
            canvas.shape(outline(*tag.rect, 4), theme.paper)
            canvas.text(tag.text, tag.rect.x, tag.y, FONT_SIZE, theme.local, bold=True)

    def _box(
        self, canvas: Canvas, frame: Frame, k: int, corner: Sequence[float], opacity: float,
        is_current: bool = False, with_text: bool = True,
    ) -> None:  # fmt: skip
        theme, box, original = self.theme, self.scene.boxes[k], _original(self.scene, k)
        state, radius = self.states.get(original, "waiting"), 0.0 if box.role == "input" else 7.0
        if box.is_circle:
            radius = box.width / 2
        if box.role != "caption":
            if self.scene.boxes[original].mark == "chosen":
                line, line_width = theme.highlight, 3.0
            elif is_current:
                line, line_width = theme.ink, 2.4
            else:
                line, line_width = theme.ink if state == "finished" else theme.line, 1.0
            canvas.shape(
                outline(corner[0], corner[1], box.width, box.height, radius),
                blend(theme.paper, _fill(box, state, theme), opacity),
                blend(theme.paper, line, opacity),
                line_width,
                dashed=state in ("waiting", "pending", "collecting"),
            )
        if not with_text:
            return
        colour_names = dict(frame.colour_names) if is_current else {}
        for index in self.cells[k]:
            cell = self.scene.cells[index]
            c = index if cell.copy_of is None else cell.copy_of
            if words := self.texts.get(c, cell.text):
                is_muted = state == "waiting" or (state == "pending" and not cell.bold)
                colour = getattr(theme, colour_names.get(c, "muted" if is_muted else "ink"))
                bold = cell.bold or c in colour_names
                x = corner[0] + cell.x - FONT_SIZE * text_glyphs(words, bold).width / 2
                canvas.text(words, x, corner[1] + cell.y, FONT_SIZE, blend(theme.paper, colour, opacity), bold)


def _choose_view(scene: Scene, frame: Frame, area: Rect) -> tuple[View, float]:
    """Choose the view and the scale: the whole picture if it is readable, or else the largest view that is."""

    def fit(part: Picture | Scene | Rect) -> float:
        return min(area.width / part.width, area.height / part.height, MAX_SCALE)

    def scale(view: View) -> float:
        whole = fit(view.picture or scene)
        return whole if whole >= MIN_SCALE or view.picture or view.routes else min(MIN_SCALE, fit(view.rect))

    # Of equals, max takes the first: so this is the first readable view, or else the nearest to readable.
    views = frame.views or [View(Rect(0, 0, scene.width, scene.height), [], [])]
    view = max(views, key=lambda view: min(MIN_SCALE, scale(view)))
    return view, scale(view)


def _window_start(start: float, length: float, window: float, size: float) -> float:
    """Where a window on a picture of this size begins, to show a part of it. If the whole fits, that is centred."""
    wanted = (size - window) / 2 if size < window else max(0, min(size - window, start + (length - window) / 2))
    return max(start + length - window, min(start, wanted))


def _highlight(canvas: Canvas, view: View, colour: str, reverse: bool) -> None:
    """Draw a view's routes side by side, or else the edges of its step."""
    for k, (route, own_colour) in enumerate(zip(view.routes, ROUTE_COLOURS)):
        shift = ROUTE_WIDTH * (k - (len(view.routes) - 1) / 2)
        for curve in route:
            draw_edge(canvas, [(x, y + shift) for x, y in curve], own_colour, ROUTE_WIDTH, 0)
    if not view.routes:
        for bundle in view.bundles:
            canvas.shape(lines_of(bundle), None, colour, 1.6)
        width, head = (3.2, 13) if len(view.curves) <= MAX_THICK_EDGES else (2, 10)
        for curve in view.curves:
            draw_edge(canvas, curve, colour, width, head, reverse)


def _original(scene: Scene, k: int) -> int:
    """The box that box k stands for, which may be itself."""
    original = scene.boxes[k].copy_of
    return k if original is None else original


def _fill(box: Box, state: str, theme: Theme) -> str:
    if state == "collecting":
        return theme.collecting
    if box.role != "operation":
        return str(getattr(theme, box.role))
    return theme.finished if state == "finished" else theme.paper


@lru_cache(maxsize=4096)
def _extent(curve: tuple[tuple[float, float], ...]) -> Rect:
    return Rect.around(Rect(x, y, 0, 0) for x, y in curve)
