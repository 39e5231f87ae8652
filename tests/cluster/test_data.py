"""Backup, restore and the move to PostgreSQL, by the very commands that the manual gives."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.cluster.clusters import live_steps, start_match, tokens, wait_until_all_end
from tests.cluster.crashes import POLICY
from tests.cluster.test_start import refusal
from tests.fake_claude import FakeClaude, moves
from tests.programs import require_program
from tests.servers import postgresql_program
from tests.sites import REPLAYS, ROOT, Site, wait_until

NOTE = "a zeppelin \0 with a tab\t, a backslash \\N and ⚓"
LEAGUE = """
from engine.registry import GAMES
from replays.services.league import league_first_episodes
league_first_episodes(GAMES["garble"])
"""
DUMP = "dumpdata", "auth", "sessions", "replays", "--exclude", "replays.SharedSettings"


def follow(heading, site, folder):
    manual = (ROOT / "docs" / "deployment.md").read_text()
    commands = re.search(rf"# {heading}\n.*?```sh\n(.*?)```", manual, re.DOTALL)[1]
    babelsite = f'babelsite() {{ {shlex.join(site.command())} "$@"; }}\n'
    path = f"{Path(postgresql_program('pg_dump')).parent}{os.pathsep}{site.env['PATH']}"
    env = site.env | {"PATH": path}
    subprocess.run(["bash", "-ec", babelsite + commands], cwd=folder, env=env, check=True)


def rows_of(site):
    rows = json.loads(site.run(*DUMP).stdout)
    return {(row["model"], row["pk"]): row["fields"] for row in rows}


class Contents:
    """Fills a running site with something of each kind, and knows it again elsewhere."""

    def __init__(self, site, claude):
        claude.default = moves(notes=NOTE)
        [self.token] = tokens(site)
        starter = site.run("shell", "-v0", "-c", POLICY).stdout.split()[0]
        self.slug = start_match(
            site, self.token, seats=[starter], rounds=2, pace=0, visibility="public"
        )
        site.run("import_replays", REPLAYS / "garble" / "mixed-01.json")
        site.run("shell", "-c", LEAGUE)
        wait_until_all_end(site)
        self.replay = site.get(f"/e/{self.slug}/replay.json")
        assert any(event.get("text") == NOTE for event in json.loads(self.replay)["events"])
        self.live = start_match(site, self.token, rounds=24, pace=5)
        wait_until(lambda: live_steps(site)[self.live])
        self.link = site.run("invite", "ada").stdout.split()[-1].removeprefix(site.url)

    def check(self, site):
        site.sql("UPDATE replays_episode SET pace = 0")
        assert self.live in live_steps(site)
        site.serve()
        assert site.get(f"/e/{self.slug}/replay.json") == self.replay
        assert self.slug in site.get("/library/?q=zeppelin")
        assert "ada" in site.get(self.link)
        fresh = start_match(site, self.token, pace=0)
        wait_until_all_end(site)
        site.run("invite", "newcomer")
        assert all(site.get(f"/e/{slug}/replay.json") for slug in (self.live, fresh))


@pytest.fixture
def on_sqlite(tmp_path):
    with FakeClaude() as claude, Site(tmp_path / "home", **claude.environment) as site:
        yield site.serve(), Contents(site, claude)


def test_a_running_sqlite_site_is_backed_up_and_restored(on_sqlite, tmp_path):
    require_program("sqlite3", install="apt install sqlite3")
    site, contents = on_sqlite
    follow("Back up SQLite", site, tmp_path)
    with Site(tmp_path / "restored") as restored:
        follow("Restore SQLite", restored, tmp_path)
        contents.check(restored)


def test_a_running_cluster_is_backed_up_and_restored(cluster, models, empty_database, tmp_path):
    site = cluster.machine().serve()
    contents = Contents(site, models)
    follow("Back up PostgreSQL", site, tmp_path)
    restored = cluster.machine(DATABASE_URL=empty_database)
    follow("Restore PostgreSQL", restored, tmp_path)
    contents.check(restored)


def test_a_site_moves_to_postgresql_with_every_row_as_it_was(
    on_sqlite, cluster, empty_database, tmp_path
):
    old, contents = on_sqlite
    with Site(old.home, DATABASE_URL=empty_database, REDIS_URL=cluster.redis.url) as new:
        new.run("migrate")
        assert "already being served" in refusal(new, "copy_from_sqlite")
        old.stop()
        follow("Moving from SQLite to PostgreSQL", new, tmp_path)
        assert rows_of(new) == rows_of(old)
        assert "holds a site already" in refusal(new, "copy_from_sqlite")
        contents.check(new)
