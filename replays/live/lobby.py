"""The front page's cards, drawn once for all who have it open."""

from collections.abc import Hashable

from cachetools import LRUCache, TTLCache
from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from engine.registry import GAMES
from replays.caching import SharedCache
from replays.db import from_db, in_db
from replays.live.lookup import changes_seen
from replays.live.reels import with_reel
from replays.models.episodes import Episode
from replays.selectors.lobby import LIVE_CARDS, Lobby, lobby_now
from replays.services.house import house_match_start

# The time bounds how late we learn of what a command stored.
_lobbies: SharedCache[Lobby] = SharedCache(TTLCache(maxsize=1, ttl=0.2))
_fragments: SharedCache[dict[str, str]] = SharedCache(LRUCache(maxsize=1))


async def lobby_current() -> Lobby:
    return await _lobbies.get(changes_seen(), lambda: from_db(lobby_now))


def lobby_edition(lobby: Lobby) -> Hashable:
    """Changes whenever what is drawn from the lobby does, the ages of its replays included."""
    episodes = tuple(episode.edition for episode in (*lobby.live, *lobby.recent))
    return episodes, timezone.now().replace(second=0, microsecond=0)


def lobby_cards(lobby: Lobby) -> list[tuple[Episode, SafeString] | None]:
    """What each place for a card holds."""
    cards = [
        (episode, with_reel(episode, None, lambda reel: reel.glance(len(reel) - 1)))
        for episode in lobby.live
    ]
    return [*cards, *[None] * (LIVE_CARDS - len(cards))]


async def lobby_fragments() -> dict[str, str]:
    """Call it only while someone watches: it also keeps a house match of each game going."""
    lobby = await lobby_current()
    idle_games = [game for game in GAMES if game not in lobby.house_games]
    if settings.HOUSE_MATCHES and idle_games:
        for game in reversed(idle_games):  # the newest card comes first
            await in_db(house_match_start, game)
        lobby = await from_db(lobby_now)
    return await _fragments.get(lobby_edition(lobby), lambda: from_db(_draw, lobby))


def _draw(lobby: Lobby) -> dict[str, str]:
    """A card and its picture are apart, so that a move doesn't take the focus from its link."""

    def partial(name: str, **context: object) -> str:
        return render_to_string(f"front/front.html#{name}", {"swapped": True, **context})

    fragments = {}
    for place, card in enumerate(lobby_cards(lobby)):
        episode, glance = card or (None, "")
        fragments[f"card-{place}"] = partial("card", place=place, episode=episode)
        if episode:
            picture = partial("picture", place=place, episode=episode, glance=glance)
            fragments[f"picture-{place}"] = picture
    return fragments | {"recent": partial("recent", lobby=lobby)}
