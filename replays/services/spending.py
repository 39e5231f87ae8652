"""Reserves money before model calls and settles it after, a whole lot in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Sum
from django.utils import timezone

from engine.claude.calls import LOST, Answer, Call
from engine.match import Cause, Halt
from replays.models.calls import ANSWER_FIELDS, OPEN, TOKEN_FIELDS, DailySpend, ModelCall
from replays.models.episodes import UNFINISHED, Episode
from replays.services.episodes import Superseded

GRACE_SECONDS = 30
SETTLED_FIELDS = (*ANSWER_FIELDS, *TOKEN_FIELDS, "cost")
SETTLE_SQL = 'UPDATE {} SET {} WHERE "key" = %s'.format(
    ModelCall._meta.db_table, ", ".join(f'"{name}" = %s' for name in SETTLED_FIELDS)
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


Verdict = Answer | Signal | Exception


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

    def settle(self, settlement: Settlement) -> Answer:
        row = self.calls.get(settlement.key)
        if not row:  # its episode was deleted
            return settlement.answer
        if not row.outcome:
            self._close(row, settlement.answer, settlement.cost)
            self.clocks[row.episode_id] = settlement.clock_used
        return row.answer

    def save(self) -> None:
        ModelCall.objects.bulk_create(self.new)
        # `bulk_update` takes longer to build its SQL than all the rest of a call does.
        with connection.cursor() as cursor:
            cursor.executemany(
                SETTLE_SQL, list(map(attrgetter(*SETTLED_FIELDS, "key"), self.settled))
            )
            cursor.executemany(CLOCK_SQL, [(used, pk, used) for pk, used in self.clocks.items()])
        for day, change in self.by_day.items():
            DailySpend.objects.filter(day=day).update(usd=F("usd") + change)

    def _reserve(self, claim: Claim) -> Signal:
        call = claim.call
        row = self.calls[claim.key] = ModelCall(
            key=claim.key,
            episode_id=claim.episode.id,
            round=call.round,
            seat=call.seat,
            attempt=call.attempt,
            model=call.model,
            reserved_at=self.now,
            expires_at=self.now + timedelta(seconds=call.time_limit + GRACE_SECONDS),
            cost=0,
            request_shared=claim.request_shared,
            request_rest=call.request[claim.request_shared :],
        )
        self._charge(row, call.worst_cost)
        self.new.append(row)
        return Signal.GO

    def _close(self, row: ModelCall, answer: Answer, cost: float) -> None:
        row.answer = answer
        self._charge(row, cost)
        self.settled.append(row)

    def _charge(self, row: ModelCall, cost: float) -> None:
        self.by_day[row.reserved_at.date()] += cost - row.cost
        self.by_episode[row.episode_id] += cost - row.cost
        row.cost = cost

    def _shortage(self, episode: Episode, needed: float) -> Halt | Signal | None:
        """A cap ends an episode only if it would stand in the way were every open call free."""
        budget, cap, day = episode.budget_usd, settings.DAILY_USD, self.today.day
        spent = self._spent.get(episode.id, 0) + self.by_episode[episode.id]
        over_budget = spent + needed - float(budget)
        over_cap = self.today.usd + self.by_day[day] + needed - float(cap)
        if over_budget <= 0 and over_cap <= 0:
            return None
        out = [row for row in (*self._out, *self.new) if not self.calls.get(row.key, row).outcome]
        if over_budget > sum(row.cost for row in out if row.episode_id == episode.id):
            return Halt(Cause.BUDGET, "the episode's budget would not cover another model call")
        if over_cap > sum(row.cost for row in out if row.reserved_at.date() == day):
            return Halt(Cause.DAILY_CAP, "the site's daily cap would not cover another model call")
        return Signal.WAIT

    @cached_property
    def _spent(self) -> dict[int, float]:
        calls = ModelCall.objects.filter(episode_id__in=self.episode_ids)
        return dict(calls.values_list("episode_id").annotate(Sum("cost")))

    @cached_property
    def _out(self) -> list[ModelCall]:
        calls = ModelCall.objects.filter(OPEN, expires_at__gt=self.now)
        return list(calls.only("episode", "reserved_at", "cost", "outcome"))
