"""Keep the parameters' numbers in one array during training, and write them back to the Values afterwards."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from autograd._core.arrays import Array
from autograd._graph import node_data
from autograd.engine import Value


class Weights:
    """The numbers of the `trained` parameters (the optimizer's), and of those `in_model`.

    During batched training the trained numbers are in the array `theta`. When that is None, they are in the Values.
    """

    def __init__(self, trained: Sequence[Value], in_model: Sequence[Value]) -> None:
        self.trained, self.in_model = list(trained), list(in_model)
        self.theta: Array | None = None
        self._last_written: tuple[list[float], Array] = [], np.empty(0)
        self._is_all_trained = self.in_model == self.trained
        if not self._is_all_trained:
            self._frozen = list(set(in_model).difference(trained))
            index = {p: k for k, p in enumerate(self.trained + self._frozen)}
            self._model_order = np.array([index[p] for p in in_model], np.intp)

    def move_to_array(self) -> None:
        """Move the numbers into `theta`. The last array is reused if the Values have not changed."""
        numbers = node_data.read(self.trained)
        self.theta = self._last_written[1] if numbers == self._last_written[0] else np.array(numbers)

    def write_back(self) -> None:
        """Write the numbers back to the Values."""
        if self.theta is not None:
            numbers = self.theta.tolist()
            node_data.write(self.trained, numbers)  # each update was checked to be finite
            self._last_written, self.theta = (numbers, self.theta), None

    def get(self) -> Array:
        return np.array(node_data.read(self.trained)) if self.theta is None else self.theta

    def set(self, theta: Array) -> None:
        if self.theta is None:
            node_data.assign(self.trained, theta.tolist())
        else:
            self.theta = theta

    def snapshot(self) -> Array:
        return self.vector().copy()

    def vector(self) -> Array:
        """The model's parameter vector, frozen weights included. It must not be changed."""
        if self._is_all_trained:
            return self.get()
        return np.concatenate([self.get(), node_data.read(self._frozen)])[self._model_order]
