"""A worksheet on screen: the player, with a frame for each question and a box in which to type the answer."""

from __future__ import annotations

import base64
import gzip
import json
import unicodedata
from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from autograd._display import html_page
from autograd._display.equations import joined, mathml, prose, typeset
from autograd._display.latex import UnicodeLatex
from autograd._display.notation import UnicodeNotation
from autograd._graph import expressions
from autograd.stepping import player
from autograd.stepping.scene import Frame
from autograd.worksheet import answers, formulas, paper
from autograd.worksheet.checking import TRANSPOSED, TRANSPOSED_ADVICE, UNREADABLE
from autograd.worksheet.content import SheetContent, SheetScene
from autograd.worksheet.diagnosis import NO_SLIP, told
from autograd.worksheet.problem import GRADIENT, UPDATE, Question
from autograd.worksheet.questions import MatrixQuestion
from autograd.worksheet.solutions import Solution


def question_scene(sheet: SheetContent, solutions: list[list[Solution]]) -> SheetScene:
    """A first frame with the task, a frame for each question, and a last frame. Nothing in it depends on an answer.

    The first of its details is an exam's problem, which stays in view.
    """
    built, is_exam = sheet.figure.on_screen(), sheet.problem.is_exam
    scene, statement = built.scene, typeset(sheet.figure.statement, sheet.digits)
    given = typeset(sheet.figure.given, sheet.digits, for_slides=False) if is_exam else []
    scene.details.append(Frame("", statement + given if is_exam else []))
    lines = [*map(prose, sheet.task()), *([] if is_exam else statement)]
    start = Frame(sheet.title, lines, states=[(k, "computed") for k in range(len(scene.boxes))])
    if scene.overviews:
        scene.set_views(start, [])
    scene.frames.append(start)
    for k, (question, own) in enumerate(zip(sheet.questions, solutions), 1):
        quantity = question.entries[0].quantity
        [asked] = typeset(lambda n: [[sheet.symbol(n, question), "=", "?"]], sheet.digits)  # noqa: B023 (runs at once)
        frame = Frame(
            f"Question {k} of {len(sheet.questions)}", [[term._replace(colour_name="local") for term in asked]]
        )
        frame.views, frame.reverse = start.views, quantity.kind == GRADIENT
        if not is_exam:
            context = sheet.problem.rate if quantity.kind == UPDATE else partial(sheet.figure.context, quantity)
            frame.lines += typeset(context, sheet.digits)
            frame.colour_names = [(built.slots[quantity].cell, "local")]
            built.focus(frame, quantity, [q for q in sheet.problem.names if q in own[-1].working.uses])
        scene.frames.append(frame)
    scene.frames.append(Frame("Done", [], views=start.views))
    return built


def _questions(sheet: SheetContent, built: SheetScene) -> dict[str, Any]:
    """What the form needs to ask a sheet's questions. For formulas, that is the names that each may use."""
    key, questions = sheet.checker.formulas, []
    named = list(key.patterns) if key else []
    for k, question in enumerate(sheet.questions, 1):
        about: dict[str, Any] = {"name": question.name, "entries": [_place(built, x, k) for x in question.entries]}
        if isinstance(question, MatrixQuestion):
            about["columns"] = question.shape[1]
        elif key:
            about["usable"] = list(map(named.index, key.usable(question.quantity)))
        questions.append(about)
    symbol, text, latex = sheet.problem.symbol, UnicodeNotation(), UnicodeLatex()
    names = [
        {"pattern": key.patterns[q], "text": symbol(text, q), "html": mathml(symbol(latex, q))} for q in named if key
    ]
    return {"questions": questions, "names": names, "isExam": sheet.problem.is_exam}


def practice_page(sheet: SheetContent) -> str:
    """A complete page that checks each answer. It has every reply ready, and only looks one up."""
    solutions, n, key = sheet.solutions(), UnicodeNotation(sheet.digits), sheet.checker.formulas
    built = question_scene(sheet, solutions)
    part, tables = _questions(sheet, built), {} if key else sheet.checker.replies()
    said: dict[tuple[Any, str], int] = {}  # each reply's slips and advice, which many replies share

    for question, about, own, next_frame in zip(sheet.questions, part["questions"], solutions, built.scene.frames[2:]):
        for write in (partial(paper.rules, own), partial(paper.worked, own)):  # the two hints
            built.scene.details.append(Frame("", typeset(write, sheet.digits)))
        about["answer"] = joined(paper.answer(sheet, question, n))
        about["skills"] = [skill for entry in question.entries for skill in sheet.checker.skill_names(entry.quantity)]
        for entry, place in zip(question.entries, about["entries"]):
            if "cell" in place:
                next_frame.texts.append((place["cell"], place["prefix"] + n.numeral(entry.answer)))
            if key:
                place["start"] = key.start(entry.quantity).tolist()
                replies: list[Any] = [(key.values[entry.quantity].tolist(), (None, ""))]
                replies += [(values, told(slips)) for values, slips in key.slips(entry.quantity)]
            else:
                replies = [(list(reply[:3]), reply[3:]) for reply in tables[entry.name]]
            place["replies"] = [(said.setdefault(words, len(said)), test) for test, words in replies]
    if key:
        for name, quantity in zip(part["names"], key.patterns):
            name["values"] = key.values[quantity].tolist()
    data: dict[str, Any] = {"id": sheet.fingerprint, "parts": [part], "skills": list(sheet.checker.weights)}
    data |= {"noSlip": NO_SLIP, "onlyANumber": formulas.ONLY_A_NUMBER, "transposed": ([TRANSPOSED], TRANSPOSED_ADVICE)}
    data |= {"said": list(said), "tiny": formulas.TINY, "rough": formulas.ROUGH, "rounded": formulas.ROUNDED}
    data["close"] = formulas.ROUGH if key and key.has_rounded else formulas.CLOSE
    return _page(_with_sheet(player.payload(built.scene), sheet.title, data), "practice.js")


def hand_in_data(sheets: Sequence[SheetContent], title: str, about: dict[str, Any]) -> dict[str, Any]:
    """What a page needs for one student's marked work. It has no answers, and no name. `about` describes the CSV."""
    scenes, parts = [], []
    for k, sheet in enumerate(sheets, 1):
        built = question_scene(sheet, sheet.solutions())
        built.scene.frames[0].title = numbered_title(title, k, len(sheets))
        scenes.append(player.payload(built.scene))
        parts.append(_questions(sheet, built))
    return _with_sheet(scenes[0], title, about | {"parts": parts, "otherScenes": scenes[1:]})


def numbered_title(title: str, k: int, count: int) -> str:
    return f"{title}, sheet {k} of {count}" if count > 1 else title


def hand_in_page(data: dict[str, Any], student: str) -> str:
    return _page(data | {"sheet": data["sheet"] | {"student": student}}, "hand_in.js")


class ClassPage:
    """One page for everyone, which finds a student's sheets by a hash of the name.

    Sheets differ in little but their numbers, so each student has only their differences from the first.
    """

    def __init__(self, title: str) -> None:
        self.title = title
        self._first: dict[str, Any] = {}
        self._students: dict[str, str] = {}

    def add(self, student: str, data: dict[str, Any]) -> None:
        self._first = self._first or data
        text = json.dumps(_difference(data, self._first), ensure_ascii=False, separators=(",", ":"))
        self._students[_code_of(self.title, student)] = base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()

    def html(self) -> str:
        data = {"title": self.title, "first": self._first, "students": dict(sorted(self._students.items()))}
        return _page(data, "hand_in.js", _read("choose_student.js"))


def _difference(data: Any, base: Any) -> Any:
    """A dict of the parts that differ or, if the two do not have the same parts, the data itself in a list.

    >>> _difference({"a": [1, 2], "b": 3}, {"a": [1, 5], "b": 3})
    {'a': {1: [2]}}
    """
    parts, base_parts = (dict(enumerate(x)) if isinstance(x, list | tuple) else x for x in (data, base))
    if isinstance(parts, dict) and type(data) is type(base) and parts.keys() == base_parts.keys():
        return {key: _difference(part, base_parts[key]) for key, part in parts.items() if part != base_parts[key]}
    return [data]


def _code_of(title: str, student: str) -> str:
    """The 64-bit FNV-1a hash. A page can use a browser's own hashes only if it is served securely."""
    words = unicodedata.normalize("NFKC", student).lower().replace("’", "'").split()  # a phone types ’ for '
    plain, code = " ".join(words), 0xCBF29CE484222325
    for byte in f"{title}\n{plain}".encode("utf-8", "replace"):
        code = (code ^ byte) * 0x100000001B3 % 2**64
    return f"{code:x}"


def _place(built: SheetScene, entry: Question, frame: int) -> dict[str, Any]:
    """Where a typed answer is shown, if anywhere. A new weight takes the old one's place, so it waits until later."""
    if entry.quantity not in built.slots:
        return {"name": entry.name}
    slot, first_frame = built.slots[entry.quantity], frame + 1 if entry.quantity.kind == UPDATE else 0
    return {"name": entry.name, "cell": slot.cell, "prefix": slot.prefix, "firstFrame": first_frame}


def _with_sheet(payload: dict[str, Any], title: str, data: dict[str, Any]) -> dict[str, Any]:
    """The player's data, with what a mode's script finds in `scene.sheet`."""
    grammar = expressions.GRAMMAR | {"patterns": expressions.PATTERNS | answers.PATTERNS}
    return payload | {"sheet": data | {"title": title, "grammar": grammar, "unreadable": UNREADABLE}}


def _page(data: dict[str, Any], mode: str, first_script: str = "") -> str:
    """The player's page with the answer form, and a mode's script."""
    scripts = "".join(map(_read, ["expressions.js", "form.js", mode]))
    return player.page_with(data, False, _read("form.css"), (first_script, scripts))


@cache
def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def embedded(sheet: SheetContent, poster: bytes) -> str:
    """The page in an iframe, for a notebook. `poster` is a PNG to show where the iframe is removed."""
    alt_text = "The worksheet. Trust the notebook, or run the cell, to type in your answers."
    return html_page.embedded(practice_page(sheet), "A worksheet", 640, poster, alt_text, "tall-if-narrow", stores=True)
