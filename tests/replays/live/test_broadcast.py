"""The sockets in this process, as an ASGI server without our extension would run them."""

import asyncio
import json

import pytest
from channels.layers import get_channel_layer
from django.db import OperationalError

from engine.match import Cause, Halt, Step
from engine.record import Record
from engine.table import aliases_for
from replays.db import in_db
from replays.live import broadcast, hub, lobby_broadcast, news, outlets, sockets
from replays.live.admission import is_welcome
from replays.live.news import announce
from replays.models.episodes import Episode, Status
from replays.services.episodes import steps_append
from replays.stage.reel import Reel
from tests.episodes import played, stored

WHOLE = played()
LENGTH = len(WHOLE.events)
ALIASES = aliases_for(WHOLE.config.seed, 4)
PATIENCE = 30


class Client:
    def __init__(self, path, query=""):
        scope = {"type": "websocket", "path": path, "query_string": query.encode()}
        scope["headers"] = [(b"host", b"localhost")]
        self.incoming, self.sent = asyncio.Queue(), asyncio.Queue()
        self.incoming.put_nowait({"type": "websocket.connect"})
        application = sockets.with_sockets(None)
        self.task = asyncio.create_task(application(scope, self.incoming.get, self.sent.put))

    async def text(self):
        """The next frame, or the close code."""
        async with asyncio.timeout(PATIENCE):
            while (message := await self.sent.get())["type"] == "websocket.accept":
                pass
        return message.get("text") or message["code"]

    async def next(self, *keys):
        """The value in the next frame that has one of `keys`, or the close code."""
        while isinstance(text := await self.text(), str):
            for key in json.loads(text).keys() & keys:
                return json.loads(text)[key]
        return text

    async def several(self, count, *keys):
        return [await self.next(*keys) for _ in range(count)]

    async def leave(self):
        self.incoming.put_nowait({"type": "websocket.disconnect"})
        await self.task


def watch(episode, query=""):
    return Client(f"/ws/e/{episode.slug}/", query)


async def play_to(episode, count, halt=None):
    """Logs steps, and announces nothing."""
    record = Record(WHOLE.game, WHOLE.config, WHOLE.policy_names, WHOLE.events[:count])
    steps = [Step(event, None) for event in record.events[episode.steps :]]
    await in_db(steps_append, episode=episode, record=record, steps=steps, clock_used=0, halt=halt)


async def change(episode, **fields):
    await in_db(Episode.objects.filter(id=episode.id).update, **fields)


@pytest.fixture
def episode(db):
    return stored(steps=3)


@pytest.fixture
def quick_poll(monkeypatch):
    monkeypatch.setattr(hub, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(sockets, "POLL_SECONDS", 0.05)


@pytest.fixture
def no_poll(monkeypatch):
    monkeypatch.setattr(hub, "POLL_SECONDS", 600)


async def test_an_announcement_brings_a_queued_episodes_steps(db, no_poll):
    episode = await in_db(stored, steps=0)
    client = watch(episode)
    await asyncio.sleep(0.2)
    await play_to(episode, LENGTH)
    await announce(episode.slug)
    assert await client.several(LENGTH + 1, "seq") == [*range(LENGTH), 1000]


async def test_the_poll_brings_steps_that_nobody_announced(episode, quick_poll):
    client, ahead = watch(episode), watch(episode, "after=6")
    assert await client.several(3, "seq") == [0, 1, 2]
    await play_to(episode, 5)
    assert await client.several(2, "seq") == [3, 4]
    await play_to(episode, 9)
    assert await ahead.several(2, "seq") == [7, 8]


async def test_a_lens_gets_that_seats_frames(db):
    client = watch(await in_db(stored), f"as={ALIASES[2]}")
    expected = Reel(WHOLE, 2).frames()
    assert expected != Reel(WHOLE, None).frames()
    assert [await client.text() for _ in expected] == expected


async def test_a_thousand_at_once_cause_one_drawing_and_few_queries(
    db, no_poll, queries, monkeypatch
):
    episode, drawings, draw = await in_db(stored, rounds=2), [], broadcast.from_reel
    monkeypatch.setattr(broadcast, "from_reel", lambda *args: drawings.append(1) or draw(*args))
    queries.clear()
    for wave in range(2):
        crowd = [watch(episode, f"as=spectator&after={9 + wave}") for _ in range(500)]
        for client in crowd:
            assert (await client.several(3 - wave, "seq"))[-2:] == [11, 1000]
            await client.leave()
    assert len(drawings) == 1
    assert len(queries) <= 8


async def test_one_query_polls_every_watched_episode(db, quick_poll, queries):
    episodes = [await in_db(stored, steps=1) for _ in range(5)]
    for episode in episodes:
        assert await watch(episode).next("watching") == 1
    await asyncio.sleep(0.2)
    queries.clear()
    await asyncio.sleep(0.3)
    assert queries
    assert all("IN (%s, %s, %s, %s, %s)" in sql for sql in queries)


async def test_the_count_covers_every_view_and_is_not_sent_for_each_arrival(episode, quick_poll):
    first = watch(episode)
    assert await first.next("watching") == 1
    crowd = [watch(episode, "as=spectator") for _ in range(200)]
    assert await first.next("watching") == 201
    await asyncio.gather(*(client.leave() for client in crowd))
    assert await first.next("watching") == 1


async def test_a_lens_hears_only_of_its_own_thinking(episode, no_poll):
    everyone, one = watch(episode), watch(episode, f"as={ALIASES[1]}")
    await everyone.next("seq"), await one.next("seq")
    await announce(episode.slug, thinking=[1, 3])
    assert await everyone.next("thinking") == [ALIASES[1], ALIASES[3]]
    assert await one.next("thinking") == [ALIASES[1]]
    assert await watch(episode).next("thinking") == [ALIASES[1], ALIASES[3]]
    await announce(episode.slug, thinking=[3])
    assert await one.next("thinking") == []


async def test_the_notice_comes_before_the_end(episode, quick_poll):
    client = watch(episode, "after=1")
    assert await client.next("seq") == 2
    await play_to(episode, LENGTH, Halt(Cause.STOPPED, "its owner stopped the match"))
    expected = ["Cut short: its owner stopped the match.", *range(3, LENGTH), 1000]
    assert await client.several(len(expected), "seq", "notice") == expected


async def test_a_failed_episode_sends_its_notice_and_events_and_then_4500(episode):
    await change(episode, status=Status.FAILED, cause_text="it kept crashing")
    expected = ["This match failed: it kept crashing.", 0, 1, 2, 4500]
    for _ in "first", "while its frames are kept":
        assert await watch(episode).several(5, "seq", "notice") == expected


async def test_deleting_an_episode_closes_its_sockets(episode, no_poll):
    client, slug = watch(episode, "after=1"), episode.slug
    assert await client.next("seq") == 2
    await in_db(episode.delete)
    await announce(slug, thinking=[0])
    assert await client.next("seq", "thinking") == 4404
    assert await Client(f"/ws/e/{slug}/").text() == 4404


async def test_a_database_outage_loses_nothing_and_closes_nothing(episode, quick_poll, queries):
    other = await in_db(stored, steps=1)
    client = watch(episode, "after=1")
    assert await client.next("seq") == 2
    queries.fault = OperationalError("the database is away")
    newcomers = watch(other), watch(episode, "as=spectator")
    await asyncio.sleep(0.4)
    queries.fault = None
    await play_to(episode, 5)
    assert await client.several(2, "seq") == [3, 4]
    assert [await newcomer.next("seq") for newcomer in newcomers] == [0, 0]


async def test_the_listener_rejoins_a_group_that_dropped_it(episode, no_poll, monkeypatch):
    monkeypatch.setattr(news, "REJOIN_SECONDS", 0.05)
    client = watch(episode, "after=1")
    assert await client.next("seq") == 2
    get_channel_layer().groups.clear()
    await asyncio.sleep(0.2)
    await play_to(episode, 4)
    await announce(episode.slug)
    assert await client.next("seq") == 3


async def test_a_deserted_episode_is_no_longer_polled(episode, quick_poll, queries, monkeypatch):
    monkeypatch.setattr(hub, "LINGER_SECONDS", 0)
    client = watch(episode)
    await client.next("watching")
    await client.leave()
    await asyncio.sleep(0.3)
    queries.clear()
    await asyncio.sleep(0.2)
    assert not queries


async def test_a_reader_that_holds_up_the_server_is_closed_not_queued_for_ever():
    sent = asyncio.Queue()
    outlet = outlets.Outlet({}, sent.put)
    for _ in range(2 * outlets.MAX_WAITING_WRITES):
        outlet.write(("frame",))
    await outlet.run()
    *frames, close = (sent.get_nowait() for _ in range(sent.qsize()))
    assert (len(frames), close["code"]) == (outlets.MAX_WAITING_WRITES, 4503)


async def test_the_lobby_sends_newcomers_everything_and_the_rest_what_changed(monkeypatch):
    shown, calls = {"a": "<a>", "b": "<b>", "c": "<c>"}, []

    async def fragments():
        calls.append(1)
        return shown

    monkeypatch.setattr(sockets, "lobby_fragments", fragments)
    monkeypatch.setattr(lobby_broadcast, "REFRESH_SECONDS", 0.02)
    first = Client("/ws/lobby/")
    assert await first.text() == "<a><b><c>"
    shown.update(c="<C>", a="<A>")
    assert await first.text() == "<A><C>"
    second = Client("/ws/lobby/")
    assert await second.text() == "<A><b><C>"
    await first.leave(), await second.leave()
    calls.clear()
    await asyncio.sleep(0.1)
    assert not calls


@pytest.mark.parametrize(
    ("host", "origin", "welcome"),
    [
        ("localhost:8000", "http://localhost:8000", True),
        ("127.0.0.1:8000", "https://babel.example", True),  # a proxy that rewrites the host
        ("rebound.example", "http://rebound.example", False),
        ("localhost:8000", "", False),
    ],
)
def test_hosts_and_origins_are_checked(settings, host, origin, welcome):
    settings.PUBLIC_URL = "https://babel.example"
    assert is_welcome({"host": host, "origin": origin}) == welcome
