"""Which episodes a selection holds, a page at a time, and how each policy did in them."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.db import connection
from django.db.models import Count, F, OrderBy, Q, QuerySet, Sum
from django.db.models.expressions import CombinedExpression, RawSQL

from engine.game import Game
from engine.registry import GAMES
from engine.text import counted
from replays.models.episodes import UNFINISHED, Episode, Source, Status, Visitor
from replays.models.library import WHOLE_TABLE, LibraryEntry
from replays.words import Search

PAGE_SIZE = 20
COUNT_AHEAD = 1000

OUTCOMES = {
    "complete": Q(status=Status.FINISHED, cause=""),
    "cut-short": Q(status=Status.FINISHED) & ~Q(cause=""),
    "live": Q(status__in=UNFINISHED),
    "failed": Q(status=Status.FAILED),
}


@dataclass(frozen=True)
class Selection:
    """With a policy, the finding and the score are that policy's. Else the score is the highest."""

    q: str = ""
    game: str = ""
    policy: str = WHOLE_TABLE
    finding: str = ""
    outcome: str = ""
    source: str = ""
    seed: int | None = None
    since: date | None = None
    until: date | None = None
    min_score: float | None = None
    max_score: float | None = None
    sort: str = ""


@dataclass(frozen=True)
class Page:
    episodes: list[Episode]
    number: int
    total: int  # if there are more than were counted, those that were
    is_counted: bool

    @property
    def has_next(self) -> bool:
        return self.total > self.number * PAGE_SIZE

    @property
    def summary(self) -> str:
        total = counted(self.total if self.episodes else 0, "episode")
        return total if self.is_counted else f"More than {total}"


@dataclass(frozen=True)
class PolicyMean:
    game: Game
    name: str
    claimed: bool
    episodes: int
    mean: float


def library_episodes(*, visitor: Visitor, selection: Selection) -> QuerySet[Episode]:
    """The public episodes and the visitor's own that a selection holds, in its order."""
    it, by_score = selection, selection.sort in ("highest", "lowest")
    of_episode = OUTCOMES.get(it.outcome, Q()) & _given(
        game=it.game,
        source=it.source,
        seed=it.seed,
        created_at__gte=it.since and datetime.combine(it.since, time.min, UTC),
        created_at__lte=it.until and datetime.combine(it.until, time.max, UTC),
    )
    of_entry = _given(
        entries__findings__contains=it.finding and f" {it.finding} ",
        entries__score__gte=it.min_score,
        entries__score__lte=it.max_score,
    )
    conditions, id_column = of_episode, "id"
    if of_entry or it.policy or by_score:
        conditions &= of_entry & Q(entries__policy=it.policy)
        id_column = "entries__episode"  # the same number, where the entries' indexes hold it
    if it.q:
        conditions &= Q((f"{id_column}__in", _holding(Search(it.q).words)))
    descending = it.sort not in ("oldest", "lowest")
    order = [OrderBy(F(id_column), descending)]
    if by_score:
        conditions &= Q(entries__score__isnull=False)
        score: F | CombinedExpression = F("entries__score")
        if of_episode:
            # Finding a rare episode in order of score takes a random read for each of the others.
            # Only the index in order of id holds `seats`, so this makes the database scan that.
            score += 0 * F("entries__seats")
        order.insert(0, OrderBy(score, descending))
    return Episode.objects.visible_to(visitor, with_link=False).filter(conditions).order_by(*order)


def library_page(episodes: QuerySet[Episode], number: int) -> Page:
    """One pass finds the page and counts a bounded way beyond it."""
    before = (number - 1) * PAGE_SIZE
    ids = list(episodes.values_list("id", flat=True)[before : before + COUNT_AHEAD + 1])
    shown = Episode.objects.prefetch_related("seats").in_bulk(ids[:PAGE_SIZE])
    return Page(
        [shown[pk] for pk in ids if pk in shown],
        number,
        total=before + min(len(ids), COUNT_AHEAD),
        is_counted=len(ids) <= COUNT_AHEAD,
    )


def policy_means(episodes: QuerySet[Episode]) -> list[PolicyMean]:
    """The mean over each policy's finished seats, the most played first. Claims stand apart."""
    rows = (
        LibraryEntry.objects.filter(episode__in=episodes.values("id"), score__isnull=False)
        .exclude(policy=WHOLE_TABLE)
        .annotate(claimed=Q(episode__source=Source.IMPORTED))
        .values_list("episode__game", "policy", "claimed")
        .annotate(played=Count("*"), mean=Sum(F("score") * F("seats")) / Sum("seats"))
        .order_by("-played", "policy")
    )
    return [PolicyMean(GAMES[game], *rest) for game, *rest in rows]


def episode_outcome(episode: Episode) -> str:
    """Its key in `OUTCOMES`."""
    if episode.status != Status.FINISHED:
        return "live" if episode.is_live else "failed"
    return "cut-short" if episode.cause else "complete"


def _given(**lookups: object) -> Q:
    return Q(**{lookup: value for lookup, value in lookups.items() if value not in (None, "")})


def _holding(words: list[str]) -> RawSQL | list[int]:
    """The ids of episodes with all these words. No word holds a quote, so none is an operator."""
    if not words:
        return []
    if connection.vendor == "sqlite":
        query = " ".join(f'"{word}"' for word in words) + "*"
        return RawSQL("SELECT rowid FROM replays_search WHERE replays_search MATCH %s", [query])
    query = " & ".join(f"'{word}'" for word in words) + ":*"
    return RawSQL("SELECT episode_id FROM replays_searchtext WHERE lexemes @@ %s::tsquery", [query])
