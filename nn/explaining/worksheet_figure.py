"""A network's diagram as a worksheet's diagram. Each neuron has a line for z, for a and for δ."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from autograd._display.equations import EquationTerms, matrix_term, separated
from autograd._display.notation import Notation, UnicodeNotation
from autograd.engine import Value
from autograd.functions import logsumexp_op
from autograd.stepping.scene import Frame, Scene
from autograd.worksheet.content import Figure, SheetScene, Slot, room_for_a_number
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity
from nn._diagram.layout import Neuron, Weight
from nn._diagram.pictures import MAX_ALL_SHOWN, Column, Diagram, Lines, NeuronText
from nn._model.node_names import Symbols
from nn.explaining.passes import Unit
from nn.explaining.worksheet_network import RoundedPass, SheetNetwork

MOST_LISTED = 16  # an exam gives more weights than this as matrices, unless they have labels of their own


class SheetNeuron(NamedTuple):
    """What a pickle in format 1 has in place of a Unit."""

    z: Value
    a: Value
    delta_name: str
    activation: str
    parameters: list[Value]


class NetworkFigure(Figure):
    def __init__(self, problem: Problem, network: SheetNetwork, by_layer: bool) -> None:
        self.problem, self.network = problem, network
        count = sum(len(unit.parameters) for unit in network.rows[0].neurons)
        is_large = problem.is_exam and count > MOST_LISTED and not (network.has_own_labels or problem.in_formulas)
        self.by_layer = by_layer or is_large
        self.first, self.layers = network.rows[0], network.rows[0].neurons_by_layer
        self.notation = UnicodeNotation(problem.digits)
        self.lines = {Quantity(VALUE, x): ((0, j), 0) for j, x in enumerate(self.first.inputs)}
        self.weights: dict[Value, Weight] = {}  # a tied weight's first place
        for unit in reversed(self.first.neurons):
            self.lines |= {quantity: (unit.place, line) for line, quantity in enumerate(self._lines_of(unit))}
            self.weights |= {p: (*unit.place, i) for i, p in enumerate(unit.parameters)}
        self.lines[Quantity(VALUE, problem.root)] = (len(self.layers) + 1, 0), 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "network" in state:
            vars(self).update(state)
            return
        first, problem, row = object.__new__(RoundedPass), state["problem"], state["inputs"]  # a pickle in format 1
        first.inputs, first.neurons_by_layer = row, []
        for k, layer in enumerate(state["layers"], 1):
            units = [
                Unit(k, j, a, z, a.label, z.label, delta_name, None, activation, row, parameters)
                for j, (z, a, delta_name, activation, parameters) in enumerate(layer, 1)
            ]
            first.neurons_by_layer.append(units)
            row = [unit.a for unit in units]
        first.neurons = [unit for units in first.neurons_by_layer for unit in units]
        network = object.__new__(SheetNetwork)
        network.rows, network.targets = [first], list(map(Value, state["targets"]))
        network.names = {quantity.node: name for quantity, name in problem.names.items() if quantity.kind == VALUE}
        network.symbols, network.has_own_labels = Symbols(None, []), False
        problem.targets = network.targets_by_output()
        NetworkFigure.__init__(self, problem, network, by_layer=False)

    def formulas(self, n: Notation) -> list[EquationTerms]:
        problem, lines, deltas = self.problem, list[EquationTerms](), list[EquationTerms]()
        shown = problem.blank if problem.is_exam and not problem.in_formulas else problem.names
        for k in range(1, len(self.layers) + 1):
            a, z, delta = (self.network.symbols.letter(letter, k) for letter in "azδ")
            lines += self._layer(n, k) if problem.is_exam else self._activations(n, k, a, z)
            units = [unit for row in self.network.rows for unit in row.neurons_by_layer[k - 1]]
            has_delta = any(Quantity(GRADIENT, unit.z) in shown for unit in units)
            if has_delta and (definition := self._delta(n, delta, z)) not in deltas:
                deltas.append(definition)
        return [*lines, *self._loss(n), *deltas, *problem.rate(n)]

    def given(self, n: Notation) -> list[EquationTerms]:
        leaves, lines = [x for x in self.network.names if not x.op and not self.problem.in_formulas], []
        for name, _, rows in self.network.matrices() if self.by_layer else ():
            if rows[0][0].op is None:
                lines.append([n.word(name), "=", matrix_term(n, [[x.data for x in row] for row in rows])])
                shown = {x for row in rows for x in row}
                leaves = [x for x in leaves if x not in shown]
        return [*lines, *([n.name(self.network.names[x]).text, "=", n.numeral(x.data)] for x in leaves)]

    def context(self, quantity: Quantity, n: Notation) -> list[EquationTerms]:
        if quantity.node is self.problem.root:
            return self._loss(n)
        if quantity not in self.lines:  # a weight's gradient
            return []
        (k, j), line = self.lines[quantity]
        unit = self.layers[k - 1][j]
        context = [self._activation(n, unit, unit.a_name, unit.z_name)] if line > 0 else []
        if quantity.kind == GRADIENT:
            context.insert(0, self._delta(n, unit.delta_name, unit.z_name))
            context += self._loss(n) if k == len(self.layers) else []
        return context

    def on_screen(self) -> SheetScene:
        diagram, slots = self._build(is_on_screen=True)
        diagram.set_overviews()
        return SheetScene(diagram.scene, slots, partial(self._focus, diagram))

    def on_paper(self, width: float, height: float) -> SheetScene:
        diagram, slots = self._build(is_on_screen=False)
        scene, picture = diagram.scene, diagram.with_all_numbers(width).picture
        scene.overviews, scene.width, scene.height = [picture], picture.width, picture.height
        return SheetScene(scene, slots, partial(self._focus, diagram))

    def _lines_of(self, neuron: Unit) -> list[Quantity]:
        quantities = [Quantity(VALUE, neuron.z), Quantity(VALUE, neuron.a), Quantity(GRADIENT, neuron.z)]
        return [quantity for quantity in quantities if quantity in self.problem.names]

    def _activation(self, n: Notation, unit: Unit, a: str, z: str) -> EquationTerms:
        return [n.name(a).text, "=", n.write(unit.a, {unit.z: n.name(z)}).text]

    def _activations(self, n: Notation, k: int, a: str, z: str) -> list[EquationTerms]:
        """One line for a layer, in the letters a and z, or one for each neuron if they differ."""
        first, *others = (self._activation(n, unit, a, z) for unit in self.layers[k - 1])
        if any(other != first for other in others):
            return [self._activation(n, unit, unit.a_name, unit.z_name) for unit in self.layers[k - 1]]
        return [[*first, n.phrase(f"in layer {k}")] if len(self.layers) > 1 and not self.by_layer else first]

    def _layer(self, n: Notation, k: int) -> list[EquationTerms]:
        """An exam's equations define the network without its diagram."""
        units, name = self.layers[k - 1], self.network.symbols.name
        if self.by_layer:
            W = n.transposed(name("W", k)) if self.first.subscripts == "from-to" else n.word(name("W", k))
            bias = ["+", n.word(name("b", k))] if any(unit.has_bias for unit in units) else []
            weighted_sum = [n.name(name("z", k)).text, "=", W, n.name(name("a", k - 1) if k > 1 else "x").text, *bias]
            return [weighted_sum, *self._activations(n, k, name("a", k), name("z", k))]
        lines: list[EquationTerms] = []
        for unit in units:
            formula = n.write_operation(unit.z, {x: n.name(x.label) for x in unit.z.inputs}).text
            lines += [[n.name(unit.z_name).text, "=", formula], self._activation(n, unit, unit.a_name, unit.z_name)]
        return lines

    def _delta(self, n: Notation, delta: str, z: str) -> EquationTerms:
        return [n.name(delta).text, "=", n.derivative(self.network.names[self.problem.root], z)]

    def _loss(self, n: Notation) -> list[EquationTerms]:
        """Any softmax, each row's loss, and their mean."""
        root, symbols, lines = self.problem.root, self.network.symbols, list[EquationTerms]()
        known = {node: n.name(name) for node, name in self.network.names.items() if node.role != "parameter"}
        if self.problem.is_exam and self.network.probabilities:
            scores = [symbols.name("a", len(self.layers))] if self.by_layer else [u.a_name for u in self.layers[-1]]
            lines.append([n.name(symbols.name("p")).text, "=", n.call("softmax", *(n.name(x).text for x in scores))])
        is_mean = len(self.network.rows) > 1
        if is_mean:
            lines.append([n.phrase("A name that ends in [1] belongs to row 1, and so on.")])
        for L in [*root.inputs[0].inputs, root] if is_mean else [root]:
            sides = [[known[L].text], [n.write(L, {x: name for x, name in known.items() if x is not L}).text]]
            if L.inputs[0].op is logsumexp_op and L.inputs[-1] in known:
                sides.insert(1, [n.minus + n.call("log", n.phrase("softmax of the target class"))])
            lines.append(separated("=", sides))
        return lines

    def _number(self, leaf: Value) -> str:
        return self.notation.numeral(leaf.data)

    def _build(self, is_on_screen: bool) -> tuple[Diagram, dict[Quantity, Slot]]:
        """On screen, a weight has its gradient beside it, and its new value takes its place.

        On paper those are in a table, and a neuron has empty lines between its own, as room to write.
        """
        problem, room = self.problem, room_for_a_number(self.problem.digits)
        names, loss = problem.names, Quantity(VALUE, problem.root)
        prefixes = {quantity: f"{names[quantity]} = " for quantity in self.lines}
        updated = [quantity.node for quantity in names if is_on_screen and quantity.kind == UPDATE]

        def given(x: Value) -> str:
            return x.label if problem.in_formulas or len(self.network.rows) > 1 else f"{x.label} = {self._number(x)}"

        def lines(unit: Unit) -> Lines:
            if problem.is_exam:
                return [(unit.a_name, False)]
            own = [(prefixes[quantity] + problem.text(quantity), False) for quantity in self._lines_of(unit)]
            return own if is_on_screen else [spaced for line in own for spaced in (("", False), line)][1:]

        def weights(unit: Unit) -> list[str]:
            if problem.is_exam and (self.by_layer or len(self.weights) > MAX_ALL_SHOWN):
                return []
            if self.network.has_own_labels or problem.in_formulas:
                return [p.label + ("" if problem.in_formulas else f" = {self._number(p)}") for p in unit.parameters]
            widths = [problem.digits + 3 if p in updated else 0 for p in unit.parameters]
            return [text.center(n, "\N{FIGURE SPACE}") for text, n in zip(unit.weight_texts(self._number), widths)]

        columns = self.first.columns(given, lines, weights)
        columns[0].neurons = [text._replace(name=x.label) for text, x in zip(columns[0].neurons, self.first.inputs)]
        if problem.is_exam:
            return Diagram(Scene([]), [*columns, Column("", [NeuronText(names[loss], [(names[loss], False)])])]), {}
        for column, layer in zip(columns[1:], self.layers):
            column.room = [prefixes[Quantity(VALUE, unit.z)] + room for unit in layer]
            column.weight_caption, column.gradient_room = "W, b", [room] if is_on_screen else []
        loss_text = NeuronText(names[loss], [(prefixes[loss] + problem.text(loss), False)])
        columns.append(Column("", [loss_text], [prefixes[loss] + room]))

        diagram = Diagram(Scene([]), columns)
        slots = {
            quantity: Slot(
                diagram.box[neuron], diagram.cells[neuron][line if is_on_screen else 2 * line], prefixes[quantity]
            )
            for quantity, (neuron, line) in self.lines.items()
            if quantity.node.op
        }
        for quantity in names:
            if is_on_screen and quantity.kind != VALUE and (weight := self.weights.get(quantity.node)):
                value_cell, gradient_cell = diagram.cells[weight]
                if quantity.kind == GRADIENT:
                    slots[quantity] = Slot(diagram.box[weight], gradient_cell, "")
                    diagram.scene.cells[gradient_cell].text = problem.text(quantity)
                else:
                    slots[quantity] = Slot(diagram.box[weight], value_cell, "→")
        return diagram, slots

    def _focus(self, diagram: Diagram, frame: Frame, wanted: Quantity, uses: Collection[Quantity]) -> None:
        lines: dict[Neuron, list[int]] = {}
        weights = []
        for quantity in [wanted, *uses]:
            if quantity in self.lines:
                neuron, line = self.lines[quantity]
                lines.setdefault(neuron, []).append(line)
            else:
                weights.append(self.weights[quantity.node])
        weights = list(dict.fromkeys(weights))
        diagram.show(frame, diagram.focus(lines, weights, weights), must_open=True)
