"""Save a model as readable JSON, and load it back. A file holds only numbers and names, so opening one runs no code."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from autograd import checks
from autograd.engine import Value
from autograd.files import FilePath, write_whole
from nn import shapes
from nn.activations import ACTIVATIONS, name_of
from nn.base import Module, contents
from nn.modules import MLP, Layer, Neuron
from nn.network import Network

FORMAT, VERSION = "chainrule-model", 1
MAX_BYTES = 50_000_000  # about two million weights
_KINDS = {"Neuron": Neuron, "Layer": Layer, "MLP": MLP}
_LAYER_KEYS = {"activation", "fused", "weights", "biases"}


def save(model: Network, path: FilePath) -> None:
    """Write a Neuron, Layer or MLP. One that the file could not hold whole is refused, and nothing is written."""
    try:
        document = _describe(model)
        # One row of a matrix to a line. Inside a JSON string a line break is escaped, so labels cannot match.
        text = re.sub(r"\[\n[-+.,\de\s]+\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(document, indent=2))
        if len(text) >= MAX_BYTES:
            raise ValueError(f"its file would be past the limit of {MAX_BYTES:,} bytes")
    except ValueError as error:
        raise ValueError(f"cannot save this model: {error}. You can still keep its parameter_vector") from None
    write_whole(path, f"{text}\n".encode())


def load(path: FilePath) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one."""
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes")
        return _build(json.loads(file.read_bytes(), object_pairs_hook=_no_repeats))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"cannot load {path}: it is cut short, or is not JSON ({error})") from None
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"cannot load {path}: {error}") from None


def _describe(model: Network) -> dict[str, Any]:
    for part in contents(model, own_lists=False) if isinstance(model, Module) else [model]:
        if type(part) not in (*_KINDS.values(), Value):
            raise ValueError(f"only Neurons, Layers and MLPs can be stored, and it has a {type(part).__name__}")
    layers = []
    for k, neurons in enumerate(model.grid(), 1):
        first = neurons[0]
        if custom := [n.activation for n in neurons if not isinstance(n.activation, str)]:
            raise ValueError(f"layer {k} has the custom activation {name_of(custom[0])}, and a file holds no code")
        if len({(n.activation, n.fused, n.b is None) for n in neurons}) > 1:
            raise ValueError(f"the neurons of layer {k} differ in activation, bias or fusing")
        if not all(isinstance(p, Value) for neuron in neurons for p in neuron.slots()):
            raise ValueError(f"layer {k} has a weight that is a plain number, not a Value")
        layers.append({
            "activation": first.activation,
            "fused": bool(first.fused),
            "weights": [[w.data for w in neuron.w] for neuron in neurons],
            "biases": None if first.b is None else [neuron.biases.item() for neuron in neurons],
        })  # fmt: skip
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": type(model).__name__,
        "inputs": model.nin,
        "layers": layers,
    }
    parameters, rebuilt = model.slots(), _build(document)
    if len(set(parameters)) < len(parameters) or any(p.op or p.role == "constant" for p in parameters):
        raise ValueError("it has tied, computed or constant weights")
    _check_whole(model, rebuilt)
    pairs = enumerate(zip(parameters, rebuilt.slots()))
    labels = {str(k): p.label for k, (p, default) in pairs if p.label != default.label}
    return document | ({"labels": labels} if labels else {})


def _check_whole(model: Network, rebuilt: Network) -> None:
    """Refuse whatever the model has that its rebuilt twin lacks."""

    def parts(network: Network) -> list[Any]:
        return [
            network,
            *getattr(network, "layers", []),
            *(n for layer in network.grid() for n in layer),
            *network.slots(),
        ]

    for part, twin in zip(parts(model), parts(rebuilt)):
        if type(part) is not type(twin):
            raise ValueError(f"it has a {type(part).__name__} where a {type(twin).__name__} belongs")
        if extra := vars(part).keys() - vars(twin).keys():
            raise ValueError(f"a {type(part).__name__} in it has the extra attribute {min(extra)!r}")


def _build(document: Any) -> Network:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it is not a chainrule model: it lacks "format": "{FORMAT}"')
    if checks.whole("its version", document.get("version")) > VERSION:
        raise ValueError(
            f"it has format version {document['version']}, newer than this release's {VERSION}. Upgrade chainrule"
        )
    _has_keys("the file", {"labels": {}} | document, {"format", "version", "kind", "inputs", "layers", "labels"})
    kind, entries, nin = document["kind"], document["layers"], checks.whole("inputs", document["inputs"])
    checks.choice("kind", kind, _KINDS)
    if not isinstance(entries, list) or not entries:
        raise ValueError("its layers must be a list with at least one layer")
    layers: list[Layer] = []
    for k, entry in enumerate(entries, 1):
        try:
            layers.append(_layer(entry, layers[-1].nout if layers else nin))
        except (ValueError, TypeError) as error:
            raise ValueError(f"layer {k}: {error}") from None

    model: Network
    if kind == "MLP":
        model = MLP(1, [1], init="zeros")
        model.layers = layers
        for k, layer in enumerate(layers, 1):
            layer.place(k)
    elif len(layers) > 1 or (kind == "Neuron" and layers[0].nout > 1):
        raise ValueError(f"it has too many layers or neurons for a {kind}")
    elif kind == "Neuron":
        model = layers[0].neurons[0]
        model.place(None, None)
    else:
        model = layers[0]

    slots, labels = {str(k): p for k, p in enumerate(model.slots())}, document.get("labels", {})
    if not isinstance(labels, dict) or not all(k in slots and isinstance(text, str) for k, text in labels.items()):
        raise ValueError("its labels must map parameter numbers to text")
    for number, label in labels.items():
        slots[number].label = label
    return model


def _layer(entry: Any, nin: int) -> Layer:
    _has_keys("it", entry, _LAYER_KEYS)
    checks.choice("activation", entry["activation"], ACTIVATIONS)
    checks.choice("value for fused", entry["fused"], [True, False])
    rows, biases = entry["weights"], entry["biases"]
    nout = len(shapes.as_list(rows))
    shapes.matrix("weights", rows, nout, nin)  # before building, so that a false size costs no memory
    layer = Layer(nin, nout, entry["activation"], bias=biases is not None, fused=entry["fused"], init="zeros")
    layer.weights = rows
    if biases is not None:
        layer.biases = biases
    return layer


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
