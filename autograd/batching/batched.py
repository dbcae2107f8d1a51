"""`batched`, which turns a function of one row into a function of whole arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from autograd._core import errors
from autograd._core.arrays import as_array, same_length
from autograd._graph.nodes import leaves_of
from autograd.batching.row_by_row import Result
from autograd.batching.runner import Runner, RunnerCache
from autograd.engine import Value


def batched(f: Callable[..., Any], parameters: Iterable[Value] = ()) -> Batched:
    """Turn a function of one row into a fast function of many.

    `f` gets one row of each array: a Value from a flat array, and a NumPy array of Values from a table.

    >>> w = Value(2.0)
    >>> errors = batched(lambda x, target: (w * x - target) ** 2, parameters=[w])
    >>> errors([1, 2], [2, 1]).tolist()
    [0.0, 9.0]
    >>> errors.backward([1, 2], [2, 1]), w.grad
    (4.5, 6.0)
    """
    return Batched(f, leaves_of("parameters", parameters))


class Batched:
    """What `batched` returns. It traces `f` again whenever something that `f` can read has changed."""

    def __init__(self, f: Callable[..., Any], parameters: list[Value]) -> None:
        self.f, self.parameters = f, parameters
        self._runners = RunnerCache(size=1)

    def __call__(self, *arrays: Any) -> Any:
        """An array with one result for each row. If `f` returns a list, it is a table of rows x results."""
        returns_list, result = self._run(arrays, gradient=False)
        return result.outputs.T if returns_list else result.outputs[0]

    def backward(self, *arrays: Any) -> float:
        """Return the mean of `f` over the rows, and add its gradient to each parameter's `.grad`."""
        if not self.parameters:
            raise ValueError("backward needs parameters: use batched(f, parameters=model.parameters())")
        _, result = self._run(arrays, gradient=True)
        totals = [errors.finite_sum(p.grad, g) for p, g in zip(self.parameters, result.gradient.tolist())]
        for parameter, total in zip(self.parameters, totals):
            parameter.grad = total
        return result.mean

    def _run(self, arrays: tuple[Any, ...], gradient: bool) -> tuple[bool, Result]:
        if not arrays:
            raise TypeError("pass at least one array, with a row for each call of the function")
        data = {f"argument {k}": array for k, array in enumerate(arrays, 1)}
        tables = list(same_length({name: as_array(name, array) for name, array in data.items()}).values())
        shapes = tuple(table.shape[1:] for table in tables)
        runner = self._runners.take(shapes)
        if runner is None:
            runner = Runner(self.f, [self.f], self.parameters, "batched", takes_values=True)
            runner.batch(tables)
        assert runner.replay
        graph = runner.replay.tape.graph
        if gradient and len(graph.outputs) > 1:
            raise ValueError(f"backward needs one number per row, and the function returns {len(graph.outputs)}")
        result = runner.run(None, tables, gradient=gradient)
        self._runners.put(shapes, runner)
        return graph.returns_list, result
