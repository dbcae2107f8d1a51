"""The text of a picture's boxes, edges and legend, as Graphviz's HTML-like labels."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from autograd._core import arguments
from autograd._display.names import unique_names
from autograd._display.notation import MOST_TERMS, OP_FORMATS, SUM, Formula, UnicodeNotation
from autograd._display.style import Theme, gradient_colour
from autograd._graph.nodes import between, nodes_behind, positions
from autograd._graph.recorded import input_names, recorded_numbers
from autograd.drawing.subgraph import BoxContents, Subgraph, drawn_sources, sources_of
from autograd.engine import Value, add, local_derivatives, sweep, topological_order
from autograd.functions import dot_op, split_dot

LONGEST_ACTIVATION = 30  # characters; a longer formula is written as g(z)


class DotLabels:
    """Writes the label of each node and edge of one picture."""

    def __init__(
        self, roots: list[Value], shown: Subgraph, contents: BoxContents, theme: Theme, digits: int, collapse: bool
    ) -> None:
        self.contents = contents
        self.shown, self.theme, self.notation, self.collapse = shown, theme, UnicodeNotation(digits), collapse
        everything = nodes_behind(roots)
        self.names = unique_names(everything, roots[0] if len(roots) == 1 else None)  # the same as explain's
        self.numbers = recorded_numbers([*everything, *shown])
        self.largest = max(map(abs, contents.grads.values()), default=0.0)

    def is_unit(self, node: Value) -> bool:
        """Whether the node is drawn as a collapsed neuron."""
        return self.collapse and node.unit_inputs is not None

    def is_cut(self, node: Value) -> bool:
        """Whether `depth` left the node's inputs out of the picture."""
        return not self.shown[node] and bool(drawn_sources(node, self.collapse))

    def notes(self) -> list[str]:
        """The meaning of the letters that collapsed neurons use."""
        units = [node for node in self.shown if self.is_unit(node)]
        if not units:
            return []
        notes = ["w, x, b: a neuron's weights, inputs and bias"]
        if any(self._activation(node, Formula("z")) is None for node in units):
            notes.append("g: its activation")
        return notes

    def box(self, node: Value, weights: bool = False) -> str:
        """A node's label: a table with its name, formula, value and gradient."""
        theme, contents, is_blank = self.theme, self.contents, node in self.contents.blank_values
        value = "" if is_blank else self.notation.numeral(self.numbers[node])
        name = _text(self.names[node], bold=True, size=15) + "&nbsp;=&nbsp;" if node in self.names else ""
        extras = []
        has_changed = self.numbers[node] != node.data and not math.isnan(node.data)
        if has_changed and not (is_blank or node in contents.blank_grads):
            extras.append(_cell(_text(f"now {self.notation.numeral(node.data)}", colour=theme.muted, size=11)))
        if node in contents.blank_grads:
            extras.append(_writing_space("grad", theme))
        elif node in contents.grads:
            colour = gradient_colour(contents.grads[node], self.largest, theme)
            words = f"grad {self.notation.numeral(contents.grads[node])}"
            extras.append(_cell(words, colour))
        if node in contents.remarks:
            extras.append(_cell(_text(contents.remarks[node], bold=True, colour=theme.paper), theme.highlight))
        if node.op is None:
            return _table([[_cell(name + _text(value + "\xa0" * len(extras))), *extras]])
        first, *rest = self._neuron(node, weights) if self.is_unit(node) else self._formula(node)
        rows = [name + _text(first), *map(_text, rest)]
        cells = [f'<td port="t{k}" bgcolor="{theme.operation}">{row}</td>' for k, row in enumerate(rows)]
        if weights and self.is_unit(node):
            cells = [*self._neuron_cells(node), *cells]
        result = _writing_space(f"= {value}", theme) if is_blank else _cell(_text(f"= {value}"))
        return _table([[cell] for cell in (*cells, result, *extras)])

    def edges(self, node: Value, local: bool, weights: bool) -> Iterator[tuple[Value, str, str | None]]:
        """For each edge into a node: its source, the row of the formula that it feeds, and its label."""
        if not self.shown[node]:
            return
        sources, is_unit = sources_of(node, self.collapse), self.is_unit(node)
        # A local derivative is made of its node's value and its inputs', so it would reveal a blank value.
        has_blank = not self.contents.blank_values.isdisjoint([node, *sources])
        slopes = edge_derivatives(node, sources, is_unit) if local and not has_blank else {}
        factors = _parameters_of(node) if weights and is_unit else []
        count, first_product_row = divmod(len(sources), 2)  # an odd number of sources means that there is a bias
        for i, source in drawn_sources(node, self.collapse).items():
            words = []
            if i < len(factors):
                weight, number = factors[i]
                words.append(_text(f"{self.names.get(weight, 'w')} = {self.notation.numeral(number)}", size=11))
            if i in slopes:
                slope = "undefined" if (found := slopes[i]) is None else f"×{self.notation.factor(found)}"
                words.append(_text(slope, size=12, colour=self.theme.local))
            elif local and has_blank:
                words.append(_text("× ______", size=12, colour=self.theme.local))
            port = ""
            if self._has_rows(node):  # the bias has the first row, and then each product has one
                is_bias = i == 2 * count
                port = "t0" if is_bias else f"t{first_product_row + i % count}"
            yield source, port, f"<{'<br/>'.join(words)}>" if words else None

    def _has_rows(self, node: Value) -> bool:
        """Whether the node is a dot product that is short enough to show each product on its own row."""
        return node.op is dot_op and not self.is_unit(node) and 2 < len(node.inputs) <= 2 * MOST_TERMS + 1

    def _formula(self, node: Value) -> list[str]:
        """The rows of a node's formula. An input that is not in the picture is written as its number."""
        n = self.notation
        names = {x: name for x, name in input_names(node, self.names, self.numbers).items() if x in self.shown}
        if not self._has_rows(node):
            usual, *exact = n.definitions(node, names)
            rows = [usual, *(f"= {formula}" for formula in exact)]
            is_secret = not self.contents.blank_values.isdisjoint(node.inputs)  # the remark reveals an input's number
            if exact and not is_secret and (remark := OP_FORMATS[node.op].remark):
                rows.append(f"({remark(n, node, n.inputs(node, names))})")
            return rows
        w, x, bias = split_dot(n.inputs(node, names))
        terms: list[Formula] = [*bias, *map(n.product, w, x)]
        first, *rest = terms
        return [first.text, *(f"+ {n.later(term, SUM)}" for term in rest)]

    def _neuron(self, node: Value, weights: bool) -> list[str]:
        """The formula of a collapsed neuron. It names z only if the box gives z too."""
        z = _weighted_sum(node)
        inner = self.notation.name(self.names[z]) if weights and z is not node else Formula(_sum_formula(node), SUM)
        return [self._activation(node, inner) or self.notation.call("g", inner.text)]

    def _activation(self, node: Value, z: Formula) -> str | None:
        """A neuron's output in terms of z, if that is short."""
        if len(self.notation.write(node, {_weighted_sum(node): Formula("z")}).text) > LONGEST_ACTIVATION:
            return None
        return self.notation.write(node, {_weighted_sum(node): z}).text

    def _neuron_cells(self, node: Value) -> list[str]:
        """Extra cells for a collapsed neuron: the terms that have no edge (such as the bias), and their sum z."""
        n, z, sources = self.notation, _weighted_sum(node), node.unit_inputs or ()
        cells = []
        for i, (parameter, number) in enumerate(_parameters_of(node)):
            if i >= len(sources):
                words = f"{self.names.get(parameter, 'b')} = {n.numeral(number)}"
            elif sources[i].role == "constant":
                words = f"{self.names.get(parameter, 'w')} = {n.numeral(number)}, times {n.numeral(sources[i].data)}"
            else:
                continue
            cells.append(_cell(_text(words), self.theme.parameter))
        if z is not node:
            is_blank = not self.contents.blank_values.isdisjoint([node, z])
            value = "______" if is_blank else n.numeral(self.numbers[z])
            cells.append(_cell(_text(f"{self.names[z]} = {_sum_formula(node)} = {value}")))
        return cells


def _sum_formula(node: Value) -> str:
    return "w·x + b" if len(_parameters_of(node)) > len(node.unit_inputs or ()) else "w·x"


def _weighted_sum(node: Value) -> Value:
    """A neuron's z: the first node inside the neuron that has the same `unit_inputs`."""
    inside = topological_order(node, set(node.unit_inputs or ()))
    return next(x for x in inside if x.unit_inputs is node.unit_inputs)


def _parameters_of(node: Value) -> list[tuple[Value, float]]:
    """A neuron's weights and then any bias, each with the number that it had when the neuron ran."""
    z, sources = _weighted_sum(node), node.unit_inputs or ()
    if z.op is dot_op:
        w, _, bias = split_dot(list(zip(z.inputs, z.recorded)))
        return [*w, *bias]
    # The sum was built one operation at a time. Each weight starts a product, and the bias starts the first addition.
    computed = [x for x in topological_order(z, set(sources)) if x.op]
    products = [x for x in computed if x.op is not add]
    with_bias = [x for x in computed if x.op is add and x.inputs[0].op is None]
    return [(x.inputs[0], x.recorded[0]) for x in products + with_bias]


def legend_for(roles: set[str], gradients: bool, local: bool, theme: Theme, notes: list[str]) -> str:
    cells = [_cell(role, getattr(theme, role)) for role in ("input", "parameter", "operation") if role in roles]
    if gradients:
        cells += [_cell(f"grad {sign} 0", gradient_colour(g, 1, theme)) for sign, g in [("&gt;", 1), ("&lt;", -1)]]
    if local:
        cells.append(_cell(_text("× local derivative", size=11, colour=theme.local)))
    cells += [_cell(_text(note, size=11)) for note in notes]
    return f'<<table border="0" cellspacing="6" cellpadding="3"><tr>{"".join(cells)}</tr></table>>' if cells else ""


def _text(words: str, *, bold: bool = False, size: int = 13, colour: str | None = None) -> str:
    """Graphviz reads backslashes in these labels too: \\N would become the node's id."""
    safe = escape(words).replace("\\", "\\\\").replace("]", "&#93;")
    tint = f' color="{colour}"' if colour else ""
    return f'<font point-size="{size}"{tint}>{f"<b>{safe}</b>" if bold else safe}</font>'


def _cell(content: str, colour: str | None = None) -> str:
    return f'<td bgcolor="{colour}">{content}</td>' if colour else f"<td>{content}</td>"


def _writing_space(words: str, theme: Theme) -> str:
    """A ruled space to write a number in."""
    rule = f'border="1" sides="b" color="{theme.line}" bgcolor="{theme.paper}"'
    return f'<td width="116" height="30" align="left" {rule}>{_text(words)}</td>'


def _table(rows: list[list[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="2">{body}</table>>'


# ---- The local derivative on each edge of a picture


def edge_derivatives(node: Value, sources: Sequence[Value], is_unit: bool) -> dict[int, float | None]:
    """Each edge's local derivative, by input position, or None if it is undefined. Constants are left out."""
    wanted = {source for source in sources if source.role != "constant"}
    if node.op is None or not wanted:
        return {}
    slopes: dict[int, float | None] = {i: None for i, source in enumerate(sources) if source in wanted}
    # Compute each derivative separately if possible, so that an undefined one does not hide the others.
    groups = [wanted] if is_unit or node.op.variadic else [{source} for source in wanted]
    for group in groups:
        try:
            slopes |= _through_unit(node, sources, group) if is_unit else _direct(node, group)
        except (ArithmeticError, ValueError):
            continue
    return slopes


def _direct(node: Value, wanted: set[Value]) -> dict[int, float]:
    edges = zip(positions(node, wanted), local_derivatives(node, wanted))
    return {i: arguments.number(local) for i, (_, local) in edges}


def _through_unit(node: Value, sources: Sequence[Value], wanted: set[Value]) -> dict[int, float]:
    """The partial derivatives of a collapsed neuron with respect to its inputs."""
    inside = between(wanted, node, topological_order(node, seen=set(sources)))
    grads = sweep([*wanted, *inside], lambda x, nodes: () if x in wanted else local_derivatives(x, nodes))
    uses = Counter(sources)
    return {i: grads[source] / uses[source] for i, source in enumerate(sources) if source in wanted}
