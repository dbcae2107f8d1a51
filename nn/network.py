"""What Neuron, Layer and MLP have in common: they are layers of neurons, whose weights can be read as matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from autograd.engine import Value
from autograd.rules import assign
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

    def __setattr__(self, name: str, value: Any) -> None:
        """Refuse the assignments that look as if they would change a weight or an activation, and would not."""
        if name in ("w", "b") and not all(x is None or isinstance(x, Value) for x in shapes.as_list(value)):
            raise TypeError(f"{name} holds Values. To give it numbers, assign to .weights or .biases")
        misses = name in ("weight", "bias") or (name in ("activation", "output", "w", "b") and self._weight_axes > 1)
        if misses and type(self).__module__ == "nn.modules":
            raise AttributeError(
                f"a {type(self).__name__} has no {name}. Set .weights, .biases, or a neuron's .activation"
            )
        super().__setattr__(name, value)

    def trace(self, x: Any) -> list[LayerTrace]:
        """Run one row through, and keep what each layer computed."""
        raise NotImplementedError

    def grid(self) -> list[list[Neuron]]:
        """The neurons, layer by layer."""
        raise NotImplementedError

    def slots(self) -> list[Value]:
        """Each neuron's weights and then its bias. Unlike in `parameters()`, a tied weight is listed in every place."""
        return [p for layer in self.grid() for neuron in layer for p in [*neuron.w, neuron.b] if p is not None]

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
        matrices = tuple(shapes.frozen([[w.data for w in neuron.w] for neuron in layer]) for layer in self.grid())
        return (matrices[0][0], matrices[0], matrices)[self._weight_axes - 1]

    @weights.setter
    def weights(self, weights: Any) -> None:
        if self._weight_axes == 1:
            numbers = shapes.vector("weights", weights, self.nin)
        else:
            numbers = []
            for name, layer, rows in self._each_layer("weights", weights):
                numbers += shapes.matrix(name, rows, len(layer), len(layer[0].w))
        assign([w for layer in self.grid() for neuron in layer for w in neuron.w], numbers)

    @property
    def biases(self) -> Any:
        """A vector with one bias a neuron (0 where it has none), or an MLP's tuple of vectors. Assign it whole."""
        vectors = tuple(
            shapes.frozen([0.0 if neuron.b is None else neuron.b.data for neuron in layer]) for layer in self.grid()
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
        assign(nodes, numbers)

    def features(self, X: Any, layer: int | None = None, engine: str = "auto") -> Any:
        """The last hidden layer's outputs for every row of X, as rows x neurons. `layer` is an index into `layers`."""
        from nn.engines import evaluate

        count = len(self.grid())
        if layer is None and count == 1:
            raise ValueError("this model has no hidden layer: its features are its inputs")
        index = -2 if layer is None else layer
        if index not in range(-count, count):
            raise ValueError(f"layer must be an index from 0 to {count - 1}, got {layer!r}")
        return evaluate(self, lambda x: self.trace(x)[index].a, X, engine)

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
