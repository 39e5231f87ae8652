import json
import re
import signal
import subprocess

import pytest

from tests.fake_claude import hangs
from tests.model_seats import PROMPT
from tests.sites import Site, wait_until


def compared(site, *args):
    return json.loads(site.run("compare", *args, "--json").stdout)


def read(site, text):
    slug = re.search(r"/compare/(\w+)/", text)[1]
    return json.loads(site.get(f"/api/comparisons/{slug}"))


@pytest.fixture
def with_model(site, claude):
    """The arguments of a comparison that makes 32 calls."""
    site.env |= claude.environment
    (site.home / "mine.txt").write_text(PROMPT)
    return "compare", "babel", site.home / "mine.txt", "baseline", "--seeds", 2, "--rounds", 4


def test_bots_are_compared_on_every_core_with_nothing_stored(tmp_path):
    site = Site(tmp_path / "home")
    arguments = "babel", "blind", "baseline", "--rounds", 2, "--seeds"
    many, few = compared(site, *arguments, 50), compared(site, *arguments, 3)
    assert many["candidates"][0].keys() >= {"name", "episodes", "mean", "low", "high"}
    assert many["differences"][0].keys() >= {"a", "b", "mean", "low", "high"}
    assert [it["episodes"] for it in many["candidates"]] == [200, 200]
    assert many["differences"][0]["by_seed"][:3] == few["differences"][0]["by_seed"]
    assert not site.home.exists()


def test_an_episode_of_a_comparison_is_the_one_that_play_gives(site):
    result = compared(site, "garble", "shield", "quoter", "--field", "shark,raider", "--seeds", 2)
    score = next(it["score"] for it in result["episodes"] if it["seed"] == 1 and it["seats"] == [2])
    seats = "shark,raider,shield,shark,raider"
    replay = json.loads(
        site.run("play", "garble", "--seed", 1, "--seats", seats, "--out", "-").stdout
    )
    assert replay["results"]["scores"][2] == pytest.approx(score)


def test_a_position_gives_the_same_result_stored_or_not(site):
    slug = site.play("babel", "--seed", 3, "--rounds", 6, "--seats", "baseline,blind")
    arguments = "babel", "scribe", "blind", "--from", f"{slug}:2", "--seeds", 4
    unstored, stored = compared(site, *arguments), compared(site, *arguments, "--store")
    assert unstored["candidates"] == stored["candidates"]
    assert "takes seat 2" in stored["setup"]
    refused = site.run("compare", *arguments, "--seat", 5, check=False)
    assert "seat must be from 1 to 4, or one of" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("scribe nobody", "candidates: 'nobody' is unknown"),
        ("scribe blind --seeds 0", "seeds must be from 1 to 25,000"),
        ("scribe blind --noise 1", "Babel has no noise setting"),
        ("scribe blind --from nothing:1", "no episode has the id"),
    ],
)
def test_bad_input_gets_one_line(site, arguments, problem):
    done = site.run("compare", "babel", *arguments.split(), check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert problem in done.stderr


def test_policies_play_several_at_a_time_and_once_beside_a_running_site(site, claude, with_model):
    claude.latency = 0.3
    done = site.serve().run(*with_model)
    assert "for 32 model calls" in done.stderr
    assert "Spent $" in done.stdout
    assert read(site, done.stdout)["verdict"] in done.stdout
    assert len(claude.requests) == 32
    assert claude.most_in_flight > 2


@pytest.mark.parametrize("killed", [False, True])
def test_ctrl_c_stops_it_but_after_a_crash_the_site_finishes_it(site, claude, with_model, killed):
    claude.play(hangs)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(site.command(*with_model), env=site.env, **pipes) as command:
        wait_until(lambda: claude.requests)
        command.send_signal(signal.SIGKILL if killed else signal.SIGINT)
        said = command.communicate(timeout=60)[1]
    site.serve()
    if killed:
        wait_until(lambda: read(site, said)["state"] == "done")
        assert read(site, said)["seeds"] == [0, 1]
    else:
        assert (command.returncode, read(site, said)["state"]) == (130, "stopped")
        assert "Traceback" not in said


def test_the_daily_cap_ends_the_command_with_what_it_has(site, claude, with_model):
    site.env["BABELSITE_DAILY_USD"] = "0.0001"
    done = site.run(*with_model, "--json", check=False)
    assert (done.returncode, json.loads(done.stdout)["state"]) == (1, "stopped")
    assert "error: stopped early: one episode needs more than the daily cap" in done.stderr


def test_the_league_command_enters_plays_and_ranks(site, with_model):
    arguments = "--enter", site.home / "mine.txt", "--episodes", 2, "--pace", 0
    done = site.run("league", "babel", *arguments)
    assert "Estimated cost: $" in done.stderr
    assert re.search(r"\d +mine +2 +0\.\d{3} .* provisional", done.stdout)
    assert re.search(
        r"mine +2 .* withdrawn", site.run("league", "babel", "--withdraw", "mine").stdout
    )
