"""Tells a runner that an episode waits. Runners also look for themselves; this saves a wait."""

from collections.abc import Callable

from django.conf import settings
from django.db import transaction

from replays.models.episodes import Episode

# Thread-safe calls that wake the runners in this process.
runner_alarms: list[Callable[[], object]] = []


def episode_enqueue(episode: Episode) -> None:
    if settings.CLUSTER:
        from replays.live.jobs import jobs_defer  # it needs the cluster extra

        jobs_defer([episode.id])
    for alarm in runner_alarms:
        transaction.on_commit(alarm)
