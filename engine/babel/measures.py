"""Did they communicate? Success beside the blind listener's, and how orderly each code is."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import prod
from statistics import correlation

from rapidfuzz.distance import Levenshtein

from engine.babel.corpus import Answer, Utterance
from engine.babel.dictionary import Dictionary
from engine.babel.scenes import DISTANCES, possible_targets

FEWEST_MESSAGES = 4  # for a correlation; three messages make only three pairs
SIGNIFICANCE = 0.05


@dataclass(frozen=True, slots=True)
class Success:
    successes: int
    tries: int
    # What the blind listener expects on each lineup, where the corpus holds it.
    blind_chances: tuple[float, ...]

    @property
    def share(self) -> float | None:
        return self.successes / self.tries if self.tries else None

    @property
    def blind_share(self) -> float | None:
        chances = self.blind_chances
        return sum(chances) / len(chances) if chances else None

    def beats_blind(self) -> bool:
        """Whether the blind listener would do as well less than one time in twenty."""
        if len(self.blind_chances) < self.tries:
            return False
        at_most = [prod(self.blind_chances)] + [0.0] * (self.tries - self.successes)  # misses
        for chance in self.blind_chances:
            for count in range(len(at_most) - 1, 0, -1):
                at_most[count] += at_most[count - 1] * (1 - chance) / chance
        return sum(at_most) < SIGNIFICANCE


@lru_cache(maxsize=4096)  # the tabs ask about every lineup again in each round
def blind_chance(lineup: tuple[int, ...]) -> float:
    return 1 / len(possible_targets(lineup))


def success(exchanges: Iterable[tuple[Utterance, Answer]]) -> Success:
    successes = tries = 0
    chances = []
    for said, answer in exchanges:
        tries += 1
        successes += answer.picked == said.target
        if answer.lineup:
            chances.append(blind_chance(answer.lineup))
    return Success(successes, tries, tuple(chances))


def consistency(readings: Dictionary) -> float | None:
    """Of the messages with a token or its meaning, the share with both; for tokens sent twice."""
    repeated = [reading for reading in readings.values() if reading.uses.bit_count() > 1]
    both = sum(reading.support.bit_count() for reading in repeated)
    return both / (both + sum(reading.misfit for reading in repeated)) if repeated else None


def topographic_similarity(utterances: Sequence[Utterance]) -> float | None:
    """Spearman's correlation, over pairs of messages, of scene distance with edit distance."""
    if len(utterances) < FEWEST_MESSAGES:
        return None
    pairs = list(combinations(utterances, 2))
    scenes = [DISTANCES[a.target][b.target] for a, b in pairs]
    edits = [Levenshtein.distance(a.tokens, b.tokens) for a, b in pairs]
    if len({*scenes}) == 1 or len({*edits}) == 1:
        return None
    # scipy's spearmanr gives the same, but takes a second to import on a page's first view.
    return correlation(_ranks(scenes), _ranks(edits))


def _ranks(values: list[int]) -> list[float]:
    ordered = sorted(values)
    ranks = {v: (bisect_left(ordered, v) + bisect_right(ordered, v)) / 2 for v in {*values}}
    return [ranks[value] for value in values]
