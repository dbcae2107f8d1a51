"""A worksheet for a few rows through a network: the forward pass, backpropagation, and one update."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from autograd._core import arguments
from autograd._display.files import FilePath
from autograd._display.notation import MOST_TERMS, Notation
from autograd._graph.nodes import between
from autograd._graph.recorded import same  # noqa: F401 (pickles in format 1 look for it here)
from autograd.engine import Value
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity, digits_to_show, learning_rate
from autograd.worksheet.questions import Ask, asked_for, left_blank, what_to_ask
from autograd.worksheet.sheet import Worksheet, checked_and_saved
from nn._model.layered import LayeredModel, standard_layers
from nn.explaining.passes import check_wrt
from nn.explaining.worksheet_figure import NetworkFigure
from nn.explaining.worksheet_network import SheetNetwork
from nn.losses import Loss

MAX_PARAMETERS = 60
MAX_WITH_WRT = 200  # one weight's routes make far fewer questions
MAX_ROWS, MAX_IN_ALL_ROWS = 4, 70  # the second counts each parameter once for each row


def worksheet(
    model: LayeredModel, x: Any, target: Any, loss: Loss = "square", lr: float | None = None, *, ask: Ask = None,
    answers: str = "numbers", by: str = "neuron", symbols: Mapping[str, Any] | None = None,
    path: FilePath | None = None, key: FilePath | None = None, blank: Any = "all", wrt: Value | None = None,
    title: str = "Backpropagation by hand", instructions: str = "", digits: int = 4,
    weights: Mapping[str, float] | None = None,
) -> Worksheet:  # fmt: skip
    """A sheet that asks for each z and a, the loss, each δ and each gradient, and with `lr`, the new weights.

    `x` may be up to four rows, with a target for each. `by="layer"` gives and asks for matrices. `symbols` renames z,
    a, δ and L. `blank` may list the model's neurons and parameters. The rest is as for autograd's `worksheet`.
    It works on a copy of the model, in which a weight that has too many digits to print is rounded.

    >>> from nn import Neuron
    >>> line = Neuron(1, "linear", bias=False)
    >>> line.weights = [2]
    >>> [(question.name, question.answer) for question in worksheet(line, [3], target=1, lr=0.01).questions]
    [('z', 6.0), ('a', 6.0), ('L', 25.0), ('δ', 10.0), ('∂L/∂w₁', 30.0), ('new w₁', 1.7)]
    """
    lr, rows = learning_rate(lr), _rows(model, x, target, wrt)
    by_layer, in_formulas = arguments.choice("by", by, ["neuron", "layer"]) == "layer", answers == "formulas"
    if by_layer and in_formulas:
        raise ValueError('a formula is for one number, so answers="formulas" cannot go with by="layer"')
    asks_the_usual = ask is None and not in_formulas and (by_layer or len(rows) > 1)
    ask = what_to_ask("all" if asks_the_usual else ask, blank, answers)

    def sheet(uses_labels: bool) -> Worksheet:
        network = SheetNetwork(model, rows, loss, symbols, ask is not None, in_formulas, uses_labels)
        trained = [copy for p, copy in network.copies.items() if p.role != "constant" and wrt in (None, p)]
        on_routes = set(between(trained, network.L))
        names, unusual = _names(network, on_routes, has_updates=lr is not None)
        matrices = _matrices(network, names) if by_layer else {}
        asked = left_blank(names, blank if isinstance(blank, str | None) else network.nodes_of(blank), on_routes)
        if len(rows) > 1 and (asks_the_usual or ask == "gradients"):
            asked = {quantity for quantity in asked if quantity.node in (*trained, network.L)}
        asked -= unusual
        if ask is not None:
            names, asked = asked_for(ask, names, asked, matrices)
        names = {quantity: name for quantity, name in names.items() if quantity in asked or quantity not in unusual}
        matrices = {name: own for name, own in matrices.items() if all(q in names for row in own for q in row)}
        given = [node.data for node in (*network.given, *network.targets)]
        shown = digits_to_show(given, arguments.whole("digits", digits))
        problem = Problem(
            network.L, names, asked, shown, lr, network.transposed(), network.targets_by_output(), len(rows),
            is_exam=ask is not None, in_formulas=in_formulas, matrices=matrices,
        )  # fmt: skip
        made = Worksheet(problem, NetworkFigure(problem, network, by_layer), title, instructions, weights)
        if network.has_own_labels and ask is None and not symbols and not network.is_tied:
            made.in_format_1 = sheet(uses_labels=False)
        return made

    return checked_and_saved(sheet(uses_labels=True), path, key)


def _rows(model: LayeredModel, x: Any, target: Any, wrt: Value | None) -> list[tuple[Any, Any]]:
    """Each row with its target. It raises if they, or the model, cannot make a sheet."""
    layers, parameters = standard_layers(model, "nn.worksheet"), model.weights_and_biases()
    widest = max(model.nin, *map(len, layers))
    if len(parameters) > (MAX_PARAMETERS if wrt is None else MAX_WITH_WRT) or widest > MOST_TERMS:
        raise ValueError(
            f"a worksheet takes up to {MAX_PARAMETERS} weights and biases, or {MAX_WITH_WRT} if it follows one of "
            f"them, and {MOST_TERMS} inputs or neurons in a layer. This network has {len(parameters):,}, and "
            f"{widest} in its widest"
        )
    if any(p.op for p in parameters):
        raise ValueError("this sheet needs each weight to be a leaf. For computed weights, use autograd's worksheet")
    if wrt is not None:
        check_wrt(wrt, [p for p in parameters if p.role != "constant"])
    if target is None:
        raise ValueError("a worksheet needs a target, to make a loss")
    xs = list(arguments.in_order("a model's input", x)) if arguments.is_many(x) else [x]
    targets = list(arguments.in_order("the target", target)) if arguments.is_many(target) else [target]
    if not (xs and arguments.is_many(xs[0]) and len(xs[0]) == model.nin):
        return [(xs, targets)]
    if len(xs) == 1:
        return [(xs[0], targets[0] if len(targets) == 1 else targets)]
    if len(xs) > MAX_ROWS or len(xs) * len(parameters) > MAX_IN_ALL_ROWS:
        raise ValueError(
            f"a worksheet takes up to {MAX_ROWS} rows, and rows times parameters up to {MAX_IN_ALL_ROWS}. This has "
            f"{len(xs):,} rows and {len(parameters)} parameters"
        )
    if len(targets) != len(xs):
        raise ValueError(f"each row needs its target, and there are {len(xs)} rows and {len(targets)} target(s)")
    return list(zip(xs, targets))


def _names(
    network: SheetNetwork, on_routes: set[Value], has_updates: bool
) -> tuple[dict[Quantity, str], set[Quantity]]:
    """Every quantity of the sheet, in the order of the work, and those that it has only if they are asked by name."""
    names = {Quantity(VALUE, node): name for node, name in network.names.items()}
    unusual = set()

    def add_gradient(node: Value, name: str = "") -> Quantity:
        names.pop(quantity := Quantity(GRADIENT, node), None)  # a tied weight waits for the last δ that it needs
        names[quantity] = name or Notation().derivative(network.names[network.L], network.names[node])
        return quantity

    for layers in reversed(list(zip(*(row.neurons_by_layer for row in network.rows)))):
        units = [(unit, mark) for layer, mark in zip(layers, network.marks) for unit in layer if unit.z in on_routes]
        unusual |= {add_gradient(unit.a) for unit, _ in units}
        for unit, mark in units:
            add_gradient(unit.z, unit.delta_name + mark)
        for p in (p for unit in layers[0] for p in unit.parameters if p in on_routes):
            add_gradient(p)
    unusual |= {add_gradient(x) for row in network.rows for x in row.inputs}
    if has_updates:
        names |= {Quantity(UPDATE, p): f"new {p.label}" for p in network.copies.values() if p in on_routes}
    if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise ValueError(f"two things on this sheet would be called {repeated[0]}. Change a label or a symbol")
    return names, unusual


def _matrices(network: SheetNetwork, names: Mapping[Quantity, str]) -> dict[str, list[list[Quantity]]]:
    """Each vector and matrix that can be one question. One with a tied weight in it twice cannot."""
    matrices = {}
    for name, delta_name, nodes in network.matrices():
        gradient = delta_name or Notation().derivative(network.names[network.L], name)
        for kind, own_name in [(VALUE, name), (GRADIENT, gradient), (UPDATE, f"new {name}")]:
            rows = [[Quantity(kind, node) for node in row] for row in nodes]
            entries = [quantity for row in rows for quantity in row]
            is_whole = len(names.keys() & entries) == len(entries) and (kind != VALUE or nodes[0][0].op)
            if is_whole and own_name not in names.values():
                matrices[own_name] = rows
    return matrices
