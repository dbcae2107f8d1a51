"""Standardise columns, and fold that step into a network's weights so that the network takes the columns as given."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from autograd._core.arrays import Array


class Scale(NamedTuple):
    """The mean and standard deviation of each column. The default changes nothing."""

    mean: Any = 0.0
    std: Any = 1.0

    @classmethod
    def of(cls, table: Array) -> Scale:
        """Measure the columns. One that is constant, apart from rounding errors, gets a std of 1."""
        with np.errstate(all="ignore"):
            std = np.where(np.ptp(table, axis=0) > 1e-12 * np.abs(table).max(axis=0), table.std(axis=0), 1)
            if not (np.isfinite(std) & (std > 0)).all():
                raise OverflowError("a column's numbers are too large or too small to standardise")
            return cls(table.mean(axis=0), std)

    def apply(self, table: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray((table - self.mean) / self.std)


def with_scaling_folded_in(vectors: Any, model: Any, inputs: Scale, outputs: Scale) -> Array:
    """Parameter vectors (one, or one in each row) with the scaling built in, so that the model takes unscaled data.

    The neurons must have biases and no tied weights. To rescale the outputs, the last layer must be linear.
    """
    vectors, grid = np.array(vectors), model.neurons_by_layer()
    place = {parameter: k for k, parameter in enumerate(model.parameters())}

    def places(layer: list[Any]) -> tuple[Any, Any]:
        return np.array([[place[w] for w in neuron.w] for neuron in layer]), [place[neuron.b] for neuron in layer]

    W, b = places(grid[0])
    vectors[..., W] /= inputs.std
    vectors[..., b] -= (vectors[..., W] * inputs.mean).sum(axis=-1)
    W, b = places(grid[-1])
    vectors[..., W] *= np.reshape(outputs.std, (-1, 1))
    vectors[..., b] = vectors[..., b] * outputs.std + outputs.mean
    return np.asarray(vectors)
