"""The `compare` command, the league's page, and the site while a comparison runs."""

import json
import re
import resource
import statistics
import tempfile
import time

from tests.sites import Site

SEEDS = 500
RUNS = [
    ("babel", "scribe", "baseline", 12),
    ("babel", "blind", "baseline", 12),
    ("babel", "scribe", "blind", 12),
    ("garble", "shield", "shark", 20),
    ("garble", "raider", "shield-adaptive", 20),
]
START = """
from engine.registry import GAMES
from replays.entrants import Entrant
from replays.selectors.comparison_plans import comparison_proposed
from replays.services.comparisons import comparison_create
from replays.services.people import site_owner
candidates, owner = [Entrant.of_bot(name) for name in ("scribe", "blind")], site_owner()
proposal = comparison_proposed(game=GAMES["babel"], candidates=candidates, dials={}, owner=owner)
print(comparison_create(proposal=proposal, seeds=1000, owner=owner).slug)
"""
# They are copies of a real one, since only their number matters to the page.
FILL_LEAGUE = """
from replays.models.comparisons import Comparison
from replays.models.episodes import Episode
from replays.models.league import Fixture
Comparison.objects.update(state="stopped")
real = Fixture.objects.first()
for _ in range(100):
    episodes = Episode.objects.bulk_create(
        Episode(game="babel", seed=1, rounds=24, source="league", status="finished")
        for _ in range(1000)
    )
    Fixture.objects.bulk_create(
        Fixture(batch=real.batch, episode=it, entries=real.entries, fate="counted")
        for it in episodes
    )
"""


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command(site, game, a, b, target):
    cpu, started = children_cpu(), time.perf_counter()
    printed = site.run("compare", game, a, b, "--seeds", SEEDS, "--json").stdout
    wall, cpu = time.perf_counter() - started, children_cpu() - cpu
    assert len(json.loads(printed)["seeds"]) == SEEDS
    print(f"{game} {a} {b}, {SEEDS} seeds: {wall:.1f} s, {cpu:.1f} s of CPU (target {target} s)")


def latency(site, path, requests=100):
    times = []
    for _ in range(requests):
        started = time.perf_counter()
        site.get(path)
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.02)
    return f"median {statistics.median(times):.0f} ms, p95 {sorted(times)[-requests // 20]:.0f} ms"


def shell(site, script):
    return site.run("shell", "--no-imports", "-c", script).stdout.strip()


def main():
    with tempfile.TemporaryDirectory() as home, Site(home) as site:
        for run in RUNS:
            command(site, *run)

        for game in ("babel", "garble"):
            site.run("league", game, "--episodes", 30)
        site.serve()
        print(f"/library/, idle: {latency(site, '/library/')}")
        slug, started = shell(site, START), time.perf_counter()
        print(f"/library/, while a comparison of bots runs: {latency(site, '/library/')}")
        done = re.search(r"([\d,]+) of 8,000", site.get(f"/compare/{slug}/"))[1].replace(",", "")
        print(f"It stored {int(done) / (time.perf_counter() - started):.0f} episodes a second")

        site.stop()
        shell(site, FILL_LEAGUE)
        print(f"/league/ with 100,000 episodes: {latency(site.serve(), '/league/')}")


if __name__ == "__main__":
    main()
