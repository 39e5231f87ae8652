"""Reserves money before model calls and settles it after, a whole lot in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto

from django.db import transaction
from django.utils import timezone

from engine.claude.calls import LOST, Answer, Call
from engine.match import Halt
from replays.models.calls import TOKEN_FIELDS, DailySpend, ModelCall
from replays.models.episodes import UNFINISHED, Episode
from replays.services.episodes import Superseded

GRACE_SECONDS = 30
ANSWER_FIELDS = ("outcome", "why", "problem", "text", "response", "request_id", "seconds")
SETTLE_SQL = 'UPDATE {} SET {} WHERE "key" = %s'.format(
    ModelCall._meta.db_table,
    ", ".join(f'"{name}" = %s' for name in (*ANSWER_FIELDS, *TOKEN_FIELDS, "cost")),
)
CLOCK_SQL = f"UPDATE {Episode._meta.db_table} SET clock_used = %s WHERE id = %s AND clock_used < %s"


@dataclass(frozen=True, slots=True)
class Entry:
    episode: Episode  # as this copy of the match has it
    call: Call

    @property
    def key(self) -> str:
        return f"{self.episode.id}:{self.call.round}:{self.call.seat}:{self.call.attempt}"


@dataclass(frozen=True, slots=True)
class Claim(Entry):
    request_shared: int
    playing_since: datetime


@dataclass(frozen=True, slots=True)
class Settlement(Entry):
    answer: Answer
    cost: float
    clock_used: float


class Signal(Enum):
    GO = auto()
    WAIT = auto()  # for calls that are out: the same one, or those whose money it needs


Verdict = Answer | Signal | Halt | Superseded


@transaction.atomic
def calls_enter(entries: Sequence[Claim | Settlement]) -> list[Verdict]:
    """A verdict for each entry. The number of queries doesn't grow with the number of entries."""
    books = _Books(entries)
    verdicts = [
        books.claim(entry) if isinstance(entry, Claim) else books.settle(entry) for entry in entries
    ]
    books.save()
    return verdicts


class _Books:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.now = timezone.now()
        # This lock puts all runners in one line, which is what makes the caps hold.
        self.today, _ = DailySpend.objects.select_for_update().get_or_create(day=self.now.date())
        self.episode_ids = {entry.episode.id for entry in entries}
        live = Episode.objects.filter(id__in=self.episode_ids).order_by("id").select_for_update()
        self.steps = {
            episode_id: steps
            for episode_id, steps, status in live.values_list("id", "steps", "status")
            if status in UNFINISHED
        }
        self.calls = ModelCall.objects.in_bulk([entry.key for entry in entries])
        self.new: list[ModelCall] = []
        self.settled: list[ModelCall] = []
        self.clocks: dict[int, float] = {}
        self.by_day: defaultdict[date, float] = defaultdict(float)
        self.by_episode: defaultdict[int, float] = defaultdict(float)

    def claim(self, claim: Claim) -> Verdict:
        episode = claim.episode
        if episode.id not in self.steps or self.steps[episode.id] > episode.steps:
            return Superseded()
        if not (row := self.calls.get(claim.key)):
            return self._shortage(episode, claim.call.worst_cost) or self._reserve(claim)
        if not row.outcome:
            if claim.playing_since < row.reserved_at and self.now < row.expires_at:
                return Signal.WAIT
            self._close(row, LOST, row.cost)
        return row.answer
