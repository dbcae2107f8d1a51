"""A score is the weighted mean of a few skills, each from 0 to 1."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

ENGINE_WEIGHTS = {"values": 0.1, "local rules": 0.2, "adding up": 0.3, "order": 0.3, "plain numbers": 0.1}
NETWORK_WEIGHTS = {"forward": 0.25, "weights": 0.25, "non-linearity": 0.2, "parameters": 0.2, "zero_grad": 0.1}
# A skill with a failed check earns the share of its checks that passed, times this. One wrong derivative spoils every
# model that uses it, however many others are right. A skill that is not listed is a single idea, and earns nothing.
PARTIAL_CREDIT = {"values": 1.0, "plain numbers": 1.0, "local rules": 0.25}

Checks = Mapping[str, Sequence[bool]]  # for each skill, whether each of its checks passed


def skill_scores(checks: Checks) -> dict[str, float]:
    """What each skill earns. One that could not be checked at all earns nothing.

    >>> skill_scores({"values": [True, False], "local rules": [True, False], "order": [True, False]})
    {'values': 0.5, 'local rules': 0.125, 'order': 0.0}
    """
    scores = {}
    for skill, results in checks.items():
        share = sum(results) / len(results) if results else 0.0
        scores[skill] = share if share == 1 else round(share * PARTIAL_CREDIT.get(skill, 0.0), 4)
    return scores
