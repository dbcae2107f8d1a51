"""A neuron, a layer of neurons, and a stack of layers, all made of Values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from autograd import checks
from autograd.engine import Value, as_value
from autograd.functions import dot_op
from nn import shapes
from nn.activations import Activation, Seed, canonical, function_of, generator, initial_weights, name_of
from nn.network import LayerTrace, Network
from nn.notation import Name


class Neuron(Network):
    """a = g(b + w₁x₁ + w₂x₂ + ...). With `fused=False`, each product and sum in z is a node of its own.

    >>> neuron = Neuron(2, activation="relu")
    >>> neuron.weights, neuron.biases = [2, -1], [0.5]
    >>> neuron([3, 4]).data
    2.5
    """

    _weight_axes = 1

    def __init__(
        self, nin: int, activation: Activation = "relu", *,
        bias: bool = True, fused: bool = True, init: str | None = None, seed: Seed = None, nonlin: bool = True,
    ) -> None:  # fmt: skip
        self.activation, self.fused = canonical(activation if nonlin else "linear"), fused
        weights = initial_weights(checks.whole("nin", nin), self.activation, init, seed)
        self.w = [Value(weight, role="parameter") for weight in weights]
        self.b = Value(0.0, role="parameter") if bias else None
        self.place(None, None)

    def trace(self, x: Any) -> list[LayerTrace]:
        z, a = self.fire(shapes.as_inputs(x, self.nin))
        return [LayerTrace([z], [a])]

    def fire(self, x: shapes.Inputs) -> tuple[Value, Value]:
        """The weighted sum z and the output a."""
        bias = [] if self.b is None else [self.b]
        if self.fused:
            z = dot_op(*self.w, *x, *bias)
        else:
            first, *rest = bias + [w_i * x_i for w_i, x_i in zip(self.w, x)]
            z = sum(rest, first)
        a = as_value(function_of(self.activation)(z))
        if a.op and not a._label:
            a._label, a.unit_inputs = self._a_name, x
        z._label, z.unit_inputs = self._z_name, x
        return z, a

    def place(self, layer: int | None, neuron: int | None) -> None:
        """Name everything after this neuron's place in a network."""
        self._z_name, self._a_name = Name("z", layer, neuron), Name("a", layer, neuron)
        for i, weight in enumerate(self.w, 1):
            weight.label = Name("W" if neuron else "w", layer, neuron, i)
        if self.b is not None:
            self.b.label = Name("b", layer, neuron)

    def grid(self) -> list[list[Neuron]]:
        return [[self]]

    def __repr__(self) -> str:
        return f"Neuron({self.nin}, {_options(self)})"


class Layer(Network):
    """Neurons side by side, all reading the same inputs: a = g(Wx + b).

    >>> layer = Layer(2, 3, activation="linear")
    >>> layer.weights = [[1, 0], [0, 1], [1, 1]]
    >>> [a.data for a in layer([2, 5])]
    [2.0, 5.0, 7.0]
    """

    _weight_axes = 2

    def __init__(
        self, nin: int, nout: int, activation: Activation = "relu", *,
        bias: bool = True, fused: bool = True, init: str | None = None, seed: Seed = None, nonlin: bool = True,
    ) -> None:  # fmt: skip
        seed = generator(seed)
        self.neurons = [
            Neuron(nin, activation, bias=bias, fused=fused, init=init, seed=seed, nonlin=nonlin)
            for _ in range(checks.whole("nout", nout))
        ]
        self.place(None)

    def trace(self, x: Any) -> list[LayerTrace]:
        x = shapes.as_inputs(x, self.nin)
        z, a = zip(*[neuron.fire(x) for neuron in self.neurons])
        return [LayerTrace(list(z), list(a))]

    def place(self, layer: int | None) -> None:
        for j, neuron in enumerate(self.neurons, 1):
            neuron.place(layer, j)

    def grid(self) -> list[list[Neuron]]:
        return [self.neurons]

    def __repr__(self) -> str:
        return f"Layer({self.nin}, {self.nout}, {_options(self.neurons[0])})"


class MLP(Network):
    """Layers one after another. The hidden ones use `activation`, and the last one uses `output`.

    >>> MLP(2, [3, 1], activation="tanh", output="sigmoid")
    MLP 2-3-1, 13 parameters
      1: Layer(2, 3, activation='tanh')
      2: Layer(3, 1, activation='sigmoid')
    """

    _weight_axes = 3

    def __init__(
        self, nin: int, nouts: Iterable[int], activation: Activation = "relu", output: Activation = "linear", *,
        bias: bool = True, fused: bool = True, init: str | None = None, seed: Seed = None,
    ) -> None:  # fmt: skip
        sizes, seed = shapes.sizes_of(nouts), generator(seed)
        activations = [canonical(activation)] * (len(sizes) - 1) + [output]
        self.layers = [
            Layer(inputs, outputs, g, bias=bias, fused=fused, init=init, seed=seed)
            for inputs, outputs, g in zip([nin, *sizes], sizes, activations)
        ]
        for k, layer in enumerate(self.layers, 1):
            layer.place(k)

    def trace(self, x: Any) -> list[LayerTrace]:
        records = []
        for layer in self.layers:
            records += layer.trace(x)
            x = records[-1].a
        return records

    def grid(self) -> list[list[Neuron]]:
        return [layer.neurons for layer in self.layers]

    def __repr__(self) -> str:
        sizes = "-".join(str(size) for size in [self.nin] + [layer.nout for layer in self.layers])
        layers = "".join(f"\n  {k}: {layer}" for k, layer in enumerate(self.layers, 1))
        return f"MLP {sizes}, {len(self.parameters())} parameters{layers}"


def _options(neuron: Neuron) -> str:
    flags = ", bias=False" * (neuron.b is None) + ", fused=False" * (not neuron.fused)
    return f"activation={name_of(neuron.activation)!r}{flags}"
