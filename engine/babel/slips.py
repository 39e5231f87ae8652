"""Tests of one exchange against those before it. Each rules out the usual case in a few steps."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.babel.corpus import Corpus
from engine.babel.scenes import FEATURES


class Word(NamedTuple):
    """A token with a meaning, and the mask of the messages that show it."""

    token: int
    feature: int
    support: int


def dropped_words(corpus: Corpus, index: int) -> Iterator[Word]:
    """Firm words that the speaker has given this listener before, and left out this time."""
    said = corpus.utterances[index]
    sent, shown = corpus.usage.sent, corpus.usage.shown
    spoken = corpus.spoken[said.speaker] & (1 << index) - 1
    told = spoken & corpus.heard[said.listener]
    for feature in FEATURES[said.target]:
        times = shown[feature] & told
        if not times or times in [sent[token] & times for token in said.tokens]:
            continue
        last_time = corpus.utterances[times.bit_length() - 1]
        for token in sorted({*last_time.tokens} - {*said.tokens}):
            last_use = (sent[token] & shown[feature] & spoken).bit_length()
            if (word := firm_word(corpus, token, spoken & (1 << last_use) - 1)) and (
                word.feature == feature
            ):
                yield word


def clashes(corpus: Corpus, index: int) -> Iterator[tuple[Word, Word]]:
    """Firm words of this message, each with a rival sense that the listener has from others."""
    said = corpus.utterances[index]
    sent, shown = corpus.usage.sent, corpus.usage.shown
    spoken = corpus.spoken[said.speaker] & (2 << index) - 1
    known = corpus.witnessed(said.listener) & (1 << index) - 1 & ~spoken
    features = FEATURES[said.target]
    shape, colour, count = features
    for token in dict.fromkeys(said.tokens):
        others = sent[token] & known
        if others.bit_count() < 2:
            continue
        uses = others | sent[token] & spoken
        if uses in (uses & shown[shape], uses & shown[colour], uses & shown[count]):
            continue
        meant = firm_word(corpus, token, spoken)
        if not meant or meant.feature not in features:
            continue
        rival = firm_word(corpus, token, known)
        if rival and rival.feature != meant.feature:
            yield meant, rival


def ignored_word(corpus: Corpus, index: int) -> Word | None:
    """A token that pointed to the target and away from the pick, when none pointed the other way.

    It points to a feature that the listener has seen with it at least twice and never without:
    from this speaker if it has heard that much, and otherwise in all of its rounds.
    """
    said = corpus.utterances[index]
    sent, shown = corpus.usage.sent, corpus.usage.shown
    seen = corpus.witnessed(said.listener) & (1 << index) - 1
    target, picked = FEATURES[said.target], FEATURES[corpus.answers[index].picked]
    ignored = None
    for token in said.tokens:
        uses = sent[token] & seen & corpus.spoken[said.speaker]
        if uses.bit_count() < 2:
            uses = sent[token] & seen
        if uses.bit_count() < 2:
            continue
        for_target = [feature for feature in target if shown[feature] & uses == uses]
        for_pick = any(shown[feature] & uses == uses for feature in picked)
        if for_pick and not for_target:
            return None
        if for_target and not for_pick:
            ignored = ignored or Word(token, for_target[0], uses)
    return ignored


def firm_word(corpus: Corpus, token: int, among: int) -> Word | None:
    if (corpus.usage.sent[token] & among).bit_count() < 2:
        return None
    reading = corpus.reading(token, among)
    return Word(token, reading.features[0], reading.support) if reading and reading.firm else None
