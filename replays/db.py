"""Reaches the database from the event loop, on threads that keep their connections.

Channels' own helper reconnects for each call, which costs more than most of our queries.
"""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import Error, InterfaceError, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from engine.errors import BadInput
from replays.postgresql import LOOP_THREADS
from replays.services.site import site_recognise

P = ParamSpec("P")
T = TypeVar("T")

DATABASE_DOWN = (OperationalError, InterfaceError)

# SQLite has one writer at a time, and a queue is quicker than its busy waiting.
_writers = ThreadPoolExecutor(4 if settings.ON_POSTGRESQL else 1, f"{LOOP_THREADS}-write")
_readers = ThreadPoolExecutor(4, f"{LOOP_THREADS}-read")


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
    """Create or migrate a SQLite database. On PostgreSQL, check that it and this machine fit."""
    with data_folder_locked():
        if not is_migrated(connection):
            if settings.ON_POSTGRESQL:
                raise BadInput("the database is not up to date; run `babelsite migrate`")
            call_command(migrate.Command(), verbosity=0, skip_checks=True)
    if settings.ON_POSTGRESQL:
        site_recognise()


def is_migrated(database: BaseDatabaseWrapper) -> bool:
    executor = MigrationExecutor(database)
    latest = executor.loader.graph.leaf_nodes()
    if database.vendor == "sqlite":  # it has no jobs, even while a site is moved out of it
        latest = [(app, name) for app, name in latest if app != "procrastinate"]
    return not executor.migration_plan(latest)


@contextmanager
def data_folder_locked() -> Iterator[None]:
    """Makes the folder and the SQLite file, both private, since they hold prompts and sessions."""
    home: Path = settings.HOME
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(home / "migrate.lock").acquire()
    except OSError as error:
        raise BadInput(
            f"can't write to the data folder {home} ({error.strerror}); set BABELSITE_HOME"
        ) from None
    with lock:
        if not settings.ON_POSTGRESQL:
            Path(connection.settings_dict["NAME"]).touch(mode=0o600)
        yield
