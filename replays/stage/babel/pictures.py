"""Scenes as SVG paths in a 64 by 64 box."""

from typing import NamedTuple

from engine.babel.scenes import VALUES, scene_words

FILLS = ("#e2453c", "#3380e6", "#34a353", "#f3c31d")  # they hold up on light and on dark

# Each starts at the shape's centre.
_OUTLINES = (
    "m-14 0a14 14 0 1 0 28 0a14 14 0 1 0-28 0z",
    "m-12.5-12.5h25v25h-25z",
    "m0-13.5l15 26h-30z",
    "m0-14.5l4.4 9.4 10.4 1.3-7.6 7.2 1.9 10.2-9.1-5-9.1 5 1.9-10.2-7.6-7.2 10.4-1.3z",
)
_CENTRES = (
    ("32 32",),
    ("16 32", "48 32"),
    ("32 16", "16 48", "48 48"),
    ("16 16", "48 16", "16 48", "48 48"),
)


class Picture(NamedTuple):
    words: str
    fill: str
    path: str
    symbol: int  # the same for scenes that differ only in colour


def _picture(scene: int) -> Picture:
    shape, colour, count = VALUES[scene]
    path = "".join(f"M{centre}{_OUTLINES[shape]}" for centre in _CENTRES[count])
    return Picture(scene_words(scene), FILLS[colour], path, 4 * shape + count)


PICTURES = tuple(map(_picture, range(len(VALUES))))
SPRITE = tuple({picture.symbol: picture.path for picture in PICTURES}.items())
