"""A traced graph as a numbered list of operations, and its gradient as more of the same list.

A node is *varying* if it depends on the row, and *shared* if it depends only on parameters and constants. There is no
calculus here: each local derivative is the graph that the Op's own partial builds.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from autograd.batching.tracing import Trace, sealed
from autograd.engine import Op, Value, VariadicOp, add, exp, log, multiply, power, subtract
from autograd.functions import dot_op, logsumexp_op, shift_op, split_dot, total_op
from autograd.rules import between, local_derivatives, local_graphs

ROW_SUM = "row sum"  # the sum over all rows of a product of two varying nodes: how a shared node gets its gradient


class Node(NamedTuple):
    op: Any  # an Op, ROW_SUM, or for a leaf its kind: "parameter", "column", "constant", "ones" or "weight"
    inputs: tuple[int, ...]
    detail: float | None = None  # which parameter or column; a constant's number


class Tape:
    def __init__(self, trace: Trace, parameters: Sequence[Value]) -> None:
        self.nodes: list[Node] = []
        self.varying: list[bool] = []
        self.depth: list[int] = []
        self.moving: list[bool] = []  # whether a node must be computed again though the rows are the same
        self._known: dict[Node, int] = {}  # so that equal work is done once
        self.ids = {p: self._store(Node("parameter", (), k), False) for k, p in enumerate(parameters)}
        self.ids |= {x: self._store(Node("column", (), k), True) for k, x in enumerate(trace.inputs)}
        self.ones = self._store(Node("ones", ()), True)
        self.weight = self._store(Node("weight", ()), True)  # each row's share of the mean
        self.outputs = [self._spread(self.include(output)) for output in trace.outputs]
        self.mean = self._store(Node(ROW_SUM, (self.weight, self.outputs[0])), False)
        self.forward_size = len(self.nodes)

    def same_as(self, other: Tape) -> bool:
        return self.outputs == other.outputs and self.nodes[: self.forward_size] == other.nodes[: other.forward_size]

    def include(self, root: Value | float) -> int:
        """Put a graph on the tape. A leaf that is no parameter or input counts as a constant."""
        if not isinstance(root, Value):
            return self.constant(root)
        ids, waiting = self.ids, [root]
        while waiting:
            node = waiting[-1]
            if node in ids:
                waiting.pop()
            elif node.op is None:
                ids[node] = self.constant(node._number)
            elif missing := [x for x in node.inputs if x not in ids]:
                waiting += reversed(missing)
            else:
                ids[node] = self.apply(node.op, *[ids[x] for x in node.inputs])
        return ids[root]

    def constant(self, number: float) -> int:
        return self._store(Node("constant", (), float(number)), False)

    def apply(self, op: Op, *inputs: int) -> int:
        """Add an operation, in the form that is quickest on arrays."""
        if op in (multiply, power) and self._is(inputs[1], 1):
            return inputs[0]
        if op is multiply and self._is(inputs[0], 1):
            return inputs[1]
        if op is logsumexp_op:  # spelled as softmax is, so that its value and its partials share their exponentials
            top = self.apply(shift_op, *inputs)
            powers = [self.apply(exp, self.apply(subtract, x, top)) for x in inputs]
            return self.apply(add, top, self.apply(log, self.apply(total_op, *powers)))
        if op is power and self._is(inputs[1], 2):
            op, inputs = multiply, (inputs[0], inputs[0])
        elif op is dot_op:
            w, x, bias = split_dot(inputs)
            if not w:
                return int(bias[0])
            w, x = sorted([self._alike(w), self._alike(x)], key=lambda half: self.varying[half[0]])
            inputs = (*w, *x, *bias)
        elif op.variadic:
            inputs = self._alike(inputs)
        return self._store(Node(op, inputs), any(self.varying[i] for i in inputs))

    def differentiate(self, root: Value, parameters: Sequence[Value]) -> list[int]:
        """Append the backward sweep for the mean of `root`. Returns the node of each parameter's gradient."""
        order = between(parameters, root)
        wanted = set(order)
        shares = defaultdict(list, {root: [(self.weight, self.constant(1))]})  # (upstream gradient, local derivative)
        grads = {}
        for node in reversed(order):
            grads[node] = self._add_up(shares.pop(node), self.varying[self.ids[node]])
            for i, local in self._local_derivatives(node, wanted):
                shares[node.inputs[i]].append((grads[node], local))
        return [grads[p] if p in grads else self.constant(0) for p in parameters]

    def _local_derivatives(self, node: Value, wanted: set[Value]) -> list[tuple[int, int]]:
        try:
            with sealed():
                return [(i, self.include(local)) for i, local in local_graphs(node, wanted)]
        except (TypeError, ArithmeticError, ValueError):
            # The partial branches, uses math.*, or fails on this row. It can still be run on floats, row by row.
            at = [self.ids[x] for x in (*node.inputs, node)]
            edges = [i for i, x in enumerate(node.inputs) if x in wanted]
            return [(i, self.apply(_on_floats(node, i), *at)) for i in edges]

    def _add_up(self, shares: list[tuple[int, int]], varying: bool) -> int:
        """The sum of upstream * local. A shared node also sums over the rows."""
        terms = []
        if varying and len(scaled := sorted((local, g) for g, local in shares if not self.varying[local])) > 1:
            terms.append(self.apply(dot_op, *[local for local, _ in scaled], *[g for _, g in scaled]))
            shares = [(g, local) for g, local in shares if self.varying[local]]
        for g, local in shares:
            if varying or not self.varying[g]:
                terms.append(self.apply(multiply, g, local))
            elif self.varying[local]:
                terms.append(self._store(Node(ROW_SUM, (g, local)), False))
            else:
                terms.append(self.apply(multiply, self._store(Node(ROW_SUM, (g, self.ones)), False), local))
        return terms[0] if len(terms) == 1 else self.apply(add if len(terms) == 2 else total_op, *terms)

    def _alike(self, ids: Sequence[int]) -> tuple[int, ...]:
        """All shared or all varying, so that they can be read as one block."""
        return tuple(map(self._spread, ids) if any(self.varying[i] for i in ids) else ids)

    def _spread(self, i: int) -> int:
        return i if self.varying[i] else self._store(Node(multiply, (self.ones, i)), True)

    def _is(self, i: int, number: float) -> bool:
        return self.nodes[i] == ("constant", (), number)

    def _store(self, node: Node, varying: bool) -> int:
        i = self._known.setdefault(node, len(self.nodes))
        if i == len(self.nodes):
            self.nodes.append(node)
            self.varying.append(varying)
            self.moving.append(node.op in ("parameter", ROW_SUM) or any(map(self.moving.__getitem__, node.inputs)))
            self.depth.append(1 + max(map(self.depth.__getitem__, node.inputs)) if node.inputs else 0)
        return i


def _on_floats(node: Value, position: int) -> Op:
    """One of a node's partials as an operation of its own. Nothing differentiates it again."""

    def value(at: Sequence[float]) -> Any:
        return dict(local_derivatives(node, {node.inputs[position]}, at))[position]

    return VariadicOp(f"slope of {node.op}", value, lambda at, out: [])
