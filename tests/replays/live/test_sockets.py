"""The episode socket, on the real server."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus

from tests.sites import ROOT
from tests.spectators import PATIENCE, ending, frames, replay_steps, steps, watch

SIGN_IN = """
from django.test import Client
from replays.services.people import person_invite
for name in "owner", "stranger":
    browser = Client()
    browser.force_login(person_invite(name=name, staff=False))
    print(browser.cookies.output(attrs=(), header="").strip())
"""


@pytest.fixture(scope="module")
def finished(shared_site):
    return shared_site.play("babel", "--rounds", 24, "--seats", "scribe,scribe,scribe,scribe")


@pytest.fixture(scope="module")
def cookies(shared_site):
    owner, stranger = shared_site.run("shell", "-v0", "-c", SIGN_IN).stdout.split()
    return {"owner": {"Cookie": owner}, "stranger": {"Cookie": stranger}}


def live(site, game="babel", *, rounds=6, pace=0.1):
    return site.play(game, "--rounds", rounds, "--live", "--pace", pace)


def make_private_unannounced(site, slug):
    """Returns how many steps had been played by then."""
    change = "UPDATE replays_episode SET visibility = 'private'"
    return site.sql(f"{change} WHERE slug = '{slug}' RETURNING steps")[0][0]


@pytest.mark.parametrize("game", ["babel", "garble"])
def test_a_spectator_who_keeps_reconnecting_has_no_gap_and_no_repeat(shared_site, game):
    slug, seen = live(shared_site, game), []
    while not seen or seen[-1]["event"]["kind"] != "end":
        with watch(shared_site.socket_url(slug, f"after={len(seen) - 1}")) as socket:
            more = steps(socket, 3)
        assert more
        seen += more
    assert seen == replay_steps(shared_site, slug)


def test_early_and_late_joiners_in_every_view_get_what_the_page_would_fetch(shared_site):
    slug = live(shared_site)
    with watch(shared_site.socket_url(slug, "as=spectator")) as early:
        first = steps(early, 8)
        with watch(shared_site.socket_url(slug, "as=spectator&after=2")) as late:
            assert steps(late) == (first := first + steps(early))[3:]
            assert ending(early) == ending(late) == 1000
    assert first == json.loads(shared_site.get(f"/e/{slug}/steps.json"))


def test_many_late_joiners_all_get_the_ending(shared_site, finished):
    def join(_):
        with watch(shared_site.socket_url(finished, "as=spectator")) as socket:
            return [step["seq"] for step in steps(socket)], ending(socket)

    with ThreadPoolExecutor(50) as crowd:
        assert list(crowd.map(join, range(100))) == [(list(range(122)), 1000)] * 100


@pytest.mark.parametrize(("kill", "code"), [(False, 1012), (True, 1006)])
def test_a_restart_in_mid_match_loses_nothing(site, kill, code):
    slug = live(site.serve(), rounds=10)
    with watch(site.socket_url(slug)) as socket:
        seen = steps(socket, 5)
        site.stop(kill=kill)
        seen += steps(socket)
        assert ending(socket) == code
    assert seen[-1]["event"]["kind"] != "end"
    with watch(site.serve().socket_url(slug, f"after={seen[-1]['seq']}")) as socket:
        assert seen + steps(socket) == replay_steps(site, slug)
        assert ending(socket) == 1000
    assert "ERROR" not in site.log


@pytest.mark.parametrize(
    ("query", "code", "reason"),
    [
        ("after=999999999", 1000, ""),
        ("after=seven", 4400, "after must be a step number"),
        ("after=-2", 4400, "after must be a step number"),
        ("after=" + "9" * 5000, 4400, "after must be a step number"),
        ("after=%FF%00", 4400, "after must be a step number"),
        ("as=Nobody", 4400, "as must be one of spectator, "),
    ],
    ids=lambda value: str(value)[:20],
)
def test_odd_parameters_get_no_step_and_a_clear_close(shared_site, finished, query, code, reason):
    with watch(shared_site.socket_url(finished, query)) as socket:
        assert (steps(socket), ending(socket)) == ([], code)
        assert socket.close_reason.startswith(reason)


@pytest.mark.parametrize("slug", ["nosuchid", "%00", "%C3%A9", "a/b"])
def test_an_unknown_id_is_4404(shared_site, slug):
    with watch(shared_site.socket_url(slug)) as socket:
        assert (list(frames(socket)), ending(socket)) == ([], 4404)


@pytest.mark.parametrize("origin", ["http://elsewhere.example", "http://127.0.0.1:1", "null"])
def test_a_page_on_another_origin_is_refused(shared_site, finished, origin):
    for url in shared_site.socket_url(finished), f"ws://127.0.0.1:{shared_site.port}/ws/lobby/":
        with pytest.raises(InvalidStatus, match="403"), watch(url, origin=origin):
            pass


def test_a_private_episode_is_for_its_owners_own_pages(shared_site, cookies):
    slug = shared_site.play("babel", "--rounds", 2)
    make_private_unannounced(shared_site, slug)

    def outcome(who=None, origin=shared_site.url):
        options = {"origin": origin, "additional_headers": cookies.get(who)}
        with watch(shared_site.socket_url(slug), **options) as socket:
            return len(steps(socket)), ending(socket)

    assert outcome("owner") == (12, 1000)
    assert outcome("owner", origin=None) == outcome("stranger") == outcome() == (0, 4404)


def test_making_it_private_cuts_off_all_but_its_owner_before_the_next_step(shared_site, cookies):
    slug = live(shared_site, rounds=12)

    def opened(who=None):
        options = {"origin": shared_site.url, "additional_headers": cookies.get(who)}
        return watch(shared_site.socket_url(slug), **options)

    with opened("owner") as owner, opened("stranger") as stranger, opened() as anonymous:
        for socket in stranger, anonymous:
            assert steps(socket, 1)
        played = make_private_unannounced(shared_site, slug)
        for socket in stranger, anonymous:
            assert all(step["seq"] < played for step in steps(socket))
            assert ending(socket) == 4404
        assert [step["seq"] for step in steps(owner)] == list(range(62))


def test_the_lobby_shows_a_match_when_it_starts(site):
    with watch(f"ws://127.0.0.1:{site.serve().port}/ws/lobby/", origin=site.url) as socket:
        assert 'id="recent"' in socket.recv(PATIENCE)
        slug = live(site, pace=5)
        change = socket.recv(PATIENCE)
    assert slug in change
    assert 'id="recent"' not in change


def test_the_script_in_the_docs_follows_a_live_match(shared_site):
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/socket.md").read_text(), re.DOTALL)
    slug = live(shared_site, rounds=3)
    command = [sys.executable, "-c", script, f"{shared_site.url}/e/{slug}/"]
    env = shared_site.env | {"no_proxy": "*"}
    printed = subprocess.check_output(command, env=env, text=True, timeout=PATIENCE)
    expected = [
        f"{step['seq']} {step['event']['kind']}" for step in replay_steps(shared_site, slug)
    ]
    assert printed.splitlines() == expected
