"""Who sees an episode, on every route that the site has, including any that is added later."""

import pytest
from django.urls import get_resolver

from replays.models.episodes import Source, Visibility
from tests.episodes import stored

LISTS = [
    *("/", "/tv/", "/league/", "/compare/", "/api/episodes", "/library/", "/library/?q=babel"),
    *("/library/?sort=highest", "/library/?outcome=live", "/library/?source=branch"),
]


def routes(patterns, prefix=""):
    for it in patterns:
        route = prefix + str(it.pattern)
        yield from routes(it.url_patterns, route) if hasattr(it, "url_patterns") else [route]


def paths_of(episode):
    return [
        "/" + route.replace("<slug:slug>", episode.slug).replace("<slug>", episode.slug)
        for route in routes(get_resolver().url_patterns)
        if route.startswith(("e/", "api/episodes/"))
    ]


@pytest.fixture(params=["signed out", "another person", "staff"])
def stranger(request, client, bob):
    bob.is_staff = bob.is_superuser = request.param == "staff"
    bob.save()
    if request.param != "signed out":
        client.force_login(bob)
    return client


def test_no_route_opens_a_private_episode_to_a_stranger(stranger, alice):
    paths = paths_of(stored(owner=alice, visibility=Visibility.PRIVATE))
    assert len(paths) > 15
    for path in paths:
        answers = {stranger.get(path).status_code, stranger.post(path).status_code}
        assert answers <= {401, 404, 405}, path


def test_no_list_or_relative_gives_away_an_unlisted_id(stranger, alice):
    parent, live = stored(owner=alice), stored(owner=alice, steps=5)
    branch = {"owner": alice, "source": Source.BRANCH, "branch_round": 1}
    public = stored(parent=parent, visibility=Visibility.PUBLIC, **branch)
    child = stored(parent=public, **branch)
    seen = "".join(
        stranger.get(path).content.decode(errors="replace") for path in LISTS + paths_of(public)
    )
    assert public.slug in seen
    assert [it.slug for it in (parent, live, child) if it.slug in seen] == []
