"""Decides what a runner plays next."""

import random
from collections.abc import Collection

from django.utils import timezone

from replays.models.episodes import Episode
from replays.services.batches import batch_advance, batches_due
from replays.services.comparisons import ComparisonProgramme
from replays.services.league import LeagueProgramme

MAX_MATCHES = 1000
BATCHES_TO_A_CALL = 4


def background_advance() -> None:
    """Queue the next few episodes of each comparison and league order.

    They are queued a few at a time, so a match that someone starts never waits behind them.
    Any number of runners may call this at once.
    """
    kinds = ComparisonProgramme, LeagueProgramme
    due = [(kind, batch_id) for kind in kinds for batch_id in batches_due(kind.model)]
    # Chance shares the turns fairly, with nothing to remember and nothing for runners to agree on.
    for kind, batch_id in random.sample(due, min(len(due), BATCHES_TO_A_CALL)):
        batch_advance(kind, batch_id)


def episodes_due(*, playing: Collection[int]) -> list[int]:
    """The oldest unfinished episodes that neither this runner nor a command is playing."""
    waiting = Episode.objects.unfinished().exclude(held_until__gt=timezone.now())
    ids = waiting.order_by("id").values_list("id", flat=True)[:MAX_MATCHES]
    return [episode_id for episode_id in ids if episode_id not in playing]
