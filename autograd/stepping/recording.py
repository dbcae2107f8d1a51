"""Run a real sweep, and keep a plain record of it. Every view reads that record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from autograd.analysis.paths import between, positions
from autograd.analysis.recorded import recorded_numbers
from autograd.analysis.symbolic import partials_on_stand_ins
from autograd.calculus import forward_sweep
from autograd.engine import Value, local_derivatives, sweep, topological_order
from autograd.output.equations import Line, separated
from autograd.output.names import unique_names
from autograd.output.notation import Notation
from autograd.stepping.steps import Step
from autograd.support import arguments


@dataclass
class Recording:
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

    def rules(self, notation: Notation) -> Iterator[str]:
        """Each edge's local rule, found by running the Op's own partial on named nodes."""
        for node, edges in groupby(self.edges, key=lambda edge: edge[0]):
            stand_ins, rules = partials_on_stand_ins(node, {node.inputs[i] for _, i in edges})
            known = {leaf: notation.name(self.names[real]) for leaf, real in stand_ins.items()}
            yield from (notation.write(rule, known).text for _, rule in rules)

    @property
    def gradient(self) -> float:
        """d(root)/d(wrt)."""
        assert self.wrt is not None
        return self.derivatives.get(self.root if self.mode == "forward" else self.wrt, 0.0)

    def opening(self, notation: Notation) -> Line:
        return [notation.derivative(self.names[self.anchor], self.names[self.anchor]), "=", "1"]

    def results(self, notation: Notation) -> list[Line]:
        """What the sweep was for: the derivative by `wrt`, or by every leaf."""
        found = (
            {x: g for x, g in self.derivatives.items() if not x.op} if self.wrt is None else {self.wrt: self.gradient}
        )
        root = self.names[self.root]
        return [[notation.derivative(root, self.names[x]), "=", notation.numeral(g)] for x, g in found.items()]

    def computation(self, node: Value, notation: Notation, numbers: bool = False) -> Line:
        """node = its formula = its value. With `numbers`, the formula comes again with its inputs' numbers."""
        formulas = [notation.definition(node, self.names), *[notation.definition(node)] * numbers]
        steps = dict.fromkeys([notation.name(self.names[node]).text, *formulas, notation.numeral(self.numbers[node])])
        return separated("=", [[step] for step in steps])


def record(root: Value, mode: str, wrt: Value | None, digits: int, order: list[Value] | None = None) -> Recording:
    """`order` is the nodes to sweep, in a topological order, if not those that `backward()` would."""
    arguments.choice("mode", mode, ["backward", "forward"])
    if mode == "forward" and wrt is None:
        raise ValueError("forward mode follows one input at a time: say which with wrt=")
    digits, everything = arguments.whole("digits", digits), topological_order(root)
    order = order or everything
    order = order if wrt is None else between([wrt], root, order)
    names = unique_names(everything if wrt is None else [*everything, wrt], root)
    r = Recording(root, mode, wrt, digits, order, names, recorded_numbers(everything), {}, [], [])
    amounts: list[tuple[float, float, float, float, int]] = []

    def watched(node: Value, totals: dict[Value, float]) -> Iterator[tuple[Value, Any]]:
        """Hand the sweep each edge, and look at its running totals before and after."""
        uses, used = Counter(node.inputs), Counter[Value]()
        for i, (source, local) in zip(positions(node, totals), local_derivatives(node, totals)):
            giver, taker = (node, source) if mode == "backward" else (source, node)
            before = totals[taker]
            yield source, local
            r.edges.append((node, i))
            used[source] += uses[source] > 1
            amounts.append((float(local), float(totals[giver]), float(before), float(totals[taker]), used[source]))

    r.derivatives = sweep(order, watched) if mode == "backward" else forward_sweep(order, r.anchor, watched)
    r.steps = [
        Step(mode, names[r.anchor], names[node], names[node.inputs[i]], i, rule, *numbers)
        for (node, i), rule, numbers in zip(r.edges, r.rules(Notation(digits)), amounts)
    ]
    return r
