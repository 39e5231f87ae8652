"""Entering the league, ordering its episodes, and keeping its records."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from random import SystemRandom
from statistics import fmean
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from engine.analysis import Analyst
from engine.errors import BadInput
from engine.game import Game
from engine.league import next_table
from engine.match import play_bots
from engine.record import Record
from replays.entrants import Entrant
from replays.models.batches import Fate, State
from replays.models.episodes import Source, Visibility
from replays.models.league import Fixture, LeagueEntry, LeagueOrder
from replays.models.policies import Policy, PolicyVersion
from replays.selectors.episodes import episode_record
from replays.selectors.league import PROVISIONAL_EPISODES, league_roster
from replays.selectors.spending import Estimate, cost_estimate
from replays.services.batches import Programme
from replays.services.episodes import episode_create
from replays.services.matches import READING_PACE, match_start, pace_check

MAX_EPISODES = 10_000
MAX_ENTRIES = 20  # of one person's, in one game
BALANCED_OVER = 120  # episodes
PUBLIC_LEAGUE_FIELDS: dict[str, Any] = {"source": Source.LEAGUE, "visibility": Visibility.PUBLIC}


@transaction.atomic
def league_enter(*, version: PolicyVersion, person: User) -> None:
    """Whatever record the version had goes on."""
    policy = version.policy
    _check_keeper(version, person)
    if policy.archived:
        raise BadInput(f"{policy} is archived; restore it to enter it")
    others = LeagueEntry.objects.filter(
        game=policy.game,
        withdrawn=False,
        version__policy__owner=policy.owner,
        version__policy__archived=False,
    ).exclude(version=version)
    if others.count() >= MAX_ENTRIES:
        raise BadInput(f"one person may have {MAX_ENTRIES} entries in a game; withdraw one first")
    LeagueEntry.objects.update_or_create(
        version=version, game=policy.game, defaults={"withdrawn": False}
    )
    _bots_enter(policy.rules)


def league_withdraw(*, version: PolicyVersion, person: User) -> None:
    """It plays no more. Its record stays, and its episodes under way still count."""
    _check_keeper(version, person)
    if not LeagueEntry.objects.filter(version=version).update(withdrawn=True):
        raise BadInput(f"{version} is not in the league")


@transaction.atomic
def league_order(
    *,
    game: Game,
    episodes: int,
    owner: User | None,
    pace: float = READING_PACE,
    held_until: datetime | None = None,
) -> LeagueOrder:
    if not 1 <= episodes <= MAX_EPISODES:
        raise BadInput(f"episodes must be from 1 to {MAX_EPISODES:,}")
    pace_check(pace)
    _bots_enter(game)
    return LeagueOrder.objects.create(
        game=game.name, episodes=episodes, owner=owner, pace=pace, held_until=held_until
    )


def league_first_episodes(game: Game) -> None:
    """If nothing was ever ordered, play enough here and now to rank the bots."""
    ordered = LeagueOrder.objects.filter(game=game.name).exists
    if ordered():
        return
    with transaction.atomic():
        _bots_enter(game)  # which waits for another visitor who is doing the same
        if ordered():
            return
        # One more than an even share, since the seating is only nearly even.
        episodes = math.ceil(PROVISIONAL_EPISODES * max(len(game.bots) / game.seats, 1)) + 1
        order = LeagueOrder(game=game.name, episodes=episodes, pace=0, state=State.DONE)
        order.save()
        programme = LeagueProgramme(order)
        while table := programme.upcoming():
            programme.play_at_once(table)
        order.save()


def may_enter(policy: Policy, person: User) -> bool:
    """Its owner may, and for a starter, staff."""
    return person.is_staff if policy.is_starter else policy.owned_by(person)


class LeagueProgramme(Programme[LeagueOrder]):
    model = LeagueOrder

    def upcoming(self) -> Sequence[Entrant] | None:
        order = self.batch
        if order.booked >= order.episodes:
            return None
        roster = {it.id: it for it in league_roster(order.rules, paid=bool(order.owner_id))}
        # Balance starts afresh with each roster, or two newcomers would only ever meet each other.
        digest = blake2b(str(list(roster)).encode(), digest_size=16).hexdigest()
        past = Fixture.objects.filter(roster=digest).exclude(fate=Fate.AGAIN).order_by("-id")
        tables = list(past.values_list("entries", flat=True)[:BALANCED_OVER])
        seated = next_table(list(roster), order.rules.seats, tables, SystemRandom())
        self.fixture = Fixture(batch=order, entries=seated, roster=digest)
        return [roster[entry_id].entrant for entry_id in seated]

    def estimate(self, table: Sequence[Entrant]) -> Estimate | None:
        game = self.batch.rules
        return cost_estimate(game=game, rounds=game.default_rounds, tables=[table])

    def book(self, table: Sequence[Entrant]) -> None:
        order = self.batch
        self.fixture.episode = match_start(
            game=order.rules,
            config=order.rules.configure(),
            entrants=table,
            owner=order.owner,
            pace=order.pace if any(entrant.version for entrant in table) else 0,
            held_until=order.held_until,
            **PUBLIC_LEAGUE_FIELDS,
        )
        self.fixture.save()
        order.booked += 1

    def play_at_once(self, table: Sequence[Entrant]) -> None:
        """In place of `book`, for a table of bots."""
        game, bots = self.batch.rules, [entrant.bot for entrant in table]
        played = play_bots(game, game.table(game.configure()), bots)
        record = Record(game, played.config, bots, played.events)
        self.fixture.episode = episode_create(record=record, entrants=table, **PUBLIC_LEAGUE_FIELDS)
        self.fixture.fate = Fate.COUNTED
        self.fixture.save()
        self.batch.booked += 1
        self._count(self.fixture.entries, record.analyst())

    def settle(self, booking: Fixture, costs: dict[int, float]) -> None:
        if booking.fate == Fate.AGAIN:
            self.batch.booked -= 1
        else:
            episode = booking.episode if booking.fate == Fate.COUNTED else None
            self._count(booking.entries, episode_record(episode).analyst() if episode else None)

    def _count(self, seated: Sequence[int], analyst: Analyst[Any] | None) -> None:
        # Locking the whole league, always in one order, keeps two orders from deadlocking.
        league = LeagueEntry.objects.filter(game=self.batch.game).order_by("id")
        for entry in league.select_for_update():
            if entry.id not in seated:
                continue
            if analyst:
                _add_to_record(entry, seated, analyst)
            else:
                entry.uncounted += 1
            entry.save()


def _add_to_record(entry: LeagueEntry, seated: Sequence[int], analyst: Analyst[Any]) -> None:
    """However many seats the entry had, the episode is one observation."""
    own = [seat for seat, entry_id in enumerate(seated) if entry_id == entry.id]
    scores = analyst.table.scores()
    score = fmean(scores[seat] for seat in own)
    entry.episodes += 1
    entry.score_sum += score
    entry.score_squares += score**2

    for tally in analyst.tallies():
        if tally.seat in own:
            groups = entry.tallies.setdefault(tally.table, {})
            groups[tally.group] = Counter(groups.get(tally.group))
            groups[tally.group].update(tally.counts)

    together = defaultdict(list)
    for seat in own:
        for other, partner in enumerate(seated):
            if other != seat and (result := analyst.together(seat, other)) is not None:
                together[str(partner)].append(result)
    for key, results in together.items():
        episodes, total = entry.partners.get(key, (0, 0))
        entry.partners[key] = episodes + 1, total + fmean(results)


def _bots_enter(game: Game) -> None:
    entries = [LeagueEntry(game=game.name, bot=name) for name in game.bots]
    LeagueEntry.objects.bulk_create(entries, ignore_conflicts=True)


def _check_keeper(version: PolicyVersion, person: User) -> None:
    if not may_enter(version.policy, person):
        raise BadInput(f"only its owner may enter or withdraw {version}")
