"""Standardise columns, and fold that step into a network's weights so that the network takes the columns as given."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from autograd.batching.tables import Array


class Scale(NamedTuple):
    mean: Any = 0.0
    spread: Any = 1.0

    @classmethod
    def of(cls, table: Array) -> Scale:
        """A column that changes by no more than rounding is only shifted."""
        with np.errstate(all="ignore"):
            spread = np.where(np.ptp(table, axis=0) > 1e-12 * np.abs(table).max(axis=0), table.std(axis=0), 1)
            if not (np.isfinite(spread) & (spread > 0)).all():
                raise OverflowError("a column's numbers are too large or too small to standardise")
            return cls(table.mean(axis=0), spread)

    def applied(self, table: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray((table - self.mean) / self.spread)


def folded(vector: Array, grid: list[list[Any]], inputs: Scale, outputs: Scale) -> Array:
    """A parameter vector with both scales taken in. The neurons must have biases, and the last be linear to rescale."""
    vector = np.array(vector)
    first, last = ((len(layer), layer[0].nin + 1) for layer in (grid[0], grid[-1]))
    entering, leaving = vector[: first[0] * first[1]].reshape(first), vector[-last[0] * last[1] :].reshape(last)
    entering[:, :-1] /= inputs.spread
    entering[:, -1] -= (entering[:, :-1] * inputs.mean).sum(axis=1)
    leaving *= np.reshape(outputs.spread, (-1, 1))
    leaving[:, -1] += outputs.mean
    return vector
