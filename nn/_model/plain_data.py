"""Convert numbers, text, arrays and containers of them to JSON and back, keeping their types.

A computed Value, such as a recurrent network's state, also counts as data. Its number is kept, but not its graph.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import numpy as np

from autograd.engine import Value, as_value

_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_DTYPES = ["bool", "str", "float16", "float32", "float64", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]


def is_data(x: Any, ancestors: tuple[int, ...] = ()) -> bool:
    """Whether `encode` can write it. `ancestors` has the containers that it is in, since a list may contain itself."""
    if isinstance(x, Value):
        return x.op is not None
    if type(x) is np.ndarray and x.dtype == object:
        return all(isinstance(item, Value | float | int) and is_data(item) for item in x.flat)
    if type(x) is np.ndarray or isinstance(x, np.generic):
        return _dtype(x) in _DTYPES
    if type(x) in (list, tuple, set, frozenset, deque, dict) and id(x) not in ancestors:
        ancestors = (*ancestors, id(x))
        return all(is_data(item, ancestors) for item in ([*x, *x.values()] if type(x) is dict else x))
    return x is None or type(x) in (bool, int, float, str)


def values_in(x: Any) -> list[Value]:
    """The computed Values in some data."""
    if isinstance(x, Value):
        return [x]
    if isinstance(x, dict):
        x = list(x.values())
    elif isinstance(x, np.ndarray) and x.dtype == object:
        x = list(x.flat)
    return [value for item in x for value in values_in(item)] if isinstance(x, list | tuple | deque) else []


def encode(x: Any) -> Any:
    """Convert data for JSON. A type that JSON lacks becomes an object, whose key names the type.

    >>> encode([1.5, (2, "a"), math.inf])
    [1.5, {'tuple': [2, 'a']}, {'float': 'inf'}]
    """
    if isinstance(x, Value):
        return {"value": x.data}
    if isinstance(x, np.ndarray):
        return {"array": encode(x.ravel().tolist()), "dtype": _dtype(x), "shape": list(x.shape)}
    if isinstance(x, np.generic):
        return {"scalar": encode(x.item()), "dtype": _dtype(x)}
    if isinstance(x, list):
        return [encode(item) for item in x]
    if isinstance(x, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in x.items()]}
    if isinstance(x, deque):
        return {"deque": encode(list(x)), "maxlen": x.maxlen}
    if isinstance(x, tuple):
        return {"tuple": encode(list(x))}
    if isinstance(x, set | frozenset):
        return {type(x).__name__: encode(sorted(x, key=repr))}
    if isinstance(x, float) and not math.isfinite(x):
        return {"float": str(x)}
    return x


def decode(encoded: Any) -> Any:
    """The reverse of `encode`."""
    match encoded:
        case list():
            return [decode(item) for item in encoded]
        case {"array": list(items), "dtype": dtype, "shape": list(shape)} if dtype in (*_DTYPES, "object"):
            return np.array(decode(items), dtype).reshape(shape)
        case {"scalar": item, "dtype": dtype} if dtype in _DTYPES:
            return np.array(decode(item), dtype)[()]
        case {"dict": list(pairs)}:
            return dict(decode(pairs))
        case {"deque": list(items), "maxlen": maxlen}:
            return deque(decode(items), maxlen)
        case {"value": number}:
            return as_value(number) * 1  # multiplying makes it a computed node, so it is not taken for a parameter
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case dict():
            if len(encoded) != 1 or not encoded.keys() <= _COLLECTIONS.keys():
                raise ValueError(f"it has data of an unknown form: {encoded!r:.60}")
            [(name, items)] = encoded.items()
            return _COLLECTIONS[name](decode(items))
    return encoded


def _dtype(x: Any) -> str:
    return "str" if x.dtype.kind == "U" else str(x.dtype.name)
