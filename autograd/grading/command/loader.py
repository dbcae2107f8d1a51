"""Get a class from a student's files, by running its definition and what that needs, and nothing else."""

from __future__ import annotations
import __future__

import ast
import builtins
import sys
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from autograd.grading.checks.running import STUDENT_ERRORS, error_text
from autograd.grading.command.statements import Statement, read_files

MODULE_PREFIX = "student_file_"  # each file runs as a module of such a name, so it cannot replace a real one


class LoadError(Exception):
    """A class could not be defined. The message gives the place and the reason."""


class Project:
    """One student's files, which may import each other."""

    def __init__(self, code: dict[str, bytes]) -> None:
        self.files = [CodeFile(self, name, own, k) for k, (name, own) in enumerate(read_files(code).items())]

    def load(self, file: CodeFile, name: str) -> Any:
        """A class as it stands once all the files have run. Another file may add to it, or to a class that it uses."""
        cls = file.load(name)
        changed_in: dict[str, CodeFile] = {}
        loaded = {name for other in self.files for name in other.loaded_classes()}
        for other in self.files:
            before = dict(getattr(cls, "__dict__", {}))
            other.run_changes(loaded)
            for attribute in (x for x, value in getattr(cls, "__dict__", {}).items() if before.get(x) is not value):
                if (first := changed_in.setdefault(attribute, other)) is not other:
                    raise LoadError(f"{first.path} and {other.path} both set {name}.{attribute}: remove one of them")
        return cls

    def find(self, module: str, near: CodeFile) -> CodeFile | None:
        """The student's file that `import module` means. Of several, it is the one whose folder is nearest."""
        parts = tuple(module.split("."))
        found = [file for file in self.files if file.module_path[-len(parts) :] == parts and file is not near]
        return max(found, key=lambda file: len(set(file.path.parents) & set(near.path.parents)), default=None)

    def has_package(self, module: str) -> bool:
        return any(f"/{module.replace('.', '/')}/" in f"/{file.path}" for file in self.files)


class CodeFile:
    def __init__(self, project: Project, name: str, statements: list[Statement], number: int) -> None:
        self.project, self.path = project, PurePosixPath(name)
        self.module_path: tuple[str, ...] = ()
        if self.path.suffix == ".py":
            self.module_path = self.path.parts[:-1] if self.path.stem == "__init__" else self.path.with_suffix("").parts
        self.statements = statements
        self.errors = list(dict.fromkeys(x.error for x in statements if x.error))
        self.failed: dict[str, str] = {}  # the names whose statements raised, each with the reason
        self._results: dict[Statement, dict[str, Any]] = {}  # what each statement that has run has set
        module = sys.modules[f"{MODULE_PREFIX}{number}"] = ModuleType(f"{MODULE_PREFIX}{number}")
        self._globals = vars(module)
        self._globals["__builtins__"] = vars(builtins) | {"__import__": self._import, "get_ipython": _NoShell}
        self._globals["__file__"] = name

    def load(self, name: str) -> Any:
        """The last thing that the file calls `name`."""
        self._run_all(self._needed_for([(name, len(self.statements))], set()))
        if name in self.failed:
            raise LoadError(self.failed[name])
        if name not in self._globals:
            raise AttributeError(f"{self.path} does not define {name}")
        return self._globals[name]

    def loaded_classes(self) -> list[str]:
        return [name for statement in self._results for name in statement.classes]

    def run_changes(self, classes: set[str]) -> None:
        """Run what may change these classes of other files."""
        classes = classes - {name for statement in self.statements for name in statement.classes}
        changes = {statement for statement in self.statements if statement.changes & classes}
        self._run_all(self._needed_for([], changes))
        for name in classes & self.failed.keys() if changes else []:
            raise LoadError(self.failed[name])

    def _run_all(self, needed: set[Statement]) -> None:
        for statement in self.statements:
            if statement in self._results:  # set its names again, in case an older definition has just run
                self._globals.update(self._results[statement])
            elif statement in needed:
                self._run(statement)

    def _setters(self, name: str) -> list[Statement]:
        """The statements that set a name. After the student's own class, an import of someone else's does not count.

        A loop counts only if nothing else sets the name, since a training loop sets many.
        """
        setters = [statement for statement in self.statements if name in statement.sets]
        setters = [x for x in setters if not isinstance(x.node, ast.For | ast.While)] or setters
        classes = [k for k, x in enumerate(setters) if name in x.classes and not self.is_pytorch_class(x.classes[name])]
        return setters[: classes[-1] + 1] if classes else setters

    def is_pytorch_class(self, node: ast.ClassDef | None) -> bool:
        """Notebooks often end with the same network in PyTorch, to compare."""
        if node is None or not any(ast.unparse(base).endswith("nn.Module") for base in node.bases):
            return False
        imports = [x.node for x in self.statements if isinstance(x.node, ast.Import | ast.ImportFrom)]
        return any("torch" in ast.unparse(node) for node in imports)

    def _needed_for(self, waiting: list[tuple[str, int]], needed: set[Statement]) -> set[Statement]:
        """Add to some statements all that they need. `waiting` has further names, each with where it is read."""
        position = {statement: k for k, statement in enumerate(self.statements)}
        waiting += [(read, position[statement]) for statement in needed for read in statement.reads]
        while waiting:
            name, where = waiting.pop()
            setters = self._setters(name)
            if not setters and not hasattr(builtins, name):
                self._import_by_star(name)
            # A class's body sees the definition before it. Its methods run later, and see the last one.
            found = [x for x in setters if position[x] < where][-1:] + setters[-1:]
            is_module = all(isinstance(x.node, ast.Import) for x in setters) and not self.project.find(name, self)
            if not (is_module and (setters or hasattr(builtins, name))):  # a library's settings are no part of a class
                start = position[found[0]] if found else 0
                found += [x for x in self.statements[start:] if name in x.changes]
            for statement in set(found) - needed:
                needed.add(statement)
                waiting += [(read, position[statement]) for read in statement.reads]
        return needed

    def _run(self, statement: Statement) -> None:
        self._results[statement] = {}
        reason = statement.error
        if statement.node is not None:
            try:
                module = ast.fix_missing_locations(ast.Module([statement.node], []))
                exec(compile(module, statement.place, "exec", __future__.annotations.compiler_flag), self._globals)
            except LoadError as error:
                reason = str(error)
            except STUDENT_ERRORS as error:
                reason = self.explain(error) or f"{statement.place}, line {statement.node.lineno}: {error_text(error)}"
        for name in statement.sets:
            self.failed.pop(name, None)
            if reason:  # an older definition must not be graded in its place
                self.failed[name] = reason
                self._globals.pop(name, None)
        self._results[statement] = {name: self._globals[name] for name in statement.sets if name in self._globals}
        if reason:
            self.failed |= dict.fromkeys(statement.changes, reason)

    def explain(self, error: BaseException | str) -> str:
        """If an error comes of a name whose import or definition failed, the reason for that."""
        return next((why for name, why in self.failed.items() if f"name '{name}' is not defined" in str(error)), "")

    def _import_by_star(self, name: str) -> None:
        """Look for a name in each `from module import *`, starting with the last."""
        for statement in reversed(self.statements):
            if "*" in statement.sets and isinstance(node := statement.node, ast.ImportFrom):
                if name in self._globals or name in self.failed:
                    return
                self._globals[name] = None  # two files may import each other
                try:
                    module = self._import(node.module or "", None, None, [name], node.level)
                    self._globals[name] = getattr(module, name)
                except LoadError as error:
                    self.failed[name] = str(error)
                    del self._globals[name]
                except (ImportError, AttributeError):
                    del self._globals[name]

    def _import(self, module: str, globals: Any = None, locals: Any = None, names: Any = (), level: int = 0) -> Any:
        """Python's `__import__`, except that the student's own files come first."""
        is_own = self.project.find(module, self) or self.project.has_package(module)
        if level or (is_own and module.partition(".")[0] not in sys.stdlib_module_names):
            return _OwnModule(self, module if names else module.partition(".")[0])
        # `from micrograd.engine import Value`, where engine.py was handed in without its folder
        last = module.rpartition(".")[2]
        file = self.project.find(last, self)
        if names and file and all(any(name in x.classes for x in file.statements) for name in names):
            return _OwnModule(self, last)
        return builtins.__import__(module, None, None, names)


class _NoShell:
    """Stands for IPython, where a statement that is needed has a magic or a shell command inside it."""

    def system(self, *words: str) -> None:
        pass

    run_line_magic = system


class _OwnModule:
    """Stands for one of the student's modules or packages. Each name is loaded when it is first used."""

    def __init__(self, importer: CodeFile, module: str) -> None:
        self._importer, self._module = importer, module

    def __getattr__(self, name: str) -> Any:
        project, inner = self._importer.project, f"{self._module}.{name}".lstrip(".")
        file = project.find(self._module or str(self._importer.path.parent).replace("/", "."), self._importer)
        is_module = project.find(inner, self._importer) or project.has_package(inner)
        if file and (not is_module or any(name in statement.sets for statement in file.statements)):
            return file.load(name)
        if is_module:
            return _OwnModule(self._importer, inner)
        raise AttributeError(f"no file that was handed in has {inner}")
