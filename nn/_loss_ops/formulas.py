"""How the views write the Ops inside the losses: as the textbook does."""

from __future__ import annotations

from autograd._display.notation import OP_FORMATS, Formula, Notation, OpFormat
from autograd._display.number_format import NEARLY_ONE
from autograd.engine import Op, Value, log
from nn._loss_ops import stable_cross_entropy

P, Z, Y = range(3)  # the inputs of stable_cross_entropy.exact


textbook = Op(
    "cross_entropy",
    lambda p, y: -log(y * p + (1 - y) * (1 - p)),
    lambda p, y, out: (1 - 2 * y) / (y * p + (1 - y) * (1 - p)),
    lambda p, y, out: log(1 - p) - log(p),
)


def _textbook(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    p, y, one = parts[P], parts[-1], n.number(1)
    log_yes, log_no = n.apply("log", p), n.apply("log", n.difference(one, p))
    if node.inputs[-1].role == "constant":
        return n.negative(log_yes if node.recorded[-2] == 1 else log_no)
    return n.difference(n.negative(n.product(y, log_yes)), n.product(n.difference(one, y), log_no))


def _formula(n: Notation, node: Value, parts: list[Formula]) -> Formula:
    """-log(p), or -log(1 - p). z comes into view only where p has rounded so far that the loss cannot be found from it.

    Until then, the edge from z carries about a millionth of the gradient at most.
    """
    if not (n.is_exact and _has_rounded(node)):
        return _textbook(n, node, parts)
    (_, z, y), one = parts, n.number(1)
    if node.inputs[Y].role == "constant":
        power = n.negative(z) if node.recorded[Y] == 1 else z
    else:
        power = n.product(n.difference(one, n.product(n.number(2), y)), z)
    return n.apply("log", n.sum([one, n.apply("exp", power)]))


def _rule(n: Notation, node: Value, parts: list[Formula], position: int, usual: str) -> str:
    p, label, one = node.recorded[P], node.recorded[Y], n.number(1)
    if position == Z:
        return n.phrase("the part lost by rounding ") + parts[P].text
    if position == P and node.inputs[Y].role != "constant":
        no = n.quotient(n.difference(one, parts[Y]), n.difference(one, parts[P]))
        usual = n.sum([n.negative(n.quotient(parts[Y], parts[P])), no]).text
    if position == P and _has_rounded(node):
        if (p if label == 1 else 1 - p) <= stable_cross_entropy.TINY:
            return usual + n.phrase(", taken as 0 because ") + _remark(n, node, parts)
        if label == 0:
            gap = n.difference(one, parts[P]).text
            return usual + n.phrase(", where ") + gap + n.phrase(" is ") + n.numeral(1 - p)
    return usual


def _remark(n: Notation, node: Value, parts: list[Formula]) -> str:
    return parts[P].text + n.phrase(f" has rounded to {node.recorded[P]:.0f}")


def _has_rounded(node: Value) -> bool:
    p = node.recorded[P]
    return p > NEARLY_ONE or (node.recorded[Y] == 1 and p <= stable_cross_entropy.TINY)


RAMP = OpFormat(lambda n, node, parts: n.apply("max", n.number(0), *parts))
OP_FORMATS[stable_cross_entropy.exact] = OpFormat(
    _formula, _rule, _remark, lambda p, z, y: textbook(p, y), lambda node, k: k == Z and not _has_rounded(node)
)
OP_FORMATS[textbook] = OpFormat(_textbook)
OP_FORMATS[stable_cross_entropy.inverse_or_0] = OpFormat(lambda n, node, parts: n.quotient(n.number(1), *parts))
