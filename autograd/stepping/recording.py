"""Run a real sweep and record each step. The text, the player, the slides and the worksheets all use this record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from autograd._core import arguments
from autograd._display.equations import EquationTerms, separated
from autograd._display.names import unique_names
from autograd._display.notation import OP_FORMATS, Notation, is_hidden
from autograd._graph.nodes import between, positions
from autograd._graph.recorded import input_names, partials_on_stand_ins, recorded_numbers
from autograd.calculus import forward_sweep
from autograd.engine import Value, local_derivatives, sweep, topological_order
from autograd.stepping.steps import MAX_LISTED, Link, Routes, Step

MAX_OFF_ROUTE = 30  # with wrt=, up to this many other nodes get a formula. If there are more, they get only numbers


@dataclass
class Recording:
    """The nodes, names, numbers and steps of one sweep."""

    root: Value
    mode: str
    wrt: Value | None
    digits: int
    order: list[Value]  # the nodes that the sweep visits
    names: dict[Value, str]
    numbers: dict[Value, float]
    derivatives: dict[Value, float]
    edges: list[tuple[Value, int]]  # for each step: the node, and which of its inputs
    steps: list[Step]

    @property
    def anchor(self) -> Value:
        """Where the sweep begins."""
        return self.wrt if self.wrt is not None and self.mode == "forward" else self.root

    def names_in(self, node: Value) -> dict[Value, str]:
        """The names that a node's formula uses for its inputs."""
        return input_names(node, self.names, self.numbers)

    def values(self, notation: Notation) -> list[EquationTerms]:
        """A line for every name that the steps use: first the given numbers, and then the forward pass."""
        defined = set(self.order)
        off_route = [node for node in self.names if node not in defined and node.op]
        if len(off_route) <= MAX_OFF_ROUTE:
            defined.update(off_route)
        computed = [node for node in self.names if node.op and node in defined]
        used = dict.fromkeys([*(x for node in computed for x in node.inputs), self.root, self.anchor, self.wrt])
        given = [x for x in used if x is not None and x in self.names and not (x.op and x in defined)]
        return [self.given(x, notation) for x in given] + [self.computation(x, notation) for x in computed]

    def given(self, node: Value, notation: Notation) -> EquationTerms:
        """The equation "name = number"."""
        return [notation.name(self.names[node]).text, "=", notation.numeral(self.numbers[node])]

    def rules(self, notation: Notation) -> Iterator[str]:
        """Each edge's local rule, found by running the Op's own partial on named nodes."""
        for node, edges in groupby(self.edges, key=lambda edge: edge[0]):
            shown = {i for _, i in edges}
            wanted = {node.inputs[i] for i in shown}
            stand_ins, rules = partials_on_stand_ins(node, wanted)
            names = self.names_in(node) | {node: self.names[node]}
            known = {leaf: notation.name(names[real]) for leaf, real in stand_ins.items() if real in names}
            own_rule = OP_FORMATS[node.op].rule if node.op in OP_FORMATS else None
            parts = notation.inputs(node, names) if own_rule else []
            for i, (_, rule) in zip(positions(node, wanted), rules):
                if i in shown:
                    text = notation.write(rule, known).text
                    yield own_rule(notation, node, parts, i, text) if own_rule else text

    def equations(self, notation: Notation) -> list[list[EquationTerms]]:
        """The three equations of each step."""
        return [step.equations(notation, rule) for step, rule in zip(self.steps, self.rules(notation))]

    @property
    def gradient(self) -> float:
        """d(root)/d(wrt)."""
        assert self.wrt is not None
        return self.derivatives.get(self.root if self.mode == "forward" else self.wrt, 0.0)

    def routes(self, most: int = MAX_LISTED) -> Routes:
        """The routes along the steps. Each link's place is the index of its step."""
        links = [Link(node.inputs[i], node, self.steps[k].local, k) for k, (node, i) in enumerate(self.edges)]
        return Routes(links[::-1] if self.mode == "backward" else links, self.names, self.root, most)

    def opening(self, notation: Notation) -> EquationTerms:
        """The equation that starts the sweep, such as ∂L/∂L = 1."""
        return [notation.derivative(self.names[self.anchor], self.names[self.anchor]), "=", "1"]

    def results(self, notation: Notation) -> list[EquationTerms]:
        """The final derivatives: with respect to `wrt`, or else to every leaf."""
        if self.wrt is None:
            found = {x: g for x, g in self.derivatives.items() if not x.op}
        else:
            found = {self.wrt: self.gradient}
        root = self.names[self.root]
        return [[notation.derivative(root, self.names[x]), "=", notation.numeral(g)] for x, g in found.items()]

    def computation(self, node: Value, notation: Notation, numbers: bool = False) -> EquationTerms:
        """node = its formula = its value. With `numbers`, the formula comes again with its inputs' numbers."""
        if node.op is None:
            return self.given(node, notation)
        formulas = notation.definitions(node, self.names_in(node))
        if numbers:
            formulas.append(notation.changed(is_exact=True).definition(node))
        steps = dict.fromkeys([notation.name(self.names[node]).text, *formulas, notation.numeral(self.numbers[node])])
        return separated("=", [[step] for step in steps])


def record(root: Value, mode: str, wrt: Value | None, digits: int, order: list[Value] | None = None) -> Recording:
    """Run a sweep and record it. `order` lists the nodes in a topological order; by default it is backward()'s."""
    arguments.choice("mode", mode, ["backward", "forward"])
    if mode == "forward" and wrt is None:
        raise ValueError("forward mode follows one input at a time: say which with wrt=")
    digits = arguments.whole("digits", digits)
    everything = topological_order(root)
    order = order or everything
    if wrt is None:
        names, numbers = unique_names(everything, root), recorded_numbers(everything)
    else:
        order = between([wrt], root, order)
        names, numbers = unique_names([*everything, wrt], root), recorded_numbers([wrt, *everything])
    r = Recording(root, mode, wrt, digits, order, names, numbers, {}, [], [])
    shown_totals: dict[Value, float] = {}  # what a hidden edge adds is counted in the next step that is shown
    amounts: list[tuple[float, float, float, float, int]] = []

    def recorded_edges(node: Value, totals: dict[Value, float]) -> Iterator[tuple[Value, Any]]:
        """Give the sweep each edge, and record the running total before and after the sweep uses it."""
        uses, used = Counter(node.inputs), Counter[Value]()
        for i, (source, local) in zip(positions(node, totals), local_derivatives(node, totals)):
            sender, receiver = (node, source) if mode == "backward" else (source, node)
            before = shown_totals.setdefault(receiver, totals[receiver])
            yield source, local
            if is_hidden(node, i):
                continue
            shown_totals[receiver] = totals[receiver]
            r.edges.append((node, i))
            if uses[source] > 1:
                used[source] += 1
            amounts.append((float(local), float(totals[sender]), float(before), float(totals[receiver]), used[source]))

    r.derivatives = (
        sweep(order, recorded_edges) if mode == "backward" else forward_sweep(order, r.anchor, recorded_edges)
    )
    r.steps = [
        Step(mode, names[r.anchor], names[node], names[node.inputs[i]], i, rule, *amount)
        for (node, i), rule, amount in zip(r.edges, r.rules(Notation(digits)), amounts)
    ]
    return r
