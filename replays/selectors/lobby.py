"""What the front page lists."""

from dataclasses import dataclass

from django.db.models import Case, When

from replays.models.episodes import Episode, Source, Status, Visibility

LIVE_CARDS = 6
RECENT = 8
IN_BULK = (Source.LEAGUE, Source.COMPARISON)


@dataclass(frozen=True)
class Lobby:
    live: list[Episode]  # people's matches first, and then the house's
    recent: list[Episode]
    house_games: set[str]  # those with a house match live, on a card or not


def lobby_now() -> Lobby:
    public = Episode.objects.filter(visibility=Visibility.PUBLIC).prefetch_related("seats")
    watchable = public.unfinished().exclude(source__in=IN_BULK, pace=0)
    house_last = Case(When(source=Source.HOUSE, then=1), default=0)
    recent = public.filter(status=Status.FINISHED).exclude(source__in=IN_BULK)
    house = Episode.objects.unfinished().filter(source=Source.HOUSE)
    return Lobby(
        list(watchable.order_by(house_last, "-id")[:LIVE_CARDS]),
        list(recent.order_by("-id")[:RECENT]),
        set(house.values_list("game", flat=True)),
    )
