"""Checks for the exercises. Each says what is wrong with an answer, without giving the right one."""

import dis
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

import nn
from autograd.calculus import grad, gradcheck
from autograd.engine import Op, Value
from autograd.grading import check_engine, check_network
from autograd.worksheet import Worksheet, worksheet

CHECKS: dict[str, Callable[..., None]] = {}
SHAPE_ERROR = re.compile("matmul|broadcast|not aligned")  # in NumPy's messages


@dataclass(frozen=True, repr=False)
class Verdict:
    right: bool
    message: str
    report: Any = None  # with pictures, for a notebook

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str | None:
        return None if self.report is None else self.report._repr_html_()


class Wrong(Exception):
    """Carries the hint, and perhaps a report."""


class Unanswered(Exception):
    pass


def check(number: str, answer: Any, *context: Any) -> Verdict:
    """Try an answer to the exercise with that number."""
    if str(number) not in CHECKS:
        raise ValueError(f"unknown exercise {str(number)!r}: choose from {', '.join(map(repr, CHECKS))}")
    test = CHECKS[str(number)]
    try:
        test(given(answer), *context)
    except Unanswered:
        return Verdict(
            False, f"{number}: not answered yet" + (" (the function returns nothing)." if callable(answer) else ".")
        )
    except Exception as error:
        hint, *report = error.args if isinstance(error, Wrong) else [_explained(error, answer)]
        if ignored := _ignored_arguments(answer):
            hint = f"your function never uses its argument `{ignored[0]}`."
        return Verdict(False, f"✗ {number}: {hint}", *report)
    return Verdict(True, f"✓ {number}: right.")


def _explained(error: Exception, answer: Any) -> str:
    if not callable(answer) and "not callable" in str(error):
        return "give the function itself, with no brackets after its name."
    if isinstance(error, AttributeError) and error.name == "zero_grad":
        return "zero_grad() belongs to a model. For a single Value w, write w.grad = 0."
    if isinstance(error, AttributeError) and isinstance(error.obj, float | int) and hasattr(Value(0), error.name or ""):
        return f"a plain number has no .{error.name}. Make a Value of it first."
    if isinstance(error, ValueError) and SHAPE_ERROR.search(str(error)):
        return "two arrays' shapes do not fit. Print each .shape. A weight matrix has one row for each neuron."
    return f"trying your answer raised {type(error).__name__}: {error}"


def _ignored_arguments(answer: Any) -> list[str]:
    if (code := getattr(answer, "__code__", None)) is None:
        return []
    reads = [step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname]
    used = {name for read in reads for name in (read if isinstance(read, tuple) else [read])} | set(code.co_cellvars)
    return [name for name in code.co_varnames[: code.co_argcount] if name not in used]


def exercise(number: str) -> Callable[[Callable[..., None]], None]:
    return lambda test: CHECKS.update({number: test})


def given(answer: Any) -> Any:
    if answer is None or answer is ...:
        raise Unanswered
    return answer


def require(condition: Any, hint: str) -> None:
    if not condition:
        raise Wrong(hint)


def same(got: Any, right: Any, hint: str, *slips: tuple[Any, str], within: float = 1e-6) -> None:
    """Compare numbers or arrays. `slips` pairs the results of known mistakes with their own hints."""
    require(not isinstance(given(got), Value), "that is a Value. Give its plain number, from .data or .grad.")
    require(not callable(got), "that is a function, and this needs its result.")
    several = isinstance(got, list | tuple) and any(isinstance(x, Value) for x in got)
    require(not several, "those are Values. Give their plain numbers, from .data or .grad.")
    require(not isinstance(got, str), "give a number, without quotes.")
    require(np.shape(got) == np.shape(right), f"expected {_shape(right)}, and got {_shape(got)}.")
    margin = 1e-8 * min(1, np.abs(right).max() or 1)  # for rounding near 0; smaller if the whole answer is tiny
    if not np.allclose(got, right, within, margin):
        raise Wrong(next((why for wrong, why in slips if np.allclose(got, wrong, within, margin)), hint))


def marked(working: Any, sheet: Worksheet) -> None:
    """Mark a dict of answers by name. The worksheet finds the slips."""
    require(isinstance(working, dict), "give the whole dict, with a number in place of each None.")
    if all(answer is None for answer in working.values()):
        raise Unanswered
    if not (marks := sheet.check(working)):
        raise Wrong(str(marks), marks)


def _shape(x: Any) -> str:
    return f"an array of shape {np.shape(x)}" if np.ndim(x) else "one number"


def _arrays(*shapes: Any) -> list[Any]:
    rng = np.random.default_rng(0)
    return [rng.normal(size=shape) for shape in shapes]


@exercise("1.1")
def _(working: Any) -> None:
    x = Value(2)
    p = 3 * x
    u = p - 1
    y = u**2
    marked(working, worksheet(y))


@exercise("1.2")
def _(slope: Any) -> None:
    for f, x, h in [(math.exp, 1.0, 0.5), (math.sin, -2.0, 0.1)]:
        right = (f(x + h) - f(x - h)) / (2 * h)
        slips = (2 * right, "how far apart are your two points?"), ((f(x + h) - f(x)) / h, "that nudges one way only.")
        same(slope(f, x, h), right, "check which two points you use, and the brackets in your division.", *slips)


@exercise("1.3")
def _(slopes: Any) -> None:
    for a, b in [(0.5, 0.25), (-2.0, 1.0)]:
        bend = a / math.cosh(a + b) ** 2
        slips = (
            ((0, 0), "the gradients are still 0. Did you call backward()?"),
            ((a, b), "those are .data, not slopes."),
            ((bend, math.tanh(a + b) + bend), "the pair is the wrong way round."),
            *[
                ((half, bend), "use the same Value in both places where a appears.")
                for half in (bend, math.tanh(a + b))
            ],
        )
        same(slopes(a, b), (math.tanh(a + b) + bend, bend), "check your formula for y, and its brackets.", *slips)


@exercise("2.1")
def _(divide: Any, Node: Any) -> None:
    u, v = Node(3), Node(4)
    try:
        node = given(divide(u, v))
    except TypeError as error:
        require("for ^" not in str(error), "in Python, a power is written with **, and not with ^.")
        require("unsupported operand" not in str(error), "u and v are Nodes. Their numbers are u.number and v.number.")
        raise
    require(hasattr(node, "edges"), "that is not a Node. Return Node(the number, its edges), as `times` does.")
    is_pairs = isinstance(node.edges, list | tuple) and all(
        isinstance(e, list | tuple) and len(e) == 2 for e in node.edges
    )
    require(is_pairs and all(isinstance(x, Node) for x, _ in node.edges), "each edge is a pair: (a Node, a slope).")
    same(node.number, 0.75, "the node's own number is not u divided by v.")
    local = dict(node.edges)
    require(set(local) == {u, v}, "it needs two edges: (u, a slope) and (v, a slope).")
    same(local[u], 0.25, "the edge from u is wrong. Think of v as a constant.")
    same(
        local[v],
        -3 / 16,
        "the edge from v is wrong. Write u / v as u times a power of v.",
        (3 / 16, "check the sign for v. For positive u and v, does u / v grow or shrink when v grows?"),
    )


@exercise("2.2")
def _(working: Any) -> None:
    x = Value(3)
    h = x * x
    p = h * h
    y = p + h
    marked(working, worksheet(y))


@exercise("2.3")
def _(descend: Any) -> None:
    slips = (-1, "that goes uphill. Subtract the gradient."), (0, "w has not moved. Did you call backward()?")
    same(descend(0.0, 1), 1, "even one step is off. Check its size, and how many you take.", *slips)
    same(descend(1.0, 1), 1.8, "it is right from 0, but not from 1. Does w begin at `start`?")
    require(
        not np.allclose(descend(1.0, 4), 1.8), "it takes one step, whatever `steps` is. Is the return inside the loop?"
    )
    same(
        descend(1.0, 4),
        5 - 4 * 0.8**4,
        "one step is right, but several are not. Is a gradient or a graph left over from the step before?",
    )


@exercise("2.4")
def _(engine: Any) -> None:
    require(isinstance(engine, type), "give the class itself.")
    with suppress(TypeError, AttributeError):  # the report will say more
        given(engine(2.0) * engine(3.0))
    if not (report := check_engine(engine, require=["+", "*", "tanh"])):
        raise Wrong(str(report), report)


@exercise("3.1")
def _(objective: Any) -> None:
    w, X, y = _arrays(3, (5, 3), 5)
    risk, size = np.mean((X @ w + 2 - y) ** 2), w @ w
    same(
        objective(w, 2.0, X, y, 0.0),
        risk,
        "it is off even with no penalty.",
        (5 * risk, "the risk is a mean, not a sum."),
    )
    slip = risk + 0.5 * (size + 4), "the bias is not penalised."
    same(objective(w, 2.0, X, y, 0.5), risk + 0.5 * size, "the risk is right, but the penalty is not.", slip)


@exercise("3.2")
def _(w: Any) -> None:
    slips = (
        ((4, -1), "that step makes the mistake worse."),
        ((1, -2), "work out the margin: is this example classified rightly?"),
    )
    same(w, (-2, -3), "find the slope of -y·(w·x) in each weight, and step against it.", *slips)


@exercise("4.1")
def _(count: Any) -> None:
    same(
        count,
        67,
        "count each layer's matrix, and then its biases.",
        (56, "those are only the weights."),
        (71, "inputs have no bias."),
    )


@exercise("4.2")
def _(forward: Any) -> None:
    for sizes in ([5, 6], [4, 5, 6]):
        model = nn.MLP(3, sizes, seed=0)
        model.biases = _arrays(*sizes)
        x = np.array([1.0, -2.0, 0.5])
        right = model.predict([x])[0]
        slip = np.maximum(right, 0), "your outputs are never negative. Which layers have a ReLU?"
        same(
            forward(model.weights, model.biases, x),
            right,
            "each layer needs its matrix, its bias and its activation.",
            slip,
        )


@exercise("4.3")
def _(model: Any) -> None:
    require(
        isinstance(model, nn.MLP) and [W.shape for W in model.weights] == [(2, 1), (1, 2)], "give the 1-2-1 MLP itself."
    )
    same(
        model.predict([0, 0.5, 30]),
        [0, 0.5, 30],
        "it is wrong for positive x. Let one hidden neuron look after that side.",
    )
    same(model.predict([-0.5, -30]), [0.5, 30], "positive x is right. Which neuron is on when x is negative?")


@exercise("4.4")
def _(network: Any) -> None:
    require(isinstance(network, type), "give the class itself.")
    model = network(3, [4, 2])
    given(model([1.0, -2.0, 0.5]))
    require(model.parameters() is not None, "parameters() returns nothing yet.")
    if not (report := check_network(network)):
        raise Wrong(str(report), report)


@exercise("5.1")
def _(slope: Any) -> None:
    same(
        slope,
        1,
        "weigh each earlier slope by its own weight, and add.",
        (2, "that is the slope of z. You must still multiply by g′(z)."),
    )


@exercise("5.2")
def _(layer_backward: Any) -> None:
    W, a, g_prime, d = _arrays((2, 3), 3, 2, 2)
    try:
        result = given(layer_backward(W, a, g_prime, d))
    except ValueError as error:
        hint = "two arrays' shapes do not fit. δ has one number for each neuron, and W one row for each neuron. "
        require(not SHAPE_ERROR.search(str(error)), hint + "Check where you need *, np.outer and W.T.")
        raise
    require(isinstance(result, list | tuple) and len(result) == 3, "return three things, with commas between them.")
    dW, db, da = result
    delta = d * g_prime
    same(db, delta, "dL/db is wrong. Start from δ.", (d, "the gradient must pass through the activation first."))
    require(np.shape(dW) != W.T.shape, "dL/dW must have W's shape, and yours is transposed. Check np.outer's order.")
    same(dW, np.outer(delta, a), "dL/dW is wrong. Entry (j, l) pairs neuron j with input l.")
    slip = W.T @ d, "the layer before gets its gradient from δ, and not from d."
    same(da, W.T @ delta, "the gradient for the layer before is wrong. Each input gets a term from every neuron.", slip)


@exercise("6.1")
def _(step: Any) -> None:
    xs, ys = _arrays(5, 5)
    yours, ours = (nn.MLP(1, [3, 1], "tanh", seed=0) for _ in range(2))
    for hint in [
        "the step is the wrong size. It is lr times the gradient of the mean loss.",
        "the first step is right, but not the second. What is left over?",
    ]:
        start = ours.parameter_vector
        before = nn.fit(ours, xs, ys, optimizer=nn.SGD(ours.parameters(), 0.3), epochs=1).loss[0]
        same(step(yours, xs, ys, 0.3), before, "return the mean square loss, from before the step.")
        slips = (
            (start, "the weights did not move. Zero the gradients, then call backward(), and then change each p.data."),
            (2 * start - ours.parameter_vector, "that step goes uphill. Subtract the gradient."),
        )
        same(yours.parameter_vector, ours.parameter_vector, hint, *slips)


@exercise("6.2")
def _(working: Any) -> None:
    neuron = nn.Neuron(1, "sigmoid", init="zeros")
    neuron.parameter_vector = [0.6, -0.5]
    marked(working, nn.worksheet(neuron, [-1.5], target=1, loss="cross_entropy"))


@exercise("6.3")
def _(limit: Any) -> None:
    slip = 0.125, "that rate lands on the minimum in one step. A little overshoot still shrinks w."
    same(limit, 0.25, "write the new w as a factor times the old one. When is that factor below -1?", slip)


@exercise("7.1")
def _(slope: Any) -> None:
    slips = (4.0**-6, "each link has a weight too."), (2.0**-5, "count the links again.")
    same(slope, 2.0**-6, "find what one neuron does to a nudge, then chain them.", *slips, within=0.03)


@exercise("7.2")
def _(pair: Any) -> None:
    require(np.shape(pair) == (2,), "give two numbers, as (u, v).")
    at_u, at_v, between = ((max(0, w) - 1) ** 2 for w in (*pair, sum(pair) / 2))
    ends = (at_u + at_v) / 2
    require(
        between > ends,
        f"R is {between:.3g} at the midpoint, and the ends average {ends:.3g}. Sketch R: where does it bend down?",
    )


@exercise("7.3")
def _(count_dead: Any) -> None:
    features = np.array([[0, 1.5, 0, 0, 2], [0, 0, 0, 0.2, 1], [0, 0, 0, 0, 3]])
    slips = (
        (4, "a neuron that is off for only some examples is alive."),
        (0, "neurons are columns, and a ReLU's output is never negative."),
        (3, "those are the living."),
    )
    same(count_dead(features), 2, "a dead neuron gives 0 for every example.", *slips)
    same(count_dead(np.ones((2, 3))), 0, "you count dead neurons in a layer that has none.")


@exercise("8.1")
def _(feature: Any) -> None:
    alike, unlike = ([given(feature(x1, sign * x1)) for x1 in (-1, 1)] for sign in (1, -1))
    apart = min(alike) > max(unlike) or max(alike) < min(unlike)
    require(apart, f"class 1 gets {alike} and the other {unlike}. No threshold parts those.")


@exercise("8.2")
def _(model: Any, X: Any, y: Any) -> None:
    require(isinstance(model, nn.MLP), "give the trained MLP itself.")
    require(
        len(model.layers) == 2 and model.layers[0].nout <= 4, "it must have one hidden layer, of at most four neurons."
    )
    require(model.layers[0].neurons[0].activation == "relu", "its hidden neurons must be ReLUs.")
    require(model.layers[1].neurons[0].activation == "sigmoid", 'its output must be a sigmoid: pass output="sigmoid".')
    score = nn.accuracy(model, X, y, "cross_entropy")
    require(
        score >= 0.95,
        f"it gets {score:.0%} right. Has it trained long enough? Has a neuron died? Try another seed.",
    )


@exercise("9.1")
def _(hypot: Any) -> None:
    require(isinstance(hypot, Op), "give an Op.")
    for point in [(3, 4), (-1.5, 0.5)]:
        same(hypot(*point), math.hypot(*point), f"its value is wrong at {point}.")
        for name, row in zip("ab", gradcheck(hypot, point).rows):
            require(row.verdict == "ok", f"the partial for {name} disagrees with nudging at {point}.")
    a, b = Value(3), Value(4)
    try:
        grad(hypot(a, b), [a, b], create_graph=True)
    except TypeError:
        raise Wrong(
            "the numbers are right, but a partial must also run on Values. Use `out`, and not math.sqrt."
        ) from None


@exercise("9.2")
def _(derivative: Any) -> None:
    same(derivative(lambda x: x * x, 3.0, 1), 6, "even the first derivative is wrong.", (9, "that is f's value."))
    for n in (1, 2, 3):
        same(
            derivative(lambda x: x**5, 2.0, n),
            math.perm(5, n) * 2.0 ** (5 - n),
            f"it is wrong for n = {n}. Differentiate the last result, not f.",
        )


@exercise("10.1")
def _(loss: Any) -> None:
    slips = (
        (-math.log(4), "the loss is minus the log."),
        (2, "that is in base 2. Our log is the natural one."),
        (math.log10(4), "that is in base 10. Our log is the natural one."),
    )
    same(loss, math.log(4), "the section on bigrams says what one letter costs.", *slips, within=0.01)


@exercise("10.2")
def _(followers: Any) -> None:
    words = ["banana", "nab"]
    shares = given(followers(words, "a"))
    require(isinstance(shares, dict), "return a dict, from letters to shares.")
    require("." in shares, "a word can end after this letter too. Put a full stop at each end of a word.")
    require(shares.keys() == {"n", "b", "."}, "list just the letters that come straight after it.")
    slip = [2, 1, 1], "those are counts. Divide each by their total."
    same([shares[letter] for letter in "nb."], [0.5, 0.25, 0.25], "count every time that the letter comes up.", slip)
    require(followers(words, ".") == {"b": 0.5, "n": 0.5}, 'after "." comes the first letter of each word.')


@exercise("10.3")
def _(gathered: Any) -> None:
    slips = (8, "attention mixes the values. It does not pick one."), (8 * math.log(3), "apply the softmax first.")
    same(gathered, 7, "turn the scores into shares that add up to 1, and mix the values.", *slips, within=0.01)


@exercise("10.4")
def _(word_probability: Any, model: Any) -> None:
    for word in ["list", "at"]:
        letters = [".abcdefghijklmnopqrstuvwxyz".index(letter) for letter in f".{word}."]
        powers = np.exp([score.data for score in model(letters[:-1])]).reshape(-1, 27)
        table = powers / powers.sum(axis=1, keepdims=True)
        places = range(len(table))
        each = table[places, letters[1:]]
        slips = (
            (each[:-1].prod(), "the word must also end. Include the probability of the last full stop."),
            (table[places, letters[:-1]].prod(), "a place's scores are for the next letter, not for its own."),
            (each.sum(), "every letter must come up, so multiply the probabilities."),
            (each[-1], "that is only the last place's probability."),
        )
        hint = "take 27 scores for each place, apply the softmax, and pick the letter that comes next."
        same(word_probability(model, word), each.prod(), hint, *slips)
