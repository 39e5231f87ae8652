"""Whole requests to a library of 100,000 episodes, which takes about 3 GB of scratch disk.

With DATABASE_URL it fills that database, which must be migrated and empty.

A few hundred episodes are really played and stored. SQL then copies them, logs and index rows
included, under other ids, policy names, seeds, dates, owners and visibilities.
"""

import os
import random
import string
import tempfile
import time
from dataclasses import replace
from functools import cache
from itertools import accumulate, combinations
from statistics import median, quantiles

from engine.match import play_bots
from engine.record import Record
from engine.registry import GAMES
from engine.replay import compact_json
from tests.benchmarks.servers import django_start, report

ORIGINALS, COPIES = 250, 400
NAMES = 100  # each bot's name is shared by half of the copies, and has this many rarer forms

rng = random.Random(0)
VOCABULARY = [
    "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(9000)
]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))

FILTERS = {
    "game": ["babel", "garble"],
    "policy": ["scribe", "shield", "shield-7", "nobody"],
    "finding": ["ignored-evidence", "unshielded-raided", "fell-back"],
    "outcome": ["complete", "cut-short", "live"],
    "source": ["imported", "branch"],
    "seed": [7001],
    "since": ["2020-01-01", "2099-01-01"],
    "until": ["2025-01-15"],
    "min_score": [0.3, 1.9],
    "max_score": [0.5],
    "q": [
        *("s", "se", "sel", "sell 5 ore", "red", "⚓", "⚗♃ gre", "scribe", "nowhere"),
        *(VOCABULARY[0], VOCABULARY[3000], " ".join(VOCABULARY[:4])),
    ],
    "sort": ["oldest", "highest", "lowest"],
    "page": [2, 3000],
}


def with_prose(events):
    """Notes as a model writes them: new at each move, from a few hundred words."""
    topic = rng.choices(VOCABULARY, cum_weights=ZIPF, k=500)
    for event in events:
        field = {"speak": "text", "pick": "text", "say": "notes"}.get(event.kind)
        yield replace(event, **{field: " ".join(rng.choices(topic, k=30))}) if field else event


def store_originals():
    from replays.entrants import Entrant
    from replays.models.episodes import LogEntry
    from replays.services.episodes import episode_create

    for seed in range(ORIGINALS):
        game = rng.choice(list(GAMES.values()))
        config, bots = game.configure(seed), rng.choices(list(game.bots), k=game.seats)
        events = play_bots(game, game.table(config), bots).events
        events = list(with_prose(events)) if seed % 2 else events
        episode = episode_create(
            record=Record(game, config, bots, events),
            entrants=[Entrant(name) for name in bots],
            source=rng.choice(["imported", "imported", "league", "comparison"]),
        )
        if seed % 10 == 0:  # as a live match leaves it
            episode.log.all().delete()
            LogEntry.objects.bulk_create(
                LogEntry(episode=episode, first_step=step, events=compact_json([event.to_json()]))
                for step, event in enumerate(events)
            )


@cache
def last_original(model):
    return model.objects.latest("pk").pk


def copy(model, number, **changes):
    from django.db import connection

    table, key = model._meta.db_table, model._meta.pk.column
    last = last_original(model)
    columns = {field.column: f'"{field.column}"' for field in model._meta.concrete_fields}
    if "episode_id" in columns:
        columns["episode_id"] = f"episode_id + {number * ORIGINALS}"
    values = columns | {key: f"{key} + {number * last}"} | changes
    names = ", ".join(f'"{name}"' for name in values)
    with connection.cursor() as cursor:
        select = f"SELECT {', '.join(values.values())} FROM {table} WHERE {key} <= {last}"
        cursor.execute(f"INSERT INTO {table} ({names}) {select}")


def fill(owner):
    from django.db import connection, transaction

    from replays.models.episodes import Episode, LogEntry, Seat
    from replays.models.library import LibraryEntry, SearchText, SeatCounts

    assert not Episode.objects.exists(), "the database must be empty"
    store_originals()
    for number in range(1, COPIES):
        suffix = f"-{number // 2 % NAMES}" if number % 2 else ""
        with transaction.atomic():
            copy(
                Episode,
                number,
                slug=f"'c{number}x' || id",
                created_at=f"'2025-{number * 12 // COPIES + 1:02}-{number % 28 + 1:02} 12:00:00'",
                visibility=rng.choice(["'public'"] * 8 + ["'unlisted'", "'private'"]),
                owner_id=rng.choice([str(owner.pk), "NULL"]),
            )
            copy(Seat, number, name=f"name || '{suffix}'")
            copy(LogEntry, number)
            renamed = f"CASE policy WHEN '' THEN '' ELSE policy || '{suffix}' END"
            copy(LibraryEntry, number, policy=renamed)
            copy(SeatCounts, number)
            copy(SearchText, number)
    if connection.vendor == "postgresql":  # as its autovacuum would
        connection.cursor().execute("VACUUM ANALYZE")


def timed(client, path, query):
    """Milliseconds: of this process's CPU on SQLite, and by the clock on PostgreSQL."""
    clock = time.perf_counter if os.environ.get("DATABASE_URL") else time.process_time
    started = clock()
    assert client.get(path, query).status_code == 200
    return (clock() - started) * 1000


def measure(owner):
    from django.test import Client

    from replays.models.episodes import Episode

    print(f"{Episode.objects.count():,} episodes")
    stranger, member = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    member.force_login(owner)
    singles = [{name: value} for name, values in FILTERS.items() for value in values]
    pairs = [a | b for a, b in combinations(singles, 2) if a.keys() != b.keys()]
    random.Random(1).shuffle(pairs)
    triples = [a | b for a, b in zip(pairs[-100:], singles * 3, strict=False)]
    kinds = {"one filter": [{}, *singles], "two": pairs[:200], "three": triples}
    for query in singles:
        timed(stranger, "/library/", query)
    for kind, queries in kinds.items():
        times = [(timed(it, "/library/", q), str(q)) for q in queries for it in (stranger, member)]
        spent = [milliseconds for milliseconds, _ in times]
        p95 = quantiles(spent, n=20)[-1]
        report(f"the list, {kind}: median", f"{median(spent):.0f} ms")
        report(f"the list, {kind}: p95", f"{p95:.0f} ms", "100 ms", p95 <= 100)
        report(f"  slowest: {max(times)[1]}", f"{max(spent):.0f} ms")
    for path in ("/library/scores/", "/library/tables/"):
        for query in ({"policy": "shield-7"}, {"game": "garble"}, {}):
            spent = median(timed(member, path, query) for _ in range(3))
            report(f"{path} for {query or 'everything'}", f"{spent:.0f} ms")


def main():
    os.nice(5)
    with tempfile.TemporaryDirectory() as home:
        os.environ["BABELSITE_HOME"] = home
        django_start()
        from replays.services.people import site_owner

        fill(site_owner())
        measure(site_owner())


if __name__ == "__main__":
    main()
