"""Name a Module's parameters by the attribute paths that lead to them, and restore them by those names."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

from autograd import bulk
from autograd.engine import Value, topological_order
from nn.support import shapes
from nn.support.module import Module


def places(model: Module) -> dict[str, list[Value]]:
    """A list of parameters has one path, as in layers[0].neurons[2].w. What is reached twice is named twice."""
    found: dict[str, list[Value]] = {}
    computed: dict[str, Value] = {}
    waiting: list[tuple[str, Any, tuple[int, ...]]] = [("", model, ())]  # with the holders above it, to stop at a loop
    while waiting:
        path, held, above = waiting.pop()
        if isinstance(held, Value):
            if held.op:
                computed[path] = held
            elif _is_parameter(held):
                found[path] = [held]
        elif id(held) not in above and (parts := _parts(path, held)) is not None:
            items = list(parts.values()) if isinstance(parts, Mapping) else parts
            if not isinstance(parts, Mapping) and len(items) and all(map(_is_parameter, items)):
                found[path] = list(items)
            elif not {*map(type, items)} <= {float, int, str, bool}:
                steps = parts if isinstance(parts, Mapping) else (f"{path}[{k}]" for k in range(len(items)))
                waiting += [(step, item, (*above, id(held))) for step, item in zip(steps, items)][::-1]
    if unstable := [path for path in found if " at 0x" in path]:
        raise ValueError(f"the path {unstable[0]} would differ in the next run. Use text or numbers as a dict's keys")
    named = {p for group in found.values() for p in group}
    if not named.issuperset(model.parameters()):
        raise ValueError("parameters() lists a Value that is in none of the model's attributes, and so has no name")
    for path, node in computed.items():  # one that comes from the parameters is only the model's working
        if named.isdisjoint(topological_order(node)):
            raise ValueError(f"{path} is computed, and so no parameter. Write Value(0.1 * x), not 0.1 * Value(x)")
    return found


def restore(model: Module, saved: Mapping[str, list[float]]) -> None:
    """Everything is checked before anything is changed."""
    wanted = places(model)
    faults = [f"it lacks {path}" for path in wanted if path not in saved]
    faults += [f"the model has no {path:.120}" for path in saved if path not in wanted]
    for path, group in wanted.items():
        if len(saved.get(path, group)) != len(group):
            faults.append(f"it has {len(saved[path])} number(s) for {path}, and the model has {len(group)}")
    if faults:
        more = f"; and {len(faults) - 3} more" * (len(faults) > 3)
        raise ValueError(f"it does not fit this {type(model).__name__}: {'; '.join(faults[:3])}{more}")
    numbers = [x for path, group in wanted.items() for x in shapes.vector(path, saved[path], len(group))]
    bulk.assign([p for group in wanted.values() for p in group], numbers)


def _is_parameter(x: Any) -> bool:
    return isinstance(x, Value) and x.op is None and x.role != "constant"


def _parts(path: str, held: Any) -> Any:
    """What it holds: by path, or as a sequence. None if it is no container."""
    if isinstance(held, Module):
        return {f"{path}.{name}" if path else name: part for name, part in vars(held).items()}
    if isinstance(held, Mapping):
        return {f"{path}[{key.item() if hasattr(key, 'dtype') else key!r}]": part for key, part in held.items()}
    if getattr(held, "dtype", None) == "O":
        return list(held) if held.ndim else [held.item()]
    return held if isinstance(held, list | tuple | deque) else None
