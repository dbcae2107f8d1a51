"""A formula's graph as a worksheet's diagram: a box for each node, with its formula, value and gradient."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Collection
from functools import cached_property, partial

from autograd._display.notation import UnicodeNotation, is_hidden
from autograd.engine import Value
from autograd.stepping import layouts
from autograd.stepping.graph_scene import shortened
from autograd.stepping.scene import LINE_HEIGHT, Box, Frame, Scene, width_of
from autograd.worksheet.content import GOOD_SCALE, SheetScene, Slot, room_for_a_number
from autograd.worksheet.problem import GRADIENT, VALUE, Problem, Quantity

WRITING_HEIGHT = 1.3  # on paper, a line is this much higher than on a screen


class GraphFigure:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.notation = problem, UnicodeNotation(problem.digits)
        self.names = {quantity.node: name for quantity, name in problem.names.items() if quantity.kind == VALUE}
        self.edges = [
            (node, i)
            for node in self.names
            for i, source in enumerate(node.inputs)
            if source in self.names and not is_hidden(node, i)
        ]

    def formulas(self) -> list[str]:
        return list(self._formulas.values())

    def given(self) -> list[str]:
        leaves = [node for node in self.names if not node.op]
        leaves.sort(key=lambda node: unicodedata.normalize("NFKC", self.names[node]))  # in Unicode, ² comes before ¹
        return [f"{self._name(node)} = {self.notation.numeral(node.data)}" for node in leaves]

    def context(self, quantity: Quantity) -> list[str]:
        if quantity.kind == VALUE:
            return [self._formulas[quantity.node]]
        return [self._formulas[user] for user in dict.fromkeys(user for user, _ in self.problem.users[quantity.node])]

    def on_screen(self) -> SheetScene:
        return self._build(layouts.in_columns, 1)

    def on_paper(self, width: float, height: float) -> SheetScene:
        def scale(built: SheetScene) -> float:
            return min(width / built.scene.width, height / built.scene.height)

        across = self._build(layouts.by_graphviz, WRITING_HEIGHT)
        if scale(across) >= GOOD_SCALE:
            return across
        return max(across, self._build(partial(layouts.by_graphviz, direction="TB"), WRITING_HEIGHT), key=scale)

    def _name(self, node: Value) -> str:
        return self.notation.name(self.names[node]).text

    @cached_property
    def _definitions(self) -> dict[Value, list[str]]:
        return {node: self.notation.definitions(node, self.names) for node in self.names if node.op}

    @cached_property
    def _formulas(self) -> dict[Value, str]:
        return {node: " = ".join([self._name(node), *sides]) for node, sides in self._definitions.items()}

    def _build(self, layout: Callable[..., None], line_spacing: float) -> SheetScene:
        scene, boxes = Scene([]), {}
        slots: dict[Quantity, Slot] = {}
        for node in self.names:
            if node.op:
                heading = f"{self._name(node)} = {shortened(self._definitions[node][0])}"
            else:
                heading = f"{self._name(node)} = {self.notation.numeral(node.data)}"
            prefixes = {Quantity(VALUE, node): "= "} if node.op else {}
            if Quantity(GRADIENT, node) in self.problem.names:
                prefixes[Quantity(GRADIENT, node)] = "grad "
            lines = [(heading, True), *((prefix + self._text(q), False) for q, prefix in prefixes.items())]
            room = f"grad {room_for_a_number(self.problem.digits)}"
            width = max(width_of([heading], bold=True), width_of([room, *(text for text, _ in lines[1:])])) + 14
            # Widths go up in steps, so that sheets that differ only in their numbers usually share a layout.
            box = Box(node.role, 10 * round(width / 10 + 0.5), round(len(lines) * LINE_HEIGHT * line_spacing) + 6)
            boxes[node], cells = scene.add_box(box, lines)
            for k, cell in enumerate(cells):
                scene.cells[cell].y = round(3 + (k + 1) * LINE_HEIGHT * line_spacing - 4.5 * line_spacing, 1)
            slots |= {q: Slot(boxes[node], cell, prefix) for (q, prefix), cell in zip(prefixes.items(), cells[1:])}
        layout(scene, [(boxes[node.inputs[i]], boxes[node], i) for node, i in self.edges], 24)
        return SheetScene(scene, slots, partial(self._focus, scene, boxes))

    def _text(self, quantity: Quantity) -> str:
        return "?" if quantity in self.problem.blank else self.notation.numeral(self.problem.numbers[quantity])

    def _focus(
        self, scene: Scene, boxes: dict[Value, int], frame: Frame, wanted: Quantity | None, uses: Collection[Quantity]
    ) -> None:
        if wanted is None:
            return
        if wanted.kind == VALUE:
            wires = [k for k, (node, _) in enumerate(self.edges) if node is wanted.node]
        else:
            wires = [k for k, (node, i) in enumerate(self.edges) if node.inputs[i] is wanted.node]
        ends = [x for node, i in map(self.edges.__getitem__, wires) for x in (node, node.inputs[i])]
        scene.set_views(frame, [boxes[wanted.node]], [boxes[x] for x in [*ends, *(q.node for q in uses)]], wires)
