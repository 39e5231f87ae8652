"""Each speaker's dictionary, and where the dictionaries agree and clash."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.babel.corpus import Corpus, Reading
from engine.babel.view import TOKENS

Dictionary = dict[int, Reading]  # by token, for those that the speaker has sent


@dataclass(frozen=True, slots=True)
class SharedToken:
    """A token that is firm in more than one dictionary."""

    token: int
    speakers: dict[int, list[int]]  # by the feature that they mean by it
    support: int

    @property
    def clashes(self) -> bool:
        return len(self.speakers) > 1


def dictionary(corpus: Corpus, speaker: int) -> Dictionary:
    readings = (corpus.reading(token, corpus.spoken[speaker]) for token in range(TOKENS))
    return {reading.token: reading for reading in readings if reading}


def shared_tokens(dictionaries: Sequence[Dictionary]) -> list[SharedToken]:
    shared = []
    for token in range(TOKENS):
        speakers: dict[int, list[int]] = {}
        support = 0
        for seat, readings in enumerate(dictionaries):
            if (reading := readings.get(token)) and reading.firm:
                speakers.setdefault(reading.features[0], []).append(seat)
                support |= reading.support
        if sum(map(len, speakers.values())) > 1:
            shared.append(SharedToken(token, speakers, support))
    return shared
