import json
import math
import random
from pathlib import Path

import pytest
from pytest import approx

import nn

VERSION_1 = Path(__file__).with_name("model-v1.json")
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
        (edited(version=3), "version 3.*Upgrade"),
        (edited(version=2), "lacks 'subscripts'"),
        (edited(version=2, subscripts="up"), "'from-to'"),
        (edited(inputs=10**12), "layer 1.*got 3 x 2"),
        (edited(layers=[]), "at least one"),
        (edited(kind="Neuron"), "too many"),
        (edited(labels={"99": "w"}), "labels"),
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
    ("change", "cause"),
    [
        (lambda m: m.layers.__setitem__(0, nn.Layer(2, 2, abs)), "custom activation abs"),
        (lambda m: m.layers.__setitem__(0, Doubled(2, 2)), "Doubled"),
        (lambda m: m.layers.__setitem__(0, nn.Module()), "Module"),
        (lambda m: setattr(m.layers[0].neurons[0], "b", m.layers[0].neurons[1].b), "tied"),
        (lambda m: setattr(m.layers[0].neurons[0], "activation", "tanh"), "differ"),
        (lambda m: setattr(m, "scale", 2), "extra attribute 'scale'"),
    ],
)
def test_what_cannot_be_stored_whole_is_refused_before_writing(change, cause, tmp_path):
    model = nn.MLP(2, [2, 1])
    change(model)
    (tmp_path / "m.json").write_text("old")
    with pytest.raises(ValueError, match=cause):
        nn.save(model, tmp_path / "m.json")
    assert (tmp_path / "m.json").read_text() == "old"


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
        monkeypatch.setattr("nn.storage.MAX_BYTES", limit)
        for attempt in (lambda: nn.save(model, tmp_path / "m.json"), lambda: nn.load(tmp_path / "m.json")):
            with pytest.raises(ValueError, match="past the limit"):
                attempt()
