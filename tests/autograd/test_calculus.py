import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import nn
from autograd import functions as F
from autograd.calculus import forward_grad, grad, gradcheck, hessian
from autograd.cost import count_operations
from autograd.engine import Op, Value, topological_order
from autograd.stepping import explain
from tests.references import ANY, PRIMITIVES, SMOOTH, derivative, programs, run


@pytest.mark.parametrize("name", PRIMITIVES)
@settings(max_examples=8)
@given(data=st.data())
def test_each_primitive_in_forward_mode_and_to_second_order(name, data):
    ours, theirs, domains = PRIMITIVES[name]
    point = [data.draw(domain) for domain in domains]
    xs, n = [Value(x) for x in point], range(len(point))
    y = ours(*xs)
    assert [forward_grad(y, x) for x in xs] == approx([derivative(theirs, point, i) for i in n], rel=1e-11)
    for i, row in enumerate(hessian(y, xs)):
        assert row == approx([derivative(theirs, point, i, j) for j in n], rel=1e-10)
    assert gradcheck(ours, point).rows[0].verdict != "wrong"


@settings(max_examples=50)
@given(programs(SMOOTH), st.tuples(ANY, ANY))
def test_all_modes_agree_on_random_graphs_and_leave_grad_alone(program, point):
    xs = [Value(x) for x in point]
    y = run(program, xs)
    slopes = grad(y, xs, create_graph=True)
    assert [s.data for s in slopes] == approx(grad(y, xs)) == [forward_grad(y, x) for x in xs]
    expected = derivative(lambda *at: run(program, at, reference=True), point, 0, 1)
    assert grad(slopes[0], xs[1]) == approx(expected, rel=1e-8, abs=1e-9)
    assert not any(node.grad for node in topological_order(y))
    assert all(row.verdict in ("ok", "unresolved") for row in gradcheck(lambda *at: run(program, at), point).rows)


@pytest.mark.parametrize(("at", "expected"), [(0, [0, 2, 0, 0, 0]), (-3, [-6, 2, 0, 0, 0])])
def test_every_derivative_of_a_square(at, expected):
    x = Value(at)
    y = x**2
    assert [(y := grad(y, x, create_graph=True)).data for _ in expected] == expected


def test_awkward_points():
    x, n, unused = Value(-2), Value(2), Value(1)
    assert grad(x**n, [x, unused]) == [-4, 0]  # the slope in n does not exist, and is not asked for
    assert forward_grad(x**n, unused) == 0 and hessian(x * x, [x, unused]) == [[2, 0], [0, 0]]
    a, zero = Value(2), Value(0)
    assert hessian(a**zero, [a, zero]) == [[0, 0.5], [0.5, approx(math.log(2) ** 2)]]
    assert grad(a * x, a, create_graph=True) is not x
    with pytest.raises(OverflowError):
        forward_grad(1 / (tiny := Value(1e-200)), tiny)
    with pytest.raises(ValueError, match="constant"):
        grad(y := a * 3, y.inputs[1])


def test_a_partial_that_breaks_the_rules_is_right_or_refused():
    a, b = Value(1), Value(2)
    z = Op("larger", max, lambda a, b, out: float(a == out), lambda a, b, out: float(b == out))(a, b)
    assert grad(z, [a, b]) == [0, 1] and [step.rule for step in explain(z)] == ["0", "1"]
    with pytest.raises(TypeError, match="larger.*=="):
        hessian(z, [a, b])
    with pytest.raises(TypeError, match=r"sine\(1\).*cos\(x\)"):
        Op("sine", math.sin, lambda x, out: x.cos())(a).backward()


def test_higher_derivatives_are_those_of_the_recorded_pass():
    x = Value(2)
    y = x**3
    x.data = 10
    assert hessian(y, [x]) == [[12]]


@pytest.mark.parametrize(
    ("f", "at", "verdict"),
    [
        (Op("f", math.sin, lambda x, out: 1.001 * F.cos(x)), 1, "wrong"),
        (Op("f", math.tanh, lambda x, out: out**2 - 1), 8, "wrong"),
        (Op("f", math.tanh, lambda x, out: 1.001 * (1 - out**2)), 8, "wrong"),
        (Op("f", math.tanh, lambda x, out: 0), 8, "wrong"),
        (Op("f", math.cos, lambda x, out: 1e-9), 0, "wrong"),
        (F.tanh, 8, "ok"),
        (F.relu, -3, "ok"),
        (F.relu, 1e-7, "ok"),
        (F.sin, math.pi / 2, "ok"),
        (F.sin, 1e6, "ok"),
        (F.log, 1e-9, "ok"),
        (F.exp, 200, "ok"),
        (lambda x: x**3, 0, "ok"),
        (lambda x: F.sin(1000 * x), 0.3, "ok"),
        (F.relu, 0, "kink"),
        (abs, 0, "kink"),
        (F.tanh, 30, "unresolved"),
        (lambda x: x + 1e14, 1, "unresolved"),
        (lambda x: x**1.5, 0, "unresolved"),
    ],
)
def test_gradcheck_verdicts(f, at, verdict):
    report = gradcheck(f, [at])
    assert report.rows[0].verdict == verdict and bool(report) == (verdict == "ok")
    assert verdict in str(report) and verdict in report._repr_html_()


def test_gradcheck_points_at_the_wrong_input():
    f = Op("f", lambda a, b: a * b, lambda a, b, out: b, lambda a, b, out: b)
    assert [row.verdict for row in gradcheck(f, [1, 2]).rows] == ["ok", "wrong"]


def test_operations_counted_by_hand():
    cost = count_operations(nn.Neuron(3, "sigmoid")([1, 2, 3]))
    assert (cost.forward.additions, cost.forward.multiplications, cost.forward.calls, cost.forward) == (3, 3, 1, 7)
    # 7 edges into z and 1 into a, and out * (1 - out).
    assert (cost.backward.additions, cost.backward.multiplications, cost.ratio) == (9, 9, 18 / 7)
    assert "each edge" in str(cost)
    assert count_operations((w := Value(1)) * Value(2) + Value(3), wrt=w).backward == 4


@given(
    st.lists(st.integers(1, 12), min_size=2, max_size=6),
    st.sampled_from(["linear", "sigmoid", "tanh", "relu", "leaky_relu"]),
    st.booleans(),
    st.booleans(),
)
def test_backpropagation_costs_at_most_five_forward_passes(sizes, activation, fused, bias):
    model = nn.MLP(sizes[0], sizes[1:], activation, fused=fused, bias=bias, seed=0)
    loss = sum(nn.losses.square(a, 1) for a in model.trace([1] * sizes[0])[-1].a)
    assert 1 < count_operations(loss).ratio <= 5


def test_a_chain_of_divisions_costs_more():
    assert count_operations(Value(1) / Value(2) / Value(3)).ratio == 7
