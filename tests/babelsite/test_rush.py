import asyncio
import gzip
import urllib.error
import urllib.request

import pytest
from asgiref.testing import ApplicationCommunicator
from django.core.handlers.asgi import ASGIHandler
from django.test import Client

from babelsite import rush
from replays.db import in_db
from replays.services.manage import episode_change
from tests.episodes import stored


@pytest.fixture
def application(monkeypatch):
    monkeypatch.setattr(rush, "SHARED_SECONDS", 600)
    return rush.with_shared_answers(rush.in_turns(ASGIHandler()))


async def get(application, path, query="", **headers):
    named = [(name.replace("_", "-").encode(), it.encode()) for name, it in headers.items()]
    scope = {"type": "http", "method": "GET", "path": path, "query_string": query.encode()}
    client = ApplicationCommunicator(
        application, scope | {"headers": [(b"host", b"localhost"), *named]}
    )
    await client.send_input({"type": "http.request"})
    start, body, part = await client.receive_output(60), b"", {"more_body": True}
    while part.get("more_body"):
        part = await client.receive_output(60)
        body += part.get("body", b"")
    await client.wait(60)
    return start["status"], body, dict(start["headers"])


def cookie_of(user):
    browser = Client()
    browser.force_login(user)
    return browser.cookies.output(attrs=(), header="").strip()


async def test_a_thousand_who_open_one_link_cause_a_handful_of_queries(db, application, queries):
    path = (await in_db(stored)).get_absolute_url()
    queries.clear()
    answers = await asyncio.gather(
        *(get(application, path, user_agent=str(n)) for n in range(1000))
    )
    [(status, body)] = {answer[:2] for answer in answers}
    assert status == 200
    assert b'id="player"' in body
    assert len(queries) <= 3


async def test_each_query_encoding_and_etag_gets_its_own_answer(db, application):
    path = (await in_db(stored)).get_absolute_url()
    _, plain, headers = await get(application, path)
    assert (await get(application, path, "step=9"))[1] != plain
    assert gzip.decompress((await get(application, path, accept_encoding="gzip"))[1]) == plain
    assert (await get(application, path, if_none_match=headers[b"ETag"].decode()))[:2] == (304, b"")


async def test_an_owners_page_is_never_shared_and_hiding_takes_effect_at_once(alice, application):
    episode, cookie = await in_db(stored, owner=alice), await in_db(cookie_of, alice)
    path = episode.get_absolute_url()
    assert b"alice" in (await get(application, path, cookie=cookie))[1]
    status, body, _ = await get(application, path)
    assert (status, b"alice" in body) == (200, False)
    await in_db(episode_change, episode=episode, title="", visibility="private")
    assert (await get(application, path, cookie=cookie))[0] == 200
    assert (await get(application, path))[0] == 404


async def test_an_answer_that_sets_a_cookie_is_not_shared():
    numbers = iter(range(100))

    async def greeter(scope, receive, send):
        headers = [(b"Set-Cookie", b"visitor=%d" % next(numbers))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body"})

    application = rush.with_shared_answers(greeter)
    answers = await asyncio.gather(*(get(application, "/") for _ in range(3)))
    assert len({headers[b"Set-Cookie"] for *_, headers in answers}) == 3


async def test_requests_past_the_limit_wait_their_turn():
    inside, seen = set(), []

    async def slow(scope, receive, send):
        inside.add(scope)
        await asyncio.sleep(0.01)
        seen.append(len(inside))
        inside.remove(scope)

    application = rush.in_turns(slow)
    await asyncio.gather(*(application(number, None, None) for number in range(350)))
    assert (len(seen), max(seen)) == (350, rush.REQUESTS_AT_ONCE)


async def test_slow_downloads_keep_nobody_waiting():
    everyone_answered = asyncio.Barrier(rush.REQUESTS_AT_ONCE + 1)

    async def download(scope, receive, send):
        await send({"type": "http.response.start"})

    async def slow_reader(message):
        return await everyone_answered.wait()

    application = rush.in_turns(download)
    requests = [
        asyncio.create_task(application({}, None, slow_reader))
        for _ in range(everyone_answered.parties)
    ]
    _, waiting = await asyncio.wait(requests, timeout=10)
    assert not waiting


def test_a_finished_episode_is_compressed_conditional_and_kept_out_of_proxies(shared_site):
    page = f"{shared_site.url}/e/{shared_site.play('babel', '--rounds', 2)}/"
    for url in page, page + "steps.json", page + "replay.json":
        request = urllib.request.Request(url, headers={"Accept-Encoding": "gzip, br"})
        with urllib.request.urlopen(request, timeout=60) as response:
            assert response.headers["Content-Encoding"] == "br"
            assert "private" in response.headers["Cache-Control"]
        request.add_header("If-None-Match", response.headers["ETag"])
        with pytest.raises(urllib.error.HTTPError, match="304"):
            urllib.request.urlopen(request, timeout=60)
