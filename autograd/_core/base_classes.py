"""The base classes of Value and Op: comparison, printing, conversion and copying."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import compress
from math import isfinite
from typing import TYPE_CHECKING, Any, NoReturn, Self

from autograd._core import arguments, arrays, errors, pickling, trace_guard


def _micrograd_attribute(name: str, instead: str) -> Any:
    """Code written micrograd's way would run here and lose its gradients. So its attributes raise, and say why."""

    def refuse(*_: object) -> NoReturn:
        raise AttributeError(f"a Value has no {name}: {instead}. {arguments.HOW_TO_ADD_AN_OP}")

    return property(refuse, refuse)


class ValueBase:
    __slots__ = ("__dict__",)

    # On the output of a unit such as a neuron: the nodes that the unit took in. A picture can hide what lies between.
    unit_inputs: Sequence[Any] | None = None
    # True on what `lookup` returns during a trace. It is a different table entry in each row, so it has no gradient.
    stands_in = False

    _prev = _micrograd_attribute("_prev", "the nodes that it came from are in .inputs")
    _op = _micrograd_attribute("_op", "the operation that made it is in .op")
    _backward = _micrograd_attribute("_backward", "backward() asks each node's Op for its derivatives")

    if TYPE_CHECKING:
        label: str
        _data: float
        _grad: float | None

        @property
        def data(self) -> float: ...

    @property
    def has_grad(self) -> bool:
        """Whether `.grad` has ever been set."""
        return self._grad is not None

    def item(self) -> float:
        """The number, under the name that NumPy and PyTorch use."""
        return self.data

    def conjugate(self) -> Self:
        """The complex conjugate of a real number is that number. `np.var` and `np.std` ask for it."""
        return self

    def __pos__(self) -> Self:
        return self

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a Value does not turn into a float by itself, as that would cut the graph and lose its gradient. "
            "Write x.tanh() rather than math.tanh(x), and so on, or x.data for the plain number"
        )

    def __bool__(self) -> bool:
        return self.data != 0

    def __eq__(self, other: object) -> bool:
        same = _compare(operator.eq, self, other)
        return self is other if isinstance(other, ValueBase) else same

    def __ne__(self, other: object) -> bool:
        different = _compare(operator.ne, self, other)
        return self is not other if isinstance(other, ValueBase) else different

    __hash__ = object.__hash__

    def __lt__(self, other: ValueBase | float) -> bool:
        return _compare(operator.lt, self, other)

    def __le__(self, other: ValueBase | float) -> bool:
        return _compare(operator.le, self, other)

    def __gt__(self, other: ValueBase | float) -> bool:
        return _compare(operator.gt, self, other)

    def __ge__(self, other: ValueBase | float) -> bool:
        return _compare(operator.ge, self, other)

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        trace_guard.check(self, as_text=True)
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self._data!r}, grad={self._grad or 0.0!r}{label})"

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.reduce_node(self)


def _compare(relation: Callable[[Any, Any], bool], node: ValueBase, other: Any) -> bool:
    data = node.data
    if isinstance(other, ValueBase):
        other = other.data
    elif arrays.is_array(other):
        return NotImplemented  # type: ignore[no-any-return]  # the array then compares each of its elements
    elif isinstance(other, numbers.Real) and hasattr(other, "item"):
        other = other.item()  # NumPy would otherwise compare with a float32 in float32
    return relation(data, other)


class OpBase:
    variadic = False
    name: str
    value: Callable[..., Any]
    partials: tuple[Callable[..., Any], ...]
    vectorized: Any

    if TYPE_CHECKING:

        def apply(self, *inputs: Any) -> Any: ...

    def check_declaration(self) -> None:
        """Raise unless the Op's functions take the right numbers of arguments."""
        name, partials = self.name, self.partials
        self.variadic = type(self).variadic  # Python reads an instance's attribute faster than a class's
        if not isinstance(name, str) or not partials or not all(map(callable, (self.value, *partials))):
            raise TypeError("an Op takes a name, a value function, and one partial derivative for each input")
        if self.variadic and len(partials) != 1:
            raise TypeError(f"{name} needs one function of (inputs, out) that returns all of its partials")
        inputs = 1 if self.variadic else len(partials)
        if not arguments.accepts(self.value, inputs):
            raise TypeError(f"{name} has {inputs} partial(s), so its value function must take {inputs} input(s)")
        if not all(arguments.accepts(partial, inputs + 1) for partial in partials):
            raise TypeError(f"each partial of {name} must take the {inputs} input(s) and then the output")

    def __call__(self, *inputs: Any) -> Any:
        """A new node if any input is a Value, and otherwise a number. Arrays are taken element by element."""
        if len(inputs) != len(self.partials) and not self.variadic:
            raise TypeError(f"{self.name} takes {len(self.partials)} input(s), got {len(inputs)}")
        has_value, all_floats = False, True
        for x in inputs:
            if type(x) is float and isfinite(x):
                continue
            if isinstance(x, ValueBase):
                has_value = True
            elif arrays.is_array(x):
                return arrays.elementwise(self, inputs)
            all_floats = False
        if has_value:
            return self.apply(*inputs)
        if all_floats:  # as in every partial during a sweep
            return errors.finite_value(self, inputs)
        return errors.finite_value(self, tuple(map(arguments.number, inputs)))

    def wanted_partials(self, inputs: Sequence[Any], wanted: Container[Any], at: Sequence[Any]) -> Iterable[Any]:
        """For a VariadicOp: each wanted input with its partial derivative. `at` holds the inputs and the output."""
        slopes = self.partials[0](at[:-1], at[-1])
        if len(slopes) != len(inputs):
            raise TypeError(f"{self.name} gave {len(slopes)} partials for {len(inputs)} inputs")
        return compress(zip(inputs, slopes), map(wanted.__contains__, inputs))

    def __repr__(self) -> str:
        return f"Op({self.name!r})"

    def __str__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.reduce_op(self)
