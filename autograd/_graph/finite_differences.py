"""Check derivatives against finite differences.

To *nudge* an input is to change it a little, and see how much the output changes. There is no fixed tolerance, since
any would pass a wrong slope that is small enough. Each nudged slope comes with its own error bar,
and the verdict says so when the bar is too wide to judge by.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from autograd._core import arguments
from autograd._display import number_format
from autograd._display.names import label_of, printable
from autograd._display.notation import Notation
from autograd._display.tables import Report, ResultTable
from autograd._graph import node_data
from autograd._graph.nodes import between, leaves_of
from autograd.engine import Value, as_value, sweep

AGREE = 1e-6  # the relative difference that always counts as agreement
RESOLVE = 1e-4  # the widest relative error bar that a verdict may rest on

Curve = Callable[[float], float]  # f as one input is nudged; NaN where it is undefined


class Check(NamedTuple):
    """One input's row. The verdict is "ok", "wrong", "kink" or "unresolved"."""

    input: str
    at: float
    backprop: float
    nudged: float | None
    error: float | None
    verdict: str
    note: str = ""


@dataclass(frozen=True, repr=False)
class GradCheck(Report):
    """True when every input's verdict is "ok"."""

    rows: tuple[Check, ...]

    def __bool__(self) -> bool:
        return all(row.verdict == "ok" for row in self.rows)

    def table(self, notation: Notation) -> ResultTable:
        table = [["input", "at", "backprop", "by nudging", "verdict"]]
        for row in self.rows:
            nudged = "" if row.nudged is None else number_format.number(row.nudged, 8)
            if row.error:
                nudged += f" ± {row.error:.0e}"
            verdict = f"{row.verdict}: {row.note}" if row.note else row.verdict
            table.append(
                [row.input, number_format.number(row.at, 8), number_format.number(row.backprop, 8), nudged, verdict]
            )
        agreed = sum(row.verdict == "ok" for row in self.rows)
        return ResultTable(f"gradcheck: {agreed} of {len(self.rows)} slopes confirmed", table)


def gradcheck(f: Callable[..., Value], point: Any) -> GradCheck:
    """Compare the gradient of `f(*point)` with slopes found by nudging each input. `f` takes one Value an input.

    The point may instead be Values that `f()` reads, such as a model's parameters. Each is nudged, and put back.

    >>> bool(gradcheck(lambda a, b: (a * b).tanh(), [1.0, 0.5]))
    True
    >>> w = Value(0.0)
    >>> gradcheck(lambda: abs(w), [w]).rows[0].verdict
    'kink'
    """
    given = arguments.one_or_many("the point", point.parameters() if hasattr(point, "parameters") else point)
    in_place = any(isinstance(x, Value) for x in given)
    xs = leaves_of("the point", given) if in_place else [Value(x) for x in given]
    if not xs:
        raise ValueError("gradcheck needs at least one input")
    inputs: Any = xs
    if in_place:
        inputs = given if arguments.accepts(f, len(given)) else []
    y = as_value(f(*inputs))
    grads = sweep(between(xs, y))
    # Each node is rounded, and its gradient says how far that moves the output.
    noise = sys.float_info.epsilon * sum(abs(node.data * g) for node, g in grads.items() if node.op) + math.ulp(y.data)
    if in_place and grads.keys().isdisjoint(xs):
        raise ValueError("f's result is computed from none of these Values. Are they those of an earlier model?")
    if in_place and any(node.op and node in grads for node in between(xs, as_value(f(*inputs)))):
        raise ValueError("f uses a Value that was computed earlier, which no nudge can move. Compute it inside f")

    def curve(x: Value) -> Curve:
        @cache
        def nudged(h: float) -> float:
            with node_data.restoring(xs):
                try:
                    x.data += h
                    return as_value(f(*inputs)).data
                except (ArithmeticError, ValueError):
                    return math.nan

        return nudged

    names = [printable(label_of(x)) or f"#{i}" for i, x in enumerate(xs, 1)]
    return GradCheck(tuple(_check(name, x.data, grads.get(x, 0.0), curve(x), noise) for name, x in zip(names, xs)))


def _check(name: str, x: float, backprop: float, f: Curve, noise: float) -> Check:
    near, far = min(abs(x), 1.0) or 1.0, max(abs(x), 1.0)
    smallest, largest = math.frexp(max(near * 1e-9, 64 * math.ulp(x), 1e-300))[1], math.frexp(far / 16)[1]
    steps = [2.0**k for k in range(smallest, largest)]  # powers of two, so that x + h is exact

    left, left_error = _limit(lambda h: (f(0) - f(-h)) / h, 1, steps, noise)
    right, right_error = _limit(lambda h: (f(h) - f(0)) / h, 1, steps, noise)
    slope, error = _limit(lambda h: (f(h) - f(-h)) / (2 * h), 2, steps, noise)
    if math.isinf(error):
        return Check(name, x, backprop, None, None, "unresolved", "f is undefined on one side of this point")
    if abs(left - right) > 10 * (left_error + right_error) + AGREE * abs(slope):
        sides = f"the slope is {number_format.number(left)} on the left and {number_format.number(right)} on the right"
        return Check(name, x, backprop, None, None, "kink", sides)

    gap = abs(backprop - slope)
    if gap > 4 * error + AGREE * abs(slope):
        return Check(name, x, backprop, slope, error, "wrong", f"off by {number_format.number(gap, 2)}")
    # At a maximum or a minimum the slope is 0, so the error bar is compared with the slopes nearby.
    nearby = [abs(f(h) - f(0)) / abs(h) for h in (steps[-1], -steps[-1])]
    level = abs(slope) <= error and error <= AGREE * min(nearby)
    flat = backprop == slope == 0 and not _is_saturated(f, far, noise)
    if error <= RESOLVE * abs(slope) or level or flat:
        return Check(name, x, backprop, slope, error, "ok")
    return Check(name, x, backprop, slope, error, "unresolved", "nudging cannot resolve the slope here")


def _limit(quotient: Curve, order: int, steps: list[float], noise: float) -> tuple[float, float]:
    """The limit of a difference quotient as its step shrinks, and an error bar.

    Small steps have rounding error, and large ones have error from the curvature. So go from small to large, keep the
    narrowest bar, and stop at the first estimate that contradicts it.
    """

    def extrapolated(h: float) -> float:
        return quotient(h / 2) + (quotient(h / 2) - quotient(h)) / (2.0**order - 1)

    best, best_error = 0.0, math.inf
    for h in steps:
        estimate = extrapolated(h)
        error = 2 * abs(estimate - extrapolated(h / 2)) + 8 * noise / h
        if not math.isfinite(error) or abs(estimate - best) > 4 * (error + best_error) or error > 1e3 * best_error:
            break
        if error < best_error:
            best, best_error = estimate, error
    return best, best_error


def _is_saturated(f: Curve, far: float, noise: float) -> bool:
    """Whether f only looks flat, as tanh does at 30. Where a truly flat part ends, as in relu, f changes at once."""
    for outside in (2 * far, -2 * far):
        if f(outside) != f(0) and math.isfinite(f(outside)):
            inside = 0.0
            for _ in range(20):
                middle = (inside + outside) / 2
                inside, outside = (middle, outside) if f(middle) == f(0) else (inside, middle)
            if abs(f(outside + math.copysign(far / 1000, outside)) - f(0)) < 1000 * noise:
                return True
    return False
