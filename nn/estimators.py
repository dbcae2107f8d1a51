"""scikit-learn estimators that train an MLP. They accept any labels, and standardise the columns themselves."""

from __future__ import annotations

import copy
import numbers
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError('nn.estimators needs scikit-learn 1.6 or later: pip install "scikit-learn>=1.6"') from error

from autograd._core import arguments
from autograd._core.arrays import Array
from nn._model.prediction import predicted_classes
from nn._model.scaling import Scale, with_scaling_folded_in
from nn.activations import Activation
from nn.modules import MLP
from nn.optim import Rate
from nn.training.trainer import fit

__all__ = ["Classifier", "Regressor"]


class _Network(BaseEstimator):  # type: ignore[misc]
    """The options and the training that Classifier and Regressor share."""

    def __init__(
        self, hidden: int | Sequence[int] = (8,), *, activation: Activation = "tanh", epochs: int = 200,
        lr: Rate = 0.02, batch_size: int | None = None, l1: float = 0, l2: float = 0, standardise: bool = True,
        seed: int | None = 0, random_state: Any = None,
    ) -> None:  # fmt: skip
        self.hidden, self.activation, self.standardise, self.seed = hidden, activation, standardise, seed
        self.epochs, self.lr, self.batch_size, self.l1, self.l2 = epochs, lr, batch_size, l1, l2
        self.random_state = random_state

    def _seed(self) -> int | None:
        """scikit-learn's ensembles give each member a `random_state`, so that takes the place of `seed`."""
        if self.random_state is None:
            return self.seed
        if isinstance(self.random_state, numbers.Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _train(self, X: Array, y: Array, nout: int, output: str, loss: str, targets: Scale) -> Self:
        inputs = Scale.of(X) if self.standardise else Scale()
        sizes = [*arguments.one_or_many("hidden", self.hidden), nout]
        seed = self._seed()
        activation = copy.deepcopy(self.activation)  # it may have parameters, and training must not change the original
        model = MLP(X.shape[1], sizes, activation, output, seed=seed)
        options: Any = {name: getattr(self, name) for name in ("epochs", "lr", "batch_size", "l1", "l2")}
        history = fit(model, inputs.apply(X), targets.apply(y), loss, seed=seed, progress=False, **options)
        # Build the scaling into the weights, so that `model_` and its snapshots work on the unscaled table.
        history.convert(lambda vectors: with_scaling_folded_in(vectors, model, inputs, targets))
        model.parameter_vector = history.snapshots[len(history.loss)]
        self.model_, self.history_ = model, history
        return self

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.asarray(self.model_.predict(validate_data(self, X, dtype=float, reset=False)))


class Classifier(ClassifierMixin, _Network):  # type: ignore[misc]
    """An MLP with hidden layers of these sizes, trained by Adam on cross-entropy. The other arguments are `fit`'s.

    After `fit`, `model_` is the network and `history_` its History. Its outputs follow the order of `classes_`: with
    two classes, the one output is the probability of the second.

    >>> Classifier().fit([[150], [160], [180], [190]], ["short", "short", "tall", "tall"]).predict([[185]]).tolist()
    ['tall']
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        classes, class_numbers = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has only one class, {classes[0]}, and a classifier needs at least two")
        if len(classes) == 2:
            nout, output, loss = 1, "sigmoid", "cross_entropy"
        else:
            nout, output, loss = len(classes), "linear", "softmax_cross_entropy"
        self._train(X, class_numbers.astype(float), nout, output, loss, Scale())
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probabilities, with a row for each row of X and a column for each of `classes_`."""
        outputs = self._outputs(X)
        if outputs.ndim == 1:
            return np.column_stack([1 - outputs, outputs])
        exponentials = np.exp(outputs - outputs.max(axis=1, keepdims=True))
        return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> Any:
        """The most probable class for each row."""
        indices = predicted_classes(self.predict_proba(X).T)
        return self.classes_[indices]


class Regressor(RegressorMixin, _Network):  # type: ignore[misc]
    """An MLP that predicts one or several numbers, trained on the square loss. The arguments are as for `Classifier`.

    The losses in `history_` are those of the standardised targets.

    >>> round(float(Regressor(hidden=[]).fit([[1], [2], [3]], [10, 20, 30]).predict([[4]])[0]))
    40
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, multi_output=True)
        y = np.asarray(y, float)
        return self._train(X, y, y[0].size, "linear", "square", Scale.of(y) if self.standardise else Scale())

    def predict(self, X: Any) -> Array:
        return self._outputs(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
