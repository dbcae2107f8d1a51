"""Whether users' code takes derivatives of its own. It may take them by the row, which must then be made of Values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from autograd import calculus
from autograd.batching.plain.reasons import is_users
from autograd.engine import Value
from autograd.support import trust

_DERIVATIVES = {id(f) for f in (calculus.grad, calculus.forward_grad, calculus.hessian)}
_INERT = {Value, float, int, str, bool}


def differentiates(code: Iterable[Any]) -> bool:
    waiting, seen = list(code), dict[int, Any]()
    while waiting:
        if id(thing := waiting.pop()) in _DERIVATIVES:
            return True
        if id(thing) not in seen:
            seen[id(thing)] = thing
            waiting += _reached_from(thing)
    return False


def _reached_from(thing: Any) -> Iterator[Any]:
    kind: Any = type(thing)
    if kind is FunctionType and is_users(thing.__code__.co_filename, thing.__globals__):
        names = set(_names_in(thing.__code__))
        found = [thing.__globals__[name] for name in names if name in thing.__globals__]
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # it is not filled yet
                found.append(cell.cell_contents)
        for x in found:  # which grows, as for autograd.calculus.grad
            if isinstance(x, ModuleType):
                found += [vars(x)[n] for n in names & vars(x).keys() if not any(vars(x)[n] is y for y in found)]
        yield from found
        if "grad" in names and names & {"autograd", "autograd.calculus"}:  # imported inside the function
            yield calculus.grad
    elif kind in (MethodType, staticmethod, partial):
        yield from (getattr(thing, name, None) for name in ("__func__", "__self__", "func"))
    elif kind in (list, tuple, dict):
        items = thing.values() if kind is dict else thing
        yield from () if {*map(type, items)} <= _INERT else items
    elif kind not in _INERT and _is_ours_or_users(kind):
        yield from getattr(thing, "__dict__", {}).values()
        yield from (member for cls in kind.__mro__[:-1] for member in vars(cls).values() if callable(member))


@lru_cache(maxsize=256)
def _is_ours_or_users(kind: type) -> bool:
    """A library's objects, such as a logger, lead to too much."""
    methods = [f for cls in kind.__mro__ for f in vars(cls).values() if type(f) is FunctionType]
    return any(trust.is_ours(f.__globals__) or is_users(f.__code__.co_filename, f.__globals__) for f in methods)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
