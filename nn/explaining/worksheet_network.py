"""A worksheet's own copy of a network, with numbers that can be printed exactly, and its loss on a few rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from autograd._core import arguments
from autograd._display.names import label_of, printable
from autograd._graph.recorded import same
from autograd.engine import Value, as_value, log, topological_order
from autograd.functions import dot, logsumexp, total
from autograd.worksheet.problem import GIVEN_DIGITS, printable_number
from autograd.worksheet.working import with_probabilities
from nn import losses
from nn._model import node_names, shapes
from nn._model.layered import LayeredModel
from nn.activations import function_of
from nn.explaining.passes import ForwardPass
from nn.losses import Loss
from nn.training.criterion import loss_of


class SheetNetwork:
    """`rows` has a pass for each row, and `names` a name for each node, in the order of the work.

    With several rows, a name ends in its row's mark, as in z⁽¹⁾₂[1]. A node's `.label` is its name without that.
    """

    def __init__(
        self, model: LayeredModel, rows: list[tuple[Any, Any]], loss: Loss, symbols: Mapping[str, Any] | None,
        is_exam: bool, in_formulas: bool, uses_labels: bool,
    ) -> None:  # fmt: skip
        self.is_exam, self.in_formulas, self.uses_labels = is_exam, in_formulas, uses_labels
        parameters = model.weights_and_biases()
        self.copies = {p: self._copy(p, p.role) for p in parameters}
        self.is_tied = len(self.copies) < len(parameters)
        self.marks = [f"[{r}]" if len(rows) > 1 else "" for r in range(1, len(rows) + 1)]
        inputs = [shapes.as_inputs(x, model.nin) for x, _ in rows]
        self.rows = [RoundedPass(model, list(map(self._copy, x)), symbols, self) for x in inputs]
        self.symbols, first = self.rows[0].symbols, self.rows[0]
        usual = [*node_names.numbered("x", model.nin), *first.usual_names]
        own = [*first.inputs, *(p for unit in first.neurons for p in unit.parameters)]
        self.has_own_labels = [node.label for node in own] != usual  # a tied weight has the name of its first place

        self.names = {x: x.label + mark for row, mark in zip(self.rows, self.marks) for x in row.inputs}
        self.names |= {p: p.label for p in self.copies.values()}
        self.targets: list[Value] = []  # of all the rows
        self.probabilities: list[list[Value]] = []
        row_losses = [
            self._row_loss(row, target, loss, mark) for row, (_, target), mark in zip(self.rows, rows, self.marks)
        ]
        self.L = row_losses[0] if len(rows) == 1 else total(row_losses) / len(rows)
        self.names[self.L] = self.symbols.name("L")
        self.given = [node for node in self.names if node.op is None]
        if any(not x.op and x.role != "constant" and x not in self.names for x in topological_order(self.L)):
            raise ValueError(
                "the loss or an activation reads a Value that is not a weight, a bias or an input, and the sheet has "
                "no place for it. Use a plain number, or autograd's worksheet"
            )

    def _copy(self, node: Value, role: str = "input") -> Value:
        """A name with a layer's number is ours, and may be that of a place in another network."""
        label = printable(label_of(node))
        is_kept = self.uses_labels and not (node_names.is_ours(label) and "⁽" in label)
        return Value(printable_number(node.data, GIVEN_DIGITS), label if is_kept else "", role)

    def _row_loss(self, row: ForwardPass, target: Any, loss: Loss, mark: str) -> Value:
        """The loss as a student writes it. Our cross-entropies have more operations, to be exact at any size."""
        outputs = [unit.a for unit in row.neurons_by_layer[-1]]
        is_softmax = loss in ("softmax_cross_entropy", losses.softmax_cross_entropy)
        targets = [self._copy(as_value(t)) for t in arguments.one_or_many("the target", target)]
        self.targets += targets
        has_names = self.is_exam and not is_softmax and (self.in_formulas or any(t.label for t in targets))
        for j, t in enumerate(targets if has_names else (), 1):
            self.names[t] = (t.label or self.symbols.name("t", None, j if len(targets) > 1 else None)) + mark
        self.names |= {node: node.label + mark for unit in row.neurons for node in (unit.z, unit.a)}

        ys: list[Any] = targets if has_names else [t.data for t in targets]
        L = loss_of(outputs, ys, loss, list(self.copies))  # this also checks that the loss suits the model and targets
        if is_softmax and self.is_exam:
            p, L = with_probabilities(outputs, int(ys[0]))
            self.probabilities.append(p)
            self.names |= {node: self.symbols.name("p", None, j) + mark for j, node in enumerate(p, 1)}
        elif is_softmax:
            L = logsumexp(outputs) - outputs[int(ys[0])]
        elif loss in ("cross_entropy", losses.cross_entropy):
            chances = [a if t.data == 1 else 1 - a for a, t in zip(outputs, targets)]
            if min(p.data for p in chances) < 1e-3:
                raise ValueError("the network is too sure of a wrong answer for its loss to be found by hand")
            if has_names:
                first, *others = (-(t * log(a) + (1 - t) * log(1 - a)) for a, t in zip(outputs, targets))
            else:
                first, *others = (-log(p) for p in chances)
            L = sum(others, start=first)
        L = L if L.op and L not in set(outputs) else same(L)
        self.names[L] = self.symbols.name("L") + mark
        return L

    def targets_by_output(self) -> dict[Value, Value | float]:
        """A class number stands for a target of 1 at its own output, and of 0 at the others."""
        outputs = [[unit.a for unit in row.neurons_by_layer[-1]] for row in self.rows]
        if len(self.targets) == len(self.rows) < sum(map(len, outputs)):
            return {a: float(k == t.data) for own, t in zip(outputs, self.targets) for k, a in enumerate(own)}
        pairs = zip((a for own in outputs for a in own), self.targets)
        return {a: t if t in self.names else t.data for a, t in pairs}

    def nodes_of(self, parts: Iterable[Any]) -> set[Value]:
        """The copies of some parameters, and of some neurons with their parameters: a bias's gradient gives δ away."""
        nodes, units = set(), {unit.neuron: unit for unit in self.rows[0].neurons}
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
        layers = self.rows[0].neurons_by_layer
        square = [unit for units in layers for unit in units if len(unit.inputs) == len(units)]
        weights = {(*unit.place, i): w for unit in square for i, w in enumerate(unit.parameters[: len(unit.inputs)])}
        return {w: weights[k, i, j] for (k, j, i), w in weights.items() if i != j}

    def matrices(self) -> Iterator[tuple[str, str, list[list[Value]]]]:
        """Each vector and matrix: its name, that of its gradient if it is a δ, and its rows. A vector is a column."""
        name, first = self.symbols.name, self.rows[0]
        for row, mark in zip(self.rows, self.marks):
            yield "x" + mark, "", [[x] for x in row.inputs]
            for k, units in enumerate(row.neurons_by_layer, 1):
                yield name("z", k) + mark, name("δ", k) + mark, [[unit.z] for unit in units]
                yield name("a", k) + mark, "", [[unit.a] for unit in units]
        for p, mark in zip(self.probabilities, self.marks):
            yield name("p") + mark, "", [[node] for node in p]
        for k, units in enumerate(first.neurons_by_layer, 1):
            W = [list(unit.parameters[: len(unit.inputs)]) for unit in units]
            yield name("W", k), "", [list(column) for column in zip(*W)] if first.subscripts == "from-to" else W
            if any(unit.has_bias for unit in units):
                yield name("b", k), "", [[unit.parameters[-1] if unit.has_bias else as_value(0)] for unit in units]


class RoundedPass(ForwardPass):
    """A pass on the copies of the weights. Every weighted sum is one node, whatever `fused` is."""

    def __init__(
        self, model: LayeredModel, x: Sequence[Value], symbols: Mapping[str, Any] | None, network: SheetNetwork
    ) -> None:
        self.network, self.usual_names = network, list[str]()
        super().__init__(model, x, symbols)

    def run_neuron(self, neuron: Any, row: list[Value], indices: tuple[Any, Any]) -> tuple[list[Value], Value, Value]:
        parameters = [self.network.copies[p] for p in neuron.weights_and_biases()]
        for parameter, name in zip(parameters, node_names.parameter_names(len(row), *indices, self.subscripts)):
            parameter.label = parameter.label or name
            self.usual_names.append(name)
        z = dot(parameters[: len(row)], row, bias=0 if neuron.b is None else parameters[-1])
        a = function_of(neuron.activation)(z)
        if not isinstance(a, Value) or a.op is None or a is z:
            a = same(a if a is z else 0 * z + a)
        return parameters, z, a
