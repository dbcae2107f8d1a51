"""A file's top-level statements, with the names that each one sets, reads and may change.

A statement is skipped unless the class needs a name that it sets, or it may change the class or something that the
class needs. It may do that if, itself or in any function of the student's that it uses, it stores into such a thing, or
has hold of the thing and sets an attribute that is not a node's own. Calling a class does not take hold of it.
"""

from __future__ import annotations

import ast
import copy
import json
import linecache
import re
import symtable
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import PurePosixPath

_ANY_CLASS = "__class__"  # what is changed through type(x) or x.__class__
_DEFINITION = re.compile(r"^(class|def)\s+(\w+)", re.MULTILINE)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_CONTAINER_METHODS = {"append", "extend", "insert", "update", "add", "setdefault"}


@dataclass(eq=False)
class Statement:
    place: str
    node: ast.stmt | None = None  # None where a cell cannot be run
    sets: set[str] = field(default_factory=set)
    classes: dict[str, ast.ClassDef | None] = field(default_factory=dict)  # those that it defines
    changes: set[str] = field(default_factory=set)  # see `_changed_by`
    error: str = ""
    writes: dict[str, bytes] = field(default_factory=dict)  # the file that %%writefile makes

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it uses, at once or inside its functions."""
        if self.node is None or isinstance(self.node, ast.Import | ast.ImportFrom):
            return set()
        try:
            tables = [symtable.symtable(ast.unparse(self.node), self.place, "exec")]
        except SyntaxError:  # running it will give the same error
            return set()
        names = set()
        for table in tables:
            tables += table.get_children()
            is_function = table.get_type() == "function"
            names |= {
                x.get_name() for x in table.get_symbols() if x.is_referenced() and (x.is_global() or not is_function)
            }
        return names - (names_in(self.node.target) if isinstance(self.node, ast.For) else set())


def read_files(code: dict[str, bytes]) -> dict[str, list[Statement]]:
    """The statements of each of a student's files, and of each file that their notebooks write."""
    files = {name: list(_read(name, content)) for name, content in code.items()}
    written = {name: content for own in files.values() for x in own for name, content in x.writes.items()}
    files |= {name: list(_read(name, content)) for name, content in written.items() if name not in code}
    _find_changes([statement for own in files.values() for statement in own])
    return files


def _statements(place: str, node: ast.stmt) -> Iterator[Statement]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:  # one at a time, so that `import math, torch` need not import torch
            single = copy.copy(node)
            single.names = [alias]
            yield Statement(place, single, _names_set(single))
    elif isinstance(node, ast.If) and re.fullmatch("__name__ == '__main__'", ast.unparse(node.test)):
        for inner in node.body:
            yield from _following_magic(place, inner)
    else:
        classes = [x for x in _at_top_level(node) if isinstance(x, ast.ClassDef)]
        yield Statement(place, node, _names_set(node), {x.name: x for x in classes})


def _at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    """A node and its parts, but not those that are inside a definition or a comprehension's own scope."""
    yield node
    if not isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _at_top_level(child)


def _names_set(node: ast.AST) -> set[str]:
    names = set()
    for part in _at_top_level(node):
        if isinstance(part, (*_FUNCTIONS, ast.ClassDef)):
            names.add(part.name)
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
    return names


def names_in(node: ast.AST, leaving_out: Container[ast.AST] = ()) -> set[str]:
    """Every name and attribute in some code."""
    parts = [x for x in ast.walk(node) if isinstance(x, ast.Name | ast.Attribute) and x not in leaving_out]
    return {x.id if isinstance(x, ast.Name) else x.attr for x in parts}


def _names_held(node: ast.AST) -> set[str]:
    """The names and attributes that some code uses other than by calling them."""
    return names_in(node, {x.func for x in ast.walk(node) if isinstance(x, ast.Call)})


def _find_changes(statements: list[Statement]) -> None:
    functions: dict[str, list[ast.stmt]] = {}
    aliases: dict[str, set[str]] = {_ANY_CLASS: {name for statement in statements for name in statement.classes}}
    own_attributes = set()
    for node in filter(None, (statement.node for statement in statements)):
        if isinstance(node, ast.FunctionDef):
            functions.setdefault(node.name, []).append(node)
        for method in node.body if isinstance(node, ast.ClassDef) else []:
            functions.setdefault(f"{getattr(node, 'name', '')}.{getattr(method, 'name', '')}", []).append(method)
            own_attributes |= set(re.findall(r"\bself\.(\w+)(?=[^=\n(]*=)", ast.unparse(method)))
        if isinstance(node, ast.ImportFrom) and node.names[0].asname:
            aliases.setdefault(node.names[0].asname, set()).add(node.names[0].name)
        if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):  # V = Value
            for name in {name for target in node.targets for name in names_in(target)}:
                aliases.setdefault(name, set()).update(_names_held(node.value) & aliases[_ANY_CLASS])
    for statement in statements:
        if statement.node:
            changed = _changed_by(statement.node, functions, own_attributes)
            statement.changes = changed.union(*(aliases.get(name, ()) for name in changed))


def _changed_by(node: ast.stmt, functions: Mapping[str, list[ast.stmt]], own_attributes: Container[str]) -> set[str]:
    """The names of the things that a statement may change.

    `functions` has the student's functions, and their methods as "Class.method". `own_attributes` are those that some
    method sets on `self`, such as data and grad: a training loop sets these, and so does not change any class.
    """
    run: list[ast.AST] = [node]
    may_set_any = False
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):  # defining it runs only its decorators and a class's own body
        body = node.body if isinstance(node, ast.ClassDef) else []
        run = [*node.decorator_list, *(x for x in body if not isinstance(x, _FUNCTIONS))]
    held = set()
    for part in _at_top_level(node):
        if isinstance(part, (*_FUNCTIONS, ast.ClassDef)) and part.decorator_list:
            for x in part.args.args[:1] if isinstance(part, _FUNCTIONS) else []:
                if x.arg in ("self", "cls") and x.annotation:  # as in @patch, with `self: Value`
                    held.update(re.findall(r"\w+", ast.unparse(x.annotation)))
            may_set_any |= isinstance(part, _FUNCTIONS)  # a library's decorator may do anything
    changed = set()
    for code in run:
        held |= _names_held(code)
        for part in ast.walk(code):
            for name in _function_names(part):
                run += [function for function in functions.get(name, []) if function not in run]
            match part:
                case ast.Attribute(owner, attribute, ast.Store() | ast.Del()):
                    changed |= _owners(owner)
                    may_set_any |= attribute not in own_attributes
                case ast.Call(ast.Name("setattr" | "delattr"), [owner, *_]):
                    changed |= _owners(owner)
                    may_set_any = True
                case ast.Subscript(owner, _, ast.Store() | ast.Del()):
                    changed |= _owners(owner)
                case ast.Call(ast.Attribute(owner, method)) if method in _CONTAINER_METHODS:
                    changed |= _owners(owner)
                case ast.Global(names):
                    changed |= set(names)
    return changed | held if may_set_any else changed


def _function_names(part: ast.AST) -> list[str]:
    if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):  # ops.install, or Value.register
        return [part.attr, f"{part.value.id}.{part.attr}"]
    return [part.id] if isinstance(part, ast.Name) else []


def _owners(target: ast.expr) -> set[str]:
    """For engine.Value.rules[k], the names engine, Value and rules."""
    match target:
        case ast.Name(name):
            return {name}
        case ast.Attribute(owner, name):
            return {name} | _owners(owner)
        case ast.Subscript(owner):
            return _owners(owner)
        case ast.Call(ast.Name("type")):
            return {_ANY_CLASS}
    return set()


# ---- Read a script or a notebook as Python, with IPython's own transformer for its magics and shell commands

_RUN_AS_PYTHON = {"time", "capture", "prun"}
_WRITE_A_FILE = {"writefile", "file"}
_RUN_APART = {
    "script", "bash", "sh", "shell", "cmd", "python", "python3", "timeit", "html", "HTML", "markdown", "latex", "svg",
    "javascript", "js",
}  # fmt: skip


def _read(name: str, content: bytes) -> Iterator[Statement]:
    """A script is one cell."""
    is_notebook = name.lower().endswith(".ipynb")
    try:
        if is_notebook:
            cells = enumerate(json.loads(content)["cells"], 1)
            sources = {f"{name}, cell {k}": "".join(x["source"]) for k, x in cells if x["cell_type"] == "code"}
        else:
            sources = {name: decode_source(content)}
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError) as error:
        yield Statement(name, error=f"{name} cannot be read as {'a notebook' if is_notebook else 'Python'}: {error}")
    else:
        for place, source in sources.items():
            linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)  # for error messages
            yield from _parse(place, source)


def _parse(place: str, source: str) -> Iterator[Statement]:
    try:
        try:
            body = ast.parse(source).body
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            python = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
            blank_lines = source[: -len(source.lstrip())].count("\n")  # which it removes
            body = ast.parse("\n" * blank_lines + python).body
    except (SyntaxError, ValueError) as error:
        reason = f"syntax error in {place}, line {getattr(error, 'lineno', '?')}: {error.args[0]}"
        yield from _not_run(place, source, reason, set())
    else:
        for node in body:
            yield from _following_magic(place, node)


def _not_run(place: str, source: str, error: str, changes: set[str]) -> Iterator[Statement]:
    """Code that cannot be run stands for whatever it seems to define, so that no older definition is graded."""
    yield Statement(place, changes=changes, error=error)
    for kind, name in _DEFINITION.findall(source):
        yield Statement(place, None, {name}, {name: None} if kind == "class" else {}, error=error)


def _following_magic(place: str, node: ast.stmt) -> Iterator[Statement]:
    match _magic(node):
        case ["time", line]:
            yield from (x for x in _parse(place, "\n" * (node.lineno - 1) + line) if x.node)
        case ["run", line] if line.endswith(".py"):
            star = ast.ImportFrom(PurePosixPath(line.split()[-1]).stem, [ast.alias("*")], 0)
            yield from _statements(place, ast.copy_location(star, node))
        case [magic, _, inner] if magic in _RUN_AS_PYTHON:
            yield from _parse(place, "\n" * node.lineno + inner)
        case [magic, line, inner] if magic in _WRITE_A_FILE and line.endswith(".py"):
            yield Statement(place, writes={line.split()[-1]: inner.encode()})
        case [magic, line, inner] if magic not in _RUN_APART | _WRITE_A_FILE:
            error = f"{place} begins with %%{magic}, whose effect is not known"
            yield from _not_run(place, inner, error, set(re.findall(r"\w+", f"{magic} {line}")))
        case _:
            yield from _statements(place, node)


def _magic(node: ast.stmt) -> list[str] | None:
    """A magic's name and the rest of its line and, for a cell's, its body."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [_, _, *_] as texts)):
            magic, line, *body = (str(getattr(text, "value", "")) for text in texts)
            return [magic, line.strip(" "), *body]
    return None
