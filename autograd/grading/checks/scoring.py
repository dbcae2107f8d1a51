"""A score is the weighted mean of a few skills, each from 0 to 1. Mending a mistake never lowers an engine's."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

ENGINE_WEIGHTS = {"values": 0.05, "local rules": 0.3, "adding up": 0.3, "order": 0.3, "plain numbers": 0.05}
NETWORK_WEIGHTS = {"forward": 0.25, "weights": 0.25, "non-linearity": 0.2, "parameters": 0.2, "zero_grad": 0.1}
# The share of a skill that 0, 1, 2 or 3 wrong operations lose. The first costs most, since one wrong derivative spoils
# every model that uses it. Further ones share what is left.
LOST = [0, 0.5, 0.7, 0.88]


@dataclass
class OperationResult:
    """What the cases have shown of one operation."""

    runs: bool = True
    has_right_values: bool = True
    has_right_rule: bool = True
    adds_up: bool | None = None  # None until a case has shown it
    conveniences: dict[str, bool] = field(default_factory=dict)  # such as a + 2


def engine_skills(operations: Collection[OperationResult], has_order: bool, others: list[bool]) -> dict[str, float]:
    """`others` are the conveniences that belong to none of these operations.

    >>> engine_skills([OperationResult(adds_up=True), OperationResult(has_right_rule=False)], True, [])["local rules"]
    0.5
    """
    count = len(operations)
    wrong = sum(not x.has_right_rule for x in operations)
    overwriting = sum(x.has_right_rule and x.adds_up is False for x in operations)
    # Where only some operations overwrite, each is one more wrong operation, so that it costs the same as any other.
    adding_up = 1 - (_lost(wrong + overwriting, count) - _lost(wrong, count))
    conveniences = [*others, *(passed for x in operations for passed in x.conveniences.values())]
    values = sum(x.has_right_values for x in operations) / count
    return {
        "values": values,
        "local rules": 1 - _lost(wrong, count),
        "adding up": adding_up * sum(x.runs for x in operations) / count if any(x.adds_up for x in operations) else 0,
        "order": float(has_order),
        "plain numbers": sum(conveniences) / len(conveniences) if conveniences else values,
    }


def _lost(wrong: int, count: int) -> float:
    if wrong == count:
        return 1
    return LOST[wrong] if wrong < len(LOST) else 1 - (1 - LOST[-1]) * (count - wrong) / (count - len(LOST) + 1)


def weighted_mean(skills: Mapping[str, float], weights: Mapping[str, float]) -> float:
    total = sum(weights[skill] for skill in skills) or 1.0
    return round(sum(weights[skill] * share for skill, share in skills.items()) / total, 4)
