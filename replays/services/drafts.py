"""A new episode's rows before they are saved, so that many can be saved at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils import timezone

from engine.analysis import Analyst
from engine.events import Json, Reason
from engine.match import CLOCK_RAN_OUT, Cause
from engine.record import Record
from engine.replay import compact_json
from replays.entrants import Entrant
from replays.models.episodes import Episode, LogEntry, Seat, Status


@dataclass(frozen=True)
class Draft:
    episode: Episode
    seats: list[Seat]
    log: list[LogEntry]
    analyst: Analyst[Any] | None  # of an episode that has ended


def episode_draft(
    *,
    record: Record,
    entrants: Sequence[Entrant],
    events_json: Sequence[Json] | None = None,
    budget_usd: Decimal | None = None,
    **fields: Any,
) -> Draft:
    """`events_json` is the log as an imported file spelled it. `fields` are the `Episode`'s own."""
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
    seats = [
        Seat(episode=episode, index=i, name=who.name, bot=who.bot, version=who.version, score=score)
        for i, (who, score) in enumerate(zip(entrants, scores, strict=True))
    ]
    events = events_json or [event.to_json() for event in record.events]
    log = [log_entry(episode, 0, events, record.fallbacks)] if events else []
    return Draft(episode, seats, log, analyst)


def log_entry(
    episode: Episode, first_step: int, events: Sequence[Json], fallbacks: Mapping[int, str]
) -> LogEntry:
    return LogEntry(
        episode=episode,
        first_step=first_step,
        events=compact_json(events),
        fallbacks={str(step): why for step, why in fallbacks.items()},
    )
