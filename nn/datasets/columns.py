"""One column of a table: whether it holds numbers, categories or free text, and what a network can take from it."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from autograd._core.arrays import Array, Rows
from autograd._display.names import printable
from autograd._display.number_format import number

# A row or a column is kept as one string, since a string for each cell would take most of the time and the memory.
SEPARATOR = "\0"  # between its cells. A file that holds this character is refused
DECIMAL_MARKS = (".", ",")
MAX_DEFAULT_CATEGORIES = 20  # a column with more is an input only if the user names it
MAX_CATEGORIES = 100  # a column with more is never an input
UNITS = "[kcmµn]?m[²³23]?|[kmµ]?g|[mµ]?[sl]|mL|L|lbs?|oz|ft|sec|min|h|km/h|m/s|mph|°[CF]?|k?Hz|k?Wh?|k?Pa|k?cal"

_MISSING = {"", "na", "n/a", "<na>", "nan", "null", "?", "-", "--", "–", "—", ".", "#n/a", "#div/0!", "#value!"}
_NO_DIGITS = str.maketrans("", "", "0123456789")
_DIGITS_ALIKE = str.maketrans("23456789", "11111111")
_SWAP_MARKS = str.maketrans(".,", ",.")
_TO_ASCII = str.maketrans("−–’\u00a0\u202f\u2009０１２３４５６７８９．，＋－％＄", "--'   0123456789.,+-%$")
_CURRENCY = r"[A-Z]{0,2}[$＄]|[¢£¤¥֏৳฿\u20a0-\u20c0￡￥円元]|USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs\.?|kr\.?|zł|Kč"
_UNIT = re.compile(rf"^[-+(]?((?:{_CURRENCY}|%) ?)|(?<=[\d)])(?![\d.,])( ?(?:{_CURRENCY}|%|{UNITS}))[-)]?$")
_WORD = re.compile(rf"(?!{_CURRENCY})[^\W\d]")
_NEGATIVE = re.compile(r"\(([\d.,].*)\)|([\d.,].*)-")  # as accountants write it
_GROUPED = r"[1-9]\d{0,2}([ ',]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}"  # in threes or, as in India, in twos
_NUMBER = re.compile(rf"[-+]?((\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|({_GROUPED})(\.\d*)?)")
_NUMBERED = "row|line|record|serial|sl|sr|case|sample|obs|subject|patient|student|passenger|customer|user|item|order"
# These match a name in lower case, with a space between its words. "S.No" is a serial number, but s is a measurement.
_ID = rf"(.* )?id|id .*|index|idx|unnamed.*|row ?names?|({_NUMBERED}|s) ?(code )?(id|index|number|num|no|nr|#)"
_ID_IF_ALL_DIFFER = rf"#|no|nr|num|number|key|(.* )(#|no|nr)|{_NUMBERED}"


def to_number(cell: str, mark: str = ".") -> float:
    """The number in a cell, given the mark before its decimals. It is NaN if there is none.

    >>> to_number("1,500"), to_number("1,500", ","), to_number("($5.00)"), to_number("tall")
    (1500.0, 1.5, -5.0, nan)
    """
    if _WORD.match(cell):  # the quick way out for text
        return math.nan
    try:
        x = float(cell if mark == "." else cell.translate(_SWAP_MARKS))
    except ValueError:
        text = _without_unit(cell)[0]
        if found := _NEGATIVE.fullmatch(text):
            text = "-" + (found[1] or found[2]).strip()
        if mark == ",":
            text = text.translate(_SWAP_MARKS)
        x = float(text.replace(",", "").replace(" ", "").replace("'", "")) if _NUMBER.fullmatch(text) else math.nan
    return x if math.isfinite(x) and "_" not in cell else math.nan  # Python also reads inf and 1_000


def _plain_number(cell: str) -> float:
    """The number in a cell, or NaN for a missing value. It raises for anything else, such as a unit."""
    try:  # for a single cell, `suppress` would take longer than `float`
        if math.isfinite(x := float(cell)) and "_" not in cell:
            return x
    except ValueError:
        pass
    if is_missing(cell.strip()):
        return math.nan
    raise ValueError(f"{cell!r} is not a plain number")


def _plain_numbers(text: str) -> Array:
    """A whole column at once, which is much quicker. The array is empty unless every cell is plain or missing."""
    if is_number(text.partition(SEPARATOR)[0]):
        with suppress(ValueError):  # NumPy is quicker still, but allows no missing value
            numbers = np.loadtxt([text], delimiter=SEPARATOR, comments=None, ndmin=1)
            if np.isfinite(numbers).all():
                return numbers
    with suppress(ValueError):
        return np.fromiter(map(_plain_number, text.split(SEPARATOR)), float)
    return np.empty(0)


def _without_unit(cell: str) -> tuple[str, str]:
    """A cell without its unit or currency, and that unit."""
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if found := _UNIT.search(text):
        start, end = found.span(found.lastindex or 0)
        return text[:start] + text[end:], text[start:end].strip()
    return text, ""


@lru_cache(maxsize=1024)
def _marks_of(cell: str) -> list[str]:
    """The decimal marks with which a cell is a number."""
    return [mark for mark in DECIMAL_MARKS if not math.isnan(to_number(cell, mark))]


def form_of(text: str) -> str:
    """The text with 1 for each digit but 0. Cells of one form are read in one way, and a column has few forms."""
    return text.translate(_DIGITS_ALIKE)


def _mark_shown(cells: Sequence[str]) -> str:
    return next((marks[0] for marks in map(_marks_of, map(form_of, cells)) if len(marks) == 1), "")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


@lru_cache(maxsize=1024)  # each choice about the table looks at the same few cells
def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell)) or not math.isnan(to_number(cell, ","))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


@dataclass(eq=False)
class Column:
    """The cells of one column. Each different cell is read once."""

    name: str
    lines: list[int]  # the line of the file that each cell is on
    text: str  # the cells, joined by the SEPARATOR
    mark: str = ""  # before the decimals. By default, it is that of the first cell that can be read in only one way
    is_index: bool = False  # the first column, under no name, as pandas and R write it
    named: Sequence[str] = ()  # categories that the user has named, which this file may lack

    def __post_init__(self) -> None:
        self.mark = self.mark or _mark_shown(self.text[:100].split(SEPARATOR)[:-1])  # the first few usually show it
        marked = [] if self.mark else self._marked_cells()
        self.mark = self.mark or _mark_shown(marked)
        self.ambiguous = [x for x in marked if not self.mark and abs(to_number(x) - to_number(x, ",")) > 0]
        self.numbers: Array = _plain_numbers(self.text.translate(_SWAP_MARKS) if self.mark == "," else self.text)
        # The cells that have to be read one by one, with their numbers. Those are NaN where there is none.
        self.others = {} if self.numbers.size else {cell: to_number(cell, self.mark or ".") for cell in self.counts}
        if self.others:
            self.numbers = np.array(list(self.others.values()))[self._places]
        self.is_number = ~np.isnan(self.numbers)
        self.unread = [cell for cell, x in self.others.items() if math.isnan(x) and not is_missing(cell)]
        # A few words among numbers are typing errors, unless they belong to a short scale such as 0, 1, 2, 3+.
        words = [self.counts[cell] for cell in self.unread if not (self.mark and is_number(cell))]
        numbers = np.count_nonzero(self.is_number)
        is_scale = min(words, default=0) > 1 and len(self.counts) <= 6 and 20 * sum(words) >= numbers
        self.is_numeric = bool(numbers >= max(1, sum(words))) and not is_scale and not self.named
        self.is_empty = not self.is_numeric and not self.classes

    def _marked_cells(self) -> list[str]:
        """The first cell of each form that has a point or a comma."""
        if "." not in self.text and "," not in self.text:
            return []
        forms = form_of(self.text).split(SEPARATOR)
        first = dict(zip(reversed(forms), reversed(self.cells)))
        return [first[form] for form in dict.fromkeys(forms) if "." in form or "," in form]

    @cached_property
    def cells(self) -> list[str]:
        return self.text.split(SEPARATOR)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def _places(self) -> Rows:
        """Each row's index in `counts`."""
        return np.fromiter(map({cell: k for k, cell in enumerate(self.counts)}.get, self.cells), np.intp)

    def place(self, cell: str) -> str:
        """The line on which a cell first appears, its column and its text, for an error message."""
        return f"line {self.lines[self.cells.index(cell)]}, {self.name}: {printable(cell[:40])!r}"

    @cached_property
    def class_of(self) -> dict[str, str]:
        """The class of each cell that is not missing, in the classes' order. Two cells may spell one class."""
        if self.is_numeric:
            numbers = sorted(set(compress(zip(self.numbers.tolist(), self.cells), self.is_number)))
            return {cell: number(x, 15) for x, cell in numbers}
        are_signs = {"+", "-"} == {*self.named, *self.counts} - {""}  # if so, "-" is a class and not a missing value
        texts = [*self.named, *(cell for cell in self.counts if cell and (are_signs or not is_missing(cell)))]
        forms = {text: " ".join(unicodedata.normalize("NFKC", text).split()) for text in texts}
        if {form.lower() for form in forms.values()} <= {"true", "false", "yes", "no"}:  # TRUE is surely True
            forms = {text: form.lower() for text, form in forms.items()}
        first_spelling = {form: text for text, form in reversed(forms.items())}
        return {text: first_spelling[forms[text]] for text in sorted(forms, key=forms.__getitem__)}

    @cached_property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(self.class_of.values()))

    @cached_property
    def labels(self) -> Rows:
        """Each row's index in `classes`, or -1 where the value is missing."""
        index = {name: k for k, name in enumerate(self.classes) if name}
        return np.array([index.get(self.class_of.get(cell, ""), -1) for cell in self.counts])[self._places]

    def _is_in(self, name: str) -> np.ndarray:
        return np.equal(self.labels, self.classes.index(self.class_of[name]))

    @property
    def has_value(self) -> np.ndarray:
        return self.is_number if self.is_numeric else self.labels >= 0

    # ---- Why it cannot be used

    @cached_property
    def why_left_out(self) -> str:
        """The reason why it is not an input by default, or "" if it is one."""
        if self.is_numeric:
            return "it is an ID or a row number" if self._is_id() else ""
        count, present = len(self.classes), np.count_nonzero(self.has_value)
        if self.is_empty:
            return "it is empty"
        if 2 * present < len(self.lines):
            return "most of its values are missing"
        if count == 1:
            return "it is the same in every row"
        if count > 2 and 4 * count > 3 * present:  # over three quarters of its cells differ
            return "it is free text"
        if count > MAX_DEFAULT_CATEGORIES:
            return f"it has {count:,} categories, which is more than {MAX_DEFAULT_CATEGORIES}"
        return ""

    def _is_id(self) -> bool:
        """The name decides, since 1, 2, 3 may be a measurement and IDs may be in any order."""
        name = " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower()))
        numbers = self.numbers[self.is_number]
        if self.is_index or re.fullmatch(_ID, name):
            return bool(self.fault) or not (numbers % 1).any()
        may_be_id = bool(re.fullmatch(_ID_IF_ALL_DIFFER, name)) and not self.fault
        return may_be_id and not (numbers % 1).any() and len(set(numbers)) == len(numbers)

    @property
    def why_not_input(self) -> str:
        """The reason why it cannot be an input even if the user names it, or "" if it can."""
        if not self.is_numeric and len(self.classes) > MAX_CATEGORIES:
            return f"it has {len(self.classes):,} different texts, and the limit is {MAX_CATEGORIES} categories"
        return "it is empty" if self.is_empty else self.fault

    @property
    def fault(self) -> str:
        """An error message for the first cell that is unreadable or ambiguous, or "" if there is none."""
        if self.is_numeric:
            return self.why_not_numbers
        seen: dict[str, str] = {}
        for text in self.classes:
            if (other := seen.setdefault(text.casefold().rstrip("."), text)) != text:
                line = self.lines[max(self._is_in(text).argmax(), self._is_in(other).argmax())]
                return f"line {line}: {self.name} has both {other!r} and {text!r}. Spell each class in one way"
        return ""

    @cached_property
    def why_not_numbers(self) -> str:
        if self.unread and is_number(self.unread[0]):
            return f"{self.place(self.unread[0])} does not have {self.mark!r} before its decimals, as its column does"
        if self.unread:
            return f"{self.place(self.unread[0])} is not a number"
        # The first cell that has each unit. Beside percentages, a plain number must be 0, which is the same in any.
        without_digits = {cell.translate(_NO_DIGITS): cell for cell in reversed(self.others)}
        units = {_without_unit(cell)[1]: cell for cell in without_digits.values()}
        units.pop("", None)
        for cell in self.counts if "%" in units else []:
            if not _without_unit(cell)[1] and abs(to_number(cell, self.mark or ".")) > 0:
                return f"{self.place(cell)} has no %, so it may be a fraction. Give every number a %, or none"
        if len(units) > 1:
            first, second, *_ = sorted(units, key=lambda unit: self.cells.index(units[unit]))
            return f"{self.place(units[second])} is not in {first}, as the numbers above it are"
        if self.ambiguous:
            either = " or ".join(number(to_number(self.ambiguous[0], mark), 12) for mark in DECIMAL_MARKS)
            advice = 'Save it with no thousands marks and not with three decimals, or pass decimal="." or decimal=","'
            return f"{self.place(self.ambiguous[0])} could be {either}. {advice}"
        return ""

    # ---- As inputs, or as the target, in the rows that are kept

    def classes_in(self, rows: Rows) -> list[str]:
        return [self.classes[k] for k in np.flatnonzero(np.bincount(self.labels[rows]))]

    @property
    def width(self) -> int:
        """How many inputs it makes, at most."""
        return 1 if self.is_numeric or len(self.classes) == 2 else len(self.classes)

    def inputs(self, category: str, rows: Rows) -> dict[str, Array]:
        """Its inputs by name, or just that of one category."""
        if self.is_numeric:
            return {self.name: self.numbers[rows]}
        categories = [category] if category else self.classes_in(rows)
        if len(categories) == 2:  # one input for the second is enough
            del categories[0]
        return {f"{self.name}={printable(t)}": 1.0 * self._is_in(t)[rows] for t in categories}

    def indices_in(self, classes: list[str], rows: Rows) -> Rows:
        """Each row's index in a list of classes, which may have come from another file."""
        index_of = {self.class_of[name] if self.named else name: k for k, name in enumerate(classes)}
        if len(index_of) < len(classes):
            raise ValueError(f"classes has the same class twice: {classes}")
        indices = np.array([index_of.get(name, -1) for name in self.classes])[self.labels[rows]]
        if indices.min() < 0:
            raise ValueError(f"{self.place(self.cells[rows[indices.argmin()]])} is not one of the classes {classes}")
        return indices

    def remarks(self, rows: Rows) -> list[str]:
        """Where the categories that the user has named are not those of this file."""
        named, present = [self.class_of[name] for name in self.named], self.classes_in(rows)
        remarks = [f"no row has {self.name}={name}, so that input is always 0" for name in named if name not in present]
        others = [name for name in present if name not in named]
        if len(others) > 1 or (others and len(named) > 1):  # one input stands for two categories
            remarks.append(f"{self.name} has no input for {', '.join(map(printable, others))}")
        return remarks
