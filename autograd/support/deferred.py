"""NumPy's functions by name, with the import put off until one is used."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from operator import attrgetter
from typing import Any


class Deferred:
    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def function(self) -> Any:
        return attrgetter(self.name)(import_module("numpy"))

    @property
    def reduce(self) -> Deferred:
        return Deferred(f"{self.name}.reduce")

    def __call__(self, *operands: Any, **options: Any) -> Any:
        return self.function(*operands, **options)


class _NumPy:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, Deferred(name))


np = _NumPy()
