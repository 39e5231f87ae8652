import asyncio
import time

TICK_SECONDS = 0.25
LONGEST_GAP = 1.0


class Uptime:
    """Seconds for episodes' clocks. They stand still while this process is frozen."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._last_read = time.monotonic()
        self._tick: asyncio.TimerHandle | None = None

    def __call__(self) -> float:
        now = time.monotonic()
        self._seconds += min(now - self._last_read, LONGEST_GAP)
        self._last_read = now
        if not self._tick:
            self._tick = asyncio.get_running_loop().call_later(TICK_SECONDS, self._read_again)
        return self._seconds

    def _read_again(self) -> None:
        self._tick = None
        self()
