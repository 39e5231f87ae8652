"""Plays a stored comparison or a league order in a command's own process."""

import asyncio
import signal
from threading import Event
from typing import Any

from engine.errors import BadInput
from replays.db import in_db
from replays.live.play import WATCH_SECONDS, Referee, hold_deadline
from replays.management.terminal import progress_bar
from replays.models.batches import State
from replays.selectors.comparisons import batch_progress
from replays.services.batches import (
    AnyBatch,
    Programme,
    batch_advance,
    batch_episodes_live,
    batch_stop,
)

INTERRUPTED = "its command was interrupted"


def batch_play(kind: type[Programme[Any]], batch: AnyBatch) -> None:
    """Ctrl-C and the daily cap both stop it, so that no site goes on paying for it unasked."""
    interrupted = Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: interrupted.set())
    asyncio.run(_play(kind, batch, interrupted))


def batch_exit(batch: AnyBatch) -> None:
    """After the results: fail, unless it was played to its end."""
    if batch.message == INTERRUPTED:
        raise KeyboardInterrupt
    if batch.state != State.DONE:
        raise BadInput(f"stopped early: {batch.message or 'it was stopped on the site'}")


async def _play(kind: type[Programme[Any]], batch: AnyBatch, interrupted: Event) -> None:
    def advance() -> tuple[list[int], int, int]:
        if interrupted.is_set():
            batch_stop(batch=batch, message=INTERRUPTED)
        batch_advance(kind, batch.id, held_until=hold_deadline())
        batch.refresh_from_db()
        if batch.state == State.PAUSED:
            batch_stop(batch=batch, message=batch.message)
            batch.refresh_from_db()
        live = batch_episodes_live(batch).values_list("id", flat=True)
        return list(live), batch_progress(batch), batch.episodes

    referee = Referee(holds=True)
    playing: dict[int, asyncio.Task[None]] = {}
    with progress_bar() as progress:
        bar = progress.add_task("Episodes")
        while batch.is_active:
            playing = {episode_id: task for episode_id, task in playing.items() if not task.done()}
            live, done, total = await in_db(advance)
            progress.update(bar, completed=done, total=total)
            for episode_id in live - playing.keys():
                playing[episode_id] = asyncio.create_task(referee.play(episode_id))
            if playing:
                await asyncio.wait(
                    playing.values(), timeout=WATCH_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
            elif batch.is_active:  # others' calls hold the money that it needs
                await asyncio.sleep(WATCH_SECONDS)
        await asyncio.gather(*playing.values())
