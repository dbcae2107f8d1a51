"""The colours and fonts of every picture. Colour-blind readers can tell Okabe and Ito's orange and blue apart."""

from __future__ import annotations

import base64
import math
import sys
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

POSITIVE, NEGATIVE = "#e69f00", "#3a9ad9"
DECADES = 3  # a gradient this many powers of ten below the largest gets the palest colour


class Theme(NamedTuple):
    paper: str
    ink: str
    muted: str
    line: str
    input: str
    parameter: str
    operation: str
    highlight: str
    collecting: str
    finished: str
    carried: str  # this and the next two colour a step's incoming gradient, local derivative and running total
    local: str
    total: str
    strongest_tint: float  # the largest share of colour in a background on which text is still easy to read


LIGHT = Theme(
    "#ffffff", "#1c2128", "#59636e", "#7d8791", "#e2f3e8", "#efe7f8", "#e9edf1", "#c2185b", "#fff3cf", "#e4e8ec",
    "#0058b8", "#b8400a", "#00704f", 0.85,
)  # fmt: skip
DARK = Theme(
    "#14181d", "#f0f3f6", "#aab4bf", "#8b96a1", "#1d3a2a", "#372b4b", "#2c343d", "#ff7eb0", "#3d3312", "#303943",
    "#80bdff", "#ffa166", "#58dcae", 0.55,
)  # fmt: skip


def gradient_colour(grad: float, largest: float, theme: Theme) -> str:
    """Orange if positive, blue if negative, and paler the smaller it is."""
    if grad == 0:
        return theme.paper
    size = max(0.0, 1 + (math.log10(abs(grad)) - math.log10(largest)) / DECADES)
    share = theme.strongest_tint * (0.18 + 0.82 * size**2)
    return blend(theme.paper, POSITIVE if grad > 0 else NEGATIVE, share)


@lru_cache(maxsize=256)
def blend(paper: str, colour: str, share: float) -> str:
    """Mix two #rrggbb colours. `share` is the fraction of the second, from 0 to 1."""
    channels = zip(bytes.fromhex(paper[1:]), bytes.fromhex(colour[1:]))
    return "#" + bytes(round(under + share * (over - under)) for under, over in channels).hex()


# ---- Fonts

WEB_FONTS = "DejaVu Sans,Verdana,Arial,sans-serif"
MATH_FONT = "Chainrule Math"  # a subset of STIX Two Math, made by tools/make_math_font.py
# The others supply any character that ours lacks.
MATH_FONTS = f"'{MATH_FONT}','STIX Two Math','Cambria Math','Latin Modern Math',math"
# Graphviz needs a single name, since on macOS it takes a list for one. Verdana comes with macOS and Windows.
GRAPHVIZ_FONT = "Verdana" if sys.platform in ("darwin", "win32") else "DejaVu Sans"
_EAST_ASIAN_FONTS = {"Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS", "Droid Sans Fallback"}


@cache
def math_font_face() -> str:
    """CSS that embeds our maths font. Browsers need such a font to draw tall brackets, and many lack one."""
    font = files(__package__).joinpath("math_font", "math.woff2").read_bytes()
    return f'@font-face{{font-family:"{MATH_FONT}";src:url(data:font/woff2;base64,{base64.b64encode(font).decode()})}}'


def math_style(selector: str) -> str:
    """CSS for the formulas inside `selector`. Chromium ignores a matrix's `columnalign`, so the CSS repeats it."""
    return (
        f"{selector} math{{font-family:{MATH_FONTS}}}"
        f"{selector} mtd{{padding:0.15em 0.4em}}"
        f"{selector} mtd[columnalign=right]{{text-align:right;text-align:-webkit-right}}"
    )


def plain_text(text: str, bold: bool = False) -> dict[str, Any]:
    """matplotlib options that show text as typed (never as LaTeX), in a font that has its characters."""
    family = ["DejaVu Sans"]
    if any(unicodedata.east_asian_width(c) in "WF" for c in text):
        from matplotlib.font_manager import fontManager

        family += sorted({font.name for font in fontManager.ttflist} & _EAST_ASIAN_FONTS)
    weight = "bold" if bold and len(family) == 1 else "normal"  # those fonts may have no bold
    return {"parse_math": False, "usetex": False, "family": family, "weight": weight}


def can_print(text: str) -> bool:
    """Whether our PDFs can show some text. They set one character after another, from left to right."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    fonts = [get_font(findfont(FontProperties(family=[name]))) for name in plain_text(text)["family"]]
    is_right_to_left = any(unicodedata.bidirectional(c) in ("R", "AL") for c in text)
    return not is_right_to_left and all(any(font.get_char_index(ord(c)) for font in fonts) for c in text)


@lru_cache(maxsize=1024)
def rough_width(text: str, size: float, bold: bool = False) -> float:
    """Estimate the width of text in DejaVu Sans, the widest of our fonts, without loading the font."""
    return size * (1.11 if bold else 1) * sum(map(_width_in_ems, text))


@cache
def _width_in_ems(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>")):
        return 0.25 if character in "⁽⁾" else 0.42
    if unicodedata.east_asian_width(character) in "WF" or character in "WMmw…@%":
        return 1
    if character in " .,·:;'′|()[]/-fijlrtI":
        return 0.37
    if character in "+−=×^<>#~&⊙":
        return 0.84
    return 0.75 if character.isupper() else 0.64
