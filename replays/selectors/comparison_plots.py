"""Where to draw scores and differences, in percentages, so that text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.comparison.results import Difference

MOST_DOTS = 1000


class Estimated(Protocol):
    @property
    def mean(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


@dataclass(frozen=True)
class Whisker:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Dot:
    seed: int
    difference: float
    x: float
    y: float


@dataclass(frozen=True)
class Plot:
    """Zero is halfway up, and `reach` is the difference at the top."""

    difference: Difference
    dots: Sequence[Dot]
    reach: float
    mean_y: float
    band_y: float
    band_height: float
    ahead: int
    behind: int
    level: int


def whiskers(scores: Sequence[Estimated]) -> list[Whisker | None]:
    """Intervals on one scale."""
    ends = [end for it in scores for end in (it.mean, it.low, it.high) if end is not None]
    least, span = min(ends, default=0), max(ends, default=0) - min(ends, default=0)

    def x(value: float) -> float:
        return round(100 * (value - least) / span, 1) if span else 50

    def whisker(score: Estimated) -> Whisker | None:
        if score.mean is None:
            return None
        ends = (score.mean if end is None else end for end in (score.low, score.high))
        return Whisker(x(score.mean), *map(x, ends))

    return [whisker(score) for score in scores]


def difference_plot(difference: Difference, seeds: Sequence[int]) -> Plot:
    """Of very many seeds, it draws an even sample. The counts are of all."""
    gaps = difference.by_seed
    reach = max(map(abs, gaps)) or 1

    def y(value: float | None) -> float:
        value = (difference.mean or 0) if value is None else value
        return round(min(max(50 - 50 * value / reach, 0), 100), 1)

    dots = [
        Dot(seeds[index], gaps[index], round(100 * (index + 0.5) / len(gaps), 2), y(gaps[index]))
        for index in range(0, len(gaps), 1 + (len(gaps) - 1) // MOST_DOTS)
    ]
    top, bottom = y(difference.high), y(difference.low)
    counts = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps), gaps.count(0)
    return Plot(difference, dots, reach, y(difference.mean), top, round(bottom - top, 1), *counts)
