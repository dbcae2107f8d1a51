"""Read answers: a CSV as a student's page saves it or a spreadsheet saves it again, or the page's text to copy."""

from __future__ import annotations

import html
import re
from typing import NamedTuple
from urllib.parse import unquote

from autograd.grading.csv_files import Table, read_table

COLUMNS = ["student", "version", "sheet", "question", "answer"]
NEEDED = {"student", "question", "answer"}  # a missing version is each student's own problem
# chainrule[student|version|sheet=question=answer|…], as hand_in.js writes it. An editor may add tags and spaces to it.
_PASTED = re.compile(r"chainrule\[([^\[\]]*)(\]?)")


class AnswerRow(NamedTuple):
    line: int
    student: str
    version: str
    sheet: str
    question: str
    answer: str


class NoAnswers(ValueError):
    """The file is something else, such as a receipt or a photograph."""


def read_rows(content: bytes) -> list[AnswerRow]:
    """The rows of answers. It raises a ValueError that says why, if there are none.

    A byte that is not UTF-8 becomes U+FFFD. In a name that does no harm, since the version says whose it is.
    """
    text = content.decode("utf-8-sig", "replace")
    if table := answer_table(text):
        return _rows_of(table)
    if pasted := _PASTED.findall("".join(html.unescape(re.sub("<[^<>]*>", "", text)).split())):
        return [row for fields, end in pasted for row in _pasted_rows(fields.split("|"), bool(end))]
    raise NoAnswers("it is neither the page's text, nor CSV in UTF-8 with the columns student, question and answer")


def answer_table(text: str) -> Table | None:
    return read_table(text, NEEDED.issubset)


def _rows_of(table: Table) -> list[AnswerRow]:
    rows, header = [], table.names
    width = max(k for k, name in enumerate(header) if name) + 1
    for line, cells in zip(table.lines, table.rows):
        cells = [cell.strip() for cell in cells]
        if not any(cells) or [cell.lower().lstrip("\ufeff").strip('"') for cell in cells] == header:
            continue  # as where several files were pasted together
        if any(cells[width:]):
            raise ValueError(f"line {line} has more cells than the header. Is there a comma in an answer?")
        by_name = dict(zip(header, cells))
        # An apostrophe in front keeps a spreadsheet from taking the text for a formula or a date.
        rows.append(AnswerRow(line, *(by_name.get(name, "").removeprefix("'") for name in COLUMNS)))
    if not rows:
        raise ValueError("it has a header, and no answers")
    return rows


def _pasted_rows(fields: list[str], is_closed: bool) -> list[AnswerRow]:
    answers = [list(map(unquote, field.split("="))) for field in fields[2:]]
    if not is_closed or not answers or any(len(parts) != 3 for parts in answers):
        raise ValueError("the text from the page was cut short or changed")
    return [AnswerRow(1, unquote(fields[0]), fields[1], *parts) for parts in answers]
