"""Save a model as readable JSON, and load it back. A file holds only numbers and names, so opening one runs no code."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograd import bulk
from autograd.engine import Value
from autograd.output.files import FilePath, write_whole
from autograd.output.names import label_of, printable
from autograd.support import arguments
from nn.activations import ACTIVATIONS, name_of
from nn.modules import MLP, Layer, Neuron
from nn.support import notation, prediction, shapes
from nn.support.anatomy import Anatomy
from nn.support.module import Module, everything_in
from nn.support.places import places, restore

FORMAT, VERSION = "chainrule-model", 3
MAX_BYTES = 50_000_000  # about two million weights
_TOO_LARGE = f"its file would be past the limit of {MAX_BYTES:,} bytes"
_LAYER_KEYS = {"activation", "fused", "weights", "biases"}


def save(model: Module, path: FilePath) -> None:
    """Write any Module. A plain Neuron, Layer or MLP is stored whole. Of any other, the file holds the parameters."""
    try:
        text = as_text(model)
    except (ValueError, TypeError) as error:
        raise ValueError(f"cannot save this model: {error}") from None
    write_whole(path, text.encode())


def as_text(model: Module) -> str:
    if not isinstance(model, Module):
        raise TypeError(f"it is a {type(model).__name__}, and not a Module")
    if isinstance(model, Anatomy) and type(model) in (Neuron, Layer, MLP):
        with suppress(TypeError):  # it has parts of another kind
            _check_size([neuron.w for neurons in model.grid() for neuron in neurons])
    try:
        document = whole(model)
    except (ValueError, TypeError):
        document = _by_paths(model)
    # One row of a matrix to a line. Inside a JSON string a line break is escaped, so labels cannot match.
    text = re.sub(r"\[\n[-+.,\de\s]+\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(document, indent=2))
    if len(text) >= MAX_BYTES:
        raise ValueError(_TOO_LARGE)
    return f"{text}\n"


def load(path: FilePath, into: Module | None = None) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one.

    With `into`, set that model's parameters and return it. If a name or a count differs, nothing is changed.
    """
    if not isinstance(into, Module | None):
        raise TypeError(f"into must be a model that has been built, got {into!r:.60}")
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes")
        document = _checked(json.loads(file.read_bytes(), object_pairs_hook=_no_repeats))
        if into is not None:
            restore(into, document["parameters"] if "parameters" in document else _like(into, document))
            return into
        if "parameters" in document:
            kind = printable(document["kind"])
            raise ValueError(f"it holds the parameters of a {kind}, and no code. Build one, and pass it as into=")
        return _build(document)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"cannot load {path}: it is cut short, or is not JSON ({error})") from None
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"cannot load {path}: {error}") from None


def _like(model: Module, document: dict[str, Any]) -> dict[str, list[float]]:
    """A whole network's numbers by path, unless the model's layers are known to compute something else with them."""
    saved, neurons = _build(document), [part for part in everything_in(model).modules if isinstance(part, Neuron)]
    theirs = [neuron for layer in saved.grid() for neuron in layer]
    for ours, other in zip(neurons, theirs) if len(neurons) == len(theirs) else []:
        if isinstance(ours.activation, str) and ours.activation != other.activation:
            raise ValueError(f"it has a {other.activation} neuron where the model has a {ours.activation} one")
    return _numbers(places(saved))


def _by_paths(model: Module) -> dict[str, Any]:
    for part in everything_in(model).modules:
        if isinstance(part, Neuron) and not all(isinstance(p, Value) for p in part.slots()):
            raise ValueError("a neuron has a weight that is a plain number, not a Value")
    if not (groups := places(model)):
        raise ValueError("it has no parameters")
    _check_size(list(groups.values()))
    return {"format": FORMAT, "version": 3, "kind": type(model).__name__, "parameters": _numbers(groups)}


def _numbers(groups: dict[str, list[Value]]) -> dict[str, list[float]]:
    return {path: bulk.read(group) for path, group in groups.items()}


def whole(model: Any) -> dict[str, Any]:
    """A network's design and weights. If a file could not hold all of it, this raises the reason."""
    modules, values = everything_in(model)
    twins = {type(twin): twin for twin in [*everything_in(MLP(1, [1], init="zeros")).modules, Value(0)]}
    for part in (*modules, *values):
        if type(part) not in twins:
            raise ValueError(f"it has a {type(part).__name__}")
        if extra := vars(part) and vars(part).keys() - vars(twins[type(part)]).keys() - {prediction.ATTRIBUTE}:
            raise ValueError(f"a {type(part).__name__} in it has the extra attribute {min(extra)!r}")
    if any(type(layer) is not Layer for layer in getattr(model, "layers", [])):
        raise ValueError("it has something else where a Layer belongs")
    kind, grid = type(model).__name__, model.grid()
    layers = [_describe_layer(k, neurons) for k, neurons in enumerate(grid, 1)]
    parameters = model.slots()
    if len(set(parameters)) < len(parameters) or any(p.op or p.role == "constant" for p in parameters):
        raise ValueError("it has tied, computed or constant weights")
    if len({neuron.subscripts for neurons in grid for neuron in neurons}) > 1:
        raise ValueError("its neurons differ in their subscripts")
    usual = []
    for k, neurons in enumerate(grid, 1):
        for j, neuron in enumerate(neurons, 1):
            place = k if kind == "MLP" else None, None if kind == "Neuron" else j
            usual += notation.parameter_names(neuron.nin, *place, model.subscripts)[
                : neuron.nin + (neuron.b is not None)
            ]
    labels = {str(k): label_of(p) for k, (p, name) in enumerate(zip(parameters, usual)) if p.label != name}
    # The oldest version that can hold the model, so that a class need not all upgrade at once.
    news = {"version": 2, "subscripts": model.subscripts} if model.subscripts != "to-from" else {}
    document = {"format": FORMAT, "version": 1, "kind": kind, "inputs": model.nin, **news, "layers": layers}
    return _checked(document | ({"labels": labels} if labels else {}))


def _check_size(groups: list[list[Any]]) -> None:
    """Judge by a sample of the weights, since writing them all out takes seconds."""
    size, stride = 0.0, len(groups) // 200 + 1
    for start in range(0, len(groups), stride):
        sample = [len(f"{getattr(w, 'data', w)!r}, ") for w in groups[start][:: len(groups[start]) // 20 + 1]]
        size += sum(map(len, groups[start : start + stride])) * sum(sample) / max(1, len(sample))
    if size >= MAX_BYTES:
        raise ValueError(_TOO_LARGE)


def _describe_layer(k: int, neurons: list[Neuron]) -> dict[str, Any]:
    first = neurons[0]
    if custom := [n.activation for n in neurons if not isinstance(n.activation, str)]:
        raise ValueError(f"layer {k} has the custom activation {name_of(custom[0])}, and a file holds no code")
    if len({(n.activation, n.fused, n.b is None) for n in neurons}) > 1:
        raise ValueError(f"the neurons of layer {k} differ in activation, bias or fusing")
    if not all(isinstance(p, Value) for neuron in neurons for p in neuron.slots()):
        raise ValueError(f"layer {k} has a weight that is a plain number, not a Value")
    return {
        "activation": first.activation,
        "fused": bool(first.fused),
        "weights": [bulk.read(neuron.w) for neuron in neurons],
        "biases": None if first.b is None else [neuron.biases.item() for neuron in neurons],
    }


def _checked(document: Any) -> dict[str, Any]:
    """All of it is checked before any is built, so that a bad file costs little time and no memory."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it is not a chainrule model: it lacks "format": "{FORMAT}"')
    if arguments.whole("its version", document.get("version")) > VERSION:
        raise ValueError(
            f"it has format version {document['version']}, newer than this release's {VERSION}. Upgrade chainrule"
        )
    if document["version"] == 3:
        _has_keys("the file", document, {"format", "version", "kind", "parameters"})
        groups = document["parameters"]
        if (
            not isinstance(document["kind"], str)
            or not isinstance(groups, dict)
            or {*map(type, groups.values())} != {list}
        ):
            raise ValueError("its kind must be text, and its parameters must map paths to lists of numbers")
        return document
    keys = {"format", "version", "kind", "inputs", "layers", "labels"}
    _has_keys("the file", {"labels": {}} | document, keys | ({"subscripts"} if document["version"] > 1 else set()))
    arguments.choice("subscripts", document.get("subscripts", "to-from"), notation.ORDERS)
    kind, entries, nin = document["kind"], document["layers"], arguments.whole("inputs", document["inputs"])
    arguments.choice("kind", kind, ["Neuron", "Layer", "MLP"])
    if not isinstance(entries, list) or not entries:
        raise ValueError("its layers must be a list with at least one layer")
    count = 0
    for k, entry in enumerate(entries, 1):
        try:
            nout = _check_layer(entry, nin)
        except (ValueError, TypeError) as error:
            raise ValueError(f"layer {k}: {error}") from None
        count, nin = count + nout * (nin + (entry["biases"] is not None)), nout
    if kind != "MLP" and (len(entries) > 1 or (kind == "Neuron" and nin > 1)):
        raise ValueError(f"it has too many layers or neurons for a {kind}")
    labels = document.get("labels", {})
    if not isinstance(labels, dict) or not all(
        re.fullmatch("0|[1-9][0-9]{0,9}", k) and int(k) < count and isinstance(text, str) for k, text in labels.items()
    ):
        raise ValueError("its labels must map parameter numbers to text")
    return document


def _check_layer(entry: Any, nin: int) -> int:
    """Returns its number of neurons."""
    _has_keys("it", entry, _LAYER_KEYS)
    arguments.choice("activation", entry["activation"], ACTIVATIONS)
    arguments.choice("value for fused", entry["fused"], [True, False])
    nout = arguments.whole("the number of neurons", len(shapes.items("weights", entry["weights"])))
    shapes.matrix("weights", entry["weights"], nout, nin)
    if entry["biases"] is not None:
        shapes.vector("biases", entry["biases"], nout)
    return nout


def _build(document: dict[str, Any]) -> Anatomy:
    layers = []
    for entry in document["layers"]:
        rows, biases = entry["weights"], entry["biases"]
        options = {"bias": biases is not None, "fused": entry["fused"], "init": "zeros"}
        options["subscripts"] = document.get("subscripts", "to-from")  # the only order in version 1
        layers.append(Layer(len(rows[0]), len(rows), entry["activation"], **options))
        layers[-1].weights = rows
        if biases is not None:
            layers[-1].biases = biases
    model: Anatomy = layers[0]
    if document["kind"] == "MLP":
        model = MLP(1, [1], init="zeros")
        model.layers = layers
        notation.label_layers(layers)
    elif document["kind"] == "Neuron":
        model = layers[0].neurons[0]
        notation.label_neuron(model)
    slots = model.slots()
    for number, label in document.get("labels", {}).items():
        slots[int(number)].label = label
    return model


def _has_keys(what: str, entry: Any, keys: set[str]) -> None:
    found = set(entry) if isinstance(entry, dict) else set()
    if found != keys:
        raise ValueError(
            f"{what} lacks {min(keys - found)!r}"
            if keys - found
            else f"{what} has the unknown key {min(found - keys)!r}"
        )


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in pairs:
        if key in entry:
            raise ValueError(f"{key!r} is given twice")
        entry[key] = value
    return entry
