"""Gets a rush of requests through Django, which gives each one a thread and milliseconds."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import AsyncExitStack

from cachetools import TTLCache
from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage

from replays.caching import SharedCache
from replays.live.asgi_types import Application, Message, Receive, Send
from replays.live.lookup import changes_seen

REQUESTS_AT_ONCE = 100
SHARED_SECONDS = 0.1
MAX_SHARED_BYTES = 16 * 2**20

CROWDED_PATHS = re.compile(r"/|/e/\w+/(|steps\.json|embed/|card\.png)")
# A shared answer is made from these headers alone, so it can depend on no other.
DECIDING_HEADERS = (b"host", b"accept-encoding", b"if-none-match", b"x-forwarded-proto")

Headers = Iterable[tuple[bytes, bytes]]


def in_turns(application: Application) -> Application:
    """Past a number of requests at once, the rest wait without a thread."""
    turns = asyncio.Semaphore(REQUESTS_AT_ONCE)

    async def taking_turns(scope: Message, receive: Receive, send: Send) -> None:
        async with AsyncExitStack() as turn:
            await turn.enter_async_context(turns)

            async def answer(message: Message) -> None:
                await turn.aclose()  # a slow download keeps nobody waiting
                await send(message)

            await application(scope, receive, answer)

    return taking_turns


def with_shared_answers(application: Application) -> Application:
    """Anonymous visitors who ask for the same thing at the same moment get one answer.

    It lasts until any episode changes, so one that was just hidden is not given out again.
    """
    answers: SharedCache[list[Message]] = SharedCache(
        TTLCache(MAX_SHARED_BYTES, SHARED_SECONDS, getsizeof=_size)
    )

    async def sharing(scope: Message, receive: Receive, send: Send) -> None:
        crowded = scope["method"] == "GET" and CROWDED_PATHS.fullmatch(scope["path"])
        if not crowded or _is_personal(scope["headers"]):
            await application(scope, receive, send)
            return
        headers = tuple((name, it) for name, it in scope["headers"] if name in DECIDING_HEADERS)
        answer = await answers.get(
            (changes_seen(), scope["path"], scope["query_string"], headers),
            lambda: _recorded(application, scope | {"headers": headers}),
        )
        if any(name.lower() == b"set-cookie" for name, _ in answer[0]["headers"]):
            await application(scope, receive, send)
        else:
            for message in answer:
                await send(message)

    return sharing


def _is_personal(headers: Headers) -> bool:
    cookies = b";".join(value for name, value in headers if name == b"cookie").decode("latin-1")
    return settings.SESSION_COOKIE_NAME in cookies or CookieStorage.cookie_name in cookies


async def _recorded(application: Application, scope: Message) -> list[Message]:
    """The answer to a request that never hangs up, as the visitor who made it might."""
    request: asyncio.Queue[Message] = asyncio.Queue()
    request.put_nowait({"type": "http.request"})
    answer = []

    async def record(message: Message) -> None:
        answer.append(message)

    await application(scope, request.get, record)
    return answer


def _size(answer: list[Message]) -> int:
    return sum(len(message.get("body", b"")) + 1000 for message in answer)
