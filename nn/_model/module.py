"""Module: anything that holds parameters."""

from __future__ import annotations

from typing import Any, NamedTuple

from autograd._display.files import FilePath
from autograd._graph import node_data
from autograd.engine import Value
from nn._model import prediction, saving, shapes
from nn._model.inventory import ModuleBase, children

_PLAIN = (str, bool, int, float)  # these hold no parameters


class Module(ModuleBase):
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
        """Every leaf Value in this module or its submodules, once each, in the order in which they were stored."""
        return contents(self).leaves

    def zero_grad(self) -> None:
        """Set the gradients to 0. `backward()` adds to them, so call this before each new one."""
        for parameter in self.parameters():
            parameter.grad = 0.0

    @property
    def parameter_vector(self) -> Any:
        """All the parameters' numbers as one array, in the order of `parameters()`. It is a read-only copy."""
        return shapes.frozen(node_data.read(list(self.parameters())))

    @parameter_vector.setter
    def parameter_vector(self, numbers: Any) -> None:
        parameters = self.parameters()
        node_data.assign(parameters, shapes.vector("the parameter vector", numbers, len(parameters)))

    def predict(self, X: Any, engine: str = "auto") -> Any:
        """The outputs for every row of X: a flat array for one output, else rows x outputs."""
        outputs = evaluate(self, [self], X, engine)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def save(self, path: FilePath, example: Any = None) -> None:
        """Write the model to a JSON file, which `nn.load` reads. It is the same as `nn.save(model, path, example)`.

        >>> import nn, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     nn.Neuron(2, "tanh").save(f"{folder}/neuron.json")
        ...     nn.load(f"{folder}/neuron.json")
        Neuron(2, activation='tanh')
        """
        saving.save(self, path, example)


def evaluate(model: Module, stages: list[Any], X: Any, engine: str) -> Any:
    """Every row of X through some of a model's parts, one after another, as rows x outputs."""
    return prediction.evaluate(model, stages, shapes.inputs_for(model, X), engine, lambda: everything_in(model).leaves)


class Contents(NamedTuple):
    """Everything inside a module, once each, in the order in which it was stored."""

    modules: list[Module]
    values: list[Value]
    has_set: bool  # whether a set holds any Value or Module

    @property
    def leaves(self) -> list[Value]:
        """The Values that can be trained."""
        if self.has_set:
            raise TypeError("keep parameters in a list, not a set: a set's order changes from run to run")
        return [x for x in self.values if x.op is None and x.role != "constant"]


def everything_in(module: Module) -> Contents:
    """The contents of all the attributes, even those that a submodule leaves out of its own `parameters()`."""
    return contents(module, ask_submodules=False)


def contents(module: Module, *, ask_submodules: bool = True) -> Contents:
    """The module and all that is inside it, at any depth.

    With `ask_submodules`, a submodule that overrides `parameters()` is asked for them, and its attributes are skipped.
    """
    modules: list[Module] = []
    values: list[Value] = []
    seen: dict[int, object] = {}  # holding each object keeps its id from being used again
    has_set = False
    stack: list[Any] = [module]
    while stack:
        item = stack.pop()
        if isinstance(item, Value):
            values.append(item)
            continue
        if isinstance(item, _PLAIN) or id(item) in seen:
            continue
        seen[id(item)] = item
        inside = children(item)
        if isinstance(item, Module):
            modules.append(item)
            if ask_submodules and item is not module and type(item).parameters is not Module.parameters:
                inside = list(item.parameters())
        if isinstance(inside, dict):
            stack += reversed(inside.values())
        elif inside is None:
            if isinstance(item, set | frozenset) and any(isinstance(x, Value | Module) for x in item):
                has_set = True
                stack += item
        elif set(map(type, inside)) == {Value}:  # a list of weights is added in one step, for speed
            values += inside
        else:
            stack += reversed(inside)
    return Contents(modules, list(dict.fromkeys(values)), has_set)
