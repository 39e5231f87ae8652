"""Sets type for a card. SVG neither wraps nor cuts a line, so we measure the text here."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from django.conf import settings

FONTS: Path = settings.ASSETS / "static" / "fonts"
UNITS_PER_EM = 1000
UNKNOWN_WIDTH = 1200  # an emoji's, which is more than most
MAX_CHARACTERS = 200  # more than fit on any line


@cache
def _widths(face: str) -> dict[str, int]:
    faces: dict[str, dict[str, int]] = json.loads((FONTS / "card/widths.json").read_bytes())
    return faces[face]


def lacking(text: str) -> set[str]:
    """The characters that the card's own text fonts can't draw."""
    return {char for char in text if not char.isascii()} - _widths("sans").keys()


@dataclass(frozen=True)
class Type:
    face: str  # sans, bold or serif
    size: int

    def width(self, text: str) -> int:
        return round(sum(map(self._advance, text)))

    def fitted(self, text: str, room: float) -> str:
        """One line that fits, without the characters that XML forbids or that steer text."""
        line = "".join(filter(str.isprintable, " ".join(text[:MAX_CHARACTERS].split())))
        if self.width(line) <= room:
            return line
        ends = accumulate(map(self._advance, line), initial=self.width("…"))
        return line[: max(sum(end <= room for end in ends) - 1, 0)].rstrip() + "…"

    def two_lines(self, text: str, room: float) -> list[str]:
        """One line if it fits, and otherwise two of about the same length."""
        if self.width(text) <= room:
            return [self.fitted(text, room)]
        words = text.split()
        halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(len(words))]
        fitting = [it for it in halves if self.width(it[0]) <= room]
        # A break after a sentence or a clause reads best.
        clean = [it for it in fitting if it[0].endswith((".", ":")) and self.width(it[1]) <= room]
        lines = min(clean or fitting, key=lambda it: max(map(self.width, it)))
        return [self.fitted(line, room) for line in lines]

    def _advance(self, char: str) -> float:
        return _widths(self.face).get(char, UNKNOWN_WIDTH) * self.size / UNITS_PER_EM
