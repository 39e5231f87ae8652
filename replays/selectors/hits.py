"""Where in an episode a search found its words."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.events import Json, MoveEvent, Opening
from replays.models.episodes import Episode, LogEntry
from replays.words import Piece, Search


@dataclass(frozen=True)
class Hit:
    step: int
    place: str
    snippet: list[Piece]


def search_hits(episodes: Sequence[Episode], search: Search) -> dict[int, Hit]:
    """By episode id, the first of the notes and texts that fit best. A title gives no hit."""
    logs = defaultdict(list)
    entries = LogEntry.objects.filter(episode__in=episodes).order_by("episode", "first_step")
    for episode_id, events in entries.values_list("episode", "events"):
        logs[episode_id].append(events)
    hits = {
        episode.id: _best_hit(
            episode, (event for entry in logs[episode.id] for event in json.loads(entry)), search
        )
        for episode in episodes
    }
    return {episode_id: hit for episode_id, hit in hits.items() if hit}


def _best_hit(episode: Episode, log: Iterable[Json], search: Search) -> Hit | None:
    game = episode.rules
    openings = {it.kind for it in game.event_types if issubclass(it, Opening)}
    best: tuple[int, int, Json, str] | None = None
    best_fit, round_number, seen = 0, 0, set()
    for step, raw in enumerate(log):
        round_number += raw["kind"] in openings
        # Few events can beat the best so far, and reading all of them would cost most of a request.
        strings = " ".join([value for value in raw.values() if type(value) is str])
        if strings in seen or search.fit(strings) <= best_fit:
            seen.add(strings)
            continue
        for text in game.read_event(raw).written():
            if (fit := search.fit(text)) > best_fit:
                best, best_fit = (step, round_number, raw, text), fit
        if best_fit == search.best_fit:
            break
    if not best:
        return None
    step, round_number, raw, text = best
    event = game.read_event(raw)
    assert isinstance(event, MoveEvent)
    place = f"{episode.aliases[event.seat]}, {game.round_word} {round_number}"
    return Hit(step, place, search.snippet(text))
