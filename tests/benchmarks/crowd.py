"""Our broadcast beside two other designs, on the same frames, the same server and loopback.

Ours also commits each step to the database and reads it back. The others only send it.
"""

import asyncio
import gc
import json
import re
import shutil
import sys
import time
from contextlib import suppress
from statistics import median, quantiles
from typing import NamedTuple

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from babelsite.network import open_files_raise
from tests.benchmarks.servers import django_start, redis_server, report, serve, server
from tests.sites import free_port

MODULE = "tests.benchmarks.crowd"
FRAME_BYTES = 1500
SEQ = re.compile(rb'"seq":(\d+)')
PATIENCE = 60


def ours():
    from django.db import transaction
    from django.db.models import F

    from babelsite.management.commands.serve import warm_application
    from replays.db import in_db
    from replays.live.news import announce
    from replays.models.episodes import Episode
    from tests.episodes import stored

    episode = stored(steps=0)

    @transaction.atomic
    def commit(frame):
        episode.log.create(first_step=frame["seq"], events=json.dumps([frame["event"]]))
        Episode.objects.filter(id=episode.id).update(steps=F("steps") + 1)

    async def publish(text):
        await in_db(commit, json.loads(text))
        await announce(episode.slug)

    return warm_application(), publish, f"/ws/e/{episode.slug}/"


def tutorial(redis_url=None):
    """A group, with a channel for each socket."""
    from channels.generic.websocket import AsyncWebsocketConsumer
    from channels.layers import get_channel_layer
    from django.conf import settings

    if redis_url:
        settings.CHANNEL_LAYERS["default"] = {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            "CONFIG": {"hosts": [redis_url]},
        }

    class Consumer(AsyncWebsocketConsumer):
        async def connect(self):
            await self.channel_layer.group_add("match", self.channel_name)
            await self.accept()

        async def step(self, message):
            await self.send(message["text"])

    async def publish(text):
        await get_channel_layer().group_send("match", {"type": "step", "text": text})

    return Consumer.as_asgi(), publish, "/"


def socketio():
    from socketio import ASGIApp, AsyncServer

    sockets = AsyncServer(async_mode="asgi")

    async def publish(text):
        await sockets.emit("step", json.loads(text))

    return ASGIApp(sockets), publish, "/socket.io/?EIO=4&transport=websocket"


DESIGNS = {design.__name__: design for design in (ours, tutorial, socketio)}


def serve_design(name, *args):
    """Each line of standard input is a frame to publish."""
    django_start()
    application, publish, path = DESIGNS[name](*args)

    async def relay():
        while line := await asyncio.to_thread(sys.stdin.readline):
            await publish(line.strip())

    serve(application, path, job=relay)


class Spectator(asyncio.BufferedProtocol):
    """Notes when each step arrives, and does as little else as it can."""

    buffer = memoryview(bytearray(2**16))  # shared; asyncio would make a new one for each read

    def __init__(self, url, arrivals):
        self.socket = ClientProtocol(parse_uri(url))
        self.is_socketio = "socket.io" in url
        self.arrivals = arrivals
        self.expected = 0
        self.ready = asyncio.Event()

    def connection_made(self, transport):
        self.transport = transport
        self.socket.send_request(self.socket.connect())
        transport.writelines(self.socket.data_to_send())

    def get_buffer(self, _):
        return self.buffer

    def buffer_updated(self, length):
        self.socket.receive_data(bytes(self.buffer[:length]))
        for event in self.socket.events_received():
            if isinstance(event, Frame) and event.opcode is Opcode.TEXT:
                self.read(bytes(event.data))
        if not self.is_socketio:
            self.ready.set()
        if replies := self.socket.data_to_send():
            self.transport.writelines(replies)

    def read(self, text):
        if seq := SEQ.search(text):
            if int(seq[1]) == self.expected:  # after a gap or a repeat, the rest count as lost
                self.arrivals[self.expected].append(time.monotonic())
                self.expected += 1
        elif self.is_socketio and text.startswith(b"40"):
            self.ready.set()
        elif self.is_socketio:
            self.socket.send_text(b"3" if text == b"2" else b"40")  # a pong, or a greeting


class Figures(NamedTuple):
    cpu_us: float
    to_last: float
    p99: float
    kb_each: float
    join_ms: float
    lost: int


async def measure(running, *, crowd, steps, pace, lockstep):
    """In `lockstep`, a step waits until the one before has reached everyone."""
    url = f"ws://127.0.0.1:{running.port}{running.words[0]}"
    arrivals, sent, spectators = [[] for _ in range(steps)], [], []

    async def join():
        _, spectator = await asyncio.get_running_loop().create_connection(
            lambda: Spectator(url, arrivals), "127.0.0.1", running.port
        )
        spectators.append(spectator)
        await spectator.ready.wait()

    async def delivered(step):
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while len(arrivals[step]) < crowd:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)

    await join()
    await asyncio.sleep(0.5)
    memory, idle = running.memory, running.cpu
    async with asyncio.timeout(3 * PATIENCE):
        while len(spectators) < crowd:
            await asyncio.gather(*(join() for _ in range(min(250, crowd - len(spectators)))))
    await asyncio.sleep(2)
    cpu = running.cpu
    join_ms = (cpu - idle) / crowd * 1000
    for step in range(steps):
        sent.append(time.monotonic())
        frame = {"seq": step, "event": {"text": "x" * (FRAME_BYTES - 30)}}
        print(json.dumps(frame, separators=(",", ":")), file=running.process.stdin)
        if lockstep:
            await delivered(step)
        await asyncio.sleep(sent[-1] + pace - time.monotonic())
    await delivered(-1)
    cpu, memory = running.cpu - cpu, running.memory - memory
    for spectator in spectators:
        spectator.transport.abort()
    delays = [[at - start for at in times] for start, times in zip(sent, arrivals, strict=True)]
    every = [delay for step in delays for delay in step]
    return Figures(
        cpu_us=cpu / len(every) * 1e6,
        to_last=median(max(step) for step in delays if step),
        p99=quantiles(every, n=100)[-1],
        kb_each=memory / crowd / 1000,
        join_ms=join_ms,
        lost=crowd * steps - len(every),
    )


def run(label, *design, **load):
    with server(MODULE, *design) as running:
        figures = asyncio.run(measure(running, **load))
    print(
        f"{label:<34}{figures.cpu_us:8.1f} µs a frame{figures.to_last:8.3f} s to the last"
        f"{figures.kb_each:7.1f} KB and {figures.join_ms:.1f} ms to join{figures.lost:6} lost",
        flush=True,
    )
    return figures


def main():
    open_files_raise(20_000)
    gc.disable()  # the spectators' own pauses would count as delay
    print("1,000 spectators, 1.5 KB frames")
    load = {"crowd": 1000, "steps": 30, "pace": 0.2, "lockstep": True}
    us = run("Babelsite", "ours", **load).cpu_us
    sio = run("python-socketio", "socketio", **load).cpu_us
    load["steps"] = 10
    group = run("Channels tutorial, in memory", "tutorial", **load).cpu_us
    if shutil.which("redis-server"):
        with redis_server(free_port()) as url:
            group = min(group, run("Channels tutorial, on Redis", "tutorial", url, **load).cpu_us)
    print("5,000 spectators, a step every second")
    big = run("Babelsite", "ours", crowd=5000, steps=25, pace=1, lockstep=False)
    print()
    report("CPU a frame, over the tutorial's best", f"{us / group:.3f}", "0.1", us <= group / 10)
    report("CPU a frame, over python-socketio's", f"{us / sio:.3f}", "0.5", us <= sio / 2)
    report("5,000 spectators: frames lost", big.lost, "0", not big.lost)
    report("5,000 spectators: p99 delay", f"{big.p99:.3f} s", "0.5 s", big.p99 < 0.5)
    report("5,000 spectators: memory each", f"{big.kb_each:.1f} KB", "35 KB", big.kb_each <= 35)


if __name__ == "__main__":
    serve_design(*sys.argv[2:]) if sys.argv[1:2] == ["--serve"] else main()
