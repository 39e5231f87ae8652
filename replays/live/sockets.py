"""The site's sockets, as plain ASGI. docs/socket.md has the protocol.

These are not Channels consumers, whose every message waits for the one database thread.
"""

import asyncio
import re
from functools import lru_cache
from urllib.parse import parse_qsl

from django.contrib.auth.models import AnonymousUser
from django.db import Error as DatabaseError

from engine.errors import BadInput
from replays.db import from_db
from replays.live.admission import is_welcome, session_key_in, visitor_of
from replays.live.asgi_types import Application, Message, Receive, Send
from replays.live.broadcast import NOT_FOUND, Spectator, View
from replays.live.hub import POLL_SECONDS, Hub
from replays.live.lobby import lobby_fragments
from replays.live.lobby_broadcast import LobbyBroadcast
from replays.live.lookup import episode_find
from replays.live.outlets import Close, Outlet
from replays.models.episodes import Episode
from replays.selectors.episodes import lens_named

EPISODE_PATH = re.compile(r"/ws/e/([^/]+)/")
LOBBY_PATH = "/ws/lobby/"


def with_sockets(http: Application) -> Application:
    async def application(scope: Message, receive: Receive, send: Send) -> None:
        # Pages also start the hub: it tells their caches of changes, and notes who is thinking.
        sockets = _sockets_on(asyncio.get_running_loop())
        await (sockets.serve if scope["type"] == "websocket" else http)(scope, receive, send)

    return application


class Sockets:
    def __init__(self) -> None:
        self._hub = Hub()
        self._lobby = LobbyBroadcast(lobby_fragments)

    async def serve(self, scope: Message, receive: Receive, send: Send) -> None:
        await receive()
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        if not is_welcome(headers):
            await send({"type": "websocket.close"})
            return
        # Other refusals come after this, since a browser can't read why a handshake failed.
        await send({"type": "websocket.accept"})
        async with asyncio.TaskGroup() as tasks:
            feeding = tasks.create_task(
                self._feed(Outlet(scope, send), scope, session_key_in(headers))
            )
            del headers
            while (await receive())["type"] != "websocket.disconnect":
                pass
            feeding.cancel()

    async def _feed(self, outlet: Outlet, scope: Message, session_key: str | None) -> None:
        if scope["path"] == LOBBY_PATH:
            with self._lobby.seated(outlet):
                return await outlet.run()
        path = EPISODE_PATH.fullmatch(scope["path"])
        episode = await _episode_for(path[1], session_key) if path else None
        if not episode:
            outlet.close(Close.NOT_FOUND, NOT_FOUND)
            return await outlet.run()
        try:
            view, first_step = _view_and_first_step(scope["query_string"], episode)
        except BadInput as error:
            outlet.close(Close.BAD_REQUEST, str(error))
            return await outlet.run()
        with self._hub.seated(episode, Spectator(outlet, view, first_step, session_key)):
            return await outlet.run()


@lru_cache(maxsize=1)
def _sockets_on(loop: asyncio.AbstractEventLoop) -> Sockets:
    return Sockets()


async def _episode_for(slug: str, session_key: str | None) -> Episode | None:
    """Only a private episode costs a look at the session. If the database is away, this waits."""
    while True:
        try:
            episode = await episode_find(slug, AnonymousUser())
            if episode or not session_key:
                return episode
            return await episode_find(slug, await from_db(visitor_of, session_key))
        except DatabaseError:
            await asyncio.sleep(POLL_SECONDS)


def _view_and_first_step(query_string: bytes, episode: Episode) -> tuple[View, int]:
    query = dict(parse_qsl(query_string.decode("latin-1")))
    after = query.get("after", "-1")
    if not re.fullmatch(r"-1|[0-9]{1,9}", after):
        raise BadInput("after must be a step number, or -1 for the start")
    name = query.get("as", "")
    return View(html=bool(name), lens=lens_named(episode, name)), int(after) + 1
