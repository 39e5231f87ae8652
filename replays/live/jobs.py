"""Gives each unfinished episode of a cluster one Procrastinate job.

A job is never retried. It is deleted when it ends or stalls, and its episode then gets a new one,
so a worker that thaws can't finish a job that has become another's.
"""

from collections.abc import Collection

from django.db import OperationalError, connection, transaction
from django.db.models import BigIntegerField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob
from procrastinate.exceptions import ConnectorException
from procrastinate.types import JSONDict

from replays.models.episodes import Episode
from replays.postgresql import LOOP_THREADS

TASK = "play_episode"
REPLACING_LOCK = 0xBABE2
END_STUCK_TRANSACTIONS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name = %s
        AND xact_start IS NOT NULL AND wait_event_type = 'Client'
        AND state_change < now() - make_interval(secs => %s)
"""


def jobs_defer(episode_ids: Collection[int]) -> None:
    """In the caller's transaction."""
    arguments: list[JSONDict] = [{"episode_id": episode_id} for episode_id in episode_ids]
    try:
        app.configure_task(TASK).batch_defer(*arguments)
    except ConnectorException as error:
        raise OperationalError(str(error.__cause__)) from error


@transaction.atomic
def jobs_replace_missing() -> None:
    """Defer a job for each episode that has none, unless a command is playing it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [REPLACING_LOCK])
        if not cursor.fetchone()[0]:
            return
    jobs = ProcrastinateJob.objects.filter(task_name=TASK, status__in=("todo", "doing"))
    have_one = jobs.values_list(Cast(KT("args__episode_id"), BigIntegerField()))
    waiting = Episode.objects.unfinished().exclude(held_until__gt=timezone.now())
    if ids := list(waiting.exclude(id__in=have_one).order_by("id").values_list("id", flat=True)):
        jobs_defer(ids)


def jobs_held_by(worker_id: int) -> set[int]:
    jobs = ProcrastinateJob.objects.filter(worker_id=worker_id, status="doing")
    return set(jobs.values_list("id", flat=True))


def transactions_end_stuck(seconds: float) -> None:
    """Free the locks of a runner that froze in a transaction.

    PostgreSQL's own idle_in_transaction_session_timeout misses one that froze in `executemany`.
    """
    with connection.cursor() as cursor:
        cursor.execute(END_STUCK_TRANSACTIONS, [LOOP_THREADS, seconds])
