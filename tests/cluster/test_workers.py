import json
import signal
import subprocess
import time

from tests.cluster.clusters import (
    field_of,
    live_steps,
    start_match,
    tokens,
    wait_until_all_end,
)
from tests.cluster.crashes import POLICY
from tests.fake_claude import hangs
from tests.sites import wait_until

MANY = """
from engine.registry import GAMES
from replays.services.matches import match_start
for seed in range(200):
    babel = GAMES["babel"]
    match_start(game=babel, config=babel.configure(seed, 24), entrants=[], owner=None, pace=2)
"""
REFUSED = """
from contextlib import suppress
from django.db import transaction
from replays.services.house import house_match_start
with suppress(ZeroDivisionError), transaction.atomic():
    house_match_start("garble")
    1 / 0
house_match_start("babel")
"""
FROZEN_IN_A_TRANSACTION = """
import asyncio, time
from django.db import transaction
from replays.db import in_db
from replays.models.episodes import Episode
@transaction.atomic
def freeze():
    list(Episode.objects.select_for_update())
    print("locked", flush=True)
    time.sleep(300)
asyncio.run(in_db(freeze))
"""


def jobs(cluster):
    return cluster.sql("SELECT id, args FROM procrastinate_jobs")


def with_a_model(site, **match):
    starter = site.run("shell", "-v0", "-c", POLICY).stdout.split()[0]
    return start_match(site, *tokens(site), seats=[starter], pace=0, **match)


def test_a_job_is_deferred_with_its_episode_or_not_at_all(cluster):
    cluster.machine().run("shell", "-c", REFUSED)
    [(episode_id,)] = cluster.sql("SELECT id FROM replays_episode")
    assert [args for _, args in jobs(cluster)] == [{"episode_id": episode_id}]


def test_a_lost_job_and_a_dead_commands_match_get_jobs_and_no_job_is_kept(cluster):
    machine = cluster.machine()
    lost, orphan = (machine.play("babel", "--live", "--pace", 0) for _ in range(2))
    cluster.sql("DELETE FROM procrastinate_jobs")
    hold = f"UPDATE replays_episode SET held_until = now() + '{{}}' WHERE slug = '{orphan}'"
    cluster.sql(hold.format("1 hour"))
    cluster.worker()
    wait_until(lambda: field_of(machine, lost, "status") == "finished")
    assert live_steps(machine) == {orphan: 0}
    cluster.sql(hold.format("0"))
    wait_until_all_end(machine)
    wait_until(lambda: not jobs(cluster))
    assert not cluster.sql("SELECT id FROM procrastinate_events")


def test_sigterm_hands_a_match_over_at_once_and_costs_it_no_attempt(cluster, models):
    models.default, legal = hangs, models.default
    site, first = cluster.web(), cluster.worker()
    slug = with_a_model(site, rounds=2)
    wait_until(lambda: models.in_flight)
    second, models.default = cluster.worker(), legal
    second.server.send_signal(signal.SIGSTOP)
    cluster.sql("UPDATE replays_episode SET attempts = 5")
    process = first.server
    first.stop()
    # Nothing is left that must first be found stalled.
    assert process.returncode == 0 and not cluster.sql(
        "SELECT id FROM procrastinate_jobs WHERE status = 'doing'"
    )
    assert field_of(site, slug, "attempts") == 4
    second.server.send_signal(signal.SIGCONT)
    wait_until_all_end(site)
    assert field_of(site, slug, "status") == "finished"


def test_a_call_that_is_out_outlasts_a_restart_of_postgresql(cluster, models):
    models.latency = 12
    site, _ = cluster.web(), cluster.worker()
    with_a_model(site, rounds=2)
    wait_until(lambda: models.in_flight)
    models.latency, before = 0, jobs(cluster)
    cluster.postgresql.stop()
    time.sleep(6)  # longer than a silent worker is given
    cluster.postgresql.start()
    assert jobs(cluster) == before
    assert all(site.get("/library/") for _ in range(12))
    wait_until_all_end(site)
    assert cluster.sql("SELECT outcome FROM replays_modelcall") == [("answered",)] * 2


def test_the_clock_stands_still_while_the_only_worker_is_frozen(cluster, models):
    models.latency = 1
    site, worker = cluster.web(), cluster.worker()
    slug = with_a_model(site, rounds=2, clock=6)
    wait_until(lambda: models.in_flight)
    worker.server.send_signal(signal.SIGSTOP)
    time.sleep(7)
    worker.server.send_signal(signal.SIGCONT)
    wait_until_all_end(site)
    assert json.loads(site.get(f"/e/{slug}/replay.json"))["events"][-1]["text"] == "complete"


def test_a_runner_frozen_in_a_transaction_holds_up_no_match(cluster):
    machine = cluster.machine()
    machine.play("babel", "--live", "--pace", 0)
    command = machine.command("shell", "-v0", "-c", FROZEN_IN_A_TRANSACTION)
    with subprocess.Popen(command, env=machine.env, stdout=subprocess.PIPE) as frozen:
        try:
            assert frozen.stdout.readline() == b"locked\n"
            cluster.worker()
            wait_until_all_end(machine, 60)
        finally:
            frozen.kill()


def test_a_worker_that_was_struck_off_registers_again(cluster):
    cluster.worker()
    cluster.sql("DELETE FROM procrastinate_workers")
    machine = cluster.machine()
    machine.play("babel", "--live", "--pace", 0)
    wait_until_all_end(machine)


def test_a_match_that_keeps_crashing_fails_with_its_reason_and_holds_up_no_other(cluster):
    machine = cluster.machine()
    broken = machine.play("babel", "--live", "--pace", 0)
    cluster.sql("UPDATE replays_seat SET bot = 'no-such-bot'")
    sound = machine.play("babel", "--live", "--pace", 0)
    cluster.worker()
    wait_until_all_end(machine)
    assert field_of(machine, broken, "cause_text") == "it kept crashing with KeyError"
    assert field_of(machine, sound, "ended_at") < field_of(machine, broken, "ended_at")
    wait_until(lambda: not jobs(cluster))


def test_a_league_order_is_played_and_a_match_started_by_hand_does_not_wait_for_it(cluster):
    site = cluster.machine().serve()  # with its own runner
    site.run("league", "babel", "--episodes", 1000, "--live")
    played = "SELECT id FROM replays_episode WHERE source = 'league' AND status = 'finished'"
    wait_until(lambda: len(cluster.sql(played)) >= 5)
    slug = start_match(site, *tokens(site), pace=0)
    wait_until(lambda: field_of(site, slug, "status") == "finished")
    assert cluster.sql("SELECT state FROM replays_leagueorder") == [("running",)]


def test_one_worker_carries_200_live_matches_on_12_connections(cluster):
    machine = cluster.machine()
    machine.run("shell", "-c", MANY)
    worker = cluster.worker()
    wait_until(lambda: min(live_steps(machine).values()) >= 3)
    assert len(live_steps(machine)) == len(cluster.jobs_of(worker)) == 200
    assert cluster.connections() <= 12
    worker.stop()
    assert cluster.sql("SELECT max(attempts) FROM replays_episode") == [(0,)]
    assert not cluster.sql("SELECT id FROM procrastinate_jobs WHERE status = 'doing'")
