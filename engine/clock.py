import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DEFAULT_SECONDS = 720.0


class Clock:
    """An episode's thinking time. It runs while at least one model call is out."""

    def __init__(
        self,
        limit: float = DEFAULT_SECONDS,
        used: float = 0.0,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.limit = limit
        self._now = now
        self._banked = used
        self._calls_out = 0
        self._started = 0.0

    @property
    def used(self) -> float:
        return self._banked + (self._now() - self._started if self._calls_out else 0.0)

    @property
    def remaining(self) -> float:
        return self.limit - self.used

    @contextmanager
    def running(self) -> Iterator[None]:
        self._count_calls(+1)
        try:
            yield
        finally:
            self._count_calls(-1)

    def _count_calls(self, change: int) -> None:
        self._banked, self._started = self.used, self._now()
        self._calls_out += change
