"""Count the arithmetic in a graph's forward and backward passes."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Self

from autograd import engine
from autograd._core import stable_math
from autograd._display.notation import Notation
from autograd._display.tables import Report, ResultTable
from autograd._graph.nodes import between, node_of, nodes_behind
from autograd._graph.recorded import partials_on_stand_ins
from autograd.engine import Value, topological_order
from autograd.functions import dot_op, total_op

COUNTING_RULE = (
    "Forward: +, - and negation count as an addition, * and / as a multiplication, and any other operation as a "
    "function call; a dot or a total counts every product and sum in it.\n"
    "Backward: each edge that does not come from a constant costs one multiplication and one addition "
    "(grad += upstream * local), plus the operations in its local derivative."
)
_KINDS = {
    engine.add: "additions", engine.subtract: "additions", engine.negate: "additions",
    engine.multiply: "multiplications", engine.divide: "multiplications",
}  # fmt: skip


class Count(int):
    """A number of operations. It is an int, with an attribute for each kind of operation."""

    additions: int
    multiplications: int
    calls: int

    def __new__(cls, total: int, additions: int = 0, multiplications: int = 0, calls: int = 0) -> Self:
        count = super().__new__(cls, total)
        count.additions, count.multiplications, count.calls = additions, multiplications, calls
        return count


@dataclass(frozen=True, repr=False)
class Cost(Report):
    """The numbers of operations in the forward and the backward pass. It prints as a table."""

    forward: Count
    backward: Count

    @property
    def ratio(self) -> float:
        """The backward cost divided by the forward cost, or 0 for a graph with no operations."""
        return self.backward / self.forward if self.forward else 0.0

    def table(self, notation: Notation) -> ResultTable:
        rows = [["pass", "additions", "multiplications", "function calls", "total"]]
        for name, count in [("forward", self.forward), ("backward", self.backward)]:
            rows.append([name, *(f"{n:,}" for n in (count.additions, count.multiplications, count.calls, count))])
        return ResultTable(f"The backward pass costs {self.ratio:.2f} times the forward pass", rows, COUNTING_RULE)


def count_operations(y: Value, wrt: Value | None = None) -> Cost:
    """Count the operations that compute `y` and its gradient. `wrt` keeps only the edges from that node to `y`.

    >>> cost = count_operations(Value(2.0) * Value(3.0))
    >>> cost.forward, cost.backward, cost.ratio
    (1, 4, 4.0)
    """
    order = topological_order(node_of("y", y))
    on_paths = order if wrt is None else between([node_of("wrt", wrt)], y, order)
    swept = {x for x in on_paths if x.role != "constant"}
    forward: Counter[str] = Counter()
    backward: Counter[str] = Counter()
    for node in order:
        forward.update(_own_cost(node))
        if node.op and node in swept:
            stand_ins, rules = partials_on_stand_ins(node, swept)
            backward.update(additions=len(rules), multiplications=len(rules))
            for part in nodes_behind((rule for _, rule in rules if isinstance(rule, Value)), set(stand_ins)):
                backward.update(_own_cost(part))
    return Cost(Count(forward.total(), **forward), Count(backward.total(), **backward))


def _own_cost(node: Value) -> dict[str, int]:
    n = len(node.inputs)
    if node.op is None or node.op is stable_math.safe_base:
        return {}
    if node.op is dot_op:
        return {"multiplications": n // 2, "additions": (n - 1) // 2}
    if node.op is total_op:
        return {"additions": n - 1}
    return {_KINDS.get(node.op, "calls"): 1}
