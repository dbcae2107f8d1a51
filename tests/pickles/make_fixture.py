"""Write a release's fixture: run this file with that release installed, and give it the name of the zip.

Each pickle holds an object that has been used, and what the release said about it.
"""

import contextlib
import pickle
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from micrograd.engine import Value as MicrogradValue

import nn
from autograd import batched, count_operations, draw, functions, grad, gradcheck
from autograd.engine import Value
from autograd.grading import Assignment, check_engine, check_network
from autograd.worksheet import worksheet

X = np.linspace(-1, 1, 24).reshape(12, 2)
Y = np.arange(12) % 2


def graph():
    """It has every Op that a user's graph can hold."""
    x, y = Value(0.3, "x"), Value(0.7, "y")
    names = "arccos arcsin arctan cos cosh exp expm1 leaky_relu log log1p log2 log10 relu sigmoid sign sin sinh"
    nodes = [getattr(functions, name)(x) for name in [*names.split(), "softplus", "sqrt", "step", "tan", "tanh"]]
    nodes += [x + y, x - y, x * y, x / y, x**y, -x, abs(x), functions.dot([x], [y]), functions.logsumexp([x, y])]
    nodes += [f(*inputs) for f in (functions.maximum, functions.minimum) for inputs in ([x, y], [[x, y]])]
    nodes += [functions.softmax([x, y])[0], nn.losses.cross_entropy((40 * y).sigmoid(), 0), nn.losses.perceptron(x, -1)]
    changed = Value(2.0)
    square = changed * changed
    changed.data = 3.0
    nodes += [grad(square, changed, create_graph=True), grad(functions.total(nodes), x, create_graph=True)]
    root = functions.total(nodes)
    return (root, x), grad(root, x)


def training():
    model = nn.MLP(2, [3, 1], "tanh", "sigmoid", seed=0)
    optimizer = nn.Adam(model.parameters())
    history = nn.fit(model, X, Y, "cross_entropy", optimizer, epochs=3)
    stored = pickle.loads(pickle.dumps((model, optimizer, history)))
    stored[0].predict(X)
    nn.fit(model, X, Y, "cross_entropy", optimizer, epochs=3)
    return stored, (history.loss, model.predict(X))


def estimators():
    fitted = [kind(epochs=3, random_state=0).fit(X, Y) for kind in (nn.estimators.Classifier, nn.estimators.Regressor)]
    return fitted, [estimator.predict(X) for estimator in fitted]


def table():
    Path("pets.csv").write_text("mass,coat,pet\n4,short,cat\n20,long,dog\n,long,dog\n5,long,cat\n")
    data = nn.datasets.read_csv("pets.csv", skip_missing=True)
    return data, {name: getattr(data, name) for name in ("X", "y", "inputs", "classes", "skipped")}


def make(rng):
    w, x = Value(rng.randint(2, 9) / 10, "w"), Value(rng.randint(2, 9), "x")
    model = nn.MLP(2, [2, 2], "tanh", seed=rng)
    return [worksheet((w * x + 1).tanh() ** 2), nn.worksheet(model, [1, 2], 1, "softmax_cross_entropy", lr=0.1)]


def homework():
    week = Assignment(make, ["Ada", "Ben", "Cy"])
    week.save("week")
    rows = Path("week/teacher/answers.csv").read_text("utf-8-sig").splitlines()
    rows[2] = rows[2].rpartition(",")[0] + ",77"
    Path("answers.csv").write_text("\n".join(row for row in rows if "Cy" not in row), "utf-8")
    results = week.mark("answers.csv")
    for sheet in week.sheets["Ada"]:
        sheet.to_html()
    return (week, results), ("\n".join(rows), results.scores)


def reports():
    model, w = nn.MLP(2, [2, 1], seed=0), Value(0.5, "w")
    made = [
        check_engine(MicrogradValue, "exp"), check_network(nn.MLP), gradcheck(functions.tanh, [0.5]), draw(w * 2),
        count_operations(w * w), nn.backpropagation(model, [1, 2], 1), nn.Embedding(3, 2, seed=0),
        nn.forward_recursion(model, [1, 2], model.parameters()[0]), batched(functions.exp, [w]),
    ]  # fmt: skip
    return made, list(map(repr, made))


if __name__ == "__main__":
    with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive, contextlib.chdir(tempfile.mkdtemp()):
        for made in (graph, training, estimators, table, homework, reports):
            archive.writestr(made.__name__, pickle.dumps(made()))
