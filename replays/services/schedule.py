"""Decides what a runner plays next."""

from collections.abc import Collection

from django.utils import timezone

from replays.models.episodes import Episode

MAX_MATCHES = 1000


def background_advance() -> None:
    """Queue the next few episodes of each comparison and league order.

    They are queued a few at a time, so a match that someone starts never waits behind them.
    Any number of runners may call this at once.
    """


def episodes_due(*, playing: Collection[int]) -> list[int]:
    """The oldest unfinished episodes that neither this runner nor a command is playing."""
    waiting = Episode.objects.unfinished().exclude(held_until__gt=timezone.now())
    ids = waiting.order_by("id").values_list("id", flat=True)[:MAX_MATCHES]
    return [episode_id for episode_id in ids if episode_id not in playing]
