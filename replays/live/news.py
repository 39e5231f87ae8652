"""Hints on the channel layer. One may be lost, so whoever listens also polls the database."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from cachetools import TTLCache
from channels.layers import get_channel_layer

from replays.live.lookup import episode_forget

logger = logging.getLogger(__name__)

GROUP = "episodes"
PATIENCE = 1.0
# The in-memory layer drops a member after a day, or when a message has waited for a minute.
REJOIN_SECONDS = 5.0

_thinking: TTLCache[str, list[int]] = TTLCache(maxsize=10_000, ttl=600)


async def announce(slug: str, **news: Any) -> None:
    """Say, after the commit, that an episode changed. `thinking=[seats]` is news of no commit."""
    if "thinking" not in news:
        episode_forget(slug)
    try:
        async with asyncio.timeout(PATIENCE):
            await get_channel_layer().group_send(GROUP, {"type": "news", "slug": slug, **news})
    except Exception as error:
        logger.warning("The channel layer took no announcement: %r", error)


def seats_thinking(slug: str) -> list[int]:
    """The seats whose model calls are out, as last heard."""
    return _thinking.get(slug, [])


async def listen(on_news: Callable[[str], None]) -> None:
    """Call `on_news` with the id in each announcement, for good. It outlasts the layer's faults."""
    layer = get_channel_layer()
    while True:
        try:
            channel = await layer.new_channel()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_stay_in_group(layer, channel))
                while True:
                    news = await layer.receive(channel)
                    if "thinking" in news:
                        _thinking[news["slug"]] = news["thinking"]
                    else:
                        episode_forget(news["slug"])
                    on_news(news["slug"])
        except Exception as error:
            logger.warning("The channel layer can't be heard, so spectators lag: %r", error)
            await asyncio.sleep(REJOIN_SECONDS)


async def _stay_in_group(layer: Any, channel: str) -> None:
    while True:
        await layer.group_add(GROUP, channel)
        await asyncio.sleep(REJOIN_SECONDS)
