import math
import pickle

import numpy as np
import pytest
from pytest import approx

import nn
from autograd import functions as F
from autograd.batching import batched
from autograd.calculus import grad, gradcheck
from autograd.engine import Op, Value


@pytest.mark.parametrize("op", F.MORE, ids=str)
def test_numpys_function_of_the_same_name_works_on_values_and_is_batched(op):
    f, x = getattr(np, op.name), Value(0.3)
    assert f(x).op is op and f(np.array([x]))[0].data == approx(f(0.3))
    history = nn.fit(nn.MLP(1, [1, 1], lambda z: f(0.1 + 0.5 * z.sigmoid())), [1, 2], [0, 1], epochs=1)
    assert history.engine == "batched"


def test_the_small_forms_keep_their_digits_and_domains_are_named():
    assert (F.log1p(1e-20), F.expm1(1e-20), grad(F.expm1(x := Value(-50)), x)) == (1e-20, 1e-20, math.exp(-50))
    for op, bad in [(F.arcsin, 2), (F.arccos, -2), (F.log2, 0), (F.log10, -1), (F.log1p, -1)]:
        with pytest.raises(ValueError, match=f"{op} needs"):
            op(Value(bad))


def test_a_list_has_a_largest_and_a_smallest_and_a_tie_shares_the_gradient():
    xs = [Value(x) for x in (5, 1, 5, 5)]
    assert grad(F.maximum(xs), xs) == approx([1 / 3, 0, 1 / 3, 1 / 3]) and grad(F.minimum(np.array(xs)), xs)[1] == 1
    assert F.maximum([2, 7]) == 7 and F.maximum(np.array([1, 9]), 3).tolist() == [3, 9]
    assert pickle.loads(pickle.dumps(F.maximum(xs) + F.minimum(*xs[:2]))).data == 6
    with pytest.raises(ValueError, match="at least one"):
        F.maximum([])


@pytest.mark.parametrize("table", [[10, 20, 30], np.array([[1, 2], [3, 4], [5, 6]]), ((1,), (2,), (3,))])
def test_lookup_is_indexing_on_both_engines(table):
    assert [F.lookup(table, k) for k in (0, 1.0, Value(2))] == np.array(table).tolist()
    assert batched(lambda k: F.lookup(table, k))([2, 0, 1, 2]).tolist() == np.array(table)[[2, 0, 1, 2]].tolist()


def test_gradcheck_takes_a_networks_weights_and_puts_them_back():
    wrong = Op("wrong", math.tanh, lambda x, out: 1 - out)
    for activation, verdicts in [("tanh", {"ok"}), (wrong, {"ok", "wrong"})]:
        model = nn.MLP(2, [2, 1], activation, seed=0)
        before = model.parameter_vector.tolist()
        report = gradcheck(lambda model=model: (model([1, -2]) - 1) ** 2, model.parameters())
        assert {row.verdict for row in report.rows} == verdicts and report.rows[0].input == "W⁽¹⁾₁₁"
        assert model.parameter_vector.tolist() == before and not model.parameters()[0].has_grad


def test_gradcheck_on_values_refuses_a_stale_result_and_survives_an_interrupt():
    w = Value(2.0)
    y = w * w
    with pytest.raises(ValueError, match="computed earlier"):
        gradcheck(lambda: y + 1, [w])
    with pytest.raises(ValueError, match="none of these"):
        gradcheck(lambda: w * w, [Value(2.0)])
    assert gradcheck(lambda v: v * v, [w])

    def interrupted():
        if w.data != 2:
            raise KeyboardInterrupt
        return w * w

    with pytest.raises(KeyboardInterrupt):
        gradcheck(interrupted, [w])
    assert w.data == 2
