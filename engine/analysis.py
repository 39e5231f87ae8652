"""What every game's analysis provides. It is a function of the log so far, and calls no model."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from engine.events import Event, Json, MoveEvent
from engine.table import AnyTable
from engine.text import counted

T = TypeVar("T", bound=AnyTable)


@dataclass(frozen=True, slots=True)
class FindingKind:
    code: str
    label: str
    unit: str  # what its rate counts, as in "0 of 192 offers"


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    seat: int
    steps: tuple[int, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Measure:
    """A column of a `TallyTable`: the sum of one count, or that divided by the sum of another."""

    label: str
    count: str
    per: str | None = None
    is_share: bool = False

    def shown(self, count: int, out_of: int) -> str:
        if self.per is None:
            return f"{count:,}"
        return format(count / out_of, ".0%" if self.is_share else ",.1f") if out_of else "–"


@dataclass(frozen=True, slots=True)
class TallyTable:
    """A table whose cells are sums, so that it can be pooled over any set of episodes."""

    code: str
    title: str
    explanation: str
    groups: tuple[str, ...]  # its rows, in order
    measures: tuple[Measure, ...]


@dataclass(frozen=True, slots=True)
class Tally:
    """One seat's counts in one row of a `TallyTable`, and the steps behind each count."""

    table: str
    group: str
    seat: int
    counts: Mapping[str, int]
    steps: Mapping[str, Sequence[int]]


FELL_BACK = FindingKind("fell-back", "A bot moved in the model's place", "moves")


class Analyst(ABC, Generic[T]):
    """Follows an episode event by event, so it never knows more than the playhead does."""

    finding_kinds: ClassVar[Sequence[FindingKind]]  # gravest first; includes FELL_BACK
    tally_tables: ClassVar[Sequence[TallyTable]] = ()
    row_name: ClassVar[str]  # what one of `rows()` is, such as "exchange"
    row_columns: ClassVar[Sequence[str]]

    def __init__(self, table: T) -> None:
        self.table = table
        self.fallbacks: dict[int, str] = {}
        self.chances: Counter[tuple[str, int]] = Counter()  # by (code, seat)
        self._flagged: dict[tuple[str, int, Hashable], list[int]] = {}
        self._last_move_round = [-1] * table.seats

    def follow(self, event: Event, fallback: str | None = None) -> None:
        """Apply the next event to the table, and study it."""
        self.table.apply(event)
        step = len(self.table.events) - 1
        if fallback:
            self.fallbacks[step] = fallback
        if isinstance(event, MoveEvent) and self._last_move_round[event.seat] < self.table.round:
            self._last_move_round[event.seat] = self.table.round
            self.chances[FELL_BACK.code, event.seat] += 1
            if fallback:
                self.flag(FELL_BACK, event.seat, step)
        self.study(event, step)

    def flag(self, kind: FindingKind, seat: int, step: int, about: Hashable = None) -> None:
        """Note one occurrence. Those with the same kind, seat and `about` are one finding."""
        self._flagged.setdefault((kind.code, seat, about), []).append(step)

    def findings(self) -> list[Finding]:
        """The gravest kind first, and within a kind the most repeated."""
        rank = {kind.code: index for index, kind in enumerate(self.finding_kinds)}
        found = [
            Finding(code, seat, tuple(steps), self._sentence(code, seat, steps, about))
            for (code, seat, about), steps in self._flagged.items()
        ]
        return sorted(found, key=lambda finding: (rank[finding.code], -len(finding.steps)))

    def rates(self, seat: int) -> dict[str, tuple[int, int]]:
        """For each finding's code, how often it happened and how often it could have."""
        steps: dict[str, set[int]] = {kind.code: set() for kind in self.finding_kinds}
        for (code, flagged_seat, _), flagged in self._flagged.items():
            if flagged_seat == seat:
                steps[code].update(flagged)
        return {code: (len(hits), self.chances[code, seat]) for code, hits in steps.items()}

    def _sentence(self, code: str, seat: int, steps: Sequence[int], about: Hashable) -> str:
        if code != FELL_BACK.code:
            return self.describe(code, seat, steps, about)
        reasons = "; ".join(dict.fromkeys(self.fallbacks[step] for step in steps))
        alias = self.table.aliases[seat]
        return f"A bot made {counted(len(steps), 'move')} for {alias}: {reasons}."

    @abstractmethod
    def study(self, event: Event, step: int) -> None:
        """Count `chances` and `flag` findings. Keep it cheap: comparisons run it on every event."""

    @abstractmethod
    def describe(self, code: str, seat: int, steps: Sequence[int], about: Hashable) -> str:
        """One of the game's own findings, as a sentence."""

    @abstractmethod
    def summary(self) -> list[str]:
        """Three to five sentences on how the match went."""

    @abstractmethod
    def report(self) -> Json:
        """The game's own analysis, for the API."""

    @abstractmethod
    def rows(self) -> Iterable[Json]:
        """One flat row for each exchange or ticket, with the keys in `row_columns`.

        A column whose name ends in `seat` holds a seat's number or None; a table of many episodes
        adds that seat's policy and model beside it.
        """

    def together(self, seat: int, other: int) -> float | None:
        """How well a seat did with another at the table. None: they never met."""
        return self.table.scores()[seat]

    def tallies(self) -> Iterable[Tally]:
        return ()
