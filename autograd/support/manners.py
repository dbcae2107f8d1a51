"""How Values and Ops get on with Python and NumPy: comparing, printing, and refusing to pass for a float."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Self

from autograd.support import copying, micrograd, seal
from autograd.support.plain_numbers import is_array


class ValueManners:
    __slots__ = ("__dict__",)

    # On the output of a unit such as a neuron: the nodes that the unit took in. A picture can hide what lies between.
    unit_inputs: Sequence[Any] | None = None
    # On a traced node that stands for one of several others, by the row. Nothing can be differentiated by it.
    stands_in = False

    _prev = micrograd.missing("_prev", "the nodes that it came from are in .inputs")
    _op = micrograd.missing("_op", "the operation that made it is in .op")
    _backward = micrograd.missing("_backward", "backward() asks each node's Op for its derivatives")

    if TYPE_CHECKING:
        label: str
        # autograd.functions adds these.
        tan: Callable[[], Self]
        arcsin: Callable[[], Self]
        arccos: Callable[[], Self]
        arctan: Callable[[], Self]
        sinh: Callable[[], Self]
        cosh: Callable[[], Self]
        log2: Callable[[], Self]
        log10: Callable[[], Self]
        log1p: Callable[[], Self]
        expm1: Callable[[], Self]

        @property
        def data(self) -> float: ...
        @property
        def grad(self) -> float: ...

    def item(self) -> float:
        """The number, under the name that NumPy and PyTorch use."""
        return self.data

    def conjugate(self) -> Self:
        """A real number's is itself. `np.var` and `np.std` ask for it."""
        return self

    def __pos__(self) -> Self:
        return self

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a Value does not turn into a float by itself, as that would cut the graph and lose its gradient. "
            "Write x.exp() rather than math.exp(x), or x.data for the plain number"
        )

    def __bool__(self) -> bool:
        return self.data != 0

    def __eq__(self, other: object) -> bool:
        same = _compare(operator.eq, self, other)
        return self is other if isinstance(other, ValueManners) else same

    def __ne__(self, other: object) -> bool:
        different = _compare(operator.ne, self, other)
        return self is not other if isinstance(other, ValueManners) else different

    __hash__ = object.__hash__

    def __lt__(self, other: ValueManners | float) -> bool:
        return _compare(operator.lt, self, other)

    def __le__(self, other: ValueManners | float) -> bool:
        return _compare(operator.le, self, other)

    def __gt__(self, other: ValueManners | float) -> bool:
        return _compare(operator.gt, self, other)

    def __ge__(self, other: ValueManners | float) -> bool:
        return _compare(operator.ge, self, other)

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        seal.reading(self, as_text=True)
        label = f", label={self.label!r}" if self.label else ""
        with seal.guarded_by(None):
            return f"Value(data={self.data!r}, grad={self.grad!r}{label})"


class OpManners:
    name: str

    def __repr__(self) -> str:
        return f"Op({self.name!r})"

    def __str__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return copying.reduce_op(self)


def _compare(relation: Callable[[Any, Any], bool], node: ValueManners, other: Any) -> bool:
    data = node.data
    if isinstance(other, ValueManners):
        other = other.data
    elif is_array(other):
        return NotImplemented  # type: ignore[no-any-return]  # the array then compares each of its elements
    elif isinstance(other, numbers.Real) and hasattr(other, "item"):
        other = other.item()  # NumPy would otherwise compare with a float32 in float32
    return relation(data, other)
