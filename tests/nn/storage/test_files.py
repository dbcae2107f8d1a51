import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import nn
from autograd.engine import Value

VERSION_1 = Path(__file__).with_name("model-v1.json")
VERSION_3 = VERSION_1.with_name("model-v3.json")
TEXT = VERSION_1.read_text("utf-8")


def whole(model):
    return repr(model), [(p.data.hex(), p.label) for p in model.parameters()]


@pytest.mark.parametrize(
    "model",
    [nn.Neuron(2, "tanh"), nn.Layer(1, 3, bias=False), nn.MLP(3, [5, 1, 2], "leaky_relu", "sigmoid", fused=False)],
)
def test_a_model_comes_back_exactly(model, tmp_path):
    model.parameters()[0].data, model.parameters()[1].data = 5e-324, -0.0
    model.parameters()[1].label = 'θ₁ "[\n 1\n]"'
    state = random.getstate()
    nn.save(model, tmp_path / "m.json")
    assert whole(nn.load(tmp_path / "m.json")) == whole(model)
    assert [path.name for path in tmp_path.iterdir()] == ["m.json"] and random.getstate() == state


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_an_editor_saved_it(encoding, tmp_path):
    (tmp_path / "m.json").write_text(TEXT, encoding, newline="\r\n")
    model = nn.load(tmp_path / "m.json")
    z = 1.5 * math.tanh(0.5 - 2 + 0.1) - 2 * math.tanh(0.25 + 1.5) + 0.125 * math.tanh(-1.5 + 4 - 0.2) + 0.3
    assert model([1, 2]).data == approx(1 / (1 + math.exp(-z))) and model.parameters()[0].label == "θ"


def test_version_2_opens_and_is_written_only_when_it_is_needed(tmp_path):
    model = nn.load(VERSION_1.with_name("model-v2.json"))
    assert model([1, 2]).data == 2 * (1 - 2 * 2 + 0.5) + 3 * (3 + 4 * 2) - 1 and model.subscripts == "from-to"
    assert [p.label for p in model.parameters()[:3]] == ["θ", "W⁽¹⁾₂₁", "b⁽¹⁾₁"]
    for name in ("model-v1.json", "model-v2.json"):
        nn.save(nn.load(VERSION_1.with_name(name)), tmp_path / name)
        assert json.loads((tmp_path / name).read_bytes()) == json.loads(VERSION_1.with_name(name).read_bytes())


def edited(layer=None, **changes):
    document = json.loads(TEXT)
    (document if layer is None else document["layers"][layer]).update(changes)
    return json.dumps(document)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT[:200], "cut short"),
        ("", "cut short"),
        ("[" * 100_000, "not JSON"),
        ('{"cells": []}', "not a chainrule model"),
        (edited(version=5), "version 5.*Upgrade"),
        (edited(version=4, subscripts="to-from", data={"layers": 1}), "no place for the data"),
        (
            edited(version=4, subscripts="to-from", data={"x": {"array": [], "dtype": "O", "shape": [0]}}),
            "unknown form",
        ),
        (edited(version=2), "lacks 'subscripts'"),
        (edited(version=2, subscripts="up"), "'from-to'"),
        (edited(inputs=10**12), "layer 1.*got 3 x 2"),
        (edited(layers=[]), "at least one"),
        (edited(kind="Neuron"), "too many"),
        (edited(labels={"13": "w"}), "labels"),  # the parameters are 0 to 12
        (edited(1, weights=[[1, 2]]), "layer 2.*1 x 3"),
        (edited(0, biases=[1, 2]), "layer 1.*3 number"),
        (edited(1, biases=[math.nan]), "finite"),
        (edited(1, biases=["0.3"]), "real number"),
        (edited(1, activation="gelu"), "gelu"),
        (edited(1, bias=[1]), "unknown key 'bias'"),
        (TEXT.replace('"inputs"', '"kind": "MLP", "inputs"'), "twice"),
    ],
    ids=lambda x: x[:20],
)
def test_a_bad_file_is_named_with_its_cause(text, cause, tmp_path):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(ValueError, match=f"bad.json.*{cause}"):
        nn.load(tmp_path / "bad.json")


class Doubled(nn.Layer):
    def forward(self, x):
        return super().forward([2 * v for v in x])


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.layers.__setitem__(0, nn.Layer(2, 2, abs)),
        lambda m: m.layers.__setitem__(0, Doubled(2, 2)),
        lambda m: setattr(m.layers[0].neurons[0], "w", m.layers[0].neurons[1].w),
        lambda m: setattr(m.layers[0].neurons[0], "activation", "tanh"),
        lambda m: setattr(m, "scale", Value(random.random())),
    ],
)
def test_a_design_that_a_file_cannot_hold_comes_back_only_into_a_model(change, tmp_path):
    model, twin = nn.MLP(2, [2, 1]), nn.MLP(2, [2, 1])
    change(model), change(twin)
    model([1, 2]), twin([1, 2])  # a new layer is named when it is first used
    nn.save(model, tmp_path / "m.json")
    with pytest.raises(ValueError, match="parameters of a MLP.*into="):
        nn.load(tmp_path / "m.json")
    assert nn.load(tmp_path / "m.json", into=twin) is twin and whole(twin) == whole(model)


def test_layers_that_do_not_fit_together_still_give_a_file_that_opens(tmp_path):
    model, twin = nn.MLP(2, [2, 1]), nn.MLP(2, [2, 1])
    model.layers[1], twin.layers[1] = nn.Layer(3, 1), nn.Layer(3, 1)
    nn.save(model, tmp_path / "m.json")
    assert nn.load(tmp_path / "m.json", into=twin).parameter_vector.tolist() == model.parameter_vector.tolist()


class Mixed(nn.Module):
    def __init__(self):
        self.embedding, self.gain, self.size = nn.Embedding(2, 2), Value(0), 3
        self.heads = {"a": nn.Neuron(2, bias=False), np.int64(7): [Value(0), 0.5]}
        self.grid, self.itself, self.state = np.array([[Value(0)], [Value(0)]]), self, self.gain * 2


def test_version_3_opens_and_says_what_it_cannot_check():
    with pytest.warns(UserWarning, match="only parameters") as said:
        model = nn.load(VERSION_3, into=Mixed())
    assert model.parameter_vector.tolist() == [1, 2, 3, 4, 0.1, 5, 6, 7, 8, 9] and said[0].filename == __file__


def test_version_1_goes_into_a_model_too():
    with pytest.raises(ValueError, match="a tanh neuron where the model has a relu"):
        nn.load(VERSION_1, into=nn.MLP(2, [3, 1]))
    model = nn.load(VERSION_1, into=nn.MLP(2, [3, 1], "tanh", "sigmoid"))
    assert model.parameter_vector.tolist() == nn.load(VERSION_1).parameter_vector.tolist()


@pytest.mark.parametrize(
    ("change", "edit", "cause"),
    [
        (lambda m: setattr(m, "extra", Value(1)), ("", ""), "it lacks extra"),
        (lambda m: delattr(m, "grid"), ("", ""), "the model has no grid"),
        (lambda m: m.heads.update(a=nn.Neuron(3, bias=False)), ("", ""), r"2 number\(s\) for heads\['a'\].w.* has 3"),
        (lambda m: m.heads.update({7: [m.gain, 0.5]}), ("", ""), "cannot be both"),
        (lambda m: setattr(m, "scale", 0.1 * Value(2)), ("", ""), "scale is computed"),
        (lambda m: None, ("9.0", "NaN"), "finite"),
        (lambda m: None, ("9.0", '"9"'), "real number"),
        (lambda m: None, ("[9.0]", "9"), "lists of numbers"),
    ],
)
def test_a_mismatch_is_named_and_changes_nothing(change, edit, cause, tmp_path):
    model = Mixed()
    change(model)
    before = whole(model)[1]
    (tmp_path / "m.json").write_text(VERSION_3.read_text().replace(*edit))
    with pytest.raises(ValueError, match=cause):
        nn.load(tmp_path / "m.json", into=model)
    assert whole(model)[1] == before


def test_a_parameter_with_no_lasting_name_is_refused_before_writing(tmp_path):
    class Hiding(nn.Module):
        def parameters(self):
            return [Value(1)]

    keyed = Mixed()
    keyed.heads[object()] = Value(1)
    for model, cause in [
        (Hiding(), "has no name"),
        (keyed, "dict's keys"),
        (nn.Module(), "no parameters"),
        ([], "list"),
    ]:
        with pytest.raises(ValueError, match=cause):
            nn.save(model, tmp_path / "m.json")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="space"):
        nn.save(nn.Neuron(1), tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_model_that_has_predicted_saves_and_one_past_the_limit_does_not(tmp_path, monkeypatch):
    model = nn.MLP(30, [30, 1], seed=0)
    model.predict([[1] * 30] * 20)
    nn.save(model, tmp_path / "m.json")
    size = (tmp_path / "m.json").stat().st_size
    for limit in (size // 2, size - 10):
        monkeypatch.setattr("nn._model.saving.MAX_BYTES", limit)
        monkeypatch.setattr("nn.storage.MAX_BYTES", limit)
        for attempt in (lambda: nn.save(model, tmp_path / "m.json"), lambda: nn.load(tmp_path / "m.json")):
            with pytest.raises(ValueError, match="over the limit"):
                attempt()
