"""The part of the graph that one question covers."""

from __future__ import annotations

from collections.abc import Callable

from autograd.engine import Value
from autograd.worksheet.problem import GRADIENT, VALUE, Problem, Quantity
from autograd.worksheet.working import Edge


class Step:
    """It may cover several operations, since a network's sheet does not name the nodes inside its loss."""

    def __init__(self, problem: Problem, wanted: Quantity) -> None:
        self.problem, self.wanted = problem, wanted
        self.computed: list[Value] = []  # whose values it computes
        self.routes: dict[Value, list[Edge]] = {}  # for each node whose gradient it finds, the edges that leave it
        if wanted.kind == VALUE:
            self.computed = self._unnamed([wanted.node], VALUE, lambda node: list(node.inputs))
        if wanted.kind == GRADIENT:
            users = problem.users
            passed = self._unnamed([wanted.node], GRADIENT, lambda node: [user for user, _ in users.get(node, [])])
            self.routes = {node: users[node] for node in passed if users.get(node)}
        self.edges = [edge for edges in self.routes.values() for edge in edges]  # whose slopes it multiplies
        self.nodes = list(dict.fromkeys([*self.computed, *(node for node, _ in self.edges)]))
        under = self._unnamed(self.nodes, VALUE, lambda node: list(node.inputs))
        self.operands = list(dict.fromkeys(x for node in under for x in (*node.inputs, node)))

    def _unnamed(self, start: list[Value], kind: str, neighbours: Callable[[Value], list[Value]]) -> list[Value]:
        """The nodes in `start`, and those next to them that the sheet has no name for."""
        found = list(start)
        for node in found:
            for x in neighbours(node):
                if x.op and x not in found and Quantity(kind, x) not in self.problem.names:
                    found.append(x)
        return found
