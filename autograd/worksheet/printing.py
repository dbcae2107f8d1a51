"""A worksheet and its key on paper: black on white, and all vector art."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from functools import lru_cache, partial

from autograd._display import images
from autograd._display.equations import Term, typeset
from autograd._display.latex import UnicodeLatex
from autograd._display.notation import UnicodeNotation
from autograd._display.style import LIGHT
from autograd.stepping.canvas import Canvas, Painter, draw_edge, outline, painted_figures, pdf_of, segment
from autograd.stepping.export import pixels_of
from autograd.stepping.glyphs import piece_glyphs, text_width
from autograd.stepping.scene import FONT_SIZE, LINE_HEIGHT, Point
from autograd.worksheet import paper
from autograd.worksheet.content import SheetContent, SheetScene
from autograd.worksheet.document import BLACK, HEADING_HEIGHT, HEIGHT, TEXT_AREA, WIDTH, PdfDocument, Row, in_columns
from autograd.worksheet.problem import Quantity

MIN_SCALE, MAX_SCALE = 0.45, 0.85  # of the diagram. At scale 1 its text is 14 points high
TIGHT_SCALE = 0.56  # it shrinks this far to save a page


def pages_of(sheet: SheetContent, is_key: bool, title: str = "", student: str = "", version: str = "") -> list[Painter]:
    """With no `student`, the sheet has a line for a name. `title` takes the place of the sheet's own."""
    document, title = PdfDocument(), title or sheet.title
    document.heading(f"{title}: key" if is_key else title, 17)
    if student:
        document.paragraphs([f"Name: {student}", f"Version: {version}"], columns=3)
    elif not is_key:
        document.paragraphs([f"Name: {'_' * 44}"])
    document.paragraphs([] if is_key else sheet.task())
    built, scale = _diagram(sheet)
    for k, section in enumerate(paper.sections(sheet, is_key, built.slots)):
        rows = _rows(section, sheet.digits)
        if k == 2:
            paint, below = partial(_paint, sheet, built, is_key), HEADING_HEIGHT + sum(row.height for row in rows)
            document.drawing(paint, built.scene.width, built.scene.height, scale, min(scale, TIGHT_SCALE), below)
        if rows:
            document.heading(section.heading, keep=rows[0].height)
            document.rows(rows)
    return document.painters()


def _rows(section: paper.Section, digits: int) -> list[Row]:
    """Typesetting is slow, and is done once for all sheets. So a term that is full of one sheet's numbers is text."""
    lines = typeset(section.lines, digits, for_slides=False)
    lines = [[term._replace(latex="") if term.colour_name == "plain" else term for term in line] for line in lines]
    return in_columns(lines, section.columns, section.gap)


def _diagram(sheet: SheetContent) -> tuple[SheetScene, float]:
    """The diagram, and the scale at which it fits a page."""
    built = sheet.figure.on_paper(*TEXT_AREA)
    scale = min(MAX_SCALE, TEXT_AREA[0] / built.scene.width, (TEXT_AREA[1] - 12) / built.scene.height)
    if scale < MIN_SCALE and built.slots:
        raise ValueError("this diagram is too large to be filled in on one page. Use a smaller one, ask=, or .html")
    return built, scale


def pdf(pages: Iterable[Painter], width: float = WIDTH, height: float = HEIGHT) -> bytes:
    return pdf_of(painted_figures(pages, width, height, LIGHT.paper))


def figure_pdf(sheet: SheetContent, is_key: bool) -> tuple[bytes, Container[Quantity]]:
    """The diagram alone, as wide as a page's text, and the quantities that are in it."""
    built, scale = _diagram(sheet)
    paint = partial(_paint, sheet, built, is_key, ((TEXT_AREA[0] - scale * built.scene.width) / 2, 0), scale)
    return pdf([paint], TEXT_AREA[0], scale * built.scene.height), built.slots


def poster(sheet: SheetContent) -> bytes:
    """The diagram as a PNG, to show wherever scripts cannot run."""
    built = sheet.figure.on_paper(900, 500)
    scale = min(1, 900 / built.scene.width)
    paint = partial(_paint, sheet, built, False, (0, 0), scale)
    [figure] = painted_figures([paint], scale * built.scene.width, scale * built.scene.height, LIGHT.paper)
    return images.png(images.with_few_colours([pixels_of(figure, 72)], 8)[0])


def _paint(sheet: SheetContent, built: SheetScene, is_key: bool, corner: Point, scale: float, canvas: Canvas) -> None:
    """The diagram, with a line to write on for each question that it has a place for."""
    scene, picture, numeral = built.scene, built.scene.picture(), UnicodeNotation(sheet.digits).numeral
    slots = {built.slots[q.quantity]: q.answer for q in sheet.problem.questions if q.quantity in built.slots}
    blanks = {slot.cell: (slot.prefix, numeral(answer)) for slot, answer in slots.items()}
    canvas.set_view(corner, scale)
    for wire in picture.wires:
        draw_edge(canvas, wire.curve, BLACK, 0.8, 7)
    for k, x, y in picture.places:
        box = scene.boxes[k]
        if box.role != "caption":
            radius = 0 if box.role == "input" else 6
            canvas.shape(outline(x, y, box.width, box.height, radius), LIGHT.paper, BLACK, 0.8)
    # A caption that two layers share is one box, in two places.
    cells = [(k, cell, x, y) for box, x, y in picture.places for k, cell in enumerate(scene.cells) if cell.box == box]
    for k, cell, left, top in cells:
        text, answer = blanks.get(k, (cell.text, ""))
        terms, width = _terms(text)
        start = left + (5 if k in blanks else cell.x - width / 2)
        for term, x, size in terms:
            canvas.piece(term, start + x, top + cell.y, size, BLACK)
        if k in blanks:
            start, end = start + width, left + scene.boxes[cell.box].width - 5
            canvas.shape(segment(start, end, top + cell.y + LINE_HEIGHT / 10), None, BLACK, 0.4)
            if is_key:
                size = min(FONT_SIZE, (end - start) / text_width(answer, True))
                canvas.text(answer, start, top + cell.y, size, BLACK, bold=True)
    canvas.set_view()


@lru_cache(maxsize=1024)
def _terms(text: str) -> tuple[list[tuple[Term, float, float]], float]:
    """A box's text, with each name that has small letters typeset. Each has its x and size. Then comes the width."""
    terms, x = [], 0.0
    for k, part in enumerate(re.split(r"([^\W\d]+(?:⁽\w+⁾[₀-₉,]*|[₀-₉][₀-₉,]*))", text)):
        if part:
            term = Term(part, UnicodeLatex().word(part) if k % 2 else "")
            size = FONT_SIZE * (0.8 if "⁽" in part else 1)  # with letters above and below, it must still fit a line
            terms.append((term, x, size))
            x += size * piece_glyphs(term).width
    return terms, x
