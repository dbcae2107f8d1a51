"""One column of a table: whether it holds numbers, categories or free text, and what a network can take from it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autograd._core.arrays import Array, Rows
from autograd._display.names import printable
from autograd._display.number_format import number
from nn.datasets.cells import DECIMAL_MARKS, SEPARATOR, is_missing, read_cell, read_plain_column

MAX_DEFAULT_CATEGORIES = 20  # a column with more is an input only if the user names it
MAX_CATEGORIES = 100  # a column with more is never an input
_YES_AND_NO = {"true", "false", "yes", "no"}
_NUMBERED_THINGS = (
    "row|line|record|serial|sl|sr|case|sample|obs|subject|patient|student|passenger|customer|user|item|order"
)
# These match a name in lower case, with a space between its words. "S.No" is a serial number, but s is a measurement.
_ID = re.compile(
    rf"(.* )?id|id .*|index|idx|unnamed.*|row ?names?|({_NUMBERED_THINGS}|s) ?(code )?(id|index|number|num|no|nr|#)"
)
_ID_IF_ALL_DIFFER = re.compile(rf"#|no|nr|num|number|key|(.* )(#|no|nr)|{_NUMBERED_THINGS}")


@dataclass(eq=False)
class Column:
    """The cells of one column. They are read when they are first needed."""

    name: str
    lines: list[int]  # the line of the file that each cell is on
    text: str  # the cells, joined by the SEPARATOR
    is_index: bool = False  # the first column, under no name, as pandas and R write it
    named: Sequence[str] = ()  # categories that the user has named, which this file may lack
    mark: str = ""  # the decimal mark, which the spreadsheet sets

    @cached_property
    def cells(self) -> list[str]:
        return self.text.split(SEPARATOR)

    @cached_property
    def different(self) -> list[str]:
        """The different cells, in the order in which they first appear."""
        return list(dict.fromkeys(self.cells))

    def _for_each_row(self, results: Sequence[object]) -> np.ndarray:
        """Given a result for each of the `different` cells, return an array with the result for each row."""
        return np.array(results).take(self._places)

    @cached_property
    def _places(self) -> Rows:
        if len(self.different) == len(self.lines):
            return np.arange(len(self.lines))
        place = dict(zip(self.different, range(len(self.lines))))
        return np.fromiter(map(place.__getitem__, self.cells), np.intp)

    def place(self, row: int) -> str:
        """A cell's line, column and text, for an error message."""
        return f"line {self.lines[row]}, {self.name}: {printable(self.cells[row][:40])!r}"

    # ---- What it holds

    @cached_property
    def is_number(self) -> np.ndarray:
        return ~np.isnan(self.by_mark["."]) | ~np.isnan(self.by_mark[","])

    @cached_property
    def words(self) -> list[int]:
        """The rows of the cells that are neither numbers nor missing."""
        if self.is_number.all():
            return []
        is_present = self._for_each_row([not is_missing(cell) for cell in self.different])
        return np.flatnonzero(is_present & ~self.is_number).tolist()

    @cached_property
    def is_numeric(self) -> bool:
        numbers = np.count_nonzero(self.is_number)
        if self.named or numbers < len(self.words):
            return False
        if not self.words:
            return bool(numbers > 0)
        # It is mostly numbers. The words are typing errors, unless they belong to a short scale such as 0, 1, 2, 3+.
        words = Counter(self.cells[row] for row in self.words)
        is_scale = len(self.different) <= 6 and min(words.values()) > 1 and 20 * len(self.words) >= numbers
        return not is_scale

    @cached_property
    def is_empty(self) -> bool:
        return not self.is_numeric and not self.classes

    @cached_property
    def is_id(self) -> bool:
        """Whether it is an ID. The name decides, since 1, 2, 3 may be a measurement and IDs may be in any order."""
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower()
        name = " ".join(re.findall(r"[^\W_]+|#", words))
        is_sure = self.is_index or _ID.fullmatch(name)
        if not self.is_numeric or not (is_sure or _ID_IF_ALL_DIFFER.fullmatch(name)):
            return False
        if self.fault:
            return bool(is_sure)
        numbers = self.numbers[self.is_number]
        return bool((numbers % 1 == 0).all() and (is_sure or len(np.unique(numbers)) == len(numbers)))

    @cached_property
    def why_left_out(self) -> str:
        """The reason why it is not an input by default, or "" if it is one."""
        if self.is_id:
            return "it is an ID or a row number"
        if self.is_numeric:
            return ""
        if self.is_empty:
            return "it is empty"
        present = np.count_nonzero(self.codes >= 0)
        if 2 * present < len(self.lines):
            return "most of its values are missing"
        if len(self.classes) == 1:
            return "it is the same in every row"
        if len(self.classes) > 2 and 4 * len(self.classes) > 3 * present:
            return "it is free text"
        if len(self.classes) > MAX_DEFAULT_CATEGORIES:
            return f"it has {len(self.classes):,} categories, which is more than {MAX_DEFAULT_CATEGORIES}"
        return ""

    @cached_property
    def why_not_input(self) -> str:
        """The reason why it cannot be an input even if the user names it, or "" if it can."""
        if self.is_empty:
            return "it is empty"
        if not self.is_numeric and len(self.classes) > MAX_CATEGORIES:
            return f"it has {len(self.classes):,} different texts, and the limit is {MAX_CATEGORIES} categories"
        return self.fault

    @cached_property
    def fault(self) -> str:
        """An error message for the first cell that is unreadable or ambiguous, or "" if there is none."""
        return self.why_not_numbers if self.is_numeric else self._misspelling()

    # ---- As numbers

    @cached_property
    def by_mark(self) -> dict[str, Array]:
        """Its numbers under each decimal mark, with NaN where a cell is not a number."""
        return self._plain or {
            mark: self._for_each_row([numbers.get(mark, np.nan) for numbers, _ in self._readings])
            for mark in DECIMAL_MARKS
        }

    @cached_property
    def _plain(self) -> dict[str, Array] | None:
        return read_plain_column(self.text)

    @cached_property
    def _readings(self) -> list[tuple[dict[str, float], str]]:
        return [read_cell(cell) for cell in self.different]

    @cached_property
    def units(self) -> dict[str, int]:
        """Each unit or currency, and the first row that has it. Beside percentages, no unit counts as another one."""
        if self._plain:
            return {}
        first: dict[str, str] = {}
        for cell, (numbers, unit) in zip(self.different, self._readings):
            if unit or any(numbers.values()):  # 0 is the same in any unit
                first.setdefault(unit, cell)
        return {unit: self.cells.index(cell) for unit, cell in first.items() if unit or "%" in first}

    @cached_property
    def shown_marks(self) -> list[str]:
        """The decimal marks that some cell cannot be read without, with the commoner one first."""
        point, comma = (~np.isnan(self.by_mark[mark]) for mark in DECIMAL_MARKS)
        counts = Counter({".": np.count_nonzero(point & ~comma), ",": np.count_nonzero(comma & ~point)})
        return [mark for mark, count in counts.most_common() if count]

    @cached_property
    def first_ambiguous(self) -> int | None:
        """The first row whose number depends on the decimal mark, as 1,234 does."""
        rows = np.flatnonzero(np.abs(self.by_mark["."] - self.by_mark[","]) > 0)
        return int(rows[0]) if len(rows) else None

    @cached_property
    def why_not_numbers(self) -> str:
        if self.words:
            return f"{self.place(self.words[0])} is not a number"
        if "" in self.units:
            return f"{self.place(self.units[''])} has no %, so it may be a fraction. Give every number a %, or none"
        if len(self.units) > 1:
            first, second, *_ = self.units
            return f"{self.place(self.units[second])} is not in {first}, as the numbers above it are"
        if self.mark:
            if wrong := np.flatnonzero(self.is_number & np.isnan(self.by_mark[self.mark])).tolist():
                return f"{self.place(wrong[0])} does not have {self.mark!r} before its decimals, as its column does"
        elif (row := self.first_ambiguous) is not None:
            either = " or ".join(number(self.by_mark[mark][row], 12) for mark in DECIMAL_MARKS)
            advice = 'Save it with no thousands marks and not with three decimals, or pass decimal="." or decimal=","'
            return f"{self.place(row)} could be {either}. {advice}"
        return ""

    @cached_property
    def numbers(self) -> Array:
        """Its numbers, with NaN where a value is missing."""
        if self.why_not_numbers:
            raise ValueError(self.why_not_numbers)
        return self.by_mark[self.mark or "."]

    # ---- As categories

    @cached_property
    def classes(self) -> list[str]:
        """Its different values, in order."""
        if self.is_numeric:
            return [number(x, 15) for x in np.unique(self.numbers[self.is_number]).tolist()]
        first = {form: text for text, form in reversed(self._forms.items())}  # each class, as it is first spelled
        return [first[form] for form in sorted(first)]

    @cached_property
    def codes(self) -> Rows:
        """Each row's index in `classes`, or -1 where the value is missing."""
        if self.is_numeric:
            return np.where(self.is_number, np.searchsorted(np.unique(self.numbers), self.numbers), -1)
        code_of = {self._forms[text]: k for k, text in enumerate(self.classes)}
        return self._for_each_row([code_of[self._forms[t]] if t in self._forms else -1 for t in self.different])

    def code(self, category: str) -> int:
        """A category's index in `classes`, however it is spelled."""
        return [self._forms[text] for text in self.classes].index(self._forms[category])

    @cached_property
    def _forms(self) -> dict[str, str]:
        """The plain form of each text that is not missing. Texts with the same form are one category."""
        texts = [*self.named, *self.different]
        are_signs = {"+", "-"} == set(texts) - {""}  # if so, "-" is a class and not a missing value
        present = [text for text in texts if not is_missing(text) or (text and (are_signs or text in self.named))]
        forms = {text: " ".join(unicodedata.normalize("NFKC", text).split()) for text in present}
        if {form.lower() for form in forms.values()} <= _YES_AND_NO:  # TRUE and True are surely the same
            return {text: form.lower() for text, form in forms.items()}
        return forms

    def _misspelling(self) -> str:
        seen: dict[str, str] = {}
        for text in self.classes:
            if (other := seen.setdefault(text.casefold().rstrip("."), text)) != text:
                rows = [int(np.argmax(self.codes == self.code(spelling))) for spelling in (text, other)]
                where = f"line {self.lines[max(rows)]}: {self.name}"
                return f"{where} has both {other!r} and {text!r}. Spell each class in one way"
        return ""

    # ---- As inputs, or as the target, in the rows that are kept

    @property
    def lacks_value(self) -> np.ndarray:
        return np.isnan(self.numbers) if self.is_numeric else self.codes < 0

    def classes_in(self, rows: Rows) -> list[str]:
        return [self.classes[k] for k in np.flatnonzero(np.bincount(self.codes[rows]))]

    @property
    def width(self) -> int:
        """How many inputs it makes, at most."""
        return 1 if self.is_numeric or len(self.classes) == 2 else len(self.classes)

    def inputs(self, category: str | None, rows: Rows) -> dict[str, Array]:
        """Its inputs by name, or just that of one category."""
        if self.is_numeric:
            return {self.name: self.numbers[rows]}
        categories = [category] if category else self.classes_in(rows)
        if len(categories) == 2:  # one input for the second is enough
            del categories[0]
        return {f"{self.name}={printable(t)}": (self.codes[rows] == self.code(t)).astype(float) for t in categories}

    def indices_in(self, classes: list[str], rows: Rows) -> Rows:
        """Each row's index in a list of classes, which may have come from another file."""
        index_of = {self.classes[self.code(name)] if self.named else name: k for k, name in enumerate(classes)}
        if len(index_of) < len(classes):
            raise ValueError(f"classes has the same class twice: {classes}")
        indices = np.array([index_of.get(name, -1) for name in self.classes])[self.codes[rows]]
        if (indices < 0).any():
            raise ValueError(f"{self.place(rows[indices.argmin()])} is not one of the classes {classes}")
        return np.asarray(indices)

    def remarks(self, rows: Rows) -> list[str]:
        """Where the categories that the user has named are not those of this file."""
        if not self.named:
            return []
        named, present = [self.classes[self.code(name)] for name in self.named], self.classes_in(rows)
        remarks = [f"no row has {self.name}={name}, so that input is always 0" for name in named if name not in present]
        others = [name for name in present if name not in named]
        if len(others) > 1 or (others and len(named) > 1):  # one input stands for two categories
            remarks.append(f"{self.name} has no input for {', '.join(map(printable, others))}")
        return remarks
