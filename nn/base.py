"""Module: anything that holds parameters."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from autograd.engine import Value
from autograd.rules import assign
from nn import shapes


class Module:
    """A function with parameters. A subclass stores Values and other Modules as attributes, and defines `forward`.

    >>> class Line(Module):
    ...     def __init__(self):
    ...         self.slope, self.intercept = Value(2.0), Value(1.0)
    ...     def forward(self, x):
    ...         return self.slope * x[0] + self.intercept
    >>> Line()([3.0]).data, len(Line().parameters())
    (7.0, 2)
    """

    def __call__(self, *inputs: Any) -> Any:
        return self.forward(*inputs)

    def forward(self, x: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define forward(self, x)")

    def parameters(self) -> list[Value]:
        """Every leaf Value held here or in a part, once each, in the order that they were stored."""
        return [x for x in contents(self) if isinstance(x, Value) and x.op is None and x.role != "constant"]

    def zero_grad(self) -> None:
        """Forget the gradients so far. `backward()` adds to them, so call this before each new one."""
        for parameter in self.parameters():
            parameter.grad = 0.0

    @property
    def parameter_vector(self) -> Any:
        """All the parameters' numbers as one array, in the order of `parameters()`. Assign it whole."""
        return shapes.frozen([p.data for p in self.parameters()])

    @parameter_vector.setter
    def parameter_vector(self, numbers: Any) -> None:
        parameters = self.parameters()
        assign(parameters, shapes.vector("the parameter vector", numbers, len(parameters)))

    def predict(self, X: Any, engine: str = "auto") -> Any:
        """The outputs for every row of X: a flat array for one output, else rows x outputs."""
        from nn.engines import evaluate

        outputs = evaluate(self, self, X, engine)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs


def contents(module: Module, *, own_lists: bool = True) -> Iterator[Module | Value]:
    """The module, and the Modules and Values inside it, through lists, tuples, dicts and arrays at any depth."""
    seen: dict[int, object] = {}  # holding each object keeps its id from being used again
    stack: list[Any] = [module]
    while stack:
        held = stack.pop()
        if id(held) in seen:
            continue
        seen[id(held)] = held
        if isinstance(held, Value):
            yield held
        elif isinstance(held, Module):
            yield held
            # A part that lists its own parameters has the last word on them.
            speaks = own_lists and held is not module and type(held).parameters is not Module.parameters
            stack += reversed(list(held.parameters() if speaks else vars(held).values()))
        elif isinstance(held, Mapping):
            stack += reversed(list(held.values()))
        elif isinstance(held, list | tuple | deque):
            stack += reversed(held)
        elif getattr(held, "dtype", None) == "O":
            stack += reversed(list(getattr(held, "flat", held)))
        elif isinstance(held, set | frozenset) and any(isinstance(x, Value | Module) for x in held):
            raise TypeError("keep parameters in a list, not a set: a set's order changes from run to run")
