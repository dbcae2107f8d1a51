"""Record arithmetic as a graph, and run the chain rule backwards through it.

It has four parts, in reading order: the node, the operations, the order and the sweep.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Container, Iterable, Sequence
from math import isfinite
from typing import Any

import numpy as np

from autograd._core import arguments, arrays, errors, trace_guard  # checks, which raise an error or change nothing
from autograd._core import stable_math as stable  # formulas that do not overflow
from autograd._core.base_classes import OpBase, ValueBase  # comparing, printing and copying

# ---- 1. The node

ROLES = arguments.LEAF_ROLES  # "input", "parameter" and "constant". A constant gets no gradient


class Value(ValueBase):
    """A number that remembers how it was computed. It is one node of a graph.

    A *leaf* is a node that you make, such as x below. Every other node is the result of an operation.

    >>> x = Value(3.0)
    >>> y = x * x + 1
    >>> y.backward()
    >>> y.data, x.grad
    (10.0, 6.0)
    """

    __slots__ = ("_data", "_grad", "inputs", "label", "op", "recorded", "role")  # listing them saves memory

    def __init__(self, data: float, label: str | None = None, role: str = "input") -> None:
        if type(data) is not float or not isfinite(data) or label is not None or role not in ROLES:
            data = arguments.leaf(data, label, role)  # it converts data to a float, or says what is wrong
        self._data = data
        self._grad: float | None = None  # None until a backward pass reaches this node
        self.op: Op | None = None  # the operation that made this node; a leaf has none
        self.inputs: tuple[Value, ...] = ()  # the nodes that the operation was applied to
        self.recorded: tuple[float, ...] = ()  # the numbers that went in and came out: (2.0, 3.0, 6.0) for 2 * 3
        self.label = "" if label is None else str(label)  # its name in pictures
        self.role = role

    @property
    def data(self) -> float:
        """The number."""
        trace_guard.check(self)  # this does nothing, except while code is being prepared to run on whole batches
        return self._data

    @data.setter
    def data(self, data: float) -> None:
        trace_guard.check(self)
        self._data = arguments.number(data)

    @property
    def grad(self) -> float:
        """After `y.backward()`, the derivative of y with respect to this node. Before that, 0."""
        trace_guard.check(self)
        return self._grad or 0.0

    @grad.setter
    def grad(self, grad: float) -> None:
        trace_guard.check(self)
        self._grad = arguments.number(grad)

    def backward(self) -> None:
        """Find d(self)/d(node) for every node that this one was computed from, and put it in that node's `.grad`.

        A leaf adds it to what is there, so that the gradients of several losses can be collected on one weight.
        """
        grads = sweep(topological_order(self))  # see parts 3 and 4
        for node in grads:
            if node._grad and node.op is None:
                grads[node] = errors.finite_sum(node._grad, grads[node])  # old + new
        for node, grad in grads.items():  # done last, so that an error above changes no gradient
            node._grad = grad

    def detach(self) -> Value:
        """A new leaf with the same number: gradients stop there."""
        return Value(self.data)

    # Python turns a + b into a.__add__(b), and 2 + b into b.__radd__(2). `add` and the rest are in part 2.
    # fmt: off
    def __add__(self, other: Value | float) -> Value: return add.apply(self, other)
    def __sub__(self, other: Value | float) -> Value: return subtract.apply(self, other)
    def __mul__(self, other: Value | float) -> Value: return multiply.apply(self, other)
    def __truediv__(self, other: Value | float) -> Value: return divide.apply(self, other)
    def __pow__(self, other: Value | float) -> Value: return power.apply(self, other)
    def __radd__(self, other: float) -> Value: return add.apply(other, self)
    def __rsub__(self, other: float) -> Value: return subtract.apply(other, self)
    def __rmul__(self, other: float) -> Value: return multiply.apply(other, self)
    def __rtruediv__(self, other: float) -> Value: return divide.apply(other, self)
    def __rpow__(self, other: float) -> Value: return power.apply(other, self)
    def __neg__(self) -> Value: return negate.apply(self)
    def __abs__(self) -> Value: return absolute.apply(self)
    def exp(self) -> Value: return exp.apply(self)
    def log(self) -> Value: return log.apply(self)
    def sqrt(self) -> Value: return sqrt.apply(self)
    def sin(self) -> Value: return sin.apply(self)
    def cos(self) -> Value: return cos.apply(self)
    def tanh(self) -> Value: return tanh.apply(self)
    def sigmoid(self) -> Value: return sigmoid.apply(self)
    def softplus(self) -> Value: return softplus.apply(self)
    def relu(self) -> Value: return relu.apply(self)
    def leaky_relu(self, slope: Value | float = 0.01) -> Value: return leaky.apply(self, slope)
    def tan(self) -> Value: return tan.apply(self)
    def arcsin(self) -> Value: return arcsin.apply(self)
    def arccos(self) -> Value: return arccos.apply(self)
    def arctan(self) -> Value: return arctan.apply(self)
    def sinh(self) -> Value: return sinh.apply(self)
    def cosh(self) -> Value: return cosh.apply(self)
    def log2(self) -> Value: return log2.apply(self)
    def log10(self) -> Value: return log10.apply(self)
    def log1p(self) -> Value: return log1p.apply(self)
    def expm1(self) -> Value: return expm1.apply(self)
    # fmt: on


def as_value(x: Value | float) -> Value:
    """A plain number joins a graph as a constant."""
    return x if isinstance(x, Value) else Value(x, None, "constant")


# ---- 2. The operations

new_object = object.__new__  # new_object(Value) makes an empty Value, without running __init__


class Op(OpBase):
    """An operation: its name, a function for its result, and for each input a function for the partial derivative.

    Each *partial* is given the inputs and then the result, `out`. It uses only arithmetic and other Ops, so that the
    same line can run on floats (to find a gradient) and on Values (to show its formula, or to differentiate again).
    `vectorized` is optional: the result again, for NumPy arrays. An Op can be called on Values or on plain numbers.

    >>> cube = Op("cube", lambda x: x**3, lambda x, out: 3 * x**2)
    >>> x = Value(2.0)
    >>> cube(x).backward()
    >>> cube(2.0), x.grad
    (8.0, 12.0)
    """

    def __init__(
        self, name: str, value: Callable[..., Any], *partials: Callable[..., Any], vectorized: Any = None
    ) -> None:
        self.name, self.value, self.partials, self.vectorized = name, value, partials, vectorized
        self.check_declaration()

    def apply(self, *inputs: Any) -> Value:
        """Compute the result, in a new node that remembers where it came from."""
        numbers = []
        for x in inputs:
            if type(x) is not Value:
                if type(x) not in (int, float) and arrays.is_array(x):
                    return arrays.elementwise(self, inputs)  # type: ignore[no-any-return]
                inputs = tuple(map(as_value, inputs))  # the plain numbers become constants
                numbers = [source._data for source in inputs]
                break
            numbers.append(x._data)
        try:
            out = self.value(numbers) if self.variadic else self.value(*numbers)
        except (ArithmeticError, ValueError):
            out = None
        if type(out) is not float or not isfinite(out):
            out = errors.finite_value(self, numbers)  # compute it again, to say what went wrong
        numbers.append(out)
        node = new_object(Value)  # Value(out) would make a leaf
        node._data = out
        node._grad = None
        node.op = self
        node.inputs = inputs
        node.recorded = tuple(numbers)
        node.label = ""
        node.role = "operation"
        return node


class VariadicOp(Op):
    """An Op with any number of inputs. Its value takes a list, and one function of (list, out) gives all its partials.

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
power = Op("**", operator.pow, lambda x, n, out: n * x ** (n - 1), lambda x, n, out: out * log(x), vectorized=np.power)
stable.allow_zero_base(power)  # at x = 0 these partials can ask for 0 * log(0), where the slope is simply 0

# sigmoid(x) = 1 / (1 + exp(-x)) and softplus(x) = log(1 + exp(x))
sigmoid = Op("sigmoid", stable.sigmoid, lambda x, out: out * (1 - out), vectorized=stable.sigmoid_of_array)
softplus = Op("softplus", stable.softplus, lambda x, out: sigmoid(x), vectorized=stable.softplus_of_array)

# At x = 0 these have a corner or a jump, and so no single slope. We use the flattest that fits, which is usually 0.
step = Op("step", lambda x: 1.0 if x > 0 else 0.0, lambda x, out: 0.0, vectorized=functools.partial(np.less, 0.0))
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

# The rest of the functions on a calculator.
tan = Op("tan", math.tan, lambda x, out: 1 + out**2, vectorized=np.tan)
arcsin = Op("arcsin", math.asin, lambda x, out: 1 / sqrt((1 - x) * (1 + x)), vectorized=np.arcsin)
arccos = Op("arccos", math.acos, lambda x, out: -1 / sqrt((1 - x) * (1 + x)), vectorized=np.arccos)
arctan = Op("arctan", math.atan, lambda x, out: 1 / (1 + x * x), vectorized=np.arctan)
sinh = Op("sinh", math.sinh, lambda x, out: cosh(x), vectorized=np.sinh)
cosh: Op = Op("cosh", math.cosh, lambda x, out: sinh(x), vectorized=np.cosh)
log2 = Op("log2", math.log2, lambda x, out: 1 / (x * math.log(2)), vectorized=np.log2)
log10 = Op("log10", math.log10, lambda x, out: 1 / (x * math.log(10)), vectorized=np.log10)
log1p = Op("log1p", math.log1p, lambda x, out: 1 / (1 + x), vectorized=np.log1p)  # log(1 + x), exact for a tiny x
expm1 = Op("expm1", math.expm1, lambda x, out: exp(x), vectorized=np.expm1)  # exp(x) - 1, likewise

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
    path = []
    node, remaining = root, iter(root.inputs)
    while True:
        for source in remaining:  # an iterator goes on from where it stopped last time
            if source not in seen:
                seen.add(source)
                if source.inputs and not seen.issuperset(source.inputs):
                    path.append((node, remaining))
                    node, remaining = source, iter(source.inputs)
                    break  # go down into it
                order.append(source)  # it has no input to wait for
        else:  # the `for` ended with no break: all the inputs are placed, so the node can follow
            order.append(node)
            if not path:
                return order
            node, remaining = path.pop()  # go back up


# ---- 4. The sweep


def local_derivatives(node: Value, wanted: Container[Value], at: Sequence[Any] = ()) -> Iterable[tuple[Value, Any]]:
    """Each `wanted` input of a node, with d(node)/d(input) for that one operation. An input used twice comes up twice.

    The partials run on the numbers that the node recorded, unless `at` gives others in their place.
    """
    op = node.op
    if op is None:
        return []
    at = at or node.recorded  # for a * b, that is (a, b, out)
    try:
        if op.variadic:
            return op.wanted_partials(node.inputs, wanted, at)  # the same as below, from its one function
        found, i = [], 0
        for source in node.inputs:
            if source in wanted:
                found.append((source, op.partials[i](*at)))
            i += 1  # noqa: SIM113 (enumerate would slow every sweep)
        return found
    except (ArithmeticError, ValueError, AttributeError) as error:
        raise errors.no_slope(node, error) from None


def sweep(order: Sequence[Value], find_locals: Callable[..., Any] = local_derivatives) -> dict[Value, float]:
    """The derivative of the last node in `order` with respect to each node in it.

    A tool that wants to watch the sweep passes its own `find_locals`, which calls `local_derivatives`.
    """
    trace_guard.check(order[-1])
    grads = {node: 0.0 for node in order if node.role != "constant"}
    grads[order[-1]] = 1.0  # dy/dy
    for node in reversed(order):
        if node.op is not None:
            upstream = grads[node]  # complete, since every node that uses this one has had its turn
            for source, local in find_locals(node, grads):
                grads[source] += upstream * local  # the chain rule
    return errors.finite_gradients(grads, local_derivatives)
