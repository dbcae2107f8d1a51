"""Read a script or a notebook as Python, with IPython's own transformer for its magics and shell commands."""

from __future__ import annotations

import ast
import json
import linecache
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import PurePosixPath
from typing import NamedTuple

_RUN_AS_PYTHON = {"time", "capture", "prun"}
_WRITE_A_FILE = {"writefile", "file"}
_RUN_APART = {
    "script", "bash", "sh", "shell", "cmd", "python", "python3", "timeit", "html", "HTML", "markdown", "latex", "svg",
    "javascript", "js",
}  # fmt: skip


class Cell(NamedTuple):
    place: str  # the file, and in a notebook the cell
    source: str
    body: list[ast.stmt]
    error: str = ""  # why it has no body
    may_have_run: bool = False  # in spite of that error
    writes: str = ""  # the name of the file that %%writefile makes of its source


def read_cells(name: str, content: bytes) -> Iterator[Cell]:
    """A script is one cell."""
    is_notebook = name.lower().endswith(".ipynb")
    try:
        if is_notebook:
            cells = enumerate(json.loads(content)["cells"], 1)
            sources = {f"{name}, cell {k}": "".join(x["source"]) for k, x in cells if x["cell_type"] == "code"}
        else:
            sources = {name: decode_source(content)}
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError) as error:
        yield Cell(name, "", [], f"{name} cannot be read as {'a notebook' if is_notebook else 'Python'}: {error}")
    else:
        yield from (_cell(place, source) for place, source in sources.items())


def _cell(place: str, source: str) -> Cell:
    try:
        try:
            body = ast.parse(source).body
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            python = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
            blank_lines = source[: -len(source.lstrip())].count("\n")  # which it removes
            body = ast.parse("\n" * blank_lines + python).body
    except (SyntaxError, ValueError) as error:
        return Cell(
            place, source, [], f"syntax error in {place}, line {getattr(error, 'lineno', '?')}: {error.args[0]}"
        )
    linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)  # for error messages
    match _magic(body[0]) if body else None:
        case [magic, _, inner] if magic in _RUN_AS_PYTHON:
            return _cell(place, f"\n{inner}")
        case [magic, line, inner] if magic in _WRITE_A_FILE and line.endswith(".py"):
            return Cell(place, inner, [], writes=line.split()[-1])
        case [magic, _, _] if magic not in _RUN_APART | _WRITE_A_FILE:
            return Cell(place, source, [], f"{place} begins with %%{magic}, whose effect is not known", True)
    return Cell(place, source, [inner for node in body for inner in _without_magic(place, node)])


def _without_magic(place: str, node: ast.stmt) -> list[ast.stmt]:
    match _magic(node):
        case ["time", line]:
            return _cell(place, "\n" * (node.lineno - 1) + line).body
        case ["run", line] if line.endswith(".py"):
            star = ast.ImportFrom(PurePosixPath(line.split()[-1]).stem, [ast.alias("*")], 0)
            return [ast.copy_location(star, node)]
    return [node]


def _magic(node: ast.stmt) -> list[str] | None:
    """A magic's name and the rest of its line and, for a cell's, its body."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), texts)):
            return [str(getattr(text, "value", "")).strip(" ") for text in texts[:2]] + [
                str(getattr(text, "value", "")) for text in texts[2:]
            ]
    return None
