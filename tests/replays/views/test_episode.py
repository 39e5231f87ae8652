import json
import re

import pytest

from engine.table import aliases_for
from tests.episodes import stored

ALIASES = aliases_for(1, 4)


def step_at(client, episode, query=""):
    page = client.get(f"/e/{episode.slug}/?{query}").text
    return int(re.search(r'data-step="(-?\d+)"', page)[1])


@pytest.mark.parametrize(
    ("query", "step"),
    [
        ("", 5),
        ("step=0", 0),
        ("round=3", 15),
        ("step=7&round=3", 7),
        ("step=-4", 0),
        ("step=" + "9" * 5000, 31),
        ("round=0", 5),
        ("round=99", 30),
        ("step=nan&round=two&tab=%00", 5),
        (f"round=1&as={ALIASES[0].lower()}", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_link_opens_on_its_step_or_the_nearest(db, client, query, step):
    assert step_at(client, stored(), query) == step


def test_a_live_episode_opens_on_its_newest_step_and_follows(db, client):
    episode = stored(steps=13)
    assert step_at(client, episode) == 12
    assert "data-following style" in client.get(f"/e/{episode.slug}/").text
    assert "data-following style" not in client.get(f"/e/{episode.slug}/?step=3").text


def test_only_a_live_page_loads_the_socket_and_none_loads_htmx_or_a_token(db, client):
    live, finished = (client.get(f"/e/{it.slug}/") for it in (stored(steps=0), stored()))
    assert "live.js" in live.text and "live.js" not in finished.text
    assert not re.search("htmx|csrf", live.text + finished.text) and not finished.cookies


@pytest.mark.parametrize("route", ["", "steps.json"])
def test_unknown_seats_and_private_episodes_are_not_found(db, client, alice, route):
    episode = stored(owner=alice, visibility="private")
    path = f"/e/{episode.slug}/{route}"
    client.force_login(alice)
    assert client.get(path).status_code == 200
    assert client.get(path + "?as=Nobody").status_code == 404
    client.logout()
    assert client.get(path).status_code == 404


def test_the_owners_page_is_not_served_to_others(db, client, alice):
    path = f"/e/{stored(owner=alice).slug}/"
    client.force_login(alice)
    assert f"{path}manage/" in client.get(path).text
    client.logout()
    assert not re.search("manage/|alice", client.get(path).text)


def test_a_lens_hides_the_title_the_policies_and_the_seed(db, client):
    episode = stored(seed=8675309, title="scribe beats all")
    alias = aliases_for(episode.seed, 4)[1]
    for route in ("", "steps.json"):
        assert "scribe" in client.get(f"/e/{episode.slug}/{route}").text
        hidden = client.get(f"/e/{episode.slug}/{route}?as={alias}&step=99").text
        assert not re.search(r"\bscribe\b|8675309", hidden)


def test_the_steps_are_numbered_from_zero(db, client):
    steps = json.loads(client.get(f"/e/{stored().slug}/steps.json").text)
    assert [frame["seq"] for frame in steps] == list(range(32))


def test_a_finished_branch_opens_on_the_first_round_of_its_own(db, client):
    branch = stored(parent=stored(), branch_round=2)
    assert step_at(client, branch) == step_at(client, branch, "round=3")
    assert step_at(client, branch, "round=0") == step_at(client, branch.parent)
