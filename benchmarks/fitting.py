"""Training ReLU networks: full-batch SGD from the same weights on every side, and Adam on mini-batches."""

import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.datasets import load_digits, make_classification, make_moons
from sklearn.neural_network import MLPClassifier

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


def batches(side: str, data: str, hidden: list[int], size: int, epochs: int, l2: float = 0) -> Job:
    """Make a model, and train it with Adam. The starting weights differ, so each side reports whether its loss fell."""
    if data == "digits":
        X, y = load_digits(return_X_y=True)
        X = X / 16
    elif data == "moons":
        X, y = make_moons(200, noise=0.1, random_state=0)
    else:
        rows, columns, classes = map(int, data.split("x"))
        X, y = make_classification(rows, columns, n_informative=30, n_classes=classes, random_state=0)
    classes, rate = len(set(y)), 0.01 if data == "moons" else 0.001

    def theirs() -> float:
        peer = MLPClassifier(
            hidden, batch_size=size, learning_rate_init=rate, max_iter=epochs, n_iter_no_change=epochs, random_state=0,
            alpha=2 * size * l2,  # it halves its penalty, and divides it by the batch's size
        )  # fmt: skip
        with warnings.catch_warnings(action="ignore"):  # it warns that it stopped at max_iter
            curve = peer.fit(X, y).loss_curve_
        return float(len(curve) == epochs and curve[-1] < curve[0] / 3)

    def ours() -> float:
        if classes == 2:
            nout, output, loss = 1, "sigmoid", "cross_entropy"
        else:
            nout, output, loss = classes, "linear", "softmax_cross_entropy"
        model = nn.MLP(X.shape[1], [*hidden, nout], output=output, seed=0)
        options: dict[str, Any] = {"epochs": epochs, "batch_size": size, "lr": rate, "seed": 0, "progress": False}
        curve = nn.fit(model, X, y, loss, l2=l2, **options).loss
        return float(curve[-1] < curve[0] / 3)

    def by_hand() -> float:
        curve = _numpy_adam([X.shape[1], *hidden, classes], X, y, size, rate, epochs)
        return float(curve[-1] < curve[0] / 3)

    return {"chainrule": ours, "scikit-learn": theirs, "numpy": by_hand}[side]


def _numpy_adam(sizes: list[int], X: Any, y: Any, size: int, lr: float, epochs: int) -> list[float]:
    """Each epoch's softmax cross-entropy. It is written for speed: it checks nothing, and updates in place."""
    rng = np.random.default_rng(0)
    ends = np.cumsum([(nin + 1) * nout for nin, nout in pairwise(sizes)])
    theta, grad, m, v, scratch = np.zeros((5, ends[-1]))

    def as_layers(vector: Any) -> list[Any]:
        tables = [part.reshape(-1, nout) for part, nout in zip(np.split(vector, ends[:-1]), sizes[1:])]
        return [(table[:-1], table[-1]) for table in tables]

    layers, gradients = as_layers(theta), as_layers(grad)
    for W, _ in layers:
        W[:] = rng.uniform(-1, 1, W.shape) * (6 / len(W)) ** 0.5
    curve, t = [], 0
    for _ in range(epochs):
        loss = 0.0
        for rows in np.split(rng.permutation(len(X)), range(size, len(X), size)):
            inputs = [X.take(rows, 0)]
            for W, b in layers:
                z = inputs[-1] @ W
                z += b
                if len(inputs) < len(layers):
                    inputs.append(np.maximum(z, 0, out=z))
            delta = np.exp(z - z.max(axis=1, keepdims=True))
            delta /= delta.sum(axis=1, keepdims=True)
            targets = np.arange(len(rows)), y[rows]
            loss -= np.log(delta[targets]).sum()
            delta[targets] -= 1
            delta /= len(rows)
            for (W, _), (dW, db), a in zip(layers[::-1], gradients[::-1], inputs[::-1]):
                np.matmul(a.T, delta, out=dW)
                delta.sum(axis=0, out=db)
                if a is not inputs[0]:
                    delta = delta @ W.T
                    delta *= a > 0
            t += 1
            m *= 0.9
            m += np.multiply(grad, 0.1, out=scratch)
            v *= 0.999
            v += np.multiply(np.square(grad, out=scratch), 0.001, out=scratch)
            correction = (1 - 0.999**t) ** 0.5
            np.sqrt(v, out=scratch)
            scratch += 1e-8 * correction
            np.divide(m, scratch, out=scratch)
            scratch *= lr * correction / (1 - 0.9**t)
            theta -= scratch
        curve.append(loss / len(X))
    return curve
