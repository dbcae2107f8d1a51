"""Grade one submission. This runs in a process of its own, which `processes` starts and may end at any moment."""

from __future__ import annotations

import ast
import builtins
import json
import multiprocessing
import os
import re
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from autograd._core import arguments
from autograd.engine import sweep
from autograd.grading.checks import design, diagnosis
from autograd.grading.checks.cases import Engine, alone, run
from autograd.grading.checks.engine import grade_engine
from autograd.grading.checks.network import check_network
from autograd.grading.checks.report import Report
from autograd.grading.checks.running import error_text
from autograd.grading.command.loader import MODULE_PREFIX, CodeFile, LoadError, Project
from autograd.grading.command.statements import names_in

_OTHER_ENGINES = {"autograd": "chainrule", "micrograd": "micrograd", "torch": "PyTorch", "jax": "JAX"}
_NETWORK_NAME = re.compile("(my)?(mlp|multi_?layer_?perceptron|(neural_?)?net(work)?)", re.IGNORECASE)


class Settings(NamedTuple):
    seconds: float
    megabytes: int
    require: list[tuple[str, ...]]
    weights: dict[str, float] | None
    engine_name: str | None
    network_name: str | None


class _AskedForInput(BaseException):
    """Not an Exception, so that it ends the grading instead of failing each check."""


def grade(code: dict[str, bytes], settings: Settings, folder: Path, log: Path) -> None:
    """Add a line of JSON to `log` for each result as it comes, so that a later crash cannot lose it."""

    def record(**message: Any) -> None:
        with log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(message) + "\n")

    _detach(folder)
    threading.Thread(target=_watch, args=(settings.seconds, record), daemon=True).start()
    try:
        project = Project(code)
        for part in ("engine", "network"):
            _grade_each(project, part, settings, record)
        for file in project.files:
            for error in file.errors[:3]:
                record(note=error)
    except _AskedForInput:
        record(note="the code waits for input()")
    except BaseException as error:
        record(note=f"grading stopped at {error_text(error)}")
    record(done=True)


def _detach(folder: Path) -> None:
    """Work in the temporary folder, with no keyboard, no screen and no windows."""

    def refuse_input(prompt: object = "") -> NoReturn:
        raise _AskedForInput

    os.chdir(folder)
    os.environ["MPLBACKEND"] = "Agg"
    builtins.input = refuse_input
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    sys.stdout = sys.stderr = open(nothing, "w", encoding="utf-8", errors="replace")  # noqa: SIM115


def _watch(seconds: float, record: Callable[..., None]) -> None:
    """Shortly before the time runs out, note the line that is running. End the process if the command has gone."""
    command = multiprocessing.parent_process()
    assert command is not None
    command.join(seconds / 2)
    while command.is_alive():
        running = sys._current_frames()[threading.main_thread().ident or 0]  # noqa: SLF001
        for frame, line in traceback.walk_stack(running):
            if frame.f_globals.get("__name__", "").startswith(MODULE_PREFIX):
                record(running=f"{frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name}")
                break
        command.join(seconds / 10)
    os._exit(1)


def _grade_each(project: Project, part: str, settings: Settings, record: Callable[..., None]) -> None:
    """Check the engine, or the network, of each file that defines one."""
    wanted = settings.engine_name if part == "engine" else settings.network_name
    chosen = {file: name for file in project.files if (name := _class_in(file, part, wanted))}
    if not chosen and part == "engine":
        record(note="no engine class was found")
    for file, name in chosen.items():
        try:
            cls = _own_class(file, name, part)
            report = _check_engine(project, settings, cls) if part == "engine" else check_network(cls)
            for failure in report.failures:  # a package that this machine lacks is not a mistake in their calculus
                for other in project.files:
                    if reason := other.explain(str(failure.got)):
                        raise LoadError(reason)
            if report.score is None:
                raise LoadError(f"{name} in {file.path} cannot be checked. {report.failures[0].advice}")
        except LoadError as error:
            record(note=str(error))
        else:
            record(part=part, file=str(file.path), text=str(report), **report.to_dict())


def _check_engine(project: Project, settings: Settings, engine: type) -> Report:
    sweeps = []
    if "backward" not in dir(engine) or not diagnosis.passes_gradient(Engine(engine), design.TWO_STEPS):
        for file in project.files:
            functions = {x.node.name: x.node for x in file.statements if isinstance(x.node, ast.FunctionDef)}
            for name in (name for name, node in functions.items() if design.may_be_a_sweep(name, names_in(node))):
                sweeps.append(file.load(name))
    sweeps = [function for function in sweeps if callable(function) and arguments.accepts(function, 1)]
    return grade_engine(engine, sweeps, settings.require, settings.weights, _refuse_borrowed)


def _refuse_borrowed(engine: Engine) -> None:
    """Raise if a class computes with someone else's engine, or is a copy of ours."""
    present = design.operations_of(engine.node)
    called = diagnosis.frames_of(lambda: [run(next(alone(name)), engine) for name in present])
    for code, module in called.items():
        library = _OTHER_ENGINES.get(module.partition(".")[0]) if ".grading." not in module else None
        if library or code.co_code == sweep.__code__.co_code:
            raise LoadError(f"{engine.node.__name__} runs on {library or 'a copy of chainrule'}'s engine")


def _own_class(file: CodeFile, name: str, part: str) -> type:
    cls = file.project.load(file, name)
    if not isinstance(cls, type):
        raise LoadError(f"{name} in {file.path} is not a class")
    for base in cls.__mro__:
        does_the_work = ("backward" if part == "engine" else "__call__") in vars(base)
        if does_the_work and not base.__module__.startswith(MODULE_PREFIX):
            raise LoadError(f"{name} in {file.path} inherits its work from {base.__module__}, which was not handed in")
    return cls


def _class_in(file: CodeFile, part: str, wanted: str | None) -> str | None:
    """The class of the wanted name. By default it is Value or MLP, or else the last class that looks like one."""
    classes = [item for x in file.statements for item in x.classes.items() if not file.is_pytorch_class(item[1])]
    nodes, name = dict(classes), wanted or ("Value" if part == "engine" else "MLP")
    if wanted or name in nodes:
        return name if name in nodes else None
    for name, _ in reversed(classes):
        source = ast.unparse(node) if (node := nodes[name]) else ""
        is_engine = re.search("def __(add|mul)__", source) and "grad" in source
        if is_engine if part == "engine" else _NETWORK_NAME.fullmatch(name):
            return name
    return None
