"""Rebuilds static/fonts/ and static/vendor/: `python -m scripts.refresh_static`.

Needs fonttools, npm, and Debian's fonts-noto-core.
"""

import subprocess
import tarfile
import tempfile
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.misc.transform import Transform
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from engine.babel.rules import GLYPHS
from scripts.text_fonts import build_text_fonts

STATIC = Path(__file__).parent.parent / "static"
PARTYSOCKET = "partysocket@1.3.0"
NOTO = Path("/usr/share/fonts/truetype/noto")
SOURCES = ("NotoSansSymbols", "NotoSansSymbols2", "NotoSansMath")

# A coarse grid keeps the file small, and is finer than the pixels of the largest tile.
EM = 256
INK = 0.84 * EM  # every glyph's longer side
MIDDLE = 0.36 * EM  # the height of every glyph's centre, which is that of a capital letter's


def evened_glyph(source: TTFont, character: str):
    outlines = source.getGlyphSet()
    outline, bounds = DecomposingRecordingPen(outlines), BoundsPen(outlines)
    outlines[source.getBestCmap()[ord(character)]].draw(outline)
    outline.replay(bounds)
    left, bottom, right, top = bounds.bounds
    scale = INK / max(right - left, top - bottom)
    centred = Transform().translate(EM / 2, MIDDLE).scale(scale)
    pen = TTGlyphPen(None)
    outline.replay(TransformPen(pen, centred.translate(-(left + right) / 2, -(bottom + top) / 2)))
    return pen.glyph()


def build_font() -> None:
    sources = [TTFont(NOTO / f"{name}-Regular.ttf") for name in SOURCES]
    names = {ord(character): f"uni{ord(character):04X}" for character in sorted(GLYPHS)}
    glyphs = {".notdef": TTGlyphPen(None).glyph()}
    for code, name in names.items():
        source = next(source for source in sources if code in source.getBestCmap())
        glyphs[name] = evened_glyph(source, chr(code))
    ascent, descent = round(EM / 2 + MIDDLE), round(EM / 2 - MIDDLE)
    font = FontBuilder(EM)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(names)
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (EM, glyph.xMin) for name, glyph in glyphs.items()})
    font.setupHorizontalHeader(ascent=ascent, descent=-descent)
    font.setupOS2(usWinAscent=ascent, usWinDescent=descent, fsType=0)
    credit = "; ".join(dict.fromkeys(source["name"].getDebugName(0) for source in sources))
    naming = {"familyName": "Glyphs", "styleName": "Regular", "psName": "Glyphs-Regular"}
    font.setupNameTable({**naming, "copyright": credit}, mac=False)
    font.setupPost(keepGlyphNames=False)
    font.save(STATIC / "fonts/glyphs.ttf")
    font.font.flavor = "woff2"
    font.save(STATIC / "fonts/glyphs.woff2")


def vendor_partysocket() -> None:
    target = STATIC / "vendor/partysocket"
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", PARTYSOCKET], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).iterdir())) as package:
            for member in ("dist/ws.js", "dist/ws.js.map", "LICENSE.txt"):
                content = package.extractfile(f"package/{member}").read()
                (target / Path(member).name).write_bytes(content)


if __name__ == "__main__":
    build_font()
    build_text_fonts(NOTO, STATIC / "fonts/card")
    vendor_partysocket()
