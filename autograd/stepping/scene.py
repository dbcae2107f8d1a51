"""A scene is a picture and a list of frames that change it. The player and the slides both draw scenes.

Lengths are in points, and y runs downwards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograd._display.console import progress_bar
from autograd._display.equations import Term, prose
from autograd._display.notation import Notation
from autograd._display.style import rough_width
from autograd.stepping.steps import Paths

FONT_SIZE = 14
LINE_HEIGHT = 19  # the height of a line of text
MARGIN = 6
MANY_FRAMES = 200  # fewer are drawn so quickly that loading a progress bar would be a large part of the time
ROUTE_COLOURS = "#3a9ad9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8a6fe0"  # clear on light and dark
ROUTE_WIDTH = 2.6  # of the line of one route, among those that share an edge

Point = tuple[float, float]
Curve = list[Point]  # the control points of joined cubic Bézier curves, and then the tip of the arrow


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @staticmethod
    def around(rects: Iterable[Rect]) -> Rect:
        """The smallest rectangle that holds all of these."""
        lefts, tops, rights, bottoms = zip(*((r.x, r.y, r.x + r.width, r.y + r.height) for r in rects))
        return Rect(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))

    def overlaps(self, other: Rect) -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height


class Tag(NamedTuple):
    """A factor that is written on an edge. (x, y) is the middle of its baseline."""

    x: float
    y: float
    text: str

    @property
    def rect(self) -> Rect:
        width = width_of([self.text], bold=True)
        return Rect(self.x - width / 2, self.y - FONT_SIZE, width, FONT_SIZE + 4)


@dataclass
class Box:
    role: str  # "input", "parameter", "operation" or "caption"
    width: float
    height: float
    x: float = 0  # the top left corner
    y: float = 0
    mark: str = ""  # "chosen" for the node of wrt=, and "off_route" for one that is not on its routes
    opens: int | None = None  # the index in Scene.details of the frame that a click on this box shows
    is_circle: bool = False
    copy_of: int | None = None  # a box that this one stands for. It shares that box's state, mark and click

    @property
    def rect(self) -> Rect:
        return Rect(self.x, self.y, self.width, self.height)


@dataclass
class BoxText:
    """A line of text in a box. (x, y) is the middle of its baseline, measured from the box's corner."""

    box: int
    x: float
    y: float
    text: str = ""
    bold: bool = False
    copy_of: int | None = None  # a cell whose text and colour this one shows


@dataclass
class Arrow:
    curve: Curve
    mark: str = ""  # "route" or "off_route", with wrt=


class Bundle(NamedTuple):
    """A straight line from each of `starts` to each of `ends`."""

    starts: tuple[Point, ...]
    ends: tuple[Point, ...]
    mark: str = ""  # as for an Arrow, or "current"


Place = tuple[int, float, float]  # a box, and where its top left corner goes


@dataclass(eq=False)
class Picture:
    """Some of a scene's boxes, each in a place, and the edges between them."""

    width: float
    height: float
    groups: list[tuple[Place, ...]]  # in groups, so that a web page stores once what many pictures share
    wires: list[Arrow] = field(default_factory=list)
    bundles: list[Bundle] = field(default_factory=list)

    @property
    def places(self) -> list[Place]:
        return [place for group in self.groups for place in group]


@dataclass
class View:
    """One way to show a frame: the area that must be visible, and the boxes and edges to highlight."""

    rect: Rect
    boxes: list[int]
    curves: list[Curve]
    tags: list[Tag] = field(default_factory=list)
    moved: tuple[int, float, float] | None = None  # a box that is moved nearer, and its new x and y
    picture: Picture | None = None  # one that is shown whole, in place of a part of the scene's own
    bundles: list[Bundle] = field(default_factory=list)  # more edges to highlight
    routes: list[list[Curve]] = field(default_factory=list)  # drawn side by side, in ROUTE_COLOURS


@dataclass
class Frame:
    """One step of the animation: its title, its equations, and what it changes in the picture."""

    title: str
    lines: list[list[Term]]
    # `texts` and `states` stay in effect until a later frame changes them. A box is "waiting" until its value is
    # "computed". Its derivative is then "pending", "collecting" (partly added up), and at last "finished".
    texts: list[tuple[int, str]] = field(default_factory=list)
    states: list[tuple[int, str]] = field(default_factory=list)
    colour_names: list[tuple[int, str]] = field(default_factory=list)  # pairs of an index in Scene.cells and a colour
    views: list[View] = field(default_factory=list)  # largest first; if empty, the whole picture is shown
    columns: int = 0  # if not 0, the lines are the cells of a table with this many columns, row by row
    reverse: bool = False  # whether the highlighted arrows point backwards
    has_legend: bool = False  # whether to show the legend of colours


@dataclass
class Scene:
    key: list[list[Term]]
    boxes: list[Box] = field(default_factory=list)
    cells: list[BoxText] = field(default_factory=list)
    wires: list[Arrow] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    details: list[Frame] = field(default_factory=list)  # frames that are shown when a box is clicked
    first_step: int = 0  # the frame of steps[0]
    width: float = 0
    height: float = 0
    # A graph has one picture, and views of its parts. A network has a picture in each view, so that none is cropped.
    overviews: list[Picture] = field(default_factory=list)  # a network's pictures between steps, largest first
    # Most of the work on a network's scene is in its views, and a slide needs only its own. So they can be put off.
    put_off: list[tuple[Frame | None, Callable[[], object]]] = field(default_factory=list)  # each with its frame

    def finish(self, only: Sequence[Frame] = (), progress: bool = False) -> Scene:
        """Do the work that was put off: all of it, or that for some frames. `progress` shows a bar if that is slow."""
        for frame, work in self.put_off:
            if not only and frame is None:  # this work adds more frames to the list, so it goes first
                work()
        wanted = {id(frame) for frame in only or self.frames + self.details}
        jobs = [work for frame, work in self.put_off if id(frame) in wanted]
        for work in progress_bar(jobs, "steps", progress and len(jobs) > MANY_FRAMES):
            work()
        self.put_off = [(frame, work) for frame, work in self.put_off if only and id(frame) not in wanted]
        return self

    def picture(self) -> Picture:
        """The picture for a view that has none of its own."""
        if self.overviews:
            return self.overviews[0]
        places = tuple((k, box.x, box.y) for k, box in enumerate(self.boxes))
        return Picture(self.width, self.height, [places], self.wires)

    def add_box(self, box: Box, lines: Sequence[tuple[str, bool]]) -> tuple[int, list[int]]:
        """Add a box with centred lines of (text, bold). Returns its index, and the indices of its lines."""
        self.boxes.append(box)
        top = (box.height - LINE_HEIGHT * len(lines)) / 2 + LINE_HEIGHT - 4.5
        first = len(self.cells)
        self.cells += [
            BoxText(len(self.boxes) - 1, box.width / 2, top + LINE_HEIGHT * k, *line) for k, line in enumerate(lines)
        ]
        return len(self.boxes) - 1, list(range(first, len(self.cells)))

    def set_views(
        self, frame: Frame, near: Sequence[int], far: Sequence[int] = (), wires: Sequence[int] = (), tag: str = ""
    ) -> Frame:
        """Set a frame's views. The step is about the `near` boxes, and `wires` lead to them from the `far` boxes.

        A small screen may not fit all of them at a readable size, so there is a second view. If there is one far box,
        that view moves it next to the near ones. Otherwise it shows only the near ones.
        """
        if self.overviews:
            frame.views = [View(Rect(0, 0, p.width, p.height), list(near), [], picture=p) for p in self.overviews]
            return frame
        near, far = list(dict.fromkeys(near)), [k for k in dict.fromkeys(far) if k not in near]
        curves, rects = [self.wires[k].curve for k in wires], [self.boxes[k].rect for k in near]
        tags = [tag_on(curves[0], tag)] if tag else []
        frame.views = [_view(rects + [self.boxes[k].rect for k in far], near + far, curves, tags)]
        if len(far) == 1:
            source, target = self.boxes[far[0]], self.boxes[near[0]]
            x, y = target.x, Rect.around(rects).y - source.height - 44
            starts = [(x + 14 * k, y + source.height) for k in range(1, len(curves) + 1)]
            straight_edges = [[start, start, *[(start[0], target.y)] * 3] for start in starts]
            tags = [Tag(round(x + width_of([tag], bold=True) / 2 + 24, 1), y + source.height + 27, tag)] if tag else []
            frame.views.append(_view([*rects, source.rect._replace(x=x, y=y)], near + far, straight_edges, tags))
            frame.views[1].moved = (far[0], x, y)
        elif far:
            frame.views.append(_view(rects, near, [], []))
        return frame


def key(mode: str, local: list[Term], total: str) -> list[list[Term]]:
    """The legend for the three colours of a step."""
    carried = "gradient that arrives" if mode == "backward" else "derivative so far"
    return [prose(f"■ {carried}", "carried"), local, prose(f"■ {total}", "total")]


def routes_frame(paths: Paths, start: str, notation: Notation) -> Frame:
    """The table of a derivative's routes, each marked with its colour in the picture. `start` is for the title."""
    header, *rows, total = paths.rows(notation)
    cells = [prose(words, "muted") for [words] in header]
    cells += [[Term(text, "") for text in cell] for row in rows for cell in row]
    cells += [[Term(text, "", "total") for text in cell] for cell in total]
    for cell, colour in zip(cells[3::3], ROUTE_COLOURS[: len(paths)]):
        cell.insert(0, Term("■", "", colour))
    return Frame(f"The routes from {start} to {paths.ends[1]}", cells, columns=3)


def width_of(texts: Iterable[str], bold: bool = False) -> float:
    return max((rough_width(text, FONT_SIZE, bold) for text in texts), default=0)


def _view(rects: list[Rect], boxes: list[int], curves: list[Curve], tags: list[Tag]) -> View:
    points = [Rect(x, y, 0, 0) for curve in curves for x, y in curve]
    x, y, width, height = Rect.around([*rects, *points, *(tag.rect for tag in tags)])
    sides = x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN
    return View(Rect(*(round(side, 1) for side in sides)), boxes, curves, tags)


def tag_on(curve: Curve, text: str) -> Tag:
    """A tag just above the middle of a curve."""
    k = (len(curve) - 2) // 6 * 3
    x, y = (sum(weight * point[axis] for weight, point in zip((1, 3, 3, 1), curve[k:])) / 8 for axis in (0, 1))
    return Tag(round(x + 4, 1), round(y - 7, 1), text)


def apart(tags: Iterable[Tag]) -> list[Tag]:
    """A tag that would cover another goes below its edge or, if that is taken too, is left out."""
    placed: list[Tag] = []
    for tag in sorted(tags, key=lambda tag: tag.y):
        places = tag, tag._replace(y=tag.y + 25)
        placed += [place for place in places if not any(place.rect.overlaps(other.rect) for other in placed)][:1]
    return placed
