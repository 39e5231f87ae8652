from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from engine.match import Halt, Step
from engine.record import Record
from replays.live.queue import episode_enqueue
from replays.models.episodes import Episode, LogEntry, Seat, Status
from replays.services.drafts import episode_draft, log_entry
from replays.services.index import episode_index, index_rows, index_store

MAX_ATTEMPTS = 5


class Superseded(Exception):
    """Another copy of the match has moved it on, or it was deleted."""


@transaction.atomic
def episode_create(*, record: Record, **details: Any) -> Episode:
    """Store an `episode_draft` with its log so far. Unless that has ended, it is queued."""
    draft = episode_draft(record=record, **details)
    episode = draft.episode
    episode.save()
    Seat.objects.bulk_create(draft.seats)
    LogEntry.objects.bulk_create(draft.log)
    index_store(index_rows(episode, draft.seats, draft.analyst))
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


def episode_hand_over(*, episode_id: int) -> None:
    """Its runner is leaving in good order, so this start doesn't count against it."""
    Episode.objects.filter(id=episode_id, attempts__gt=0).update(attempts=F("attempts") - 1)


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
    log_entry(episode, first_step, [step.event.to_json() for step in steps], fallbacks).save()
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
