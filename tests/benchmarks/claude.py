"""Wall time of matches whose every model call takes two seconds, in a real `serve` process.

The stand-in for the API runs in a process of its own. Matches have the default length and no pace.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import django
import psutil

from tests.fake_claude import KEY
from tests.sites import Site

LATENCY = 2.0
CROWD = 200
CROWD_TARGET = 1.10
ROUND_TARGETS = {"babel": 2.1, "garble": 1.1}


@contextmanager
def fake_api():
    command = [sys.executable, "-m", "tests.fake_claude", str(LATENCY)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": server.stdout.readline().strip()}
        finally:
            server.kill()


def measure(site, game, matches, rounds):
    """Each match's seconds from queue to end, and the server's CPU seconds for each call."""
    from django.db import transaction
    from django.utils import timezone

    from replays.models.calls import ModelCall
    from replays.models.episodes import Episode
    from replays.services.people import site_owner
    from tests.model_seats import prompted, queued

    owner, server = site_owner(), psutil.Process(site.server.pid)
    entrants = [prompted(owner, game.name, prompt=game.prompting.starter_prompt)] * game.seats
    with transaction.atomic():
        options = {"entrants": entrants, "rounds": rounds}
        ids = [queued(owner, game.name, seed=seed, **options).id for seed in range(matches)]
    started, cpu_before = timezone.now(), sum(server.cpu_times()[:2])
    episodes = Episode.objects.filter(id__in=ids)
    while episodes.unfinished().exists():
        time.sleep(0.5)
    cpu = sum(server.cpu_times()[:2]) - cpu_before
    calls = ModelCall.objects.filter(episode__in=ids, outcome="answered").count()
    assert calls == matches * rounds * game.seats, f"only {calls} calls were answered\n{site.log}"
    return [(episode.ended_at - started).total_seconds() for episode in episodes], cpu / calls


def report(site):
    from engine.registry import GAMES

    measure(site, GAMES["babel"], 1, 2)  # the SDK is imported on the first call
    for game in GAMES.values():
        rounds = game.default_rounds
        [alone], _ = measure(site, game, 1, rounds)
        print(
            f"{game.title}, one match: {alone / rounds / LATENCY:.3f} L a {game.round_word}"
            f" (target {ROUND_TARGETS[game.name]} L)"
        )
        times, cpu = measure(site, game, CROWD, rounds)
        ideal = rounds * game.prompting.waits_per_round * LATENCY
        print(
            f"{game.title}, {CROWD} matches at once: slowest {max(times) / ideal:.3f} of ideal"
            f" (target {CROWD_TARGET:.2f}), median {statistics.median(times) / ideal:.3f};"
            f" {cpu * 1000:.1f} ms of the server's CPU for each call"
        )


def main():
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with (
        fake_api() as api,
        tempfile.TemporaryDirectory() as home,
        Site(home, BABELSITE_DAILY_USD="1000", **api) as site,
    ):
        site.serve()
        os.environ.clear()
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="babelsite.settings")
        django.setup()
        report(site)


if __name__ == "__main__":
    main()
