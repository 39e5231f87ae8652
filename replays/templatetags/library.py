"""Prepares rows for the library's templates, since loops in a template are slow."""

from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean
from typing import Any

from django import template
from django.utils.timesince import timesince

from engine.analysis import TallyTable
from engine.text import counted
from replays.models.episodes import Episode, Source, Visibility
from replays.selectors.hits import Hit
from replays.selectors.library import episode_outcome
from replays.selectors.pooled import Cell, Pool

register = template.Library()

OUTCOME_BADGES = {
    "live": ("live", "Live"),
    "cut-short": ("warn", "Cut short"),
    "failed": ("bad", "Failed"),
}


@register.simple_tag
def episode_rows(
    episodes: Iterable[Episode], hits: Mapping[int, Hit] | None
) -> list[dict[str, Any]]:
    return [_row(episode) | {"hit": hits and hits.get(episode.id)} for episode in episodes]


@register.filter
def tally_rows(pool: Pool, table: TallyTable) -> list[tuple[str, list[Cell]]]:
    """The groups in which the policy did anything."""
    rows = pool.rows(table).items()
    return [(group, cells) for group, cells in rows if any(cell.is_backed for cell in cells)]


def _row(episode: Episode) -> dict[str, Any]:
    game, claimed = episode.rules, episode.source == Source.IMPORTED
    length = counted(episode.rounds, game.round_word)
    facts = f"{length} · seed {episode.seed} · {episode.source}"
    age = timesince(episode.created_at, depth=1)
    return {
        "url": episode.get_absolute_url(),
        "heading": episode.heading,
        "facts": f"{game.title} · {facts}" if episode.title else facts,
        "created": episode.created_at.isoformat(timespec="seconds"),
        "age": "just now" if age.startswith("0") else f"{age} ago",
        "badges": list(_badges(episode)),
        "claimed": claimed,
        "scores_label": "Scores, with the names that the file claims" if claimed else "Scores",
        "scores": list(_scores(episode)),
    }


def _badges(episode: Episode) -> Iterator[tuple[str, str]]:
    if badge := OUTCOME_BADGES.get(episode_outcome(episode)):
        yield badge
    if episode.visibility != Visibility.PUBLIC:
        yield "", episode.visibility.capitalize()


def _scores(episode: Episode) -> Iterator[tuple[str, str, str]]:
    """Each policy once, with the mean of its seats."""
    by_name: dict[str, list[float | None]] = {}
    for seat in episode.seats.all():
        by_name.setdefault(seat.name, []).append(seat.score)
    for name, seats in by_name.items():
        scores = [score for score in seats if score is not None]
        times = f"×{len(seats)}" if len(seats) > 1 else ""
        yield name, times, f"{fmean(scores):.2f}" if scores else ""
