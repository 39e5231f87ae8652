"""Every feature through the interface that people use, on a small site and on ten times as much.

Seeds are random, and each request is for an episode that no cache has seen.
"""

import json
import secrets
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from websockets.sync.client import connect

from engine.match import play_bots
from engine.record import Record
from engine.registry import GAMES
from engine.replay import compact_json, replay_document
from tests.sites import Site, slug_in

SMALL, LARGE = 50, 500  # episodes; the large site's are also of the greatest length
TRIES = 4
EPISODE_PATHS = (
    *("/e/ID/?round=7", "/e/ID/steps.json", "/e/ID/embed/", "/e/ID/card.png"),
    *("/e/ID/offline.html", "/e/ID/replay.json", "/e/ID/details/", "/e/ID/branch/"),
    *("/api/episodes/ID", "/api/episodes/ID/insights"),
)
SITE_PATHS = (
    *("/", "/start/", "/policies/", "/league/", "/compare/", "/library/", "/library/?q=circle"),
    *("/library/scores/", "/library/tables/", "/library/table.csv", "/library/replays.zip"),
    "/api/episodes",
)


def write_replays(folder, count, longest):
    folder.mkdir()
    games = list(GAMES.values())
    for number in range(count):
        game = games[number % len(games)]
        config = game.configure(secrets.randbits(31), game.round_range[-1] if longest else None)
        table = play_bots(game, game.table(config), game.house_bots)
        document = replay_document(Record(game, config, game.house_bots, table.events))
        (folder / f"{number:04}.json").write_text(compact_json(document))


def measure(scratch, count, longest):
    """By feature, its seconds on each try."""
    times = defaultdict(list)

    def timed(name, work, *args):
        started = time.perf_counter()
        result = work(*args)
        times[name].append(time.perf_counter() - started)
        return result

    def fetch(path):
        with urlopen(site.url + path, timeout=120) as response:
            return response.read()

    def follow(slug, query):
        with connect(site.socket_url(slug, query)) as socket:
            assert sum("seq" in json.loads(frame) for frame in socket)

    def command(name, *args):
        return timed(name, site.run, name.partition(",")[0], *args).stdout

    folder = scratch / "replays"
    write_replays(folder, count, longest)
    with Site(scratch / "home") as site:
        timed("serve, first start", site.serve)
        command("verify, the folder", folder)
        lines = command("import_replays, the folder", folder, "--public").splitlines()
        slugs = [slug_in(line) for line in lines]
        command("verify, one file", folder / "0000.json")
        command("export_replay", slugs[0])
        command("export_table", "--rows", "exchange")
        command("export_site, a tenth of the episodes", scratch / "static", *slugs[: count // 10])
        for game in GAMES.values():
            rounds = game.round_range[-1] if longest else game.default_rounds
            command("play", game.name, "--rounds", rounds, "--seats", ",".join(game.house_bots))
            bots = game.house_bots[0], game.default_bot
            command("compare, a seed for each 5 episodes", game.name, *bots, "--seeds", count // 5)
            command("league, a fifth as many episodes", game.name, "--episodes", count // 5)
        for path in EPISODE_PATHS:
            for _ in range(TRIES):
                timed(path, fetch, path.replace("ID", slugs.pop()))
        for name, query in ("socket, events", ""), ("socket, HTML", "as=spectator"):
            for _ in range(TRIES):
                timed(name, follow, slugs.pop(), query)
        for path in SITE_PATHS * TRIES:
            timed(path, fetch, path)
    return times


def main():
    results = []
    for count in SMALL, LARGE:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(measure(Path(scratch), count, longest=count == LARGE))
    print(f"{'Median milliseconds':<44}{SMALL:>6} usual{LARGE:>6} longest")
    for name in results[0]:
        small, large = (1000 * median(times[name]) for times in results)
        print(f"{name:<44}{small:>12,.0f}{large:>14,.0f}")


if __name__ == "__main__":
    main()
