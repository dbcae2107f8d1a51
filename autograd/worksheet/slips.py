"""The slips that students make. Each is one edit of a step: a factor or a term is left out, a factor is repeated,
another number is used, a sign is lost, or an operation is swapped for another.

No slip knows a right derivative. Each edits an Op's own value or partials.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Set
from functools import partial
from typing import Any, NamedTuple

from autograd import engine, functions
from autograd._display.notation import UnicodeNotation
from autograd._graph.recorded import same
from autograd.engine import Op, Value
from autograd.functions import dot_op, logsumexp_op
from autograd.worksheet.problem import GRADIENT, UPDATE, VALUE, Quantity
from autograd.worksheet.skills import LOSS_SLOPE, PRODUCTS, ROUTES, skills_along
from autograd.worksheet.working import Change, Edge, Known, Rule, Step, slope_at, softmax_loss, value_at

ROUNDING = "rounding"  # the one slip that is not an edit: it is the right working with too few digits
SIGN = "sign"  # the one edit that is a slip of arithmetic, and not of method
_PRODUCT_OPS = (engine.multiply, dot_op)
_SUM_OPS = (engine.add, engine.subtract, functions.total_op, dot_op)
_COUNTS = {2: "two", 3: "three", 4: "four"}
_SWAPPED_OPS: dict[Op | None, list[Op]] = {
    engine.add: [engine.multiply],
    engine.multiply: [engine.add, engine.divide],
    engine.divide: [engine.multiply],
    engine.power: [engine.multiply],
}
_SWAPPED_SLOPES: dict[Op | None, list[Op]] = {
    engine.tanh: [engine.sigmoid, functions.tan, functions.arctan],
    engine.sigmoid: [engine.tanh],
}


class Slip(NamedTuple):
    name: str
    change: Change
    advice: str  # what to tell the student
    skills: Set[str] = frozenset()  # those that it counts against. With none, it counts against all of its step's


class Slips:
    """Every wrong way to work one step, from the student's own numbers. A weight's new value is among them."""

    def __init__(self, step: Step, known: Known) -> None:
        self.step, self.known, self.problem, self.name = step, known, step.problem, step.problem.name_of
        self.notation = UnicodeNotation(self.problem.digits)
        self.answer = self.notation.numeral(abs(self.problem.numbers[step.wanted]))
        self.functions = [node for node in step.nodes if _is_function(node)]

    def __iter__(self) -> Iterator[Slip]:
        """The commoner kinds come first. Where several slips fit an answer, the first one is charged."""
        if self.step.wanted.kind == UPDATE:
            yield from self._updates()
            return
        yield from self._sum_for_mean()
        yield from self._factors_left_out()
        yield from self._terms_left_out()
        yield from self._factors_repeated()
        yield from self._other_operands()
        yield from self._other_arguments()
        yield from self._other_gradients()
        yield from self._signs()
        yield from self._other_operations()
        yield from self._other_rules()
        yield from self._other_classes()
        yield from self._calculator()

    def _sum_for_mean(self) -> Iterator[Slip]:
        rows, node = self.problem.rows, self.step.wanted.node
        if rows > 1 and (node is self.problem.root or node.role == "parameter"):
            advice = f"You added up the rows. The loss is their mean, so divide by {rows}."
            yield Slip("sum for mean", Change(factor=rows), advice, {LOSS_SLOPE})

    def _terms_left_out(self) -> Iterator[Slip]:
        for source, edges in self.step.routes.items():
            name = self.name(source)
            if len(edges) == 1 and edges[0][0].op is logsumexp_op:
                advice = f"Softmax makes every probability depend on {name}. You left out its effect on the others."
                yield self._slopes("one route", dict.fromkeys(edges, _zero), advice)
            if len(edges) == 1:
                continue
            all_but_one = [[other for other in edges if other != edge] for edge in edges if len(edges) > 2]
            for missed in [[edge] for edge in edges] + all_but_one:
                kept = list(dict.fromkeys(self.name(edge[0]) for edge in edges if edge not in missed))
                lost = list(dict.fromkeys(self.name(node) for node, _ in missed))
                advice = (
                    f"{name} is used in {_COUNTS.get(len(edges), len(edges))} places. You have the route through "
                    f"{' and '.join(kept)}, and not the one through {' or '.join(lost)}."
                )
                if set(kept) & set(lost):
                    advice = f"{name} is used more than once in {lost[0]}, and each use adds a route. You missed one."
                yield self._slopes("one route", dict.fromkeys(missed, _zero), advice)._replace(skills={ROUTES})
        for node, position in self._terms():
            source = node.inputs[position]
            is_added = node.op is dot_op or (node.op is not engine.subtract and any(x.op for x in node.inputs))
            is_bias = is_added and source.role in ("input", "parameter") and _other_factor(node, position) is None
            advice = f"You left the term with {self._stated(source)} out of the sum."
            change = Change(values={node: _with_input_times(0, position, partial(value_at, node))})
            yield Slip("bias left out" if is_bias else "term left out", change, advice)

    def _factors_left_out(self) -> Iterator[Slip]:
        halved = [x for x in self.step.nodes if _is_square(x) and self.problem.gradients[x] == 0.5]
        for source, edges in self._groups_of_edges():
            if source in halved:  # that is a factor of 2
                continue
            if not all(node.op is engine.negate or (node.op, i) == (engine.subtract, 1) for node, i in edges):  # a sign
                advice = f"On the way back to {self.name(source)}, you left out {self._factors(edges)}."
                yield self._slopes("factor left out", dict.fromkeys(edges, _one), advice)
        users = [node for node in self.step.nodes if self.step.edges and node is not self.problem.root]
        last = [node for node in users if Quantity(GRADIENT, node) in self.problem.names]
        for nodes in filter(None, [last, *([node] for node in users if node not in halved and [node] != last)]):
            where = " and ".join(map(self.name, nodes))
            if named := [self._stated(node, GRADIENT) for node in nodes if node in last]:
                where += f": {', '.join(named)}"
            advice = f"You have a local derivative alone. Multiply it by the gradient that arrives at {where}."
            yield Slip("local only", Change({Quantity(GRADIENT, node): 1.0 for node in nodes}), advice)
        for node in self.step.computed:
            if len(node.inputs) == 1 and node.op is not engine.negate:
                advice = f"You have {self.name(node.inputs[0])} as it was. Apply {node.op} to it."
                yield Slip("factor left out", Change(values={node: _argument(0)}), advice)
            for kept in {engine.multiply: [0, 1], engine.divide: [0]}.get(node.op, []):  # type: ignore[arg-type]
                advice = f"You left out {self._factors([(node, kept)])}."
                yield Slip("factor left out", Change(values={node: _argument(kept)}), advice)
        for node in self.step.nodes:
            if _is_square(node):
                square = f"({self.name(node.inputs[0])})²" if " " in self.name(node.inputs[0]) else "the square"
                skills = skills_along(self.problem, [(node, 0)] if self.step.edges else [])
                advice = f"This is too small by a factor of 2, as if {square} had a ½ in front."
                yield Slip("factor of 2", Change(factor=0.5), advice, skills)
                advice = f"This is too large by a factor of 2. Check whether {square} has a ½ in front."
                yield Slip("factor of 2", Change(factor=2), advice, skills)
                break

    def _factors_repeated(self) -> Iterator[Slip]:
        for edge in self.step.edges:
            if edge[0].op not in (engine.negate, engine.subtract):
                advice = f"You used {self._factors([edge])} once too often."
                yield self._slopes("extra factor", {edge: partial(_slope_squared, edge)}, advice)
        for node in self.step.nodes if self.step.edges else []:
            if (arriving := Quantity(GRADIENT, node)) in self.known:
                advice = f"You multiplied by {self._stated(node, GRADIENT)} twice. It arrives once."
                yield Slip("extra factor", Change({arriving: self.known[arriving] * self.known[arriving]}), advice)
        for node in self.step.computed:
            if len(node.inputs) == 1:
                advice = f"You applied {node.op} twice. Apply it once."
                yield Slip("wrong operand", Change(values={node: partial(_applied_twice, node)}), advice)

    def _other_operands(self) -> Iterator[Slip]:
        """Another number of the sheet, in a product or a sum."""
        products = [edge for edge in self.step.edges if edge[0].op in _PRODUCT_OPS]
        for edges in [products] if len(products) == 1 else filter(None, [products, *([edge] for edge in products)]):
            (node, position), other = edges[0], _other_factor(*edges[0])
            used = self._stated(node.inputs[position])
            advice = f"You multiplied by {used}. A bias is only added, so its slope is 1."
            if other is not None:
                advice = (
                    f"The slope of a product with respect to one factor is the other factor. You used {used} where it "
                    f"needs {self.name(other)}."
                )
            yield self._slopes("wrong operand", {edge: _argument(edge[1]) for edge in edges}, advice)
        outputs = [x for x in self.step.operands if len(x.inputs) == 1 and Quantity(VALUE, x) in self.known]
        outputs = [x for x in outputs if Quantity(VALUE, x) != self.step.wanted]
        for chosen in [*([x] for x in outputs), *([outputs] if len(outputs) > 1 else [])]:
            used, needed = self._stated(chosen[0].inputs[0]), self.name(chosen[0])
            advice = f"You used {used} where this step needs {needed}, which comes after {chosen[0].op}."
            yield self._reading("wrong operand", {x: x.inputs[0] for x in chosen}, advice)
        factors = [x for edge in products if (x := _other_factor(*edge)) is not None]
        transposed = self.problem.transposed
        if own := {x: transposed[x] for x in (factors if self.step.edges else self.step.operands) if x in transposed}:
            weight, mirror = next(iter(own.items()))
            advice = f"You read the weights transposed: {self._stated(mirror)} in place of {self.name(weight)}."
            yield self._reading("wrong operand", own, advice)
        if updated := [x for x in factors if Quantity(UPDATE, x) in self.known]:
            advice = (
                f"You went back through {self.name(updated[0])} after its update. Every gradient uses the old weights, "
                f"such as {self._stated(updated[0])}."
            )
            change = Change({Quantity(VALUE, x): self.known[Quantity(UPDATE, x)] for x in updated})
            yield Slip("updated weight", change, advice, {PRODUCTS})

    def _other_arguments(self) -> Iterator[Slip]:
        """A function, or its slope, at the number that comes before or after the right one."""
        for node in self.functions:
            source, edge = node.inputs[0], (node, 0)
            before = [x for x in source.inputs if x.role != "parameter" and Quantity(VALUE, x) in self.known]
            if node.op in (engine.relu, engine.leaky) and self.step.edges:  # that would be the slope left out
                before = []
            for x in [*before, node] if self.step.edges and Quantity(VALUE, node) in self.known else before:
                number, words = self.known[Quantity(VALUE, x)], f"{self._stated(x)}, in place of {self.name(source)}."
                if self.step.edges:
                    advice = f"You took the slope of {_title(node)} at {words}"
                    yield self._slopes("wrong operand", {edge: partial(_slope_elsewhere, number, node)}, advice)
                else:
                    change = Change({Quantity(VALUE, source): Quantity(VALUE, x)})
                    yield Slip("wrong operand", change, f"You applied {_title(node)} to {words}")
            if self.step.edges:
                advice = f"You used the value of {self.name(node)}, where this step needs its slope."
                yield self._slopes("value for slope", {edge: _argument(-1)}, advice)
            else:
                advice = f"You have the slope of {_title(node)}, where this step needs its value."
                yield Slip("value for slope", Change(values={node: partial(_slope_for_value, node)}), advice)

    def _other_gradients(self) -> Iterator[Slip]:
        """A gradient from further on, or a network's plain error, in place of the gradient that belongs here."""
        users, wanted = self.problem.users, self.step.wanted
        arriving = [node for node in self.step.nodes if self.step.edges and Quantity(GRADIENT, node) in self.known]
        # To skip a hidden step is a slip of that step, and is named there.
        arriving = [node for node in arriving if Quantity(GRADIENT, node) not in self.problem.hidden]
        later = {node: users[node][0][0] for node in arriving if len(users[node]) == 1}
        errors = {
            a: self.known[Quantity(VALUE, a)] - (self.known[Quantity(VALUE, t)] if isinstance(t, Value) else t)
            for a, t in self.problem.targets.items()
        }
        if later:
            node, user = next(iter(later.items()))
            needed = self._stated(node, GRADIENT)
            advice = f"You sent back the gradient at {self.name(user)}. This step starts from {needed}."
            change = Change({Quantity(GRADIENT, node): Quantity(GRADIENT, user) for node, user in later.items()})
            yield Slip("raw error" if user in errors else "wrong operand", change, advice, {PRODUCTS})
        if outputs := {node: errors[user] for node, user in later.items() if user in errors}:
            advice = f"You sent back the output minus its target. This step starts from {needed}."
            change = Change({Quantity(GRADIENT, node): error for node, error in outputs.items()})
            yield Slip("raw error", change, advice, {PRODUCTS})
        for a in (a for a in errors if self.step.edges and a.inputs == (wanted.node,)):
            advice = f"You have {self.name(a)} minus its target. Multiply the slope of this loss by that of the output."
            yield Slip("raw error", Change({Quantity(GRADIENT, a): errors[a]}, slopes={(a, 0): _one}), advice)

    def _signs(self) -> Iterator[Slip]:
        differences = [x for x in self.step.nodes if x.op is engine.subtract]
        advice = "The size is right, but the sign is not."
        if differences and not any(x.op in (logsumexp_op, functions.shift_op) for x in self.step.operands):
            first, second = map(self.name, differences[0].inputs)
            advice += f" Check the order in {first} − {second}."
        edges = [edge for edge in self.step.edges if edge[0] in differences]
        yield Slip(SIGN, Change(factor=-1), advice, skills_along(self.problem, edges))
        for edge in (edge for edges in self.step.routes.values() if len(edges) > 1 for edge in edges):
            advice = f"The route through {self.name(edge[0])} has the wrong sign."
            yield self._slopes(SIGN, {edge: partial(_slope_negated, edge)}, advice)
        for node, position in self._terms():
            advice = f"The term with {self._stated(node.inputs[position])} has the wrong sign."
            yield Slip(SIGN, Change(values={node: _with_input_times(-1, position, partial(value_at, node))}), advice)

    def _other_operations(self) -> Iterator[Slip]:
        for source, edges in self.step.routes.items():
            if len(edges) > 1:
                advice = f"You multiplied the routes from {self.name(source)}. Multiply along a route, and add routes."
                yield Slip("routes multiplied", Change(multiplied=source), advice, {ROUTES})
        for node in self.step.computed:
            for other in _SWAPPED_OPS.get(node.op, []):
                advice = f"You used {_WORDS[other]}, where this step needs {_WORDS[node.op]}."
                yield Slip("wrong operation", Change(values={node: other}), advice)
            if node.op is engine.divide:
                advice = f"You divided the wrong way round. Divide by {self._stated(node.inputs[1])}."
                yield Slip("wrong operation", Change(values={node: lambda a, b: b / a}), advice)

    def _other_rules(self) -> Iterator[Slip]:
        for node, position in self.step.edges:
            edge, base = (node, position), self.name(node.inputs[position])
            if node.op is engine.power and position == 0:
                advice = f"The slope of a power of {base} has an exponent that is lower by 1. You kept the exponent."
                yield self._slopes("power rule", {edge: lambda x, n, out: n * out}, advice)
                if node.recorded[1] != 2:  # which is a factor of 2
                    advice = f"The slope of a power of {base} is multiplied by the exponent. You left that factor out."
                    yield self._slopes("power rule", {edge: lambda x, n, out: out / x}, advice)
            if node.op is engine.divide and position == 1:
                advice = f"The slope of a quotient by its denominator divides by {base} squared. You did not square it."
                yield self._slopes("power rule", {edge: lambda a, b, out: -out}, advice)
            for other in _SWAPPED_SLOPES.get(node.op, []):
                advice = f"You used the slope of {other}, where this step needs that of {node.op}."
                yield self._slopes("wrong rule", {edge: other.partials[0]}, advice)
            if node.op is engine.tanh:
                advice = "The slope of tanh has a square in it, which you left out."
                yield self._slopes("wrong rule", {edge: lambda x, out: 1 - out}, advice)

    def _other_classes(self) -> Iterator[Slip]:
        for node, position in (edge for edge in self.step.edges if edge[0].op is softmax_loss):
            y = node.inputs[position + 2 * (len(node.inputs) // 3)]
            advice = "A score's gradient is its probability, minus 1 if it is the target class's, and only then."
            yield Slip("wrong class", Change({Quantity(VALUE, y): 1 - y.data}), advice, {LOSS_SLOPE})
        for node in (node for node in self.step.computed if node.op is softmax_loss):
            count = len(node.inputs) // 3
            for p in node.inputs[1 + count : 1 + 2 * count]:
                advice = f"You used {self._stated(p)}. The target class's probability is {self.name(node.inputs[0])}."
                yield self._reading("wrong class", {node.inputs[0]: p}, advice)

    def _calculator(self) -> Iterator[Slip]:
        radians = "Your calculator is working in degrees. Set it to radians."
        for node in self.step.nodes:
            if node.op in (engine.sin, engine.cos, functions.tan):
                value, slope = (_with_input_times(math.pi / 180, 0, rule) for rule in (node.op, node.op.partials[0]))
                yield Slip("calculator", Change(values={node: value}, slopes={(node, 0): slope}), radians)
        for node in self.step.computed:
            if node.op in (functions.arcsin, functions.arccos, functions.arctan):
                yield Slip("calculator", Change(values={node: partial(_times, 180 / math.pi, node)}), radians)
            if node.op is engine.tanh:
                advice = "You took tan, the function of an angle. This is tanh, which many calculators have under hyp."
                yield Slip("calculator", Change(values={node: functions.tan}), advice)
            if node.op in (engine.log, logsumexp_op, softmax_loss):
                advice = "You took the log to base 10. Here log is the natural logarithm, which a calculator calls ln."
                yield Slip("calculator", Change(values={node: partial(_times, 1 / math.log(10), node)}), advice)
                yield Slip("calculator", Change(factor=1 / math.log(10)), advice)

    def _updates(self) -> Iterator[Slip]:
        weight, gradient = self._stated(self.step.wanted.node), self._stated(self.step.wanted.node, GRADIENT)
        added = f"You added the step, which raises the loss. Subtract it from {weight}."
        scale = f"Multiply {gradient} by the learning rate, {self.problem.lr:g}"
        updates: list[tuple[str, Rule, str]] = [
            ("not updated", lambda w, lr, g: w, f"This is the old weight. {scale}, and subtract that."),
            ("uphill", lambda w, lr, g: w + lr * g, added),
            ("uphill", lambda w, lr, g: w + g, f"{added} {scale}, too."),
            ("no learning rate", lambda w, lr, g: w - g, f"{scale}, before you subtract it."),
            ("extra factor", lambda w, lr, g: w - lr * lr * g, f"{scale}, only once."),
            ("term left out", lambda w, lr, g: -lr * g, f"This is the change. Add it to {weight}."),
            (SIGN, lambda w, lr, g: lr * g - w, "The size is right, but the sign is not."),
        ]
        for name, update, advice in updates:
            yield Slip(name, Change(update=update), advice, set() if name == "not updated" else {UPDATE})

    # ---- Parts of the step, and words for them

    def _slopes(self, name: str, slopes: Mapping[Edge, Rule], advice: str) -> Slip:
        return Slip(name, Change(slopes=slopes), advice, skills_along(self.problem, slopes))

    def _reading(self, name: str, others: Mapping[Value, Value], advice: str) -> Slip:
        edges = [edge for edge in self.step.edges if edge[0] in others or _other_factor(*edge) in others]
        change = Change({Quantity(VALUE, x): Quantity(VALUE, other) for x, other in others.items()})
        return Slip(name, change, advice, skills_along(self.problem, edges))

    def _terms(self) -> Iterator[Edge]:
        """An input for each term of each sum that the step computes."""
        for node in (node for node in self.step.computed if node.op in _SUM_OPS):
            pairs = len(node.inputs) // 2 if node.op is dot_op else 0  # a dot's x is in the same term as its w
            yield from ((node, k) for k in range(len(node.inputs)) if not pairs <= k < 2 * pairs)

    def _groups_of_edges(self) -> Iterator[tuple[Value, list[Edge]]]:
        """The edges that leave a node: all together, and each alone."""
        for source, edges in self.step.routes.items():
            yield source, edges
            yield from ((source, [edge]) for edge in edges if len(edges) > 1)

    def _stated(self, node: Value, kind: str = VALUE) -> str:
        """A name with its number, as in "x = 2". The number is left off if it could give the answer away."""
        quantity = Quantity(kind, node)
        name = self.problem.names.get(quantity) or self.name(node)
        if quantity not in self.known or self.problem.in_formulas:
            return name
        number = self.notation.numeral(self.known[quantity])
        return name if self.answer in number else f"{name} = {number}"

    def _factors(self, edges: list[Edge]) -> str:
        words = []
        for node, position in edges:
            if (other := _other_factor(node, position)) is not None:
                words.append(f"the factor {self._stated(other)}")
            elif node.op is engine.divide and position == 0:
                words.append(f"the division by {self._stated(node.inputs[1])}")
            elif len(node.inputs) == 1:
                words.append(f"the slope of {node.op} at {self._stated(node.inputs[0])}")
            else:
                words.append(f"the local derivative of {self.name(node)}")
        return " and ".join(dict.fromkeys(words))


_WORDS: dict[Op | None, str] = {
    engine.add: "a sum",
    engine.multiply: "a product",
    engine.divide: "a quotient",
    engine.power: "a power",
}


def _is_function(node: Value) -> bool:
    """Whether a node is a function of one number, such as tanh(x) or x³."""
    if node.op is engine.power:
        return node.inputs[1].role == "constant"
    return len(node.inputs) == 1 and node.op not in (engine.negate, same)


def _is_square(node: Value) -> bool:
    return node.op is engine.power and node.recorded[1] == 2


def _title(node: Value) -> str:
    return "the power" if node.op is engine.power else str(node.op)


def _other_factor(node: Value, position: int) -> Value | None:
    """What an input of a product, or of a weighted sum, is multiplied by."""
    pairs = len(node.inputs) // 2
    if node.op not in _PRODUCT_OPS or position >= 2 * pairs:
        return None
    return node.inputs[(position + pairs) % (2 * pairs)]


# ---- Wrong rules, written as an Op's own are. A value is given a node's inputs, and a slope its output too.


def _argument(position: int) -> Rule:
    return lambda *at: at[position]


def _with_input_times(factor: float, position: int, rule: Rule) -> Rule:
    return lambda *at: rule(*(factor * x if k == position else x for k, x in enumerate(at)))


def _applied_twice(node: Value, x: Any) -> Any:
    return value_at(node, value_at(node, x))


def _times(factor: float, node: Value, *inputs: Any) -> Any:
    return factor * value_at(node, *inputs)


def _slope_for_value(node: Value, *inputs: Any) -> Any:
    return slope_at(node, 0, *inputs, value_at(node, *inputs))


def _zero(*at: Any) -> float:
    return 0.0


def _one(*at: Any) -> float:
    return 1.0


def _slope_negated(edge: Edge, *at: Any) -> Any:
    return -slope_at(*edge, *at)


def _slope_squared(edge: Edge, *at: Any) -> Any:
    return slope_at(*edge, *at) ** 2


def _slope_elsewhere(x: float, node: Value, *at: Any) -> Any:
    return _slope_for_value(node, Value(x) if isinstance(at[0], Value) else x, *at[1:-1])
