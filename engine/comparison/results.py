"""The parts of a comparison's report. Their fields are the keys of its JSON."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    code: str
    label: str
    unit: str
    count: int
    chances: int


@dataclass(frozen=True)
class Candidate:
    name: str
    episodes: int
    mean: float | None
    low: float | None
    high: float | None
    by_seat: Sequence[float | None]
    cost_usd: float | None  # of its own seats; None for a reader who may not know
    rates: Sequence[Rate]


@dataclass(frozen=True)
class Parting:
    """A seed on which two candidates differ, and the first differing move of its widest pair."""

    seed: int
    difference: float
    seats: Sequence[int]
    step: int
    round: int  # from 1
    text: str
    a_url: str | None
    b_url: str | None


@dataclass(frozen=True)
class Difference:
    """`a`'s score less `b`'s, paired by seed."""

    a: str
    b: str
    mean: float | None
    low: float | None
    high: float | None
    settled: bool  # allowing for the number of pairs
    more_seeds: int | None
    by_seed: Sequence[float]
    furthest: Sequence[Parting]  # only for the leader's pairs


@dataclass(frozen=True)
class Score:
    candidate: str
    seed: int
    seats: Sequence[int]
    score: float
    url: str | None


@dataclass(frozen=True)
class Dropped:
    seed: int
    problem: str
    url: str | None


@dataclass(frozen=True)
class Report:
    game: str
    verdict: str
    cautions: Sequence[str]
    candidates: Sequence[Candidate]
    differences: Sequence[Difference]
    seeds: Sequence[int]  # those that count
    dropped: Sequence[Dropped]
    episodes: Sequence[Score]
