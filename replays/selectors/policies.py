from collections import defaultdict
from dataclasses import dataclass

from django.conf import settings
from django.db.models import F, Q, QuerySet

from engine.game import Game
from replays.models.episodes import Episode, Seat, Visitor
from replays.models.policies import Policy, PolicyVersion
from replays.selectors.pooled import FindingRate, finding_rates

Choices = list[tuple[str, list[tuple[str, str]]]]
RECENT_EPISODES = 10
RATED_VERSIONS = 4


@dataclass(frozen=True)
class Shelf:
    """One game's policies, each as its current version."""

    game: Game
    own: list[PolicyVersion]
    archived: list[PolicyVersion]
    shared: list[PolicyVersion]  # the starter, and what others have published


@dataclass(frozen=True)
class Outing:
    """An episode, and the seats that one policy had in it."""

    episode: Episode
    seats: list[Seat]

    @property
    def versions(self) -> list[int]:
        return sorted({seat.version.number for seat in self.seats if seat.version})

    @property
    def mean_score(self) -> float | None:
        scores = [seat.score for seat in self.seats if seat.score is not None]
        return sum(scores) / len(scores) if scores else None


@dataclass(frozen=True)
class RatesByVersion:
    versions: list[PolicyVersion]
    rows: list[dict[PolicyVersion, FindingRate]]  # one for each finding


def seat_choices(game: Game, visitor: Visitor) -> Choices:
    """Grouped, for a select. Only bots are free, so a signed-out visitor gets only them."""
    choices = [("Bots", [(name, name) for name in game.bots])]
    if not visitor.is_authenticated:
        return choices
    versions = (
        PolicyVersion.objects.filter(
            policy__owner=visitor, policy__game=game.name, policy__archived=False
        )
        .select_related("policy")
        .defer("prompt")
        .order_by("policy__name", "-number")
    )
    aside = "" if settings.ANTHROPIC_API_KEY else " (need an API key)"
    if own := [(v.seat_name, f"{v.seat_name} · {v.model}") for v in versions]:
        choices.append((f"Your policies{aside}", own))
    starter = game.prompting.starter_name
    return [*choices, (f"Starters{aside}", [(starter, f"{starter} · {settings.DEFAULT_MODEL}")])]


def policy_shelf(game: Game, visitor: Visitor) -> Shelf:
    shown = Q(policy__published=True, policy__archived=False)
    if visitor.is_authenticated:
        shown |= Q(policy__owner=visitor)
    versions = (
        PolicyVersion.objects.filter(shown, policy__game=game.name)
        .filter(number=F("policy__current_number"))
        .select_related("policy__owner")
        .defer("prompt")
        .order_by("-created_at")
    )
    shelf = Shelf(game, [], [], [])
    for version in sorted(versions, key=lambda version: not version.policy.is_starter):
        if not version.policy.owned_by(visitor):
            shelf.shared.append(version)
        else:
            (shelf.archived if version.policy.archived else shelf.own).append(version)
    return shelf


def policy_outings(policy: Policy, visitor: Visitor) -> list[Outing]:
    """Its newest episodes, of those that the visitor may list."""
    theirs = Seat.objects.filter(version__policy=policy).values("episode")
    episodes = _listable(visitor).filter(id__in=theirs).order_by("-id")[:RECENT_EPISODES]
    return [
        Outing(
            episode,
            [s for s in episode.seats.all() if s.version and s.version.policy_id == policy.id],
        )
        for episode in episodes.prefetch_related("seats__version")
    ]


def rates_by_version(version: PolicyVersion, visitor: Visitor) -> RatesByVersion:
    """For the last few versions up to this one that have finished an episode."""
    # A branch's early moves were made by whoever played in its parent.
    episodes = _listable(visitor).filter(branch_round=None)
    seats = Seat.objects.filter(
        version__policy=version.policy_id, episode__in=episodes, counts__isnull=False
    )
    played = version.policy.versions.filter(
        number__lte=version.number, id__in=seats.values("version")
    )
    versions = list(played.defer("prompt").reverse()[:RATED_VERSIONS])
    rows: defaultdict[str, dict[PolicyVersion, FindingRate]] = defaultdict(dict)
    for each in versions:
        for rate in finding_rates(seats.filter(version=each)):
            rows[rate.code][each] = rate
    return RatesByVersion(versions, list(rows.values()))


def _listable(visitor: Visitor) -> QuerySet[Episode]:
    return Episode.objects.visible_to(visitor, with_link=False)
