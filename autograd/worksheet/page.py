"""A worksheet on screen: the player, with a frame for each question and a box in which to type the answer."""

from __future__ import annotations

import base64
import gzip
import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from autograd._display import html_page
from autograd._display.equations import Term, prose, typeset
from autograd._display.notation import UnicodeNotation
from autograd.stepping import player
from autograd.stepping.scene import Frame
from autograd.worksheet import answers
from autograd.worksheet.checking import UNREADABLE
from autograd.worksheet.content import SheetContent, SheetScene
from autograd.worksheet.diagnosis import NO_SLIP
from autograd.worksheet.problem import GRADIENT, UPDATE, Question
from autograd.worksheet.working import Solution, symbol


def question_scene(sheet: SheetContent, solutions: list[Solution]) -> SheetScene:
    """A first frame with the task, a frame for each question, and a last frame. Nothing in it depends on an answer."""
    built, figure = sheet.figure.on_screen(), sheet.figure
    scene = built.scene
    lines = [prose(words) for words in (*sheet.task(), *figure.formulas())]
    start = Frame(sheet.title, lines, states=[(k, "computed") for k in range(len(scene.boxes))])
    built.focus(start, None, ())
    scene.frames.append(start)
    for k, (question, solution) in enumerate(zip(sheet.questions, solutions), 1):
        quantity = question.quantity
        lines = [_ask(sheet, question), *map(prose, figure.context(quantity))]
        frame = Frame(f"Question {k} of {len(sheet.questions)}", lines, reverse=quantity.kind == GRADIENT)
        frame.colour_names = [(built.slots[quantity].cell, "local")]
        built.focus(frame, quantity, solution.working.uses)
        scene.frames.append(frame)
    end = Frame("Done", [])
    built.focus(end, None, ())
    scene.frames.append(end)
    return built


def _ask(sheet: SheetContent, question: Question) -> list[Term]:
    [name] = typeset(lambda n: [[symbol(n, sheet.problem, question.quantity), "=", "?"]], sheet.digits)
    return [term._replace(colour_name="local") for term in name]


def practice_page(sheet: SheetContent) -> str:
    """A complete page that checks each answer. It has every reply ready, and only looks one up."""
    solutions, notation, questions = sheet.solutions(), UnicodeNotation(sheet.digits), []
    built = question_scene(sheet, solutions)
    for question, solution, next_frame in zip(sheet.questions, solutions, built.scene.frames[2:]):
        slot = built.slots[question.quantity]
        next_frame.texts.append((slot.cell, slot.prefix + notation.numeral(question.answer)))
        for write in (solution.rule, solution.worked):  # the two hints
            built.scene.details.append(Frame("", typeset(write, sheet.digits)))
        skills, replies = sheet.checker.skill_names(question.quantity), sheet.checker.replies(question)
        questions.append({"name": question.name, "skills": skills, "replies": replies})
    data = {"id": sheet.fingerprint, "questions": questions, "skills": list(sheet.checker.weights), "noSlip": NO_SLIP}
    return _page(_with_sheet(player.payload(built.scene), sheet.title, data), "practice.js")


def hand_in_data(sheets: Sequence[SheetContent], title: str, about: dict[str, Any]) -> dict[str, Any]:
    """What a page needs for one student's marked work. It has no answers, and no name. `about` describes the CSV."""
    scenes, questions = [], []
    for k, sheet in enumerate(sheets, 1):
        built = question_scene(sheet, sheet.solutions())
        built.scene.frames[0].title = numbered_title(title, k, len(sheets))
        scenes.append(player.payload(built.scene))
        questions.append([_place(built, question, k) for k, question in enumerate(sheet.questions, 1)])
    return _with_sheet(scenes[0], title, about | {"questions": questions, "otherScenes": scenes[1:]})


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


def _place(built: SheetScene, question: Question, frame: int) -> dict[str, Any]:
    """Where a typed answer is shown. A new weight takes the old one's place, so it waits until after its question."""
    slot, first_frame = built.slots[question.quantity], frame + 1 if question.quantity.kind == UPDATE else 0
    return {"name": question.name, "cell": slot.cell, "prefix": slot.prefix, "firstFrame": first_frame}


def _with_sheet(payload: dict[str, Any], title: str, data: dict[str, Any]) -> dict[str, Any]:
    """The player's data, with what a mode's script finds in `scene.sheet`."""
    patterns = {
        "number": answers.NUMBER,
        "minusSigns": answers.MINUS_SIGNS,
        "raised": answers.RAISED,
        "groupMarks": answers.GROUP_MARKS,
        "thousands": answers.THOUSANDS,
    }
    return payload | {"sheet": data | {"title": title, "patterns": patterns, "unreadable": UNREADABLE}}


def _page(data: dict[str, Any], mode: str, first_script: str = "") -> str:
    """The player's page with the answer form, and a mode's script."""
    return player.page_with(data, False, _read("form.css"), (first_script, _read("form.js") + _read(mode)))


@cache
def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def embedded(sheet: SheetContent, poster: bytes) -> str:
    """The page in an iframe, for a notebook. `poster` is a PNG to show where the iframe is removed."""
    alt_text = "The worksheet. Trust the notebook, or run the cell, to type in your answers."
    return html_page.embedded(practice_page(sheet), "A worksheet", 640, poster, alt_text, "tall-if-narrow", stores=True)
