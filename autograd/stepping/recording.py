"""Run a real sweep, and keep a plain record of it. Every view reads that record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from autograd.analysis.paths import between, positions
from autograd.analysis.recorded import recorded_numbers
from autograd.analysis.symbolic import partials_on_stand_ins
from autograd.calculus import forward_sweep
from autograd.engine import Value, local_derivatives, sweep, topological_order
from autograd.output.names import unique_names
from autograd.stepping.formulas import Notation
from autograd.stepping.steps import Step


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

    def opening(self, notation: Notation) -> str:
        return f"{notation.derivative(self.names[self.anchor], self.names[self.anchor])} = 1"

    def results(self, notation: Notation) -> list[str]:
        """What the sweep was for: the derivative by `wrt`, or by every leaf."""
        found = (
            {self.wrt: self.gradient}
            if self.wrt is not None
            else {x: g for x, g in self.derivatives.items() if not x.op}
        )
        return [
            f"{notation.derivative(self.names[self.root], self.names[x])} = {notation.numeral(g)}"
            for x, g in found.items()
        ]

    def definition(self, node: Value, notation: Notation, numbers: bool = False) -> str:
        """How a node was computed, from the names of its inputs or from their numbers."""
        sources = [(x, number) for x, number in zip(node.inputs, node.recorded) if x.role != "constant"]
        known = {x: notation.number(number) if numbers else notation.name(self.names[x]) for x, number in sources}
        return notation.spell(node, known).text

    def forward_pass(self, notation: Notation) -> list[str]:
        return [
            " = ".join(
                [notation.name(self.names[x]).text, self.definition(x, notation), notation.numeral(self.numbers[x])]
            )
            for x in self.order
            if x.op
        ]


def record(root: Value, mode: str, wrt: Value | None, digits: int) -> Recording:
    everything = topological_order(root)
    order = everything if wrt is None else between([wrt], root, everything)
    names = unique_names(everything if wrt is None else [*everything, wrt], root)
    r = Recording(root, mode, wrt, digits, order, names, recorded_numbers(everything), {}, [], [])
    amounts: list[tuple[float, float, float, float]] = []

    def watched(node: Value, totals: dict[Value, float]) -> Iterator[tuple[Value, Any]]:
        """Hand the sweep each edge, and look at its running totals before and after."""
        for i, (source, local) in zip(positions(node, totals), local_derivatives(node, totals)):
            giver, taker = (node, source) if mode == "backward" else (source, node)
            before = totals[taker]
            yield source, local
            r.edges.append((node, i))
            amounts.append((local, totals[giver], before, totals[taker]))

    r.derivatives = sweep(order, watched) if mode == "backward" else forward_sweep(order, r.anchor, watched)
    r.steps = [
        Step(mode, names[r.anchor], names[node], names[node.inputs[i]], i, rule, *map(float, numbers))
        for (node, i), rule, numbers in zip(r.edges, r.rules(Notation(digits)), amounts)
    ]
    return r
