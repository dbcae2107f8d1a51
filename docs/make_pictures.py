"""Remake every picture in the README and the manual: python docs/make_pictures.py"""

from pathlib import Path

from sklearn.datasets import make_moons

import nn
from autograd.drawing import draw
from autograd.engine import Value
from autograd.stepping import explain


def make(folder: Path) -> None:
    w, x, b = Value(-3.0), Value(2.0), Value(6.5)
    y = (w * x + b).tanh()
    y.backward()
    draw(y, folder / "graph.png", dpi=100)
    explain(y).save(folder / "steps.gif")

    draw(nn.MLP(3, [5, 5, 4], activation="tanh", seed=0)([1, -2, 0.5]), folder / "network.png", collapse=True, dpi=90)

    small = nn.MLP(2, [3, 1], activation="tanh", seed=0)
    nn.explain(small, [1, 2], target=1, by="neuron").draw(2, folder / "neuron-step.png")

    X, labels = make_moons(100, noise=0.1, random_state=0)
    model = nn.MLP(2, [16, 16, 2, 1], ["tanh", "tanh", "linear"], output="sigmoid", init="uniform", seed=3)
    nn.fit(model, X, labels, "cross_entropy", nn.SGD(model.parameters(), lr=0.1), epochs=600)
    nn.plots.feature_space(model, X, labels)[0].figure.savefig(folder / "features.png")


if __name__ == "__main__":
    make(Path(__file__).with_name("images"))
