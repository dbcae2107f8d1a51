"""Apply a loss function to all of a model's outputs, check the labels, and measure accuracy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograd._core import arguments, trace_guard
from autograd.batching.tracing import outputs_of
from autograd.engine import Value, as_value, topological_order
from autograd.functions import sigmoid, total
from nn import losses
from nn._loss_ops import stable_cross_entropy
from nn._model.prediction import predicted_classes
from nn.training.output_array import NeedsOneNumber, OutputArray, as_target, combines_outputs


class Mismatch(ValueError):
    """The model, the loss and the data do not go together."""


class Criterion:
    """A loss function for one row. Call it with the model's outputs and the targets.

    With `fast`, cross-entropy uses a smaller graph. The caller must then call `check_labels` itself, and may use only
    the parameters' gradients.
    """

    def __init__(self, loss: losses.Loss, fast: bool = False) -> None:
        self.loss = loss if callable(loss) else losses.LOSSES[arguments.choice("loss", loss, losses.LOSSES)]
        self.name = next((name for name, f in losses.LOSSES.items() if f is self.loss), "")  # empty for a user's
        self.is_multiclass = self.name == "softmax_cross_entropy"
        # With a binary loss, an output above this threshold predicts the positive class.
        self.threshold = {"hinge": 0.0, "perceptron": 0.0, "cross_entropy": 0.5}.get(self.name)
        self.classifies = self.is_multiclass or self.threshold is not None
        self._apply = _FAST_LOSSES.get(self.name, self.loss) if fast else self.loss
        self._takes_arrays = True  # until a user's loss turns out to need single numbers

    def __call__(self, outputs: Sequence[Value], targets: Sequence[Any]) -> Value:
        self._check(outputs, len(targets))
        if self.is_multiclass or len(outputs) != len(targets):
            return _sum(self._call_loss(_as_argument(outputs), _as_argument(targets)))
        if self.name:
            return _sum([self._apply(output, target) for output, target in zip(outputs, targets)])
        if self._takes_arrays and len(outputs) > 1:
            try:
                return _sum(self._call_loss(_as_argument(outputs), _as_argument(targets)))
            except NeedsOneNumber:
                pass
            self._check_separable(outputs, targets)
        loss = _sum([_sum(self._call_loss(output, as_target(target))) for output, target in zip(outputs, targets)])
        self._takes_arrays = False
        return loss

    def _check_separable(self, outputs: Sequence[Value], targets: Sequence[Any]) -> None:
        """Raise if the loss cannot be applied to each output in turn. With np.mean, that would give a sum."""

        def combines() -> bool:
            return any(combines_outputs(self.loss, p, as_value(t).data) for p, t in zip(outputs, targets))

        if trace_guard.call_unguarded(combines):
            raise Mismatch(
                "the loss treats its arguments both as single numbers (with an if or an index) and as arrays (with "
                "np.sum, np.mean or the like). Loop over the outputs, as in "
                "np.mean([f(p, t) for p, t in zip(predictions, targets)])"
            )

    def _call_loss(self, prediction: Any, target: Any) -> Any:
        if (loss := self._apply(prediction, target)) is None:
            raise Mismatch("the loss function returned None. Is its return statement missing?")
        return loss

    def _check(self, outputs: Sequence[Value], columns: int) -> None:
        if self.is_multiclass and len(outputs) < 2:
            raise Mismatch("softmax_cross_entropy needs one output per class, and the model has 1. Use cross_entropy")
        if self.is_multiclass and columns != 1:
            raise Mismatch(f"softmax_cross_entropy takes one class number per row, and y has {columns} columns")
        if self.name == "cross_entropy" and any(output.op is not sigmoid for output in outputs):
            raise Mismatch("cross_entropy needs a probability: build the model with a sigmoid as its output activation")
        if self.threshold == 0 and any(output.op is sigmoid for output in outputs):
            raise Mismatch(f"{self.name} needs a score that can be negative: use a linear output, not a sigmoid")
        if self.name and not self.is_multiclass and len(outputs) != columns:
            hint = ". For class numbers, use softmax_cross_entropy" if columns == 1 else ""
            raise Mismatch(f"the model has {len(outputs)} output(s), and y has {columns} column(s){hint}")

    def check_labels(self, name: str, Y: Any, outputs: Sequence[Value]) -> None:
        """Try the loss on each different label, so that a bad one is found before training starts."""
        self._check(outputs, Y.shape[1])
        if self.classifies:
            for place in sorted(np.unique(Y, return_index=True)[1]):
                try:
                    self.loss([0.0] * len(outputs) if self.is_multiclass else 0.5, Y.flat[place])
                except ValueError as error:
                    raise Mismatch(f"{name}, row {place // Y.shape[1]}: {error}") from None

    def accuracy(self, outputs: Any, Y: Any) -> float:
        """The fraction of correct predictions. `outputs` is outputs x rows. With a binary loss, each output counts."""
        labels = Y[:, 0] if self.is_multiclass else Y.T > 0
        return float(np.count_nonzero(predicted_classes(outputs, self.threshold) == labels) / Y.size)


def loss_of(outputs: Sequence[Value], target: Any, loss: losses.Loss, weights: Sequence[Value]) -> Value:
    """One row's loss, for the views that go layer by layer. With no target, it is the model's single output."""
    if len(set(weights)) < len(weights):
        raise ValueError("this view needs each weight to be its own Value. For tied weights, use autograd's explain")
    if target is not None:
        L = Criterion(loss)(outputs, arguments.one_or_many("the target", target))
        ends = {*outputs, *(output.inputs[0] for output in outputs if output.op is sigmoid)}
        if L not in ends and not set(weights).isdisjoint(topological_order(L, ends)):
            raise ValueError(
                "this view needs a loss of the outputs alone, and this one also reads the weights, as a penalty does. "
                "Leave that out, or use autograd's explain"
            )
        return L
    if loss != "square":
        raise ValueError("a loss needs a target: pass target= too")
    if len(outputs) > 1:
        raise ValueError(f"the model has {len(outputs)} outputs, so it needs a target to make one loss of them")
    return outputs[0]


def _as_argument(items: Sequence[Any]) -> Any:
    """Several numbers as an array, and one as itself. A class number is an int."""
    if len(items) > 1:
        return np.array(items).view(OutputArray)
    return int(items[0]) if isinstance(items[0], float) and items[0].is_integer() else items[0]


def _sum(result: Any) -> Value:
    parts = outputs_of(result)
    return parts[0] if len(parts) == 1 else as_value(total(parts))


_FAST_LOSSES: dict[str, Any] = {
    "cross_entropy": lambda p, label: stable_cross_entropy.from_z(p.inputs[0], label),
    "softmax_cross_entropy": stable_cross_entropy.from_scores,
}
