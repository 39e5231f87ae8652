import json
import signal
import subprocess

import pytest

from engine.replay import check_replay
from tests.sites import REPLAYS, Site, slug_in, wait_until


def test_play_makes_its_database_and_prints_scores_and_last_its_link(tmp_path):
    site = Site(tmp_path / "new" / "home", BABELSITE_URL="https://babel.example.org/")
    lines = site.run("play", "babel", "--seed", 1, "--seats", "scribe").stdout.splitlines()
    assert [line.split()[1] for line in lines[2:-1]] == ["scribe", *["baseline"] * 3]
    assert lines[-1] == f"https://babel.example.org/e/{slug_in(lines[-1])}/"


def test_a_dash_leaves_the_replay_alone_on_standard_output(site):
    done = site.run(
        *("play", "garble", "--seed", -7, "--turns", 6, "--noise", 0, "--out", "-"),
        *("--seats", "quoter,shark,quoter,shark"),
    )
    expected = json.loads((REPLAYS / "garble" / "scripted-03.json").read_text())
    assert json.loads(done.stdout) == expected
    assert site.run("export_replay", slug_in(done.stderr)).stdout == done.stdout


def test_a_live_match_waits_for_a_site(site):
    slug = site.play("babel", "--live", "--pace", 0, "--rounds", 2)
    assert site.run("export_replay", slug, check=False).stderr == (
        "error: this episode has not ended yet\n"
    )
    site.serve()
    exported = wait_until(lambda: site.run("export_replay", slug, check=False).stdout)
    assert json.loads(exported)["results"]["rounds"] == 2


def test_an_interrupt_ends_the_match_cleanly(site):
    command = site.command("play", "babel", "--pace", 60, "--public", "--out", "-")
    site.serve()
    with subprocess.Popen(command, env=site.env, stdout=subprocess.PIPE, text=True) as play:
        wait_until(lambda: '"running"' in site.get("/api/episodes"))
        play.send_signal(signal.SIGINT)
        replay = json.loads(play.communicate(timeout=30)[0])
    assert check_replay(replay).ending.text == "deadline"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["play", "chess"], ["game", "babel", "garble"]),
        (["play", "babel", "--rounds", 61], ["rounds", "2 to 60"]),
        (["play", "garble", "--turns", 5], ["turns", "6 to 24"]),
        (["play", "garble", "--noise", "nan"], ["noise", "0 to 2"]),
        (["play", "babel", "--noise", 1], ["Babel has no noise"]),
        (["play", "babel", "--seed", 2**63], ["seed", "whole number"]),
        (["play", "babel", "--seed", "x"], ["--seed", "whole number"]),
        (["play", "babel", "--seats", "shark"], ["shark", "scribe"]),
        (["play", "babel", "--seats", ",".join(["blind"] * 5)], ["4 seats"]),
        (["play", "babel", "--live", "--pace", -1], ["--pace", "from 0"]),
        (["play", "babel", "--out", "no/such/folder.json"], ["--out", "no/such"]),
        (["export_replay", "nope"], ["no episode", "nope"]),
    ],
)
def test_bad_arguments_get_one_line_that_names_the_cause(shared_site, args, words):
    done = shared_site.run(*args, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert all(word in done.stderr for word in words), done.stderr
