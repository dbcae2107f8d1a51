"""Every setting, with its default and its limits. Controls and links both send text, so one parser checks both."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from typing import Any

from autograd._graph.expressions import MAX_LENGTH
from nn.activations import ACTIVATIONS
from nn.datasets import FEATURES
from nn.explaining.passes import MAX_WEIGHTS
from nn.losses import LOSSES

MAX_LAYERS, MAX_NEURONS, MAX_INPUTS, MAX_CLASSES = 8, 16, 12, 6
MAX_ROWS, MAX_COLUMNS, MAX_POINTS, MAX_BYTES, MAX_LINK = 5000, 100, 500, 1_000_000, 20_000
DRAWING_LIMIT = 2.5  # a drawn point's coordinates are between minus this and plus this

GENERATED = {
    "moons": "Moons", "circles": "Circles", "xor": "XOR", "spiral": "Spiral", "blobs": "Three blobs",
    "curve": "A curve to regress",
}  # fmt: skip
SHORT_LABELS = {"rate": "rate", "l1": "L1", "l2": "L2", "noise": "noise", "seed": "seed", "sample": "data seed"}
FILE_SETTINGS = ("columns", "unticked", "target", "task")
DATA_SETTINGS = {"drawn": ("points",), "csv": FILE_SETTINGS}  # those that only one kind of data uses
# These have no effect on training.
VIEW_SETTINGS = ("preset", "speed", "edges", "hide", "tab", "formula", "values", "worksheet")
EDITABLE_SETTINGS = ("rate", "l1", "l2")  # these can change in the middle of a run. Any other starts it again
MAX_VALUES = 2 * MAX_INPUTS  # the values of a formula's inputs, and of some that it had before
Layers = tuple[tuple[int, str], ...]  # the size and activation of each hidden layer


def as_text(value: Any) -> str:
    """A setting's value as it is written in a link.

    >>> as_text(((4, "tanh"), (2, "relu"))), as_text(0.5), as_text(1.0)
    ('4:tanh,2:relu', '0.5', '1')
    """
    if isinstance(value, tuple | list):
        return ",".join(":".join(map(as_text, x)) if isinstance(x, tuple | list) else as_text(x) for x in value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def counted(count: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1000, "row")
    ('1 row', '1,000 rows')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def is_small_enough(layers: Layers) -> bool:
    """Whether these hidden layers are small enough for `nn.explain` to draw, with any data."""
    sizes = [MAX_INPUTS, *(size for size, _ in layers), MAX_CLASSES]
    weights = sum((nin + 1) * nout for nin, nout in pairwise(sizes))
    return len(layers) <= MAX_LAYERS and 0 < min(sizes) <= max(sizes) <= MAX_NEURONS and weights <= MAX_WEIGHTS


def number_in(low: float, high: float, kind: type = float) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        with suppress(ValueError):
            if low <= (number := kind(text[:400].replace("−", "-"))) <= high:
                return number
        wanted = "whole number" if kind is int else "number"
        raise ValueError(f"{text[:20]!r} is not a {wanted} from {low:,} to {high:,}")

    return read


def _read(name: str, text: str) -> Any:
    if name not in _PARSERS:
        raise ValueError(f"there is no setting {name[:20]!r}")
    try:
        return _PARSERS[name](text)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _one_of(choices: Iterable[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in list(choices):
            raise ValueError(f"{text[:20]!r} is not one of {', '.join(choices)}")
        return text

    return read


def _text(most: int) -> Callable[[str], str]:
    def read(text: str) -> str:
        if len(text) > most:
            raise ValueError(f"it has {len(text):,} characters, and the limit is {most}")
        return text

    return read


def _list_of(most: int, *parts: Callable[[str], Any], least: int = 0) -> Callable[[str], Any]:
    """A parser for items between commas. Each item has one or more `parts`, between colons."""

    def read(text: str) -> Any:
        items = [item.split(":") for item in text.split(",") if item]
        if not least <= len(items) <= most or any(len(item) != len(parts) for item in items):
            message = f"it takes {least} to {most} items"
            if len(parts) > 1:
                message += f", each of {len(parts)} parts"
            raise ValueError(message)
        found = [tuple(part(word) for part, word in zip(parts, item)) for item in items]
        if len(parts) > 1:
            return tuple(found)
        return tuple(dict.fromkeys(item[0] for item in found))  # without repeats

    return read


def _layers(text: str) -> Layers:
    layers: Layers = _list_of(MAX_LAYERS, number_in(1, MAX_NEURONS, int), _one_of(ACTIVATIONS))(text)
    if not is_small_enough(layers):
        raise ValueError("the network has too many weights for the playground")
    return layers


def _controls(text: str) -> Any:
    return _list_of(len(LABELS), _one_of(LABELS))(text)


_SEED, _COORDINATE = number_in(0, 999_999_999, int), number_in(-DRAWING_LIMIT, DRAWING_LIMIT)
_COLUMN, _FEATURE = number_in(0, MAX_COLUMNS, int), _one_of(FEATURES)
_POINTS = _list_of(MAX_POINTS, _COORDINATE, _COORDINATE, number_in(0, 2, int))
read_weight = number_in(-1_000_000, 1_000_000)
_VALUES = _list_of(MAX_VALUES, _text(MAX_LENGTH), read_weight)


def setting(default: Any, parser: Callable[[str], Any], label: str = "") -> Any:
    """A field of `Settings`. One with a label has a control, which a link can hide."""
    return field(default=default, metadata={"parser": parser, "label": label})


@dataclass(frozen=True)
class Settings:
    preset: str = setting("", _text(20), "Experiment")  # the preset whose hint is shown
    data: str = setting("moons", _one_of([*GENERATED, "drawn", "csv", "own"]), "Data set")
    count: int = setting(200, number_in(4, MAX_ROWS, int), "Points")
    noise: float = setting(0.1, number_in(0, 2), "Noise")
    sample: int = setting(0, _SEED, "Data seed")  # of the data and of its split
    test: float = setting(0.25, number_in(0, 0.9), "Held for testing")
    points: tuple[tuple[float, float, int], ...] = setting(((-1.0, -1.0, 0), (1.0, 1.0, 1)), _POINTS)
    columns: tuple[int, ...] = setting((), _list_of(MAX_INPUTS, _COLUMN, least=1), "Input columns")
    unticked: tuple[int, ...] = setting((), _list_of(MAX_COLUMNS, _COLUMN))  # the columns that the user took away
    target: int = setting(0, _COLUMN, "Predict")
    task: str = setting("classes", _one_of(["classes", "number"]), "Predict as")
    scaling: str = setting("none", _one_of(["none", "standard"]), "Scale")
    features: tuple[str, ...] = setting(("x1", "x2"), _list_of(len(FEATURES), _FEATURE, least=1), "Input features")
    layers: tuple[tuple[int, str], ...] = setting(((4, "tanh"), (2, "tanh")), _layers, "Layers")
    output: str = setting("sigmoid", _one_of(ACTIVATIONS), "Output activation")
    init: str = setting("scaled", _one_of(["scaled", "uniform", "zeros", "own"]), "Starting weights")
    seed: int = setting(0, _SEED, "Seed")
    loss: str = setting("cross_entropy", _one_of(LOSSES), "Loss")
    l1: float = setting(0, number_in(0, 100), "L1 penalty")
    l2: float = setting(0, number_in(0, 100), "L2 penalty")
    optimizer: str = setting("sgd", _one_of(["sgd", "momentum", "adam"]), "Optimizer")
    rate: float = setting(0.3, number_in(0, 1000), "Learning rate")
    batch: int = setting(0, number_in(0, MAX_ROWS, int), "Batch size")  # 0 means all the rows
    speed: int = setting(300, number_in(1, 100_000, int), "Speed")  # steps a second
    edges: str = setting("weights", _one_of(["weights", "gradients"]), "Edges show")
    hide: tuple[str, ...] = setting((), _controls)
    tab: str = setting("train", _one_of(["train", "formula"]), "Formula tab")
    formula: str = setting("L = (tanh(w*x + b) - y)^2", _text(MAX_LENGTH))
    values: tuple[tuple[str, float], ...] = setting((("w", 0.5), ("x", 2.0), ("b", -0.5), ("y", 1.0)), _VALUES)
    worksheet: str = setting("closed", _one_of(["open", "closed"]))

    @property
    def has_no_points(self) -> bool:
        return self.data == "drawn" and not self.points

    @property
    def for_other_data(self) -> list[str]:
        """The names of the settings that are kept, unused, until a drawing or a file is chosen again."""
        return [name for data, names in DATA_SETTINGS.items() if data != self.data for name in names]

    def taking(self, names: Iterable[str], source: Settings) -> Settings:
        """A copy in which the named settings are those of `source`."""
        return replace(self, **{name: getattr(source, name) for name in names})

    def with_changes(self, texts: Mapping[str, str]) -> Settings:
        """A copy with some settings changed. Each new value is given as text, and is checked."""
        return replace(self, **{name: _read(name, text) for name, text in texts.items()})

    def differences(self, other: Settings) -> list[str]:
        """The names of the settings that make training with `other` different from training with these.

        >>> Settings().differences(Settings(rate=1, speed=30))
        ['rate']
        """
        ignored = [*VIEW_SETTINGS, "unticked", *self.for_other_data]
        if self.data not in GENERATED:
            ignored += ["count", "noise"]
        names = [f.name for f in fields(self) if f.name not in ignored]
        return [name for name in names if getattr(self, name) != getattr(other, name)]


LABELS = {f.name: f.metadata["label"] for f in fields(Settings) if f.metadata["label"]}
_PARSERS = {f.name: f.metadata["parser"] for f in fields(Settings)}
