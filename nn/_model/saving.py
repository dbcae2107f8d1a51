"""Write a model as readable JSON. nn.storage reads it back, and docs/saving.md describes the format."""

from __future__ import annotations

import json
import math
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from autograd._core.own_code import is_our_class
from autograd._display.files import FilePath, write_atomically
from autograd._display.names import label_of
from autograd._graph import node_data
from autograd._graph.nodes import nodes_behind
from autograd.engine import Value
from nn._model import node_names, plain_data
from nn._model.inventory import Inventory, ModelState, ModuleBase
from nn.activations import ACTIVATIONS, name_of

FORMAT = "chainrule-model"
STANDARD_KINDS = ("Neuron", "Layer", "MLP")  # the classes that `load` can build from a file alone
MAX_BYTES = 50_000_000  # about two million weights
# A file name with one of these suffixes asks for a format that is not JSON. Any other name is accepted.
OTHER_FORMATS = {
    "png", "jpg", "jpeg", "gif", "svg", "pdf", "eps", "webp", "html", "htm", "tex", "dot", "gv",
    "pt", "pth", "ckpt", "safetensors", "onnx", "h5", "hdf5", "keras", "pb", "tflite", "gguf",
    "pkl", "pickle", "joblib", "npy", "npz", "mat", "csv", "tsv", "xls", "xlsx", "parquet",
    "xml", "yaml", "yml", "toml", "py", "ipynb", "zip", "gz", "bz2", "xz", "tar",
}  # fmt: skip


def save(model: ModuleBase, path: FilePath, example: Any = None) -> None:
    """Write any Module to a JSON file. A name that asks for another format, such as model.pt, is an error.

    The file holds parameters and plain data, and no code. If you give an `example`, one input or a tuple of them, it
    also holds the model's output for that, and `load` checks that your code still gives it.

    >>> import nn, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     nn.save(nn.Neuron(2, "tanh"), f"{folder}/neuron.json")
    ...     nn.load(f"{folder}/neuron.json")
    Neuron(2, activation='tanh')
    """
    suffix = Path(path).suffix
    if suffix.lower().removeprefix(".") in OTHER_FORMATS:
        raise ValueError(
            f"cannot save a model as {suffix}: models are saved as JSON, so end the name in .json. "
            "For a picture of a network, use nn.plots.network"
        )
    try:
        text = as_text(model, example)
    except (ValueError, TypeError) as error:
        raise ValueError(f"cannot save this model: {error}") from None
    write_atomically(path, text.encode())


def as_text(model: ModuleBase, example: Any = None) -> str:
    """What `save` writes."""
    if not isinstance(model, ModuleBase):
        raise TypeError(f"it is a {type(model).__name__}, and not a Module")
    try:
        document = describe_network(model)
    except (ValueError, TypeError):
        document = describe_model(model, example)
    if len(text := _json(document)) >= MAX_BYTES:
        raise ValueError(f"its file would be over the limit of {MAX_BYTES:,} bytes")
    return f"{text}\n"


def describe_model(model: ModuleBase, example: Any = None) -> dict[str, Any]:
    """The JSON document for any model: its numbers and its structure, by path."""
    inventory = Inventory(model)
    inventory.check_names()
    if not inventory.parameters:
        raise ValueError("it has no parameters")
    return {
        "format": FORMAT,
        "version": 4,
        "kind": type(model).__name__,
        "parameters": {path: node_data.read(group) for path, group in inventory.parameters.items()},
        "constants": {path: node_data.read(group) for path, group in inventory.constants.items()},
        "data": {path: plain_data.encode(item) for path, item in inventory.data.items()},
        "structure": inventory.structure(),
        "tests": [] if example is None else [_describe_example(model, example)],
        "code": {},  # version 4 must have this key
    }


def describe_network(model: Any) -> dict[str, Any]:
    """The JSON document for a standard network. For any other model, raise an error that says how it differs."""
    inventory = Inventory(model)
    for part in inventory.modules.values():
        if type(part).__name__ not in STANDARD_KINDS or not is_our_class(type(part)):
            raise ValueError(f"it has a {type(part).__name__}")
        if replaced := [name for name in vars(part) if callable(getattr(type(part), name, None))]:
            raise ValueError(f"a {type(part).__name__} in it has its own {replaced[0]}")
    if any(type(layer).__name__ != "Layer" for layer in getattr(model, "layers", [])):
        raise ValueError("it has something else where a Layer belongs")
    kind, grid = type(model).__name__, model.neurons_by_layer()
    layers = [_describe_layer(k, neurons) for k, neurons in enumerate(grid, 1)]
    sizes = [model.nin, *map(len, grid)]
    if any(neuron.nin != nin for nin, neurons in zip(sizes, grid) for neuron in neurons):
        raise ValueError("the sizes of its layers do not fit together")
    parameters = model.weights_and_biases()
    known = set(parameters)
    if len(known) < len(parameters) or any(p.op or p.role == "constant" for p in parameters):
        raise ValueError("it has tied, computed or constant weights")
    if any(type(p) is not Value for p in parameters):
        raise ValueError("it has weights of a subclass of Value")
    for path, group in (inventory.parameters | inventory.constants).items():
        if not known.issuperset(group):
            raise ValueError(f"it has the extra attribute {path!r}")
    if len({*map(id, inventory.modules.values())}) < len(inventory.modules):
        raise ValueError("one of its parts is held in two places")
    if len({neuron.subscripts for neurons in grid for neuron in neurons}) > 1:
        raise ValueError("its neurons differ in their subscripts")
    default_labels = []
    for k, neurons in enumerate(grid, 1):
        for j, neuron in enumerate(neurons, 1):
            place = k if kind == "MLP" else None, None if kind == "Neuron" else j
            names = node_names.parameter_names(neuron.nin, *place, model.subscripts)
            default_labels += names[: neuron.nin] if neuron.b is None else names
    labels = {str(k): label_of(p) for k, (p, name) in enumerate(zip(parameters, default_labels)) if p.label != name}
    # Write the oldest version that can hold the model, so that students with an older release can open the file.
    document = {"format": FORMAT, "version": 1, "kind": kind, "inputs": model.nin}
    if model.subscripts != "to-from":
        document |= {"version": 2, "subscripts": model.subscripts}
    document["layers"] = layers
    if labels:
        document["labels"] = labels
    # Only attributes: the network that `load` builds has no list or dataclass in which to put any other data.
    attributes = [path for path in inventory.data if path in inventory.slots and not path.endswith("]")]
    if data := {path: plain_data.encode(inventory.data[path]) for path in attributes if path not in inventory.computed}:
        document |= {"version": 4, "subscripts": model.subscripts, "data": data}
    return document


def _describe_layer(k: int, neurons: list[Any]) -> dict[str, Any]:
    if not neurons:
        raise ValueError(f"layer {k} has no neurons")
    if custom := [n.activation for n in neurons if n.activation not in list(ACTIVATIONS)]:
        raise ValueError(f"layer {k} has the custom activation {name_of(custom[0])}, and a file holds no code")
    if len({(n.activation, n.fused, n.b is None) for n in neurons}) > 1:
        raise ValueError(f"the neurons of layer {k} differ in activation, bias or fusing")
    if not all(isinstance(p, Value) for neuron in neurons for p in neuron.weights_and_biases()):
        raise ValueError(f"layer {k} has a weight that is a plain number, not a Value")
    first = neurons[0]
    return {
        "activation": first.activation,
        "fused": bool(first.fused),
        "weights": [node_data.read(neuron.w) for neuron in neurons],
        "biases": None if first.b is None else [neuron.b.data for neuron in neurons],
    }


def _describe_example(model: ModuleBase, example: Any) -> dict[str, Any]:
    if not plain_data.is_data(example):
        raise ValueError("example must be made of numbers, text, lists and arrays")
    encoded = plain_data.encode(example)
    try:
        first, second = run_example(model, encoded), run_example(model, encoded)
    except Exception as error:
        raise ValueError(f"on the example, it fails with {error!r}") from None
    if first != second:  # even this model would then be refused by `load`
        raise ValueError("it gives a different output each time that it runs on the example. Leave out example=")
    output, sums = first
    return {"part": "", "call": "numbers", "input": encoded, "output": output, "sums": sums}


def run_example(model: Any, encoded: Any) -> tuple[list[float | str], float]:
    """The model's outputs, and the total of |z| over its neurons. The model is left as it was.

    The total shows a difference that a saturated or dead neuron would hide.
    """
    x, inventory, before = plain_data.decode(encoded), Inventory(model), ModelState(model)
    try:
        before.seed_generators()
        with warnings.catch_warnings(action="ignore"):
            outputs = _flatten(model(*x) if isinstance(x, tuple) else model(x))
        seen = {node for nodes in inventory.computed.values() for node in nodes}  # these are from earlier calls
        nodes = nodes_behind((y for y in outputs if isinstance(y, Value)), seen)
        labels = {vars(neuron).get("z_name") for neuron in inventory.neurons.values()}
        sums = math.fsum(abs(node.data) for node in nodes if node.op and node.label in labels)
        return [y.data if isinstance(y, Value) else y for y in outputs], sums
    finally:
        before.restore()


def _flatten(output: Any) -> list[Value | float | str]:
    """All the Values, numbers and strings in a model's output, as one list."""
    if isinstance(output, np.ndarray | np.generic):
        output = output.tolist()
    if isinstance(output, Value | str):
        return [output]
    if isinstance(output, Real) and math.isfinite(output):
        return [float(output)]
    if not isinstance(output, Iterable):
        raise TypeError(f"the output {output!r:.60} is not a finite number")
    items = output.items() if isinstance(output, Mapping) else output
    return [x for item in items for x in _flatten(item)]


def _json(item: Any, indent: str = "") -> str:
    """Indented JSON, with each row of a matrix on one line.

    >>> print(_json({"weights": [[1, 2], [3, 4.5]]}))
    {
      "weights": [
        [1, 2],
        [3, 4.5]
      ]
    }
    """
    inner = f"\n{indent}  "
    if isinstance(item, dict) and item:
        entries = [f"{inner}{json.dumps(key)}: {_json(x, f'{indent}  ')}" for key, x in item.items()]
        return "{" + ",".join(entries) + f"\n{indent}}}"
    if isinstance(item, list | tuple) and not {*map(type, item)} <= {int, float}:
        return "[" + ",".join(inner + _json(x, f"{indent}  ") for x in item) + f"\n{indent}]"
    return json.dumps(item)
