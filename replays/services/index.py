"""Keeps the rows that search, filters and pooled tables read. All of them can be rebuilt."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from django.db import transaction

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


def episode_index(episode: Episode, analyst: Analyst[Any] | None) -> None:
    """Index a new or newly finished episode. `analyst` has followed all of a finished one."""
    seats = list(episode.seats.all())
    counts = seat_counts(analyst) if analyst else [{} for _ in seats]
    LibraryEntry.objects.bulk_create(
        _entries(episode, seats, counts),
        update_conflicts=True,
        unique_fields=["episode", "policy"],
        update_fields=["seats", "score", "findings"],
    )
    if analyst:
        SeatCounts.objects.bulk_create(
            [SeatCounts(seat=seat, packed=pack(counts[seat.index])) for seat in seats],
            update_conflicts=True,
            unique_fields=["seat"],
            update_fields=["packed"],
        )
    _index_words(episode, [seat.name for seat in seats], analyst.table.events if analyst else ())


def episode_retitled(episode: Episode) -> None:
    """Call this in the transaction that saves a new title."""
    record = episode_record(episode)
    _index_words(episode, record.policy_names, record.events)


@transaction.atomic
def episode_reindex(*, episode_id: int) -> None:
    """Derive an episode's rows again. The lock keeps a match from ending meanwhile."""
    if episode := Episode.objects.select_for_update().filter(id=episode_id).first():
        finished = episode.status == Status.FINISHED
        episode.entries.all().delete()
        episode_index(episode, episode_record(episode).analyst() if finished else None)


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


def _index_words(episode: Episode, names: Iterable[str], events: Iterable[Event]) -> None:
    written = [text for event in events for text in event.written()]
    words = distinct_words([episode.title, episode.rules.title, *names, *written])
    SearchText.objects.bulk_create(
        [SearchText(episode=episode, words=words)],
        update_conflicts=True,
        unique_fields=["episode"],
        update_fields=["words"],
    )
