"""A seat's counts as bytes that can be summed over 100,000 episodes without parsing them.

Each count is two 32-bit numbers: a checksum of its name, and its value.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any
from zlib import crc32

from engine.analysis import Analyst
from engine.game import Game

# A tally's (table, group, count), or a finding's (FINDINGS, code, "hits" or "chances").
CountName = tuple[str, str, str]
FINDINGS = "findings"
PAIR = struct.Struct("<Ii")


def count_names(game: Game) -> Iterator[CountName]:
    for kind in game.analyst.finding_kinds:
        yield from ((FINDINGS, kind.code, "hits"), (FINDINGS, kind.code, "chances"))
    for table in game.analyst.tally_tables:
        counts = {name for it in table.measures for name in (it.count, it.per) if name}
        yield from ((table.code, group, count) for group in table.groups for count in counts)


def seat_counts(analyst: Analyst[Any]) -> list[dict[CountName, int]]:
    """By seat, each count that is not zero or that has steps behind it."""
    seats: list[dict[CountName, int]] = [{} for _ in range(analyst.table.seats)]
    for seat, counts in enumerate(seats):
        for code, rate in analyst.rates(seat).items():
            for part, value in zip(("hits", "chances"), rate, strict=True):
                if value:
                    counts[FINDINGS, code, part] = value
    for tally in analyst.tallies():
        for count, value in tally.counts.items():
            if value or tally.steps.get(count):
                seats[tally.seat][tally.table, tally.group, count] = value
    return seats


def pack(counts: Mapping[CountName, int]) -> bytes:
    return b"".join([PAIR.pack(_key(name), value) for name, value in counts.items()])


def holds(packed: bytes | memoryview, name: CountName) -> bool:
    key = _key(name)
    return any(found == key for found, _ in PAIR.iter_unpack(packed))


def totals(packs: Iterable[bytes | memoryview], names: Sequence[CountName]) -> dict[CountName, int]:
    """The sum of each of `names` that some pack holds."""
    import numpy as np  # late, since most commands never pool

    names = sorted(names, key=_key)
    keys = np.array([_key(name) for name in names], "<u4")
    pairs = np.frombuffer(b"".join(packs), [("key", "<u4"), ("value", "<i4")])
    places = keys.searchsorted(pairs["key"]) % len(keys)
    known = keys[places] == pairs["key"]
    places = places[known]
    sums = np.bincount(places, pairs["value"][known])
    return {names[place]: int(sums[place]) for place in np.bincount(places).nonzero()[0]}


@cache
def _key(name: CountName) -> int:
    return crc32("/".join(name).encode())
