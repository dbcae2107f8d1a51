"""The record of one row's passes through a network. `nn.explain`, `nn.worksheet` and the recursions all read it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from autograd._core import arguments
from autograd._display.names import label_of, printable
from autograd._graph.nodes import between, nodes_behind
from autograd._graph.tidy import tidy
from autograd.calculus import grad
from autograd.engine import Value, as_value, sweep, topological_order
from autograd.stepping import Step
from autograd.stepping.recording import record
from autograd.stepping.steps import MAX_LISTED, Link, Routes
from nn._diagram.layout import Neuron
from nn._diagram.pictures import Column, Lines, NeuronText
from nn._model import node_names, shapes
from nn._model.layered import LayeredModel, standard_layers
from nn.activations import name_of
from nn.explaining.matrix_form import ForwardValues, target_class
from nn.losses import Loss
from nn.training.criterion import loss_of

MAX_WEIGHTS = 600


@dataclass(eq=False)
class Unit:
    """A neuron with its values, or an input (layer 0). `j` is its position in the layer, counted from 1."""

    layer: int
    j: int
    a: Value
    z: Value
    a_name: str
    z_name: str = ""
    delta_name: str = ""
    neuron: Any = None  # the model's own
    activation: str = ""  # its name
    inputs: Sequence[Value] = ()
    parameters: Sequence[Value] = ()  # a weight for each input, and then any bias
    # A NetworkSweep fills in the rest. The keys are indices of parameters, each of which has an edge in the diagram.
    sources: Sequence[Unit] = ()  # whose outputs the inputs are
    parameter_steps: dict[int, Step] = field(default_factory=dict)  # the edge's step that reaches the parameter
    source_steps: dict[int, Step] = field(default_factory=dict)  # and the one that reaches the source
    inner_steps: list[Step] = field(default_factory=list)  # the activation's and, with fused=False, the additions'

    @property
    def place(self) -> Neuron:
        """Its column and row in the diagram, counted from 0."""
        return self.layer, self.j - 1

    @cached_property
    def slope(self) -> float:
        """g′(z)"""
        activation = topological_order(self.a, {*self.z.inputs})  # grad(a, z) would walk through every earlier layer
        return float(sweep(between([self.z], self.a, activation)).get(self.z, 0.0))

    def source(self, i: int) -> Unit | None:
        """What parameter i multiplies. None for the bias."""
        return self.sources[i] if i < len(self.sources) else None

    def sum_before(self, end: int) -> float:
        """In forward mode, what the edges before this one add to ∂z/∂w."""
        steps = self.parameter_steps | self.source_steps  # with wrt=, no edge has both
        return sum(steps[i].contribution for i in sorted(steps) if i < end)

    @property
    def active_edges(self) -> list[int]:
        """The indices of the parameters whose edges the sweep goes along."""
        return sorted({*self.parameter_steps, *self.source_steps})

    def weight_texts(self, number: Callable[[Value], str]) -> list[str]:
        """For the boxes of its weights and its bias, in a diagram."""
        return [number(p) if i < len(self.inputs) else f"b {number(p)}" for i, p in enumerate(self.parameters)]

    @property
    def has_bias(self) -> bool:
        return len(self.parameters) > len(self.inputs)


Edge = tuple[Unit, int]  # a neuron, and the index of one of its parameters


class ForwardPass:
    """Runs one row through a model that `standard_layers` accepts. It makes a Unit of each neuron."""

    def __init__(self, model: LayeredModel, x: Any, symbols: Mapping[str, Any] | None = None) -> None:
        self.show_layer_numbers = model.layer_modules[0] is not model  # names have a superscript, as in a⁽²⁾
        self.subscripts = model.subscripts
        self.symbols = node_names.Symbols(symbols, list(map(len, model.neurons_by_layer())), self.show_layer_numbers)
        given = arguments.one_or_many("a model's input", x)
        names = node_names.numbered("x", len(given))
        # An input that is a Value is copied, so that the record does not reach back into the caller's graph.
        leaves = [Value(v.data, label_of(v) or name) if isinstance(v, Value) else v for v, name in zip(given, names)]
        self.inputs: list[Value] = shapes.as_inputs(leaves, model.nin)
        self.neurons_by_layer: list[list[Unit]] = []
        row = self.inputs
        for k, neurons in enumerate(model.neurons_by_layer(), 1):
            layer = []
            for j, neuron in enumerate(neurons, 1):
                indices = k if self.show_layer_numbers else None, None if neuron is model else j
                parameters, z, a = self.run_neuron(neuron, row, indices)
                a_name, z_name, delta_name = (self.symbols.name(letter, k, indices[1]) for letter in "azδ")
                if a.unit_inputs is z.unit_inputs:
                    a.label = a_name
                z.label = z_name
                activation = name_of(neuron.activation)
                layer.append(Unit(k, j, a, z, a_name, z_name, delta_name, neuron, activation, row, parameters))
            self.neurons_by_layer.append(layer)
            row = shapes.as_inputs([unit.a for unit in layer])
        self.neurons = [unit for layer in self.neurons_by_layer for unit in layer]

    def run_neuron(self, neuron: Any, row: list[Value], indices: tuple[Any, Any]) -> tuple[list[Value], Value, Value]:
        """A neuron's parameters, its z and its a. `indices` are the superscript and the subscript of its names."""
        z = neuron.weighted_sum(row)
        return [*neuron.w] if neuron.b is None else [*neuron.w, neuron.b], z, neuron.activate(z)

    def values(self) -> list[ForwardValues]:
        """Each layer's numbers, as vectors and a matrix."""
        values = []
        for units in self.neurons_by_layer:
            inputs = [x.data for x in units[0].inputs]
            W = np.array([[w.data for w in unit.parameters[: len(inputs)]] for unit in units])
            b = None
            if any(unit.has_bias for unit in units):
                b = [unit.parameters[-1].data if unit.has_bias else 0.0 for unit in units]
            z, a = [unit.z.data for unit in units], [unit.a.data for unit in units]
            values.append(ForwardValues(inputs, W, b, z, a, _activation_name(units)))
        return values

    def columns(
        self, given: Callable[[Value], str], lines: Callable[[Unit], Lines], weights: Callable[[Unit], list[str]]
    ) -> list[Column]:
        """The diagram's columns, up to the loss. The functions write an input, a neuron, and a neuron's weights."""
        inputs = [[(given(x), True)] for x in self.inputs]
        columns = [Column("inputs", list(map(NeuronText, node_names.numbered("x", len(inputs)), inputs)))]
        for units in self.neurons_by_layer:
            neurons = [NeuronText(unit.a_name, lines(unit), weights(unit)) for unit in units]
            columns.append(Column(_activation_name(units)[:14] or "g", neurons))
        return columns


def _activation_name(units: Sequence[Unit]) -> str:
    """The name of the activation that a layer's neurons share, or "" if there is no such name."""
    first, *others = {unit.activation for unit in units}
    return first if not others and first.isidentifier() else ""


def check_wrt(wrt: Value, parameters: Sequence[Value]) -> None:
    if not any(wrt is p for p in parameters):
        raise ValueError("wrt must be one of the model's weights or biases, such as model.layers[0].neurons[0].w[0]")


class NetworkSweep(ForwardPass):
    """A forward pass and a sweep, whose steps are attached to the neurons. The arguments are those of `nn.explain`."""

    def __init__(
        self, model: LayeredModel, x: Any, target: Any, loss: Loss, mode: str, wrt: Value | None, digits: int,
        symbols: Mapping[str, Any] | None = None,
    ) -> None:  # fmt: skip
        standard_layers(model, "nn.explain")
        slots = model.weights_and_biases()
        if len(slots) > MAX_WEIGHTS:
            raise ValueError(
                f"{len(slots):,} weights are too many for a diagram (the limit is {MAX_WEIGHTS}). "
                "Use nn.backpropagation"
            )
        if not all(isinstance(p, Value) and p.op is None for p in slots):
            raise ValueError("a diagram needs each weight to be a leaf. For computed weights, use autograd's explain")
        if wrt is not None:
            check_wrt(wrt, slots)

        super().__init__(model, x, symbols)
        inputs = [Unit(0, i, v, v, printable(v.label)) for i, v in enumerate(self.inputs, 1)]
        self.layers = [inputs, *self.neurons_by_layer]
        for unit in self.neurons:
            unit.sources = self.layers[unit.layer - 1]
        self.has_loss = target is not None  # if not, the model's one output is differentiated
        self.root_name = self.symbols.name("L") if self.has_loss else self.layers[-1][0].a_name
        root = loss_of([unit.a for unit in self.layers[-1]], target, loss, slots)
        if self.has_loss and (not root.op or root.label):  # the loss needs a node of its own, to take the name L
            root = as_value(root) * 1
        if self.has_loss or root is self.layers[-1][0].z:  # a linear output is named a, and not z
            root.label = self.root_name
        self.target_class = target_class(loss, target)

        owners = self._owners(slots, root, mode)
        used = set(topological_order(root))
        order = [node for node in [*slots, *owners] if node in used]
        self.trained = [p for p in slots if p.role != "constant"]
        self.recording = record(root, mode, wrt, digits, between(self.trained, root, order))
        self.is_backward, self.wrt_name = mode == "backward", "" if wrt is None else self.name(wrt)
        self.loss_steps: list[Step] = []
        self.rule = cache(self._rule)
        columns = {p: i for unit in self.neurons for i, p in enumerate(unit.parameters)}
        rows = {unit.a: unit.j - 1 for unit in self.neurons}
        for (node, position), step in zip(self.recording.edges, self.recording.steps):
            owner, reached = owners[node], node.inputs[position]
            if owner is None:
                self.loss_steps.append(step)
            elif reached in columns:
                owner.parameter_steps[columns[reached]] = step
            elif reached in rows:
                owner.source_steps[rows[reached]] = step
            else:
                owner.inner_steps.append(step)

        # The model may be trained before these are shown, so they are read now.
        self.numbers = {node: node.data for node in [*slots, *self.inputs, *owners, root]}
        ends = [node for unit in self.layers[-1] for node in (unit.z, unit.a) if node.role != "constant"]
        self.loss_slopes: dict[Value, float] = dict(zip(ends, grad(root, ends)))
        self.layer_values = dict(enumerate(self.values(), 1))

    def name(self, parameter: Value) -> str:
        return self.recording.names.get(parameter) or printable(label_of(parameter)) or "w"

    def derivative(self, node: Value) -> float:
        return self.recording.derivatives.get(node, 0.0)

    def _rule(self, top: Value, bottom: Value) -> Value:
        """A derivative as a graph, from the Ops' own partials. It is only a number if one of those needs floats."""
        named = {node for unit in self.neurons for node in (unit.z, unit.a)}
        try:
            return tidy(grad(top, bottom, create_graph=True), known=named)
        except TypeError:
            return as_value(grad(top, bottom))

    def edges_from(self, unit: Unit) -> list[Edge]:
        """The edges of the sweep that lead from a neuron to those that it feeds."""
        later = self.layers[unit.layer + 1] if unit.layer + 1 < len(self.layers) else []
        return [(fed, unit.j - 1) for fed in later if unit.j - 1 in fed.source_steps]

    def passes_through_a(self, unit: Unit) -> bool:
        """Whether ∂L/∂z = ∂L/∂a · g′(z) holds to the printed digits.

        It fails only for cross-entropy on a sigmoid whose output has been rounded near 0 or 1.
        """
        if unit.a not in self.loss_slopes:
            return True
        dL_da, dL_dz = self.loss_slopes[unit.a], self.loss_slopes[unit.z]
        return abs(dL_da * unit.slope - dL_dz) <= max(1e-9, 0.1 ** (self.recording.digits + 1)) * abs(dL_dz)

    def routes(self, most: int = MAX_LISTED) -> Routes:
        """The routes from the parameters, through each z and a. A link's place is its edge in the diagram, if any."""
        root, links = self.recording.root, []
        names = {p: self.name(p) for unit in self.neurons for p in unit.parameters}
        for unit in self.neurons:
            names |= {unit.z: unit.z_name, unit.a: unit.a_name}
            for i, p in enumerate(unit.parameters):
                x = unit.source(i)
                links.append(Link(p, unit.z, self.numbers[x.a] if x else 1.0, (*unit.place, i)))
                if x and x.layer > 0:
                    links.append(Link(x.a, unit.z, self.numbers[p], (*unit.place, i)))
            end = unit.a if unit.a.role != "constant" and self.passes_through_a(unit) else unit.z
            if end is not unit.z:
                links.append(Link(unit.z, unit.a, unit.slope, None))
            if self.has_loss and unit.layer == len(self.layers) - 1:
                links.append(Link(end, root, self.loss_slopes[end], (unit.layer + 1, 0, unit.j - 1)))
        return Routes(links, names | {root: self.root_name}, root, most)

    def _owners(self, parameters: list[Value], root: Value, mode: str) -> dict[Value, Unit | None]:
        """The neuron that each computed node belongs to, or None for the loss.

        The keys are in a topological order that makes the sweep visit each layer's neurons from the top down.
        """
        seen = {*self.inputs, *parameters}  # nodes_behind adds to it
        owners: dict[Value, Unit | None] = {}
        for layer in self.neurons_by_layer:
            for unit in layer if mode == "forward" else layer[::-1]:
                owners |= dict.fromkeys(nodes_behind([unit.z, unit.a], seen), unit)
        return owners | dict.fromkeys(nodes_behind([root], seen))
