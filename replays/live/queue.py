"""Tells a runner that an episode waits. The database is the queue; this only saves a wait."""

from collections.abc import Callable

from django.db import transaction

from replays.models.episodes import Episode

# Thread-safe calls that wake the runners in this process.
runner_alarms: list[Callable[[], object]] = []


def episode_enqueue(episode: Episode) -> None:
    for alarm in runner_alarms:
        transaction.on_commit(alarm)
