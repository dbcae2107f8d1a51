"""Store a traced graph as a numbered list of operations. The gradient is computed by more operations on that list.

A node is *varying* if it depends on the row, and *shared* if it depends only on parameters and constants. No derivative
is written here: each local derivative is the graph that the Op's own partial builds.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

from autograd._graph.nodes import positions
from autograd._graph.recorded import partials_on_nodes
from autograd.batching.tracing import RowGraph, call_traced
from autograd.engine import (
    Op,
    Value,
    VariadicOp,
    add,
    exp,
    local_derivatives,
    log,
    multiply,
    power,
    subtract,
    topological_order,
)
from autograd.functions import dot_op, logsumexp_op, shift_op, split_dot, total_op

ROW_SUM = "row sum"  # the sum over all rows of a product of two varying nodes: how a shared node gets its gradient


class TapeNode(NamedTuple):
    op: Any  # an Op, ROW_SUM, or a kind of leaf: "parameter", "column", "constant", "ones", "row weight"
    inputs: tuple[int, ...]
    detail: float | None = None  # which column; a constant's number


class GradientTerm(NamedTuple):
    """Adds upstream * locals[k] to the gradient of parameters[k]. Varying ones are summed over the rows.

    A network has far more weights than neurons, so a weight's gradient gets no node of its own.
    """

    upstream: int
    locals: Sequence[int]
    parameters: Sequence[int]


Contributions = dict[Value, list[tuple[int, int]]]  # for each node: (upstream gradient, local derivative) pairs


class Tape:
    """The parameters are the first nodes, in their own order."""

    def __init__(self, graph: RowGraph, parameters: Sequence[Value]) -> None:
        self.graph, self.parameters = graph, parameters
        count = len(parameters)
        self.nodes = [TapeNode("parameter", ())] * count
        self.varying = [False] * count
        self.depth = [0] * count
        self.recomputed = [True] * count  # whether a node must be computed again at each step
        self._index_of: dict[TapeNode, int] = {}  # so that equal nodes are stored and computed only once
        self.ids = dict(zip(parameters, range(count)))
        for columns in graph.columns:
            for x in columns:
                self.ids[x] = self._store(TapeNode("column", (), len(self.nodes)), True)
        self.ones = self._store(TapeNode("ones", ()), True)
        self.row_weight = self._store(TapeNode("row weight", ()), True)  # 1 / the number of rows
        self._seen = set(self.ids)
        self.order: list[Value] = []  # the graph's computed nodes
        self.outputs = [self._broadcast(self.include(output)) for output in graph.outputs]
        self.mean = self._store(TapeNode(ROW_SUM, (self.row_weight, self.outputs[0])), False)
        self.forward_size = len(self.nodes)

    def include(self, root: Value | float) -> int:
        """Put a graph on the tape, and return its root's index. An unknown leaf becomes a constant."""
        if not isinstance(root, Value):
            return self.constant(root)
        ids = self.ids
        if root in ids:
            return ids[root]
        for node in topological_order(root, self._seen):
            if node.op is None:
                ids[node] = self.constant(node.data)
            else:
                ids[node] = self.apply(node.op, *map(ids.__getitem__, node.inputs))
                self.order.append(node)
        return ids[root]

    def constant(self, number: float) -> int:
        return self._store(TapeNode("constant", (), float(number)), False)

    def apply(self, op: Op, *inputs: int) -> int:
        """Add an operation, in the form that is quickest on arrays."""
        if op in (multiply, power) and self._is_constant(inputs[1], 1):
            return inputs[0]
        if op is multiply and self._is_constant(inputs[0], 1):
            return inputs[1]
        if op is logsumexp_op:  # written like softmax, so that the value and the partials reuse the exponentials
            top = self.apply(shift_op, *inputs)
            powers = [self.apply(exp, self.apply(subtract, x, top)) for x in inputs]
            return self.apply(add, top, self.apply(log, self.apply(total_op, *powers)))
        if op is power and self._is_constant(inputs[1], 2):
            op, inputs = multiply, (inputs[0], inputs[0])
        elif op is dot_op:
            w, x, bias = split_dot(inputs)
            if not w:
                return int(bias[0])
            w, x = self._same_kind(w), self._same_kind(x)
            if self.varying[w[0]] and not self.varying[x[0]]:  # put the shared half first
                w, x = x, w
            if bias and self.varying[x[0]] and not self.varying[w[0]] and not self.varying[bias[0]]:
                w, x, bias = (*w, *bias), (*x, self.ones), ()  # a bias is the weight of an input that is always 1
            inputs = (*w, *x, *bias)
        elif op.variadic:
            inputs = self._same_kind(inputs)
        return self._store(TapeNode(op, inputs), self._any_varying(inputs))

    def differentiate(self) -> list[GradientTerm]:
        """Append the backward sweep for the mean of the first output."""
        root, order, wanted = self.graph.outputs[0], list(self.order), set(self.parameters)
        if root in wanted:
            return [GradientTerm(self.row_weight, [self.ones], [self.ids[root]])]
        for node in order:
            if not wanted.isdisjoint(node.inputs) and node.op is not shift_op:  # all of its partials are 0
                wanted.add(node)
        contributions = defaultdict(list, {root: [(self.row_weight, self.constant(1))]})
        terms: list[GradientTerm] = []
        for node in reversed(order):
            if node in contributions and node in wanted:
                upstream = self._add_up(contributions.pop(node), self.varying[self.ids[node]])
                if self._is_weighted_sum(node):
                    terms += self._propagate_weighted_sum(upstream, node, wanted, contributions)
                else:
                    terms += self._propagate(upstream, self._edges(node, wanted), contributions)
        return terms

    def _is_weighted_sum(self, node: Value) -> bool:
        """Whether a node is a dot product of parameters with varying nodes, in that order, as in a neuron."""
        op, inputs, _ = self.nodes[self.ids[node]]
        if node.op is not dot_op or op is not dot_op:
            return False
        w, x, bias = split_dot(inputs)
        return not bias and self.varying[x[0]] and w[0] == self.ids[node.inputs[0]] and max(w) < len(self.parameters)

    def _propagate_weighted_sum(
        self, upstream: int, node: Value, wanted: set[Value], contributions: Contributions
    ) -> list[GradientTerm]:
        """As `_propagate`, with no Python loop over the weights, which are most of a network's edges."""
        inputs = self.nodes[self.ids[node]].inputs
        by_w, by_x, _ = split_dot(dot_op.partials[0](inputs, None))  # it only reorders them, so indices will do
        x = split_dot(node.inputs)[1]
        edges = compress(zip(x, by_x), map(wanted.__contains__, x))
        return [GradientTerm(upstream, by_w, split_dot(inputs)[0]), *self._propagate(upstream, edges, contributions)]

    def _propagate(
        self, upstream: int, edges: Iterable[tuple[Value, int]], contributions: Contributions
    ) -> list[GradientTerm]:
        """Pass a node's gradient on: into `contributions` for computed inputs, and as terms for parameters."""
        ids, varying, is_varying = self.ids, self.varying, self.varying[upstream]
        factors, owners, others = [], [], []
        for source, local in edges:
            if source.op is not None:
                contributions[source].append((upstream, local))
            elif varying[local] == is_varying or self._is_constant(local, 1):
                factors.append(local if varying[local] == is_varying else self.ones)
                owners.append(ids[source])
            else:
                others.append(GradientTerm(self._row_sum(upstream, self.ones), [local], [ids[source]]))
        if owners:
            return [GradientTerm(upstream, factors, owners), *others]
        return others

    def _edges(self, node: Value, wanted: set[Value]) -> Iterable[tuple[Value, int]]:
        """Each input that needs a gradient, with the index of its local derivative."""
        ids = self.ids
        try:
            edges = call_traced(lambda: partials_on_nodes(node, wanted))
        except (TypeError, ArithmeticError, ValueError):
            # The partial branches, uses math.*, or fails on this row. It can still be run on floats, row by row.
            at = [ids[x] for x in (*node.inputs, node)]
            return [(node.inputs[i], self.apply(_on_floats(node, i), *at)) for i in positions(node, wanted)]
        return [(source, ids.get(local) or self.include(local)) for source, local in edges]

    def _add_up(self, contributions: list[tuple[int, int]], varying: bool) -> int:
        """The sum of upstream * local. A shared node also sums over the rows."""
        terms = []
        scaled = sorted((local, g) for g, local in contributions if not self.varying[local])
        if varying and len(scaled) > 1:  # terms with a shared factor, such as a weight, make one dot product
            terms.append(self.apply(dot_op, *[local for local, _ in scaled], *[g for _, g in scaled]))
            contributions = [(g, local) for g, local in contributions if self.varying[local]]
        for g, local in contributions:
            if varying or not self.varying[g]:
                terms.append(self.apply(multiply, g, local))
            elif self.varying[local]:
                terms.append(self._row_sum(g, local))
            else:
                terms.append(self.apply(multiply, self._row_sum(g, self.ones), local))
        if len(terms) == 1:
            return terms[0]
        return self.apply(add if len(terms) == 2 else total_op, *terms)

    def _row_sum(self, left: int, right: int) -> int:
        return self._store(TapeNode(ROW_SUM, (left, right)), False)

    def _any_varying(self, ids: Sequence[int]) -> bool:
        return any(map(self.varying.__getitem__, reversed(ids)))

    def _same_kind(self, ids: Sequence[int]) -> tuple[int, ...]:
        """Make the nodes all shared or all varying, so that they can be read as one block."""
        is_mixed = len(set(map(self.varying.__getitem__, ids))) > 1
        return tuple(map(self._broadcast, ids)) if is_mixed else tuple(ids)

    def _broadcast(self, i: int) -> int:
        """A varying node with the same value as node i."""
        return i if self.varying[i] else self._store(TapeNode(multiply, (self.ones, i)), True)

    def _is_constant(self, i: int, number: float) -> bool:
        return self.nodes[i] == ("constant", (), number)

    def _store(self, node: TapeNode, varying: bool) -> int:
        """Return the node's index, after adding it if it is new."""
        i = self._index_of.setdefault(node, len(self.nodes))
        if i == len(self.nodes):
            self.nodes.append(node)
            self.varying.append(varying)
            self.recomputed.append(node.op is ROW_SUM or any(map(self.recomputed.__getitem__, node.inputs)))
            self.depth.append(1 + max(map(self.depth.__getitem__, node.inputs)) if node.inputs else 0)
        return i


def _on_floats(node: Value, position: int) -> Op:
    """Wrap one of a node's partials as an Op that runs on floats. This Op is never differentiated."""
    wanted = {node.inputs[position]}
    k = positions(node, wanted).index(position)

    def value(at: Sequence[float]) -> Any:
        return list(local_derivatives(node, wanted, tuple(at)))[k][1]

    return VariadicOp(f"slope of {node.op}", value, lambda at, out: [])
