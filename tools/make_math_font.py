"""Remake the maths font that our pages carry, and its licence, from STIX Two Math.

    python -m pip install "fonttools[woff]"
    python tools/make_math_font.py

It needs npm, which fetches the full font. Every player and typeset table holds a copy of the result, so add a character
only if formulas often use it. The browser takes any other character from the reader's fonts.
"""

import io
import shutil
import string
import subprocess
import tarfile
import tempfile
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from autograd._display.style import MATH_FONT

PACKAGE = "@fontsource/stix-two-math@5.3.0"
FOLDER = Path(__file__).parents[1] / "autograd/_display/math_font"


def characters_from(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


CHARACTERS = [
    string.ascii_letters + string.digits + " \u00a0!%'()*+,-./:;<=>?[]_{|}",
    characters_from("𝐴", "𝑧") + "ℎℓ",  # a browser draws a variable with these italic letters
    characters_from("𝛼", "𝜕") + "𝜖𝜙𝛥𝛴𝛻ΔΣ",
    "∂∇−×·⋅⊙⊤′…⋯⋮⋱→←≈≤≥∞",
    "^~¯˙ˆ˜\u0302\u0303\u0304\u0305\u0307",  # accents
]
STRETCHING = "()[]|"


def fetch() -> tuple[TTFont, str]:
    """The full font, and its licence."""
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([shutil.which("npm") or "npm", "pack", "--silent", PACKAGE], cwd=scratch, check=True)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as package:
            font = package.extractfile("package/files/stix-two-math-latin-400-normal.woff2").read()
            licence = package.extractfile("package/LICENSE").read().decode()
    return TTFont(io.BytesIO(font), recalcTimestamp=False), licence


def lower_the_prime(font: TTFont) -> None:
    """The font's prime is small and high already. MathML shrinks and raises it again, so undo the first time."""
    name, scale = font.getBestCmap()[ord("′")], 1.5
    glyph = font["glyf"][name]
    glyph.coordinates.translate((0, 80 - glyph.yMin))
    glyph.coordinates.scale((scale, scale))
    glyph.coordinates.toInt()
    font["hmtx"][name] = tuple(round(scale * length) for length in font["hmtx"][name])


def reduce(font: TTFont) -> None:
    """Keep our characters. For brackets, also keep the larger sizes, and the pieces that build one of any height."""
    variants, glyph_names = font["MATH"].table.MathVariants, font.getBestCmap()
    constructions = dict(zip(variants.VertGlyphCoverage.glyphs, variants.VertGlyphConstruction))
    brackets = sorted((glyph_names[ord(bracket)] for bracket in STRETCHING), key=font.getGlyphID)
    variants.VertGlyphCoverage.glyphs = brackets
    variants.VertGlyphConstruction = [constructions[name] for name in brackets]
    variants.HorizGlyphCoverage.glyphs, variants.HorizGlyphConstruction = [], []
    subsetter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 2, 5]))
    subsetter.populate(text="".join(CHARACTERS))
    subsetter.subset(font)


def rename(font: TTFont, licence: str) -> None:
    """A subset is a modified font, so it gets a name of its own. The licence goes inside, to be in every copy."""
    compact = MATH_FONT.replace(" ", "")
    for name_id, text in {1: MATH_FONT, 3: compact, 4: MATH_FONT, 6: compact, 13: licence}.items():
        font["name"].setName(text, name_id, platformID=3, platEncID=1, langID=0x409)


if __name__ == "__main__":
    font, licence = fetch()
    lower_the_prime(font)
    reduce(font)
    rename(font, licence)
    font.save(FOLDER / "math.woff2")
    (FOLDER / "OFL.txt").write_text(licence, "utf-8")
