"""Daphne, with limits, a background job, a clean shutdown and a quicker way to send to a crowd.

Everything that leans on the insides of Daphne, Autobahn or Twisted is in this module.
"""

import asyncio
import logging
import random
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import daphne.server  # first, because it installs Twisted's reactor

# isort: split
from autobahn.websocket.types import ConnectionDeny
from daphne.endpoints import build_endpoint_description_strings
from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.ws_protocol import WebSocketProtocol
from twisted.internet.defer import Deferred

from engine.errors import BadInput
from replays.live.outlets import SEND_NOW, Frames

if TYPE_CHECKING:  # the server itself needs no Django
    from babelsite.runners import Job

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 32 * 2**20
MAX_INCOMING_FRAME_BYTES = 4096
MAX_UNSENT_BYTES = 2**20
MAX_SOCKETS = 10_000
LISTEN_BACKLOG = 4096
CLOSING_SECONDS = 30
STALLED_DOWNLOAD_SECONDS = 120
SHUTDOWN_SECONDS = 3
RESTARTING = 1012


class Request(WebRequest):  # type: ignore[misc]
    """Holds no more of a body than the limits allow, coming or going."""

    body_bytes = 0
    refused = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, parsePOSTFormSubmission=False, **kwargs)  # Django does that

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._check(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self.body_bytes += len(data)
        self._check(self.body_bytes)
        if not self.refused:
            super().handleContentChunk(data)

    def requestReceived(self, *request_line: bytes) -> None:
        if not self.refused:
            super().requestReceived(*request_line)

    def handle_exception(self, exception: BaseException) -> None:
        if self._response_started and not self.finished:  # so that the download fails, not hangs
            self.transport.abortConnection()
        else:
            super().handle_exception(exception)

    async def drain(self) -> None:
        """Wait for a slow reader, since Twisted would buffer all of a download for it."""
        give_up = time.monotonic() + STALLED_DOWNLOAD_SECONDS
        while self.channel and _unsent_bytes(self.transport) > MAX_UNSENT_BYTES:
            if time.monotonic() > give_up:
                self.transport.abortConnection()
            await asyncio.sleep(0.02)

    def _check(self, length: int) -> None:
        if length > MAX_BODY_BYTES and not self.refused:
            self.refused = True
            text = b"A request may hold at most %d MB.\n" % (MAX_BODY_BYTES // 2**20)
            self.channel.write(
                b"HTTP/1.1 413 Content Too Large\r\nConnection: close\r\n"
                b"Content-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s" % (len(text), text)
            )
            self.channel.loseConnection()


class RequestFactory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: Any) -> Any:
        channel = super().buildProtocol(address)
        channel.requestFactory = Request
        return channel

    def log(self, request: Request) -> None:
        """Twisted would format an access log that nothing reads."""


class Socket(WebSocketProtocol):  # type: ignore[misc]
    def onConnect(self, request: Any) -> Any:
        server = self.factory.server_class
        if len(server.sockets) >= server.max_sockets:
            raise ConnectionDeny(503, "Too many spectators")  # type: ignore[no-untyped-call]
        server.sockets.add(self)
        handshake = super().onConnect(request)
        # A crowd that arrives together would otherwise be pinged together, which delays a step.
        self.last_ping = self.socket_opened - random.uniform(0, server.ping_interval)
        return handshake

    def onClose(self, *how: Any) -> None:
        sockets = self.factory.server_class.sockets
        if self in sockets:
            sockets.remove(self)
            super().onClose(*how)

    def onPing(self, payload: bytes) -> None:
        if _unsent_bytes(self.transport) <= MAX_UNSENT_BYTES:
            super().onPing(payload)

    def handle_reply(self, message: dict[str, Any]) -> None:
        if message["type"] == "websocket.close" and self.state == self.STATE_OPEN:
            self.sendClose(message["code"], message["reason"] or None)  # Daphne omits the reason
        else:
            super().handle_reply(message)

    def send_now(self, frames: Frames) -> None:
        """Write straight to the kernel if nothing is waiting, and drop a reader far behind."""
        if self.state != self.STATE_OPEN:
            return
        data, unsent = _on_the_wire(frames), _unsent_bytes(self.transport)
        if unsent > MAX_UNSENT_BYTES:
            self.dropConnection(abort=True)
            return
        try:
            sent = 0 if unsent else self.transport.socket.send(data)
        except OSError:  # full or broken: Twisted deals with both
            sent = 0
        if sent < len(data):
            self.transport.write(data[sent:])


def _unsent_bytes(transport: Any) -> int:
    return int(len(transport.dataBuffer) - transport.offset + transport._tempDataLen)


@lru_cache(maxsize=8)
def _on_the_wire(frames: Frames) -> bytes:
    """Unmasked text frames, as RFC 6455 section 5.2 lays them out."""
    parts: list[bytes] = []
    for payload in map(str.encode, frames):
        if len(payload) < 126:
            header = struct.pack("!BB", 0x81, len(payload))
        elif len(payload) < 2**16:
            header = struct.pack("!BBH", 0x81, 126, len(payload))
        else:
            header = struct.pack("!BBQ", 0x81, 127, len(payload))
        parts += header, payload
    return b"".join(parts)


class Server(daphne.server.Server):  # type: ignore[misc]
    """Calls `on_listening` with its port, then runs `job` beside the application until it stops."""

    def __init__(
        self,
        application: Any,
        *,
        host: str,
        port: int,
        on_listening: Callable[[int], None],
        job: "Job | None" = None,
        max_sockets: int = MAX_SOCKETS,
    ) -> None:
        [endpoint] = build_endpoint_description_strings(host=host, port=port)
        super().__init__(
            application,
            endpoints=[f"{endpoint}:backlog={LISTEN_BACKLOG}"],
            ready_callable=self._begin,
            websocket_timeout=-1,
            websocket_handshake_timeout=20,
            websocket_max_message_size=MAX_INCOMING_FRAME_BYTES,
            websocket_max_frame_size=MAX_INCOMING_FRAME_BYTES,
        )
        self.sockets: set[Socket] = set()
        self.max_sockets = max_sockets
        self._address = f"{host}:{port}"
        self._on_listening = on_listening
        self._job = job
        self._running_job: asyncio.Task[None] | None = None

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        port.factory = RequestFactory(self)

    def listen_error(self, failure: Any) -> None:
        error = getattr(failure.value, "socketError", failure.value)
        self._problem = getattr(error, "strerror", None) or str(error)
        self.stop()

    def run(self) -> None:
        super().run()
        if self.abort_start:
            raise BadInput(
                f"can't listen on {self._address} ({self._problem}); try another --port or --host"
            )

    def _begin(self) -> None:
        self.ws_factory.protocol = Socket
        # With Autobahn's one second, closing a socket that has a backlog cuts off its last frames.
        self.ws_factory.closeHandshakeTimeout = CLOSING_SECONDS
        self.ws_factory.failByDrop = False  # tell a client that breaks a rule which one
        self._on_listening(self.listening_addresses[0][1])
        if self._job:
            self._running_job = daphne.server.twisted_loop.create_task(self._job())
            self._running_job.add_done_callback(_report_failure)

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if isinstance(protocol, Socket):
            scope["extensions"] = {SEND_NOW: {"send": protocol.send_now}}
        return super().create_application(protocol, scope)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        await super().handle_reply(protocol, message)
        if message.get("more_body"):
            await protocol.drain()

    def kill_all_applications(self) -> Deferred[None]:
        return Deferred.fromFuture(daphne.server.twisted_loop.create_task(self._shut_down()))

    async def _shut_down(self) -> None:
        if self._running_job:
            await _cancel({self._running_job})
        for socket in list(self.sockets):
            if socket.state == socket.STATE_OPEN:
                socket.sendCloseFrame(RESTARTING)  # `sendClose` refuses this code
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                while self.sockets:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
        await _cancel(asyncio.all_tasks() - {asyncio.current_task()})


async def _cancel(tasks: set[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks, timeout=SHUTDOWN_SECONDS)


def _report_failure(job: asyncio.Task[None]) -> None:
    if not job.cancelled() and job.exception():
        logger.error("The runner stopped", exc_info=job.exception())
