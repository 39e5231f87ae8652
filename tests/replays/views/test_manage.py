import asyncio

import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

from engine.match import Cause
from replays.db import from_db
from replays.live.outlets import Close
from replays.live.play import Referee
from replays.models.calls import ModelCall
from replays.models.episodes import Episode, LogEntry, Source, Visibility
from replays.selectors.spending import spent_today
from tests.episodes import stored
from tests.model_seats import queued
from tests.people import Person
from tests.sites import wait_until

HIDE = {"title": "", "visibility": "private"}


def manage_url(episode, action=""):
    return f"/e/{episode.slug}/manage/{action}"


def titles_found(client, words):
    return [it["title"] for it in client.get("/api/episodes", {"q": words}).json()["episodes"]]


def test_a_new_title_is_shown_and_searched(client, alice):
    episode = stored(owner=alice, title="Heron")
    client.force_login(alice)
    client.post(manage_url(episode), {"title": "Ibis <b>", "visibility": "public"})
    assert "Ibis &lt;b&gt;" in client.get(episode.get_absolute_url()).text
    assert (titles_found(client, "ibis"), titles_found(client, "heron")) == (["Ibis <b>"], [])


def test_a_refused_title_stays_in_the_form(client, alice):
    client.force_login(alice)
    answer = client.post(manage_url(stored(owner=alice)), HIDE | {"title": "x" * 121})
    assert ("at most 120" in answer.text, "x" * 121 in answer.text) == (True, True)
    assert Episode.objects.get().visibility == Visibility.UNLISTED


@pytest.mark.parametrize(("action", "fields"), [("", HIDE), ("delete/", {})])
def test_hiding_or_deleting_takes_effect_at_once(client, alice, action, fields):
    episode = stored(owner=alice)
    replay = f"/e/{episode.slug}/replay.json"
    assert client.get(replay).status_code == 200
    client.force_login(alice)
    client.post(manage_url(episode, action), fields)
    client.logout()
    assert client.get(replay).status_code == 404


def test_deleting_asks_first_and_spares_branches(client, alice):
    episode = stored(owner=alice, title="Heron")
    branch = stored(owner=alice, parent=episode, title="Ibis")
    client.force_login(alice)
    assert "can’t be undone" in client.get(manage_url(episode, "delete/")).text
    assert Episode.objects.count() == 2
    client.post(manage_url(episode, "delete/"))
    assert (Episode.objects.get(), LogEntry.objects.get().episode) == (branch, branch)
    assert titles_found(client, "heron") == []


@pytest.mark.parametrize("action", ["", "stop/", "delete/"])
def test_only_its_owner_manages_an_episode(client, alice, bob, action):
    unlisted, nobodys = stored(owner=alice, steps=3), stored(steps=3)
    private = stored(owner=alice, visibility=Visibility.PRIVATE)
    before = list(Episode.objects.values())
    for _ in "signed out", "signed in":
        answers = [client.post(manage_url(it, action), HIDE) for it in (unlisted, nobodys, private)]
        assert [answer.status_code for answer in answers] == [403, 403, 404]
        client.force_login(bob)
    assert list(Episode.objects.values()) == before


def test_a_league_episode_can_only_be_retitled(client, alice):
    episode = stored(owner=alice, source=Source.LEAGUE, visibility=Visibility.PUBLIC, steps=3)
    client.force_login(alice)
    client.post(manage_url(episode), HIDE | {"title": "Final"})
    for action in "stop/", "delete/":
        answer = client.post(manage_url(episode, action))
        assert (answer.status_code, "counts in the standings" in answer.text) == (403, True)
    episode.refresh_from_db()
    assert (episode.title, episode.visibility, episode.stop_requested) == ("Final", "public", False)


def test_a_comparisons_episode_is_not_deleted_by_itself(client, alice):
    client.force_login(alice)
    answer = client.post(manage_url(stored(owner=alice, source=Source.COMPARISON), "delete/"))
    assert (answer.status_code, Episode.objects.count()) == (403, 1)


@pytest.mark.parametrize("action", ["stop/", "delete/"])
def test_stopping_or_deleting_a_live_match_ends_its_spending(claude, client, alice, action):
    claude.latency = 0.3
    episode = queued(alice, rounds=60)
    client.force_login(alice)

    async def play_and_interrupt():
        playing = asyncio.create_task(Referee().play(episode.id))
        await from_db(wait_until, lambda: len(claude.requests) >= 4)
        await from_db(client.post, manage_url(episode, action))
        calls_then = len(claude.requests)
        await asyncio.wait_for(playing, 30)
        return calls_then

    calls_then = asyncio.run(play_and_interrupt())
    assert len(claude.requests) <= calls_then + 8  # two rounds, of the 60
    assert spent_today() > 0
    if action == "stop/":
        assert Episode.objects.get().cause == Cause.STOPPED
    else:
        assert not ModelCall.objects.exists()


def test_making_a_match_private_cuts_off_its_spectators(shared_site):
    owner = Person(shared_site, "owner")
    slug = shared_site.play("babel", "--live", "--pace", 60)
    with connect(shared_site.socket_url(slug)) as socket:
        socket.recv(30)
        owner.submit(f"/e/{slug}/manage/", **HIDE)
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                socket.recv(30)
    assert closed.value.rcvd.code == Close.NOT_FOUND
    assert "The episode is deleted" in owner.submit(f"/e/{slug}/manage/delete/")
