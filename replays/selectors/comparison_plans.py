"""From what a person asked for to a plan, before anything is played or stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from django.contrib.auth.models import User

from engine.comparison.plan import Plan, Position
from engine.errors import BadInput
from engine.game import Game
from engine.text import clip, listed
from replays.entrants import Entrant, entrant_again
from replays.models.episodes import Episode, Seat, Visitor
from replays.selectors.episodes import episode_visible
from replays.selectors.spending import Estimate, cost_estimate
from replays.services.matches import position_of


@dataclass(frozen=True)
class Origin:
    """A recorded position, but for the seat."""

    episode: Episode
    round: int  # from 0


@dataclass(frozen=True)
class Proposal:
    plan: Plan[Entrant]
    parent: Episode | None = None
    stand_ins: str = ""


def origin_parts(text: str) -> tuple[str, int]:
    """`ID:ROUND` as the id, and the round counted from 0."""
    reference, _, number = text.rpartition(":")
    if not (reference and number.isdecimal() and len(number) < 9):
        raise BadInput(f"from: {clip(text, 100)!r} is not ID:ROUND, with the round counted from 1")
    return reference, int(number) - 1


def origin_visible(text: str, visitor: Visitor) -> Origin:
    slug, round_index = origin_parts(text)
    if not (episode := episode_visible(slug=slug, visitor=visitor)):
        raise BadInput(f"from: no episode has the id {clip(slug, 100)!r}")
    return Origin(episode, round_index)


def comparison_proposed(
    *,
    game: Game,
    candidates: Sequence[Entrant],
    field: Sequence[Entrant] = (),
    self_play: bool = False,
    rounds: int | None = None,
    dials: Mapping[str, float | None],
    origin: Origin | None = None,
    seat: str = "",
    owner: User | None,
) -> Proposal:
    """Raises `BadInput`. `seat` is an alias, or a number from 1."""
    if self_play and (field or seat):
        raise BadInput("in self-play each candidate fills the table, so give no field or seat")
    if not origin:
        if seat:
            raise BadInput("seat: only a comparison from a recorded position takes one")
        others = [] if self_play else field or [Entrant.of_bot(game.default_bot)]
        config = game.configure(0, rounds, **dials)
        return Proposal(_versions_told_apart(Plan(game.name, config, candidates, others)))

    parent = origin.episode
    if parent.game != game.name:
        raise BadInput(f"from: that episode is of {parent.rules.title}, not {game.title}")
    if any(given is not None for given in (rounds, *dials.values())):
        raise BadInput("from: a recorded position brings its own length and settings")
    position_of(parent, origin.round)
    seats, aliases = list(parent.seats.all()), parent.aliases
    taken = _seat_named(seat, aliases) if seat else _usual_seat(seats, candidates)
    stand_ins = []
    if not field and not self_play:
        again = {it: entrant_again(game, it, owner) for it in seats if it.index != taken}
        field = [entrant or Entrant.of_bot(game.default_bot) for entrant in again.values()]
        stand_ins = [f"{aliases[it.index]} ({it.name})" for it in again if not again[it]]
    plan = Plan(game.name, parent.config, candidates, field, Position(origin.round, taken))
    why = "whose prompt is unknown or another person's"
    note = f"{game.default_bot} stands in for {listed(stand_ins)}, {why}." if stand_ins else ""
    return Proposal(_versions_told_apart(plan), parent, note)


def plan_named(plan: Plan[Entrant]) -> Plan[str]:
    candidates, field = ([it.name for it in group] for group in (plan.candidates, plan.field))
    return replace(plan, candidates=candidates, field=field)  # type: ignore[arg-type,return-value]


def plan_is_paid(plan: Plan[Entrant]) -> bool:
    return any(entrant.version for entrant in (*plan.candidates, *plan.field))


def plan_estimate(
    plan: Plan[Entrant], seeds: int, *, clock_limit: float, budget_usd: Decimal | None
) -> Estimate | None:
    return cost_estimate(
        game=plan.game,
        rounds=plan.config.rounds,
        tables=plan.tables,
        repeats=seeds,
        first_round=plan.first_round,
        budget_usd=budget_usd,
        clock_limit=clock_limit,
    )


def _versions_told_apart(plan: Plan[Entrant]) -> Plan[Entrant]:
    """A first version goes by its policy's bare name, which misleads beside another version."""
    versions = {it.version for it in (*plan.candidates, *plan.field) if it.version}
    by_policy = Counter(version.policy_id for version in versions)

    def named(entrant: Entrant) -> Entrant:
        if entrant.version and by_policy[entrant.version.policy_id] > 1:
            return replace(entrant, name=entrant.version.seat_name)
        return entrant

    return replace(plan, candidates=[*map(named, plan.candidates)], field=[*map(named, plan.field)])


def _seat_named(text: str, aliases: Sequence[str]) -> int:
    for index, alias in enumerate(aliases):
        if text.casefold() in (str(index + 1), alias.casefold()):
            return index
    raise BadInput(f"seat must be from 1 to {len(aliases)}, or one of {listed(aliases, 'or')}")


def _usual_seat(seats: Sequence[Seat], candidates: Sequence[Entrant]) -> int:
    """The first that a candidate's policy played; or else any model, a candidate bot, anyone."""
    policies = {it.version.policy_id for it in candidates if it.version}
    bots = {it.bot for it in candidates if it.bot}

    def preference(seat: Seat) -> tuple[bool, bool, bool]:
        own_policy = seat.version is not None and seat.version.policy_id in policies
        is_bot = (seat.bot or seat.name) in seat.episode.rules.bots
        return own_policy, not is_bot, (seat.bot or seat.name) in bots

    return max(seats, key=preference).index
