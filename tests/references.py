"""Every primitive beside an independent mpmath version, and random graphs made from them."""

import operator

import mpmath as mp
from hypothesis import strategies as st

from autograd import functions as F

mp.mp.dps = 50

AWKWARD_LABELS = [
    "W_{jk}",
    "x<y",
    "a->b",
    "|x|",
    r"\nabla",
    "a&b",
    '"q"',
    "</script>",
    "θ₁",
    r"\N",
    "$x$",
    "&lt;",
    "5%#~^",
]

ANY = st.floats(-4, 4).map(lambda x: round(x, 3))
POSITIVE = st.floats(0.05, 4)
INSIDE = st.floats(-0.9, 0.9).map(lambda x: round(x, 3))
OFF_ZERO = ANY.filter(lambda x: abs(x) > 0.01)
ABOVE, BELOW = st.floats(0.1, 4), st.floats(-4, 0)


def _softmax(*xs):
    return mp.exp(xs[1]) / sum(map(mp.exp, xs))


# name: (ours, the reference, where each input may lie)
PRIMITIVES = {
    "+": (operator.add, operator.add, [ANY, ANY]),
    "-": (operator.sub, operator.sub, [ANY, ANY]),
    "*": (operator.mul, operator.mul, [ANY, ANY]),
    "/": (operator.truediv, operator.truediv, [ANY, OFF_ZERO]),
    "**": (operator.pow, operator.pow, [POSITIVE, ANY]),
    "cube": (lambda x: x**3, lambda x: x**3, [ANY]),
    "2**x": (lambda x: 2**x, lambda x: 2**x, [ANY]),
    "neg": (operator.neg, operator.neg, [ANY]),
    "abs": (abs, abs, [OFF_ZERO]),
    "exp": (F.exp, mp.exp, [ANY]),
    "log": (F.log, mp.log, [POSITIVE]),
    "sqrt": (F.sqrt, mp.sqrt, [POSITIVE]),
    "sin": (F.sin, mp.sin, [ANY]),
    "cos": (F.cos, mp.cos, [ANY]),
    "tan": (F.tan, mp.tan, [INSIDE]),
    "arcsin": (F.arcsin, mp.asin, [INSIDE]),
    "arccos": (F.arccos, mp.acos, [INSIDE]),
    "arctan": (F.arctan, mp.atan, [ANY]),
    "sinh": (F.sinh, mp.sinh, [ANY]),
    "cosh": (F.cosh, mp.cosh, [ANY]),
    "log2": (F.log2, lambda x: mp.log(x, 2), [POSITIVE]),
    "log10": (F.log10, mp.log10, [POSITIVE]),
    "log1p": (F.log1p, mp.log1p, [POSITIVE]),
    "expm1": (F.expm1, mp.expm1, [ANY]),
    "tanh": (F.tanh, mp.tanh, [ANY]),
    "sigmoid": (F.sigmoid, lambda x: 1 / (1 + mp.exp(-x)), [ANY]),
    "softplus": (F.softplus, lambda x: mp.log(1 + mp.exp(x)), [ANY]),
    "relu": (F.relu, lambda x: max(x, 0), [OFF_ZERO]),
    "leaky_relu": (F.leaky_relu, lambda x, slope: x if x > 0 else slope * x, [OFF_ZERO, ANY]),
    "step": (F.step, lambda x: mp.mpf(x > 0), [OFF_ZERO]),
    "sign": (F.sign, mp.sign, [OFF_ZERO]),
    "maximum": (F.maximum, max, [ABOVE, BELOW]),
    "minimum": (F.minimum, min, [ABOVE, BELOW]),
    "largest": (lambda *xs: F.maximum(xs), max, [BELOW, ABOVE, BELOW]),
    "smallest": (lambda *xs: F.minimum(xs), min, [ABOVE, ABOVE, BELOW]),
    "dot": (lambda a, b, c, d, e: F.dot([a, b], [c, d], e), lambda a, b, c, d, e: a * c + b * d + e, [ANY] * 5),
    "total": (lambda *xs: F.total(xs), lambda *xs: sum(xs), [ANY] * 3),
    "logsumexp": (lambda *xs: F.logsumexp(xs), lambda *xs: mp.log(sum(map(mp.exp, xs))), [ANY] * 3),
    "softmax": (lambda *xs: F.softmax(xs)[1], _softmax, [ANY] * 3),
}
KINKED = ["abs", "relu", "leaky_relu", "step", "sign", "maximum", "minimum", "largest", "smallest"]
SMOOTH = [name for name in PRIMITIVES if name not in KINKED]


def programs(names):
    """Straight-line programs: each line applies a primitive to earlier results, so nodes get shared."""
    line = st.tuples(st.sampled_from(names), st.lists(st.integers(0, 30), min_size=5, max_size=5))
    return st.lists(line, min_size=1, max_size=10)


def run(program, inputs, reference=False):
    nodes = list(inputs)
    squash = mp.sin if reference else F.sin
    for name, picks in program:
        ours, theirs, domains = PRIMITIVES[name]
        operands = [nodes[pick % len(nodes)] for pick in picks[: len(domains)]]
        if name in ("log", "sqrt", "**", "log2", "log10", "log1p"):
            operands[0] = 2 + squash(operands[0])
        if name in ("tan", "arcsin", "arccos", "sinh", "cosh", "expm1"):
            operands[0] = 0.9 * squash(operands[0])
        if name == "/":
            operands[1] = 2 + squash(operands[1])
        result = (theirs if reference else ours)(*operands)
        nodes.append(squash(result) if name in ("exp", "**", "cube", "2**x", "*", "dot") else result)
    return nodes[-1] + nodes[len(nodes) // 2]


def derivative(f, point, *indices):
    """A partial derivative of any order, to 50 digits."""
    orders = tuple(indices.count(i) for i in range(len(point)))
    return float(mp.diff(f, tuple(map(mp.mpf, point)), orders))


def has_length(items, length):
    """An assert as Python compiles it. In a test file, pytest would rewrite it."""
    assert len(items) == length, f"got {len(items)}"
