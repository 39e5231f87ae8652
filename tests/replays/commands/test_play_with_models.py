"""A prompt file on the command line, played by real processes."""

import json
import subprocess
from collections import Counter
from contextlib import suppress
from urllib.error import HTTPError

import pytest
from websockets.sync.client import connect

from engine.registry import GAMES
from tests.fake_claude import KEY, fails, hangs, moves, says
from tests.model_seats import PROMPT
from tests.sites import slug_in, wait_until

every_game = pytest.mark.parametrize("game", GAMES)


@pytest.fixture
def site(site, claude):
    site.env |= claude.environment
    (site.home / "mine.txt").write_text(PROMPT)
    return site


def table_of(site, game):
    seats = ",".join([str(site.home / "mine.txt")] * GAMES[game].seats)
    return game, "--seed", 7, "--rounds", 6, "--seats", seats


def stored(site, query):
    return site.sql(query)[0][0]


def replay_of(site, slug):
    with suppress(HTTPError):
        return json.loads(site.get(f"/e/{slug}/replay.json"))


@every_game
def test_a_prompt_file_plays_after_an_estimate(site, claude, game):
    done = site.run("play", *table_of(site, game), "--out", "-")
    assert not any(event.get("scripted") for event in json.loads(done.stdout)["events"])
    assert all(PROMPT in request.text for request in claude.requests)
    estimate, link = done.stderr.splitlines()
    assert f"for {len(claude.requests)} model calls" in estimate and slug_in(link)


def test_with_no_key_nothing_starts(site, claude):
    del site.env["ANTHROPIC_API_KEY"]
    done = site.run("play", *table_of(site, "babel"), check=False)
    assert done.returncode and "ANTHROPIC_API_KEY is not set" in done.stderr
    assert stored(site, "SELECT count(*) FROM replays_episode") == 0


def test_a_rejected_key_fails_the_command_and_is_written_nowhere(site, claude):
    claude.default = fails(401, f"{KEY} has been revoked")
    done = site.run("play", *table_of(site, "babel"), check=False)
    assert done.returncode and "has been revoked" in done.stderr
    assert KEY not in done.stdout + done.stderr
    assert not any(KEY.encode() in path.read_bytes() for path in site.home.glob("*.sqlite3*"))


def test_a_small_budget_is_warned_of_and_then_ends_the_match(site, claude):
    claude.default = moves(usage={"input_tokens": 0, "output_tokens": 2000})
    done = site.run("play", *table_of(site, "babel"), "--budget", "0.005")
    assert "likely to cut" in done.stderr and "Cut short: the episode's budget" in done.stderr
    assert 0 < len(claude.requests) <= 5


def test_the_daily_cap_holds_across_processes(site, claude):
    claude.default = moves(usage={"input_tokens": 0, "output_tokens": 2000})
    claude.latency, site.env["BABELSITE_DAILY_USD"] = 0.2, "0.03"
    commands = [site.command("play", *table_of(site, game)) for game in GAMES]
    players = [subprocess.Popen(c, env=site.env, stdout=subprocess.DEVNULL) for c in commands]
    assert [player.wait(120) for player in players] == [0, 0]
    assert 27 <= len(claude.requests) <= 30


@every_game
def test_a_killed_server_plays_on_and_buys_no_stored_reply_again(site, claude, game):
    undisturbed = json.loads(site.run("play", *table_of(site, game), "--out", "-").stdout)
    claude.requests.clear()
    in_three_rounds = 3 * GAMES[game].seats
    claude.play(*[moves()] * (in_three_rounds - 1), hangs)
    slug = site.play(*table_of(site, game), "--live", "--pace", 0)
    site.serve()
    open_calls = "SELECT count(*) FROM replays_modelcall WHERE outcome = ''"
    wait_until(lambda: len(claude.requests) == in_three_rounds and stored(site, open_calls) == 1)
    site.stop(kill=True)
    site.serve()
    assert wait_until(lambda: replay_of(site, slug)) == undisturbed
    sent = Counter(request.raw for request in claude.requests)
    cut_off = claude.requests[in_three_rounds - 1]
    assert [raw for raw, times in sent.items() if times > 1] == [cut_off.raw]
    site.stop()
    assert "ERROR" not in site.log


@every_game
def test_a_private_prompt_is_in_no_frame_export_or_log(site, claude, game):
    echo = says(f"You told me: {PROMPT}")
    claude.play(*[echo] * 10, fails(529, PROMPT), *[moves()] * 4, fails(400, f"near {PROMPT}"))
    site.serve()
    queued = site.run("play", *table_of(site, game), "--live", "--pace", 0)
    slug = slug_in(queued.stdout)
    alias = GAMES[game].table(GAMES[game].configure(7)).aliases[0]
    frames = []
    for query in "", "as=spectator", f"as={alias}":
        with connect(site.socket_url(slug, query)) as socket:
            frames += socket
    exported = site.run("export_replay", slug).stdout
    assert "held no move" in "".join(frames)
    assert "walrus" not in "".join([*frames, exported, site.log, queued.stdout, queued.stderr])
