"""Divide a model's parameters into named parts, such as its layers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from autograd.engine import Value
from nn._model.inventory import children
from nn._model.layered import LayeredModel
from nn._model.module import Module


def parts_of(model: Module) -> dict[str, list[Value]]:
    """The Values in each part, by a name such as "encoder.layers[0]". A layer's biases are left out."""
    if not isinstance(model, Module):
        raise TypeError(f"this needs a model, such as an MLP or a Module of your own, got {type(model).__name__}")
    if isinstance(model, LayeredModel):
        return {f"layer {k}": _weights(neurons) for k, neurons in enumerate(model.neurons_by_layer(), 1)}
    parameters = model.parameters()
    trained, seen = set(parameters), set[int]()
    parts: dict[str, list[Value]] = {}
    for name, values in _named_values(model, "", "", seen):
        if values := [value for value in values if value in trained]:
            parts.setdefault(name.removeprefix("."), []).extend(values)
    if others := [p for p in parameters if id(p) not in seen]:  # only the model's own parameters() knows of them
        parts["other parameters"] = others
    if not parts:
        raise ValueError("the model has no parameters, so it has no gradient to measure")
    return parts


def _named_values(item: Any, path: str, attribute: str, seen: set[int]) -> Iterator[tuple[str, list[Value]]]:
    """The Values inside `item`, with their part's name. `path` leads to `item`, and `attribute` is what holds it."""
    if id(item) in seen:
        return
    if isinstance(item, Value):
        seen.add(id(item))
        yield attribute, [item]
        return
    inside = children(item)
    if inside is None:
        return
    if isinstance(item, Module | list | dict):  # these may be shared, or hold their owner
        seen.add(id(item))
    # The layers and neurons inside an MLP are not parts a second time, since their weights have been seen.
    if isinstance(item, LayeredModel) and not seen.issuperset(map(id, item.weights_and_biases())):
        seen.update(map(id, item.weights_and_biases()))
        for k, neurons in enumerate(item.neurons_by_layer()):
            yield (path if item.layer_modules[0] is item else f"{path}.layers[{k}]"), _weights(neurons)
    for key, child in inside.items() if isinstance(inside, dict) else enumerate(inside):
        if isinstance(item, Module):
            yield from _named_values(child, f"{path}.{key}", f"{path}.{key}", seen)
        else:
            # A dict's keys name its parts. A list of Values, or of lists of them, is one part.
            place = f"{path}[{key!r}]"
            yield from _named_values(child, place, place if isinstance(inside, dict) else attribute, seen)


def _weights(neurons: list[Any]) -> list[Value]:
    return [w for neuron in neurons for w in neuron.w]
