"""Check that a file has the form of one of the format's versions. docs/saving.md describes them."""

from __future__ import annotations

import json
import random
import re
from typing import Any

from autograd._core import arguments
from nn._model import node_names, shapes
from nn._model.saving import FORMAT, STANDARD_KINDS
from nn.activations import ACTIVATIONS

VERSION = 4
CALLS = ("numbers", "values", "predict", "activation")  # an example is "numbers". Only older files have the rest
_LAYER_KEYS = {"activation", "fused", "weights", "biases"}


def parse(content: bytes) -> dict[str, Any]:
    """The file's document, if it is valid. Nothing is built until then, so a bad file fails quickly."""
    document = json.loads(content, object_pairs_hook=_dict_without_duplicates)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it is not a chainrule model: it lacks "format": "{FORMAT}"')
    if arguments.whole("its version", document.get("version")) > VERSION:
        raise ValueError(
            f"it has format version {document['version']}, newer than this release's {VERSION}. Upgrade chainrule"
        )
    if document["version"] == 3 or (document["version"] == 4 and "layers" not in document):
        _check_custom(document)
    else:
        _check_network(document)
    return document


def example_in(document: dict[str, Any]) -> dict[str, Any] | None:
    """The record of the example that the model was saved with, if there was one.

    Earlier releases also recorded runs on inputs that they made up. They put the example after those, with no mark.
    """
    runs = [test for test in document.get("tests", []) if test["call"] != "activation"]
    if not runs or runs[-1]["call"] != "numbers":
        return None
    *earlier, last = [test["input"] for test in runs]
    is_made_up = bool(earlier) and last not in earlier and last in _made_up_inputs(earlier[0])
    return None if is_made_up else runs[-1]


def _made_up_inputs(first: Any) -> list[Any]:
    """The inputs that those releases tried, given the first that ran: rows of two lengths, or else single numbers."""
    if not isinstance(first, list):
        return [row[0] for row in _made_up_rows(1)]
    return _made_up_rows(len(first)) + _made_up_rows(len(first) + 3)[:3]


def _made_up_rows(length: int) -> list[list[float]]:
    rng = random.Random(0)
    ranges = [(0.1, 0.9), (-0.9, -0.1), (-3, 3), (10, 100), (-999, 999)]
    rows = [[round(rng.uniform(low, high), 3) for _ in range(length)] for low, high in ranges]
    return [[(k + 1) % 2 for k in range(length)], rows[0], [k % 5 for k in range(length)], *rows[1:]]


def _check_custom(document: dict[str, Any]) -> None:
    keys = {"format", "version", "kind", "parameters"}
    if document["version"] == 4:
        keys |= {"constants", "data", "structure", "tests", "code"}
    _check_keys("the file", document, keys)
    if not isinstance(document["kind"], str):
        raise ValueError("its kind must be text")
    for key in ("parameters", "constants"):
        _check_mapping(document, key, list, "lists of numbers")
    for key in ("structure", "code"):
        _check_mapping(document, key, str, "text")
    _check_mapping(document, "data", object, "data")
    for test in shapes.items("tests", document.get("tests", [])):
        _check_keys("a test", test, {"part", "call", "input", "output", "sums"})
        arguments.choice("call", test["call"], CALLS)
        if not isinstance(test["part"], str) or not isinstance(test["output"], list):
            raise ValueError("a test's part must be text, and its output a list")
        arguments.number(test["sums"])


def _check_mapping(document: dict[str, Any], key: str, kind: type, description: str) -> None:
    mapping = document.get(key, {})
    if not isinstance(mapping, dict) or not all(isinstance(item, kind) for item in mapping.values()):
        raise ValueError(f"its {key} must map names to {description}")


def _check_network(document: dict[str, Any]) -> None:
    keys = {"format", "version", "kind", "inputs", "layers", "labels"}
    keys |= {1: set(), 2: {"subscripts"}, 4: {"subscripts", "data"}}[document["version"]]
    _check_keys("the file", {"labels": {}} | document, keys)
    _check_mapping(document, "data", object, "data")
    arguments.choice("subscripts", document.get("subscripts", "to-from"), node_names.ORDERS)
    kind, entries, nin = document["kind"], document["layers"], arguments.whole("inputs", document["inputs"])
    arguments.choice("kind", kind, STANDARD_KINDS)
    if not isinstance(entries, list) or not entries:
        raise ValueError("its layers must be a list with at least one layer")
    count = 0
    for k, entry in enumerate(entries, 1):
        try:
            nout = _check_layer(entry, nin)
        except (ValueError, TypeError) as error:
            raise ValueError(f"layer {k}: {error}") from None
        count += nout * nin
        if entry["biases"] is not None:
            count += nout
        nin = nout
    if kind != "MLP" and (len(entries) > 1 or (kind == "Neuron" and nin > 1)):
        raise ValueError(f"it has too many layers or neurons for a {kind}")
    labels = document.get("labels", {})
    if not isinstance(labels, dict) or not all(
        re.fullmatch("0|[1-9][0-9]{0,9}", k) and int(k) < count and isinstance(text, str) for k, text in labels.items()
    ):
        raise ValueError("its labels must map parameter numbers to text")


def _check_layer(entry: Any, nin: int) -> int:
    """Check one layer, and return its number of neurons."""
    _check_keys("it", entry, _LAYER_KEYS)
    arguments.choice("activation", entry["activation"], ACTIVATIONS)
    arguments.choice("value for fused", entry["fused"], [True, False])
    nout = arguments.whole("the number of neurons", len(shapes.items("weights", entry["weights"])))
    shapes.matrix("weights", entry["weights"], nout, nin)
    if entry["biases"] is not None:
        shapes.vector("biases", entry["biases"], nout)
    return nout


def _check_keys(what: str, entry: Any, keys: set[str]) -> None:
    found = set(entry) if isinstance(entry, dict) else set()
    if missing := keys - found:
        raise ValueError(f"{what} lacks {min(missing)!r}")
    if unknown := found - keys:
        raise ValueError(f"{what} has the unknown key {min(unknown)!r}")


def _dict_without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in pairs:
        if key in entry:
            raise ValueError(f"{key!r} is given twice")
        entry[key] = value
    return entry
