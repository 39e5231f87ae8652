from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict

from django.db.models import Q, QuerySet

from engine.comparison.outcomes import Outcome, SeatOutcome
from engine.comparison.report import report
from engine.comparison.results import Report
from engine.comparison.sheets import setup
from engine.events import Event, Json
from replays.links import link, site_url
from replays.models.batches import UNSETTLED, Fate, State
from replays.models.comparisons import Comparison
from replays.models.episodes import Visibility, Visitor
from replays.models.league import LeagueOrder
from replays.selectors.comparison_plans import plan_named
from replays.selectors.episodes import episode_record

LISTED = 20


def comparison_visible(*, slug: str, visitor: Visitor) -> Comparison | None:
    allowed = ~Q(visibility=Visibility.PRIVATE) | _owned_by(visitor)
    return Comparison.objects.filter(allowed, slug=slug).first() if slug.isalnum() else None


def comparisons_listed(visitor: Visitor, started: Collection[str]) -> QuerySet[Comparison]:
    """The newest that are public, the visitor's own, or among those `started` signed out."""
    listed = Q(visibility=Visibility.PUBLIC) | Q(slug__in=started) | _owned_by(visitor)
    newest = Comparison.objects.filter(listed).order_by("-id")
    return newest.prefetch_related("contenders__version")[:LISTED]


def batch_progress(batch: Comparison | LeagueOrder) -> int:
    """How many of `batch.episodes` are dealt with."""
    if batch.state == State.DONE:
        return batch.episodes
    if isinstance(batch, LeagueOrder):
        return batch.booked - batch.bookings.filter(fate__in=UNSETTLED).count()
    return batch.next_slot - batch.bookings.filter(fate__in=(*UNSETTLED, Fate.AGAIN)).count()


def comparison_report(comparison: Comparison, *, costs: bool, site: str = "") -> Report:
    """`site` goes before each episode's path."""
    outcomes: dict[int, dict[int, Outcome]] = defaultdict(dict)
    settled = comparison.bookings.exclude(fate__in=UNSETTLED).order_by("seed", "table")
    columns = "seed", "table", "seats", "problem", "episode__slug"
    for seed, table, seats, problem, slug in settled.values_list(*columns):
        url = slug and f"{site}/e/{slug}/"
        outcomes[seed][table] = Outcome([SeatOutcome(*seat) for seat in seats], problem, url)

    def events(seed: int, table: int) -> Sequence[Event]:
        episode = settled.select_related("episode").get(seed=seed, table=table).episode
        return episode_record(episode).events if episode else ()

    plan = comparison.plan
    return report(plan, [it.name for it in plan.candidates], outcomes, events, costs=costs)


def comparison_json(comparison: Comparison, *, costs: bool) -> Json:
    return asdict(comparison_report(comparison, costs=costs, site=site_url())) | {
        "id": comparison.slug,
        "url": link(comparison.get_absolute_url()),
        "setup": comparison_setup(comparison),
        "state": comparison.state,
        "message": comparison.message,
        "seeds_asked": comparison.seeds,
        "progress": {"done": batch_progress(comparison), "total": comparison.episodes},
        "spent_usd": comparison.spent_usd if costs else None,
    }


def comparison_setup(comparison: Comparison) -> str:
    return setup(plan_named(comparison.plan), comparison.stand_ins)


def _owned_by(visitor: Visitor) -> Q:
    return Q(owner=visitor) if visitor.is_authenticated else Q(id__in=())
