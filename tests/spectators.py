"""Scripts that watch a site's sockets."""

import json
from itertools import islice

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 60


def watch(url, **options):
    """An open socket. It keeps reading while the test does something else."""
    return connect(url, **{"proxy": None, "open_timeout": PATIENCE, "max_queue": None} | options)


def texts(socket):
    """What arrives until the socket closes, however it closes."""
    try:
        while True:
            yield socket.recv(PATIENCE)
    except ConnectionClosed:
        return


def frames(socket):
    return map(json.loads, texts(socket))


def steps(socket, count=None):
    """The frames that carry a step: the next `count` of them, or all."""
    return list(islice((frame for frame in frames(socket) if "seq" in frame), count))


def ending(socket):
    """The close code, once the socket has been read to its end."""
    for _ in texts(socket):
        pass
    return socket.protocol.close_rcvd.code if socket.protocol.close_rcvd else 1006


def replay_steps(site, slug):
    """The frames that a finished episode's socket should have sent."""
    events = json.loads(site.get(f"/e/{slug}/replay.json"))["events"]
    return [{"seq": seq, "event": event} for seq, event in enumerate(events)]
