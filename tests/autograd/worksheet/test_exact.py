"""A key is exact arithmetic on the printed numbers."""

import operator
import random
import warnings
from fractions import Fraction

import pytest

import nn
from autograd.engine import Value
from autograd.functions import maximum, step
from autograd.worksheet import WorksheetWarning, worksheet


def key_of(sheet):
    return {question.name: question.answer for question in sheet.questions}


def test_terms_that_cancel_on_paper_give_0():
    w, x, b = Value(0.1), Value(3), Value(-0.3)
    z = w * x + b
    s = step(z)
    key = key_of(worksheet(s + w))
    assert key["z"] == key["s"] == 0
    with pytest.warns(WorksheetWarning, match="every gradient on this sheet is 0"):
        worksheet(z**2)
    with pytest.raises(ZeroDivisionError):
        worksheet(1 / z)
    assert key_of(worksheet(maximum(w * x, -b), blank="values"))["y"] == 0.3
    assert key_of(worksheet(x.sqrt() ** 2 - x, blank="values"))["y"] == 0


def test_a_networks_sum_and_update_are_exact():
    neuron = nn.Neuron(1, "linear")
    neuron.parameter_vector = [0.1, -0.3]
    key = key_of(nn.worksheet(neuron, [3], 1.5, lr=0.1))
    assert key["z"] == key["new b"] == 0 and key["∂L/∂w₁"] == -9


def test_random_formulas_agree_with_fractions_to_the_last_bit():
    rng = random.Random(0)
    for _ in range(150):
        tenths = [rng.choice([1, 2, 3, -1, -3, 6, 7, 10001, -10000]) for _ in range(3)]
        # Each node has its Value, its exact number, and its exact derivative with respect to the first leaf.
        nodes = [(Value(k / 10, f"x{i}"), Fraction(k, 10), Fraction(i == 0)) for i, k in enumerate(tenths)]
        latest = nodes[0]
        for _ in range(6):
            (u, a, da), (v, b, db) = latest, rng.choice(nodes)
            op = rng.choice([operator.add, operator.sub, operator.mul] + [operator.truediv] * bool(b and v.data))
            rules = {"add": da + db, "sub": da - db, "mul": da * b + a * db, "truediv": b and (da * b - a * db) / b**2}
            nodes.append(latest := (op(u, v), op(a, b), rules[op.__name__]))
        latest[0].label = "y"
        with warnings.catch_warnings(action="ignore", category=WorksheetWarning):
            key = key_of(worksheet(latest[0], digits=12))
        assert (key["y"], key["∂y/∂x0"]) == (float(latest[1]), float(latest[2]))


def test_repeated_powers_do_not_fill_the_memory():
    y = Value(1.0000001)
    for _ in range(7):
        y = y**16
    assert key_of(worksheet(y, blank="values"))["y"] == pytest.approx(y.data, rel=1e-6)
