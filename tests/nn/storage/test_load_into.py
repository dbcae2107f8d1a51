"""A load gives the model the saved parameters and data, or it names the difference and changes nothing."""

import json
import math
import random
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import nn
from autograd.engine import Value

VERSION_4 = Path(__file__).with_name("model-v4.json")
X = np.random.default_rng(0).normal(size=(12, 2))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "m.json"


class Net(nn.MLP):
    pass


class Doubling(nn.MLP):
    def forward(self, x):
        return super().forward([2 * x_i for x_i in x])


class Wrapper(nn.Module):
    """`rule(self, x)` is its forward pass."""

    def __init__(self, rule=lambda self, x: self.net(x), net=None, **attributes):
        self.rule, self.net = rule, net or nn.MLP(2, [2, 1], "tanh")
        vars(self).update(attributes)

    def forward(self, x):
        return self.rule(self, x)


class Pair(nn.Module):
    def __init__(self, **attributes):
        self.w = Value(random.random())
        vars(self).update(attributes)

    def forward(self, a, b):
        return self.w * a + b


class OtherPair(Pair):
    def forward(self, a, b):
        return self.w * a - b


@dataclass
class Settings:
    gain: float
    more: object = None


@dataclass(frozen=True, slots=True)
class Limits:
    cap: float


def tied(model):
    first, second = model.layers[0].neurons
    second.w[1] = first.w[0]
    return model


def by_settings(self, x):
    return self.net(x) * self.settings.gain


def by_word(self, word):
    return self.net({"cat": [1, 2]}[word])


DIFFERENT = {
    "activations": (
        lambda: Net(2, [2, 1], "tanh", "sigmoid"),
        lambda: Net(2, [2, 1]),
        r"layers\[0\].neurons\[0\] it has a tanh neuron where the model has a relu",
    ),
    "nested activation": (Wrapper, lambda: Wrapper(net=nn.MLP(2, [2, 1], "tanh", "relu")), r"net.layers\[1\].*relu"),
    "nested bias": (Wrapper, lambda: Wrapper(net=nn.MLP(2, [2, 1], "tanh", bias=False)), r"no net.layers\[0\].*\.b"),
    "nested depth": (Wrapper, lambda: Wrapper(net=nn.MLP(2, [2, 1, 1], "tanh")), r"lacks net.layers\[2\]"),
    "named and custom activation": (lambda: nn.MLP(2, [2, 1]), lambda: nn.MLP(2, [2, 1], abs), "relu.*custom"),
    "tied in the file": (lambda: tied(nn.MLP(2, [2, 1])), lambda: nn.MLP(2, [2, 1]), "it has a weight tied to"),
    "tied in the model": (lambda: nn.MLP(2, [2, 1]), lambda: tied(nn.MLP(2, [2, 1])), "model has a weight tied to"),
    "a number in a tuple": (lambda: Pair(t=(Value(1), 2)), lambda: Pair(t=(Value(1), 3)), r"t\[1\] it has 2 where"),
    "a dataclass in a tuple": (lambda: Pair(t=(Limits(2),)), lambda: Pair(t=(Limits(3),)), r"other data for t\[0\]"),
    "a dataclass that the model lacks": (lambda: Pair(s=Limits(2)), Pair, "no place for the data 's.cap'"),
    "a field that the model lacks": (
        lambda: Pair(a=Limits(1), s=Settings(2)),
        lambda: Pair(a=Limits(5), s=Limits(2)),
        "no place for the data 's.gain'",
    ),
}


def state(model):
    return model.parameter_vector.tolist(), {name: id(x) for name, x in vars(model).items()}


@pytest.mark.parametrize(("saved", "other", "difference"), DIFFERENT.values(), ids=DIFFERENT)
def test_a_difference_is_named_and_changes_nothing(saved, other, difference, file):
    model, target = saved(), other()
    nn.save(model, file)
    before = state(target)
    with pytest.raises(ValueError, match=difference):
        nn.load(file, into=target)
    assert state(target) == before
    assert nn.load(file, into=saved()).parameter_vector.tolist() == model.parameter_vector.tolist()


def test_the_code_is_that_of_the_model_that_you_build(file):
    nn.save(model := nn.MLP(2, [2, 1], "tanh"), file)
    assert nn.load(file, into=Doubling(2, [2, 1], "tanh", fused=False)).predict(X) == approx(model.predict(2 * X))


def test_without_an_example_no_code_is_run(file):
    calls = []

    def build():
        return Wrapper(lambda self, x: calls.append(x), nn.Layer(2, 2, calls.append), tool=object())

    nn.save(model := build(), file)
    assert nn.load(file, into=build()).parameter_vector.tolist() == model.parameter_vector.tolist() and not calls


def test_the_fields_of_a_dataclass_come_back_and_a_shared_one_is_left_alone(file):
    nn.save(Pair(s=Settings(np.array([2.0]), Limits(80_000)), each=[Limits(1)], f=Settings(4, abs)), file)
    shared = Settings(3, Limits(50_000))
    model = nn.load(file, into=Pair(s=shared, each=[Limits(0)], f=Settings(0, round)))
    assert (model.s.gain.tolist(), model.s.more, model.each) == ([2.0], Limits(80_000), [Limits(1)])
    assert model.f == Settings(4, round) and shared == Settings(3, Limits(50_000))


def test_data_in_a_list_of_dataclasses_inside_a_dataclass_must_match(file):
    nn.save(Pair(s=Settings(2, [Limits(1)])), file)
    assert nn.load(file, into=Pair(s=Settings(3, [Limits(1)]))).s.gain == 2
    with pytest.raises(ValueError, match=r"other data for s.more\[0\]"):
        nn.load(file, into=Pair(s=Settings(2, [Limits(7)])))


def test_a_standard_network_that_holds_a_dataclass_opens_alone(file):
    model = nn.MLP(2, [1])
    model.settings = Settings(2)
    nn.save(model, file)
    assert nn.load(file).parameter_vector.tolist() == model.parameter_vector.tolist()


def test_stored_numbers_come_back(file):
    def rule(self, x):
        return self.net((np.array(x) - self.mean) / self.spread) * self.gain * self.mixed[1] + self.shift

    def build(k, **more):
        return Wrapper(rule, gain=k, shift=Value(k, role="constant"), mixed=[Value(0), k], **more)

    model = build(3.0, mean=np.array([3.0, -2.0]), spread=np.float32(0.3))
    nn.save(model, file)
    assert (nn.load(file, into=build(1, mean=None)).predict(X) == model.predict(X)).all()


@pytest.mark.parametrize("kind", [nn.MLP, Net])
def test_data_keeps_its_types(kind, file):
    data = [
        None, True, 2**70, -0.0, math.inf, "é[\n 1\n]", (1, [2]), {1: {"a"}, (2, 3): frozenset()}, deque([1], 3),
        np.int8(3), np.float32(0.1), np.array(2.0), np.zeros((0, 3)), np.array([[math.nan, 1]], "float32"),
        np.array(["cat", "horse"]), np.array([True]),
    ]  # fmt: skip
    model = kind(2, [1])
    model.things = data
    nn.save(model, file)
    json.loads(file.read_text(), parse_constant=pytest.fail)  # NaN and Infinity are not JSON
    assert repr(nn.load(file, into=kind(2, [1])).things) == repr(data)
    if kind is nn.MLP:
        assert repr(nn.load(file).things) == repr(data)


@pytest.mark.parametrize("start", [0.0, Value(0, role="constant")])
@pytest.mark.parametrize("container", [list, np.array])
def test_a_recurrent_state_comes_back(start, container, file):
    def step(self, x):
        self.h = container(self.net([x[0], *self.h]))
        return self.h[0]

    def build():
        return Wrapper(step, nn.Layer(3, 2, "tanh"), h=container([start, start]))

    model = build()
    model([1.0]), model([2.0])
    nn.save(model, file)
    nn.save(nn.load(file, into=build()), file)
    twin = nn.load(file, into=build())
    assert twin([3.0]).data == model([3.0]).data and len(twin.parameters()) == 8


def test_what_training_leaves_on_a_model_is_no_part_of_it(file):
    model = nn.MLP(2, [2, 1], "tanh")
    model.history, model.optimizer = nn.fit(model, X, X[:, 0], epochs=20), nn.Adam(model.parameters())
    model.last_output = model([1, 2])
    nn.save(model, file)
    assert json.loads(file.read_text())["version"] == 1 and (nn.load(file).predict(X) == model.predict(X)).all()
    for ours, theirs in [(None, model.history), (model.history, None)]:
        nn.save(saved := Wrapper(history=ours), file)
        assert (nn.load(file, into=Wrapper(history=theirs)).predict(X) == saved.predict(X)).all()


def test_a_plain_network_with_a_replaced_method_is_not_stored_as_plain(file):
    model = nn.MLP(2, [1])
    model.forward = lambda x: -model.layers[0](x)
    nn.save(model, file)
    with pytest.raises(ValueError, match="no code.*into="):
        nn.load(file)


CODE_DIFFERS = {
    "a skip connection": (lambda self, x: self.net(x), lambda self, x: self.net(x) + x[0], "gives.*saved one gave"),
    "scaling behind saturated neurons": (
        lambda self, x: self.net([(x_i - 1e7) / 10 for x_i in x]),
        lambda self, x: self.net([(x_i - 1e7) / 20 for x_i in x]),
        "different weighted sums",
    ),
    "an error": (lambda self, x: self.net(x), lambda self, x: x[5], "fails with IndexError"),
}


@pytest.mark.parametrize(("rule", "other_rule", "difference"), CODE_DIFFERS.values(), ids=CODE_DIFFERS)
def test_a_difference_on_the_example_is_named_and_changes_nothing(rule, other_rule, difference, file):
    nn.save(Wrapper(rule, settings=Settings(2), late=1), file, example=[1, 0])
    before = state(target := Wrapper(other_rule, settings=Settings(3)))
    with pytest.raises(ValueError, match=difference):
        nn.load(file, into=target)
    assert state(target) == before and target.settings.gain == 3


def test_the_example_allows_for_rounding_and_no_more(file):
    def build(factor):
        return Wrapper(lambda self, x: (self.net(x) + 100) * factor)

    nn.save(model := build(1), file, example=[1, 2])
    assert nn.load(file, into=build(1 + 1e-11)).predict(X) == approx(model.predict(X))
    with pytest.raises(ValueError, match="code differs"):
        nn.load(file, into=build(1 + 1e-7))


def test_running_the_example_leaves_no_trace(file):
    def rule(self, x):
        self.calls += 1
        self.settings.gain += 1
        self.seen.append(x)
        self.total += 1
        self.last = self.net(x)
        return by_settings(self, x) * random.random() * np.random.rand() * self.rng.random()

    def build():
        return Wrapper(rule, calls=0, seen=[], total=np.zeros(1), rng=np.random.default_rng(), settings=Settings(1))

    def traces(model):
        generators = random.getstate(), np.random.get_state()[1].tolist(), model.rng.bit_generator.state
        return model.calls, len(model.seen), model.total.tolist(), model.settings.gain, list(vars(model)), generators

    model, twin = build(), build()
    before = traces(model), traces(twin)
    nn.save(model, file, example=[1, 2])
    nn.load(file, into=twin)
    assert (traces(model), traces(twin)) == before and json.loads(file.read_text())["tests"]


def test_a_model_whose_outputs_never_repeat_comes_back_but_takes_no_example(file):
    def rule(self, x):
        return self.net(x) + np.random.default_rng().normal()

    with pytest.raises(ValueError, match="different output each time.*Leave out example="):
        nn.save(Wrapper(rule), file, example=[1, 2])
    nn.save(model := Wrapper(rule), file)
    assert nn.load(file, into=Wrapper(rule)).parameter_vector.tolist() == model.parameter_vector.tolist()


def test_an_example_tests_a_model_that_takes_no_rows(file):
    model = Wrapper(by_word, tool=object())
    with pytest.raises(ValueError, match="example must be made of numbers"):
        nn.save(model, file, example=object())
    with pytest.raises(ValueError, match="example, it fails with KeyError"):
        nn.save(model, file, example="dog")
    nn.save(model, file, example="cat")
    assert nn.load(file, into=Wrapper(by_word))("cat").data == model("cat").data
    with pytest.raises(ValueError, match="for the input 'cat'"):
        nn.load(file, into=Wrapper(lambda self, word: -by_word(self, word)))


def test_an_example_may_be_several_arguments(file):
    nn.save(Pair(), file, example=(2, 1))
    with pytest.raises(ValueError, match="for the input.*2, 1.*OtherPair gives"):
        nn.load(file, into=OtherPair())


class Scaled(nn.Module):
    def __init__(self):
        self.hidden = nn.Layer(2, 2, lambda z: z * z.sigmoid(), bias=False)
        self.out, self.mean = nn.Neuron(2, "tanh"), None
        self.out.w[1] = self.hidden.neurons[0].w[0]
        self.shift = Value(0, role="constant")

    def forward(self, x):
        return self.gain * self.out(self.hidden(np.array(x) - self.mean)) + self.shift


def test_version_4_opens():
    model = nn.load(VERSION_4, into=Scaled())
    a = [z / (1 + math.exp(-z)) for z in (0.5 * 1 - 1 * 3, 0.25 * 1 + 0.75 * 3)]
    assert model([4, 1]).data == approx(2 * math.tanh(-1.5 * a[0] + 0.5 * a[1] + 0.1) + 7)


class Shifted(Scaled):
    def forward(self, x):
        return super().forward(x) + 1


def test_the_made_up_runs_in_an_older_file_are_not_repeated():
    assert nn.load(VERSION_4, into=Shifted())([4, 1]).data == nn.load(VERSION_4, into=Scaled())([4, 1]).data + 1


@pytest.mark.parametrize(
    ("x", "output", "sums"), [([1, 0], 8.18166714918854, 4.678945718614053), ([3, -2], 7 + 2 * math.tanh(0.1), 0.1)]
)
def test_the_example_in_an_older_file_is_still_compared(x, output, sums, file):
    """It follows the made-up runs, and may have the same input as one of them, as [1, 0] has."""
    document = json.loads(VERSION_4.read_text())
    document["tests"].append({"part": "", "call": "numbers", "input": x, "output": [output], "sums": sums})
    file.write_text(json.dumps(document))
    assert nn.load(file, into=Scaled())(x).data == approx(output)
    with pytest.raises(ValueError, match="for the input.*Shifted gives"):
        nn.load(file, into=Shifted())


def test_version_4_opens_as_a_whole_network_and_with_digests_of_code():
    model = nn.load(VERSION_4.with_name("model-v4-network.json"))
    assert model([1, 2]).data == 2 - 6 + 0.5 and model.classes == ("cat", "dog")
    assert nn.load(VERSION_4.with_name("model-v4-code.json"), into=Pair())(2, 1).data == 7


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tests": [{}]}, "a test lacks"),
        ({"tests": [{"part": "", "call": "zero_grad", "input": 0, "output": [], "sums": 0}]}, "zero_grad"),
        ({"structure": []}, "structure must map"),
        ({"data": {"forward": 1}}, "no place"),
        ({"data": {"out.activation": "relu"}}, "no place"),
        ({"data": {"gain": 2, "mean": {"array": [1], "dtype": "int8", "shape": [10**12]}}}, "reshape"),
    ],
)
def test_a_damaged_version_4_file_changes_nothing(changes, cause, file):
    file.write_text(json.dumps(json.loads(VERSION_4.read_text()) | changes))
    before = state(model := Scaled())
    with pytest.raises(ValueError, match=cause):
        nn.load(file, into=model)
    assert state(model) == before


def test_running_the_example_puts_back_sets_deques_and_keys(file):
    def rule(self, x):
        self.seen.add(x[0])
        self.recent.append(x[0])
        self.table["new"] = self.table.pop("old")
        return self.net(x)

    frozen = np.broadcast_to(1.0, 2)  # read-only
    nn.save(model := Wrapper(rule, seen={0}, recent=deque([0], 1), table={"old": 1}, frozen=frozen), file, [1, 2])
    assert (model.seen, list(model.recent), model.table) == ({0}, [0], {"old": 1})
