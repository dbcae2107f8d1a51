"""What a model holds: each item by kind and by path, such as layers[0].neurons[2].w, and a copy to go back to."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from autograd._core.own_code import is_our_class
from autograd._graph import node_data
from autograd._graph.nodes import nodes_behind
from autograd.batching.purity.dependencies import Dependencies
from autograd.batching.runner import GLOBAL_GENERATORS, generator_in
from autograd.engine import Value
from nn._model import plain_data

# The activation and b=None count as structure. The others change a neuron's graph and names, and none of its numbers.
NEURON_SETTINGS = ("activation", "b", "fused", "index_order", "z_name", "a_name")


class ModuleBase:
    """The base class of Module. `Module.save` builds on this file, so this file knows a Module only by its base."""


class NeuronBase(ModuleBase):
    """The same, for Neuron."""


def children(item: Any) -> dict[Any, Any] | Sequence[Any] | None:
    """What is directly inside a Module or a container, by key or by position. It is None for any other object."""
    if isinstance(item, ModuleBase):
        return vars(item)
    if isinstance(item, (list, tuple, deque, dict)):
        return item
    if isinstance(item, Mapping):
        return dict(item)
    if getattr(item, "dtype", None) == "O":  # an array of objects
        return list(np.atleast_1d(np.asarray(item)))
    return None


def _fields_of(item: Any) -> dict[str, Any]:
    """The fields of a user's dataclass, by name. Any other object has none."""
    if not is_dataclass(item) or isinstance(item, type | ModuleBase) or is_our_class(type(item)):
        return {}
    return {field.name: getattr(item, field.name) for field in fields(item) if hasattr(item, field.name)}


class Inventory:
    """A model's contents by path. An item that can be reached by two paths is listed under both."""

    def __init__(self, model: ModuleBase) -> None:
        self.modules: dict[str, Any] = {}  # the model's own path is ""
        self.parameters: dict[str, list[Value]] = {}  # a list of them has one path
        self.constants: dict[str, list[Value]] = {}
        self.computed: dict[str, list[Value]] = {}  # the computed Values inside the data
        self.data: dict[str, Any] = {}  # see plain_data
        self.slots: dict[str, tuple[Any, Any]] = {}  # the container and the key by which to replace some data
        self.fixed: dict[str, Any] = {}  # data that cannot be replaced, as in a tuple that also holds a Layer
        self.dataclasses: dict[str, Any] = {}  # their fields are in `data`
        self.others: dict[str, Any] = {}  # functions, and objects of other classes
        self._add("", model, None, ())

    def _add(self, path: str, item: Any, slot: tuple[Any, Any] | None, ancestors: tuple[int, ...]) -> None:
        """`slot` is the container and key that hold the item, if it can be replaced. `ancestors` detects cycles."""
        if id(item) in ancestors:
            return
        ancestors = (*ancestors, id(item))
        if isinstance(item, Value) and not item.op:
            if item.role == "constant":
                if slot:
                    self.slots[path] = slot  # the saved model may have replaced it with a computed Value
                self.constants[path] = [item]
            else:
                self.parameters[path] = [item]
        elif isinstance(item, ModuleBase):
            self.modules[path] = item
            for name, part in vars(item).items():
                if isinstance(item, NeuronBase) and name in NEURON_SETTINGS and plain_data.is_data(part):
                    continue
                self._add(f"{path}.{name}" if path else name, part, (vars(item), name), ancestors)
        elif plain_data.is_data(item):
            if values := plain_data.values_in(item):
                self.computed[path] = values
            if slot:
                self.data[path], self.slots[path] = item, slot
            elif not values:
                self.fixed[path] = item
        elif isinstance(items := children(item), dict):
            for key, part in items.items():
                name = key.item() if isinstance(key, np.generic) else key
                self._add(f"{path}[{name!r}]", part, (item, key) if isinstance(item, dict) else None, ancestors)
        elif _fields_of(item):
            if slot:
                self.slots[path] = slot
            self._add_field(path, item, ())
        elif items is None:
            # What training leaves on a model, such as a History or an optimizer, is no part of it.
            if callable(item) or not any(map(is_our_class, type(item).__mro__)):
                self.others[path] = item
        elif items and all(isinstance(x, Value) and not x.op and x.role != "constant" for x in items):
            self.parameters[path] = list(items)
        else:
            for k, part in enumerate(items):
                self._add(f"{path}[{k}]", part, (item, k) if isinstance(item, list) else None, ancestors)

    def _add_field(self, path: str, item: Any, ancestors: tuple[int, ...]) -> None:
        """Add the plain data in a dataclass. `parameters()` does not look inside one, so nothing else there counts."""
        if id(item) in ancestors or isinstance(item, ModuleBase):
            return
        ancestors = (*ancestors, id(item))
        if plain_data.is_data(item):
            self.data[path] = item
        elif named := _fields_of(item):
            self.dataclasses[path] = item
            for name, part in named.items():
                self._add_field(f"{path}.{name}", part, ancestors)
        elif items := children(item):
            for key, part in items.items() if isinstance(items, dict) else enumerate(items):
                self._add_field(f"{path}[{key!r}]", part, ancestors)

    @property
    def neurons(self) -> dict[str, Any]:
        return {path: part for path, part in self.modules.items() if isinstance(part, NeuronBase)}

    def check_names(self) -> None:
        """Raise unless every parameter has a path that will be the same in another run."""
        if not all(isinstance(p, Value) for neuron in self.neurons.values() for p in neuron.weights_and_biases()):
            raise ValueError("a neuron has a weight that is a plain number, not a Value")
        for path in (*self.parameters, *self.constants, *self.data):
            if " at 0x" in path:
                raise ValueError(f"the path {path} would differ in the next run. Use text or numbers as a dict's keys")
        named = {p for group in self.parameters.values() for p in group}
        if not named.union(*self.constants.values()).issuperset(self.modules[""].parameters()):
            raise ValueError("parameters() lists a Value that is in none of the model's attributes, and so has no name")
        for path, nodes in self.computed.items():  # a Value computed from the parameters is just a stored result
            seen = nodes_behind(nodes)
            if named.isdisjoint(seen) and any(node.role in ("input", "parameter") for node in seen):
                raise ValueError(
                    f"{path} is computed, so it is not a parameter. Write Value(0.1 * x), not 0.1 * Value(x)"
                )

    def structure(self) -> dict[str, str]:
        """Describe the things that loading cannot change. They must be the same in the file and in the model."""
        found = {path: _describe(neuron) for path, neuron in self.neurons.items()}
        found |= {path: repr(plain_data.encode(item)) for path, item in self.fixed.items()}
        first: dict[Value, tuple[str, int]] = {}
        for path in sorted(self.parameters):
            for k, parameter in enumerate(self.parameters[path]):
                if (place := first.setdefault(parameter, (path, k))) != (path, k):
                    found[self._name(path, k)] = f"a weight tied to {self._name(*place)}"
        return found

    def _name(self, path: str, k: int) -> str:
        return f"{path}[{k}]" if len(self.parameters[path]) > 1 else path

    def _add_slots_for(self, paths: list[str]) -> None:
        """Allow for attributes that the saved model was given after it was built, such as the mean of its data."""
        taken = [*self.modules, *self.parameters, *self.others]
        for path in paths:
            owner, _, name = path.rpartition(".")
            if path in self.slots or owner not in self.modules:
                continue
            module = self.modules[owner]
            is_setting = isinstance(module, NeuronBase) and name in NEURON_SETTINGS
            is_method = not plain_data.is_data(getattr(type(module), name, None))
            is_taken = any(other == path or other.startswith((f"{path}[", f"{path}.")) for other in taken)
            if name.isidentifier() and not (is_setting or is_method or is_taken):
                self.slots[path] = vars(module), name

    def set_data(self, data: dict[str, Any]) -> None:
        """Set attributes to what a file has for them."""
        self._add_slots_for(list(data))
        for path, encoded in data.items():
            is_field = path in self.data and path not in self.slots
            if not is_field or plain_data.encode(self.data[path]) != encoded:
                self._replace(path, plain_data.decode(encoded))

    def _replace(self, path: str, item: Any) -> None:
        owner, _, name = path.rpartition(".")
        if path in self.slots:
            container, key = self.slots[path]
            container[key] = item
        elif path not in self.data and path not in self.dataclasses:
            raise ValueError(f"the model has no place for the data {path!r:.120}")
        elif name in _fields_of(self.dataclasses.get(owner)):
            # Change a copy, since other models may share the dataclass. This way of setting works on a frozen one too.
            self.dataclasses[owner] = copy.copy(self.dataclasses[owner])
            object.__setattr__(self.dataclasses[owner], name, item)
            self._replace(owner, self.dataclasses[owner])
        else:
            raise ValueError(f"it has other data for {path}, which cannot be assigned. Build the model with that data")


def _describe(neuron: Any) -> str:
    activation = neuron.activation if isinstance(neuron.activation, str) else "custom"
    return f"a {activation} neuron with no bias" if neuron.b is None else f"a {activation} neuron"


class ModelState:
    """A copy of all that a model holds, with which to undo a failed load, or a run on an example."""

    def __init__(self, model: ModuleBase) -> None:
        self.values: list[Value] = []
        self.copies = Dependencies()  # of the containers and the arrays
        self.fields: list[tuple[Any, str, Any]] = []  # of the dataclasses: each with its owner and its name
        self.generators: list[tuple[Any, Any]] = []  # each with its state
        seen: set[int] = set()
        waiting: list[Any] = [model, *GLOBAL_GENERATORS]
        for item in waiting:
            if isinstance(item, Value):
                self.values.append(item)
            elif not isinstance(item, float | int | str) and id(item) not in seen:
                seen.add(id(item))
                inside = children(item) or _fields_of(item)
                waiting += inside.values() if isinstance(inside, dict) else inside
                self._add(vars(item) if isinstance(item, ModuleBase) else item)
        self.numbers = node_data.read(self.values)

    def _add(self, item: Any) -> None:
        if isinstance(item, dict | list | deque | set):
            self.copies.container(item)
        elif isinstance(item, np.ndarray) and item.flags.writeable:
            self.copies.array(item)
        elif generator := generator_in(item):
            self.generators.append((generator, generator.__getstate__()))
        else:
            self.fields += [(item, name, part) for name, part in _fields_of(item).items()]

    def restore(self) -> None:
        node_data.write(self.values, self.numbers)
        self.copies.undo()
        for owner, name, part in self.fields:
            object.__setattr__(owner, name, part)
        for generator, state in self.generators:
            generator.__setstate__(state)

    def seed_generators(self) -> None:
        """Make a model that draws random numbers, as dropout does, draw the same ones in every run."""
        for generator, _ in self.generators:
            if isinstance(generator, np.random.BitGenerator):
                generator.state = type(generator)(0).state
            else:
                generator.seed(0)
