import asyncio
import gc
import signal
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings

from babelsite.network import open_files_raise
from babelsite.runners import Job, cluster_runner
from replays.db import database_prepare
from replays.management.base import SiteCommand
from replays.services.site import site_join

OPEN_FILES = 20_000  # each model call that is out has a socket


class Command(SiteCommand):
    help = "Play the site's queued matches, with no web server. It needs PostgreSQL and Redis."
    needs_database = False  # a refusal leaves no SQLite file behind

    def handle(self, **options: Any) -> None:
        runner = cluster_runner("worker")
        database_prepare()
        open_files_raise(OPEN_FILES)
        if settings.ANTHROPIC_API_KEY:
            import_module("engine.claude.api")  # or the first match handed over would wait for it
        gc.set_threshold(50_000)  # at Python's 700, collecting takes a sixth of the time
        with site_join():
            asyncio.run(_until_stopped(runner))


async def _until_stopped(runner: Job) -> None:
    running = asyncio.create_task(runner())
    for ending in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(ending, running.cancel)
    print("The worker is running.", flush=True)
    with suppress(asyncio.CancelledError):
        await running
