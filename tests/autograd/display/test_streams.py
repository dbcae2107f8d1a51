"""Printing works whatever the output's encoding is."""

import os
import subprocess
import sys

import pytest

from autograd._display.console import ERROR_HANDLER

PROGRAM = r"""
import sys, warnings
import nn
from autograd import Value, count_operations, explain, gradcheck

model = nn.MLP(2, [2, 1], "tanh", seed=0)
w = model.parameters()[0]
print(w.label, "caf\xe9".encode(sys.stdout.encoding, "ignore").decode(sys.stdout.encoding))
y = model([1, 2])
print(model, model.parameters(), explain(y), explain(y)[0], *explain(y, wrt=w).paths(), count_operations(y))
print(nn.explain(model, [1, 2], 1, by="layer"), nn.backpropagation(model, [1, 2], 1))
print(nn.forward_recursion(model, [1, 2], w), gradcheck(lambda: model([1, 2]), model))
print(nn.fit(model, [[1, 2], [2, 1]], [0, 1], epochs=2))
warnings.warn(w.label)
"""


def run(encoding, *words):
    environment = {**os.environ, "PYTHONIOENCODING": encoding}
    return subprocess.run([sys.executable, *words], env=environment, capture_output=True, check=True)


@pytest.mark.parametrize(
    ("encoding", "first_line"), [("cp1252", "W(1)11 café"), ("ascii", "W(1)11 caf"), ("utf-8", "W⁽¹⁾₁₁ café")]
)
def test_our_objects_and_warnings_are_readable(encoding, first_line):
    done = run(encoding, "-c", PROGRAM)
    out, err = done.stdout.decode(encoding), done.stderr.decode(encoding)
    assert out.splitlines()[0] == first_line and f"UserWarning: {first_line.split()[0]}" in err
    assert "\\" not in out and "?" not in out


def test_the_command_writes_in_the_streams_encoding():
    assert run("cp1252", "-m", "autograd.cli", "x^2", "x=3").stdout.splitlines() == [b"y = 9", b"dy/dx = 6"]


@pytest.mark.parametrize(("encoding", "errors"), [("utf-8", b"strict"), ("ascii:replace", b"replace")])
def test_utf8_and_a_chosen_handler_are_left_alone(encoding, errors):
    assert run(encoding, "-c", "import sys, nn; print(sys.stdout.errors)").stdout.strip() == errors


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("∂L/∂W⁽¹²⁾₁,₁₃", b"dL/dW(12)1,13"),
        ("δ ⊙ g′(z) xᵀ λ Δ", b"delta .* g'(z) x^T lambda Delta"),
        ("x⁻¹ · a⁽ᵏ⁻¹⁾ᵢ²", b"x^-1 * a(k-1)i^2"),
        ("重 \udce9", b"\\u91cd \xe9"),
    ],
)
def test_spellings(text, written):
    assert text.encode("ascii", ERROR_HANDLER) == written
