"""What Neuron, Layer and MLP have in common: they are layers of neurons, whose weights can be read as matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from autograd.engine import Value
from nn import shapes
from nn.base import Module

if TYPE_CHECKING:
    from nn.modules import Neuron


class LayerTrace(NamedTuple):
    """What one layer computed: each neuron's weighted sum z, and its output a = g(z)."""

    z: list[Value]
    a: list[Value]


class Network(Module):
    _weight_axes: int  # how `weights` is indexed: by input; by neuron and input; or by layer, neuron and input

    def trace(self, x: Any) -> list[LayerTrace]:
        """Run one row through, and keep what each layer computed."""
        raise NotImplementedError

    def grid(self) -> list[list[Neuron]]:
        """The neurons, layer by layer."""
        raise NotImplementedError

    def forward(self, x: Any) -> Any:
        """A Value if there is one output, and otherwise a list of them."""
        outputs = self.trace(x)[-1].a
        return outputs[0] if len(outputs) == 1 else outputs

    @property
    def nin(self) -> int:
        return len(self.grid()[0][0].w)

    @property
    def nout(self) -> int:
        return len(self.grid()[-1])

    @property
    def weights(self) -> Any:
        """A neuron's vector, a layer's matrix (outputs x inputs), or an MLP's tuple of matrices. Assign it whole."""
        matrices = tuple(_frozen([[w.data for w in neuron.w] for neuron in layer]) for layer in self.grid())
        return (matrices[0][0], matrices[0], matrices)[self._weight_axes - 1]

    @weights.setter
    def weights(self, weights: Any) -> None:
        if self._weight_axes == 1:
            numbers = shapes.vector("weights", weights, self.nin)
        else:
            numbers = []
            for name, layer, rows in self._each_layer("weights", weights):
                numbers += shapes.matrix(name, rows, len(layer), len(layer[0].w))
        shapes.assign([w for layer in self.grid() for neuron in layer for w in neuron.w], numbers)

    @property
    def biases(self) -> Any:
        """A vector with one bias a neuron (0 where it has none), or an MLP's tuple of vectors. Assign it whole."""
        vectors = tuple(
            _frozen([0.0 if neuron.b is None else neuron.b.data for neuron in layer]) for layer in self.grid()
        )
        return vectors if self._weight_axes == 3 else vectors[0]

    @biases.setter
    def biases(self, biases: Any) -> None:
        nodes, numbers = [], []
        for name, layer, vector in self._each_layer("biases", biases):
            for neuron, number in zip(layer, shapes.vector(name, vector, len(layer))):
                if neuron.b is not None:
                    nodes.append(neuron.b)
                    numbers.append(number)
                elif number:
                    raise ValueError(f"{name} cannot be set: the neurons were built with bias=False")
        shapes.assign(nodes, numbers)

    def _each_layer(self, what: str, given: Any) -> list[tuple[str, list[Neuron], Any]]:
        grid = self.grid()
        if self._weight_axes < 3:
            return [(what, grid[0], given)]
        parts = shapes.as_list(given)
        if len(parts) != len(grid):
            raise ValueError(f"{what} needs one entry for each of the {len(grid)} layers, got {len(parts)}")
        return [(f"layer {k}'s {what}", layer, part) for k, (layer, part) in enumerate(zip(grid, parts), 1)]


def network_of(model: object) -> Network:
    """An argument that must be made of layers of neurons."""
    if not isinstance(model, Network):
        raise TypeError(f"this needs a Neuron, a Layer or an MLP, got {type(model).__name__}")
    return model


def _frozen(numbers: list[Any]) -> Any:
    """A read-only array: it is a copy, so a write to one element would otherwise be lost without a word."""
    import numpy as np

    array = np.array(numbers)
    array.flags.writeable = False
    return array
