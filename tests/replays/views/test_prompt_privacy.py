"""Walks every route, so a page added later is checked too."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from engine.registry import GAMES
from replays.models.episodes import Visibility
from replays.models.policies import Policy
from tests.fake_claude import fails, moves, says
from tests.model_seats import PROMPT, play_out, queued


def routes(patterns, prefix="/"):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        elif not prefix.startswith("/admin/"):
            yield f"{prefix}{pattern.pattern}"


def pages_with_the_prompt(client, episode):
    found = set()
    for route in routes(get_resolver().url_patterns):
        slug = Policy.objects.get(name="mine").slug if "policies" in route else episode.slug
        path = re.sub(r"<.*?>", slug, re.sub(r"<int:\w+>", "1", route))
        for query in "", "?step=2&q=purple&copy=" + slug:
            if b"walrus" in b"".join(client.get(path + query)):
                found.add(route)
    return found


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
@pytest.mark.parametrize("game", GAMES)
def test_a_private_prompt_is_on_no_page_but_its_owners(claude, client, alice, bob, game, caplog):
    claude.play(*[says(PROMPT)] * 10, fails(529, PROMPT), *[moves()] * 4, fails(400, PROMPT))
    episode = play_out(queued(alice, game, visibility=Visibility.PUBLIC))
    assert pages_with_the_prompt(client, episode) == set()
    client.force_login(bob)
    assert pages_with_the_prompt(client, episode) == set()
    assert "walrus" not in caplog.text
    client.force_login(alice)
    assert "/e/<slug:slug>/calls/" in pages_with_the_prompt(client, episode)
