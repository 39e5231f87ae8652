"""What the air does to words."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from engine.garble.words import NEIGHBOURS, Reading, Words, scan
from engine.rng import Rng

PRIVATE_NOISE = 0.6
DROP_BELOW = 0.45
SWAP_BELOW = 0.85


class Band(StrEnum):
    CLEAR = "CLEAR"
    HAZY = "HAZY"
    ROUGH = "ROUGH"
    STORM = "STORM"


class Fate(StrEnum):
    OK = "ok"
    SWAP = "swap"
    DROP = "drop"
    STATIC = "static"


_BANDS = tuple(Band)


def band_of(interference: float) -> Band:
    return _BANDS[int(interference * 4)]  # a quarter each; interference stays below 1


@dataclass(frozen=True, slots=True)
class Weather:
    """One turn's noise. Only `forecast` is known beforehand."""

    forecast: float
    interference: float
    burst: bool
    burst_frac: float
    burst_len: int

    @property
    def band(self) -> Band:
        return band_of(self.interference)

    def static(self, word_count: int) -> range:
        """The positions that a burst wipes out."""
        start = int(self.burst_frac * word_count)
        return range(start, min(start + self.burst_len, word_count) if self.burst else start)


class Delivery(NamedTuple):
    """One text on its way to one listener. The listener itself knows only `arrived`."""

    said: Words
    heard: Words  # one for each word said; a lost word is ""
    static: range
    arrived: Words
    reading: Reading | None

    def fates(self) -> list[Fate]:
        return [
            Fate.STATIC if index in self.static else _fate(said, heard)
            for index, (said, heard) in enumerate(zip(self.said, self.heard, strict=True))
        ]


def _fate(said: str, heard: str) -> Fate:
    if not heard:
        return Fate.DROP
    return Fate.OK if heard == said else Fate.SWAP


@lru_cache(maxsize=1024)
def deliver(said: Words, seed: int, noise: float, static: range) -> Delivery:
    rng = Rng(seed)
    drop_below, swap_below = DROP_BELOW * noise, SWAP_BELOW * noise
    heard = []
    for word in said:
        draw = rng.fraction()
        if draw >= swap_below:
            heard.append(word)
        elif draw >= drop_below and (neighbours := NEIGHBOURS.get(word)):
            heard.append(neighbours[rng.rand(len(neighbours) - 1)])
        else:
            heard.append("")
    for index in static:
        heard[index] = ""
    arrived = tuple(filter(None, heard))
    return Delivery(said, tuple(heard), static, arrived, scan(arrived))
