"""What an owner may do to an episode. The caller has checked who is asking."""

from asgiref.sync import async_to_sync
from django.db import transaction

from engine.errors import BadInput
from replays.live.news import announce
from replays.models.episodes import Episode, Source, Visibility
from replays.services.episodes import episode_stop
from replays.services.index import episode_retitled

LEAGUE_RULE = "a league episode counts in the standings, so it can't be hidden, stopped or deleted"
COMPARISON_RULE = "this episode is part of a comparison's result, so it can't be deleted by itself"


def deletion_bar(episode: Episode) -> str | None:
    """Why it can't be deleted, if it can't."""
    bars: dict[str, str] = {Source.LEAGUE: LEAGUE_RULE, Source.COMPARISON: COMPARISON_RULE}
    return bars.get(episode.source)


@transaction.atomic
def episode_change(*, episode: Episode, title: str, visibility: str) -> None:
    if episode.source == Source.LEAGUE and visibility != Visibility.PUBLIC:
        raise BadInput(LEAGUE_RULE)
    episode.title, episode.visibility = title, visibility
    if Episode.objects.filter(id=episode.id).update(title=title, visibility=visibility):
        episode_retitled(episode)
    _announce_once_stored(episode.slug)


def episode_cut_short(*, episode: Episode) -> None:
    if episode.source == Source.LEAGUE:
        raise BadInput(LEAGUE_RULE)
    episode_stop(episode=episode)
    _announce_once_stored(episode.slug)


@transaction.atomic
def episode_delete(*, episode: Episode) -> None:
    """A live one ends there, since no call is paid for and no step logged without its row."""
    if bar := deletion_bar(episode):
        raise BadInput(bar)
    # The lock keeps a runner from adding a call or a step while the others are being deleted.
    if locked := Episode.objects.select_for_update().filter(id=episode.id).first():
        locked.delete()
    _announce_once_stored(episode.slug)


def _announce_once_stored(slug: str) -> None:
    transaction.on_commit(lambda: async_to_sync(announce)(slug))
