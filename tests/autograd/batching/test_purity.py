"""Which code is batched by default, and that either way it means what it says. CI runs this on two Pythons."""

import collections
import contextlib
import dataclasses
import functools
import itertools
import math
import operator
import random

import numpy as np
import pytest
from pytest import approx

import nn
from autograd import functions as F
from autograd.batching import TraceError, batched
from autograd.calculus import grad
from autograd.engine import Op, Value
from tests.references import has_length

X = np.random.default_rng(0).integers(-3, 4, (12, 4)).astype(float)
GAIN, SEEN = 2.0, 0


class Net(nn.Module):
    def __init__(self, f):
        self.f, self.w, self.b = f, [Value(0.5), Value(-0.25)], Value(0.1)
        self.layer, self.parts = nn.Layer(4, 2, "tanh", seed=0), {"out": nn.Neuron(2, "linear", seed=0)}
        self.size, self.mode, self.h, self.state, self.buffer = 2, "add", 0.0, [0.0], np.zeros(1)

    def forward(self, x):
        return self.f(self, x)


def history_of(model, **options):
    return nn.fit(model, X, X[:, 0], epochs=1, lr=0, **options)


def rnn(self, x):
    h = 0
    for item in x:
        h = (self.w[0] * item + self.w[1] * h).tanh()
    return h


def convolution(self, x):
    out = []
    for i in range(len(x) - self.size + 1):
        z = self.b
        for k, w in enumerate(self.w):
            z += w * x[i + k]
        out.append(F.relu(z))
    return sum(out) / len(out)


def local_list(self, x):
    h = [0.0] * 4
    for i in range(4):
        h[i] = h[i - 1] + self.b * x[i]
    h[:2] = h[2:]
    return F.total(h)


def inner_function(self, x):
    total = 0

    def add(term, scale=GAIN):
        nonlocal total
        total += scale * term

    for item in x:
        add(self.b * item)
    return total


def checked(self, x):
    has_length(x, 4)
    if self.mode not in ("add", "multiply"):
        raise ValueError(f"unknown mode {self.mode!r}")
    first, *rest = x
    return self.b + first if self.mode == "add" else self.b * rest[0]


def wrapped(f):
    @functools.wraps(f)
    def wrapper(*inputs, **options):
        return f(*inputs, **options)

    return wrapper


@dataclasses.dataclass
class Settings:
    scale: float = 3.0

    @property
    def half(self):
        return self.scale / 2


SETTINGS = Settings()
SINH = Op("sinh", math.sinh, lambda x, out: math.cosh(x))
PURE = {
    "rnn": rnn,
    "convolution": convolution,
    "local list": local_list,
    "inner function": inner_function,
    "checks": checked,
    "decorator": wrapped(rnn),
    "parts": lambda self, x: self.parts["out"](self.layer(x)),
    "comprehensions": lambda self, x: sum(w * a for w, a in zip(self.w, [v * GAIN for v in x])),
    "numpy": lambda self, x: np.tanh(np.array(self.w) @ x.reshape(2, 2).T).sum() + np.var(x) * math.sqrt(2),
    "reduce": lambda self, x: functools.reduce(operator.mul, map(F.tanh, itertools.chain(self.w, x))),
    "settings": lambda self, x: self.b * x[0] * SETTINGS.half * self.layer.nin,
    "penalty": lambda self, x: x[0] * nn.losses.l2(self.layer) + sum(p * p for p in self.parameters()),
    "an Op": lambda self, x: SINH(self.b * x[0]),
    "an opaque Op": functools.partial(
        lambda op, self, x: op(self.b * x[0]), Op("f", lambda x: float(str(2 * x)), lambda x, out: 2)
    ),
    "a derivative": lambda self, x: grad((z := self.b * x[0]).sin(), z, create_graph=True),
}


@pytest.mark.parametrize("name", PURE)
def test_ordinary_code_is_batched(name):
    model = Net(PURE[name])
    history = history_of(model)
    assert (history.engine, history.reason) == ("batched", "")
    assert model.predict(X) == approx([model(x).data for x in X])


def attribute_state(self, x):
    self.h = 0.5 * self.h + x[0]
    return self.b * self.h


def global_counter(self, x):
    global SEEN
    SEEN += 1
    return self.b * SEEN


def item_counter(self, x):
    self.state[0] += 1
    return self.b * self.state[0]


def aliased_list(self, x):
    log = self.state
    log.append(1)
    return self.b * len(log)


def aliased_array(self, x):
    count = self.buffer
    count += 1
    return self.b * count[0]


def outer_counter():
    count = 0

    def f(self, x):
        nonlocal count
        count += 1
        return self.b * count

    return f


def catching(self, x):
    try:
        return self.b * math.exp(x[0])
    except TypeError:
        return self.b


IMPURE = {
    "attribute": lambda: attribute_state,
    "global": lambda: global_counter,
    "item": lambda: item_counter,
    "alias": lambda: aliased_list,
    "array": lambda: aliased_array,
    "closure": outer_counter,
    "append": lambda: lambda self, x: self.state.append(1) or self.b * len(self.state),
    "mutable default": lambda: lambda self, x, seen=[]: seen.append(1) or self.b * len(seen),
    "iterator": lambda: functools.partial(lambda numbers, self, x: self.b * next(numbers), itertools.count()),
    "deque": lambda: functools.partial(lambda q, self, x: q.rotate() or self.b * q[0], collections.deque([1, 2, 3])),
    "counter beside an opaque Op": lambda: lambda self, x: item_counter(self, x) + OPAQUE(self.b),
    "generator": lambda: functools.partial(lambda own, self, x: self.b * own.random(), random.Random(0)),
    "global generator": lambda: lambda self, x: self.b * random.random(),
    "except": lambda: catching,
    "dtype": lambda: lambda self, x: self.b * (x.dtype == float),
    "isinstance": lambda: lambda self, x: self.b * isinstance(x[0], float),
    "text": lambda: lambda self, x: self.b * len(f"{x[0]}"),
    "percent": lambda: lambda self, x: self.b * len("%s" % x[0]),  # noqa: UP031
    "set": lambda: lambda self, x: self.b * (x[0] + x[1] in {0, 1}),
    "distinct": lambda: lambda self, x: self.b * len({item * 1 for item in x}),
    "get": lambda: functools.partial(lambda table, self, x: self.b * table.get(x[0] * 1, 5), {1: 2}),
    "index": lambda: lambda self, x: self.w[int(x[0]) % 2],
    "branch": lambda: lambda self, x: self.b if x[0] > 0 else -self.b,
}
OPAQUE = PURE["an opaque Op"].args[0]


@pytest.mark.parametrize("name", IMPURE)
def test_other_code_runs_once_a_row_as_written(name, monkeypatch):
    def fresh():
        random.seed(0)
        monkeypatch.setitem(globals(), "SEEN", 0)
        return Net(IMPURE[name]())

    model = fresh()
    expected = np.array([model(x).data for x in [*X, *X]])
    model = fresh()
    assert [*model.predict(X), *model.predict(X)] == approx(expected)
    model = fresh()
    history = history_of(model)
    assert history.engine == "scalar" and "test_purity.py, line" in history.reason
    assert history.loss == approx([np.mean((expected[:12] - X[:, 0]) ** 2)])
    assert model.predict(X) == approx(expected[12:])


def test_the_reason_quotes_the_line_even_from_inside_a_library():
    assert "`self.h = 0.5 * self.h + x[0]`) changes the attribute h" in history_of(Net(attribute_state)).reason
    assert "self.layer.weights" in history_of(Net(lambda self, x: self.b * self.layer.weights[0, 0])).reason


def test_a_slow_run_says_why_once(capsys, monkeypatch):
    nn.fit(Net(attribute_state), X, X[:, 0], epochs=2, progress=False)
    monkeypatch.setattr("autograd._display.console.QUIET_SECONDS", 0)
    nn.fit(Net(rnn), X, X[:, 0], epochs=2, progress=False, engine="scalar")
    assert capsys.readouterr().err == ""
    nn.fit(Net(attribute_state), X, X[:, 0], epochs=2, progress=False, callback=lambda *_: None)
    said = capsys.readouterr().err
    assert said.count("self.h = 0.5") == 1 and 'engine="batched"' in said


def test_a_random_op_is_drawn_for_every_row():
    drop = Op("drop", lambda x: x * (random.random() < 0.5), lambda x, out: 1)
    assert len(set(Net(lambda self, x: drop(self.b)).predict(np.ones((100, 4))))) == 2


def test_a_forward_that_edits_its_own_values_keeps_the_edit():
    class Counting(nn.Module):
        def __init__(self):
            self.w, self.count = Value(1), Value(0)

        def forward(self, x):
            self.count.data += 1
            return self.w * x[0]

    model = Counting()
    nn.fit(model, [1, 2, 3], [2, 4, 6], epochs=4, batch_size=2, validation=([1], [2]))
    assert model.count.data == 16


# ---- Code that is declared pure


class DeclaredPure(Net):
    engine = "batched"


def test_code_that_is_declared_pure_is_batched_without_proof():
    def f(self, x):
        return self.b * x[0] * {"a": 2}.get("a")

    assert history_of(Net(f)).engine == "scalar" and history_of(Net(f), engine="batched").engine == "batched"
    assert history_of(DeclaredPure(f)).engine == "batched" and DeclaredPure(f).predict(X) == approx(0.2 * X[:, 0])
    assert history_of(DeclaredPure(f), loss=lambda p, t: max(p, t)).engine == "scalar"  # the loss is not declared pure


def test_the_declaration_does_not_cover_a_subclasss_forward():
    class Stateful(DeclaredPure):
        def forward(self, x):
            return attribute_state(self, x)

    assert history_of(Stateful(rnn)).engine == "scalar"


@pytest.mark.parametrize("name", sorted(set(IMPURE) - {"except", "index"}))
def test_a_false_declaration_is_refused(name):
    with pytest.raises(TraceError):
        DeclaredPure(IMPURE[name]()).predict(X)
    with pytest.raises(TraceError):
        Net(IMPURE[name]()).predict(X, engine="batched")


def test_batched_compares_rows_and_lets_a_function_print(capsys):
    with pytest.raises(TraceError, match="row 1 it gives 7, and its trace gives 0"):
        batched(lambda x: {2: 7}.get(x + 1, 0))([0, 1])
    assert batched(lambda x: print(x) or x.exp())([0]) == [1] and "Value" in capsys.readouterr().out


def test_a_users_own_error_keeps_its_class():
    class MineError(ValueError):
        pass

    def f(self, x):
        with contextlib.nullcontext():
            raise MineError("mine")

    with pytest.raises(MineError, match="^mine$"):
        Net(f).predict(X)


def test_a_dict_that_the_trace_changed_is_put_back():
    def f(self, x):
        self.parts["calls"] += 1
        return self.b * self.parts["calls"]

    model = Net(f)
    model.parts["calls"] = 0
    assert model.predict(X) == approx(0.1 * np.arange(1, 13))
