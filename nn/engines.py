"""Fit data to a model's shape, and choose the engine that runs it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from autograd import checks
from autograd.batching.runners import Replay, RowByRow, numbers_of
from autograd.batching.tables import Array, as_array, same_length
from autograd.engine import Value
from nn.base import Module, contents
from nn.modules import MLP, Layer, Neuron

Runner = Replay | RowByRow


def inputs_for(model: Module, X: Any, name: str = "X") -> Array:
    """X as a table with one column an input. A flat X is one column."""
    table = as_array(name, X)
    nin = getattr(model, "nin", None)
    if table.ndim == 1 and nin not in (None, 1):
        raise ValueError(f"{name} is flat, and the model takes {nin} inputs a row. For a single row, pass [row]")
    table = table.reshape(len(table), -1)
    if nin not in (None, table.shape[1]):
        raise ValueError(f"{name} has {table.shape[1]} column(s), and the model takes {nin} input(s)")
    return table


def examples_for(model: Module, X: Any, y: Any, prefix: str = "") -> list[Array]:
    """X and y as tables of the same length. They are copies, so nothing can change them during a run."""
    names = f"{prefix}X", f"{prefix}y"
    tables = same_length({names[0]: inputs_for(model, X, names[0]), names[1]: as_array(names[1], y)})
    return [table.reshape(len(table), -1).copy() for table in tables.values()]


def is_stock(model: Module) -> bool:
    """Whether the model runs none of the user's own code."""
    parts = [part for part in contents(model, own_lists=False) if isinstance(part, Module)]
    return all(type(x) in (Layer, MLP) or (type(x) is Neuron and isinstance(x.activation, str)) for x in parts)


def runner(
    f: Callable[..., Any],
    parameters: list[Value],
    tables: Sequence[Array],
    engine: str,
    stock: bool,
    previous: Runner | None = None,
) -> Runner:
    checks.choice("engine", engine, ["auto", "scalar", "batched"])
    if engine != "scalar":
        try:
            return Replay(f, parameters, tables, previous if isinstance(previous, Replay) else None, may_draw=not stock)
        except Exception as error:  # if it was not tracing's fault, the scalar engine will meet it again and raise it
            if engine == "batched" or isinstance(error, ArithmeticError):
                raise
    return RowByRow(f, parameters)


def evaluate(model: Module, f: Callable[[Any], Any], X: Any, engine: str) -> Array:
    """`f` on every row of X, as rows x outputs."""
    tables, parameters = [inputs_for(model, X)], model.parameters()
    return runner(f, parameters, tables, engine, is_stock(model)).run(numbers_of(parameters), tables).outputs.T
