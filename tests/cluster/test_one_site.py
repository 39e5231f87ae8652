"""What holds across a cluster's processes."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest

from replays.rate_limits import STARTS
from tests.cluster.clusters import field_of, live_steps, start_match, tokens, wait_until_all_end
from tests.cluster.crashes import POLICY
from tests.fake_claude import moves
from tests.sites import wait_until
from tests.spectators import frames, replay_steps, steps, watch


def wait_for_count(socket, count):
    assert any(frame.get("watching") == count for frame in frames(socket))


def test_spectators_are_counted_across_processes_until_theirs_dies(cluster):
    here, there = cluster.web(), cluster.web()
    slug = here.play("babel", "--live")
    with watch(here.socket_url(slug)) as one, watch(there.socket_url(slug)) as two:
        with watch(there.socket_url(slug)):
            wait_for_count(one, 3)
            wait_for_count(two, 3)
        wait_for_count(one, 2)
        there.stop(kill=True)
        wait_for_count(one, 1)


def test_a_rate_limit_counts_on_every_process(cluster):
    webs = cluster.web(), cluster.web()
    [token] = tokens(webs[0])
    for number in range(STARTS.amount):
        start_match(webs[number % 2], token)
    for web in webs:
        with pytest.raises(HTTPError, match="429"):
            start_match(web, token)


def test_the_daily_cap_holds_across_workers(cluster, models):
    models.default = moves(usage={"input_tokens": 0, "output_tokens": 1000})
    models.latency = 0.1
    cluster.settings["BABELSITE_DAILY_USD"] = "0.1"
    site, workers = cluster.web(), [cluster.worker(), cluster.worker()]
    [token], starter = tokens(site), site.run("shell", "-v0", "-c", POLICY).stdout.split()[0]
    for paused in workers:  # so that each is sure to have some
        paused.server.send_signal(signal.SIGSTOP)
        for _ in range(3):
            start_match(site, token, seats=[starter] * 4, pace=0.2)
        paused.server.send_signal(signal.SIGCONT)
    wait_until_all_end(site)
    assert ("daily-cap",) in cluster.sql("SELECT cause FROM replays_episode")
    [(day, total, calls)] = cluster.sql(
        "SELECT (SELECT sum(usd) FROM replays_dailyspend), sum(cost), count(*) "
        "FROM replays_modelcall"
    )
    assert 0.05 < total <= 0.1 and day == pytest.approx(total) and calls == len(models.requests)


def test_two_sites_that_start_together_share_their_house_matches(cluster):
    webs = [cluster.machine(), cluster.machine()]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda web: web.serve(house=True), webs))
    assert len(cluster.sql("SELECT id FROM replays_episode")) == 6
    here, there = (f"ws://127.0.0.1:{web.port}/ws/lobby/" for web in webs)
    with watch(here), watch(there):
        wait_until(lambda: sum(steps > 1 for steps in live_steps(webs[0]).values()) >= 2)
    assert len(live_steps(webs[0])) == 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_without_redis_pages_starts_and_spectators_go_on(cluster, how):
    site = cluster.machine().serve()
    [token] = tokens(site)
    start_match(site, token, pace=0)
    cluster.redis.process.send_signal(how)
    slug = start_match(site, token, rounds=24, pace=0.01)
    began = time.monotonic()
    with watch(site.socket_url(slug)) as socket:
        assert steps(socket) == replay_steps(site, slug)
    assert time.monotonic() - began < field_of(site, slug, "steps") / 2, "steps waited for Redis"
    assert all(site.get(path) for path in ("/", "/library/", f"/e/{slug}/"))
    with pytest.raises(HTTPError, match="503"):
        site.get("/healthz")
    assert "Traceback" not in site.log


def test_a_rush_of_pages_stays_within_the_pool(cluster):
    site = cluster.web()
    slug = site.play("babel", "--public")
    paths = ["/library/", f"/e/{slug}/details/", f"/e/{slug}/", "/library/table.csv"] * 40
    with ThreadPoolExecutor(len(paths)) as threads:
        pages, most = [threads.submit(site.get, path) for path in paths], 0
        while not all(page.done() for page in pages):
            most = max(most, cluster.connections())
            time.sleep(0.05)
    assert all(page.result() for page in pages)
    assert 2 < most <= 19
