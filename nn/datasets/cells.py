"""Turn a file's text into cells, and a cell into a number, as spreadsheets write them."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from autograd._core.arrays import Array

# A row or a column is kept as one string, with this between its cells. A string for each cell would take most of the
# time and the memory. No cell holds this character, because a file with it is refused.
SEPARATOR = "\0"
SPACE, WIDE_SPACE = " ", "  "  # any run of spaces or tabs; a run of two or more, so that a cell may hold one
SAMPLE = 60  # how many lines, and how many cells of each, are read to choose the delimiter
_PADDING = " \t\r\n\u00a0\u200b\ufeff"

DECIMAL_MARKS = (".", ",")  # what may come before the decimals
UNITS = "[kcmµn]?m[²³23]?|[kmµ]?g|[mµ]?[sl]|mL|L|lbs?|oz|ft|sec|min|h|km/h|m/s|mph|°[CF]?|k?Hz|k?Wh?|k?Pa|k?cal"

_MISSING = {"", "na", "n/a", "<na>", "nan", "null", "?", "-", "--", "–", "—", ".", "#n/a", "#div/0!", "#value!"}
_AS_NAN = dict.fromkeys([*_MISSING, *map(str.upper, _MISSING), "NaN"], "nan")
_TO_ASCII = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_TO_ASCII |= {0xFEE0 + ord(c): c for c in "0123456789.,+-%$"}  # their full-width forms
_CURRENCY = r"[A-Z]{0,2}\$|[¢£¤¥֏৳฿\u20a0-\u20c0￡￥円元]|USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs\.?|kr\.?|zł|Kč"
_UNIT = re.compile(rf"(?<![\d ])(?:{_CURRENCY}|%) ?|(?<=[\d)]) ?(?:{_CURRENCY}|%|{UNITS})(?=[-)]?$)")
_LONG_WORD = re.compile(r"[A-Za-z]{5}")  # longer than any unit
_BRACKETS_OR_TRAILING_MINUS = re.compile(r"\(([\d.,].*)\)|([\d.,].*)-")


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    """The pattern of a number that has this decimal mark and this thousands separator."""
    in_threes = rf"[1-9]\d{{0,2}}([ '{thousands}]\d{{3}})+"
    as_in_india = rf"[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    digits = rf"(\d+|{in_threes}|{as_in_india})([{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+]?({digits})([eE][-+]?\d+)?", re.ASCII)


_NUMBER_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
# The arguments of bytes.translate that leave a number as Python writes it.
_TO_PYTHON = {".": (None, b" ',"), ",": (bytes.maketrans(b",", b"."), b" '.")}
# A mark that cannot be a thousands mark: after a lone 0 or four digits, or not followed by just three digits.
_DECIMAL_MARK = re.compile(rf"[.,](?:(?!\d{{3}}(?:{SEPARATOR}|$))|(?<!\d.)|(?<=\d{{4}}.)|(?<=0.)(?<!\d0.))")
_PLAIN_CHARACTERS = f"0123456789.,+-eEna{SEPARATOR}".encode()  # n and a are for nan


# ---- Numbers


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    return (len(cell) < 100 and bool(_NUMBER_PATTERNS["."].fullmatch(cell))) or bool(read_cell(cell)[0])


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def read_cell(cell: str) -> tuple[dict[str, float], str]:
    """The number that a cell holds under each decimal mark that it allows, and its unit.

    >>> read_cell("1,500"), read_cell("($5.00)"), read_cell("tall")
    (({'.': 1500.0, ',': 1.5}, ''), ({'.': -5.0}, '$'), ({}, ''))
    """
    if len(cell) >= 100 or _LONG_WORD.search(cell):
        return {}, ""
    if not cell.isascii():
        cell = cell.translate(_TO_ASCII)
    unit = ""
    if found := _UNIT.search(cell):
        unit, cell = found[0].strip(), (cell[: found.start()] + cell[found.end() :]).strip()
    if found := _BRACKETS_OR_TRAILING_MINUS.fullmatch(cell):  # as accountants write a negative number
        cell = "-" + (found[1] or found[2]).strip()
    numbers = {}
    for mark, form in _NUMBER_PATTERNS.items():
        if form.fullmatch(cell) and math.isfinite(number := float(cell.encode().translate(*_TO_PYTHON[mark]))):
            numbers[mark] = number
    return numbers, unit if numbers else ""


def read_plain_column(text: str) -> dict[str, Array] | None:
    """A fast path: the numbers of a column of digits, signs and one unambiguous mark, under each decimal mark."""
    numbers = _plain_numbers(text)
    if numbers is None:  # perhaps only because some are missing
        cells = text.split(SEPARATOR)
        text = SEPARATOR.join(map(_AS_NAN.get, cells, cells))
        numbers = _plain_numbers(text)
    marks = [mark for mark in DECIMAL_MARKS if mark in text]
    if numbers is None or np.isinf(numbers).any() or len(marks) > 1 or (marks and not _DECIMAL_MARK.search(text)):
        return None
    return {mark: numbers if not marks or mark in marks else np.full(len(numbers), np.nan) for mark in DECIMAL_MARKS}


def _plain_numbers(text: str) -> Array | None:
    """A column's numbers, with either mark read as the decimal mark. It is None if any cell is not a plain number."""
    if not text or text.encode().translate(None, _PLAIN_CHARACTERS):
        return None
    try:
        return np.loadtxt([text.replace(",", ".").replace(SEPARATOR, ",")], delimiter=",", ndmin=1)
    except ValueError:
        return None


# ---- Rows


class _Score(NamedTuple):
    """How well a delimiter splits the first lines of a file. These compare as tuples, and greater is better."""

    is_even: bool  # every row has the same number of cells
    score: float  # the share of rows with the usual number of cells, plus the share of their cells that are numbers
    numbers: float  # the mean count of numbers in a row
    words: float  # the mean count of other cells in a row


def read_rows(content: bytes, first_line: int) -> tuple[dict[int, str], str]:
    """The rows, and the delimiter that makes the best table of those from `first_line` on."""
    try:
        text = unicodedata.normalize("NFC", content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        text = SEPARATOR
    if SEPARATOR in text:
        raise ValueError('the file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"')
    delimiter = _choose_delimiter(text, first_line)
    rows = _split(text, delimiter)
    if not rows:
        raise ValueError("the file is empty")
    if "\n" in rows[last := next(reversed(rows))].rpartition(SEPARATOR)[2] and text.count('"') % 2:
        raise ValueError(f"line {last}: a quotation mark is left open")
    return rows, delimiter


def _choose_delimiter(text: str, first_line: int) -> str:
    lines = islice((found[1] for found in re.finditer(r"([^\r\n]*)\r?\n?", text)), first_line - 1, None)
    sample = "\n".join(islice((line for line in lines if line.strip() and not line.startswith("# ")), SAMPLE))
    scores = {delimiter: score for delimiter in "\t;|," if (score := _score(sample, delimiter))}
    best = max(scores, key=lambda delimiter: scores[delimiter], default=",")
    for spaces in (WIDE_SPACE, SPACE):
        score = _score(sample, spaces)
        if score and _spaces_are_better(score, scores.get(best)):
            best, scores[spaces] = spaces, score
    return best


def _spaces_are_better(spaces: _Score, other: _Score | None) -> bool:
    """Text has spaces in it too, so they are the delimiter only if they give more numbers and no more text cells."""
    if other is None:
        return spaces.numbers > 0
    if spaces.score <= other.score or spaces.words > other.words:
        return False
    return spaces.words < other.words or spaces.numbers > other.numbers + other.words + 1


def _score(sample: str, delimiter: str) -> _Score | None:
    """Score a delimiter. Returns None if it does not split most of the lines."""
    if delimiter not in sample and delimiter != SPACE:
        return None
    try:
        rows = [row.split(SEPARATOR) for row in _split(sample, delimiter).values()]
    except ValueError:
        return None
    widths = Counter(len(cells) for cells in reversed(rows) if len(cells) > 1)
    if not widths or 2 * widths.total() < len(rows):
        return None
    width, count = widths.most_common(1)[0]
    filled = [cell for cells in rows if len(cells) == width for cell in cells[:SAMPLE] if cell]
    numbers = sum(map(is_number, filled))
    score = count / len(rows) + numbers / max(1, len(filled))
    return _Score(count == len(rows), score, numbers / count, (len(filled) - numbers) / count)


def _split(text: str, delimiter: str) -> dict[int, str]:
    """The rows that are not empty, by the line where each starts. A row is its cells, joined by the SEPARATOR."""
    if delimiter in (SPACE, WIDE_SPACE) or any(c in text for c in '"' + _PADDING if c not in ("\r", "\n", delimiter)):
        rows = _split_quoted(text, delimiter)
    else:  # a fast path, for a file with nothing to unquote or to trim
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        rows = enumerate(text.replace(delimiter, SEPARATOR).split("\n"), 1)
    return {line: row for line, row in rows if row.strip(SEPARATOR)}


def _split_quoted(text: str, delimiter: str) -> Iterator[tuple[int, str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if delimiter == SPACE:
        lines = (" ".join(line.removeprefix("# ").split()) + "\n" for line in lines)
    elif delimiter == WIDE_SPACE:
        lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) + "\n" for line in lines)
        delimiter = "\t"
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    starts, rows = [1], []  # a quoted cell may run over several lines
    try:
        for cells in reader:
            rows.append(SEPARATOR.join(cells))
            starts.append(reader.line_num + 1)
    except csv.Error as error:
        raise ValueError(f"line {starts[-1]}: {error}. Is a quotation mark left open?") from None
    joined = SEPARATOR.join(["", *rows, ""])
    if any(c + SEPARATOR in joined or SEPARATOR + c in joined for c in _PADDING if c in joined):
        rows = [SEPARATOR.join([cell.strip(_PADDING) for cell in row.split(SEPARATOR)]) for row in rows]
    return zip(starts, rows)
