"""A worksheet for one row through a network: the forward pass, backpropagation, and one update."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from autograd._core import arguments
from autograd._display.files import FilePath
from autograd._display.notation import MOST_TERMS, Notation
from autograd._graph.nodes import between
from autograd.engine import Op, Value, as_value, log, topological_order
from autograd.functions import dot, logsumexp
from autograd.worksheet.problem import (
    GRADIENT,
    UPDATE,
    VALUE,
    Problem,
    Quantity,
    digits_to_show,
    left_blank,
    printable_number,
)
from autograd.worksheet.sheet import Worksheet, checked_and_saved
from nn import losses
from nn._model import node_names, shapes
from nn._model.layered import LayeredModel, standard_layers
from nn.activations import function_of
from nn.explaining.passes import ForwardPass, check_wrt
from nn.explaining.worksheet_figure import NetworkFigure, targets_by_output
from nn.losses import Loss
from nn.training.criterion import loss_of

MAX_PARAMETERS = 60
MAX_WITH_WRT = 200  # one weight's routes make far fewer questions
GIVEN_DIGITS = 2  # a weight or an input that cannot be printed exactly is rounded to this many

# A linear neuron's a is its z. The sheet asks for both, so they need to be two nodes.
same = Op("=", lambda z: z, lambda z, out: 1.0)


def worksheet(
    model: LayeredModel, x: Any, target: Any, loss: Loss = "square", lr: float | None = None, *,
    path: FilePath | None = None, key: FilePath | None = None, blank: Any = "all", wrt: Value | None = None,
    title: str = "Backpropagation by hand", instructions: str = "", digits: int = 4,
    weights: Mapping[str, float] | None = None,
) -> Worksheet:  # fmt: skip
    """A sheet that asks for each z and a, the loss, each δ and each gradient, and with `lr`, the new weights.

    It works on a copy of the model, in which a weight that has too many digits to print is rounded. `wrt` keeps one
    weight's routes. `blank` is "all", "values", "gradients", or a list of the model's neurons and parameters.
    `weights` says how much each skill counts in the score.

    >>> from nn import Neuron
    >>> line = Neuron(1, "linear", bias=False)
    >>> line.weights = [2]
    >>> [(question.name, question.answer) for question in worksheet(line, [3], target=1, lr=0.01).questions]
    [('z', 6.0), ('a', 6.0), ('L', 25.0), ('δ', 10.0), ('∂L/∂w₁', 30.0), ('new w₁', 1.7)]
    """
    if target is None:
        raise ValueError("a worksheet needs a target, to make a loss")
    if lr is not None and arguments.number(lr) <= 0:
        raise ValueError(f"the learning rate must be positive, got {lr}")
    lr = None if lr is None else printable_number(float(lr), GIVEN_DIGITS)
    network = _RoundedPass(model, x, MAX_PARAMETERS if wrt is None else MAX_WITH_WRT)
    targets = [printable_number(as_value(t).data, GIVEN_DIGITS) for t in arguments.one_or_many("the target", target)]
    outputs = [neuron.a for neuron in network.neurons_by_layer[-1]]
    L = _loss(outputs, targets, loss, list(network.copies))
    own = {*network.inputs, *network.copies.values()}
    if any(node.op is None and node.role != "constant" and node not in own for node in topological_order(L)):
        raise ValueError(
            "the loss or an activation reads a Value that is not a weight, a bias or an input, and the sheet has no "
            "place for it. Use a plain number, or autograd's worksheet"
        )
    if wrt is not None:
        check_wrt(wrt, [p for p in network.copies if p.role != "constant"])

    trained = [p for p in network.copies.values() if p.role != "constant"] if wrt is None else [network.copies[wrt]]
    on_routes = set(between(trained, L))
    names = _names(network, L, on_routes, has_updates=lr is not None)
    if not isinstance(blank, str) and blank is not None:
        blank = network.nodes_of(blank)
    given = [quantity.node.data for quantity in names if quantity.node.op is None]
    digits = digits_to_show([*given, *targets], arguments.whole("digits", digits))
    asked = left_blank(names, blank, on_routes)
    problem = Problem(L, names, asked, digits, lr, network.transposed(), targets_by_output(outputs, targets))
    sheet = Worksheet(problem, NetworkFigure(problem, network), title, instructions, weights)
    return checked_and_saved(sheet, path, key)


class _RoundedPass(ForwardPass):
    """A pass on rounded copies of the weights and the inputs. Every weighted sum is one node, whatever `fused` is."""

    def __init__(self, model: LayeredModel, x: Any, max_parameters: int) -> None:
        layers, parameters = standard_layers(model, "nn.worksheet"), model.weights_and_biases()
        if len(parameters) > max_parameters or max(model.nin, *map(len, layers)) > MOST_TERMS:
            raise ValueError(
                f"a worksheet takes up to {MAX_PARAMETERS} weights and biases, or {MAX_WITH_WRT} if it follows one of "
                f"them, and {MOST_TERMS} inputs or neurons in a layer. This network has {len(parameters):,}, and "
                f"{max(model.nin, *map(len, layers))} in its widest"
            )
        if len(set(parameters)) < len(parameters) or any(p.op for p in parameters):
            raise ValueError("this sheet needs each weight to be its own leaf. For others, use autograd's worksheet")
        self.copies = {p: Value(printable_number(p.data, GIVEN_DIGITS), role=p.role) for p in parameters}
        super().__init__(model, [printable_number(v.data, GIVEN_DIGITS) for v in shapes.as_inputs(x, model.nin)])

    def run_neuron(self, neuron: Any, row: list[Value], indices: tuple[Any, Any]) -> tuple[list[Value], Value, Value]:
        parameters = [self.copies[p] for p in neuron.weights_and_biases()]
        for parameter, name in zip(parameters, node_names.parameter_names(len(row), *indices, self.subscripts)):
            parameter.label = name
        z = dot(parameters[: len(row)], row, bias=0 if neuron.b is None else parameters[-1])
        a = function_of(neuron.activation)(z)
        if not isinstance(a, Value) or a.op is None or a is z:
            a = same(a if a is z else 0 * z + a)
        return parameters, z, a

    def nodes_of(self, parts: Iterable[Any]) -> set[Value]:
        """The copies of some parameters, and of some neurons with their parameters: a bias's gradient gives δ away."""
        nodes, units = set(), {unit.neuron: unit for unit in self.neurons}
        for part in arguments.one_or_many("blank", parts):
            if part in units:
                nodes |= {units[part].z, units[part].a, *units[part].parameters}
            elif isinstance(part, Value) and part in self.copies:
                nodes.add(self.copies[part])
            else:
                raise ValueError(f"blank must list the model's own neurons, weights and biases, got {part!r:.60}")
        return nodes

    def transposed(self) -> dict[Value, Value]:
        """For each weight Wᵢⱼ of a square layer, Wⱼᵢ."""
        square = [unit for unit in self.neurons if len(unit.inputs) == len(self.neurons_by_layer[unit.layer - 1])]
        weights = {(*unit.place, i): w for unit in square for i, w in enumerate(unit.parameters[: len(unit.inputs)])}
        return {w: weights[k, i, j] for (k, j, i), w in weights.items() if i != j}


def _loss(outputs: list[Value], targets: list[float], loss: Loss, weights: Sequence[Value]) -> Value:
    """The loss as a student writes it. Our cross-entropies have more operations, to be exact at any size."""
    L = loss_of(outputs, targets, loss, weights)  # this also checks that the loss suits the model and the targets
    if loss in ("softmax_cross_entropy", losses.softmax_cross_entropy):
        L = logsumexp(outputs) - outputs[int(targets[0])]
    if loss in ("cross_entropy", losses.cross_entropy):
        chances = [a if y == 1 else 1 - a for a, y in zip(outputs, targets)]
        if min(p.data for p in chances) < 1e-3:
            raise ValueError("the network is too sure of a wrong answer for its loss to be found by hand")
        first, *others = (-log(p) for p in chances)
        L = sum(others, start=first)
    return L if L.op and L not in set(outputs) else same(L)


def _names(network: _RoundedPass, L: Value, on_routes: set[Value], has_updates: bool) -> dict[Quantity, str]:
    """Every quantity of the sheet, in the order of the work."""
    parameters = [p for neuron in network.neurons for p in neuron.parameters]
    forward = [*network.inputs, *parameters, *(node for neuron in network.neurons for node in (neuron.z, neuron.a))]
    names = {Quantity(VALUE, node): node.label for node in forward} | {Quantity(VALUE, L): "L"}
    for layer in reversed(network.neurons_by_layer):
        names |= {Quantity(GRADIENT, neuron.z): neuron.delta_name for neuron in layer if neuron.z in on_routes}
        for p in (p for neuron in layer for p in neuron.parameters if p in on_routes):
            names[Quantity(GRADIENT, p)] = Notation().derivative("L", p.label)
    if has_updates:
        names |= {Quantity(UPDATE, p): f"new {p.label}" for p in parameters if p in on_routes}
    return names
