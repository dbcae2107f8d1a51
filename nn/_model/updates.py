"""Run an optimizer's rule, and check what it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograd._core.arrays import Array, all_finite

_SEQUENCES = (tuple, list)


@np.errstate(all="ignore")  # an overflow is found by looking at the result
def checked_update(optimizer: Any, theta: Array, grad: Array) -> tuple[Array, Any]:
    """The next parameter vector, and the optimizer's next state."""
    result = optimizer.rule(theta, grad, optimizer.rate())
    is_pair = isinstance(result, _SEQUENCES) and len(result) == 2
    if is_pair and (type(result[0]) is np.ndarray or not np.isscalar(result[0])):  # isscalar is slow on an array
        vector, state = result
    else:
        vector, state = result, optimizer.state
    new_theta = np.asarray(vector, float)
    if new_theta.shape != theta.shape:
        raise ValueError(f"rule must return the {len(theta)} new parameters as a flat array, got {vector!r:.60}")
    arrays = [new_theta]
    for part in state if isinstance(state, _SEQUENCES) else [state]:
        if isinstance(part, np.ndarray):
            arrays.append(part)
    if not all_finite(arrays):
        raise OverflowError("the update is too large for a float. Lower the learning rate")
    return new_theta, state
