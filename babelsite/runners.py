"""Chooses what plays the matches in `serve` and `worker`."""

from collections.abc import Callable, Coroutine
from typing import Any

from django.conf import settings

from engine.errors import BadInput
from replays.live.runner import run_episodes

Job = Callable[[], Coroutine[Any, Any, None]]


def runner_for(*, no_runner: bool) -> Job | None:
    if no_runner:
        _cluster_check("--no-runner")
        return None
    return cluster_runner("serve") if settings.CLUSTER else run_episodes


def cluster_runner(needed_by: str) -> Job:
    _cluster_check(needed_by)
    from replays.live.worker import run_jobs  # it needs the cluster extra

    return run_jobs


def _cluster_check(needed_by: str) -> None:
    if not settings.CLUSTER:
        raise BadInput(f"{needed_by} needs PostgreSQL and Redis: set DATABASE_URL and REDIS_URL")
