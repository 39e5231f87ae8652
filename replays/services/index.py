"""Keeps the rows that search, filters and pooled tables read. All of them can be rebuilt."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import Model

from engine.analysis import Analyst
from engine.events import Event
from engine.text import clip
from replays.counts import FINDINGS, CountName, pack, seat_counts
from replays.models.episodes import Episode, Seat, Status
from replays.models.library import (
    MAX_POLICY_NAME,
    WHOLE_TABLE,
    LibraryEntry,
    SearchText,
    SeatCounts,
)
from replays.selectors.episodes import episode_record
from replays.words import distinct_words

# For each kind of row, the fields that identify one and those that may change.
UPSERTS: dict[type[Model], tuple[list[str], list[str]]] = {
    LibraryEntry: (["episode", "policy"], ["seats", "score", "findings"]),
    SeatCounts: (["seat"], ["packed"]),
    SearchText: (["episode"], ["words"]),
}


def episode_index(episode: Episode, analyst: Analyst[Any] | None) -> None:
    """Index a new or newly finished episode. `analyst` has followed all of a finished one."""
    index_store(index_rows(episode, list(episode.seats.all()), analyst))


def episode_retitled(episode: Episode) -> None:
    """Call this in the transaction that saves a new title."""
    record = episode_record(episode)
    index_store([_search_text(episode, record.policy_names, record.events)])


@transaction.atomic
def episode_reindex(*, episode_id: int) -> None:
    """Derive an episode's rows again. The lock keeps a match from ending meanwhile."""
    if episode := Episode.objects.select_for_update().filter(id=episode_id).first():
        finished = episode.status == Status.FINISHED
        episode.entries.all().delete()
        episode_index(episode, episode_record(episode).analyst() if finished else None)


def index_rows(
    episode: Episode, seats: Sequence[Seat], analyst: Analyst[Any] | None
) -> list[Model]:
    """It needs no database, so the episode and its seats may be saved later."""
    counts = seat_counts(analyst) if analyst else [{} for _ in seats]
    events = analyst.table.events if analyst else ()
    return [
        *_entries(episode, seats, counts),
        *(SeatCounts(seat=seat, packed=pack(counts[seat.index])) for seat in seats if analyst),
        _search_text(episode, [seat.name for seat in seats], events),
    ]


def index_store(rows: Sequence[Model]) -> None:
    for model, (key, changing) in UPSERTS.items():
        model._default_manager.bulk_create(
            [row for row in rows if isinstance(row, model)],
            update_conflicts=True,
            unique_fields=key,
            update_fields=changing,
        )


def _entries(
    episode: Episode, seats: Sequence[Seat], counts: Sequence[Mapping[CountName, int]]
) -> Iterable[LibraryEntry]:
    by_policy = {WHOLE_TABLE: list(seats)}
    for seat in seats:
        by_policy.setdefault(clip(seat.name, MAX_POLICY_NAME), []).append(seat)
    for policy, own in by_policy.items():
        scores = [seat.score for seat in own if seat.score is not None]
        codes = [
            kind.code
            for kind in episode.rules.analyst.finding_kinds
            if any((FINDINGS, kind.code, "hits") in counts[seat.index] for seat in own)
        ]
        yield LibraryEntry(
            episode=episode,
            policy=policy,
            seats=len(own),
            score=(fmean(scores) if policy else max(scores)) if scores else None,
            findings=f" {' '.join(codes)} " if codes else "",
        )


def _search_text(episode: Episode, names: Iterable[str], events: Iterable[Event]) -> SearchText:
    written = [text for event in events for text in event.written()]
    words = distinct_words([episode.title, episode.rules.title, *names, *written])
    return SearchText(episode=episode, words=words)
