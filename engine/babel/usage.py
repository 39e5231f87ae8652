"""Which tokens went with which features: the evidence that every dictionary rests on."""

from collections.abc import Iterable, Sequence

from engine.babel.scenes import FEATURE_WORDS, FEATURES
from engine.babel.view import MAX_TOKENS, TOKENS


class Usage:
    """Each message is one bit of an integer, so `among`, any set of messages, is a mask.

    A token stands for a feature as far as the two turn up in the same messages.
    """

    def __init__(self) -> None:
        self.sent = [0] * TOKENS
        self.shown = [0] * len(FEATURE_WORDS)
        self._places = [[0] * TOKENS for _ in range(MAX_TOKENS)]
        self._lengths = [0] * (MAX_TOKENS + 1)

    def add(self, bit: int, tokens: Sequence[int], target: int) -> None:
        self._lengths[len(tokens)] |= bit
        for place, token in enumerate(tokens):
            self.sent[token] |= bit
            self._places[place][token] |= bit
        for feature in FEATURES[target]:
            self.shown[feature] |= bit

    def misfit(self, token: int, feature: int, among: int) -> int:
        """How many of these messages have one of the two without the other."""
        return ((self.sent[token] ^ self.shown[feature]) & among).bit_count()

    def best_tokens(self, tokens: Sequence[int], feature: int, among: int) -> list[int]:
        """Those with the least misfit. For a feature that never came up, the unused ones."""
        sent, shown = self.sent, self.shown[feature]
        misfits = [((sent[token] ^ shown) & among).bit_count() for token in tokens]
        return least(tokens, misfits)

    def best_features(self, token: int, features: Sequence[int], among: int) -> list[int]:
        """Those with the least misfit, and of them the ones that word order allows."""
        best = least(features, [self.misfit(token, feature, among) for feature in features])
        if len(best) == 1:
            return best
        return [feature for feature in best if self.fits_word_order(token, feature, among)] or best

    def is_one_code(self, among: int) -> bool:
        """Whether one token for each feature explains all of these messages."""
        return _groups(self.sent, among) == _groups(self.shown, among)

    def fits_word_order(self, token: int, feature: int, among: int) -> bool:
        """Whether the token has stood in a place that varies just as this attribute does."""
        if len(_groups(self._lengths, among)) > 1:
            return False  # places shift, so they show nothing
        first = feature - feature % 4
        attribute = _groups(self.shown[first : first + 4], among)
        return any(
            _groups(place, among) == attribute for place in self._places if place[token] & among
        )


def least(options: Sequence[int], costs: Sequence[int]) -> list[int]:
    lowest = min(costs)
    return [option for option, cost in zip(options, costs, strict=True) if cost == lowest]


def _groups(masks: Iterable[int], among: int) -> list[int]:
    return sorted([group for mask in masks if (group := mask & among)])
