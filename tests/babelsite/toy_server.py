"""The server, around an application that does as it is told."""

import asyncio
import sys

from tests.benchmarks.servers import serve


async def application(scope, receive, send):
    """A page says how long its request was. A socket sends frames of the sizes that it is sent."""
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
    while order := (await receive()).get("text"):
        if order == "close":
            await send({"type": "websocket.close", "code": 1000, "reason": "as asked"})
        else:
            frames = tuple("é" * (size // 2) + "x" * (size % 2) for size in map(int, order.split()))
            scope["extensions"]["babelsite.send_now"]["send"](frames)


async def job():
    print("the job began", flush=True)
    try:
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0.05)
        print("the job cleaned up", flush=True)


if __name__ == "__main__":
    serve(application, job=job, max_sockets=int(sys.argv[2]))
