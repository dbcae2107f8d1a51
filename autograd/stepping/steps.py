"""The steps of a sweep, one for each edge, and the paths along those edges."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from autograd._display.equations import ColouredTerm, EquationTerms, EquationWriter, as_text, joined, product
from autograd._display.notation import Notation
from autograd._display.tables import Report, ResultTable, under_heading
from autograd.engine import Value

MAX_PATHS = 1000
MAX_LISTED = 6  # on a slide or in the text. The other routes share one row
MAX_COUNTED = 10**9  # the number of routes can double at every node


@dataclass(frozen=True)
class Step:
    """One use of the chain rule, on the edge from `input` into `node`: after = before + local * carried."""

    mode: str  # "backward" or "forward"
    anchor: str  # where the sweep began: the output, or in forward mode the wrt node
    node: str
    input: str
    position: int  # which of the node's inputs this is, from 0
    rule: str  # the local derivative as a formula
    local: float
    carried: float  # d(anchor)/d(node), or in forward mode d(input)/d(anchor)
    before: float
    after: float
    use: int = 0  # 1, 2, ... if the node uses this input more than once, and otherwise 0

    @property
    def contribution(self) -> float:
        """What this step adds to the running total."""
        return self.local * self.carried

    def equations(self, notation: Notation, rule: str | None = None) -> list[EquationTerms]:
        """The step as three equations: the chain rule, the local derivative's formula, and the numbers."""
        d = notation.derivative
        local = ColouredTerm(notation.local(self.node, self.input, self.use), "local")
        numbers = [
            ColouredTerm(notation.factor(self.carried), "carried"),
            ColouredTerm(notation.factor(self.local), "local"),
        ]
        if self.mode == "backward":
            total, factors = d(self.anchor, self.input), [ColouredTerm(d(self.anchor, self.node), "carried"), local]
        else:
            total, factors = d(self.node, self.anchor), [local, ColouredTerm(d(self.input, self.anchor), "carried")]
            numbers.reverse()
        before, after = (ColouredTerm(notation.numeral(x), "total") for x in (self.before, self.after))
        return [
            [ColouredTerm(total, "total"), notation.plus_equals, *product(notation, *factors)],
            [local, "=", ColouredTerm(self.rule if rule is None else rule, "local")],
            [before, "+", *product(notation, *numbers), "=", after],
        ]

    def __str__(self) -> str:
        return "      ".join(map(joined, self.equations(Notation())))


@dataclass(frozen=True)
class Group:
    """Several steps of a sweep that are shown as one, such as all the steps of one neuron."""

    title: str
    steps: tuple[Step, ...]
    equations: EquationWriter = field(repr=False, compare=False)

    def text(self, notation: Notation) -> str:
        return under_heading(self.title, map(as_text, self.equations(notation)))

    def __str__(self) -> str:
        return self.text(Notation())


class Path(NamedTuple):
    """One route from a node to the output, with the local derivative of each edge along it."""

    nodes: tuple[str, ...]
    factors: tuple[float, ...]

    @property
    def product(self) -> float:
        return math.prod(self.factors, start=1.0)

    def __str__(self) -> str:
        factors = " · ".join(map(Notation().factor, self.factors)) or "1"
        return f"{' → '.join(self.nodes)}:  {factors} = {Notation().numeral(self.product)}"


class Link(NamedTuple):
    """An edge that a route can take, with its local derivative. `place` says where it is in the picture."""

    source: Value
    target: Value
    factor: float
    place: Any


class Routes:
    """The routes from every node to `end`, along links that are in forward order.

    Each node keeps the `most` routes with the largest products, and only the sum of its others.
    """

    def __init__(self, links: Sequence[Link], names: Mapping[Value, str], end: Value, most: int = MAX_LISTED) -> None:
        self.names, self.end = names, end
        self.counts = Counter({end: 1})
        self.others: defaultdict[Value, float] = defaultdict(float)
        # A route is its product, its first link, and the route that goes on from there.
        self.kept: dict[Value, list[Any]] = defaultdict(list, {end: [(1.0, None, None)]})
        for link in reversed(links):
            source, target, factor, _ = link
            self.counts[source] = min(self.counts[source] + self.counts[target], MAX_COUNTED)
            self.others[source] += factor * self.others[target]
            routes = [(factor * route[0], link, route) for route in self.kept[target]] + self.kept[source]
            if len(routes) > most:
                routes.sort(key=lambda route: -abs(route[0]))
                self.others[source] += sum(route[0] for route in routes[most:])
            self.kept[source] = routes[:most]

    def paths(self, start: Value) -> Paths:
        found = Paths()
        found.ends, found.places = (self.names[start], self.names[self.end]), []
        for _, link, rest in self.kept[start]:
            links = []
            while link:
                links.append(link)
                _, link, rest = rest
            nodes = self.names[start], *(self.names[link.target] for link in links)
            found.append(Path(nodes, tuple(link.factor for link in links)))
            found.places.append([link.place for link in links if link.place is not None])
        found.left_out, found.others = self.counts[start] - len(found), self.others[start]
        return found


class Paths(Report, list[Path]):
    """A list of Path. It shows as a table of the routes, their products, and the derivative that those add up to."""

    ends: tuple[str, str]
    places: list[list[Any]]  # of each route's links
    left_out: int  # how many routes are not in the list
    others: float  # the sum of their products

    def rows(self, n: Notation) -> list[list[EquationTerms]]:
        """A header, each route, any that are left out, and the total. A row has three cells."""
        rows: list[list[EquationTerms]] = [[[n.phrase(words)] for words in ("route", "local derivatives", "product")]]
        for path in self:
            first, *factors = path.factors or [1]
            names, numbers = _later_terms(n, path.nodes[1:], tuple(factors))
            route = [n.name(path.nodes[0]).text, *names]
            rows.append([route, [n.factor(first), *numbers], ["=", n.numeral(path.product)]])
        if self.left_out:
            words = f"{self.left_out:,} more" if self.left_out + len(self) < MAX_COUNTED else "many more"
            rows.append([[n.phrase(f"{words}, none larger")], [n.phrase("in all")], ["=", n.numeral(self.others)]])
        total = n.numeral(sum(path.product for path in self) + self.others)
        return [*rows, [[n.phrase("total")], [n.derivative(self.ends[1], self.ends[0])], ["=", total]]]

    def table(self, notation: Notation) -> ResultTable:
        return ResultTable("The routes from {} to {}".format(*self.ends), self.rows(notation))


@lru_cache(maxsize=64)  # a neuron's weights share the rest of their routes
def _later_terms(n: Notation, nodes: tuple[str, ...], factors: tuple[float, ...]) -> list[list[str]]:
    """A route's nodes and its factors, after the first. A row can be broken after every second one."""
    cells = [f"{n.word('→')} {n.name(x).text}" for x in nodes], [f"{n.times.strip()} {n.factor(x)}" for x in factors]
    return [[" ".join(cell[k : k + 2]) for k in range(0, len(cell), 2)] for cell in cells]
