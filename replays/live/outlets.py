"""Where a broadcast writes its frames. Writing never waits, so no reader delays another."""

import asyncio
from collections.abc import Callable
from enum import IntEnum

from replays.live.asgi_types import Message, Send

# An ASGI extension of ours: `scope["extensions"][SEND_NOW]["send"](frames)` writes at once.
SEND_NOW = "babelsite.send_now"
MAX_WAITING_WRITES = 1000

Frames = tuple[str, ...]


class Close(IntEnum):
    ENDED = 1000
    BAD_REQUEST = 4400
    NOT_FOUND = 4404
    FAILED = 4500
    TRY_AGAIN = 4503


class Outlet:
    """One accepted socket. `write` takes frames until `close`, and `run` sees them out."""

    def __init__(self, scope: Message, send: Send) -> None:
        extension = (scope.get("extensions") or {}).get(SEND_NOW)
        self.write: Callable[[Frames], None] = extension["send"] if extension else self._queue
        self._send = send
        self._waiting: list[Frames] = []
        self._closing: Message | None = None
        self._woken = asyncio.Event()

    def close(self, code: Close, reason: str = "") -> None:
        if not self._closing:
            self.write = lambda frames: None
            self._closing = {"type": "websocket.close", "code": int(code), "reason": reason}
            self._woken.set()

    async def run(self) -> None:
        while self._waiting or not self._closing:
            if self._waiting:
                for text in self._waiting.pop(0):
                    await self._send({"type": "websocket.send", "text": text})
            else:
                self._woken.clear()
                await self._woken.wait()
        await self._send(self._closing)

    def _queue(self, frames: Frames) -> None:
        if len(self._waiting) < MAX_WAITING_WRITES:
            self._waiting.append(frames)
            self._woken.set()
        else:
            self.close(Close.TRY_AGAIN, "too far behind")
