"""The server, around an application that does as it is told."""

import asyncio
import socket
import sys

from tests.benchmarks.servers import serve


async def application(scope, receive, send):
    """A page says how long its request was. A socket sends frames of the sizes that it is sent."""
    if scope["path"] == "/broken":
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"half", "more_body": True})
        raise RuntimeError("as asked")
    if scope["path"] == "/download":
        await download(send)
        return
    if scope["type"] == "http":
        length, message = 0, {"more_body": True}
        while message["more_body"]:
            message = await receive()
            length += len(message["body"])
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"%d" % length})
        return
    await receive()
    await send({"type": "websocket.accept"})
    send_now = scope["extensions"]["babelsite.send_now"]["send"]
    # So that a backlog is the server's, not the kernel's.
    send_now.__self__.transport.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**16)
    while order := (await receive()).get("text"):
        if order == "close":
            await send({"type": "websocket.close", "code": 1000, "reason": "as asked"})
        else:
            frames = tuple("é" * (size // 2) + "x" * (size % 2) for size in map(int, order.split()))
            send_now(frames)


async def download(send):
    await send({"type": "http.response.start", "status": 200})
    for _ in range(200):
        await send({"type": "http.response.body", "body": b"x" * 2**20, "more_body": True})
    await send({"type": "http.response.body"})


async def job():
    print("the job began", flush=True)
    try:
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0.05)
        print("the job cleaned up", flush=True)


if __name__ == "__main__":
    serve(application, job=job, max_sockets=int(sys.argv[2]))
