"""Record arithmetic as a graph, and run the chain rule backwards through it.

Four parts, in reading order: the node, the operations, the order, the sweep.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any, cast

from autograd import checks, stable
from autograd.protocols import NumberLike, Primitive

# ---- 1. The node

LEAF_ROLES = ("input", "parameter", "constant")  # a picture tells them apart, and a constant gets no gradient


class Value(NumberLike):
    """A number that remembers how it was computed.

    >>> x = Value(3.0)
    >>> y = x * x + 1
    >>> y.backward()
    >>> y.data, x.grad
    (10.0, 6.0)
    """

    __slots__ = ("inputs", "op", "recorded")

    def __init__(self, data: float, label: str | None = None, role: str = "input") -> None:
        self._number = data if type(data) is float and isfinite(data) else checks.number(data)
        self._grad = None  # reads as 0 until a backward pass arrives
        self._label = label
        self.role = role if role in LEAF_ROLES else checks.choice("role", role, LEAF_ROLES)
        self.op: Op | None = None  # the operation that made this node; a leaf has none
        self.inputs: tuple[Value, ...] = ()  # the nodes that it was applied to
        self.recorded: tuple[float, ...] = ()  # their numbers at that moment, then the result

    def backward(self) -> None:
        """Find d(self)/d(node) for every node below: leaves add it to `.grad`, other nodes replace theirs."""
        grads = sweep(topological_order(self))
        for node in grads:
            if node.op is None and node._grad:
                grads[node] = checks.accumulated(node._grad, grads[node])
        for node, grad in grads.items():  # only now, so that a pass that fails changes nothing
            node._grad = grad

    def detach(self) -> Value:
        """A new leaf with the same number: gradients stop there."""
        return Value(self.data)

    # fmt: off
    def __add__(self, other: Value | float) -> Value: return _binary(add, self, other)
    def __sub__(self, other: Value | float) -> Value: return _binary(subtract, self, other)
    def __mul__(self, other: Value | float) -> Value: return _binary(multiply, self, other)
    def __truediv__(self, other: Value | float) -> Value: return _binary(divide, self, other)
    def __pow__(self, other: Value | float) -> Value: return _binary(power, self, other)
    def __radd__(self, other: float) -> Value: return _binary(add, other, self)
    def __rsub__(self, other: float) -> Value: return _binary(subtract, other, self)
    def __rmul__(self, other: float) -> Value: return _binary(multiply, other, self)
    def __rtruediv__(self, other: float) -> Value: return _binary(divide, other, self)
    def __rpow__(self, other: float) -> Value: return _binary(power, other, self)
    def __pos__(self) -> Value: return self
    def __neg__(self) -> Value: return _unary(negate, self)
    def __abs__(self) -> Value: return _unary(absolute, self)
    def exp(self) -> Value: return _unary(exp, self)
    def log(self) -> Value: return _unary(log, self)
    def sqrt(self) -> Value: return _unary(sqrt, self)
    def sin(self) -> Value: return _unary(sin, self)
    def cos(self) -> Value: return _unary(cos, self)
    def tanh(self) -> Value: return _unary(tanh, self)
    def sigmoid(self) -> Value: return _unary(sigmoid, self)
    def softplus(self) -> Value: return _unary(softplus, self)
    def relu(self) -> Value: return _unary(relu, self)
    def leaky_relu(self, slope: Value | float = 0.01) -> Value: return _binary(leaky, self, slope)
    # fmt: on


# ---- 2. The operations


class Op(Primitive):
    """A primitive: its name, its value, and one partial derivative for each input.

    A partial is given the inputs and then the output. It uses only arithmetic and other Ops, so that the same line
    can run on floats (to find a gradient) and on Values (to show its formula, or to be differentiated again).

    >>> cube = Op("cube", lambda x: x**3, lambda x, out: 3 * x**2)
    >>> x = Value(2.0)
    >>> cube(x).backward()
    >>> cube(2.0), x.grad
    (8.0, 12.0)
    """

    def __call__(self, *inputs: Any) -> Any:
        """A new node if any input is a Value, and a plain float otherwise."""
        if len(inputs) == 1 and type(inputs[0]) is float and isfinite(inputs[0]):
            return checks.evaluate(self, inputs)  # as in a partial, during a sweep
        try:
            numbers = tuple([x._number for x in inputs])
        except AttributeError:
            numbers = ()  # there are plain numbers among them
        if len(numbers) == len(self.partials) or (numbers and self.variadic):
            return self.apply(inputs, numbers)
        return checks.mixed(self, inputs)

    def apply(self, inputs: tuple[Value, ...], numbers: tuple[float, ...]) -> Value:
        """Compute the result, and record it in a new node."""
        try:
            out = self.value(numbers) if self.variadic else self.value(*numbers)
        except (ArithmeticError, ValueError):
            out = None
        if type(out) is not float or not isfinite(out):
            out = checks.evaluate(self, numbers)  # the careful way, which can say what went wrong
        node = object.__new__(Value)
        node._number, node._grad, node._label = out, None, None
        node.op, node.inputs, node.recorded = self, inputs, numbers + (out,)
        node.role = "operation"
        return node


class VariadicOp(Op):
    """An Op with any number of inputs. Its value takes a list; one function of (list, output) gives all partials.

    >>> squares = VariadicOp("squares", lambda xs: sum(x * x for x in xs), lambda xs, out: [2 * x for x in xs])
    >>> squares(1, 2, 3)
    14.0
    """

    variadic = True


add = Op("+", operator.add, lambda a, b, out: 1.0, lambda a, b, out: 1.0)
subtract = Op("-", operator.sub, lambda a, b, out: 1.0, lambda a, b, out: -1.0)
multiply = Op("*", operator.mul, lambda a, b, out: b, lambda a, b, out: a)
divide = Op("/", operator.truediv, lambda a, b, out: 1 / b, lambda a, b, out: -out / b)
power = Op("**", stable.power, lambda x, n, out: n * _base(x, n) ** (n - 1), lambda x, n, out: out * log(_base(x, out)))
negate = Op("neg", operator.neg, lambda x, out: -1.0)
exp = Op("exp", math.exp, lambda x, out: out)
log: Op = Op("log", math.log, lambda x, out: 1 / x)
sqrt = Op("sqrt", math.sqrt, lambda x, out: 1 / (2 * out))
sin = Op("sin", math.sin, lambda x, out: cos(x))
cos: Op = Op("cos", math.cos, lambda x, out: -sin(x))
tanh = Op("tanh", math.tanh, lambda x, out: 1 - out**2)
sigmoid = Op("sigmoid", stable.sigmoid, lambda x, out: out * (1 - out))
softplus = Op("softplus", stable.softplus, lambda x, out: sigmoid(x))

# A kink has no single slope. We take the one nearest to 0, so that a minimum at a kink is a place to rest.
step = Op("step", lambda x: 1.0 if x > 0 else 0.0, lambda x, out: 0.0)
sign = Op("sign", lambda x: float((x > 0) - (x < 0)), lambda x, out: 0.0)
absolute = Op("abs", abs, lambda x, out: sign(x))
relu = Op("relu", lambda x: x if x > 0 else 0.0, lambda x, out: step(x))
leaky = Op(
    "leaky_relu",
    lambda x, slope: x if x > 0 else slope * x,
    lambda x, slope, out: slope + (1 - slope) * step(x),
    lambda x, slope, out: -relu(-x),
)

# The slopes of x**0 and 0**n are 0, but at x = 0 their formulas read 0 * infinity. Using 1 for x there gives the 0.
safe_base = Op("base", lambda x, factor: x if x or factor else 1.0, lambda x, f, out: 1.0, lambda x, f, out: 0.0)


def _base(x: Any, factor: Any) -> Any:
    return x if isinstance(factor, float) and factor else safe_base(x, factor)


def as_value(x: Value | float) -> Value:
    """A plain number joins a graph as a constant: a leaf that gets no gradient."""
    return x if isinstance(x, Value) else Value(x, None, "constant")


def _unary(op: Op, x: Value) -> Value:
    return op.apply((x,), (x._number,))


def _binary(op: Op, a: Any, b: Any) -> Value:
    if not isinstance(b, Value):
        if checks.is_array(b):
            return cast(Value, NotImplemented)  # the array then applies the operator to each of its elements
        b = as_value(b)
    elif not isinstance(a, Value):
        a = as_value(a)
    return op.apply((a, b), (a._number, b._number))


# ---- 3. The order


def topological_order(root: Value) -> list[Value]:
    """Every node that `root` depends on, once each and after all of its inputs. `root` comes last.

    >>> a = Value(2.0)
    >>> [node.data for node in topological_order(a * a + a)]
    [2.0, 4.0, 6.0]
    """
    placed: dict[Value, None] = {}  # a dict keeps its order, and is quick to search
    stack: list[Any] = [root]  # our own stack, since Python's holds only about 1,000 calls
    while stack:
        node = stack.pop()
        if node is None:  # a bookmark: the node under it has had all of its inputs placed
            placed[stack.pop()] = None
        elif not node.inputs:
            placed[node] = None
        elif node not in placed:
            stack.append(node)
            stack.append(None)
            for source in node.inputs[::-1]:
                if source not in placed:
                    stack.append(source)
    return list(placed)


# ---- 4. The sweep


def sweep(
    order: Sequence[Value], watch: Callable[[Value, int, float, float], None] | None = None
) -> dict[Value, float]:
    """The derivative of the last node in `order` with respect to each node in it. `watch` is told of every edge."""
    grads = {node: 0.0 for node in order if node.role != "constant"}
    grads[order[-1]] = 1.0
    checks.reading(order[-1])
    try:
        for node in reversed(order):
            if op := node.op:
                upstream = grads[node]  # complete: every node that uses this one has had its turn
                slopes = op.all_partials(node.recorded) if op.variadic else None
                if slopes and upstream == 0 and not watch:
                    continue  # many edges, and nothing to send along them
                for i, source in enumerate(node.inputs):
                    if source in grads:
                        local = slopes[i] if slopes else op.partials[i](*node.recorded)
                        grads[source] += upstream * local  # the chain rule
                        if watch:
                            watch(node, i, local, grads[source])
    except (ArithmeticError, ValueError, AttributeError) as error:
        raise checks.no_slope(node, error) from None
    return checks.finite_gradients(grads)
