"""Finds the episode behind a link, for a crowd that all ask at once."""

from cachetools import TTLCache

from replays.caching import SharedCache
from replays.db import from_db
from replays.models.episodes import Episode, Visitor
from replays.selectors.episodes import episode_visible

# Every change is announced, and forgotten at once. The second bounds a lost announcement.
_open_to_all: SharedCache[Episode | None] = SharedCache(TTLCache(maxsize=2000, ttl=1.0))
_changes = 0


async def episode_find(slug: str, visitor: Visitor) -> Episode | None:
    """As `episode_visible`. Anonymous visitors share one query and one object: don't change it."""
    if visitor.is_authenticated:
        return await from_db(episode_visible, slug=slug, visitor=visitor)
    return await _open_to_all.get(
        slug, lambda: from_db(episode_visible, slug=slug, visitor=visitor)
    )


def episode_forget(slug: str) -> None:
    global _changes
    _changes += 1
    _open_to_all.forget(slug)


def changes_seen() -> int:
    """Grows with each change to any episode that this process learns of. For cache keys."""
    return _changes
