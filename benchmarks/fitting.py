"""Full-batch SGD on ReLU networks, from the same data and starting weights on every side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.datasets import load_digits, make_moons

import nn
from benchmarks.scalar import Job


def moons(side: str, rows: int = 100, epochs: int = 1000, depth: int = 2) -> Job:
    X, y = make_moons(rows, noise=0.2, random_state=0)
    return _job(side, nn.MLP(2, [16] * depth + [1], seed=0), X, 2.0 * y - 1, "hinge", 0.05, epochs)


def digits(side: str, hidden: Sequence[int] = (32,), rows: int = 1797) -> Job:
    X, y = load_digits(return_X_y=True)
    return _job(side, nn.MLP(64, [*hidden, 10], seed=0), X[:rows] / 16, y[:rows], "softmax_cross_entropy", 0.2, 300)


def _job(side: str, model: nn.MLP, X: Any, y: Any, loss: str, lr: float, epochs: int) -> Job:
    if side == "chainrule":
        start = model.parameter_vector

        def job() -> float:
            model.parameter_vector = start
            return nn.fit(model, X, y, loss, nn.SGD(model.parameters(), lr), epochs, progress=False).loss[-1]

        return job
    layers = [(W.copy(), b.copy()) for W, b in zip(model.weights, model.biases)]
    if side.startswith("jax"):
        return _jax(layers, X, y, loss, lr, epochs, recompile=side == "jax, compiling")
    return {"torch": _torch, "numpy": _numpy}[side](layers, X, y, loss, lr, epochs)


def _torch(layers: list[Any], X: Any, y: Any, loss: str, lr: float, epochs: int) -> Job:
    import torch

    X, y = torch.tensor(X), torch.tensor(y)

    def job() -> float:
        parts = []
        for W, b in layers:
            parts += [torch.nn.Linear(*W.shape[::-1], dtype=torch.float64), torch.nn.ReLU()]
            parts[-2].load_state_dict({"weight": torch.tensor(W), "bias": torch.tensor(b)})
        model = torch.nn.Sequential(*parts[:-1])
        optimizer = torch.optim.SGD(model.parameters(), lr=lr)
        for _ in range(epochs):
            z = model(X)
            risk = torch.relu(1 - y * z[:, 0]).mean() if loss == "hinge" else torch.nn.functional.cross_entropy(z, y)
            optimizer.zero_grad()
            risk.backward()
            optimizer.step()
        return risk.item()

    return job


def _jax(layers: list[Any], X: Any, y: Any, loss: str, lr: float, epochs: int, recompile: bool) -> Job:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    X, y = jnp.array(X), jnp.array(y)

    def risk(parameters: Any, a: Any, y: Any) -> Any:
        for W, b in parameters:
            z = a @ W.T + b
            a = jax.nn.relu(z)
        if loss == "hinge":
            return jax.nn.relu(1 - y * z[:, 0]).mean()
        return -jnp.take_along_axis(jax.nn.log_softmax(z), y[:, None], axis=1).mean()

    @jax.jit
    def step(parameters: Any, X: Any, y: Any) -> Any:
        value, slopes = jax.value_and_grad(risk)(parameters, X, y)
        return value, jax.tree.map(lambda p, g: p - lr * g, parameters, slopes)

    def job() -> float:
        if recompile:
            jax.clear_caches()
        parameters = jax.tree.map(jnp.array, layers)
        for _ in range(epochs):
            value, parameters = step(parameters, X, y)
        return float(value)

    return job


def _numpy(layers: list[Any], X: Any, y: Any, loss: str, lr: float, epochs: int) -> Job:
    columns, rows = np.ascontiguousarray(X.T), np.arange(len(X))

    def job() -> float:
        parameters = [(W.copy(), b[:, None].copy()) for W, b in layers]
        for _ in range(epochs):
            inputs = [columns]
            for W, b in parameters:
                z = W @ inputs[-1]
                z += b
                if len(inputs) < len(parameters):
                    inputs.append(np.maximum(z, 0, out=z))
            if loss == "hinge":
                losses = np.maximum(1 - y * z, 0)
                delta = (losses > 0) * (-y / len(y))
            else:
                delta = np.exp(z - z.max(axis=0))
                delta /= delta.sum(axis=0)
                losses = -np.log(delta[y, rows])
                delta[y, rows] -= 1
                delta /= len(y)
            for (W, b), a in zip(parameters[::-1], inputs[::-1]):
                dW, db = delta @ a.T, delta.sum(axis=1, keepdims=True)
                if a is not columns:
                    delta = W.T @ delta
                    delta *= a > 0
                W -= lr * dW
                b -= lr * db
        return float(losses.mean())

    return job
