"""Where the examples come from: a made set, points drawn by hand, a CSV file, or the user's own arrays."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from autograd.batching.tables import Array
from autograd.output.names import printable
from autograd.output.text import number
from nn import datasets
from nn.playground.settings import MADE, MAX_BYTES, MAX_CLASSES, MAX_INPUTS, MAX_ROWS, Settings
from nn.support import notation
from nn.support.spreadsheet import Column, Spreadsheet

MAX_COLUMNS = 100


@dataclass
class Source:
    """Examples as they were given."""

    X: Array
    y: Array
    labels: list[float]  # the different values of y, if they are classes
    code: str  # that sets X and y
    inputs: list[str] = field(default_factory=list)
    target: str = "y"
    classes: list[str] = field(default_factory=list)
    note: str = ""

    def __post_init__(self) -> None:
        if len(self.X) > MAX_ROWS or self.X.shape[1] > MAX_INPUTS or len(self.labels) > MAX_CLASSES:
            raise ValueError(
                f"the playground takes up to {MAX_ROWS:,} rows, {MAX_INPUTS} inputs and {MAX_CLASSES} classes. "
                f"This has {len(self.X):,}, {self.X.shape[1]} and {len(self.labels)}"
            )
        self.target = printable(self.target)
        self.inputs = [printable(name) for name in self.inputs] or notation.numbered("x", self.X.shape[1])
        self.classes = [printable(name) for name in self.classes] or [f"class {number(x)}" for x in self.labels]


@dataclass
class Upload:
    name: str
    sheet: Spreadsheet

    @classmethod
    def of(cls, name: str, size: int, content: bytes) -> Upload:
        if max(size, len(content)) > MAX_BYTES:
            raise ValueError(f"the file has {max(size, len(content)):,} bytes, and the limit is {MAX_BYTES:,}")
        return cls(printable(name), Spreadsheet(content, MAX_ROWS, MAX_COLUMNS))

    def choose(self, settings: Settings, target: int | None = None) -> Settings:
        """The likeliest columns for this target, or for the likeliest target."""
        columns = self.sheet.columns
        if target is None:
            target = next((k for k in range(len(columns))[::-1] if not self.why_not_target(columns[k])), -1)
            if columns[-1].is_numeric and columns[-1].fault:
                raise ValueError(columns[-1].fault)
        goal = self.column(target % len(columns))
        likely = self.sheet.likely_inputs(goal)
        inputs = [column for column in likely if not column.fault] or likely
        chosen = tuple(k for k, column in enumerate(columns) if any(column is x for x in inputs))[:MAX_INPUTS]
        task = "classes" if goal.has_classes else "number"
        return replace(settings, data="csv", columns=chosen, target=target % len(columns), task=task)

    def column(self, k: int) -> Column:
        if k >= len(self.sheet.columns):
            raise ValueError(f"the file has {len(self.sheet.columns)} columns")
        return self.sheet.columns[k]

    def faults(self) -> list[str]:
        """One for each column of numbers that cannot be read."""
        return [column.fault for column in self.sheet.columns if column.is_numeric and column.fault]

    def why_not_target(self, column: Column) -> str:
        if not self.sheet.likely_inputs(column):
            return "no other column holds numbers"
        return column.fault if column.is_numeric else why_not_classes(column)

    def source(self, settings: Settings) -> Source:
        goal, classes = self.column(settings.target), settings.task == "classes"
        if classes and (fault := why_not_classes(goal)):
            raise ValueError(f"{goal.name} cannot be predicted: {fault}")
        found = self.sheet.examples([self.column(k) for k in settings.columns], goal, classes, skip_missing=True)
        notes = [f"{self.name}: {len(found.X):,} rows", *["it has no header"] * (not self.sheet.has_header)]
        if skipped := found.skipped:
            lines = ", ".join(map(str, skipped[:5])) + ", …" * (len(skipped) > 5)
            notes.append(f"{len(skipped)} more left out for a missing value (line {lines})")
        unused = [c.name for k, c in enumerate(self.sheet.columns) if k not in (*settings.columns, settings.target)]
        notes += [f"not used: {', '.join(unused[:6])}{', …' * (len(unused) > 6)}"] * bool(unused)
        notes += [f"a column cannot be used ({fault})" for fault in self.faults()[:3]]
        options = f"classes={classes}" + ", skip_missing=True" * bool(skipped)
        code = f"table = datasets.read_csv({self.name!r}, {found.inputs!r}, {found.target!r}, {options})"
        labels = [float(k) for k in range(len(found.classes))]
        return Source(
            found.X, found.y, labels, f"{code}\nX, y = table.X, table.y", found.inputs, found.target, found.classes,
            "; ".join(notes) + ".",
        )  # fmt: skip


def why_not_classes(column: Column) -> str:
    count = len(column.classes)
    return (
        "" if 2 <= count <= MAX_CLASSES else f"it has {count} different values, and 2 to {MAX_CLASSES} can be classes"
    )


def made(settings: Settings) -> Source:
    if settings.data in MADE:
        X, y = getattr(datasets, settings.data)(settings.count, settings.noise, settings.sample)
        code = f"X, y = datasets.{settings.data}({settings.count}, noise={settings.noise}, seed={settings.sample})"
        return Source(X, y, [] if settings.data == "curve" else np.unique(y).tolist(), code)
    points: Any = np.array(settings.points)
    code = f"points = np.array({[list(point) for point in settings.points]})\nX, y = points[:, :2], points[:, 2]"
    return Source(points[:, :2], points[:, 2], [0.0, 1.0, 2.0][: max(2, int(points[:, 2].max()) + 1)], code)
