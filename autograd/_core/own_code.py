"""Tell chainrule's own code from a user's or another library's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

PACKAGES = ("autograd", "nn")


def is_our_module(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of one of chainrule's modules."""
    return str(namespace.get("__package__")).partition(".")[0] in PACKAGES


def is_our_function(f: object) -> bool:
    """Whether a function or a method was written in one of them."""
    return is_our_module(getattr(f, "__globals__", {}))


def is_our_class(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in PACKAGES
