"""A cluster's runner: a Procrastinate worker, and the chores that every worker shares in."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from functools import partial

from procrastinate import App, JobContext
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Status
from procrastinate.worker import Worker

from replays.db import from_db, in_db
from replays.live.connector import PatientConnector
from replays.live.jobs import TASK, jobs_held_by, jobs_replace_missing, transactions_end_stuck
from replays.live.play import Referee
from replays.live.runner import POLL_SECONDS, keep_doing
from replays.services.schedule import MAX_MATCHES, background_advance

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0
STALLED_SECONDS = 5.0
# After this long without the database, other workers' silence proves nothing.
OUT_OF_TOUCH_SECONDS = 2.0


async def run_jobs() -> None:
    """Runs until it is cancelled, which hands each match over to go on from its log."""
    while True:
        try:
            await Shift().run()
        except ConnectorException as error:  # as when it was frozen for so long that it is unlisted
            logger.warning("The worker starts again: %r", error.__cause__)
        await asyncio.sleep(POLL_SECONDS)


class Shift:
    """One registration as a worker."""

    def __init__(self) -> None:
        self.connector = PatientConnector()
        self.app = App(connector=self.connector)
        self.app.task(name=TASK, pass_context=True)(self._play)
        self.worker = Worker(
            self.app,
            concurrency=MAX_MATCHES,
            delete_jobs="always",
            fetch_job_polling_interval=1,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            shutdown_graceful_timeout=0,
            install_signal_handlers=False,
        )
        self.referee = Referee()
        self.playing: dict[int, asyncio.Task[None]] = {}
        self._match_ended = asyncio.Event()
        self._unplayed: set[int] = set()
        self._in_touch_since = self._last_in_touch = -math.inf

    async def run(self) -> None:
        async with self.app.open_async():
            chores = [
                keep_doing(partial(in_db, background_advance), self._match_ended),
                keep_doing(self._mend_jobs),
                keep_doing(partial(from_db, transactions_end_stuck, STALLED_SECONDS)),
            ]
            working = self.worker.run()  # type: ignore[no-untyped-call]
            tasks = [asyncio.create_task(job) for job in (working, *chores)]
            try:
                await asyncio.shield(tasks[0])
            finally:
                self.connector.patient = False
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def _play(self, context: JobContext, episode_id: int) -> None:
        job_id, task = context.job.id, asyncio.current_task()
        assert job_id and task
        self.playing[job_id] = task
        try:
            await self.referee.play(episode_id)
        finally:
            del self.playing[job_id]
            self._match_ended.set()

    async def _mend_jobs(self) -> None:
        for job_id in await self._lost_here() | await self._stalled():
            await self.app.job_manager.finish_job_by_id_async(job_id, Status.FAILED, True)
        await in_db(jobs_replace_missing)

    async def _lost_here(self) -> set[int]:
        """Drop the matches taken from this worker, and find its jobs that never reached it."""
        if not self.worker.worker_id:
            return set()
        playing = set(self.playing)
        held = await from_db(jobs_held_by, self.worker.worker_id)
        for job_id in playing - held:
            with suppress(KeyError):
                if not self.playing[job_id].cancelling():
                    self.playing[job_id].cancel()
        before, self._unplayed = self._unplayed, held - playing - self.playing.keys()
        return before & self._unplayed

    async def _stalled(self) -> set[int]:
        """The jobs of workers that have left, or were silent while the database could hear them."""
        jobs = self.app.job_manager
        stalled = await jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS)
        now = time.monotonic()
        if now > self._last_in_touch + OUT_OF_TOUCH_SECONDS:
            self._in_touch_since = now
        self._last_in_touch = now
        fair = now > self._in_touch_since + STALLED_SECONDS
        return {job.id for job in stalled if job.id and (fair or not job.worker_id)}
