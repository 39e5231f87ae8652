"""The league's tables. They read each entry's sums, so more episodes cost them nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import Q

from engine.analysis import Measure, TallyTable
from engine.comparison.sheets import figure, span
from engine.errors import BadInput
from engine.game import Game
from engine.statistics import Interval, Sample
from replays.models.batches import ACTIVE
from replays.models.episodes import Episode, Visibility
from replays.models.league import LeagueEntry, LeagueOrder
from replays.selectors.pooled import Cell, Place
from replays.selectors.spending import cost_estimate, models_check

PROVISIONAL_EPISODES = 20
MOST_PARTNERS = 12
RECENT_EPISODES = 4


@dataclass(frozen=True)
class Standing:
    entry: LeagueEntry
    score: Interval
    rank: int | None  # None for an entry that is out, or has not played

    @property
    def provisional(self) -> bool:
        return self.entry.episodes < PROVISIONAL_EPISODES

    @property
    def mean(self) -> str:
        return figure(self.score.mean)

    @property
    def interval(self) -> str:
        return span(self.score.low, self.score.high)


@dataclass(frozen=True)
class Shares:
    """The percentages of one of the game's tally tables, for each entry."""

    table: TallyTable
    measures: Sequence[Measure]
    rows: Sequence[tuple[LeagueEntry, Sequence[Cell]]]  # by group, and then by measure


@dataclass(frozen=True)
class Partnership:
    episodes: int
    mean: float
    strength: int  # from 0 for the table's lowest to 100 for its highest


def league_entries(game: Game) -> list[LeagueEntry]:
    entries = LeagueEntry.objects.filter(Q(bot__in=game.bots) | Q(bot=""), game=game.name)
    return list(entries.select_related("version__policy__owner").order_by("id"))


def league_roster(game: Game, *, paid: bool) -> list[LeagueEntry]:
    """Who can be seated now. A policy can't without a key, a price, and someone who pays."""
    roster = []
    for entry in league_entries(game):
        if entry.is_in and (paid or not entry.version):
            with suppress(BadInput):
                models_check([entry.entrant])
                roster.append(entry)
    return roster


def league_episode_usd(game: Game) -> float:
    """What an episode is likely to cost, on average."""
    roster = [entry.entrant for entry in league_roster(game, paid=True)]
    estimate = cost_estimate(game=game, rounds=game.default_rounds, tables=[roster])
    return estimate.usd * game.seats / len(roster) if estimate else 0.0


def league_standings(game: Game) -> list[Standing]:
    """By mean score. Those who are out come last, and keep their record."""
    scores = {
        entry: Sample.of_sums(entry.episodes, entry.score_sum, entry.score_squares)
        for entry in league_entries(game)
        if entry.is_in or entry.episodes
    }
    ordered = sorted(scores, key=lambda it: (not it.is_in, not it.episodes, -scores[it].mean))
    return [
        Standing(entry, scores[entry].interval(), rank if entry.is_in and entry.episodes else None)
        for rank, entry in enumerate(ordered, 1)
    ]


def league_shares(game: Game, entries: Sequence[LeagueEntry]) -> Shares | None:
    """From the game's first tally table."""
    if not game.analyst.tally_tables:
        return None
    table = game.analyst.tally_tables[0]
    measures = [measure for measure in table.measures if measure.is_share]

    def cell(entry: LeagueEntry, group: str, measure: Measure) -> Cell:
        counts = entry.tallies.get(table.code, {}).get(group, {})
        place = Place(game, table, group, measure)
        return Cell(place, False, counts.get(measure.count, 0), counts.get(measure.per, 0))

    columns = [(group, measure) for group in table.groups for measure in measures]
    return Shares(table, measures, [(it, [cell(it, *c) for c in columns]) for it in entries])


def league_partnerships(
    entries: Sequence[LeagueEntry],
) -> dict[LeagueEntry, list[Partnership | None]]:
    """How each of the first entries did with each of them, the bots always included."""
    shown = [it for place, it in enumerate(entries) if place < MOST_PARTNERS or it.bot]

    sums = {(a, b): a.partners.get(str(b.id)) for a in shown for b in shown}
    means = [total / episodes for episodes, total in filter(None, sums.values())]
    least, spread = min(means, default=0), max(means, default=0) - min(means, default=0)

    def partnership(episodes: int, total: float) -> Partnership:
        mean = total / episodes
        return Partnership(episodes, mean, round(100 * (mean - least) / (spread or 1)))

    return {a: [(met := sums[a, b]) and partnership(*met) for b in shown] for a in shown}


def league_orders(game: Game) -> list[LeagueOrder]:
    """Those under way, or else the latest."""
    orders = LeagueOrder.objects.filter(game=game.name).order_by("-id")
    return list(orders.filter(state__in=ACTIVE) or orders[:1])


def league_episodes(orders: Sequence[LeagueOrder]) -> list[Episode]:
    """These orders' newest episodes."""
    ids: list[int] = []
    for order in orders[:RECENT_EPISODES]:
        ids += order.bookings.order_by("-id").values_list("episode", flat=True)[:RECENT_EPISODES]
    episodes = Episode.objects.filter(id__in=ids, visibility=Visibility.PUBLIC)
    return list(episodes.order_by("-id").prefetch_related("seats")[:RECENT_EPISODES])
