"""`check_network`: test a student's MLP, and through it their Layer and Neuron."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from autograd._core import arguments
from autograd._display.names import printable
from autograd.drawing.other_nodes import is_node
from autograd.grading.checks import design, scoring
from autograd.grading.checks.engine import check_engine
from autograd.grading.checks.network_probe import Probe
from autograd.grading.checks.report import Failure, NetworkReport
from autograd.grading.checks.running import STUDENT_ERRORS, error_place, error_text, quietly

X = [0.3, 0.7, 0.45]  # with positive weights too, every ReLU is open, and no tanh is flat
SIZES = [4, 3, 2]
WEIGHTS = sum(nin * nout for nin, nout in pairwise([len(X), *SIZES]))
BIASES = sum(SIZES)

ADVICE = {
    "raises": "It raised an error.{}",
    "wrong outputs": "The network must give one node for each neuron of its last layer.",
    "wrong sum": "A neuron must multiply each input by its own weight, add those products, and add the bias once.",
    "graph cut": "The gradient does not reach {} rightly. Does the forward pass use .data, or make a new leaf?",
    "shared weight": (
        "{} holds the same object more than once. [Value(...)] * n, or [Neuron(...)] * n, repeats one object. Make a "
        "new one each time: [Value(...) for _ in range(n)]."
    ),
    "missing bias": "Each neuron needs a bias that is a node, and must add it to its sum.{}",
    "wrong size": "Each layer needs its own neurons, each with a bias and one weight for each of its inputs.",
    "unused weight": "{} has no effect on the output. Does each layer get the whole output of the layer before?",
    "same start": "The weights start equal, so the neurons of a layer will all learn the same. Start them at random.",
    "no non-linearity": (
        "The hidden layers are linear, so the network can do no more than one layer can. Each hidden neuron must "
        "return tanh or ReLU of its sum."
    ),
    "no parameters": "The class has no parameters().{}",
    "no return": "parameters() gives None. Does it lack a return?",
    "not a node": "parameters() must give one flat list of nodes, and it has a {}. Use extend or +, and not append.",
    "parameter left out": "parameters() leaves out {}, so training never changes it.",
    "parameter repeated": "parameters() lists {} more than once, so each training step moves it more than once.",
    "not zeroed": "zero_grad() leaves the gradient of {} as it was, so it adds up from one step to the next.",
}


def check_network(network: Any, *, weights: Mapping[str, float] | None = None) -> NetworkReport:
    """Test a class in micrograd's shape: `MLP(3, [4, 2])` is called on a list of numbers, and has `parameters()`.

    `weights` says how much each skill counts: "forward", "weights", "non-linearity", "parameters" and "zero_grad".

    >>> import nn
    >>> check_network(nn.MLP).score
    1.0
    """
    if not isinstance(network, type):
        raise TypeError(f"pass the class itself, as in check_network(MLP), got {type(network).__name__}")
    weights = arguments.weights(weights, scoring.NETWORK_WEIGHTS)
    grader = _Grader(network)
    with quietly(grader.remarks):
        if wanted := _what_is_wanted(network):
            return NetworkReport.unchecked(network.__name__, "other signature", wanted)
        grader.check_everything()
    skills = {skill: float(bool(results) and all(results)) for skill, results in grader.checks.items()}
    results = [passed for group in grader.checks.values() for passed in group]
    return NetworkReport.of(network.__name__, skills, results, weights, grader.failures, grader.remarks)


def _what_is_wanted(network: type) -> str:
    """If a network has another design, which cannot be checked, the signature that it needs."""

    def count_nodes(*given: Any) -> int | None:
        with suppress(*STUDENT_ERRORS):
            return len(Probe(network, *given).nodes)
        return None

    name, count, nin = network.__name__, WEIGHTS + BIASES, len(X)
    others = [((nin, SIZES[:-1], SIZES[-1]), count), (([nin, *SIZES],), count), ((nin, *SIZES), count), ((3, 4, 2), 26)]
    is_other = count_nodes(nin, SIZES) != count and any(count_nodes(*given) == right for given, right in others)
    if is_other or not arguments.accepts(network, 2):
        return f"{name}(3, [4, 2]) must make a network of 3 inputs, with layers of 4 and 2 neurons."
    if "__call__" not in dir(network) and "forward" in dir(network):
        return "The network must be called as model(x). Add this line to it, below that method: __call__ = forward"
    return ""


class _Mistake(Exception):
    """Raised by a check that fails. `detail` goes into the advice."""

    def __init__(self, name: str, quantity: str, expected: float, got: float | str, detail: str = "") -> None:
        self.name, self.quantity, self.expected, self.got, self.detail = name, quantity, expected, got, detail


class _Grader:
    probe: Probe

    def __init__(self, network: type) -> None:
        self.network, self.rng = network, random.Random(0)
        self.checks: dict[str, list[bool]] = {skill: [] for skill in scoring.NETWORK_WEIGHTS}
        self.failures: list[Failure] = []
        self.remarks: list[str] = []
        self.expression = ""  # the code that made the network under test

    def check_everything(self) -> None:
        if not self._passes("weights", self._can_be_made):
            return
        self._passes("weights", self._has_enough_nodes)
        self._passes("weights", self._starts_at_random)
        self._passes("parameters", self._lists_its_parameters)
        if hasattr(self.network, "zero_grad"):
            self._passes("zero_grad", self._zeroes_every_gradient)
        else:
            del self.checks["zero_grad"]
            self.remarks.append("There is no zero_grad(), so a training loop must set each .grad to 0 itself.")
        if not self._passes("forward", self._gives_its_outputs):
            return
        if not self.probe.takes_numbers:
            self.remarks.append("The inputs must be nodes: a list of plain numbers raises an error.")
        self._passes("weights", self._uses_every_node)
        self._passes("forward", self._gradients_arrive)
        if all(self.checks["weights"]):  # if not, the sum is wrong for a reason that is already listed
            self._passes("forward", self._sums_rightly)
        self._passes("non-linearity", self._is_not_linear)

    def _passes(self, skill: str, check: Callable[[], None]) -> bool:
        try:
            check()
        except _Mistake as error:
            mistake = error
        except STUDENT_ERRORS as error:
            mistake = _Mistake("raises", "errors", 0, error_text(error), error_place(error))
        else:
            self.checks[skill].append(True)
            return True
        self.checks[skill].append(False)
        advice = ADVICE[mistake.name].format(printable(mistake.detail))
        if all(advice != earlier.advice for earlier in self.failures):
            numbers = mistake.quantity, mistake.expected, mistake.got
            self.failures.append(Failure(self.expression, {}, *numbers, skill, mistake.name, advice))
        return False

    def _make(self, nin: int, sizes: list[int]) -> Probe:
        self.expression = printable(f"model = {self.network.__name__}({nin}, {sizes})")
        return Probe(self.network, nin, sizes)

    def _path(self, node: Any) -> str:
        return self.probe.paths[id(node)]

    def _can_be_made(self) -> None:
        self.probe = self._make(len(X), SIZES)

    def _has_enough_nodes(self) -> None:
        count = len(self.probe.nodes)
        numbers = "different weights and biases", WEIGHTS + BIASES, count
        if count < WEIGHTS + BIASES and self.probe.repeats:
            raise _Mistake("shared weight", *numbers, self.probe.repeats[0])
        if count == WEIGHTS:
            raise _Mistake("missing bias", *numbers)
        if count != WEIGHTS + BIASES:
            raise _Mistake("wrong size", *numbers)

    def _starts_at_random(self) -> None:
        different = len({float(node.data) for node in self.probe.nodes})
        if different <= 2 < len(self.probe.nodes):  # one number for the weights, and perhaps another for the biases
            raise _Mistake("same start", "different starting weights", WEIGHTS, different)

    def _lists_its_parameters(self) -> None:
        nodes, quantity = self.probe.nodes, "len(model.parameters())"
        if not hasattr(self.probe.model, "parameters"):
            others = [name for name in design.methods_of(self.network) if "param" in name.lower()]
            alias = f" Add this line to it, below that method: parameters = {others[0]}" if others else ""
            raise _Mistake("no parameters", quantity, len(nodes), "AttributeError", alias)
        if (given := self.probe.model.parameters()) is None:
            raise _Mistake("no return", quantity, len(nodes), "None")
        listed = list(given)
        numbers = quantity, len(nodes), len(listed)
        for item in listed:
            if not is_node(item):
                raise _Mistake("not a node", *numbers, type(item).__name__)
        ids = [id(item) for item in listed]
        for node in nodes:
            if id(node) not in ids:
                raise _Mistake("parameter left out", *numbers, self._path(node))
            if ids.count(id(node)) > 1 and all(x.mistake != "shared weight" for x in self.failures):
                raise _Mistake("parameter repeated", *numbers, self._path(node))

    def _zeroes_every_gradient(self) -> None:
        nodes = self.probe.nodes
        if any(failure.mistake == "parameter left out" for failure in self.failures):
            listed = {id(node) for node in self.probe.model.parameters()}
            nodes = [node for node in nodes if id(node) in listed]  # the rest have lost their marks already
        for node in nodes:
            node.grad = 1.0
        self.probe.model.zero_grad()
        missed = [node for node in nodes if node.grad]
        if missed:
            raise _Mistake(
                "not zeroed", "gradients left after model.zero_grad()", 0, len(missed), self._path(missed[0])
            )

    def _gives_its_outputs(self) -> None:
        self.probe.randomise(self.rng, 0.1, 0.4)
        outputs = self.probe.outputs(X)
        if len(outputs) != SIZES[-1] or not all(map(is_node, outputs)):
            raise _Mistake("wrong outputs", f"nodes in model({X})", SIZES[-1], sum(map(is_node, outputs)))

    def _uses_every_node(self) -> None:
        unused = [self._path(node) for node in self.probe.nodes if not self.probe.slopes(node, X).any()]
        numbers = "weights and biases with no effect", 0, len(unused)
        if unused and all(re.search(r"\._?(b|bias|biases)(\[\d+\])*$", path) for path in unused):
            raise _Mistake("missing bias", *numbers, f" {unused[0]} has no effect on the output.")
        if unused:
            raise _Mistake("unused weight", *numbers, unused[0])

    def _gradients_arrive(self) -> None:
        """A wrong gradient is the network's fault only if its engine is right."""
        output = self.probe.outputs(X)[0]
        try:
            for node in self.probe.nodes:
                node.grad = 0.0
            output.backward()
            for node in self.probe.nodes:
                slope, grad = float(self.probe.slopes(node, X)[0]), float(node.grad or 0)
                if not math.isclose(grad, slope, rel_tol=1e-2, abs_tol=1e-6):
                    raise _Mistake("graph cut", f"{self._path(node)}.grad", slope, grad, self._path(node))
        except STUDENT_ERRORS:
            skills = check_engine(type(output)).skills
            if hasattr(output, "backward") and all(skills.get(x) == 1 for x in ("local rules", "adding up", "order")):
                raise
            self.remarks.append(
                "The network's gradients were not checked, because its engine has a mistake or another design."
            )

    def _sums_rightly(self) -> None:
        """Whatever the activation, a neuron's slopes in its weights and its bias are in proportion to x and 1."""
        neuron = self._make(len(X), [1])
        neuron.randomise(self.rng, 0.1, 0.4)
        slopes = sorted(abs(float(neuron.slopes(node, X)[0])) for node in neuron.nodes)
        if not any(slopes):  # as after a softmax of one number
            return
        for slope, x in zip(slopes, sorted(X)):
            if not math.isclose(slope / slopes[-1], x, rel_tol=1e-2):
                raise _Mistake("wrong sum", "a weight's slope, over the largest slope", x, slope / slopes[-1])

    def _is_not_linear(self) -> None:
        """If the hidden layers are linear, the gradient in x keeps one direction, whatever the last layer does."""
        probe = self._make(2, [6, 2])
        pairs = turns = 0
        for _ in range(12):
            probe.randomise(self.rng, -1, 1)
            u, v = (probe.input_gradient([self.rng.uniform(-2, 2), self.rng.uniform(-2, 2)]) for _ in range(2))
            size = np.linalg.norm(u) * np.linalg.norm(v)
            if size:
                pairs += 1
                # Shared or unused weights can fix the direction too, so then any change in the gradient will do.
                change = abs(u[0] * v[1] - u[1] * v[0]) if all(self.checks["weights"]) else np.sum((u - v) ** 2)
                turns += int(change > 1e-3 * size)
        if turns <= pairs / 4:  # a few may come from nudging across the corner of a last ReLU
            raise _Mistake("no non-linearity", "non-linear hidden layers", 1, 0)
