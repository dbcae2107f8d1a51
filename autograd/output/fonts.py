"""The fonts of every picture."""

from __future__ import annotations

import sys
import unicodedata
from functools import cache
from typing import Any

WEB_FONTS = "DejaVu Sans,Verdana,Arial,sans-serif"
# Graphviz needs a single name, since on macOS it takes a list for one. Verdana comes with macOS and Windows.
GRAPHVIZ_FONT = "Verdana" if sys.platform in ("darwin", "win32") else "DejaVu Sans"
_WIDE_SCRIPTS = {"Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS", "Droid Sans Fallback"}


def plain_text(text: str, bold: bool = False) -> dict[str, Any]:
    """matplotlib options under which a user's text stays text, in a font that has its characters."""
    family = ["DejaVu Sans"]
    if any(unicodedata.east_asian_width(c) in "WF" for c in text):
        from matplotlib.font_manager import fontManager

        family += sorted({font.name for font in fontManager.ttflist} & _WIDE_SCRIPTS)
    weight = "bold" if bold and len(family) == 1 else "normal"  # those fonts may have no bold
    return {"parse_math": False, "usetex": False, "family": family, "weight": weight}


def rough_width(text: str, size: float, bold: bool = False) -> float:
    """How wide text is in DejaVu Sans, the widest of our fonts, with no need to load it."""
    return size * (1.11 if bold else 1) * sum(map(_ems, text))


@cache
def _ems(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>")):
        return 0.25 if character in "⁽⁾" else 0.42
    if unicodedata.east_asian_width(character) in "WF" or character in "WMmw…@%":
        return 1
    if character in " .,·:;'′|()[]/-fijlrtI":
        return 0.37
    return 0.84 if character in "+−=×^<>#~&⊙" else 0.75 if character.isupper() else 0.64
