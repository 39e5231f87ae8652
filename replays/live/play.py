"""Playing an episode is one coroutine that can be run again after any crash."""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone

from engine.clock import Clock
from engine.match import Cause, Halt, Match, Player, Step
from engine.record import Record
from replays.db import DATABASE_DOWN, from_db, in_db
from replays.live.models_at_play import thinker_for
from replays.live.news import announce
from replays.live.uptime import Uptime
from replays.models.episodes import Episode
from replays.selectors.episodes import episode_record
from replays.services.episodes import Superseded, episode_begin, episode_hand_over, steps_append

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
HOLD_SECONDS = 15


def hold_deadline() -> datetime:
    """For `Episode.held_until`. If the command that holds an episode dies, a runner takes over."""
    return timezone.now() + timedelta(seconds=HOLD_SECONDS)


class Referee:
    """Plays episodes in this process, and stops those whose owners ask."""

    def __init__(self, *, holds: bool = False) -> None:
        self.holds = holds
        self.matches: dict[int, Match] = {}
        self._uptime = Uptime()
        self._watcher: asyncio.Task[None] | None = None

    async def play(self, episode_id: int, on_steps: Callable[[Match], None] | None = None) -> None:
        """Play on from the log until the episode has ended, has failed, or is another's."""
        failure = "its runner stopped each time that it played"
        while True:
            begun = asyncio.create_task(
                in_db(episode_begin, episode_id=episode_id, failure=failure)
            )
            try:
                if episode := await asyncio.shield(begun):
                    await self._play_on(episode, on_steps)
                return
            except asyncio.CancelledError:
                with suppress(*DATABASE_DOWN):
                    if await begun:
                        await in_db(episode_hand_over, episode_id=episode_id)
                raise
            except Superseded:
                return
            except DATABASE_DOWN as error:
                logger.warning("Episode %d waits for the database: %r", episode_id, error)
            except Exception as error:
                logger.exception("Episode %d crashed", episode_id)
                failure = f"it kept crashing with {type(error).__name__}"
            finally:
                self.matches.pop(episode_id, None)
            await asyncio.sleep(WATCH_SECONDS)

    async def _play_on(self, episode: Episode, on_steps: Callable[[Match], None] | None) -> None:
        logged = await from_db(episode_record, episode)
        table, fallbacks = logged.table(), dict(logged.fallbacks)
        record = Record(logged.game, logged.config, logged.policy_names, table.events, fallbacks)
        clock = Clock(episode.clock_limit, episode.clock_used, self._uptime)
        players: list[Player] = [
            seat.bot or thinker_for(episode, seat, clock) for seat in episode.seats.all()
        ]
        match = self.matches[episode.id] = Match(record.game, table, players, clock, episode.salt)
        if episode.cause:
            match.stop(Halt(Cause(episode.cause), episode.cause_text))
        if episode.stop_requested:
            self.stop(episode.id)
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())

        async def commit(steps: list[Step]) -> None:
            numbered = enumerate(steps, len(table.events) - len(steps))
            fallbacks.update((index, step.fallback) for index, step in numbered if step.fallback)
            append = partial(steps_append, episode=episode, record=record, steps=steps)
            await _patiently(partial(append, clock_used=clock.used, halt=match.halt))
            await announce(episode.slug)
            if on_steps:
                on_steps(match)

        await match.run(
            commit,
            pace=episode.pace,
            on_thinking=lambda seats: announce(episode.slug, thinking=seats),
        )

    def stop(self, episode_id: int) -> None:
        if match := self.matches.get(episode_id):
            match.stop(Halt(Cause.STOPPED, "its owner stopped the match"))

    async def _watch(self) -> None:
        while self.matches:
            await asyncio.sleep(WATCH_SECONDS)
            playing = set(self.matches)
            try:
                wanted = await (in_db if self.holds else from_db)(self._still_wanted, playing)
            except DATABASE_DOWN:
                continue
            for episode_id in playing - wanted:
                self.stop(episode_id)

    def _still_wanted(self, episode_ids: Collection[int]) -> set[int]:
        episodes = Episode.objects.unfinished().filter(id__in=episode_ids)
        if self.holds:
            episodes.update(held_until=hold_deadline())
        return set(episodes.filter(stop_requested=False).values_list("id", flat=True))


async def _patiently(append: Callable[[], None]) -> None:
    """Wait out the database's absence, since starting again would drop the calls that are out."""
    outage = None
    while True:
        try:
            return await in_db(append)
        except Superseded as error:
            # The try that failed may have been committed all the same; the log will tell.
            raise outage or error from None
        except DATABASE_DOWN as error:
            outage = error
            logger.warning("Matches wait for the database: %r", error)
        await asyncio.sleep(WATCH_SECONDS)
