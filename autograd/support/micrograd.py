"""Answers for code written micrograd's way, which would run here and lose its gradients."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NoReturn

NEW_OPERATION = (
    "A new operation is an Op, with one partial derivative for each input: "
    'log = Op("log", math.log, lambda x, out: 1 / x), and then log(x)'
)


def label_only(label: object) -> str:
    """micrograd's second argument is the node's inputs, and ours is its name."""
    if type(label) is not str:
        parts = label if isinstance(label, Collection) else [label]
        if not len(parts) or any(hasattr(part, "grad") for part in parts):
            raise TypeError(f"Value(data, label) makes a leaf, and takes no children. {NEW_OPERATION}")
    return str(label)


def missing(name: str, instead: str) -> Any:
    """An attribute that can be neither read nor set."""

    def refuse(*_: object) -> NoReturn:
        raise AttributeError(f"a Value has no {name}: {instead}. {NEW_OPERATION}")

    return property(refuse, refuse)
