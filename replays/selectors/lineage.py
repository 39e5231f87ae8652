"""How a branch stands to the episode that it came from."""

from dataclasses import dataclass

from django.db.models import QuerySet

from replays.models.episodes import Episode, Source, Visibility, Visitor
from replays.selectors.episodes import episode_record

WIDTH, HEIGHT = 200, 80


@dataclass(frozen=True)
class ScoreLines:
    """One seat's score by round in both episodes, as SVG points on scales that all seats share."""

    seat: int
    alias: str
    policy: str
    parent_points: str
    branch_points: str
    parent_score: float
    branch_score: float
    fork_x: float


def parent_visible(episode: Episode, visitor: Visitor) -> Episode | None:
    """A public branch never gives away an unlisted parent's link."""
    if not episode.parent_id:
        return None
    with_link = episode.visibility != Visibility.PUBLIC
    parents = Episode.objects.visible_to(visitor, with_link=with_link)
    return parents.filter(id=episode.parent_id).prefetch_related("seats").first()


def branches_listed(episode: Episode, visitor: Visitor) -> QuerySet[Episode]:
    branches = Episode.objects.visible_to(visitor, with_link=False)
    newest = branches.filter(parent=episode, source=Source.BRANCH).order_by("-id")
    return newest.prefetch_related("seats")[:50]


def score_lines(branch: Episode, parent: Episode) -> list[ScoreLines]:
    theirs, ours = (episode_record(episode).scores_by_round() for episode in (parent, branch))
    every_score = [score for scores in theirs + ours for score in scores]
    low, span = min(every_score), max(every_score) - min(every_score) or 1
    step = WIDTH / (branch.rounds - 1)

    def points(by_round: list[list[float]], seat: int) -> str:
        return " ".join(
            f"{index * step:.1f},{HEIGHT * (1 - (scores[seat] - low) / span):.1f}"
            for index, scores in enumerate(by_round)
        )

    fork_x = round(max((branch.branch_round or 0) - 1, 0) * step, 1)
    aliases = branch.aliases
    return [
        ScoreLines(
            seat,
            aliases[seat],
            policy,
            points(theirs, seat),
            points(ours, seat),
            theirs[-1][seat],
            ours[-1][seat],
            fork_x,
        )
        for seat, policy in enumerate(branch.policy_names)
    ]
