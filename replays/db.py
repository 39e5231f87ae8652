"""Reaches the database from the event loop, on threads that keep their connections.

Channels' own helper reconnects for each call, which costs more than most of our queries.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from engine.errors import BadInput

P = ParamSpec("P")
T = TypeVar("T")

# SQLite has one writer at a time, and a queue is quicker than its busy waiting.
_writers = ThreadPoolExecutor(1 if connection.vendor == "sqlite" else 4, "db-write")
_readers = ThreadPoolExecutor(4, "db-read")


async def in_db(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run short work that writes."""
    return await _run(_writers, lambda: work(*args, **kwargs))


async def from_db(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run work that only reads, or draws what it read. It never waits behind a write."""
    return await _run(_readers, lambda: work(*args, **kwargs))


async def _run(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    def reconnecting_after_failure() -> T:
        try:
            return work()
        except Error:
            connection.close()
            raise

    return await asyncio.get_running_loop().run_in_executor(threads, reconnecting_after_failure)


def database_prepare() -> None:
    """Create or migrate a SQLite database. On PostgreSQL, only check that it is migrated."""
    home: Path = settings.HOME
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(home / "migrate.lock").acquire()
    except OSError as error:
        raise BadInput(
            f"can't write to the data folder {home} ({error.strerror}); set BABELSITE_HOME"
        ) from None
    with lock:
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor != "sqlite":
            raise BadInput("the database is not up to date; run `babelsite migrate`")
        Path(connection.settings_dict["NAME"]).chmod(0o600)  # it holds prompts and sessions
        call_command("migrate", verbosity=0, skip_checks=True)
