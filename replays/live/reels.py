"""The drawn steps of recently watched episodes, shared by pages and sockets."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock
from typing import TypeVar

from cachetools import LRUCache

from engine.record import Record
from replays.db import from_db
from replays.models.episodes import Episode
from replays.selectors.episodes import episode_log, steps_of
from replays.stage.reel import Reel

T = TypeVar("T")

MAX_BYTES = 128 * 2**20
# What a reel holds besides what it has drawn: its tables, events and analysis.
BYTES_PER_STEP = 2500


@dataclass
class Slot:
    reel: Reel
    lock: Lock = field(default_factory=Lock)


_slots: LRUCache[tuple[str, int | None], Slot] = LRUCache(
    MAX_BYTES, getsizeof=lambda slot: slot.reel.size + BYTES_PER_STEP * (len(slot.reel) + 10)
)
_slots_lock = Lock()


async def from_reel(episode: Episode, lens: int | None, use: Callable[[Reel], T]) -> T:
    """Call `use`, off the event loop, with a reel that holds at least `episode.steps` steps."""
    return await from_db(with_reel, episode, lens, use)


def with_reel(episode: Episode, lens: int | None, use: Callable[[Reel], T]) -> T:
    key = episode.slug, lens
    names = episode.policy_names
    with _slots_lock:
        if key not in _slots:
            _slots[key] = Slot(Reel(Record(episode.rules, episode.config, names, []), lens))
        slot = _slots[key]
    with slot.lock:
        if len(slot.reel) < episode.steps:
            slot.reel.extend(steps_of(episode.rules, episode_log(episode, start=len(slot.reel))))
        result = use(slot.reel)
        with _slots_lock, suppress(ValueError):  # weigh it again; ValueError: it can't fit
            _slots[key] = slot
    return result
