"""Hints on the channel layer. One may be lost, so whoever listens also polls the database."""

import asyncio
import logging
from typing import Any

from channels.layers import get_channel_layer

from replays.live.lookup import episode_forget

logger = logging.getLogger(__name__)

GROUP = "episodes"
PATIENCE = 1.0


async def announce(slug: str, **news: Any) -> None:
    """Say, after the commit, that an episode changed. `thinking=[seats]` is news of no commit."""
    if "thinking" not in news:
        episode_forget(slug)
    try:
        async with asyncio.timeout(PATIENCE):
            await get_channel_layer().group_send(GROUP, {"type": "news", "slug": slug, **news})
    except Exception as error:
        logger.warning("The channel layer took no announcement: %r", error)
