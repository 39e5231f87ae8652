"""The front page's sockets, which all get the same fragments for htmx to swap in."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from replays.live.outlets import Outlet

logger = logging.getLogger(__name__)

REFRESH_SECONDS = 1.0


class LobbyBroadcast:
    """Asks for `fragments`, HTML by element id, only while someone is there to see them."""

    def __init__(self, fragments: Callable[[], Awaitable[dict[str, str]]]) -> None:
        self._fragments = fragments
        self._outlets: set[Outlet] = set()
        self._shown: dict[str, str] = {}
        self._whole = ""
        self._task: asyncio.Task[None] | None = None

    @contextmanager
    def seated(self, outlet: Outlet) -> Iterator[None]:
        self._outlets.add(outlet)
        if self._whole:
            outlet.write((self._whole,))
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            yield
        finally:
            self._outlets.remove(outlet)

    async def _run(self) -> None:
        while self._outlets:
            try:
                self._show(await self._fragments())
            except Exception:
                logger.exception("The lobby could not be drawn")
            await asyncio.sleep(REFRESH_SECONDS)
        self._show({})

    def _show(self, fragments: dict[str, str]) -> None:
        changed = "".join(html for key, html in fragments.items() if self._shown.get(key) != html)
        self._shown, self._whole = dict(fragments), "".join(fragments.values())
        if changed:
            for outlet in list(self._outlets):
                outlet.write((changed,))
