"""A copy of everything that some pure code can read. A plan for that code is valid while none of it changes."""

from __future__ import annotations

import operator
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

from autograd._core import trace_guard


class Dependencies:
    def __init__(self) -> None:
        self.containers: list[Any] = []  # such as lists and dicts
        self.copies: list[Any] = []
        self.arrays: list[tuple[Any, Any]] = []
        self.objects: list[Any] = []
        self.kinds: list[type] = []
        self.attributes: list[dict[str, Any]] = []
        self.getters: list[Callable[[], Any]] = []
        self.results: list[Any] = []

    def container(self, container: Any) -> None:
        self.containers.append(container)
        self.copies.append(container.copy())

    def array(self, array: Any) -> None:
        self.arrays.append((array, array.copy()))

    def object(self, thing: Any) -> None:
        self.objects.append(thing)
        self.kinds.append(type(thing))
        self.attributes.append(vars(thing).copy())

    def watch(self, getter: Callable[[], Any]) -> Any:
        """Call `getter` and return its result. `is_current` calls it again, and checks that the result is the same."""
        answer = getter()
        self.getters.append(getter)
        self.results.append(answer)
        return answer

    def is_current(self) -> bool:
        """Whether nothing has changed. This is quick, because lists compare their items by identity first."""
        if not (self.containers or self.objects or self.getters or self.arrays):
            return True
        try:
            results = list(map(operator.call, self.getters))
            return bool(trace_guard.call_guarded(_replaced, lambda: results == self.results and self._is_unchanged()))
        except Exception:  # something is gone, or has been replaced by a thing that cannot be compared
            return False

    def _is_unchanged(self) -> bool:
        return (
            self.containers == self.copies
            and list(map(vars, self.objects)) == self.attributes
            and list(map(type, self.objects)) == self.kinds
            and all(_same(array, copy) for array, copy in self.arrays)
        )

    def undo(self) -> list[Any]:
        """Restore each container or array that has changed, and return those. Allowed code can change nothing else."""
        changed: list[Any] = []
        for container, copy in zip(self.containers, self.copies):
            if type(container) is not MappingProxyType and not _identical(container, copy):  # a class's is read-only
                container.clear()
                refill = container.update if isinstance(container, dict | set) else container.extend
                refill(copy)
                changed.append(container)
        for array, copy in self.arrays:
            if not _same(array, copy):
                array[...] = copy
                changed.append(array)
        return changed


def _identical(items: Any, copies: Any) -> bool:
    if isinstance(items, dict):
        items, copies = [*items, *items.values()], [*copies, *copies.values()]
    return len(items) == len(copies) and all(map(operator.is_, items, copies))


def _same(array: Any, copy: Any) -> bool:
    return bool(array.shape == copy.shape and array.tobytes() == copy.tobytes())


def _replaced(*_: object) -> None:
    """Stop the comparison. A Value's number is compared only if the Value has been replaced."""
    raise LookupError("a Value is compared only if another thing has taken its place")
