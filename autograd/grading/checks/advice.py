"""What to tell a student about each mistake in an engine, and about differences that do not lower the score."""

from __future__ import annotations

import math
from collections.abc import Iterator

from autograd.grading.checks.cases import Case, Engine, agree, reference, run

ADVICE = {
    "missing operation": "The class has no {method}.",
    "missing reflected method": "With a plain number on the left, Python calls {called}, and the class has none.",
    "plain number": "{method} must accept a plain number too. Wrap it in a node first.",
    "misspelt method": "The class has {written}, which is never called. Rename it {called}.",
    "raises": "The error was raised by {place}.",
    "no result": "{method} gives None. It must end with `return`, and the new node.",
    "no backward": "The class has no backward(), so no gradient can be checked.",
    "backward misnamed": (
        "The sweep is called {sweep}(), and it was graded under that name. To give it the usual name too, add this "
        "line to the class, below that method: backward = {sweep}"
    ),
    "sweep does nothing": (
        "No gradient reaches any input, whatever the operation. {sweep}() must visit the nodes from the output "
        "backwards, and pass each node's gradient to its inputs. For that, each result must remember its inputs and "
        "its local rule or slopes."
    ),
    "rule called": (
        "The result of {operation} has None for its local rule. A line such as `out._backward = _backward()` runs the "
        "rule at once, and stores None. Store the function itself, without the brackets. Check every operation."
    ),
    "equal nodes": (
        "Because of __eq__ or __hash__, a set cannot keep nodes apart. Two nodes with the same .data are still two "
        "nodes. Remove those methods (for a dataclass, pass eq=False), or keep id(node) in the set."
    ),
    "wrong value": "The forward computation of {operation} is wrong.",
    "operands swapped": "{called}(self, other) must compute other {operation} self, and not self {operation} other.",
    "not seeded": "The output has no gradient: backward() must set self.grad = 1 before it visits the nodes.",
    "gradient not zero": "A new node's .grad must start at 0.",
    "graph cut": (
        "The gradient stops at {operation}. Its result must list all of its inputs as children, and the local rule "
        "must be attached to that result."
    ),
    "exponent": "An exponent that is a node gets no gradient. Give it one, or refuse such an exponent.",
    "no gradient": "No gradient reaches the inputs of {operation}. Does its result remember them, and its local rule?",
    "swapped local rule": "The local rule of {operation} is swapped: each input gets the other's derivative.",
    "wrong local rule": "The local rule of {operation} is wrong.",
    "order reversed": (
        "The order is reversed, or the sweep stops after one node. It must start at the output and end at the leaves: "
        "go through the topological order backwards."
    ),
    "arriving gradient": (
        "In {operation}, the arriving gradient is not multiplied in: each share is local * out.grad. Check every rule."
    ),
    "overwritten": (
        "backward(), or the rule of {operation}, uses = for +=. A node used twice must add up its shares. Check every "
        "rule."
    ),
    "visited twice": (
        "A node is visited twice, and passes its gradient on each time. Either there is no topological order, only "
        "recursion, or the order lists a node more than once because it has no visited set."
    ),
    "no topological order": (
        "A node passes its gradient on before all of it has arrived. The sweep needs a topological order, in which a "
        "node is added only after its inputs."
    ),
}
# These spoil the gradients of every operation.
SWEEP_MISTAKES = {"no backward", "sweep does nothing", "gradient not zero", "order reversed"}
# These spoil the gradients wherever a computed node is used twice.
SHARING_MISTAKES = {"visited twice", "no topological order"}
# These are usually made in every operation, and are reported for the first only.
REPEATED_MISTAKES = {"overwritten", "arriving gradient", "rule called", "equal nodes"}
# Inputs at which the textbook formula overflows though the result is small, and what to do about it.
_LARGE_INPUTS = {
    "tanh": (400.0, "math.tanh does not."),
    "sigmoid": (800.0, "Choose the formula by the sign of x, so that exp is only given a negative number."),
    "softplus": (800.0, "max(x, 0) + log(1 + exp(-|x|)) does not."),
}


def on_operations(engine: Engine, right_operations: list[str]) -> Iterator[str]:
    if "**" in right_operations and run(Case("y = a ** b", "alone", "**"), engine).value is None:
        yield "y = a ** b is not supported, and need not be."
    for name, (size, advice) in _LARGE_INPUTS.items():
        if name not in right_operations:
            continue
        for x in (size, -size):
            theirs = run(Case(f"y = a.{name}()", "alone", name, a=x), engine)
            numbers = [theirs.value or 0.0, *theirs.grads.values()]
            if isinstance(theirs.error, OverflowError) or not all(map(math.isfinite, numbers)):
                yield f"{name}({x:g}) overflows, which can stop a training run. {advice}"
                break


def on_sweep(engine: Engine, sign: str) -> Iterator[str]:
    """`sign` is + or *, whichever the engine has."""
    twice = Case(f"y = (a {sign} b) {sign} c", "scaled", sign)
    theirs, ours = run(twice, engine, passes=2).grads.get("a.grad"), reference(twice, passes=2).grads["a.grad"]
    if theirs is not None and not agree(theirs, ours):
        yield (
            f"After y.backward() twice on {twice.code}, a.grad is {theirs:g}. Ours is {ours:g}: only leaves add up "
            "over calls."
        )
    deep = Case(f"y = a\nfor _ in range(3000): y = y {sign} type(a)(1.0)", "shared", sign)
    if isinstance(run(deep, engine).error, RecursionError):
        yield "A chain of 3,000 operations reaches Python's recursion limit. A loop with a list of its own would not."
