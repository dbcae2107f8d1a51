"""Notice from a run's record that training has broken, and find the edit that caused it."""

from __future__ import annotations

from autograd._display.notation import UnicodeNotation
from nn.playground.run.preprocessing import PreparedData
from nn.playground.run.record import Collapse, CurvePoint, Edit, Record
from nn.training.run_warnings import SCALE_LIMIT, loss_of_best_constant

DIVERGENCE_FACTOR = 10_000  # a loss that grows this many times is reported at once
PATIENCE = 20  # a smaller rise must last this many steps, since healthy training has short spikes
BLAME_STEPS = 1000  # a higher rate or penalty is not blamed if the loss stayed low for longer than this after it
NAMES = {"rate": "the learning rate", "l1": "the L1 penalty", "l2": "the L2 penalty"}
_number = UnicodeNotation(2).numeral
_setting = UnicodeNotation(6).numeral


class CollapseDetector:
    """Compares the loss with the lowest so far, and with a baseline: that of a model that has learned nothing."""

    def __init__(self, prepared: PreparedData, loss: str, typical_loss: float) -> None:
        self.largest_input, self.typical_loss = prepared.largest_input, typical_loss
        self.constant_loss = loss_of_best_constant(loss, prepared.y[prepared.training])

    def divergence(self, record: Record, loss: float) -> str:
        """What the loss did, if it is so large that training cannot go on. Otherwise ""."""
        start = max(self.typical_loss, record.curve[0].training, *(edit.loss for edit in record.edits), 1e-300)
        return f"grew to {_number(loss)}" if loss > DIVERGENCE_FACTOR * start else ""

    def check(self, record: Record, divergence: str = "") -> bool:
        """Whether training can go on. If not, set `record.collapse`. If the run has recovered, clear it."""
        baseline, now = self.constant_loss or record.curve[0].training, record.curve[-1]
        if record.collapse and not divergence:
            before = next(point for point in record.curve if point.step >= record.collapse.good_step)
            if now.training <= min(_still_good(before.training, baseline), record.collapse.loss / 2):
                record.collapse, record.warned_at = None, now.step - 1
            return True
        points = [point for point in record.curve if point.step > record.warned_at] or [now]
        lowest = min(point.training for point in points)
        good = next(point for point in reversed(points) if point.training <= _still_good(lowest, baseline))
        if good is now and not divergence:
            return True
        causes = _causes(record, good.step)
        if not divergence and not _has_collapsed(points, lowest, baseline, causes):
            return True
        if record.collapse:  # it was broken already, so the way back is the same
            return False
        what = f"Training has broken: the loss rose from {_number(good.training)} to {_number(now.training)}"
        if divergence:
            what = f"Training diverged: the loss {divergence}"
        good_step = causes[0].step if causes else good.step
        text = f"{what}{self._explanation(record, causes)}"
        record.collapse = Collapse(now.step, now.training, text, good_step, [edit.target for edit in causes])
        record.warned_at = now.step
        return False

    def _explanation(self, record: Record, causes: list[Edit]) -> str:
        if causes:
            changes = " and ".join(
                f"{NAMES.get(str(edit.target), edit.label)} from {_setting(edit.before)} to {_setting(edit.value)}"
                for edit in causes[:3]
            )
            return f", after you changed {changes} at step {causes[0].step:,}."
        text = f". The learning rate, {_setting(record.values_at(record.end)['rate'])}, is too high"
        if self.largest_input > SCALE_LIMIT:
            return f"{text}, since the inputs are as large as {_number(self.largest_input)}. Standardise them."
        return f"{text}. Go back, and lower it."


def _still_good(lowest: float, baseline: float) -> float:
    """The highest loss that is still about as good as `lowest`."""
    return 1.2 * lowest + 0.1 * baseline


def _has_collapsed(points: list[CurvePoint], lowest: float, baseline: float, causes: list[Edit]) -> bool:
    now = points[-1]
    if now.training > DIVERGENCE_FACTOR * lowest and now.training > baseline / 2:
        return True
    has_learned = lowest <= baseline / 2
    if not causes and not has_learned:
        return False
    limit = max(0.9 * baseline, 1.5 * lowest)
    if causes:
        limit = min(limit, max(baseline / 2, 30 * lowest))
        is_just_edited = has_learned and any(edit.is_weight and edit.step == now.step for edit in causes)
        if now.training > limit and (is_just_edited or now.training > 3 * max(baseline, lowest)):
            return True
    # Too high a rate makes the loss jump up and down, so the median is used.
    start = max((k for k, point in enumerate(points) if point.step <= now.step - PATIENCE), default=None)
    if start is None or now.training <= limit:
        return False
    losses = sorted(point.training for point in points[start:])
    return losses[(len(losses) - 1) // 2] > limit


def _causes(record: Record, good_step: int) -> list[Edit]:
    """The edits of one step that can raise the loss: the first since it was last good, or else the last before."""
    risky = [edit for edit in record.edits if edit.is_weight or edit.value > edit.before]
    suspects = [edit for edit in risky if edit.step >= good_step]
    if not suspects:
        values = record.values_at(good_step)
        in_use = [edit for edit in risky if values.get(str(edit.target)) == edit.value]
        suspects = [edit for edit in reversed(in_use) if edit.step >= good_step - BLAME_STEPS]
    return [edit for edit in suspects if edit.step == suspects[0].step]
