"""Record arithmetic as a graph, and run the chain rule backwards through it.

Four parts, in reading order: the node, the operations, the order, the sweep. What comes from `autograd.support` is
checking and housekeeping, and none of it is needed to follow the idea.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import compress
from math import isfinite
from typing import Any

from autograd.support import arguments, copying, declarations, errors, floats, micrograd, plain_numbers, seal
from autograd.support.deferred import np
from autograd.support.manners import OpManners, ValueManners

# ---- 1. The node

LEAF_ROLES = ("input", "parameter", "constant")  # a picture tells them apart, and a constant gets no gradient


class Value(ValueManners):  # the base class lets it be compared and printed, as a number can
    """A number that remembers how it was computed. It is one node of a graph.

    A *leaf* is a node that you make, such as x below. Every other node is the result of an operation.

    >>> x = Value(3.0)
    >>> y = x * x + 1
    >>> y.backward()
    >>> y.data, x.grad
    (10.0, 6.0)
    """

    __slots__ = ("_grad", "_number", "inputs", "label", "op", "recorded", "role")  # listing them saves memory

    def __init__(self, data: float, label: str | None = None, role: str = "input") -> None:
        # Users read these two as .data and .grad. The helpers after each `else` convert an argument, or refuse it.
        self._number = data if type(data) is float and isfinite(data) else arguments.number(data)
        self._grad: float | None = None  # until a backward pass arrives
        self.op: Op | None = None  # the operation that made this node; a leaf has none
        self.inputs: tuple[Value, ...] = ()  # the nodes that the operation was applied to
        self.recorded: tuple[float, ...] = ()  # the numbers that went in and came out: (2.0, 3.0, 6.0) for 2 * 3
        self.label = "" if label is None else micrograd.label_only(label)  # its name in pictures
        self.role = role if role in LEAF_ROLES else arguments.choice("role", role, LEAF_ROLES)

    @property
    def data(self) -> float:
        """The number."""
        seal.reading(self)  # a safety check for fast training, here and below; it changes no number
        return self._number

    @data.setter
    def data(self, data: float) -> None:
        seal.reading(self)
        self._number = arguments.number(data)

    @property
    def grad(self) -> float:
        """After `y.backward()`, the derivative of y with respect to this node. Before that, 0."""
        seal.reading(self)
        return self._grad or 0.0

    @grad.setter
    def grad(self, grad: float) -> None:
        seal.reading(self)
        self._grad = arguments.number(grad)

    @property
    def has_grad(self) -> bool:
        """Whether `.grad` has ever been set."""
        return self._grad is not None

    def backward(self) -> None:
        """Find d(self)/d(node) for every node that this one was computed from, and leave it in that node's `.grad`.

        A leaf adds it to what is there, so that the gradients of several losses can be collected on one weight.
        """
        grads = sweep(topological_order(self))  # parts 3 and 4; a dict from each node to d(self)/d(node)
        for node in grads:
            if node.op is None and node._grad:
                grads[node] = errors.finite_sum(node._grad, grads[node])  # old + new
        for node, grad in grads.items():  # only now, so that a pass that fails changes nothing
            node._grad = grad

    def detach(self) -> Value:
        """A new leaf with the same number: gradients stop there."""
        return Value(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return copying.reduce_node(self, topological_order)  # for pickle and deepcopy

    # Python turns a + b into a.__add__(b), and 2 + b into b.__radd__(2). `add` and the rest are in part 2.
    # fmt: off
    def __add__(self, other: Value | float) -> Value: return add.of_two(self, other)
    def __sub__(self, other: Value | float) -> Value: return subtract.of_two(self, other)
    def __mul__(self, other: Value | float) -> Value: return multiply.of_two(self, other)
    def __truediv__(self, other: Value | float) -> Value: return divide.of_two(self, other)
    def __pow__(self, other: Value | float) -> Value: return power.of_two(self, other)
    def __radd__(self, other: float) -> Value: return add.of_two(as_value(other), self)
    def __rsub__(self, other: float) -> Value: return subtract.of_two(as_value(other), self)
    def __rmul__(self, other: float) -> Value: return multiply.of_two(as_value(other), self)
    def __rtruediv__(self, other: float) -> Value: return divide.of_two(as_value(other), self)
    def __rpow__(self, other: float) -> Value: return power.of_two(as_value(other), self)
    def __neg__(self) -> Value: return negate.of_one(self)
    def __abs__(self) -> Value: return absolute.of_one(self)
    def exp(self) -> Value: return exp.of_one(self)
    def log(self) -> Value: return log.of_one(self)
    def sqrt(self) -> Value: return sqrt.of_one(self)
    def sin(self) -> Value: return sin.of_one(self)
    def cos(self) -> Value: return cos.of_one(self)
    def tanh(self) -> Value: return tanh.of_one(self)
    def sigmoid(self) -> Value: return sigmoid.of_one(self)
    def softplus(self) -> Value: return softplus.of_one(self)
    def relu(self) -> Value: return relu.of_one(self)
    def leaky_relu(self, slope: Value | float = 0.01) -> Value: return leaky.of_two(self, slope)
    # fmt: on


def as_value(x: Value | float) -> Value:
    """A plain number joins a graph as a constant: a leaf that gets no gradient."""
    return x if isinstance(x, Value) else Value(x, None, "constant")


# ---- 2. The operations
# Start with the table that begins `add = Op(...)`, and then read `Op.record`. The other methods are ways to reach it.

blank = object.__new__  # blank(Value) makes an empty Value, without running __init__


class Op(OpManners):
    """An operation: its name, a function for its result, and for each input a function for the partial derivative.

    Each *partial* is given the inputs and then the result, `out`, which some can use: the derivative of exp is `out`.
    It uses only arithmetic and other Ops, so that the same line can run on floats (to find a gradient) and on Values
    (to show its formula, or to be differentiated again). `vectorized` is optional: the result again, for NumPy arrays.

    >>> cube = Op("cube", lambda x: x**3, lambda x, out: 3 * x**2)
    >>> x = Value(2.0)
    >>> cube(x).backward()
    >>> cube(2.0), x.grad
    (8.0, 12.0)
    """

    variadic = False  # see VariadicOp

    def __init__(
        self, name: str, value: Callable[..., Any], *partials: Callable[..., Any], vectorized: Any = None
    ) -> None:
        self.name, self.value, self.partials, self.vectorized = name, value, partials, vectorized
        self.variadic = type(self).variadic
        declarations.check(self)

    def record(self, inputs: tuple[Value, ...], numbers: tuple[float, ...]) -> Value:
        """Compute the result, in a new node that remembers where it came from."""
        try:
            out = self.value(numbers) if self.variadic else self.value(*numbers)
        except (ArithmeticError, ValueError):
            out = None
        if type(out) is not float or not isfinite(out):
            out = errors.finite_value(self, numbers)  # once more, carefully, to say what went wrong
        node = blank(Value)  # Value(out) would make a leaf
        node._number = out
        node._grad = None
        node.label = ""
        node.role = "operation"
        node.op = self
        node.inputs = inputs
        node.recorded = numbers + (out,)
        return node

    # Three ways to reach `record`, by the number of inputs. One general way would take twice as long.

    def of_one(self, x: Value) -> Value:
        return self.record((x,), (x._number,))

    def of_two(self, a: Value, b: Any) -> Value:
        if not isinstance(b, Value):
            if not isinstance(b, (float, int)) and plain_numbers.is_array(b):
                return NotImplemented  # type: ignore[no-any-return]  # the array then does it, element by element
            b = Value(b, None, "constant")
        return self.record((a, b), (a._number, b._number))

    def of_many(self, inputs: tuple[Any, ...]) -> Any:
        try:
            numbers = tuple([x._number for x in inputs])
        except AttributeError:  # they are not all Values
            if any(map(plain_numbers.is_array, inputs)):
                return plain_numbers.elementwise(self, inputs)
            return self.of_many(tuple(map(as_value, inputs)))
        return self.record(inputs, numbers)

    def __call__(self, *inputs: Any) -> Any:
        """A new node if any input is a Value, and just the number otherwise."""
        if len(inputs) != len(self.partials) and not self.variadic:
            raise TypeError(f"{self.name} takes {len(self.partials)} input(s), got {len(inputs)}")
        for x in inputs:
            if isinstance(x, Value):
                return self.of_many(inputs)
        return plain_numbers.compute(self, inputs)


class VariadicOp(Op):
    """An Op with any number of inputs. Its value takes a list, and one function of (list, output) gives all partials.

    >>> squares = VariadicOp("squares", lambda xs: sum(x * x for x in xs), lambda xs, out: [2 * x for x in xs])
    >>> squares(1, 2, 3)
    14.0
    """

    variadic = True


# Read the line for * as: out = a * b, so d(out)/da = b and d(out)/db = a.
add = Op("+", operator.add, lambda a, b, out: 1.0, lambda a, b, out: 1.0, vectorized=np.add)
subtract = Op("-", operator.sub, lambda a, b, out: 1.0, lambda a, b, out: -1.0, vectorized=np.subtract)
multiply = Op("*", operator.mul, lambda a, b, out: b, lambda a, b, out: a, vectorized=np.multiply)
divide = Op("/", operator.truediv, lambda a, b, out: 1 / b, lambda a, b, out: -out / b, vectorized=np.divide)
negate = Op("neg", operator.neg, lambda x, out: -1.0, vectorized=np.negative)
exp = Op("exp", math.exp, lambda x, out: out, vectorized=np.exp)
log = Op("log", math.log, lambda x, out: 1 / x, vectorized=np.log)
sqrt = Op("sqrt", math.sqrt, lambda x, out: 1 / (2 * out), vectorized=np.sqrt)
sin = Op("sin", math.sin, lambda x, out: cos(x), vectorized=np.sin)
cos: Op = Op("cos", math.cos, lambda x, out: -sin(x), vectorized=np.cos)
tanh = Op("tanh", math.tanh, lambda x, out: 1 - out**2, vectorized=np.tanh)

# sigmoid(x) = 1 / (1 + exp(-x)) and softplus(x) = log(1 + exp(x)). Those in `floats` are written not to overflow.
sigmoid = Op("sigmoid", floats.sigmoid, lambda x, out: out * (1 - out), vectorized=lambda x: 1 / (1 + np.exp(-x)))
softplus = Op(
    "softplus",
    floats.softplus,
    lambda x, out: sigmoid(x),
    vectorized=lambda x: np.maximum(x, 0) + np.log1p(np.exp(-abs(x))),
)

# At x = 0 these have a corner or a jump, and so no single slope. We use the flattest that fits, which is usually 0.
step = Op("step", lambda x: 1.0 if x > 0 else 0.0, lambda x, out: 0.0, vectorized=lambda x: x > 0)
sign = Op("sign", lambda x: 1.0 if x > 0 else -1.0 if x < 0 else 0.0, lambda x, out: 0.0, vectorized=np.sign)
absolute = Op("abs", abs, lambda x, out: sign(x), vectorized=np.absolute)
relu = Op("relu", lambda x: x if x > 0 else 0.0, lambda x, out: step(x), vectorized=functools.partial(np.maximum, 0.0))
leaky = Op(
    "leaky_relu",
    lambda x, slope: x if x > 0 else slope * x,
    lambda x, slope, out: slope + (1 - slope) * step(x),
    lambda x, slope, out: -relu(-x),
    vectorized=lambda x, slope: np.where(x > 0, x, slope * x),
)

# The partials of x ** n are n * x ** (n - 1) and out * log(x). Read `safe_base(x, ...)` as x, and go on to part 3.
power = Op(
    "**",
    floats.power,
    lambda x, n, out: n * safe_base(x, n) ** (n - 1),
    lambda x, n, out: out * log(safe_base(x, out)),
    vectorized=np.power,
)

# At x = 0 those two can ask for 0 * 0 ** -1, or for 0 * log(0). The slope is 0, and putting 1 for x gets it.
one_if_both_zero = Op(
    "base",
    lambda x, factor: 1.0 if x == factor == 0 else x,
    lambda x, factor, out: 1.0,
    lambda x, factor, out: 0.0,
    vectorized=lambda x, factor: x + (x == 0) * (factor == 0),
)


def safe_base(x: Any, factor: Any) -> Any:
    """`one_if_both_zero`, left out of a formula where the factor (n or out) is plainly not 0."""
    return x if isinstance(factor, float) and factor != 0 else one_if_both_zero(x, factor)


# ---- 3. The order


def topological_order(root: Value, seen: set[Value] | None = None) -> list[Value]:
    """Every node that `root` was computed from, once each and after all of its inputs. `root` comes last.

    Nodes that are in `seen` already are left out, and the rest are added to it.

    >>> a = Value(2.0)
    >>> [node.data for node in topological_order(a * a + a)]
    [2.0, 4.0, 6.0]
    """
    seen = set() if seen is None else seen
    seen.add(root)
    order = []
    # To place a node, first place each of its inputs. Recursion could do that, but only to a depth of about 1,000.
    # So we keep the path from the root down to where we are, and for each node on it the inputs that it has left.
    path, remaining = [root], [iter(root.inputs)]
    while path:
        for source in remaining[-1]:  # an iterator goes on from where it stopped last time
            if source not in seen:
                seen.add(source)
                if source.inputs:
                    path.append(source)
                    remaining.append(iter(source.inputs))
                    break  # go down into it
                order.append(source)  # a leaf has nothing to wait for
        else:  # the `for` ended with no break: all the inputs are placed, so the node can follow
            order.append(path.pop())
            remaining.pop()
    return order


# ---- 4. The sweep


def local_derivatives(node: Value, wanted: Container[Value], at: Sequence[Any] = ()) -> Iterable[tuple[Value, Any]]:
    """Each wanted input of a node, with d(node)/d(input) for that one operation. An input used twice comes up twice.

    `wanted` holds the nodes that need a gradient: in a sweep, all but the constants. The partials run on the numbers
    that the node recorded, unless `at` gives something to stand in for them.
    """
    op = node.op
    if op is None:
        return []
    at = at or node.recorded  # for a * b, that is (a, b, out)
    try:
        if not op.variadic:
            found, i = [], 0
            for source in node.inputs:
                if source in wanted:
                    found.append((source, op.partials[i](*at)))
                i += 1  # noqa: SIM113 (enumerate would slow every sweep)
            return found
        pairs = zip(node.inputs, declarations.all_partials(op, at))  # a VariadicOp gives all its partials at once
        return compress(pairs, map(wanted.__contains__, node.inputs))  # a quick way to keep the wanted ones
    except (ArithmeticError, ValueError, AttributeError) as error:
        raise errors.no_slope(node, error) from None


def sweep(order: Sequence[Value], find_locals: Callable[..., Any] = local_derivatives) -> dict[Value, float]:
    """The derivative of the last node in `order` with respect to each node in it.

    `find_locals` is `local_derivatives`, unless a tool that wants to watch the sweep passes its own wrapping of it.
    """
    seal.reading(order[-1])
    grads = {node: 0.0 for node in order if node.role != "constant"}
    grads[order[-1]] = 1.0  # dy/dy
    for node in reversed(order):
        if node.op is not None:
            upstream = grads[node]  # complete, since every node that uses this one has had its turn
            for source, local in find_locals(node, grads):  # the keys of grads are the wanted nodes
                grads[source] += upstream * local  # the chain rule
    return errors.finite_gradients(grads, local_derivatives)
