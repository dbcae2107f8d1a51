import contextlib
import math
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import nn
from autograd import functions as F
from autograd.batching import batched, plan
from autograd.batching.row_by_row import RowByRow
from autograd.calculus import grad
from autograd.engine import Op, Value, VariadicOp
from tests.references import ANY, PRIMITIVES, programs, run


def assert_same_as_scalar(f, parameters, *arrays):
    """The scalar engine is the reference: it is checked against mpmath elsewhere."""
    rows = [f(*[[Value(x) for x in part] if np.ndim(part) else Value(part) for part in row]) for row in zip(*arrays)]
    fast = batched(f, parameters)
    close = {"rel": 1e-12, "abs": 1e-12}
    assert fast(*arrays) == approx([row.data for row in rows], **close)
    before = np.array([p.grad for p in parameters])
    assert fast.backward(*arrays) == approx(np.mean([row.data for row in rows]), **close)
    expected = np.mean([grad(row, parameters) for row in rows], axis=0)
    assert [p.grad for p in parameters] == approx(before + expected, **close)


@contextlib.contextmanager
def arrays_only(chunk_floats=plan.CHUNK_FLOATS):
    """Take away the scalar fallback, which would hide a kernel that gives NaN."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RowByRow, "run", None)
        # These two checks are slow or use the scalar engine, and have their own tests.
        patch.setattr("autograd.batching.runner.compare_rows", lambda *_: None)
        patch.setattr("autograd.batching.runner.without_random_numbers", contextlib.nullcontext)
        patch.setattr(plan, "CHUNK_FLOATS", chunk_floats)
        yield


@pytest.mark.parametrize("name", PRIMITIVES)
@settings(max_examples=10)
@given(data=st.data())
def test_each_primitive_with_any_mix_of_shared_and_varying_inputs(name, data):
    f, _, domains = PRIMITIVES[name]
    X = [[data.draw(domain) for domain in domains] for _ in range(3)]
    ws, varying = [Value(1) for _ in domains], [data.draw(st.booleans()) for _ in domains]
    with arrays_only():
        assert_same_as_scalar(
            lambda row: f(*[w * (x if v else x0) for w, x, x0, v in zip(ws, row, X[0], varying)]), ws, X
        )


@pytest.mark.parametrize(
    "f",
    [
        lambda w, x: F.dot(w[:2], x, w[2]),
        lambda w, x: F.dot(x, w[:2], w[2]),
        lambda w, x: F.dot([w[0], w[0]], x, w[0]),
        lambda w, x: F.dot([w[0] * 1, w[1] ** 1], x),
        lambda w, x: F.dot([w[0], w[1].exp()], x),
        lambda w, x: F.dot(w[:2], x, 3),
        lambda w, x: F.dot(w[:2], x, w[2] * x[0]),
        lambda w, x: F.dot(w, [x[0], w[0], (w[1] * x[1]).tanh()]),
        lambda w, x: F.dot(w[:2], w[1:], x[0]),
        lambda w, x: F.dot([], [], F.dot(w[:2], x)),
    ],
)
def test_a_dot_product_has_the_right_gradient_however_its_inputs_are_mixed(f):
    ws = [Value(0.3), Value(-0.7), Value(1.1)]
    with arrays_only():
        assert_same_as_scalar(lambda row: f(ws, list(row)).sin(), ws, [[1, 2], [-0.5, 0.25], [3, -1]])


ON_KINKS = st.sampled_from([-1.0, 0.0, 0.0, 1.0, 2.0])


@settings(max_examples=300)
@given(
    programs(list(PRIMITIVES)),
    st.lists(ON_KINKS | ANY, min_size=3, max_size=3),
    st.lists(st.tuples(ON_KINKS | ANY, ON_KINKS), min_size=1, max_size=7),
    st.sampled_from([100, 10_000]),
)
def test_random_graphs_with_shared_weights_kinks_and_a_short_last_chunk(program, weights, X, chunk_floats):
    ws = [Value(w) for w in weights]
    with arrays_only(chunk_floats):
        assert_same_as_scalar(lambda row: run(program, [ws[0], row[0], ws[1], row[1], ws[2]]), ws, X)


@pytest.mark.parametrize("fused", [True, False])
def test_a_network_with_tied_and_frozen_weights_and_a_penalty(fused):
    model = nn.MLP(3, [5, 4, 2], "tanh", fused=fused, seed=0)
    model.layers[1].neurons[2].w[0] = model.layers[0].neurons[0].w[1]
    X = np.random.default_rng(0).normal(size=(11, 3))

    def f(row, label):
        return nn.losses.softmax_cross_entropy(model(row), label) + 0.1 * nn.losses.l2(model) + nn.losses.l1(model)

    with arrays_only(500):
        assert_same_as_scalar(f, model.parameters()[2:], X, X[:, 0] > 0)
    assert batched(model)(X) == approx(np.array([[a.data for a in model(row)] for row in X]))


def test_a_layer_is_one_matrix_product_however_wide(monkeypatch):
    products, bind_matmul = [], plan.bind_matmul
    monkeypatch.setattr(plan, "bind_matmul", lambda *arrays: products.append(1) or bind_matmul(*arrays))

    def count(width):
        products.clear()
        batched(model := nn.MLP(width, [width, width, 1], seed=0), model.parameters()).backward(np.ones((2, width)))
        return len(products)

    assert 3 <= count(3) == count(30) < 15


@pytest.mark.parametrize(
    "op",
    [
        Op("cube", lambda x: x**3, lambda x, out: 3 * x**2),
        Op("sinh", math.sinh, lambda x, out: math.cosh(x)),
        Op("branch", lambda x: x * x if x > 0 else -x, lambda x, out: 2 * x if x > 0 else -1),
        Op("sinh", math.sinh, lambda x, out: F.sqrt(1 + out**2), vectorized=np.sinh),
        partial(VariadicOp("squares", lambda xs: sum(v * v for v in xs), lambda xs, out: [2 * v for v in xs]), 2),
        lambda x: x**0 + 0 ** abs(x + 9),
    ],
)
def test_a_users_op_works(op):
    w = Value(0.5)
    with arrays_only():
        assert_same_as_scalar(lambda x: op(w * x), [w], [1, -2, 0, 3])


def test_a_derivative_can_be_batched_as_graph():
    w = Value(2)
    assert_same_as_scalar(lambda x: grad((w * x).sin(), x, create_graph=True) ** 2, [w], [0.1, 0.2])


def test_backward_needs_parameters():
    with pytest.raises(ValueError, match="parameters="):
        batched(nn.Neuron(1)).backward([1])


def test_every_change_between_calls_is_picked_up():
    w, unlisted, scale, X = Value(2), Value(1), 1, np.array([1.0, 2.0])
    f = batched(lambda x: scale * w * x + unlisted, [w, w])
    first = f(X)
    w.data = 3
    X[1] = 4
    assert f(X).tolist() == [4, 13] and first.tolist() == [3, 5]
    unlisted.data, scale = 0, 10
    assert (f.backward(X), w.grad) == (75, 25)


@pytest.mark.parametrize(
    ("f", "bad", "error", "words"),
    [
        (F.log, -1, ValueError, r"log\(-1\)"),
        (lambda z: F.tanh(1 / z), 0, ZeroDivisionError, "1 / 0"),
        (lambda z: F.relu(-F.exp(z)), 1000, OverflowError, r"exp\(1000\)"),
        (lambda z: z**0.5, -8, ValueError, r"\(-8\) \*\* 0.5"),
        (F.sqrt, 0, ZeroDivisionError, r"the slope of sqrt\(0\)"),
        (Op("acosh", math.acosh, lambda x, out: 1 / F.sqrt(x * x - 1)), 0, ValueError, r"acosh\(0\)"),
    ],
)
@pytest.mark.parametrize("row", [0, 77])
def test_errors_are_the_scalar_engines_and_name_the_row(f, bad, error, words, row, monkeypatch):
    monkeypatch.setattr(plan, "CHUNK_FLOATS", 300)
    w, X = Value(1), np.full(100, 2.0)
    X[row] = X[90] = bad
    with pytest.raises(error, match=f"row {row}: {words}"):
        batched(lambda x: f(w * x), [w]).backward(X)
    assert w.grad == 0


def test_where_only_the_arrays_overflow_the_scalar_answer_stands():
    assert batched(lambda x: F.log(F.sigmoid(x)))([0, -720]) == approx([-math.log(2), -720])


def test_a_million_rows_need_little_memory():
    model, X = nn.MLP(2, [16, 16, 1], seed=0), np.random.default_rng(0).normal(size=(1_000_000, 2))
    tracemalloc.start()
    try:
        outputs = model.predict(X)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
    assert outputs[-1] == approx(model(X[-1]).data)


@pytest.mark.parametrize("also", [lambda row: 0, lambda row: row[3], lambda row: F.dot(row[:2], [1, 2])])
@pytest.mark.parametrize("bias", [True, False])
def test_a_wide_table_is_read_right_whatever_else_uses_it(also, bias):
    model, X = (
        nn.MLP(plan.WIDE, [3, 1], "tanh", bias=bias, seed=0),
        np.random.default_rng(0).normal(size=(5, plan.WIDE)),
    )
    with arrays_only(600):
        assert_same_as_scalar(lambda row, t: (model(row) - t) * also(row) + model(row), model.parameters(), X, X[:, 0])


@pytest.mark.parametrize("f", [lambda w, x: w, lambda w, x: x, lambda w, x: 3 * w, lambda w, x: w * 1 + 0 * x])
def test_a_result_need_not_use_both_the_row_and_the_parameters(f):
    w = Value(2)
    with arrays_only():
        assert_same_as_scalar(lambda x: f(w, x), [w, Value(1)], [1, 2])
