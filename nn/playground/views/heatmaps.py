"""Convert numbers to what the page draws: colour indices for heatmaps, positions on axes, and SVG paths."""

from __future__ import annotations

import base64
import math
from functools import cache
from typing import Any

import numpy as np

from autograd._core.arrays import Array
from autograd._display.notation import UnicodeNotation
from autograd._display.style import NEGATIVE, POSITIVE, blend

# Okabe and Ito's colours. Each class also has a shape of its own.
CLASS_COLOURS = [NEGATIVE, POSITIVE, "#009e73", "#cc79a7", "#d55e00", "#8c8c8c"]
LEVELS = 42  # of confidence in one class, so that six classes fit in a byte
AxisRange = tuple[float, float]


@cache
def palettes() -> dict[str, list[list[int]]]:
    """The RGBA colour for each byte. Small values are transparent, so they suit both the light and the dark theme."""

    def rgba(colour: str, alpha: float) -> list[int]:
        return [*bytes.fromhex(colour[1:]), round(255 * alpha)]

    shades = [(POSITIVE if k > 127 else NEGATIVE, min(1, abs(k - 127) / 127)) for k in range(256)]
    # From blue through grey to orange, so that a point in the middle can still be seen.
    quantities = [blend("#c4c4c4", colour, share) for colour, share in shades]
    return {
        "quantity": [rgba(colour, 1) for colour in quantities],
        "quantityMap": [rgba(colour, 0.6) for colour in quantities],
        "signed": [rgba(colour, share) for colour, share in shades],
        "classes": [rgba(colour, 0.14 + 0.36 * k / (LEVELS - 1)) for colour in CLASS_COLOURS for k in range(LEVELS)],
    }


def signed(numbers: Array) -> Array:
    """Numbers from -1 to 1, as indices into the "signed" or "quantity" palettes."""
    return np.asarray(np.rint(127 + 127 * np.clip(numbers, -1, 1)))


def of_classes(classes: Array, confidence: Array) -> Array:
    """Classes, each with a confidence from 0 to 1, as indices into the "classes" palette."""
    return np.asarray(LEVELS * classes + np.rint((LEVELS - 1) * np.clip(confidence, 0, 1)))


def to_base64(places: Any) -> str:
    return base64.b64encode(np.asarray(places).astype(np.uint8).tobytes()).decode()


def format_number(x: float, digits: int = 3) -> str:
    return UnicodeNotation(digits).numeral(x)


def fraction_along(numbers: Any, span: AxisRange) -> Array:
    """How far along the span, from 0 to 1."""
    return np.asarray((np.asarray(numbers) - span[0]) / (span[1] - span[0]))


def ticks(span: AxisRange, most: int = 5) -> list[tuple[float, str]]:
    """Round numbers within the span, each as its position from 0 to 1 and its label."""
    least = (span[1] - span[0]) / most
    power_of_ten = 10.0 ** math.floor(math.log10(least))
    step = next(k * power_of_ten for k in (1, 2, 5, 10, 20) if k * power_of_ten >= least)
    marks = [k * step for k in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]
    return [(round(float(fraction_along(x, span)), 4), format_number(x, 6)) for x in marks]


def path(xs: Array, ys: Array) -> str:
    """An SVG path in a square of side 1,000, from fractions of its width and height."""
    across, down = (np.rint(1000 * np.clip(part, -9, 9)).astype(int).tolist() for part in (xs, 1 - ys))
    return "M" + " ".join(map("{},{}".format, across, down)) + "h0"
