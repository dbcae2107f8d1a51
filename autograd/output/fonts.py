"""The fonts of every picture."""

from __future__ import annotations

import sys
import unicodedata
from typing import Any

WEB_FONTS = "DejaVu Sans,Verdana,Arial,sans-serif"
# Graphviz needs a single name, since on macOS it takes a list for one. Verdana comes with macOS and Windows.
GRAPHVIZ_FONT = "Verdana" if sys.platform in ("darwin", "win32") else "DejaVu Sans"
_WIDE_SCRIPTS = {"Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS", "Droid Sans Fallback"}


def plain_text(text: str, bold: bool = False) -> dict[str, Any]:
    """matplotlib options under which a user's text stays text, in a font that has its characters."""
    from matplotlib.font_manager import fontManager

    family = ["DejaVu Sans"]
    if any(unicodedata.east_asian_width(c) in "WF" for c in text):
        family += sorted({font.name for font in fontManager.ttflist} & _WIDE_SCRIPTS)
    weight = "bold" if bold and len(family) == 1 else "normal"  # those fonts may have no bold
    return {"parse_math": False, "usetex": False, "family": family, "weight": weight}
