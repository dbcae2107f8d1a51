"""A formula's graph as a worksheet's diagram: a box for each node, with its formula, value and gradient."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Collection, Set
from functools import partial

from autograd._display.equations import EquationTerms
from autograd._display.notation import Formula, Notation, UnicodeNotation
from autograd._graph.nodes import size_written_out
from autograd.engine import Value
from autograd.stepping.graph_scene import shortened
from autograd.stepping.layout import lay_out
from autograd.stepping.scene import LINE_HEIGHT, Box, Frame, Scene, width_of
from autograd.worksheet.content import GOOD_SCALE, Figure, SheetScene, Slot, room_for_a_number
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Problem, Quantity, is_computed

WRITING_HEIGHT = 1.3  # on paper, a line is this much higher than on a screen
LONGEST_PART, LONGEST_WHOLE = 28, 90  # characters, of a part of a formula that has no name, and of a whole formula
_PREFIXES = {VALUE: "= ", GRADIENT: "grad ", UPDATE: "new "}


def names_needed(nodes: list[Value], named: Set[Value]) -> set[Value]:
    """The nodes that an exam's formulas name: the teacher's, and any that is used twice or is too long to write out."""
    uses, n = Counter(x for node in nodes for x in node.inputs), UnicodeNotation()
    known: dict[Value, Formula] = {}
    for node in nodes:
        if node in named or not node.op or uses[node] != 1 or len(n.write(node, known).text) > LONGEST_PART:
            known[node] = Formula("v")
    return set(known)


class GraphFigure(Figure):
    def __init__(self, problem: Problem) -> None:
        self.problem, self.notation = problem, UnicodeNotation(problem.digits)
        self.names = {quantity.node: name for quantity, name in problem.names.items() if quantity.kind == VALUE}

    def statement(self, n: Notation) -> list[EquationTerms]:
        """The result in terms of the given numbers, if that is short and says something new, and then its steps."""
        root = self.problem.root

        def written(n: Notation) -> str:
            return n.write_operation(root, {x: n.name(name) for x, name in self.names.items() if not x.op}).text

        text = written(self.notation) if size_written_out(root) < LONGEST_WHOLE else "…"
        if len(text) > LONGEST_WHOLE or "…" in text or text == self._definition(self.notation, root):
            return self.formulas(n)
        return [[n.name(self.names[root]).text, "=", written(n)], *self.formulas(n)]

    def formulas(self, n: Notation) -> list[EquationTerms]:
        return [self._formula(n, node) for node in self.names if node.op] + self.problem.rate(n)

    def given(self, n: Notation) -> list[EquationTerms]:
        leaves = [node for node in self.names if not node.op and not self.problem.in_formulas]
        leaves.sort(key=lambda node: unicodedata.normalize("NFKC", self.names[node]))  # in Unicode, ² comes before ¹
        return [[n.name(self.names[node]).text, "=", n.numeral(node.data)] for node in leaves]

    def context(self, quantity: Quantity, n: Notation) -> list[EquationTerms]:
        users = dict.fromkeys(user for user, _ in self.problem.users[quantity.node])
        return [self._formula(n, node) for node in ([quantity.node] if quantity.kind == VALUE else users)]

    def on_screen(self) -> SheetScene:
        return self._build(1, gap=50)

    def on_paper(self, width: float, height: float) -> SheetScene:
        def scale(built: SheetScene) -> float:
            return min(width / built.scene.width, height / built.scene.height)

        across = self._build(WRITING_HEIGHT, gap=28)
        if scale(across) >= GOOD_SCALE:
            return across
        return max(across, self._build(WRITING_HEIGHT, gap=24, downwards=True), key=scale)

    def _formula(self, n: Notation, node: Value) -> EquationTerms:
        return [n.name(self.names[node]).text, "=", self._definition(n, node)]

    def _definition(self, n: Notation, node: Value) -> str:
        return n.write_operation(node, {x: n.name(self.names[x]) for x in self._sources(node)}).text

    def _sources(self, node: Value) -> list[Value]:
        """The named nodes that a node's formula uses, once for each use."""
        return [source for x in node.inputs for source in ([x] if x in self.names else self._sources(x))]

    def _heading(self, node: Value) -> str:
        n, name = self.notation, self.notation.name(self.names[node]).text
        if node.op:
            formula = self._definition(n, node)
            return f"{name} = {formula if self.problem.is_exam else shortened(formula)}"
        return name if self.problem.in_formulas else f"{name} = {n.numeral(node.data)}"

    def _build(self, line_spacing: float, gap: float, downwards: bool = False) -> SheetScene:
        scene, boxes = Scene([]), {}
        slots: dict[Quantity, Slot] = {}
        for node in self.names:
            prefixes = {Quantity(kind, node): text for kind, text in _PREFIXES.items() if not self.problem.is_exam}
            prefixes = {q: text for q, text in prefixes.items() if q in self.problem.names and is_computed(q)}
            lines = [(self._heading(node), True), *((own + self.problem.text(q), False) for q, own in prefixes.items())]
            room = "" if self.problem.is_exam else f"grad {room_for_a_number(self.problem.digits)}"
            width = max(width_of([lines[0][0]], bold=True), width_of([room, *(text for text, _ in lines[1:])])) + 14
            box = Box(node.role, round(width), round(len(lines) * LINE_HEIGHT * line_spacing) + 6)
            boxes[node], cells = scene.add_box(box, lines)
            for k, cell in enumerate(cells):
                scene.cells[cell].y = round(3 + (k + 1) * LINE_HEIGHT * line_spacing - 4.5 * line_spacing, 1)
            slots |= {q: Slot(boxes[node], cell, prefix) for (q, prefix), cell in zip(prefixes.items(), cells[1:])}
        edges = [(source, node, i) for node in self.names for i, source in enumerate(self._sources(node))]
        lay_out(scene, [(boxes[source], boxes[node], i) for source, node, i in edges], gap, downwards=downwards)
        return SheetScene(scene, slots, partial(self._focus, scene, boxes, edges))

    def _focus(
        self, scene: Scene, boxes: dict[Value, int], edges: list[tuple[Value, Value, int]], frame: Frame,
        wanted: Quantity, uses: Collection[Quantity],
    ) -> None:  # fmt: skip
        end = {VALUE: 1, GRADIENT: 0}.get(wanted.kind)
        wires = [k for k, edge in enumerate(edges) if end is not None and edge[end] is wanted.node]
        ends = [x for source, node, _ in map(edges.__getitem__, wires) for x in (node, source)]
        scene.set_views(frame, [boxes[wanted.node]], [boxes[x] for x in [*ends, *(q.node for q in uses)]], wires)
