"""Look inside a student's network, and measure its slopes by nudging, which does not rely on their engine's sweep."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from autograd.drawing.other_nodes import attributes_of, is_node
from autograd.grading.checks.running import STUDENT_ERRORS

NUDGE = 1e-4


class Probe:
    """One network, made by `network(*given)`, and the nodes that it holds."""

    def __init__(self, network: Any, *given: Any) -> None:
        self.model = network(*copy.deepcopy(given))
        self.nodes: list[Any] = []  # each once
        self.paths: dict[int, str] = {}  # where each object is, by its id: "model.layers[0].neurons[1].b"
        self.repeats: list[str] = []  # the lists that hold one node, or one neuron, more than once
        self._explore(self.model, "model")
        self.takes_numbers = True

    def _explore(self, item: Any, path: str) -> None:
        if id(item) in self.paths or isinstance(item, type | str | float | int):
            return
        self.paths[id(item)] = path
        if is_node(item):
            self.nodes.append(item)
            return
        count = len(self.nodes)
        parts = list(_parts_of(item))
        for step, part in parts:
            self._explore(part, path + step)
        has_repeats = len({id(part) for _, part in parts}) < len(parts)
        if has_repeats and isinstance(item, list | tuple | np.ndarray) and len(self.nodes) > count:
            self.repeats.append(path)

    def randomise(self, rng: random.Random, low: float, high: float) -> None:
        for node in self.nodes:
            node.data = rng.uniform(low, high)

    def outputs(self, x: Sequence[float]) -> list[Any]:
        """The network's output nodes. It is given plain numbers, or nodes if it cannot take those."""
        if self.takes_numbers:
            try:
                result = self.model(list(x))
            except STUDENT_ERRORS:
                if not self.nodes:
                    raise
                self.takes_numbers = False
        if not self.takes_numbers:
            result = self.model([type(self.nodes[0])(number) for number in x])
        return list(result) if isinstance(result, list | tuple | np.ndarray) else [result]

    def numbers(self, x: Sequence[float]) -> Any:
        return np.array([float(output.data) for output in self.outputs(x)])

    def slopes(self, node: Any, x: Sequence[float]) -> Any:
        """The derivative of each output with respect to one node."""
        middle = node.data
        node.data = middle + NUDGE
        above = self.numbers(x)
        node.data = middle - NUDGE
        below = self.numbers(x)
        node.data = middle
        return (above - below) / (2 * NUDGE)

    def input_gradient(self, x: Sequence[float]) -> Any:
        """The derivative of the first output with respect to each input."""
        steps = NUDGE * np.eye(len(x))
        rises = [self.numbers((x + step).tolist())[0] - self.numbers((x - step).tolist())[0] for step in steps]
        return np.array(rises) / (2 * NUDGE)


def _parts_of(item: Any) -> Iterator[tuple[str, Any]]:
    """What an object holds, each with the code that reaches it."""
    if isinstance(item, np.ndarray):
        if item.dtype == object:
            yield from ((f".flat[{k}]", part) for k, part in enumerate(item.flat))
    elif isinstance(item, list | tuple):
        yield from ((f"[{k}]", part) for k, part in enumerate(item))
    elif isinstance(item, dict):
        yield from ((f"[{key!r}]", part) for key, part in item.items())
    elif not isinstance(item, type(np)):  # not a module
        yield from ((f".{name}", part) for name, part in attributes_of(item).items())
