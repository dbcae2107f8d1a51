import numpy as np
import pytest
from pytest import approx

import nn
from autograd.engine import Value


def descend(make, steps=4):
    w = Value(3)
    optimizer, path = make([w]), []
    for _ in range(steps):
        optimizer.zero_grad()
        (w * w).backward()
        optimizer.step()
        path.append(w.data)
    return path


def test_sgd_follows_its_closed_form():
    assert descend(lambda ps: nn.SGD(ps, lr=0.1)) == approx([3 * 0.8**k for k in (1, 2, 3, 4)])
    assert descend(lambda ps: nn.SGD(ps, lr=lambda step: 0.25 / (step + 1)), 2) == [1.5, 1.125]


def test_momentum_is_a_linear_recurrence():
    # (w, v) -> (w - lr * (mu * v + 2w), mu * v + 2w)
    M = np.array([[0.8, -0.09], [2, 0.9]])
    assert descend(lambda ps: nn.SGD(ps, 0.1, 0.9)) == approx(
        [3 * np.linalg.matrix_power(M, k)[0, 0] for k in (1, 2, 3, 4)]
    )


def test_adam_gives_pytorchs_numbers():
    # From torch.optim.Adam([w], lr=0.5) in float64, PyTorch 2.13.
    assert descend(lambda ps: nn.Adam(ps, lr=0.5)) == approx(
        [2.5000000008333334, 2.004413564425662, 1.5177081302323283, 1.045915468901136], rel=1e-14
    )


def test_the_rate_can_be_changed_and_an_overflowing_step_changes_nothing():
    a, b = Value(1), Value(1)
    optimizer = nn.SGD([a, b, a], lr=1)
    a.grad, b.grad, optimizer.lr = 1, 1e10, 0.5
    optimizer.step()
    optimizer.lr = 1e300
    with pytest.raises(OverflowError, match="learning rate"):
        optimizer.step()
    assert (a.data, optimizer.steps) == (0.5, 1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.SGD([]),
        lambda: nn.SGD([Value(1)], lr=-1),
        lambda: nn.SGD([Value(1)], momentum=1),
        lambda: nn.SGD([Value(1) * 2]),
        lambda: nn.Adam([Value(1)], betas=(0.9, 1)),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(ValueError):
        make()
