"""The equations of a network's sweep, with their numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from autograd._display.equations import ColouredTerm, EquationTerms, EquationWriter, product, separated, vector
from autograd._display.notation import MOST_TERMS, Notation, UnicodeNotation
from autograd._display.number_format import NEARLY_ONE
from autograd.calculus import grad
from autograd.engine import Value
from nn._model import node_names
from nn.explaining.matrix_form import LayerEquations, carried, local, total
from nn.explaining.passes import NetworkSweep, Unit

LONGEST_RULE = 36  # characters; a longer formula for a slope is left out


def writer(sweep: NetworkSweep, method: Callable[..., list[EquationTerms]], *arguments: Any) -> EquationWriter:
    """A method of Equations with its arguments, as a function of the notation."""
    return lambda notation: method(Equations(sweep, notation), *arguments)


class Equations:
    """Writes the lines of each step in one notation, `n`: plain text or LaTeX."""

    def __init__(self, sweep: NetworkSweep, n: Notation) -> None:
        self.sweep, self.n = sweep, n

    def name(self, name: str) -> str:
        return self.n.name(name).text

    def gradient_of(self, name: str) -> str:
        return self.n.derivative(self.sweep.root_name, name)

    def derivative_by_w(self, name: str) -> str:
        return self.n.derivative(name, self.sweep.wrt_name)

    def slope(self, z_name: str) -> ColouredTerm:
        return local(self.n.call("g′", self.name(z_name)))

    def times(self, first: float, second: float, colour_names: tuple[str, str] = ("carried", "local")) -> EquationTerms:
        factors = map(self.n.factor, (first, second))
        return product(self.n, *map(ColouredTerm, factors, colour_names))

    def notes(self, by: str) -> list[EquationTerms]:
        """Define the symbols that the steps use and that are not nodes of the graph."""
        n, sweep, names = self.n, self.sweep, self.sweep.recording.names
        lines: list[EquationTerms] = []
        # With a linear activation, a and z are one node, which has only one of the two names.
        for unit in sweep.neurons:
            if unit.a is unit.z and unit.z in sweep.recording.derivatives:
                pair = [unit.z_name, unit.a_name] if names[unit.z] == unit.a_name else [unit.a_name, unit.z_name]
                lines.append([self.name(pair[0]), "=", self.name(pair[1])])
        lines.append(["g", n.phrase("is a neuron's activation function, and"), n.word("g′"), n.phrase("is its slope")])
        if by != "edge":
            inputs = [self.name(unit.a_name) for unit in sweep.layers[0]]
            if len(inputs) > MOST_TERMS:
                inputs = [*inputs[:MOST_TERMS], n.dots]
            lines.append(["x", "=", n.bracket(", ".join(inputs))])
        if by == "layer":
            lines.append([n.phrase("A name with no subscript is a whole layer's vector or matrix")])
            lines.append([n.elementwise_times, n.phrase("multiplies two vectors entry by entry")])
        if sweep.target_class is not None and sweep.is_backward:
            lines.append(["p", n.phrase("holds the probability of each class")])
        return lines

    # ---- The forward pass

    def values(self, by: str) -> list[EquationTerms]:
        """The start of the printed text: the forward pass, as matrices if the steps are whole layers."""
        if by != "layer":
            return self.sweep.recording.values(self.n)
        lines = [line for k in self.sweep.layer_values for line in self.layer(k)]
        return lines + self.loss() if self.sweep.has_loss else lines

    def neuron(self, unit: Unit) -> list[EquationTerms]:
        """The weighted sum z, term by term, and then a = g(z)."""
        n, numbers = self.n, self.sweep.numbers
        pairs = list(zip(unit.parameters, unit.sources))
        bias = unit.parameters[len(pairs) :]
        named = [product(n, self.name(self.sweep.name(w)), self.name(x.a_name)) for w, x in pairs]
        filled = [product(n, n.factor(numbers[w]), n.factor(numbers[x.a])) for w, x in pairs]
        products = [[n.factor(numbers[w] * numbers[x.a])] for w, x in pairs]
        bias_number = [[n.factor(numbers[b])] for b in bias]
        z, a = self.name(unit.z_name), self.name(unit.a_name)
        lines: list[EquationTerms] = [
            [z, "=", *separated("+", [[self.name(self.sweep.name(b))] for b in bias] + named)],
            ["=", *separated("+", bias_number + filled)],
        ]
        if len(unit.parameters) > 1:
            lines.append(["=", *separated("+", bias_number + products)])
        lines.append(["=", n.numeral(numbers[unit.z])])
        activation = [z, "="]
        if unit.a is not unit.z:
            activation = self.formula(unit.a, defining=True) or [n.call("g", z), "="]
        return [*lines, [a, "=", *activation, n.numeral(numbers[unit.a])]]

    def layer(self, k: int) -> list[EquationTerms]:
        """z = W a + b, and a = g(z)."""
        return [equation.line() for equation in self._layer(k).forward(self.sweep.layer_values[k])]

    def loss(self) -> list[EquationTerms]:
        """The loss by its usual formula and, if rounding made another one necessary, by that one too."""
        root = self.sweep.recording.root
        if self.sweep.target_class is not None:
            return self._softmax_loss(self.sweep.target_class)
        usual, exact = self.formula(root), Equations(self.sweep, self.n.exact()).formula(root)
        formulas = usual if exact == usual else usual + exact
        return [["L", "=", *formulas, self.n.numeral(self.sweep.recording.numbers[root])]]

    def _softmax_loss(self, label: int) -> list[EquationTerms]:
        """The probabilities, and L = -log(p) for the target class."""
        n, sweep, layer = self.n, self.sweep, self._layer(len(self.sweep.layers) - 1)
        p = sweep.probabilities
        sides = [["L"], [n.minus + n.call("log", layer.probability(label))]]
        if 0 < p[label] <= NEARLY_ONE:  # otherwise p has rounded to 0 or 1, and its log would not give L
            sides.append([n.minus + n.call("log", n.numeral(p[label]))])
        sides.append([n.numeral(sweep.recording.numbers[sweep.recording.root])])
        note = n.phrase(f"The target is class {label}, which is output {label + 1}.")
        return [layer.probabilities(sweep.layer_values[layer.k].a, p).line(), separated("=", sides), [note]]

    # ---- Backward

    def loss_backward_by_layer(self, outputs: Sequence[Unit]) -> list[EquationTerms]:
        """∂L/∂a as a vector for a softmax, whose outputs all depend on each other. Otherwise, as `loss_backward`."""
        sweep, label = self.sweep, self.sweep.target_class
        if label is None or len(outputs) < len(sweep.layers[-1]):
            return self.loss_backward(outputs)
        layer, p = self._layer(outputs[0].layer), sweep.probabilities
        d = [sweep.derivative(unit.a) for unit in outputs]
        return [
            layer.probabilities(sweep.layer_values[layer.k].a, p).line(),
            layer.softmax_gradient(p, label, d).line(),
            ["y", self.n.phrase("is 1 for the target class and 0 for the others.")],
            [self.n.phrase("For the target class,"), *layer.class_gradient(p, label, label, d[label]).line()],
        ]

    def _softmax_backward(self, outputs: Sequence[Unit], label: int) -> list[EquationTerms]:
        """The probabilities, and then ∂L/∂a for each of these outputs."""
        n, sweep, layer = self.n, self.sweep, self._layer(outputs[0].layer)
        p, scores = sweep.probabilities, n.word(sweep.layer_name("a", outputs[0].layer))
        lines: list[EquationTerms] = [["p", "=", n.call("softmax", scores), "=", *vector(n, p)]]
        for unit in outputs:
            line = layer.class_gradient(p, label, unit.j - 1, sweep.derivative(unit.a)).line()
            lines.append([*line, n.phrase("for the target class")] if unit.j - 1 == label else line)
        return lines

    def loss_backward(self, outputs: Sequence[Unit]) -> list[EquationTerms]:
        """∂L/∂a for each output."""
        if self.sweep.target_class is not None:
            return self._softmax_backward(outputs, self.sweep.target_class)
        lines: list[EquationTerms] = []
        for unit in outputs:
            if self.passes_through_a(unit):
                slope = total(self.n.numeral(self.sweep.derivative(unit.a)))
                rule = self._rule(self.sweep.recording.root, unit.a)
                lines.append([total(self.gradient_of(unit.a_name)), "=", *rule, slope])
            else:
                words = self.n.phrase("has rounded, so the gradient goes straight to")
                lines.append([self.name(unit.a_name), words, self.name(unit.z_name)])
        return lines

    def delta(self, unit: Unit, with_rule: bool = True) -> list[EquationTerms]:
        """δ = ∂L/∂a · g′(z). `with_rule` adds a line that works out g′(z)."""
        n, delta = self.n, total(self.n.numeral(self.sweep.derivative(unit.z)))
        start = [total(self.name(unit.delta_name)), "=", total(self.gradient_of(unit.z_name)), "="]
        if not self.passes_through_a(unit):
            return [[*start, delta]]
        factors = product(n, carried(self.gradient_of(unit.a_name)), self.slope(unit.z_name))
        lines: list[EquationTerms] = [
            [*start, *factors, "=", *self.times(self.sweep.derivative(unit.a), unit.slope), "=", delta]
        ]
        if with_rule:
            lines.append(self._slope(unit))
        return lines

    def edge_backward(self, unit: Unit, i: int) -> list[EquationTerms]:
        """The gradient of parameter i, and what its edge adds to the gradient of its source."""
        n, w, x, delta = self.n, unit.parameters[i], unit.source(i), carried(self.name(unit.delta_name))
        lines: list[EquationTerms] = []
        if step := unit.parameter_steps.get(i):
            factors: EquationTerms = [delta]
            if x:
                factors = [*product(n, delta, local(self.name(x.a_name))), "=", *self.times(step.carried, step.local)]
            lines.append(
                [total(self.gradient_of(self.sweep.name(w))), "=", *factors, "=", total(n.numeral(step.after))]
            )
        if x and (step := unit.source_steps.get(i)):
            before, after = (total(n.numeral(number)) for number in (step.before, step.after))
            factors = product(n, delta, local(self.name(self.sweep.name(w))))
            numbers = [before, "+", *self.times(step.carried, step.local), "=", after]
            lines.append([total(self.gradient_of(x.a_name)), n.plus_equals, *factors, n.phrase("giving"), *numbers])
        return lines

    def neuron_backward(self, unit: Unit) -> list[EquationTerms]:
        """δ, and then the neuron's edges. Several edges are written as one formula "for each input i"."""
        n, lines, count = self.n, self.delta(unit, with_rule=False), len(unit.sources)
        weights, sources = unit.parameter_steps.keys() - {count}, unit.source_steps.keys()
        if len(weights | sources) <= 1:
            return lines + [line for i in unit.active_edges for line in self.edge_backward(unit, i)]
        W, a = self._general_weight_name(unit), self.sweep.layer_name("a", unit.layer - 1) + "ᵢ"
        delta = carried(self.name(unit.delta_name))
        if count in unit.parameter_steps:
            lines.append([total(self.gradient_of(self.sweep.name(unit.parameters[count]))), "=", delta])
        formulas: list[EquationTerms] = []
        if weights:
            formulas.append([total(self.gradient_of(W)), "=", *product(n, delta, local(self.name(a)))])
        if sources:
            formulas.append([total(self.gradient_of(a)), n.plus_equals, *product(n, delta, local(self.name(W)))])
        return [*lines, [*separated(n.phrase("and"), formulas), n.phrase("for each input"), "i"]]

    def layer_backward(self, units: Sequence[Unit]) -> list[EquationTerms]:
        """Backpropagation in matrix form. If only some of the layer's neurons take part, they go one by one."""
        n, sweep, k = self.n, self.sweep, units[0].layer
        if not self._is_whole_layer(units):
            return [line for unit in units for line in self.neuron_backward(unit)]
        layer, delta = self._layer(k), [sweep.derivative(unit.z) for unit in units]
        if all(self.passes_through_a(unit) for unit in units):
            d = [sweep.derivative(unit.a) for unit in units]
            lines = [layer.delta(d, [unit.slope for unit in units], delta).line()]
        else:
            lines = [layer.delta_from_z(delta).line()]
        reached = [x for x in sweep.layers[k - 1] if x.a in sweep.recording.derivatives]
        if len(reached) == len(sweep.layers[k - 1]):
            d = [sweep.derivative(x.a) for x in reached]
            lines.append(layer.input_gradient(sweep.layer_values[k].W, delta, d).line())
            reached = []
        for x in reached:
            terms = [self.times(sweep.derivative(unit.z), sweep.numbers[unit.parameters[x.j - 1]]) for unit in units]
            result = total(n.numeral(sweep.derivative(x.a)))
            lines.append([total(self.gradient_of(x.a_name)), "=", *separated("+", terms), "=", result])
        if sweep.recording.wrt is None:
            weights, *biases = layer.parameter_gradients(delta, sweep.layer_values[k])
            lines.append(weights.line())
            lines += [bias._replace(result=()).line() for bias in biases]  # δ's numbers are already beside it
        return lines

    def gradients(self) -> list[EquationTerms]:
        """The closing summary: ∂L/∂W and ∂L/∂b for each layer."""
        equations = []
        for k, units in enumerate(self.sweep.layers[1:], 1):
            if any(p.role != "constant" for unit in units for p in unit.parameters):
                # The sweep skips a neuron that leads to no trained weight, so its δ is not in the recording.
                delta = grad(self.sweep.recording.root, [unit.z for unit in units])
                equations += self._layer(k).parameter_gradients(delta, self.sweep.layer_values[k])
        return [equation.only_result().line() for equation in equations]

    def named_gradients(self, found: dict[Value, float]) -> list[EquationTerms]:
        return [[self.gradient_of(self.sweep.name(p)), "=", self.n.numeral(g)] for p, g in found.items()]

    def results(self, by: str) -> list[EquationTerms]:
        """The end of the printed text: the gradients, as matrices if the steps are whole layers."""
        if by == "layer" and self.sweep.recording.wrt is None:
            return self.gradients()
        return self.sweep.recording.results(self.n)

    # ---- Forward, for one weight

    def term(self, unit: Unit, i: int) -> tuple[EquationTerms, EquationTerms]:
        """What parameter i's edge adds to ∂z/∂w: in symbols, and in numbers."""
        n, w, x = self.n, unit.parameters[i], unit.source(i)
        if step := unit.parameter_steps.get(i):  # the direct term
            return [local(self.name(x.a_name) if x else "1")], [local(n.factor(step.local))]
        assert x
        step = unit.source_steps[i]
        named = product(n, local(self.name(self.sweep.name(w))), carried(self.derivative_by_w(x.a_name)))
        return named, self.times(step.local, step.carried, ("local", "carried"))

    def edge_forward(self, unit: Unit, i: int) -> list[EquationTerms]:
        """Add one edge's term to ∂z/∂w."""
        n = self.n
        named, numbers = self.term(unit, i)
        before = sum(unit.contribution(k, backward=False) for k in unit.active_edges if k < i)
        after = before + unit.contribution(i, backward=False)
        lines: list[EquationTerms] = [
            [total(self.derivative_by_w(unit.z_name)), n.plus_equals, *named],
            [total(n.numeral(before)), "+", *numbers, "=", total(n.numeral(after))],
        ]
        if unit.parameters[i] is self.sweep.recording.wrt:
            lines.append([n.phrase("This is the direct term.")])
        return lines

    def activation_forward(self, unit: Unit) -> list[EquationTerms]:
        """∂a/∂w = g′(z) · ∂z/∂w"""
        n, sweep = self.n, self.sweep
        factors = product(n, self.slope(unit.z_name), carried(self.derivative_by_w(unit.z_name)))
        numbers = self.times(unit.slope, sweep.derivative(unit.z), ("local", "carried"))
        result = total(n.numeral(sweep.derivative(unit.a)))
        return [
            [total(self.derivative_by_w(unit.a_name)), "=", *factors, "=", *numbers, "=", result],
            self._slope(unit),
        ]

    def neuron_forward(self, unit: Unit) -> list[EquationTerms]:
        """∂a/∂w = g′(z) · (the sum of the edges' terms)"""
        n, terms = self.n, [self.term(unit, i) for i in unit.active_edges]

        def times_sum(slope: ColouredTerm, parts: list[EquationTerms]) -> EquationTerms:
            inside = separated("+", parts)
            return [slope, n.times.strip(), *(["(", *inside, ")"] if len(parts) > 1 else inside)]

        named, numbers = [term[0] for term in terms], [term[1] for term in terms]
        return [
            [total(self.derivative_by_w(unit.a_name)), "=", *times_sum(self.slope(unit.z_name), named)],
            ["=", *times_sum(local(n.factor(unit.slope)), numbers)],
            ["=", total(n.numeral(self.sweep.derivative(unit.a)))],
        ]

    def layer_forward(self, units: Sequence[Unit]) -> list[EquationTerms]:
        """∂a/∂w for a whole layer. If only some of its neurons take part, they go one by one."""
        sweep, k = self.sweep, units[0].layer
        if not self._is_whole_layer(units):
            return [line for unit in units for line in self.neuron_forward(unit)]
        layer, wrt = self._layer(k), self.sweep.wrt_name
        previous = [sweep.derivative(x.a) for x in units[0].sources]
        dz, da = [sweep.derivative(unit.z) for unit in units], [sweep.derivative(unit.a) for unit in units]
        sums = layer.sum_derivatives(wrt, sweep.layer_values[k].W, previous, dz)
        return [sums.line(), layer.output_derivatives(wrt, [unit.slope for unit in units], dz, da).line()]

    def loss_forward(self, outputs: Sequence[Unit]) -> list[EquationTerms]:
        """∂L/∂w, as a sum over the outputs."""
        n, sweep, root = self.n, self.sweep, self.sweep.recording.root
        ends = [(unit.a_name, unit.a) if self.passes_through_a(unit) else (unit.z_name, unit.z) for unit in outputs]
        named = [product(n, local(self.gradient_of(name)), carried(self.derivative_by_w(name))) for name, _ in ends]
        numbers = [self.times(grad(root, node), sweep.derivative(node), ("local", "carried")) for _, node in ends]
        return [
            [total(self.derivative_by_w("L")), "=", *separated("+", named)],
            ["=", *separated("+", numbers), "=", total(n.numeral(sweep.recording.gradient))],
        ]

    # ---- Helpers

    def _layer(self, k: int) -> LayerEquations:
        return LayerEquations(self.n, k, self.sweep.root_name, self.sweep.subscripts, self.sweep.show_layer_numbers)

    def _is_whole_layer(self, units: Sequence[Unit]) -> bool:
        """Whether the sweep takes in all of a layer's neurons, and does not start or end at one of its weights."""
        has_wrt = any(p is self.sweep.recording.wrt for p in units[0].parameters)
        return len(units) == len(self.sweep.layers[units[0].layer]) and not has_wrt

    def _general_weight_name(self, unit: Unit) -> str:
        """The name of the neuron's weight for input i, such as W⁽¹⁾₂ᵢ."""
        if unit.z_name == "z":  # the model is one neuron
            return self.sweep.layer_name("w", unit.layer) + "ᵢ"
        subscripts = [node_names.name("", None, unit.j), "ᵢ"]
        if self.sweep.subscripts == "from-to":
            subscripts.reverse()
        separator = "," if unit.j > 9 else ""
        return self.sweep.layer_name("W", unit.layer) + separator.join(subscripts)

    def _slope(self, unit: Unit) -> EquationTerms:
        rule = map(local, self._rule(unit.a, unit.z))
        return [self.slope(unit.z_name), "=", *rule, local(self.n.numeral(unit.slope))]

    def _rule(self, top: Value, bottom: Value) -> list[str]:
        """The formula for a derivative and an equals sign, if there is a short one."""
        try:
            return [] if bottom.role == "constant" else self.formula(grad(top, bottom, create_graph=True))
        except TypeError:  # the operation's derivative works only on floats, so it has no formula
            return []

    def formula(self, node: Value, defining: bool = False) -> list[str]:
        """A node's formula in terms of z and a, followed by "=". Empty if the formula is long or is only a number.

        With `defining`, the node is a neuron's a, and it is written in terms of that neuron's z.
        """
        neurons = self.sweep.neurons
        if defining:
            names = {unit.z: unit.z_name for unit in neurons if unit.a is node}
        else:
            names = {unit.z: unit.z_name for unit in neurons} | {unit.a: unit.a_name for unit in neurons}

        def written(n: Notation) -> str:
            return n.write(node, {x: n.name(name) for x, name in names.items()}).text

        text = written(UnicodeNotation())
        fits = len(text) <= LONGEST_RULE * len(self.sweep.layers[-1]) and any(map(str.isalpha, text))
        return [written(self.n), "="] if fits else []

    def passes_through_a(self, unit: Unit) -> bool:
        """Whether ∂L/∂z = ∂L/∂a · g′(z) holds to the printed digits.

        It fails only for cross-entropy on a sigmoid whose output has been rounded near 0 or 1.
        """
        if unit.layer < len(self.sweep.layers) - 1 or unit.a.role == "constant":
            return True
        dL_da, dL_dz = grad(self.sweep.recording.root, [unit.a, unit.z])
        return bool(abs(dL_da * unit.slope - dL_dz) <= max(1e-9, 0.1 ** (self.sweep.recording.digits + 1)) * abs(dL_dz))
