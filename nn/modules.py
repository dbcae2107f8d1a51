"""A neuron, a layer of neurons, and a stack of layers. Each is a few lines on top of the one before.

Calling one, as in `model(x)`, runs its `forward`. Their base classes let you read and set the Values in `.w` and `.b`
as plain numbers, by `.weights` and `.biases`. Each `notation.label_...` only names a node for pictures, and returns it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from autograd.engine import Value
from autograd.functions import dot
from autograd.support import arguments, trust
from nn.activations import Activation, canonical, function_of, one_each
from nn.support import notation, shapes
from nn.support.starting import Seed, generator, starting_weights
from nn.support.views import LayerViews, MLPViews, NeuronViews


class Neuron(NeuronViews):
    """a = g(b + w₁x₁ + w₂x₂ + ...), with `nin` inputs x, as many weights w, a bias b, and the activation function g.

    g bends the sum, as relu(z) = max(0, z) does. `nonlin=False` is another way to say activation="linear".
    `init` and `seed` choose the random starting weights. `fused` changes the graph, and not the numbers.
    In a layer, the weight to neuron 2 from input 1 is named W₂₁, or with subscripts="from-to" W₁₂.

    >>> neuron = Neuron(2, activation="relu")
    >>> neuron.weights, neuron.biases = [2, -1], [0.5]
    >>> neuron([3, 4]).data
    2.5
    """

    def __init__(
        self, nin: int, activation: Activation = "relu", *,
        bias: bool = True, fused: bool = True, init: str | None = None, seed: Seed = None, nonlin: bool = True,
        subscripts: str = "to-from",
    ) -> None:  # fmt: skip
        self.activation, self.fused = canonical(activation if nonlin else "linear"), fused
        self.w = [Value(w, role="parameter") for w in starting_weights(nin, self.activation, init, seed)]
        self.b = Value(0.0, role="parameter") if bias else None
        notation.label_neuron(self, subscripts=subscripts)

    def forward(self, x: Any) -> Value:
        return self.activate(self.weighted_sum(x))

    def weighted_sum(self, x: Any) -> Value:
        """z = b + w₁x₁ + w₂x₂ + ..."""
        x = shapes.as_inputs(x, len(self.w))
        if self.fused:  # the whole sum is one node, made by one Op, which is quicker
            z = dot(self.w, x, bias=0 if self.b is None else self.b)
        else:  # each product and each addition is a node of its own
            products = [w_i * x_i for w_i, x_i in zip(self.w, x)]
            first, *rest = products if self.b is None else [self.b, *products]
            z = sum(rest, start=first)
        return notation.label_sum(self, z, x)

    def activate(self, z: Value) -> Value:
        """a = g(z)"""
        g = function_of(self.activation)
        a = g(z)
        return notation.label_output(self, a, z)


class Layer(LayerViews):
    """`nout` neurons side by side, all reading the same inputs: a = g(Wx + b). `options` are those of a Neuron.

    The result is a list of Values, or just the Value if there is one neuron.

    >>> layer = Layer(2, 3, activation="linear")
    >>> layer.weights = [[1, 0], [0, 1], [1, 1]]
    >>> [a.data for a in layer([2, 5])]
    [2.0, 5.0, 7.0]
    """

    def __init__(
        self, nin: int, nout: int, activation: Activation = "relu", *, seed: Seed = None, **options: Any
    ) -> None:
        seed = generator(seed)  # one stream of random numbers for all, so that the neurons start out different
        self.neurons = [Neuron(nin, activation, seed=seed, **options) for _ in range(arguments.whole("nout", nout))]
        notation.label_layer(self)

    def forward(self, x: Any) -> Any:
        x = shapes.as_inputs(x)  # turn numbers into Values once, so that the neurons share those nodes
        a = [neuron(x) for neuron in self.neurons]
        return a[0] if len(a) == 1 else a


class MLP(MLPViews):
    """A multilayer perceptron: layers of the sizes in `nouts`, one after another. `options` are those of a Neuron.

    The last layer's activation is `output`, and that of all the others is `activation`, which may be a list.

    >>> MLP(2, [3, 1], activation="tanh", output="sigmoid")
    MLP 2-3-1, 13 parameters
      1: Layer(2, 3, activation='tanh')
      2: Layer(3, 1, activation='sigmoid')
    """

    def __init__(
        self, nin: int, nouts: Iterable[int], activation: Activation | list[Activation] = "relu",
        output: Activation = "linear", *, seed: Seed = None, **options: Any,
    ) -> None:  # fmt: skip
        nouts, seed = shapes.sizes_of(nouts), generator(seed)
        nins = [nin, *nouts[:-1]]  # each layer takes in what the one before puts out
        activations = [*one_each(activation, len(nouts) - 1), output]
        self.layers = [Layer(n, m, g, seed=seed, nonlin=True, **options) for n, m, g in zip(nins, nouts, activations)]
        notation.label_layers(self.layers)

    def forward(self, x: Any) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x


trust.as_plain(Neuron, Layer, MLP)  # each is one fixed formula, so training may run it on many rows at once
