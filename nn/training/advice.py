"""Recognise a run that has gone wrong without an error, and name the likely cause."""

from __future__ import annotations

import numpy as np

from nn.optim import Optimizer
from nn.training.history import History
from nn.training.objective import Objective

BLOW_UP = 100  # times the starting loss
FAR = 30  # times unit scale, either way
FAIR_TRY = 20  # steps
HEADWAY = 0.1  # the least share of a constant guess's error that a model should have removed


class Adviser:
    """Each piece of advice is given once."""

    def __init__(self, objective: Objective) -> None:
        X, self.Y = objective.data
        self.criterion = objective.criterion
        with np.errstate(over="ignore"):
            sizes = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
            # A run that starts from a trained model may multiply a loss of almost 0, and no harm done.
            self.ordinary = 1.0 if self.criterion.classifies else float(np.mean(self.Y**2))
        self.size = float(sizes.max())
        self.scale = (
            f"column {sizes.argmax()} of X is about {self.size:.2g} in size, and training expects about 1. "
            "Standardise each column, as in (X - X.mean(axis=0)) / X.std(axis=0)"
        )
        self.off_scale = self.size > FAR or 0 < self.size < 1 / FAR
        self.spoken = False

    def advice(self, history: History, last_loss: float, optimizer: Optimizer) -> str | None:
        if self.spoken:
            return None
        first = history.loss[0]
        if last_loss > BLOW_UP * first and last_loss > self.ordinary:
            cause = f"The learning rate ({optimizer.rate():g}) is probably too high" + f", since {self.scale}" * (
                self.size > FAR
            )
            advice = f"the loss grew from {first:.3g} to {last_loss:.3g}. {cause}"
        elif self.off_scale and optimizer.steps >= FAIR_TRY and optimizer.lr != 0 and not self._made_headway(history):
            advice = f"training made little headway. The likely cause is the inputs' scale: {self.scale}"
        else:
            return None
        self.spoken = True
        return advice

    def _made_headway(self, history: History) -> bool:
        """A saturated network still learns the targets' average, so the mark to beat is the best constant guess."""
        Y = self.Y
        if self.criterion.classifies:
            errors = np.mean([1 - np.unique(column, return_counts=True)[1].max() / len(Y) for column in Y.T])
            return bool(1 - history.accuracy[-1] <= (1 - HEADWAY) * errors)
        guesses = {"square": Y.var(axis=0).sum(), "absolute": np.abs(Y - np.median(Y, axis=0)).mean(axis=0).sum()}
        mark = guesses.get(self.criterion.name) or history.loss[0]
        return bool(history.loss[-1] <= mark - HEADWAY * abs(mark))
