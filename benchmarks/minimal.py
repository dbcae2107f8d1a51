"""The quickest scalar engine that we know how to write: each node stores its slopes, and nothing is checked."""

from __future__ import annotations

import random
from typing import Any


class Value:
    __slots__ = ("data", "grad", "slopes", "sources")

    def __init__(self, data: float, sources: tuple[Value, ...] = (), slopes: tuple[float, ...] = ()) -> None:
        self.data, self.grad, self.sources, self.slopes = data, 0.0, sources, slopes

    def __add__(self, b: Any) -> Value:
        if type(b) is Value:
            return Value(self.data + b.data, (self, b), (1.0, 1.0))
        return Value(self.data + b, (self,), (1.0,))

    def __sub__(self, b: Any) -> Value:
        if type(b) is Value:
            return Value(self.data - b.data, (self, b), (1.0, -1.0))
        return Value(self.data - b, (self,), (1.0,))

    def __mul__(self, b: Any) -> Value:
        if type(b) is Value:
            return Value(self.data * b.data, (self, b), (b.data, self.data))
        return Value(self.data * b, (self,), (b,))

    def __truediv__(self, b: Any) -> Value:
        if type(b) is Value:
            return Value(self.data / b.data, (self, b), (1 / b.data, -self.data / b.data**2))
        return self * (1 / b)

    def __rsub__(self, a: float) -> Value:
        return Value(a - self.data, (self,), (-1.0,))

    def __pow__(self, n: float) -> Value:
        return Value(self.data**n, (self,), (n * self.data ** (n - 1),))

    def __neg__(self) -> Value:
        return self * -1

    def relu(self) -> Value:
        return Value(max(self.data, 0.0), (self,), (float(self.data > 0),))

    __radd__, __rmul__ = __add__, __mul__

    def backward(self) -> None:
        placed: dict[Value, None] = {}

        def place(node: Value) -> None:
            for source in node.sources:
                if source not in placed:
                    place(source)
            placed[node] = None

        place(self)
        self.grad = 1.0
        for node in reversed(placed):
            for source, slope in zip(node.sources, node.slopes):
                source.grad += slope * node.grad


class MLP:
    """ReLU layers and a linear output, with every product and sum spelled out."""

    def __init__(self, nin: int, sizes: list[int]) -> None:
        self.layers = [
            [[Value(random.random()) for _ in range(n + 1)] for _ in range(m)] for n, m in zip([nin, *sizes], sizes)
        ]

    def __call__(self, x: list[Any]) -> Any:
        for layer in self.layers:
            x = [sum([w * a for w, a in zip(row, x)], row[-1]) for row in layer]
            x = x if layer is self.layers[-1] else [z.relu() for z in x]
        return x[0]

    def parameters(self) -> list[Value]:
        return [p for layer in self.layers for row in layer for p in row]

    def zero_grad(self) -> None:
        for p in self.parameters():
            p.grad = 0.0
