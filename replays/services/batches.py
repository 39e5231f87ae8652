"""Moves a comparison or a league order on: takes results, and queues the next few episodes."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.forms import model_to_dict
from django.utils import timezone

from engine.errors import BadInput
from engine.match import Cause
from replays.entrants import Entrant
from replays.models.batches import ACTIVE, UNSETTLED, Fate, State
from replays.models.comparisons import Comparison, Trial
from replays.models.episodes import Episode, Source
from replays.models.league import Fixture, LeagueOrder
from replays.selectors.spending import Estimate, dollars, usd_left_today
from replays.services.episodes import episode_stop

logger = logging.getLogger(__name__)

AnyBatch = Comparison | LeagueOrder
B = TypeVar("B", Comparison, LeagueOrder)

# Episodes at once: in one batch, and in all. Bots keep the processor busy, where models wait.
BOTS_AT_ONCE = 1, 2
MODELS_AT_ONCE = 8, 32
# An episode that the cap cut would have cost more than it did.
ALLOWANCE_AFTER_CUT = 1.25


class Programme(ABC, Generic[B]):
    """What one kind of batch plays, and what it does with the results."""

    model: ClassVar[type[AnyBatch]]

    def __init__(self, batch: B) -> None:
        self.batch: B = batch

    @abstractmethod
    def upcoming(self) -> Sequence[Entrant] | None:
        """Who sits in the next episode. None: all have been booked."""

    @abstractmethod
    def estimate(self, table: Sequence[Entrant]) -> Estimate | None: ...

    @abstractmethod
    def book(self, table: Sequence[Entrant]) -> None:
        """Start the episode that `upcoming` has just given."""

    @abstractmethod
    def settle(self, booking: Any, costs: dict[int, float]) -> None:
        """Take the result of a booking whose fate has been decided. `costs` are by seat."""


def batches_due(model: type[AnyBatch]) -> list[int]:
    """Those that a runner can move on. With none active, this is one indexed query."""
    active = model.objects.filter(state__in=ACTIVE).exclude(held_until__gt=timezone.now())
    waits = list(active.values_list("id", "waits_for_usd"))
    left = usd_left_today() if any(usd for _, usd in waits) else 0
    return [batch_id for batch_id, usd in waits if not usd or usd <= left]


@transaction.atomic
def batch_advance(
    kind: type[Programme[Any]], batch_id: int, *, held_until: datetime | None = None
) -> None:
    """Does nothing while another has the batch. A command passes `held_until` to keep it."""
    active = kind.model.objects.filter(id=batch_id, state__in=ACTIVE)
    if not held_until:
        active = active.exclude(held_until__gt=timezone.now())
    if not (batch := active.select_for_update(skip_locked=True).first()):
        return
    before = model_to_dict(batch)
    batch.held_until = held_until
    programme = kind(batch)
    for booking in _unsettled(batch).select_related("episode"):
        if not booking.episode or not booking.episode.is_live:
            _guarded(programme, _settle, booking)
    while batch.state in (State.RUNNING, State.PAUSED) and _guarded(programme, _book_next):
        pass
    if batch.state == State.STOPPING and not _unsettled(batch).exists():
        batch.state = State.STOPPED
    if not batch.is_active:
        batch.held_until = None
    if model_to_dict(batch) != before:
        batch.save()


@transaction.atomic
def batch_stop(*, batch: AnyBatch, at_once: bool = True, message: str = "") -> None:
    """Queue no more. `at_once` also cuts short the episodes in which models are playing."""
    if (batch := batch_locked(batch)).is_active:
        _wind_down(batch, message or (batch.message if batch.state == State.STOPPING else ""))
        if at_once:
            _interrupt(batch)
        if not _unsettled(batch).exists():
            batch.state, batch.held_until = State.STOPPED, None
        batch.save()


def batch_locked(batch: Any) -> Any:
    """As it is now. No runner moves it on until this transaction ends."""
    return type(batch).objects.select_for_update().get(id=batch.id)


def batch_episodes_live(batch: AnyBatch) -> QuerySet[Episode]:
    return Episode.objects.unfinished().filter(id__in=_unsettled(batch).values("episode"))


def _unsettled(batch: AnyBatch) -> QuerySet[Trial] | QuerySet[Fixture]:
    return batch.bookings.filter(fate__in=UNSETTLED)


def _guarded(programme: Programme[Any], step: Any, *args: Any) -> bool:
    """A batch that can't go on stops with the reason, and holds up nothing else."""
    try:
        with transaction.atomic():
            return bool(step(programme, *args))
    except BadInput as error:
        _wind_down(programme.batch, str(error))
    except DatabaseError:
        raise
    except Exception as error:
        logger.exception("%r could not go on", programme.batch)
        _wind_down(programme.batch, f"it crashed with {type(error).__name__}")
        programme.batch.state = State.STOPPED
    return False


def _wind_down(batch: AnyBatch, message: str) -> None:
    batch.state, batch.message, batch.waits_for_usd = State.STOPPING, message, 0


def _interrupt(batch: AnyBatch) -> None:
    paid = batch_episodes_live(batch).filter(seats__version__isnull=False)
    for episode in paid.distinct().order_by("id"):
        batch.bookings.filter(episode=episode).update(fate=Fate.INTERRUPTED)
        episode_stop(episode=episode)


def _settle(programme: Programme[Any], booking: Trial | Fixture) -> None:
    batch, episode = programme.batch, booking.episode
    cause = episode.cause if episode else "deleted"
    costs = dict(episode.calls.values_list("seat").annotate(Sum("cost"))) if episode else {}
    interrupted = cause == Cause.STOPPED and booking.fate == Fate.INTERRUPTED
    if interrupted or cause in (Cause.DAILY_CAP, Cause.REFUSED):
        booking.fate = Fate.AGAIN
    else:
        booking.fate = Fate.DROPPED if cause else Fate.COUNTED
    programme.settle(booking, costs)
    booking.save()
    batch.spent_usd += sum(costs.values())
    if cause == Cause.DAILY_CAP:
        batch.dearest_cut_usd = max(batch.dearest_cut_usd, sum(costs.values()))
    elif episode and cause == Cause.REFUSED:
        _wind_down(batch, episode.cause_text)
        _interrupt(batch)


def _book_next(programme: Programme[Any]) -> bool:
    batch = programme.batch
    batch.state, batch.message, batch.waits_for_usd = State.RUNNING, "", 0
    is_idle = not _unsettled(batch).exists()
    table = programme.upcoming()
    if table is None:
        if is_idle:
            batch.state = State.DONE
        return False
    paid = any(entrant.version for entrant in table)
    ours = _playing(batch_episodes_live(batch), paid)
    background = Episode.objects.unfinished().filter(source__in=(Source.COMPARISON, Source.LEAGUE))
    everyone = _playing(background, paid)
    most_ours, most_of_all = MODELS_AT_ONCE if paid else BOTS_AT_ONCE
    if ours >= most_ours or (everyone >= most_of_all and not batch.held_until):
        return False
    if estimate := programme.estimate(table):
        # What the cap cuts is paid for and thrown away, so start only what can be finished.
        usd = max(estimate.usd, ALLOWANCE_AFTER_CUT * batch.dearest_cut_usd) + estimate.margin
        left = usd_left_today()
        if usd > left and is_idle:
            batch.state, batch.message, batch.waits_for_usd = State.PAUSED, _shortfall(usd), usd
        if usd * (everyone + 1) > left:
            return False
    programme.book(table)
    return True


def _playing(episodes: QuerySet[Episode], paid: bool) -> int:
    with_model = Count("id", distinct=True, filter=Q(seats__version__isnull=False))
    counts = episodes.aggregate(all=Count("id", distinct=True), paid=with_model)
    return int(counts["paid"] if paid else counts["all"] - counts["paid"])


def _shortfall(usd: float) -> str:
    """Link-holders read this, so it names no amount that was spent."""
    if usd > settings.DAILY_USD:
        cap = dollars(float(settings.DAILY_USD))
        return f"one episode needs more than the daily cap of {cap}; raise BABELSITE_DAILY_USD"
    return "what is left of the site's daily cap would not cover another episode"
