"""Set-ups that can't work stop at start, with the reason in one line."""

import pytest

from tests.cluster.clusters import wait_until_all_end
from tests.sites import Site, free_port

WITHOUT_THE_EXTRA = """
import sys
for name in "channels_redis", "procrastinate", "psycopg", "psycopg_pool", "redis":
    sys.modules[name] = None
"""
PUBLIC = "https://babel.example.org"
both = pytest.mark.parametrize("command", [["worker"], ["serve", "--port", 0]], ids=lambda c: c[0])


def refusal(site, *command):
    done = site.run(*command, check=False)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith("error: ")
    return line


@pytest.mark.parametrize("unset", ["DATABASE_URL", "REDIS_URL"])
def test_a_worker_needs_both_settings(cluster, unset):
    assert "worker needs PostgreSQL and Redis" in refusal(cluster.machine(**{unset: ""}), "worker")


@both
@pytest.mark.parametrize(
    ("name", "url", "reason"),
    [
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{}", "Redis does not answer"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1:{}/site", "Connection refused"),
    ],
)
def test_a_service_that_does_not_answer_is_named(cluster, command, name, url, reason):
    line = refusal(cluster.machine(**{name: url.format(free_port())}), *command)
    assert reason in line and "hunter2" not in line


@both
def test_an_unmigrated_database_says_what_to_run(cluster, empty_database, command):
    assert "babelsite migrate" in refusal(cluster.machine(DATABASE_URL=empty_database), *command)


def test_another_secret_key_is_refused_until_it_is_adopted(cluster):
    newcomer = cluster.machine(SECRET_KEY="")
    for command in ["worker"], ["serve", "--port", 0], ["invite", "ada"]:
        assert "secret key is not the site's" in refusal(newcomer, *command)
    newcomer.run("adopt_settings")
    newcomer.run("invite", "ada")
    assert "secret key is not the site's" in refusal(cluster.machine(), "worker")


def test_an_address_given_to_one_machine_is_every_machines(cluster):
    cluster.worker(BABELSITE_URL=PUBLIC)
    other = cluster.web()
    assert other.run("play", "babel", "--live").stdout.startswith(f"{PUBLIC}/e/")
    assert other.get("/healthz", Host="babel.example.org") == "ok\n"
    other.run("adopt_settings")
    assert other.run("play", "babel", "--live").stdout.startswith(f"{other.url}/e/")


def test_postgresql_without_redis_is_a_site_of_one_process(cluster):
    site = cluster.machine(REDIS_URL="").serve()
    site.play("babel", "--live", "--pace", 0)
    wait_until_all_end(site)
    for second in cluster.machine(REDIS_URL=""), cluster.machine():
        assert "several need REDIS_URL" in refusal(second, "serve", "--port", 0)


def test_a_sqlite_file_is_served_once_whichever_folder_names_it(tmp_path):
    shared = {"DATABASE_URL": f"sqlite:///{tmp_path}/site.sqlite3"}
    with Site(tmp_path / "one", **shared) as one:
        one.serve()
        assert "already being served" in refusal(Site(tmp_path / "two", **shared), "serve")


def test_migrate_makes_a_fresh_data_folder(tmp_path):
    site = Site(tmp_path / "new" / "home")
    site.run("migrate")
    assert (site.home / "babelsite.sqlite3").stat().st_mode & 0o777 == 0o600
    assert site.sql("SELECT count(*) FROM replays_episode") == [(0,)]


def test_the_default_set_up_needs_no_cluster_package_and_a_cluster_says_what_to_install(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_THE_EXTRA)
    with Site(tmp_path / "home", PYTHONPATH=str(tmp_path)) as site:
        slug = site.serve().play("babel", "--live", "--pace", 0)
        wait_until_all_end(site)
        assert site.get(f"/e/{slug}/") and "Traceback" not in site.log
    for name, url in ("DATABASE_URL", "postgres:///site"), ("REDIS_URL", "redis://127.0.0.1:9"):
        asking = Site(site.home, PYTHONPATH=str(tmp_path), **{name: url})
        assert "pip install '.[cluster]'" in refusal(asking, "worker")
