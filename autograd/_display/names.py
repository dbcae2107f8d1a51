"""Name nodes for display: by their label, or else by the caller's variable that holds them."""

from __future__ import annotations

import dis
import inspect
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from types import CodeType, FrameType
from typing import Any

from autograd._core import own_code
from autograd.engine import Value

LONGEST_NAME = 120
LONGEST_LIST = 1000  # a longer list is data, and is not searched for nodes
_INNER_SCOPES = ("<lambda>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")


def label_of(node: Value) -> str:
    """A node's label as text. Users can assign anything to `.label`, including None."""
    return "" if node.label is None else str(node.label)


def names_of(nodes: Iterable[Value]) -> dict[Value, str]:
    """The names of those nodes that have one. Nothing is written to the graph."""
    names = {node: label_of(node) for node in nodes}
    for name, node in callers_variables():
        if names.get(node) == "":
            names[node] = name
    return {node: printable(name) for node, name in names.items() if name}


def unique_names(nodes: list[Value], root: Value | None) -> dict[Value, str]:
    """A different name for each node except constants. Unnamed nodes get v1, v2, ..., and a second z gets z#2.

    `nodes` must be in topological order. Nodes that share a name are numbered in the order of time.
    """
    nodes = [node for node in dict.fromkeys(nodes) if node.role != "constant" or node is root]
    given = names_of(nodes)
    if root is not None:
        given.setdefault(root, "out" if "y" in given.values() else "y")
    taken = set(given.values())
    unused_names = (name for k in count(1) if (name := f"v{k}") not in taken)
    stems = {node: given.get(node) or next(unused_names) for node in nodes}
    if len(taken) == len(given):
        return stems
    uses: Counter[str] = Counter()
    names = dict(stems)
    for node in _in_order_of_time(nodes):
        stem = stems[node]
        uses[stem] += 1
        if uses[stem] > 1:
            while f"{stem}#{uses[stem]}" in taken:
                uses[stem] += 1
            names[node] = f"{stem}#{uses[stem]}"
    return names


def _in_order_of_time(nodes: list[Value]) -> list[Value]:
    """Sort nodes from early to late. A node does not record when it was made, so the graph's shape has to tell.

    A later node has a longer chain of operations before it. Where that is equal, as for the inputs of a recurrent
    network, an earlier node has a longer chain after it.
    """
    before: Counter[Value] = Counter()
    after: Counter[Value] = Counter()
    for node in nodes:
        before[node] = max((before[source] + 1 for source in node.inputs), default=0)
    for node in reversed(nodes):
        for source in node.inputs:
            after[source] = max(after[source], after[node] + 1)
    return sorted(nodes, key=lambda node: (before[node], -after[node]))


def printable(text: str) -> str:
    """Text as one line of limited length. Control characters are escaped, since XML and LaTeX cannot hold them."""
    if len(text) > LONGEST_NAME:
        text = text[: LONGEST_NAME - 1] + "…"
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Cn", "Zl", "Zp") else c for c in text)


def callers_variables() -> Iterator[tuple[str, Value]]:
    """Pairs of (name, node), best first. Loop and lambda variables come last, as they hold many nodes in turn."""
    frame = inspect.currentframe()
    while frame and own_code.is_our_module(frame.f_globals) and frame.f_code.co_filename == frame.f_globals["__file__"]:
        frame = frame.f_back
    if frame is None:
        return
    ordinary: list[tuple[str, Any]] = []
    temporary: list[tuple[str, Any]] = []
    for depth, scope in enumerate(_scopes(frame)):
        code = scope.f_code
        order, loops = _variables_of(code)
        looping = {name for name, start, end in loops if start < scope.f_lasti < end}
        for name, content in sorted(scope.f_locals.items(), key=lambda item: order.get(item[0], len(order))):
            is_temporary = name in looping or (code.co_name in _INNER_SCOPES and name not in code.co_freevars)
            if is_temporary or depth == 0:  # an inner scope's other variables belong to an outer one
                variables = temporary if is_temporary else ordinary
                variables.append((name, content))
    # A leading underscore rules out IPython's _ and _12, which hold whatever a cell last showed.
    for items in (ordinary + list(frame.f_globals.items()), temporary):
        items = [(name, content) for name, content in items if name[:1] not in "_."]
        yield from ((name, content) for name, content in items if isinstance(content, Value))
        for name, content in items:
            if isinstance(content, list | tuple) and len(content) <= LONGEST_LIST:
                yield from ((f"{name}[{i}]", item) for i, item in enumerate(content) if isinstance(item, Value))


def _scopes(frame: FrameType) -> list[FrameType]:
    """The frame and, if it is a lambda or a comprehension, the frames around it. The outermost is first."""
    scopes, caller = [frame], frame.f_back
    while caller and scopes[0].f_code.co_name in _INNER_SCOPES:
        if any(constant is scopes[0].f_code for constant in caller.f_code.co_consts):
            scopes.insert(0, caller)
        caller = caller.f_back
    return scopes


@lru_cache(maxsize=256)
def _variables_of(code: CodeType) -> tuple[dict[str, int], list[tuple[str, int, int]]]:
    """A function's variables in order of assignment, and the bytecode range of each comprehension's variable.

    From Python 3.12, a comprehension has no frame of its own: it clears its variables, and then runs its loop.
    """
    names = [*code.co_freevars, *code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
    loops: list[tuple[str, int, int]] = []
    cleared: list[str] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname.startswith(("STORE_FAST", "STORE_DEREF")):
            names += instruction.argval if isinstance(instruction.argval, tuple) else [instruction.argval]
        elif instruction.opname == "LOAD_FAST_AND_CLEAR":
            cleared.append(instruction.argval)
        elif instruction.opname == "FOR_ITER":
            loops += [(name, instruction.offset, instruction.argval) for name in cleared]
            cleared = []
    return {name: k for k, name in enumerate(dict.fromkeys(names))}, loops
