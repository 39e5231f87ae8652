"""The default runner: one process plays every episode that is queued or was interrupted."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from replays.db import DATABASE_DOWN, from_db, in_db
from replays.live.play import Referee
from replays.live.queue import runner_alarms
from replays.services.schedule import background_advance, episodes_due

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5


async def run_episodes() -> None:
    """Runs until it is cancelled, which leaves each match to go on from its log."""
    referee = Referee()
    playing: dict[int, asyncio.Task[None]] = {}
    woken = asyncio.Event()
    alarm = partial(asyncio.get_running_loop().call_soon_threadsafe, woken.set)

    def release(episode_id: int, _: object) -> None:
        del playing[episode_id]
        woken.set()

    async def start_those_due() -> None:
        await in_db(background_advance)
        for episode_id in await from_db(episodes_due, playing=set(playing)):
            playing[episode_id] = asyncio.create_task(referee.play(episode_id))
            playing[episode_id].add_done_callback(partial(release, episode_id))

    runner_alarms.append(alarm)
    try:
        await keep_doing(start_those_due, woken)
    finally:
        runner_alarms.remove(alarm)
        for task in playing.values():
            task.cancel()
        await asyncio.gather(*playing.values(), return_exceptions=True)


async def keep_doing(
    chore: Callable[[], Awaitable[None]], woken: asyncio.Event | None = None
) -> None:
    """Every `POLL_SECONDS`, and whenever `woken` is set, whatever goes wrong."""
    woken = woken or asyncio.Event()
    while True:
        woken.clear()
        try:
            await chore()
        except DATABASE_DOWN as error:
            logger.warning("The runner waits for the database: %r", error)
        except Exception:
            logger.exception("The runner could not read its queue")
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await woken.wait()
