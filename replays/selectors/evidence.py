"""The steps behind one cell of a pooled table."""

from dataclasses import dataclass

from django.db.models import QuerySet

from engine.match import Step
from replays.counts import CountName, holds
from replays.models.episodes import Episode, Seat
from replays.selectors.episodes import episode_record, episodes_with_logs
from replays.stage.camera import Camera
from replays.stage.outline import Outline

EPISODES_ON_A_PAGE = 10


@dataclass(frozen=True)
class Moment:
    step: int
    heading: str
    sentence: str


@dataclass(frozen=True)
class Evidence:
    episode: Episode
    moments: list[Moment]


def count_evidence(
    seats: QuerySet[Seat], name: CountName, page: int
) -> tuple[list[Evidence], bool]:
    """A page of the episodes in which these seats added to a count, and whether more follow."""
    end = page * EPISODES_ON_A_PAGE
    counted: dict[int, set[int]] = {}
    rows = seats.filter(counts__isnull=False).order_by("-episode_id")
    for episode_id, seat, packed in rows.values_list(
        "episode", "index", "counts__packed"
    ).iterator():
        if holds(packed, name):
            counted.setdefault(episode_id, set()).add(seat)
            if len(counted) > end:
                break
    shown = Episode.objects.filter(id__in=list(counted)[end - EPISODES_ON_A_PAGE : end])
    evidence = [
        Evidence(episode, _moments(episode, counted[episode.id], name))
        for episode in episodes_with_logs(shown.order_by("-id"))
    ]
    return evidence, len(counted) > end


def _moments(episode: Episode, seats: set[int], name: CountName) -> list[Moment]:
    record = episode_record(episode)
    table, group, count = name
    steps = {
        step
        for tally in record.analyst().tallies()
        if (tally.table, tally.group) == (table, group) and tally.seat in seats
        for step in tally.steps.get(count, ())
    }
    camera, moments = Camera(record, None, Outline(record, None)), []
    for step, event in enumerate(record.events):
        camera.follow(Step(event, record.fallbacks.get(step)))
        if step in steps:
            moments.append(Moment(step, camera.heading(), camera.beat.sentence))
    return moments
