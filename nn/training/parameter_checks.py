"""Raise if the model or the loss uses a weight that would never be updated."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import filterfalse

from autograd._core import trace_guard
from autograd._graph.nodes import nodes_behind
from autograd.batching.purity.analyser import Analysis
from autograd.engine import Value, divide, exp, sigmoid, topological_order
from autograd.functions import total_op
from nn._model.module import Module, everything_in
from nn.modules import Neuron
from nn.optim import Optimizer
from nn.training.criterion import Mismatch


class ParameterChecks:
    """Checks each graph that training builds, for one model, one loss and one optimizer."""

    def __init__(self, model: Module, loss: object, parameters: Sequence[Value], optimizer: Optimizer) -> None:
        contents = everything_in(model)
        self.loss, self.parameters, self.optimizer = loss, parameters, optimizer
        self.trained = set(optimizer.parameters)
        self.in_model = {*contents.leaves, *parameters}  # one of these that the optimizer lacks is frozen on purpose
        self.known = self.in_model | self.trained
        self.in_loss = set(everything_in(loss).leaves) if isinstance(loss, Module) else set()
        self.in_other_models: set[Value] = set()  # the loss may call one, such as a critic, which stays as it is
        self.existing: set[Value] = set()  # Values that existed before training began
        self.from_last_step: set[Value] = set()  # nodes from before the last step
        self.latest: list[Value] = []
        self.reaches_a_parameter = self.has_nonzero_loss = False
        for part in contents.modules:
            if isinstance(part, Neuron) and not all(issubclass(kind, Value) for kind in {*map(type, part.w)}):
                raise Mismatch("a neuron has a plain number for a weight. Set one with neuron.w[i].data = ...")

    def begin(self, analysis: Analysis) -> None:
        """Check the optimizer, and record which Values exist before training starts."""
        self._check_optimizer(analysis)
        others = analysis.values - self.known
        self.existing = set(nodes_behind(others, set(self.known))) if others else set()
        if self.existing:
            models = [x for x in analysis.reached.values() if isinstance(x, Module) and x is not self.loss]
            self.in_other_models = {leaf for model in models for leaf in everything_in(model).leaves}

    def _check_optimizer(self, analysis: Analysis) -> None:
        """Raise if the optimizer was made before a layer was added or replaced, and so lacks that layer."""
        left_out = list(filterfalse(self.trained.__contains__, self.parameters))
        earlier = self.optimizer.model_parameters
        if not earlier.isdisjoint(self.parameters):
            left_out = [p for p in left_out if p not in earlier]
        elif left_out and self.trained <= self.in_model | analysis.values:  # it holds nothing that left the model
            left_out = []
        if left_out:
            raise Mismatch(
                f"the model has changed since the optimizer was made, so {_named(left_out[0], 'a new parameter')} "
                "would never be trained. Make a new optimizer, such as nn.Adam(model.parameters())"
            )
        self.optimizer.model_parameters = self.in_model

    def step_taken(self) -> None:
        """Record the computed nodes of this step, so that `check` notices if a later step uses one."""
        self.from_last_step, self.latest = {node for node in self.latest if node.op}, []

    def check(self, outputs: Sequence[Value], loss: Value, wants_scores: bool) -> None:
        """Check the graph of one row. `wants_scores` means that the loss needs raw scores, not probabilities."""
        if wants_scores and any(map(_is_probability, outputs)):
            raise Mismatch(
                "softmax_cross_entropy takes raw scores and applies the softmax itself. On probabilities it can "
                "hardly learn: give the model a linear output"
            )
        seen = set(self.known)
        in_model, in_loss = nodes_behind(outputs, seen), nodes_behind([loss], seen)
        self.latest = in_model + in_loss
        stale = [node for node in self.latest if node.op and (node in self.existing or node in self.from_last_step)]
        # An unknown leaf that the model reads is a weight that it does not list. The loss may read such leaves.
        unlisted = [
            x for x in in_model if not x.op and (x.role == "parameter" or (x.role == "input" and x in self.existing))
        ]
        if stale and (unlisted or any(not self.trained.isdisjoint(node.inputs) for node in stale)):
            raise Mismatch(
                f"{_named(stale[-1], 'a Value')} was computed earlier and kept, so it would not be updated when the "
                "weights change. Compute it inside forward or the loss. To keep just its number, use .data. To "
                "train it, make it a leaf with .detach()"
            )
        if unlisted:
            raise Mismatch(
                f"the model uses {_named(unlisted[0], 'a Value')} that is not among the parameters it had when "
                "training began, so it would never be trained. Store it, or its layer, as an attribute of the Module "
                "in __init__, and not in a plain object, a closure, a global or a class attribute. To freeze it, leave "
                "it out of the optimizer. For a fixed number, use a float"
            )
        self._check_loss_parameters(in_loss)
        if not self.reaches_a_parameter:
            self.reaches_a_parameter = loss in self.trained or any(
                not self.trained.isdisjoint(node.inputs) for node in topological_order(loss, set(self.known))
            )
            self.has_nonzero_loss = self.has_nonzero_loss or trace_guard.is_tracing() or loss.data != 0

    def _check_loss_parameters(self, in_loss: Sequence[Value]) -> None:
        for x in in_loss:
            if x in self.in_loss or (x.role == "parameter" and x not in self.in_other_models):
                raise Mismatch(
                    f"the loss uses {_named(x, 'a parameter')} that neither the model nor the optimizer holds, so it "
                    "would never be trained. Store it as an attribute of the model, or give it to the optimizer, as in "
                    "nn.Adam([*model.parameters(), it]). For a fixed number, use a float"
                )

    def check_epoch(self) -> None:
        if self.has_nonzero_loss and not self.reaches_a_parameter:
            raise Mismatch(
                "the loss depends on no parameter. "
                "Reading .data gives a number with no gradient: compute with the Values"
            )


def _is_probability(output: Value) -> bool:
    return output.op is sigmoid or (output.op is divide and [x.op for x in output.inputs] == [exp, total_op])


def _named(node: Value, otherwise: str) -> str:
    return f"{otherwise} ({node.label})" if node.label else otherwise
