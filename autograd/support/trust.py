"""The list of our own functions and Ops that are plain formulas, so that batching need not read their code."""

from __future__ import annotations

from collections.abc import Mapping
from types import FunctionType
from typing import Any

EVERYTHING = "*"  # in place of an attribute's name

_reads: dict[Any, tuple[str, ...]] = {}
_packages = {"autograd"}


def as_plain(*things: Any, reading: tuple[str, ...] = ()) -> None:
    """Trust functions, Ops, or the public methods of classes.

    They may call users' code through the attributes that they name, so those are noted. `reading` adds any that only
    their helpers name.
    """
    for thing in things:
        if isinstance(thing, type):
            as_plain(*[f for name, f in vars(thing).items() if isinstance(f, FunctionType) and name[0] != "_"])
        elif isinstance(thing, FunctionType):
            _reads[thing] = thing.__code__.co_names + reading
            _packages.add(thing.__module__.partition(".")[0])
        else:
            _reads[thing] = reading


def as_inert(kind: type) -> None:
    """Trust a class whose instances no formula reads."""
    _reads[kind] = ()


def attributes_read(thing: Any) -> tuple[str, ...] | None:
    """None if it is not trusted."""
    return _reads.get(thing)


def is_ours(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of one of our own modules."""
    return str(namespace.get("__package__")).partition(".")[0] in _packages
