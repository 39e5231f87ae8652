from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from engine.events import Json, Reason
from engine.match import CLOCK_RAN_OUT, Cause, Halt, Step
from engine.record import Record
from engine.replay import compact_json
from replays.entrants import Entrant
from replays.live.queue import episode_enqueue
from replays.models.episodes import Episode, LogEntry, Seat, Status
from replays.services.index import episode_index

MAX_ATTEMPTS = 5


class Superseded(Exception):
    """Another copy of the match has moved it on, or it was deleted."""


@transaction.atomic
def episode_create(
    *,
    record: Record,
    entrants: Sequence[Entrant],
    events_json: Sequence[Json] | None = None,
    budget_usd: Decimal | None = None,
    **fields: Any,
) -> Episode:
    """Store an episode with its log so far. Unless that has ended, it is queued to be played.

    `events_json` is the log as an imported file spelled it. `fields` are the `Episode`'s own.
    """
    config = record.config
    episode = Episode(
        game=record.game.name,
        seed=config.seed,
        rounds=config.rounds,
        dials=dict(config.dials),
        steps=len(record.events),
        budget_usd=settings.EPISODE_USD if budget_usd is None else budget_usd,
        **fields,
    )
    analyst = record.analyst() if record.ending else None
    scores = analyst.table.scores() if analyst else [None] * len(entrants)
    if record.ending:
        episode.status, episode.ended_at = Status.FINISHED, timezone.now()
        if record.ending.text is Reason.DEADLINE:
            episode.cause, episode.cause_text = Cause.CLOCK, CLOCK_RAN_OUT
    episode.save()
    Seat.objects.bulk_create(
        Seat(episode=episode, index=i, name=who.name, bot=who.bot, version=who.version, score=score)
        for i, (who, score) in enumerate(zip(entrants, scores, strict=True))
    )
    if record.events:
        events = events_json or [event.to_json() for event in record.events]
        _log(episode, 0, events, record.fallbacks)
    episode_index(episode, analyst)
    if not record.ending and not episode.held_until:
        episode_enqueue(episode)
    return episode


def episode_begin(*, episode_id: int, failure: str) -> Episode | None:
    """Count one more start. None: there is nothing to play, or it is marked with `failure`."""
    unfinished = Episode.objects.unfinished().filter(id=episode_id)
    if not unfinished.update(status=Status.RUNNING, attempts=F("attempts") + 1):
        return None
    episode = unfinished.prefetch_related("seats__version__policy").first()
    if episode and episode.attempts > MAX_ATTEMPTS:
        unfinished.update(
            status=Status.FAILED, cause="failed", cause_text=failure, ended_at=timezone.now()
        )
        return None
    return episode


@transaction.atomic
def steps_append(
    *, episode: Episode, record: Record, steps: Sequence[Step], clock_used: float, halt: Halt | None
) -> None:
    """Log the last `steps` of `record`, and with its ending, the results."""
    first_step = len(record.events) - len(steps)
    changes: dict[str, Any] = {"steps": len(record.events), "clock_used": clock_used, "attempts": 0}
    changes |= {"cause": halt.cause if halt else "", "cause_text": str(halt or "")}
    if record.ending:
        changes |= {"status": Status.FINISHED, "ended_at": timezone.now()}
    if not Episode.objects.unfinished().filter(id=episode.id, steps=first_step).update(**changes):
        raise Superseded
    for name, value in changes.items():
        setattr(episode, name, value)
    fallbacks = {i: step.fallback for i, step in enumerate(steps, first_step) if step.fallback}
    _log(episode, first_step, [step.event.to_json() for step in steps], fallbacks)
    if not episode.is_live:
        analyst = record.analyst()
        for seat, score in zip(episode.seats.all(), analyst.table.scores(), strict=True):
            seat.score = score
            seat.save(update_fields=["score"])
        episode.refresh_from_db(fields=["title", "visibility"])
        episode_index(episode, analyst)


def episode_stop(*, episode: Episode) -> None:
    """Ask whoever plays it to end it with the current round."""
    Episode.objects.unfinished().filter(id=episode.id).update(stop_requested=True)


def _log(
    episode: Episode, first_step: int, events: Sequence[Json], fallbacks: Mapping[int, str]
) -> None:
    LogEntry.objects.create(
        episode=episode,
        first_step=first_step,
        events=compact_json(events),
        fallbacks={str(step): why for step, why in fallbacks.items()},
    )
