"""A loss as applied to a model: over all of its outputs, with the labels it takes and its idea of correct."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograd import checks
from autograd.engine import Value, as_value
from autograd.functions import sigmoid, total
from nn import losses

Loss = str | Callable[[Any, Any], Any]


class Criterion:
    """Built from the outputs and targets of one example row, which show what the model and the loss expect."""

    def __init__(self, loss: Loss, outputs: Sequence[Value], targets: Sequence[float]) -> None:
        if not callable(loss):
            checks.choice("loss", loss, losses.LOSSES)
        self.loss = loss if callable(loss) else losses.LOSSES[loss]
        self.is_custom = self.loss not in losses.LOSSES.values()
        self.picks_one = self.loss is losses.softmax_cross_entropy
        # A classifier with one output a question answers yes above this.
        self.threshold = {"hinge": 0.0, "perceptron": 0.0, "cross_entropy": 0.5}.get(
            "" if self.is_custom else self.loss.__name__
        )
        self.classifies = self.picks_one or self.threshold is not None

        if self.picks_one and len(outputs) < 2:
            raise ValueError("softmax_cross_entropy needs one output a class, and the model has 1. Use cross_entropy")
        if self.picks_one and len(targets) != 1:
            raise ValueError(f"softmax_cross_entropy takes one class number a row, and y has {len(targets)} columns")
        if self.loss is losses.cross_entropy and any(output.op is not sigmoid for output in outputs):
            raise ValueError(
                "cross_entropy needs a probability: build the model with a sigmoid as its output activation"
            )
        if self.threshold == 0 and any(output.op is sigmoid for output in outputs):
            raise ValueError(
                f"{self.loss.__name__} needs a score that can be negative: use a linear output, not a sigmoid"
            )
        self.whole = self.picks_one or (self.is_custom and self._takes_all(outputs, targets))
        if not self.whole and len(outputs) != len(targets):
            hint = ". For class numbers, use softmax_cross_entropy" if len(targets) == 1 else ""
            raise ValueError(f"the model has {len(outputs)} output(s), and y has {len(targets)} column(s){hint}")

    def _takes_all(self, outputs: Sequence[Value], targets: Sequence[float]) -> bool:
        """A user's loss may be written for one output, or for an array of them all."""
        if len(outputs) != len(targets):
            return True
        try:
            return len(outputs) > 1 and not isinstance(self.loss(_packed(outputs), _packed(targets)), Iterable)
        except (TypeError, AttributeError):
            return False
        except ValueError as error:
            if "truth value" not in str(error):  # NumPy's answer to an `if` that was meant for one number
                raise
            return False

    def __call__(self, outputs: Sequence[Value], targets: Sequence[Any]) -> Value:
        if self.whole:
            return as_value(self.loss(_packed(outputs), _packed(targets)))
        parts = [self.loss(output, target) for output, target in zip(outputs, targets)]
        return as_value(parts[0] if len(parts) == 1 else total(parts))

    def check_labels(self, name: str, Y: Any, outputs: int) -> None:
        """Try the loss on each different label, so that a bad one is found before training starts."""
        import numpy as np

        if self.classifies:
            for place in sorted(np.unique(Y, return_index=True)[1]):
                try:
                    self.loss([0.0] * outputs if self.picks_one else 0.5, Y.flat[place])
                except ValueError as error:
                    raise ValueError(f"{name}, row {place // Y.shape[1]}: {error}") from None

    def correct(self, outputs: Any, Y: Any) -> float:
        """How many rows are right, counting a row of several questions by its share. `outputs` is outputs x rows."""
        import numpy as np

        if self.picks_one:
            return float(np.count_nonzero(outputs.argmax(axis=0) == Y[:, 0]))
        return float(np.count_nonzero((outputs > self.threshold) == (Y.T > 0)) / len(outputs))


def _packed(items: Sequence[Any]) -> Any:
    """Several as an array, so that NumPy's arithmetic and a loop both work. One as itself, and able to index."""
    import numpy as np

    if len(items) > 1:
        return np.array(items)
    return int(items[0]) if isinstance(items[0], float) and items[0].is_integer() else items[0]
