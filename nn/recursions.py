"""The lectures' two recursions through a network, computed in their own terms and shown with their numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from autograd.calculus import grad
from autograd.engine import Value
from autograd.output.names import label_of, printable
from autograd.output.tables import Report
from autograd.output.text import factor, number
from autograd.support import containers, errors
from nn.activations import value_and_slope
from nn.losses import Loss
from nn.modules import Neuron
from nn.support import shapes
from nn.support.anatomy import Anatomy, LayerValues, anatomy_of, standard_grid
from nn.support.notation import name


class NeuronStep(NamedTuple):
    """da/dw = slope * (direct + weighted_sum), for one neuron. Layers and neurons are counted from 1."""

    layer: int
    neuron: int
    slope: float  # g'(z)
    direct: float
    terms: list[tuple[float, float]]  # (W, da'/dw) for each neuron of the layer before

    @property
    def weighted_sum(self) -> float:
        return sum((weight * derivative for weight, derivative in self.terms), 0.0)

    @property
    def derivative(self) -> float:
        return self.slope * (self.direct + self.weighted_sum)


@dataclass(frozen=True, repr=False)
class ForwardRecursion(Report):
    wrt: str
    steps: list[NeuronStep]

    @property
    def derivatives(self) -> list[float]:
        """d(output)/dw, for each output."""
        return [step.derivative for step in self.steps if step.layer == self.steps[-1].layer]

    def table(self) -> tuple[str, list[list[str]], str]:
        rows = [["neuron", "g′(z)", "direct", "Σ W · da′/dw", "da/dw"]]
        for step in self.steps:
            terms = " + ".join(f"{factor(w)}·{factor(d)}" for w, d in step.terms if d)
            weighted = f"{terms} = {number(step.weighted_sum)}" if terms else "0"
            rows.append(
                [
                    name("a", step.layer, step.neuron),
                    number(step.slope),
                    number(step.direct),
                    weighted,
                    number(step.derivative),
                ]
            )
        return f"da/dw = g′(z) · (direct + Σ W · da′/dw), for w = {self.wrt}", rows, "Terms that are 0 are left out."


def forward_recursion(model: Anatomy, x: Any, wrt: Value) -> ForwardRecursion:
    """How every neuron's output moves with one parameter, from the first layer to the last.

    >>> neuron = Neuron(2, "linear")
    >>> forward_recursion(neuron, [3, 4], wrt=neuron.w[1]).derivatives
    [4.0]
    """
    if not any(wrt is p for p in anatomy_of(model).slots()):
        raise ValueError("wrt must be one of the model's weights or biases, such as model.layers[0].neurons[0].w[0]")
    steps: list[NeuronStep] = []
    derivatives = [0.0] * model.nin  # the inputs do not depend on w
    for k, (layer, before, record) in enumerate(_passes(model, x, "forward_recursion"), 1):
        for j, (neuron, z) in enumerate(zip(layer, record.z), 1):
            direct = sum(a for w, a in zip(neuron.w, before) if w is wrt) + float(neuron.b is wrt)
            terms = [(w.data, derivative) for w, derivative in zip(neuron.w, derivatives)]
            steps.append(NeuronStep(k, j, value_and_slope(neuron.activation, z.data)[1], direct, terms))
            errors.finite_slope(z, steps[-1].derivative)
        derivatives = [step.derivative for step in steps[-len(layer) :]]
    return ForwardRecursion(printable(label_of(wrt)) or "w", steps)


class LayerStep(NamedTuple):
    """One layer of backpropagation, as NumPy arrays."""

    d: Any  # dL/da; None if a sigmoid has rounded to the wrong end, where cross_entropy has no slope in a
    slope: Any  # g'(z)
    delta: Any  # dL/dz
    dW: Any
    db: Any


@dataclass(frozen=True, repr=False)
class Backpropagation(Report):
    loss: float
    layers: list[LayerStep]  # in the model's order

    def table(self) -> tuple[str, list[list[str]], str]:
        rows = [["layer", "quantity", "from", "numbers"]]
        for k, step in reversed(list(enumerate(self.layers, 1))):
            source = "the loss" if k == len(self.layers) else f"{name('W', k + 1)}ᵀ {name('δ', k + 1)}"
            lines = [("g′(z)", "the forward pass", step.slope), ("δ", "the loss, straight from z", step.delta)]
            if step.d is not None:
                lines = [("d = dL/da", source, step.d), lines[0], ("δ", "d ⊙ g′(z)", step.delta)]
            lines += [("" if j else "dL/dW", "" if j else "δ a′ᵀ", row) for j, row in enumerate(step.dW)]
            lines += [("dL/db", "δ", step.db)]
            for i, (quantity, formula, numbers) in enumerate(lines):
                rows.append(["" if i else str(k), quantity, formula, f"[ {'   '.join(map(number, numbers))} ]"])
        return f"Backpropagation in matrices, from L = {number(self.loss)}", rows, "a′ is the layer's input."


def backpropagation(model: Anatomy, x: Any, target: Any = None, loss: Loss = "square") -> Backpropagation:
    """The gradient of one row's loss, by matrices, from the last layer to the first. With no target, L is the output.

    >>> backpropagation(Neuron(2, "linear", init="zeros"), [3, 4], target=1).layers[0].dW.tolist()
    [[-6.0, -8.0]]
    """
    import numpy as np

    from nn.training.criterion import Criterion

    passes = _passes(model, x, "backpropagation")
    last = passes[-1][2]
    if target is not None:
        L = Criterion(loss)(last.a, containers.one_or_many("the target", target))
    elif len(last.a) == 1:
        L = last.a[0]
    else:
        raise ValueError(f"the model has {len(last.a)} outputs, so it needs a target to make one loss of them")

    d = np.array([0.0 if a.role == "constant" else grad(L, a) for a in last.a])
    steps = []
    for layer, before, record in reversed(passes):
        W = np.array([[w.data for w in neuron.w] for neuron in layer])
        slope = np.array([value_and_slope(neuron.activation, z.data)[1] for neuron, z in zip(layer, record.z)])
        with np.errstate(over="raise", invalid="raise"):
            delta = np.array(grad(L, record.z)) if record is last else d * slope
            through_a = np.allclose(delta, d * slope, rtol=1e-9, atol=1e-15)
            steps.append(LayerStep(d if through_a else None, slope, delta, dW=np.outer(delta, before), db=delta))
            d = W.T @ delta
    return Backpropagation(L.data, steps[::-1])


def _passes(model: Anatomy, x: Any, view: str) -> list[tuple[list[Neuron], list[float], LayerValues]]:
    """Each layer's neurons, the numbers that came in, and what it computed."""
    grid = standard_grid(model, view)
    inputs = [Value(v.data) for v in shapes.as_inputs(x, model.nin)]
    records = model.trace(inputs)
    incoming = [[a.data for a in layer] for layer in [inputs, *(record.a for record in records)]]
    return list(zip(grid, incoming, records))
