"""Group the steps of a network's sweep by edge, by neuron or by layer. The player shows one group at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from autograd.stepping import Group
from nn.explaining.equations import Equations, writer
from nn.explaining.passes import Edge, NetworkSweep, Unit


@dataclass
class StepGroup:
    """A group of steps, and the parts of the diagram that it passes through."""

    group: Group
    activations: Sequence[Unit] = ()
    edges: Sequence[Edge] = ()
    outputs: Sequence[Unit] = ()  # only in the group for the loss: the neurons that feed it


def group_steps(sweep: NetworkSweep, by: str) -> list[StepGroup]:
    """All the groups, in the order of the sweep."""
    layers = [[unit for unit in layer if unit.z in sweep.recording.derivatives] for layer in sweep.neurons_by_layer]
    parts = [units for units in (layers[::-1] if sweep.is_backward else layers) if units]
    if by != "layer":
        parts = [[unit] for units in parts for unit in units]
    if by == "edge":
        groups = [group for [unit] in parts for group in _edge_by_edge(sweep, unit)]
    else:
        groups = [_whole_neurons(sweep, units, by) for units in parts]
    outputs = [unit for unit in layers[-1] if unit.a.role != "constant"]
    if not sweep.has_loss or not outputs:
        return groups
    method = Equations.loss_forward
    if sweep.is_backward:
        method = Equations.loss_backward_by_layer if by == "layer" else Equations.loss_backward
    loss = StepGroup(Group("The loss", tuple(sweep.loss_steps), writer(sweep, method, outputs)), outputs=outputs)
    return [loss, *groups] if sweep.is_backward else [*groups, loss]


def _edge_by_edge(sweep: NetworkSweep, unit: Unit) -> list[StepGroup]:
    """A group for the neuron's activation, and one for each of its edges."""
    groups, active = [], unit.active_edges
    for i in active:
        title = f"{'Weight' if unit.source(i) else 'Bias'} {sweep.name(unit.parameters[i])}"
        # With fused=False, an inactive edge can still have a step, for its addition. That goes in the last group.
        edges = [k for k in unit.edge_steps if k == i or (k not in active and i == active[-1])]
        steps = tuple(step for k in edges for step in unit.edge_steps[k])
        equations = writer(sweep, Equations.edge_backward if sweep.is_backward else Equations.edge_forward, unit, i)
        groups.append(StepGroup(Group(title, steps, equations), edges=[(unit, i)]))
    equations = writer(sweep, Equations.delta if sweep.is_backward else Equations.activation_forward, unit)
    activation = StepGroup(Group(f"Activation {unit.a_name}", tuple(unit.activation_steps), equations), [unit])
    return [activation, *groups] if sweep.is_backward else [*groups, activation]


def _whole_neurons(sweep: NetworkSweep, units: list[Unit], by: str) -> StepGroup:
    """One group for the activations and the edges of a neuron, or of a layer's neurons."""
    title = f"Layer {units[0].layer}" if by == "layer" else f"Neuron {units[0].a_name}"
    if by == "layer":
        equations = writer(sweep, Equations.layer_backward if sweep.is_backward else Equations.layer_forward, units)
    else:
        equations = writer(sweep, Equations.neuron_backward if sweep.is_backward else Equations.neuron_forward, *units)
    edges = [(unit, i) for unit in units for i in unit.active_edges]
    activation_steps = [step for unit in units for step in unit.activation_steps]
    edge_steps = [step for unit in units for own in unit.edge_steps.values() for step in own] if edges else []
    steps = activation_steps + edge_steps if sweep.is_backward else edge_steps + activation_steps
    return StepGroup(Group(title, tuple(steps), equations), units, edges)
