import re
from html import unescape

import pytest
from django.contrib.auth.models import AnonymousUser
from django.template.loader import render_to_string

from engine.registry import GAMES
from replays.models.episodes import Visibility
from replays.models.policies import Policy
from replays.selectors.calls import calls_by_seat
from tests.episodes import stored
from tests.fake_claude import moves, says
from tests.model_seats import PROMPT, play_out, prompted, queued


@pytest.fixture
def episode(claude, alice):
    """Seat 0's first move takes two bad replies, and so falls back."""
    claude.play(says("<b>first</b>"), says("second"))
    return play_out(queued(alice, entrants=[prompted(alice)]))


def opened(client, episode, step=""):
    return client.get(f"/e/{episode.slug}/calls/?step={step}")


def linked(response, rel):
    found = re.search(rf'rel="{rel}" href="\?step=(\d+)"', response.text)
    return found and int(found[1])


@pytest.mark.parametrize("game", GAMES)
def test_the_owner_pages_through_exactly_what_was_sent(claude, client, alice, game):
    claude.default = moves(notes="⚓ \0 😀")
    episode = play_out(queued(alice, game))
    client.force_login(alice)
    step, steps, shown = 0, [], []
    while step is not None:
        page = opened(client, episode, step)
        assert linked(page, "prev") == (steps[-1] if steps else None)
        shown += re.findall(r'exact request</summary><pre class="prose">(.*?)</pre>', page.text)
        steps.append(page.context["move"].step)
        step = linked(page, "next")
    sent = [request.raw.decode() for request in claude.requests]
    assert sorted(map(unescape, shown)) == sorted(sent)


def test_a_fallback_shows_both_replies_and_what_was_wrong(client, alice, episode):
    client.force_login(alice)
    page = opened(client, episode, 2)
    for expected in "&lt;b&gt;first", "second", "not valid JSON", "default bot", "req_2", "$0.0":
        assert expected in page.text
    assert "<b>first" not in page.text
    assert "no-store" in page["Cache-Control"]


@pytest.mark.parametrize("step", ["", "-5", "abc", "9" * 5000, "99999", "%00"], ids=lambda s: s[:9])
def test_any_step_leads_to_a_call(client, alice, episode, step):
    client.force_login(alice)
    assert PROMPT in opened(client, episode, step).text


def test_others_may_read_calls_only_once_the_policy_is_published(client, bob, episode):
    pages = [opened(client, episode, 2)]
    client.force_login(bob)
    pages.append(opened(client, episode, 2))
    for page in pages:
        assert page.status_code == 403
        assert PROMPT not in page.text and "first" not in page.text
    Policy.objects.update(published=True)
    page = opened(client, episode, 2)
    assert PROMPT in page.text and "$" not in page.text


def test_an_episodes_owner_cannot_read_the_calls_of_anothers_policy(claude, client, alice, bob):
    entrants = [prompted(alice), prompted(bob, prompt="Bob's own words")]
    episode = play_out(queued(bob, entrants=entrants))
    client.force_login(bob)
    pages = "".join(opened(client, episode, step).text for step in range(episode.steps))
    assert "own words" in pages and PROMPT not in pages


def test_a_private_episode_hides_even_a_published_policys_calls(claude, client, alice):
    episode = play_out(queued(alice, visibility=Visibility.PRIVATE))
    Policy.objects.update(published=True)
    assert opened(client, episode).status_code == 404


def test_a_match_between_bots_has_no_calls(client, db):
    episode = stored()
    assert "No model calls" in opened(client, episode).text
    assert calls_by_seat(episode=episode, visitor=AnonymousUser()) is None


def test_everyone_sees_the_counts_but_only_the_owner_the_cost(alice, bob, episode):
    def table(visitor):
        calls = calls_by_seat(episode=episode, visitor=visitor)
        assert [(s.calls, s.retries, s.fallbacks) for s in calls.seats] == [(7, 1, 1)]
        return render_to_string("calls/_by_seat.html", {"episode": episode, "calls": calls})

    assert "$0.0" in table(alice) and "calls/?step=2" in table(alice)
    for other in bob, AnonymousUser():
        assert "$" not in table(other) and "href" not in table(other)
