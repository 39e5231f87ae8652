"""Comparisons whose episodes are stored."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from engine.clock import DEFAULT_SECONDS
from engine.comparison.outcomes import seat_outcomes
from engine.comparison.plan import Plan
from engine.errors import BadInput
from replays.entrants import Entrant
from replays.models.batches import Fate, State
from replays.models.comparisons import Comparison, Contender, Trial
from replays.models.episodes import Episode, Source, Visibility
from replays.selectors.comparison_plans import Proposal, plan_is_paid
from replays.selectors.episodes import episode_record
from replays.selectors.spending import Estimate, cost_estimate, models_check
from replays.services.batches import Programme, batch_locked
from replays.services.matches import match_branch, match_start

DEFAULT_SEEDS = 10
MAX_EPISODES = 10_000
MAX_ANONYMOUS_EPISODES = 500


def comparison_check(plan: Plan[Entrant], seeds: int, owner: User | None) -> None:
    """Raise `BadInput` unless this person may have that many seeds of the plan played."""
    if owner:
        plan.check_size(seeds, MAX_EPISODES, "a stored comparison")
    elif plan_is_paid(plan):
        raise BadInput("sign in to compare a policy, since its moves cost money")
    else:
        plan.check_size(seeds, MAX_ANONYMOUS_EPISODES, "a signed-out visitor's comparison")
    models_check([*plan.candidates, *plan.field])


@transaction.atomic
def comparison_create(
    *,
    proposal: Proposal,
    seeds: int,
    owner: User | None,
    public: bool = False,
    clock_limit: float = DEFAULT_SECONDS,
    budget_usd: Decimal | None = None,
    held_until: datetime | None = None,
) -> Comparison:
    plan, parent = proposal.plan, proposal.parent
    comparison_check(plan, seeds, owner)
    # Every try holds its parent's history, so it starts out no more open than that.
    is_private = parent and parent.visibility == Visibility.PRIVATE
    unlisted = Visibility.PRIVATE if is_private else Visibility.UNLISTED
    comparison = Comparison.objects.create(
        game=plan.game_name,
        owner=owner,
        visibility=Visibility.PUBLIC if public else unlisted,
        seeds=seeds,
        rounds=plan.config.rounds,
        dials=dict(plan.config.dials),
        clock_limit=clock_limit,
        budget_usd=settings.EPISODE_USD if budget_usd is None else budget_usd,
        held_until=held_until,
        parent=parent,
        parent_seed=plan.config.seed,
        from_round=plan.position.round if plan.position else None,
        seat=plan.position.seat if plan.position else 0,
        stand_ins=proposal.stand_ins,
    )
    for in_field, entrants in ((False, plan.candidates), (True, plan.field)):
        for it in entrants:
            Contender.objects.create(
                comparison=comparison,
                in_field=in_field,
                name=it.name,
                bot=it.bot,
                version=it.version,
            )
    return comparison


@transaction.atomic
def comparison_extend(*, comparison: Comparison, more_seeds: int) -> None:
    """Go on, with this many seeds added. None need be, to resume one that was stopped."""
    comparison = batch_locked(comparison)
    comparison.seeds += more_seeds
    comparison_check(comparison.plan, comparison.seeds, comparison.owner)
    comparison.state, comparison.message, comparison.waits_for_usd = State.RUNNING, "", 0
    comparison.save()


class ComparisonProgramme(Programme[Comparison]):
    model = Comparison

    def upcoming(self) -> Sequence[Entrant] | None:
        """What must be played again comes first. Nothing more is bought for a dropped seed."""
        comparison, tables = self.batch, self.batch.plan.tables
        dropped = comparison.bookings.filter(fate=Fate.DROPPED).values("seed")
        again = comparison.bookings.filter(fate=Fate.AGAIN).exclude(seed__in=dropped)
        self.again = again.order_by("seed", "table").first()
        if self.again:
            return tables[self.again.table]
        seed, table = divmod(comparison.next_slot, len(tables))
        if table and dropped.filter(seed=seed).exists():
            seed, table = seed + 1, 0
            comparison.next_slot = seed * len(tables)
        return tables[table] if seed < comparison.seeds else None

    def estimate(self, table: Sequence[Entrant]) -> Estimate | None:
        plan = self.batch.plan
        return cost_estimate(
            game=plan.game, rounds=plan.config.rounds, tables=[table], first_round=plan.first_round
        )

    def book(self, table: Sequence[Entrant]) -> None:
        comparison = self.batch
        seed, index = divmod(comparison.next_slot, len(comparison.plan.tables))
        trial = self.again or Trial(batch=comparison, seed=seed, table=index)
        trial.episode = self._start(table, trial.seed)
        trial.fate, trial.problem = Fate.PLAYING, ""
        trial.save()
        comparison.next_slot += not self.again

    def settle(self, booking: Trial, costs: dict[int, float]) -> None:
        if booking.episode and booking.fate == Fate.COUNTED:
            seats = seat_outcomes(self.batch.plan, booking.table, episode_record(booking.episode))
            booking.seats = [astuple(replace(it, cost_usd=costs.get(it.seat, 0))) for it in seats]
        else:
            booking.problem = booking.episode.notice if booking.episode else "It was deleted."

    def _start(self, table: Sequence[Entrant], seed: int) -> Episode:
        comparison, plan = self.batch, self.batch.plan
        config, salt = plan.luck(seed)
        fields: dict[str, Any] = {
            # Under their usual names, since the library pools seats by name.
            "entrants": [Entrant.of_version(it.version) if it.version else it for it in table],
            "owner": comparison.owner,
            "source": Source.COMPARISON,
            "visibility": comparison.visibility,
            "salt": salt,
            "clock_limit": comparison.clock_limit,
            "budget_usd": comparison.budget_usd,
            "held_until": comparison.held_until,
        }
        if not plan.position:
            return match_start(game=plan.game, config=config, **fields)
        if not comparison.parent:
            raise BadInput("the episode that it starts from has been deleted")
        return match_branch(parent=comparison.parent, round_index=plan.first_round, **fields)
