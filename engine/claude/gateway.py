"""What all of a runner's matches share: one client, a limit on calls, and the API's retry-after."""

import asyncio
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.claude.calls import Answer
from engine.clock import Clock

if TYPE_CHECKING:
    from engine.claude.api import Api

CALLS_AT_ONCE = 1000  # five seats in each of 200 matches
LONGEST_WAIT = 60.0
LONGEST_PAUSE = 3600.0


class Gateway:
    """Belongs to one event loop. Hold one of its `slots` for the whole of each call."""

    def __init__(self, key: str, base_url: str | None, calls_at_once: int = CALLS_AT_ONCE) -> None:
        def connect() -> "Api":
            from engine.claude.api import Api

            return Api(key, base_url, calls_at_once)

        self.slots = asyncio.Semaphore(calls_at_once)
        self._api = asyncio.create_task(asyncio.to_thread(connect))
        self._paused_until = 0.0

    async def close(self) -> None:
        await (await self._api).close()

    async def ready(self) -> bool:
        """Wait until the API will take calls. False, at once, if that is too long to wait."""
        await asyncio.shield(self._api)
        give_up_at = time.monotonic() + LONGEST_WAIT
        while (pause := self._paused_until - time.monotonic()) > 0:
            if self._paused_until > give_up_at:
                return False
            await asyncio.sleep(pause)
        return True

    async def send(self, request: str, deadline: float, clock: Clock) -> Answer:
        api = await self._api
        started = time.monotonic()
        with clock.running():
            answer, retry_after = await api.send(request, deadline)
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + min(retry_after, LONGEST_PAUSE))
        return replace(answer, seconds=now - started)
