"""A network's diagram as a worksheet's diagram. Each neuron has a line for z, for a and for δ."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from autograd._display.notation import UnicodeNotation
from autograd.engine import Value
from autograd.functions import logsumexp_op
from autograd.stepping.scene import Frame, Scene
from autograd.worksheet.content import SheetScene, Slot, room_for_a_number
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity
from nn._diagram.pictures import Column, Diagram, Neuron, NeuronText, Weight


class SheetNeuron(NamedTuple):
    z: Value
    a: Value
    delta_name: str
    activation: str
    parameters: list[Value]  # its weights, and then any bias


class NetworkFigure:
    def __init__(
        self, problem: Problem, inputs: list[Value], layers: list[list[SheetNeuron]], targets: list[float]
    ) -> None:
        self.problem, self.inputs, self.layers, self.targets = problem, inputs, layers, targets
        self.notation = UnicodeNotation(problem.digits)
        self.lines: dict[Quantity, tuple[Neuron, int]] = {Quantity(VALUE, x): ((0, j), 0) for j, x in enumerate(inputs)}
        self.weights: dict[Value, Weight] = {}
        for k, layer in enumerate(layers, 1):
            for j, neuron in enumerate(layer):
                self.lines |= {quantity: ((k, j), line) for line, quantity in enumerate(self._lines_of(neuron))}
                self.weights |= {p: (k, j, i) for i, p in enumerate(neuron.parameters)}
        self.lines[Quantity(VALUE, problem.root)] = (len(layers) + 1, 0), 0

    def formulas(self) -> list[str]:
        activations = []
        for k, layer in enumerate(self.layers, 1):
            kinds = dict.fromkeys(self._activation(neuron, "a", "z") for neuron in layer)
            if len(kinds) > 1:
                activations += [self._activation(neuron, neuron.a.label, neuron.z.label) for neuron in layer]
            else:
                activations += [f"{kind} in layer {k}" if len(self.layers) > 1 else kind for kind in kinds]
        has_deltas = any(quantity.kind == GRADIENT for quantity in self.problem.names)
        return [*activations, self._loss(), *(["δ = ∂L/∂z"] if has_deltas else []), *self._rate()]

    def given(self) -> list[str]:
        return [self._equation(x) for x in (*self.inputs, *self.weights)]

    def context(self, quantity: Quantity) -> list[str]:
        if quantity.kind == UPDATE:
            return self._rate()
        if quantity.node is self.problem.root:
            return [self._loss()]
        if quantity not in self.lines:  # a weight's gradient
            return []
        (k, j), line = self.lines[quantity]
        neuron = self.layers[k - 1][j]
        context = [self._activation(neuron, neuron.a.label, neuron.z.label)] if line > 0 else []
        if quantity.kind == GRADIENT:
            context.insert(0, f"{neuron.delta_name} = ∂L/∂{neuron.z.label}")
            if k == len(self.layers):
                context.append(self._loss())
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

    def _lines_of(self, neuron: SheetNeuron) -> list[Quantity]:
        quantities = [Quantity(VALUE, neuron.z), Quantity(VALUE, neuron.a), Quantity(GRADIENT, neuron.z)]
        return [quantity for quantity in quantities if quantity in self.problem.names]

    def _activation(self, neuron: SheetNeuron, a: str, z: str) -> str:
        return f"{a} = {self.notation.write(neuron.a, {neuron.z: self.notation.name(z)}).text}"

    def _loss(self) -> str:
        root, outputs = self.problem.root, {neuron.a: self.notation.name(neuron.a.label) for neuron in self.layers[-1]}
        formula = self.notation.write(root, outputs).text
        if root.inputs[0].op is logsumexp_op and root.inputs[-1] in outputs:
            return f"L = −log(softmax of the target class) = {formula}"
        return f"L = {formula}"

    def _rate(self) -> list[str]:
        return [] if self.problem.lr is None else [f"learning rate = {self.problem.lr:.8g}"]

    def _equation(self, leaf: Value) -> str:
        return f"{leaf.label} = {self.notation.numeral(leaf.data)}"

    def _text(self, quantity: Quantity) -> str:
        return "?" if quantity in self.problem.blank else self.notation.numeral(self.problem.numbers[quantity])

    def _build(self, is_on_screen: bool) -> tuple[Diagram, dict[Quantity, Slot]]:
        """On screen, a weight has its gradient beside it, and its new value takes its place.

        On paper those are in a table, and a neuron has empty lines between its own, as room to write.
        """
        names, room = self.problem.names, room_for_a_number(self.problem.digits)
        prefixes = {quantity: f"{names[quantity]} = " for quantity in self.lines}
        columns = [Column("inputs", [NeuronText(x.label, [(self._equation(x), True)]) for x in self.inputs])]
        for layer in self.layers:
            texts = []
            for neuron in layer:
                lines = [(prefixes[quantity] + self._text(quantity), False) for quantity in self._lines_of(neuron)]
                weights = [self._weight_text(p, is_on_screen) for p in neuron.parameters]
                texts.append(NeuronText(neuron.a.label, lines if is_on_screen else _spaced(lines), weights))
            caption = layer[0].activation if all(n.activation == layer[0].activation for n in layer) else ""
            rooms = [prefixes[Quantity(VALUE, neuron.z)] + room for neuron in layer]
            caption = caption[:14] if caption.isidentifier() else "g"
            columns.append(Column(caption, texts, rooms, "W, b", [room] if is_on_screen else []))
        loss = Quantity(VALUE, self.problem.root)
        lines = [(prefixes[loss] + self._text(loss), False)]
        columns.append(Column("", [NeuronText("L", lines)], [f"L = {room}"]))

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
                    diagram.scene.cells[gradient_cell].text = self._text(quantity)
                else:
                    slots[quantity] = Slot(diagram.box[weight], value_cell, "→")
        return diagram, slots

    def _weight_text(self, parameter: Value, is_on_screen: bool) -> str:
        k, _, i = self.weights[parameter]
        is_bias = i == (len(self.inputs) if k == 1 else len(self.layers[k - 2]))
        text = f"b {self.notation.numeral(parameter.data)}" if is_bias else self.notation.numeral(parameter.data)
        if is_on_screen and Quantity(UPDATE, parameter) in self.problem.names:
            return text.center(self.problem.digits + 3, "\N{FIGURE SPACE}")  # room for the new value
        return text

    def _focus(self, diagram: Diagram, frame: Frame, wanted: Quantity | None, uses: Collection[Quantity]) -> None:
        if wanted is None:
            diagram.scene.set_views(frame, [])
            return
        lines: dict[Neuron, list[int]] = {}
        weights = []
        for quantity in [wanted, *(q for q in self.problem.names if q in uses)]:
            if quantity in self.lines:
                neuron, line = self.lines[quantity]
                lines.setdefault(neuron, []).append(line)
            else:
                weights.append(self.weights[quantity.node])
        weights = list(dict.fromkeys(weights))
        diagram.show(frame, diagram.focus(lines, weights, weights), must_open=True)


def _spaced(lines: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    return [spaced for line in lines for spaced in (("", False), line)][1:]
