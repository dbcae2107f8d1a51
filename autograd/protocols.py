"""The Python manners of Value and Op: checked attributes, comparing, printing and copying. No calculus lives here."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Self

from autograd import checks, copying


class NumberLike:
    """The part of a Value that behaves as its number does."""

    __slots__ = ("__dict__", "_grad", "_label", "_number", "role")
    _number: float
    _grad: float | None
    _label: object  # anything with a str(), so that a name need not be spelled out until it is shown
    role: str
    # On the output of a unit such as a neuron: the nodes that the unit took in. A picture can hide what lies between.
    unit_inputs: Sequence[Any] | None = None

    @property
    def data(self) -> float:
        """The number."""
        checks.reading(self)
        return self._number

    @data.setter
    def data(self, data: float) -> None:
        checks.reading(self)
        self._number = checks.number(data)

    @property
    def grad(self) -> float:
        """The derivative that `backward()` left here, and 0 before that."""
        checks.reading(self)
        return self._grad or 0.0

    @grad.setter
    def grad(self, grad: float) -> None:
        checks.reading(self)
        self._grad = checks.number(grad)

    @property
    def label(self) -> str:
        """The name in pictures and formulas; empty if there is none."""
        return "" if self._label is None else str(self._label)

    @label.setter
    def label(self, label: object) -> None:
        self._label = label

    def item(self) -> float:
        """The number, under the name that NumPy and PyTorch use."""
        return self.data

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a Value does not turn into a float by itself, as that would cut the graph and lose its gradient. "
            "Write x.exp() rather than math.exp(x), or x.data for the plain number"
        )

    def __bool__(self) -> bool:
        return self.data != 0

    def __eq__(self, other: object) -> bool:
        data = self.data
        return self is other if isinstance(other, NumberLike) else data == _comparable(other)

    __hash__ = object.__hash__

    def __lt__(self, other: NumberLike | float) -> bool:
        return self.data < _comparable(other)

    def __le__(self, other: NumberLike | float) -> bool:
        return self.data <= _comparable(other)

    def __gt__(self, other: NumberLike | float) -> bool:
        return self.data > _comparable(other)

    def __ge__(self, other: NumberLike | float) -> bool:
        return self.data >= _comparable(other)

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self._number!r}, grad={self._grad or 0.0!r}{label})"

    def __reduce__(self) -> tuple[Any, ...]:
        return copying.reduce_node(self)


def _comparable(other: Any) -> float:
    if isinstance(other, NumberLike):
        return other.data
    # NumPy would otherwise compare with a float32 in float32.
    return other.item() if isinstance(other, numbers.Real) and hasattr(other, "item") else other  # type: ignore[no-any-return]


class Primitive:
    """The part of an Op that holds its declaration."""

    variadic = False

    def __init__(
        self,
        name: str,
        value: Callable[..., Any],
        *partials: Callable[..., Any],
        vectorized: Callable[..., Any] | None = None,
    ) -> None:
        self.name, self.value, self.partials = name, value, partials
        self.variadic = type(self).variadic  # quicker to read from the instance
        self.vectorized = vectorized  # the value on NumPy arrays: optional, and only makes batched() faster
        if not isinstance(name, str) or not partials or not all(map(callable, (value, *partials))):
            raise TypeError("an Op takes a name, a value function, and one partial derivative for each input")
        if self.variadic and len(partials) != 1:
            raise TypeError(f"{name} needs one function of (inputs, out) that returns all of its partials")
        inputs = 1 if self.variadic else len(partials)
        if not _accepts(value, inputs):
            raise TypeError(f"{name} has {inputs} partial(s), so its value function must take {inputs} input(s)")
        if not all(_accepts(partial, inputs + 1) for partial in partials):
            raise TypeError(f"each partial of {name} must take the {inputs} input(s) and then the output")

    def all_partials(self, at: Sequence[Any]) -> Sequence[Any]:
        """A variadic Op's partials, at its inputs and its output."""
        slopes: Sequence[Any] = self.partials[0](at[:-1], at[-1])
        if len(slopes) != len(at) - 1:
            raise TypeError(f"{self.name} gave {len(slopes)} partials for {len(at) - 1} inputs")
        return slopes

    def __repr__(self) -> str:
        return f"Op({self.name!r})"

    def __str__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return copying.reduce_op(self)


def _accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except ValueError:  # some built-in functions do not publish a signature
        return True
    except TypeError:
        return False
    return True
