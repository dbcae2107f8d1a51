"""Record a sweep through a network, and sort its steps by the neuron and the weight that they belong to."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograd._display.names import label_of, printable
from autograd._graph.nodes import between
from autograd.calculus import grad
from autograd.engine import Value, as_value, multiply, topological_order
from autograd.functions import softmax
from autograd.stepping import Step
from autograd.stepping.recording import Recording, record
from nn._equations import matrix_form
from nn._model import node_names, shapes
from nn._model.layered import LayeredModel, standard_layers
from nn.activations import name_of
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
    activation: str = ""
    sources: list[Unit] = field(default_factory=list)
    parameters: list[Value] = field(default_factory=list)  # a weight for each source, and then any bias
    activation_steps: list[Step] = field(default_factory=list)
    edge_steps: dict[int, list[tuple[Value, Step]]] = field(default_factory=dict)  # parameter index: (input node, step)

    @cached_property
    def slope(self) -> float:
        """g′(z)"""
        return float(grad(self.a, self.z))

    def has_parameter(self, parameter: Value | None) -> bool:
        return any(p is parameter for p in self.parameters)

    def source(self, i: int) -> Unit | None:
        """What parameter i multiplies. None for the bias."""
        return self.sources[i] if i < len(self.sources) else None

    def parameter_step(self, i: int) -> Step | None:
        """The step between parameter i and this neuron, if the sweep takes it."""
        return self._step_at(i, self.parameters[i])

    def source_step(self, i: int) -> Step | None:
        """The step between source i and this neuron, if the sweep takes it."""
        source = self.source(i)
        return self._step_at(i, source.a) if source else None

    def _step_at(self, i: int, node: Value) -> Step | None:
        return next((step for source, step in self.edge_steps.get(i, []) if source is node), None)

    def contribution(self, i: int, backward: bool) -> float:
        """What edge i adds to a derivative: the source's going backward, and this neuron's going forward."""
        step = self.source_step(i)
        if step is None and not backward:
            step = self.parameter_step(i)
        return step.contribution if step else 0.0

    @property
    def active_edges(self) -> list[int]:
        """The indices of the parameters whose edges the sweep goes along."""
        return [i for i in sorted(self.edge_steps) if self.parameter_step(i) or self.source_step(i)]

    @property
    def has_bias(self) -> bool:
        return len(self.parameters) > len(self.sources)


Edge = tuple[Unit, int]  # a neuron, and the index of one of its parameters


@dataclass
class NetworkSweep:
    """A recorded sweep, with its steps attached to the neurons."""

    recording: Recording
    layers: list[list[Unit]]  # the inputs first
    loss_steps: list[Step]
    has_loss: bool  # if not, the model's one output is differentiated
    show_layer_numbers: bool  # names have a superscript, as in a⁽²⁾
    from_to: bool  # a weight's first subscript is the neuron that it comes from
    numbers: dict[Value, float]  # as they were during the sweep
    target_class: int | None = None  # counted from 0, if the loss is softmax_cross_entropy

    @cached_property
    def probabilities(self) -> list[float]:
        """The softmax of the outputs."""
        return list(softmax([self.numbers[unit.a] for unit in self.layers[-1]]))

    @property
    def neurons(self) -> list[Unit]:
        return [unit for layer in self.layers[1:] for unit in layer]

    @property
    def root_name(self) -> str:
        return "L" if self.has_loss else self.layers[-1][0].a_name

    def name(self, parameter: Value) -> str:
        return self.recording.names.get(parameter) or printable(label_of(parameter)) or "w"

    def layer_name(self, letter: str, k: int) -> str:
        return matrix_form.layer_name(letter, k, self.show_layer_numbers)

    def derivative(self, node: Value) -> float:
        return self.recording.derivatives.get(node, 0.0)


def sweep_network(
    model: LayeredModel, x: Any, target: Any, loss: Loss, mode: str, wrt: Value | None, digits: int
) -> NetworkSweep:
    """Run the model on one row, and record the sweep. The arguments are those of `nn.explain`."""
    standard_layers(model, "nn.explain")
    slots = model.weights_and_biases()
    if len(slots) > MAX_WEIGHTS:
        raise ValueError(
            f"{len(slots):,} weights are too many for a diagram (the limit is {MAX_WEIGHTS}). Use nn.backpropagation"
        )
    if not all(isinstance(p, Value) and p.op is None for p in slots):
        raise ValueError("a diagram needs each weight to be a leaf. For computed weights, use autograd's explain")
    if wrt is not None and not any(wrt is p for p in slots):
        raise ValueError("wrt must be one of the model's weights or biases, such as model.layers[0].neurons[0].w[0]")

    show_layer_numbers = model.layer_modules[0] is not model
    layers = _units(model, x, show_layer_numbers, has_loss=target is not None)
    root = loss_of([unit.a for unit in layers[-1]], target, loss, slots)
    if target is not None:
        if not root.op or root.label:  # the loss needs a node of its own, to take the name L
            root = as_value(root) * 1
        root.label = "L"

    owners = _owners(layers, slots, root, mode)
    used = set(topological_order(root))
    order = [node for node in [*slots, *owners] if node in used]
    trained = [p for p in slots if p.role != "constant"]
    recording = record(root, mode, wrt, digits, between(trained, root, order))

    loss_steps = []
    for (node, position), step in zip(recording.edges, recording.steps):
        owner, in_sum = owners[node]
        if owner is None:
            loss_steps.append(step)
        elif in_sum:
            owner.edge_steps.setdefault(_parameter_of(owner, node, position), []).append((node.inputs[position], step))
        else:
            owner.activation_steps.append(step)
    numbers = {node: node.data for layer in layers for unit in layer for node in (unit.z, unit.a, *unit.parameters)}
    from_to, label = model.subscripts == "from-to", matrix_form.target_class(loss, target)
    return NetworkSweep(recording, layers, loss_steps, target is not None, show_layer_numbers, from_to, numbers, label)


def _units(model: LayeredModel, x: Any, show_layer_numbers: bool, has_loss: bool) -> list[list[Unit]]:
    """Run the forward pass, and make a named Unit for each input and each neuron."""
    given = shapes.as_inputs(x, model.nin)
    inputs = [Value(v.data, label_of(v) or node_names.name("x", None, i)) for i, v in enumerate(given, 1)]
    layers = [[Unit(0, i, v, v, printable(v.label)) for i, v in enumerate(inputs, 1)]]
    neurons_by_layer = model.neurons_by_layer()
    for k, (neurons, values) in enumerate(zip(neurons_by_layer, model.trace(inputs)), 1):
        layers.append([])
        superscript = k if show_layer_numbers else None
        for j, (neuron, z, a) in enumerate(zip(neurons, values.z, values.a), 1):
            subscript = None if neuron is model else j
            a_name, z_name, delta_name = (node_names.name(letter, superscript, subscript) for letter in "azδ")
            if a.unit_inputs is z.unit_inputs:
                a.label = a_name
            z.label = z_name
            if a is z and not has_loss and k == len(neurons_by_layer):  # a linear output is named a, and not z
                a.label = a_name
            activation = name_of(neuron.activation)
            layers[k].append(
                Unit(k, j, a, z, a_name, z_name, delta_name, activation, layers[k - 1], neuron.weights_and_biases())
            )
    return layers


def _owners(
    layers: list[list[Unit]], parameters: list[Value], root: Value, mode: str
) -> dict[Value, tuple[Unit | None, bool]]:
    """For each computed node: its neuron (None for the loss), and whether it is part of that neuron's weighted sum.

    The keys are in a topological order that makes the sweep visit each layer's neurons from the top down.
    """
    seen = {*(unit.a for unit in layers[0]), *parameters}  # topological_order adds to it
    owners: dict[Value, tuple[Unit | None, bool]] = {}
    for layer in layers[1:]:
        units = layer if mode == "forward" else layer[::-1]
        for unit in units:
            for end in (unit.z, unit.a):
                if end not in seen:
                    for node in topological_order(end, seen):
                        owners[node] = (unit, end is unit.z)
    if root not in seen:
        for node in topological_order(root, seen):
            owners[node] = (None, False)
    return owners


def _parameter_of(unit: Unit, node: Value, position: int) -> int:
    """The index of the parameter whose edge in the diagram contains input `position` of `node`."""
    count = len(unit.sources)
    if node.op and node.op.variadic:  # a fused sum: its inputs are the weights, then the sources, then the bias
        return position if position < count else position - count
    if node.op is not multiply:  # with fused=False: an addition, which adds the bias or a product
        node = node.inputs[position] if node.inputs[position].op in (None, multiply) else node.inputs[1]
    parameter = node.inputs[0] if node.op else node
    return next(i for i, p in enumerate(unit.parameters) if p is parameter)
