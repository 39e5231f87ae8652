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

News = dict[str, Any]

# Spectators by process and episode. A process that falls silent has gone, and they with it.
audiences: TTLCache[str, dict[str, int]] = TTLCache(maxsize=1000, ttl=3.5)
_thinking: TTLCache[str, list[int]] = TTLCache(maxsize=10_000, ttl=600)
_sending: set[asyncio.Task[None]] = set()
_answering = True


async def announce(slug: str, **news: Any) -> None:
    """Say, after the commit, that an episode changed. `thinking=[seats]` is news of no commit."""
    if "thinking" not in news:
        episode_forget(slug)
    sending = tell({"slug": slug, **news})
    if _answering:  # or else a Redis that hangs would slow every step
        await asyncio.shield(sending)


def tell(news: News) -> asyncio.Task[None]:
    """Send it in the background, to every process that listens."""
    _sending.add(task := asyncio.create_task(_send(news)))
    task.add_done_callback(_sending.remove)
    return task


async def _send(news: News) -> None:
    global _answering
    try:
        async with asyncio.timeout(PATIENCE):
            await get_channel_layer().group_send(GROUP, {"type": "news", **news})
        _answering = True
    except Exception as error:
        if _answering:
            logger.warning("The channel layer takes no announcements: %r", error)
        _answering = False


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
                    _hear(await layer.receive(channel), on_news)
        except Exception as error:
            logger.warning("The channel layer can't be heard, so spectators lag: %r", error)
            await asyncio.sleep(REJOIN_SECONDS)


def _hear(news: News, on_news: Callable[[str], None]) -> None:
    if "audience" in news:
        audiences[news["process"]] = news["audience"]
        return
    if "thinking" in news:
        _thinking[news["slug"]] = news["thinking"]
    else:
        episode_forget(news["slug"])
    on_news(news["slug"])


async def _stay_in_group(layer: Any, channel: str) -> None:
    while True:
        await layer.group_add(GROUP, channel)
        await asyncio.sleep(REJOIN_SECONDS)
