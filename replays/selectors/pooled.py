"""Findings and tallies, summed over any set of seats."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from django.db.models import Q, QuerySet

from engine.analysis import Measure, TallyTable
from engine.game import Game
from engine.registry import GAMES
from replays.counts import FINDINGS, CountName, count_names, totals
from replays.models.episodes import Seat, Source

CHUNK = 10_000


@dataclass(frozen=True)
class FindingRate:
    code: str
    label: str
    unit: str
    hits: int
    chances: int


@dataclass(frozen=True)
class Place:
    """Where a cell is in a game's tally tables."""

    game: Game
    table: TallyTable
    group: str
    measure: Measure

    @property
    def name(self) -> CountName:
        return self.table.code, self.group, self.measure.count

    @property
    def key(self) -> str:
        return "/".join((self.game.name, *self.name))


PLACES = {
    place.key: place
    for game in GAMES.values()
    for table in game.analyst.tally_tables
    for group in table.groups
    for place in (Place(game, table, group, measure) for measure in reversed(table.measures))
}


@dataclass(frozen=True)
class Cell:
    place: Place
    is_backed: bool  # by steps, which a sum of zero may also be
    count: int
    out_of: int | None  # None where the measure is a plain sum

    def __str__(self) -> str:
        return self.place.measure.shown(self.count, self.out_of or 0)


@dataclass
class Pool:
    """The sums of the finished seats that one policy's name had in one game."""

    game: Game
    name: str
    claimed: bool  # an imported file gave the name
    seats: int = 0
    sums: Counter[CountName] = field(default_factory=Counter)

    def rates(self) -> list[FindingRate]:
        return _rates([self.game], self.sums)

    def rows(self, table: TallyTable) -> dict[str, list[Cell]]:
        """By group, a cell for each of the table's measures."""
        return {
            group: [self._cell(table, group, measure) for measure in table.measures]
            for group in table.groups
        }

    def _cell(self, table: TallyTable, group: str, measure: Measure) -> Cell:
        place = Place(self.game, table, group, measure)
        out_of = self.sums[table.code, group, measure.per] if measure.per else None
        return Cell(place, place.name in self.sums, self.sums[place.name], out_of)


def seats_pooled(seats: QuerySet[Seat]) -> list[Pool]:
    """A pool for each policy's name, the largest first, in memory that the seats don't add to."""
    pools: dict[tuple[str, str, bool], Pool] = {}
    rows = (
        seats.filter(counts__isnull=False)
        .order_by()
        .values_list("episode__game", "name", "episode__source", "counts__packed")
        .iterator(CHUNK)
    )
    imported = Source.IMPORTED.value
    while chunk := list(islice(rows, CHUNK)):
        packs = defaultdict(list)
        for game, name, source, packed in chunk:
            packs[game, name, source == imported].append(packed)
        for key, own in packs.items():
            pool = pools.setdefault(key, Pool(GAMES[key[0]], *key[1:]))
            pool.seats += len(own)
            pool.sums.update(totals(own, list(count_names(pool.game))))
    return sorted(pools.values(), key=lambda pool: (-pool.seats, pool.name))


def seats_named(seats: QuerySet[Seat], *, name: str, claimed: bool) -> QuerySet[Seat]:
    """Those that make up one `Pool`."""
    imported = Q(episode__source=Source.IMPORTED)
    return seats.filter(imported if claimed else ~imported, name=name)


def finding_rates(seats: QuerySet[Seat]) -> list[FindingRate]:
    """Each finding of the games that these seats have finished, the gravest first."""
    pools = seats_pooled(seats)
    sums: Counter[CountName] = Counter()
    for pool in pools:
        sums.update(pool.sums)
    return _rates([pool.game for pool in pools], sums)


def _rates(games: Iterable[Game], sums: Counter[CountName]) -> list[FindingRate]:
    kinds = {kind.code: kind for game in games for kind in game.analyst.finding_kinds}
    return [
        FindingRate(
            code, it.label, it.unit, sums[FINDINGS, code, "hits"], sums[FINDINGS, code, "chances"]
        )
        for code, it in kinds.items()
    ]
