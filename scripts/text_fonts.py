"""Cuts the fonts of link previews out of Noto, with a table of their characters' widths."""

import json
from io import BytesIO
from pathlib import Path

from fontTools.merge import Merger
from fontTools.subset import Options, Subsetter, parse_unicodes
from fontTools.ttLib import TTFont

LATIN = "20-7E,A0-17F,2010-2027,20AC"
SCRIPTS = {
    "NotoSans": f"{LATIN},218-21B,386-3CE,400-45F,490-491,1A0-1B0,1EA0-1EF9,FFFD",
    "NotoSansHebrew": "5D0-5EA",
    "NotoSansArabic": "60C,61F,621-64A,660-669,67E,686,698,6A9,6AF,6CC",
}
SIGNS = {"NotoSansMath-Regular": "2192,2212", "NotoSansSymbols2-Regular": "2713,2717"}
FACES = {
    "sans": {f"{name}-Regular": codes for name, codes in SCRIPTS.items()} | SIGNS,
    "bold": {f"{name}-Bold": codes for name, codes in SCRIPTS.items()} | SIGNS,
    "serif": {"NotoSerif-Regular": LATIN},
}


def subset(path: Path, codes: str) -> BytesIO:
    options = Options(hinting=False, notdef_outline=True)
    options.drop_tables += ["MATH", "vhea", "vmtx"]
    font, subsetter, file = TTFont(path), Subsetter(options), BytesIO()
    subsetter.populate(unicodes=parse_unicodes(codes))
    subsetter.subset(font)
    font.save(file)
    return file


def build_text_fonts(noto: Path, folder: Path) -> None:
    """Each face is one file, because resvg falls back badly within a line that mixes scripts."""
    folder.mkdir(exist_ok=True)
    widths = {}
    for face, sources in FACES.items():
        parts = [subset(noto / f"{name}.ttf", codes) for name, codes in sources.items()]
        font = Merger().merge(parts)
        # A name of its own keeps a system's whole Noto from being taken in its place.
        font["name"].setName(f"Card {'Serif' if face == 'serif' else 'Sans'}", 1, 3, 1, 0x409)
        font["head"].created = font["head"].modified = 0
        font.recalcTimestamp = False
        font.save(folder / f"{face}.ttf")
        characters = font.getBestCmap().items()
        widths[face] = {chr(code): font["hmtx"][name][0] for code, name in characters}
    table = json.dumps(widths, ensure_ascii=False, separators=(",", ":"))
    (folder / "widths.json").write_text(table + "\n", encoding="utf-8")
