import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Generic, TypeVar

from cachetools import Cache

T = TypeVar("T")


class SharedCache(Generic[T]):
    """A cache for the event loop, in which all who miss the same key share one piece of work."""

    def __init__(self, store: "Cache[Hashable, T]") -> None:
        self.store = store
        self._making: dict[Hashable, asyncio.Future[T]] = {}

    async def get(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        with suppress(KeyError):
            return self.store[key]
        if key not in self._making:
            self._making[key] = asyncio.ensure_future(make())
            self._making[key].add_done_callback(lambda done: self._keep(key, done))
        return await asyncio.shield(self._making[key])

    def forget(self, key: Hashable) -> None:
        self.store.pop(key, None)
        self._making.pop(key, None)

    def _keep(self, key: Hashable, done: "asyncio.Future[T]") -> None:
        succeeded = not done.cancelled() and not done.exception()
        if self._making.get(key) is done:
            del self._making[key]
            if succeeded:
                with suppress(ValueError):  # larger than the whole cache
                    self.store[key] = done.result()
