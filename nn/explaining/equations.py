"""The equations of a network's sweep, with their numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from autograd._display.equations import ColouredTerm, EquationTerms, EquationWriter, joined, separated
from autograd._display.matrices import elided
from autograd._display.notation import MOST_TERMS, Formula, Notation, UnicodeNotation
from autograd._display.number_format import NEARLY_ONE
from autograd.calculus import grad
from autograd.engine import Value
from nn.explaining.matrix_form import Equation, LayerEquations, Quantity, carried, local, plain, total
from nn.explaining.passes import NetworkSweep, Unit

LONGEST_RULE = 50  # characters for each neuron in it, with one letter for a name. A longer formula is left out
MOST_WEIGHTS = 2  # a neuron with more weights than this works out only the gradient of its first


def writer(sweep: NetworkSweep, method: Callable[..., list[EquationTerms]], *arguments: Any) -> EquationWriter:
    """A method of Equations with its arguments, as a function of the notation."""
    return lambda notation: method(Equations(sweep, notation), *arguments)


class Equations:
    """Writes the lines of each step in one notation, `n`: plain text or LaTeX."""

    def __init__(self, sweep: NetworkSweep, n: Notation) -> None:
        self.sweep, self.n, self.root = sweep, n, sweep.recording.root

    def definitions(self) -> list[EquationTerms]:
        """For the first slide: a = g(z), and the loss. An equation is one term, so that it is never broken."""
        n, sweep, last = self.n, self.sweep, self._layer()
        letters = dict.fromkeys(
            (sweep.symbols.letter("a", k), sweep.symbols.letter("z", k)) for k in sweep.layer_values
        )
        activations = [[f"{self._name(a)} = {n.call('g', self._name(z))}"] for a, z in letters]
        loss = [self._name(sweep.root_name)]
        if sweep.target_class is not None:
            loss += ["=", n.minus + n.call("log", last.probability(sweep.target_class)), n.phrase("where")]
            loss.append(f"{last.probability()} = {n.call('softmax', last.symbol('a'))}")
        elif sweep.has_loss and (formula := _formula(self.n, self.root, sweep.layers[-1])):
            loss += ["=", *formula]
        return [separated(n.phrase("or"), activations), loss]

    def values(self, by: str) -> list[EquationTerms]:
        """The start of the printed text: the forward pass, and the symbols that are not nodes of the graph."""
        n, sweep, names = self.n, self.sweep, self.sweep.recording.names
        if by == "layer":
            lines = [line for k in sweep.layer_values for line in self.layer(k)] + self.loss()
            lines.append(["x", "=", *self._listed([self._name(unit.a_name) for unit in sweep.layers[0]])])
            lines.append([n.phrase("A name with no subscript is a whole layer's vector or matrix")])
            lines.append([n.elementwise_times, n.phrase("multiplies two vectors entry by entry")])
        else:
            lines = sweep.recording.values(n)
        # With a linear activation, a and z are one node, which has only one of the two names.
        for unit in sweep.neurons:
            if unit.a is unit.z and unit.z in sweep.recording.derivatives:
                pair = [unit.z_name, unit.a_name] if names[unit.z] == unit.a_name else [unit.a_name, unit.z_name]
                lines.append([self._name(pair[0]), "=", self._name(pair[1])])
        lines.append(["g", n.phrase("is a neuron's activation function, and"), n.word("g′"), n.phrase("is its slope")])
        if sweep.has_loss:
            lines.append([self._name(sweep.root_name), n.phrase("is the loss")])
        if sweep.target_class is not None and sweep.is_backward:
            lines.append([self._layer().probability(), n.phrase("holds the probability of each class")])
        return lines

    def results(self, by: str) -> list[EquationTerms]:
        """The gradients at the end: ∂L/∂W and ∂L/∂b if the steps are whole layers, and otherwise one by one."""
        if by != "layer" or self.sweep.recording.wrt is not None:
            return self.sweep.recording.results(self.n)
        equations = []
        for k, units in enumerate(self.sweep.neurons_by_layer, 1):
            if any(unit.parameter_steps for unit in units):
                # The sweep skips a neuron that leads to no trained weight, so its δ is not in the recording.
                equations += self._layer(k).parameter_gradients(grad(self.root, [unit.z for unit in units]))
        return [equation._replace(formula=(), working=()).line() for equation in equations]

    # ---- The forward pass

    def neuron(self, unit: Unit) -> list[EquationTerms]:
        """The weighted sum z, term by term, and then a = g(z)."""
        n, count, z = self.n, len(unit.sources), self._value(unit.z_name, unit.z)
        terms = [[self._value(self.sweep.name(b), b)] for b in unit.parameters[count:]]
        for w, x in zip(unit.parameters, unit.sources):
            terms.append([self._value(self.sweep.name(w), w), self._value(x.a_name, x.a)])
        weighted_sum = self._sum(z, terms)
        lines = weighted_sum._replace(result=()).lines()
        if len(terms) > 1:
            lines.append(["=", *separated("+", [[n.factor(math.prod(x.number for x in term))] for term in terms])])
        g_of_z = [z.symbol] if unit.a is unit.z else _formula(self.n, unit.a, [unit], False) or [n.call("g", z.symbol)]
        return [*lines, ["=", *weighted_sum.result], self._equation(self._value(unit.a_name, unit.a), g_of_z).line()]

    def layer(self, k: int) -> list[EquationTerms]:
        """z = W a + b, and a = g(z)."""
        return [equation.line() for equation in self._layer(k).forward()]

    def forward_pass(self) -> list[EquationTerms]:
        """The whole pass in short: each layer's z and a as a row of numbers, and then the loss."""
        lines = []
        for k, values in self.sweep.layer_values.items():
            for equation, numbers in zip(self._layer(k).forward(), (values.z, values.a)):
                row = self._listed([self.n.numeral(number) for number in numbers])
                lines.append(equation._replace(working=(), result=row).line())
        return lines + self.loss(in_short=True)

    def loss(self, in_short: bool = False) -> list[EquationTerms]:
        """The loss by its usual formula and, if rounding made another one necessary, by that one too."""
        n, sweep, label = self.n, self.sweep, self.sweep.target_class
        L = self._value(sweep.root_name, self.root)
        if label is None:
            usual, exact = (_formula(way, self.root, sweep.layers[-1]) for way in (n, n.changed(is_exact=True)))
            return [self._equation(L, usual, [] if exact == usual else exact).line()] if sweep.has_loss else []
        last = self._layer()
        formula, working = ([n.minus + n.call("log", p)] for p in (last.probability(label), n.numeral(last.p[label])))
        has_rounded = not 0 < last.p[label] <= NEARLY_ONE  # then its log would not give L
        lines = [self._probabilities(in_short), self._equation(L, formula, [] if has_rounded else working).line()]
        return lines if in_short else [*lines, [n.phrase(f"The target is class {label}, which is output {label + 1}.")]]

    def _probabilities(self, in_short: bool) -> EquationTerms:
        """p = softmax(a), as a row of numbers or with matrices."""
        last = self._layer()
        equation = last.probabilities()
        row = self._listed(list(map(self.n.numeral, last.p)), most=len(last.p))
        return (equation._replace(working=(), result=row) if in_short else equation).line()

    # ---- Backward

    def loss_backward(self, outputs: Sequence[Unit], by: str) -> list[EquationTerms]:
        """∂L/∂a for each output. By layer it is a vector for a softmax, whose outputs all depend on each other."""
        n, sweep, label, last = self.n, self.sweep, self.sweep.target_class, self._layer()
        if label is None:
            return list(map(self._loss_slope, outputs))
        d = [sweep.derivative(unit.a) for unit in sweep.layers[-1]]
        lines = {unit.j - 1: last.class_gradient(label, unit.j - 1, d[unit.j - 1]).line() for unit in outputs}
        if label in lines:
            lines[label] = [*lines[label], n.phrase("for the target class")]
        if by != "layer" or len(outputs) < len(d):
            return [self._probabilities(in_short=True), *lines.values()]
        t = [self._name(sweep.symbols.name("t")), n.phrase("is 1 for the target class and 0 for the others.")]
        return [self._probabilities(in_short=False), last.softmax_gradient(label, d).line(), t, lines[label]]

    def _loss_slope(self, unit: Unit) -> EquationTerms:
        if not self.sweep.passes_through_a(unit):
            words = self.n.phrase("has rounded, so the gradient goes straight to")
            return [self._name(unit.a_name), words, self._name(unit.z_name)]
        return self._worked(total(*self._derivative(unit.a_name, unit.a)), self.root, unit.a, self.sweep.layers[-1])

    def delta(self, unit: Unit) -> list[EquationTerms]:
        """g′(z), and then δ = ∂L/∂z = ∂L/∂a · g′(z)."""
        delta, dz = ColouredTerm(self._name(unit.delta_name), "total"), total(*self._derivative(unit.z_name, unit.z))
        if not self.sweep.passes_through_a(unit):
            return [[delta, "=", *self._equation(dz).line()]]
        factors = [carried(*self._derivative(unit.a_name, unit.a)), self._slope(unit)]
        return [self._worked_slope(unit), [delta, "=", *self._sum(dz, [factors]).line()]]

    def edge_backward(self, unit: Unit, i: int) -> list[EquationTerms]:
        """The gradient of parameter i, and what its edge adds to the gradient of its source."""
        lines = [self._weight_gradient(unit, i)] if i in unit.parameter_steps else []
        if (step := unit.source_steps.get(i)) and (x := unit.source(i)):
            named, numbers = self._added(x.a_name, x.a, self._passed_on(unit, i), step.before, step.after)
            lines.append([*named, self.n.phrase("giving"), *numbers])
        return lines

    def neuron_backward(self, unit: Unit) -> list[EquationTerms]:
        """∂L/∂a, g′(z), δ, and the gradients of the neuron's parameters."""
        weights = [i for i in unit.parameter_steps if unit.source(i)]
        left_out = weights[1:] if len(weights) > MOST_WEIGHTS else []
        lines = [self._weight_gradient(unit, i) for i in unit.parameter_steps if i not in left_out]
        if left_out:
            lines[0] = [*lines[0], self.n.phrase(f"(and likewise for {len(left_out)} more weights)")]
        collected = self._collected(unit).lines() if self.sweep.edges_from(unit) else []
        return [*collected, *self.delta(unit), *lines]

    def layer_sums(self, units: Sequence[Unit]) -> list[EquationTerms]:
        """∂L/∂a = Wᵀ δ and, if it is short, its first entry as a sum."""
        sweep, k = self.sweep, units[0].layer + 1
        delta, d = [sweep.derivative(fed.z) for fed in sweep.layers[k]], [sweep.derivative(unit.a) for unit in units]
        lines = [self._layer(k).input_gradient(delta, d).line()]
        if len(delta) <= self.n.most_entries:
            lines.append([self.n.phrase("Its first entry is"), *self._collected(units[0]).line()])
        return lines

    def layer_delta(self, units: Sequence[Unit]) -> list[EquationTerms]:
        """g′(z), and then δ = ∂L/∂a ⊙ g′(z)."""
        sweep, layer = self.sweep, self._layer(units[0].layer)
        d, delta = [sweep.derivative(unit.a) for unit in units], [sweep.derivative(unit.z) for unit in units]
        if not all(map(sweep.passes_through_a, units)):
            return [layer.delta(None, None, delta).line()]
        return [self._worked_slopes(units), layer.delta(d, [unit.slope for unit in units], delta).line()]

    def layer_gradients(self, units: Sequence[Unit]) -> list[EquationTerms]:
        """∂L/∂b = δ and ∂L/∂W = δ aᵀ. They share a line, and δ's numbers."""
        weights, *biases = self._layer(units[0].layer).parameter_gradients([self.sweep.derivative(u.z) for u in units])
        lines = [bias._replace(result=()).line() for bias in biases] + [weights.line()]
        return [separated(self.n.phrase("and"), lines)]

    def _weight_gradient(self, unit: Unit, i: int) -> EquationTerms:
        """∂L/∂w = δ · what the weight multiplies"""
        w, factors = unit.parameters[i], [carried(self._name(unit.delta_name), self.sweep.derivative(unit.z))]
        if x := unit.source(i):
            factors.append(local(self._name(x.a_name), self.sweep.numbers[x.a]))
        return self._sum(total(*self._derivative(self.sweep.name(w), w)), [factors]).line()

    def _collected(self, unit: Unit) -> Equation:
        """A hidden neuron's ∂L/∂a, as the sum of δ · w over the neurons that it feeds."""
        terms = [self._passed_on(*edge) for edge in self.sweep.edges_from(unit)]
        return self._sum(total(*self._derivative(unit.a_name, unit.a)), terms)

    # ---- Forward, for one weight

    def edge_forward(self, unit: Unit, i: int) -> list[EquationTerms]:
        """Add one edge's term to ∂z/∂w."""
        lines = self._added(unit.z_name, unit.z, self._passed_on(unit, i), unit.sum_before(i), unit.sum_before(i + 1))
        return [*lines, [self.n.phrase("This is the direct term.")]] if i in unit.parameter_steps else lines

    def neuron_forward(self, unit: Unit, by: str) -> list[EquationTerms]:
        """∂a/∂w = g′(z) · ∂z/∂w. By neuron, ∂z/∂w comes first, as the sum of the edges' terms."""
        dz, da = self._derivative(unit.z_name, unit.z), self._derivative(unit.a_name, unit.a)
        lines = [self._worked_slope(unit), self._sum(total(*da), [[self._slope(unit), carried(*dz)]]).line()]
        if by == "edge":
            return lines
        return self._sum(total(*dz), [self._passed_on(unit, i) for i in unit.active_edges]).lines() + lines

    def layer_forward(self, units: Sequence[Unit]) -> list[EquationTerms]:
        """∂z/∂w, g′(z) and ∂a/∂w, for a whole layer."""
        sweep, slopes = self.sweep, [unit.slope for unit in units]
        previous = [sweep.derivative(x.a) for x in units[0].sources]
        dz, da = [sweep.derivative(unit.z) for unit in units], [sweep.derivative(unit.a) for unit in units]
        sums, outputs = self._layer(units[0].layer).derivatives(sweep.wrt_name, previous, dz, slopes, da)
        return [sums.line(), self._worked_slopes(units), outputs.line()]

    def loss_forward(self, outputs: Sequence[Unit]) -> list[EquationTerms]:
        """∂L/∂w, as a sum over the outputs."""
        sweep, terms = self.sweep, []
        for unit in outputs:
            name, node = (unit.a_name, unit.a) if sweep.passes_through_a(unit) else (unit.z_name, unit.z)
            slope = local(self.n.derivative(sweep.root_name, name), sweep.loss_slopes[node])
            terms.append([slope, carried(*self._derivative(name, node))])
        return self._sum(total(*self._derivative(sweep.root_name, self.root)), terms).lines()

    # ---- Quantities, and the shapes of equations

    def _name(self, name: str) -> str:
        return self.n.name(name).text

    def _value(self, name: str, node: Value) -> Quantity:
        return plain(self._name(name), self.sweep.numbers[node])

    def _derivative(self, name: str, node: Value) -> tuple[str, float]:
        """What the sweep finds at a node, as a symbol and a number: ∂L/∂node going backward, and ∂node/∂w forward."""
        top, bottom = (self.sweep.root_name, name) if self.sweep.is_backward else (name, self.sweep.wrt_name)
        return self.n.derivative(top, bottom), self.sweep.derivative(node)

    def _slope(self, unit: Unit) -> Quantity:
        return local(self.n.call("g′", self._name(unit.z_name)), unit.slope)

    def _passed_on(self, unit: Unit, i: int) -> list[Quantity]:
        """The factors of what edge i adds: δ · w going backward, and w · ∂a/∂w or the direct term going forward."""
        x, step = unit.source(i), unit.source_steps.get(i)
        if not (x and step):
            return [local(self._name(x.a_name) if x else "1", unit.parameter_steps[i].local)]
        w = local(self._name(self.sweep.name(unit.parameters[i])), step.local)
        if self.sweep.is_backward:
            return [carried(self._name(unit.delta_name), step.carried), w]
        return [w, carried(*self._derivative(x.a_name, x.a))]

    def _layer(self, k: int | None = None) -> LayerEquations:
        """Those of layer k, or of the last."""
        sweep, k = self.sweep, k or len(self.sweep.layer_values)
        return LayerEquations(self.n, k, sweep.layer_values[k], sweep.root_name, sweep.subscripts, sweep.symbols)

    def _equation(self, result: Quantity, formula: EquationTerms = (), working: EquationTerms = ()) -> Equation:
        """A side that only repeats the result is left out."""
        if len(working) == 1 and joined(working) == self.n.factor(result.number):
            formula, working = () if joined(formula) == joined(working) else formula, ()
        number = ColouredTerm(self.n.numeral(result.number), result.colour_name)
        return Equation(result.named, formula, working, [number])

    def _sum(self, result: Quantity, terms: Sequence[Sequence[Quantity]]) -> Equation:
        return self._equation(result, *self._products(terms))

    def _products(self, terms: Sequence[Sequence[Quantity]]) -> tuple[EquationTerms, EquationTerms]:
        """A sum of products, in symbols and in numbers."""
        n, named, numbers = self.n, [], []
        for term in terms:
            for k, factor in enumerate(term):
                sign = n.times.strip() if k else "+"
                named += [sign, factor.named]
                numbers += [sign, ColouredTerm(n.factor(factor.number), factor.colour_name)]
        return named[1:], numbers[1:]

    def _added(self, name: str, node: Value, term: list[Quantity], before: float, after: float) -> list[EquationTerms]:
        """A product that is added to the running total at a node: in symbols, and in numbers."""
        (named, numbers), symbol = self._products([term]), total(*self._derivative(name, node)).named
        start, end = (ColouredTerm(self.n.numeral(number), "total") for number in (before, after))
        return [[symbol, self.n.plus_equals, *named], [start, "+", *numbers, "=", end]]

    def _listed(self, words: list[str], most: int = MOST_TERMS) -> list[str]:
        """(a, b, c), of which a long list shows the first few and the last."""
        if len(words) > most:
            words = [*words[: most - 2], self.n.dots, words[-1]]
        return words if len(words) == 1 else [f"({words[0]},", *(f"{word}," for word in words[1:-1]), f"{words[-1]})"]

    # ---- Formulas, from the Ops' own partials

    def _worked_slope(self, unit: Unit) -> EquationTerms:
        return self._worked(self._slope(unit), unit.a, unit.z, [unit])

    def _worked(self, result: Quantity, top: Value, bottom: Value, units: Sequence[Unit]) -> EquationTerms:
        """∂top/∂bottom = its formula = the formula with numbers = its value"""
        rule = self.sweep.rule(top, bottom)
        formula = _formula(self.n, rule, units)
        working = [self._with_numbers(rule, units, result.number)] if formula else []
        sides = ([ColouredTerm(text, "local") for text in side] for side in (formula, working))
        return self._equation(result, *sides).line()

    def _worked_slopes(self, units: Sequence[Unit]) -> EquationTerms:
        """g′(z) for a layer, with each entry worked out. It has a formula if that is the same for every neuron."""
        n, layer, formula, working = self.n, self._layer(units[0].layer), [], []
        rules = {unit: self.sweep.rule(unit.a, unit.z) for unit in units}
        if any(_formula(self.n, rule, [unit]) for unit, rule in rules.items()):
            by_entry = n.changed(times=f" {n.elementwise_times} ")
            z, a = (n.name(self.sweep.symbols.name(letter, layer.k)) for letter in "za")
            formulas = {by_entry.write(rule, {unit.z: z, unit.a: a}).text for unit, rule in rules.items()}
            formula = [ColouredTerm(formulas.pop(), "local")] if len(formulas) == 1 else []
            entries = [[self._with_numbers(rule, [unit], unit.slope)] for unit, rule in rules.items()]
            matrix = elided(entries, str, n.most_entries, 1)
            working = [ColouredTerm(n.matrix(matrix), "local", matrix)]
        return layer.equation(layer.slope([unit.slope for unit in units]), formula, working).line()

    def _with_numbers(self, rule: Value, units: Sequence[Unit], result: float) -> str:
        precise = self.n
        if 0 < abs(result) < 0.1:  # as in 1 - 0.9709², a small difference needs more digits to be checked
            precise = precise.changed(digits=min(17, precise.digits + int(-math.log10(abs(result)))))
        nodes = [node for unit in units for node in (unit.z, unit.a)]
        return self.n.write(rule, {node: precise.number(self.sweep.numbers[node]) for node in nodes}).text


def _formula(n: Notation, node: Value, units: Sequence[Unit], with_a: bool = True) -> list[str]:
    """A node's formula in terms of these neurons' z and a. Empty if it is long, or is only a number."""
    names = {unit.z: unit.z_name for unit in units} | {unit.a: unit.a_name for unit in units if with_a}
    text = UnicodeNotation().write(node, dict.fromkeys(names, Formula("z"))).text
    if len(text) > LONGEST_RULE * len(units) or "z" not in text:
        return []
    return [n.write(node, {x: n.name(name) for x, name in names.items()}).text]
