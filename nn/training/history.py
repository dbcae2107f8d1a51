"""The record of a training run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from autograd.output.text import number

MAX_SNAPSHOTS = 64
SERIES = ("loss", "accuracy", "validation_loss", "validation_accuracy")
EARLY = 8  # the most changes in the first epochs, so their snapshots are always kept


@dataclass(repr=False)
class History:
    """One number an epoch in each list that applies: taken during the epoch for training, after it for validation."""

    engine: str = ""  # "batched" or "scalar"
    reason: str = ""  # for "scalar": which line kept the run from being batched
    loss: list[float] = field(default_factory=list)  # with the penalties
    accuracy: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)
    snapshots: dict[int, Any] = field(default_factory=dict)  # the parameter vector after that many epochs
    _spacing: int = 1

    def is_due(self, epoch: int) -> bool:
        return epoch <= EARLY or epoch % self._spacing == 0

    def keep(self, epoch: int, vector: Any) -> None:
        """Add a snapshot. When there would be too many, double the spacing of the later ones."""
        latest = next(reversed(self.snapshots), 0)
        if not self.is_due(latest):  # it was kept only for being the last
            del self.snapshots[latest]
        while len(self.snapshots) >= MAX_SNAPSHOTS and epoch not in self.snapshots:
            self._spacing *= 2
            self.snapshots = {k: kept for k, kept in self.snapshots.items() if self.is_due(k)}
        self.snapshots[epoch] = vector

    def forget_after(self, epoch: int) -> None:
        for series in SERIES:
            del getattr(self, series)[epoch:]
        self.snapshots = {k: kept for k, kept in self.snapshots.items() if k <= epoch}

    def __repr__(self) -> str:
        ends = [
            f", {name} {number(numbers[0])} → {number(numbers[-1])}"
            for name in SERIES
            if (numbers := getattr(self, name))
        ]
        return f"History({len(self.loss)} epochs, {self.engine}{''.join(ends)})"
