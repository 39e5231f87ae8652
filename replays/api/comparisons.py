from django.db import transaction
from django.http import HttpRequest
from ninja import Router, Status
from pydantic import BaseModel, ConfigDict, Field

from engine.clock import DEFAULT_SECONDS
from engine.events import Json
from engine.registry import GAMES
from replays.api.auth import WRITER, caller
from replays.api.schemas import Budget, Clock, DialName, GameName
from replays.selectors.comparison_plans import (
    Proposal,
    comparison_proposed,
    origin_visible,
    plan_estimate,
)
from replays.selectors.comparisons import comparison_json
from replays.services.batches import batch_stop
from replays.services.comparisons import (
    DEFAULT_SEEDS,
    comparison_check,
    comparison_create,
    comparison_extend,
)
from replays.services.seating import entrants_named
from replays.views.compare import comparison_or_404, controlled_or_403, controls

router = Router(tags=["comparisons"])


class ComparisonIn(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    game: GameName
    candidates: list[str] = Field(max_length=100, examples=[["scribe", "baseline"]])
    field: list[str] = Field([], max_length=100, description="Fills the other seats, in order.")
    self_play: bool = False
    seeds: int = DEFAULT_SEEDS
    rounds: int | None = None
    dials: dict[DialName, float] = Field({}, description='Such as `{"noise": 1.5}` in Garble.')
    origin: str | None = Field(None, alias="from", description="`ID:ROUND`, the round from 1.")
    seat: str | int = Field("", description="With `from`: an alias, or a number from 1.")
    public: bool = False
    clock: Clock = DEFAULT_SECONDS
    budget: Budget | None = None


class ExtensionIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seeds: int = Field(ge=0, description="How many to add. With 0, it only resumes.")


@router.post("comparisons/estimate", response=Json, auth=WRITER)
@transaction.atomic
def estimate_comparison(request: HttpRequest, asked: ComparisonIn) -> Json:
    """What it would play and cost. Nothing is stored."""
    plan = _proposal(request, asked).plan
    comparison_check(plan, asked.seeds, caller(request))
    estimate = plan_estimate(plan, asked.seeds, clock_limit=asked.clock, budget_usd=asked.budget)
    transaction.set_rollback(True)  # NAME@MODEL makes a version
    return {
        "episodes": asked.seeds * len(plan.tables),
        "calls": estimate.calls if estimate else 0,
        "usd": estimate.usd if estimate else 0,
        "warnings": estimate.warnings if estimate else [],
    }


@router.post("comparisons", response={201: Json}, auth=WRITER)
@transaction.atomic
def start_comparison(request: HttpRequest, asked: ComparisonIn) -> Status[Json]:
    """Queue a comparison. Read it again until its `state` is `done` or `stopped`."""
    comparison = comparison_create(
        proposal=_proposal(request, asked),
        seeds=asked.seeds,
        owner=caller(request),
        public=asked.public,
        clock_limit=asked.clock,
        budget_usd=asked.budget,
    )
    return Status(201, comparison_json(comparison, costs=True))


@router.get("comparisons/{slug}", response=Json)
def read_comparison(request: HttpRequest, slug: str) -> Json:
    """The report so far, as `compare --json` prints it. Only its owner gets the costs."""
    comparison = comparison_or_404(request, slug)
    return comparison_json(comparison, costs=controls(request, comparison))


@router.post("comparisons/{slug}/stop", response={202: Json}, auth=WRITER)
def stop_comparison(request: HttpRequest, slug: str) -> Status[Json]:
    """Its episodes under way are cut short, and are played again if it is resumed."""
    batch_stop(batch=controlled_or_403(request, slug))
    return Status(202, read_comparison(request, slug))


@router.post("comparisons/{slug}/extend", response={202: Json}, auth=WRITER)
def extend_comparison(request: HttpRequest, slug: str, extension: ExtensionIn) -> Status[Json]:
    """Add seeds, and go on."""
    comparison_extend(comparison=controlled_or_403(request, slug), more_seeds=extension.seeds)
    return Status(202, read_comparison(request, slug))


def _proposal(request: HttpRequest, asked: ComparisonIn) -> Proposal:
    game, owner = GAMES[asked.game], caller(request)
    return comparison_proposed(
        game=game,
        candidates=entrants_named(game, asked.candidates, owner=owner, field="candidates"),
        field=entrants_named(game, asked.field, owner=owner, field="field"),
        self_play=asked.self_play,
        rounds=asked.rounds,
        dials=asked.dials,
        origin=None if asked.origin is None else origin_visible(asked.origin, owner),
        seat=str(asked.seat),
        owner=owner,
    )
