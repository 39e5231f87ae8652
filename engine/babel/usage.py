"""Which glyphs went with which features: the evidence that every dictionary rests on."""

from collections.abc import Iterable

from engine.babel.scenes import FEATURE_WORDS, FEATURES


class Usage:
    """Each message is one bit of an integer, so `among`, any set of messages, is a mask.

    A glyph stands for a feature as far as the two turn up in the same messages.
    """

    def __init__(self, alphabet: str) -> None:
        self.sent = dict.fromkeys(alphabet, 0)
        self.shown = [0] * len(FEATURE_WORDS)

    def add(self, bit: int, message: str, target: int) -> None:
        for glyph in message:
            self.sent[glyph] |= bit
        for feature in FEATURES[target]:
            self.shown[feature] |= bit

    def misfit(self, glyph: str, feature: int, among: int) -> int:
        """How many of these messages have one of the two without the other."""
        return ((self.sent[glyph] ^ self.shown[feature]) & among).bit_count()

    def best_glyphs(self, glyphs: Iterable[str], feature: int, among: int) -> list[str]:
        """Those with the least misfit. For a feature that never came up, the unused ones."""
        sent, shown = self.sent, self.shown[feature]
        misfits = {glyph: ((sent[glyph] ^ shown) & among).bit_count() for glyph in glyphs}
        least = min(misfits.values())
        return [glyph for glyph, misfit in misfits.items() if misfit == least]

    def is_one_code(self, among: int) -> bool:
        """Whether one glyph for each feature explains all of these messages."""
        glyphs = [bits for sent in self.sent.values() if (bits := sent & among)]
        features = [bits for shown in self.shown if (bits := shown & among)]
        return sorted(glyphs) == sorted(features)
