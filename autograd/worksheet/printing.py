"""A worksheet and its key on paper: black on white, and all vector art."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from autograd._display import images
from autograd._display.equations import joined, prose
from autograd._display.notation import UnicodeNotation
from autograd._display.style import PRINT
from autograd.stepping import shapes
from autograd.stepping.canvas import Canvas, Painter, painted_figures, pdf_of, text_width
from autograd.stepping.export import pixels_of
from autograd.stepping.scene import FONT_SIZE, LINE_HEIGHT
from autograd.worksheet.content import GOOD_SCALE, SheetContent, SheetScene
from autograd.worksheet.document import BLACK, HEIGHT, TEXT_AREA, WIDTH, PdfDocument
from autograd.worksheet.problem import Question

MIN_SCALE, MAX_SCALE = 0.48, 0.85  # of the diagram. At scale 1 its text is 14 points high


def pages_of(sheet: SheetContent, is_key: bool, title: str = "", student: str = "", version: str = "") -> list[Painter]:
    """With no `student`, the sheet has a line for a name. `title` takes the place of the sheet's own."""
    document, title = PdfDocument(), title or sheet.title
    document.heading(f"{title}: key" if is_key else title, 17)
    if student:
        document.lines([prose(f"Name: {student}"), prose(f"Version: {version}")])
    elif not is_key:
        document.lines([prose(f"Name: {'_' * 44}")])
    for paragraph in [] if is_key else sheet.task():
        document.lines([prose(paragraph)])
    document.heading("Formulas")
    document.equations(sheet.figure.formulas())
    document.heading("Given")
    built = sheet.figure.on_paper(*TEXT_AREA)
    unplaced = [quantity for quantity in sheet.problem.given if quantity not in built.slots]
    document.equations(sheet.figure.given() + sheet.problem.given_results(unplaced))

    scene, numeral = built.scene, UnicodeNotation(sheet.digits).numeral
    scale = min(MAX_SCALE, TEXT_AREA[0] / scene.width, (TEXT_AREA[1] - 12) / scene.height)
    if scale < MIN_SCALE:
        raise ValueError("this diagram is too large to be filled in on one page. Use a smaller one, or save .html")
    written = {question: numeral(question.answer) if is_key else "" for question in sheet.questions}
    blanks = [(f"{q.name} =", text) for q, text in written.items() if q.quantity not in built.slots]
    paint = partial(_paint, built, written)
    document.drawing(paint, scene.width, scene.height, scale, min(scale, GOOD_SCALE), len(blanks))
    document.blanks(blanks)
    if is_key:
        document.heading("Working")
        for solution in sheet.solutions():
            [worked] = solution.worked(UnicodeNotation(sheet.digits))
            document.equation(joined(worked))
    return document.painters()


def pdf(pages: Iterable[Painter]) -> bytes:
    return pdf_of(painted_figures(pages, WIDTH, HEIGHT, PRINT.paper))


def poster(sheet: SheetContent) -> bytes:
    """The diagram as a PNG, to show wherever scripts cannot run."""
    built = sheet.figure.on_paper(900, 500)
    scale = min(1, 900 / built.scene.width)

    def paint(canvas: Canvas) -> None:
        canvas.set_view((0, 0), scale)
        _paint(built, dict.fromkeys(sheet.questions, ""), canvas)

    [figure] = painted_figures([paint], scale * built.scene.width, scale * built.scene.height, PRINT.paper)
    return images.png(images.with_few_colours([pixels_of(figure, 72)], 8)[0])


def _paint(built: SheetScene, written: dict[Question, str], canvas: Canvas) -> None:
    """The diagram, with a line to write on for each question, and what is written there."""
    scene, picture = built.scene, built.scene.picture()
    slots = {built.slots[q.quantity]: text for q, text in written.items() if q.quantity in built.slots}
    blanks = {slot.cell: (slot.prefix, text) for slot, text in slots.items()}
    corners = {k: (x, y) for k, x, y in picture.places}
    for wire in picture.wires:
        shapes.draw_edge(canvas, wire.curve, BLACK, 0.8, 7)
    for k, (x, y) in corners.items():
        box = scene.boxes[k]
        if box.role != "caption":
            radius = 0 if box.role == "input" else 6
            canvas.shape(shapes.outline(x, y, box.width, box.height, radius), PRINT.paper, BLACK, 0.8)
    for k, cell in enumerate(scene.cells):
        if cell.box not in corners or not cell.text:
            continue
        left, top = corners[cell.box]
        if k in blanks:
            prefix, text = blanks[k]
            canvas.text(prefix.rstrip(), left + 5, top + cell.y, FONT_SIZE, BLACK)
            start, end = left + 5 + FONT_SIZE * text_width(prefix), left + scene.boxes[cell.box].width - 5
            canvas.shape(shapes.segment(start, end, top + cell.y + LINE_HEIGHT / 10), None, BLACK, 0.4)
            if text:
                size = min(FONT_SIZE, (end - start) / text_width(text, True))
                canvas.text(text, start, top + cell.y, size, BLACK, bold=True)
        else:
            half = FONT_SIZE * text_width(cell.text, cell.bold) / 2
            canvas.text(cell.text, left + cell.x - half, top + cell.y, FONT_SIZE, BLACK, cell.bold)
