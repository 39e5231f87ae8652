"""`import_replays` on a folder of default-length replays, while another process writes too."""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import quantiles

import psutil

from engine.match import play_bots
from engine.record import Record
from engine.registry import GAMES
from engine.replay import compact_json, replay_document
from tests.benchmarks.servers import report
from tests.sites import Site

FILES = 10_000
MATCHES = 100


def write_files(folder, game, count):
    """The house bots' matches, notes and all. Each file has a policy name of its own."""
    for seed in range(MATCHES):
        config = game.configure(seed)
        table = play_bots(game, game.table(config), game.house_bots)
        names = ["NAME", *game.house_bots[1:]]
        text = compact_json(replay_document(Record(game, config, names, table.events)))
        for number in range(seed, count, MATCHES):
            (folder / f"{number:05}.json").write_text(text.replace("NAME", f"entrant-{number}"))
    return len(text.encode())


def write_wait(database):
    """The seconds that a running site would wait for the write lock."""
    started = time.perf_counter()
    database.execute("BEGIN IMMEDIATE")
    database.execute("ROLLBACK")
    return time.perf_counter() - started


def measure(game, count):
    with tempfile.TemporaryDirectory() as scratch:
        site, folder = Site(Path(scratch, "home")), Path(scratch, "replays")
        folder.mkdir()
        size = write_files(folder, game, count)
        site.run("rebuild_index")
        database = sqlite3.connect(site.home / "babelsite.sqlite3", 30, isolation_level=None)
        waits, memory, started = [], [], time.perf_counter()
        command = site.command("import_replays", folder)
        importer = psutil.Popen(command, env=site.env, stdout=subprocess.DEVNULL)
        while importer.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.NoSuchProcess):
                family = [importer, *importer.children()]
                memory.append(sum(it.memory_info().rss for it in family) / 2**20)
            waits.append(write_wait(database))
            time.sleep(0.1)
        wall, cpu = time.perf_counter() - started, sum(importer.cpu_times()[:4])
        assert importer.wait() == 0
        assert database.execute("SELECT count(*) FROM replays_episode").fetchone() == (count,)
    print(f"{game.title}: {count:,} files of about {size // 1000} KB")
    report("files a second, by the clock", f"{count / wall:.0f}", "100", count / wall >= 100)
    report("files for each CPU second, workers included", f"{count / cpu:.0f}")
    early, most = memory[len(memory) // 2], max(memory)
    report(
        "memory of all its processes halfway, and at most", f"{early:.0f}, {most:.0f} MB", "flat"
    )
    waited = f"{quantiles(waits, n=20)[-1] * 1000:.0f}, {max(waits) * 1000:.0f} ms"
    report("another writer's wait, p95 and longest", waited)


if __name__ == "__main__":
    for game in GAMES.values():
        measure(game, int(sys.argv[1]) if sys.argv[1:] else FILES)
