"""Read each graph that training builds, and refuse one on which it would run but leave a weight behind."""

from __future__ import annotations

import gc
from collections.abc import Sequence

from autograd.batching.plain.survey import Survey
from autograd.engine import Value, divide, exp, sigmoid, topological_order
from autograd.functions import total_op
from autograd.support import seal
from nn.modules import Neuron
from nn.support.module import Module, everything_in
from nn.training.criterion import Mismatch


class Audit:
    def __init__(self, model: Module, parameters: Sequence[Value]) -> None:
        held = everything_in(model)
        self.known = {*held.leaves, *parameters}  # one of these that the optimizer lacks is frozen on purpose
        self.older: set[Value] = set()  # Values that were there before training was
        self.carried: set[Value] = set()  # nodes from before the last step
        self.latest: list[Value] = []
        self.has_searched = self.reaches_a_parameter = self.has_loss = False
        for part in held.modules:
            if isinstance(part, Neuron) and not all(issubclass(kind, Value) for kind in {*map(type, part.w)}):
                raise Mismatch("a neuron has a plain number for a weight. Set one with neuron.w[i].data = ...")

    def begin(self, parameters: Sequence[Value], survey: Survey) -> None:
        self.trained = set(parameters)
        self.known |= self.trained
        self.older |= survey.values - self.known
        if not survey.is_complete and not self.has_searched:  # the code could get at any Value there is
            self.older |= {x for x in gc.get_objects() if issubclass(type(x), Value)} - self.known
            self.has_searched = True

    def step_taken(self) -> None:
        self.carried, self.latest = {node for node in self.latest if node.op}, []

    def check(self, outputs: Sequence[Value], loss: Value, wants_scores: bool) -> None:
        if wants_scores and any(map(_is_probability, outputs)):
            raise Mismatch(
                "softmax_cross_entropy takes raw scores and applies the softmax itself. On probabilities it can "
                "hardly learn: give the model a linear output"
            )
        seen = set(self.known)
        in_model = [node for output in outputs if output not in seen for node in topological_order(output, seen)]
        self.latest = in_model + (topological_order(loss, seen) if loss not in seen else [])
        stale = [node for node in self.latest if node.op and (node in self.older or node in self.carried)]
        # The loss may read any Value, such as another model's. One that the model reads is a weight of it.
        strays = [
            x for x in in_model if not x.op and (x.role == "parameter" or (x.role == "input" and x in self.older))
        ]
        if stale and (strays or any(not self.trained.isdisjoint(node.inputs) for node in stale)):
            raise Mismatch(
                f"{_named(stale[-1], 'a Value')} was computed earlier and kept, so it would not follow the weights as "
                "they change. Compute it inside forward or the loss. To keep just its number, use .data; to train it, "
                "make it a leaf with .detach()"
            )
        if strays:
            raise Mismatch(
                f"the model uses {_named(strays[0], 'a Value')} that is not among the parameters it had when training "
                "began, so it would never be trained. Store it, or its layer, as an attribute of the Module in "
                "__init__: not in a plain object, a closure, a global or a class attribute. To freeze it, leave it out "
                "of the optimizer; for a fixed number, use a float"
            )
        if not self.reaches_a_parameter:
            self.reaches_a_parameter = loss in self.trained or any(
                not self.trained.isdisjoint(node.inputs) for node in topological_order(loss, set(self.known))
            )
            self.has_loss = self.has_loss or seal.is_on() or loss.data != 0

    def check_epoch(self) -> None:
        if self.has_loss and not self.reaches_a_parameter:
            raise Mismatch("the loss depends on no parameter. Reading .data cuts the graph: compute with the Values")


def _is_probability(output: Value) -> bool:
    return output.op is sigmoid or (output.op is divide and [x.op for x in output.inputs] == [exp, total_op])


def _named(node: Value, otherwise: str) -> str:
    return f"{otherwise} ({node.label})" if node.label else otherwise
