"""Pickle and deepcopy for graphs of any depth, and the old names that stored pickles use.

Both work by recursion, and remember what they have already copied. So each node asks for its ancestors to be copied
first, as a flat list with inputs before their users. By the time a node's own inputs come up, they are remembered.
"""

from __future__ import annotations

import pkgutil
import sys
import threading
import weakref
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_thread = threading.local()


class _CopyCall:
    """The nodes that one call of pickle or deepcopy has been given. Only that call's memo keeps this object alive."""

    def __init__(self) -> None:
        self.listed: set[Any] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        self.listed = set()  # a call reduces each object once, so this is the start of a new call
        return tuple, ()


class _Ancestors:
    """Is copied as the list of a node's ancestors that this call has not been given yet."""

    def __init__(self, node: Any, call: _CopyCall) -> None:
        self.node, self.call = node, call

    def __reduce__(self) -> tuple[Any, ...]:
        listed, inputs_of, waiting = self.call.listed, {}, list(self.node.inputs)
        listed.add(self.node)
        while waiting:
            node = waiting.pop()
            if node not in listed:
                listed.add(node)
                inputs_of[node] = node.inputs
                waiting += node.inputs
        order = TopologicalSorter(inputs_of).static_order() if inputs_of else []
        return tuple, ([node for node in order if node in inputs_of],)


def empty_object(cls: type, *copied_first: object) -> object:
    return object.__new__(cls)


def reduce_node(node: Any) -> tuple[Any, ...]:
    if not node.inputs:
        return empty_object, (type(node),), node.__getstate__()
    call = getattr(_thread, "call", lambda: None)() or _CopyCall()
    _thread.call = weakref.ref(call)
    return empty_object, (type(node), call, _Ancestors(node, call)), node.__getstate__()


def reduce_op(op: Any) -> tuple[Any, ...]:
    """Lambdas cannot be pickled, so an Op is stored as a function is: by its name in the module that declares it."""
    module = getattr(op.partials[0], "__module__", "")
    for name, candidate in getattr(sys.modules.get(module), "__dict__", {}).items():
        if candidate is op:
            return pkgutil.resolve_name, (f"{module}:{name}",)
    return empty_object, (type(op),), vars(op)


# A pickle names the module of each class in it. These modules were in a release, and have moved since.
MOVED = {
    "autograd.grading.by_hand.assignment": "autograd.grading.homework.assignment",
    "autograd.grading.by_hand.results": "autograd.grading.homework.results",
    "autograd.grading.student_code.checks.report": "autograd.grading.checks.report",
    "nn._data.csv.dataset": "nn.datasets.spreadsheet",
    "nn._equations.recursion_tables": "nn.explaining.recursion_tables",
}


class _MovedModules:
    """An importer for each moved module, and for the packages above it that no longer exist."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_moved = "." in name and any(old == name or old.startswith(f"{name}.") for old in MOVED)
        return ModuleSpec(name, self, is_package=True) if is_moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes an empty one."""

    def exec_module(self, module: ModuleType) -> None:
        if new := MOVED.get(module.__name__):
            vars(module).update({name: x for name, x in vars(import_module(new)).items() if isinstance(x, type)})


sys.meta_path.append(_MovedModules())
