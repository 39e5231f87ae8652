"""One episode's spectators in this process. Each step is drawn once for each view of it."""

import asyncio
import logging
import time
from dataclasses import dataclass

from django.db import Error as DatabaseError

from engine.replay import compact_json
from replays.db import from_db
from replays.live.news import seats_thinking
from replays.live.outlets import Close, Frames, Outlet
from replays.live.reels import from_reel
from replays.models.episodes import Episode, Status
from replays.selectors.episodes import episode_log

logger = logging.getLogger(__name__)

NOT_FOUND = "no such episode, or it is private"


@dataclass(frozen=True)
class View:
    """Raw events, or HTML: a spectator's, or with a `lens`, what that seat knew."""

    html: bool = False
    lens: int | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Spectator:
    outlet: Outlet
    view: View
    first_step: int
    session_key: str | None


class Broadcast:
    """One view. Every spectator has been sent all of `frames` from their first step on."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.spectators: set[Spectator] = set()
        self.frames: list[str] = []
        self._notice: Frames = ()
        self._asides: dict[str, str] = {}
        self._ending: tuple[Close, str] | None = None

    def add(self, spectator: Spectator) -> None:
        self.spectators.add(spectator)
        so_far = self.frames[spectator.first_step :]
        if frames := (*self._notice, *so_far, *self._asides.values()):
            spectator.outlet.write(frames)
        if self._ending:
            spectator.outlet.close(*self._ending)

    async def catch_up(self, episode: Episode, watching: int) -> None:
        """Send what `episode` counts and no more: later steps may have been made private."""
        start = len(self.frames)
        steps = (await self._draw(episode, start))[: episode.steps - start]
        notice = self._notice_changed(episode)
        asides = self._asides_changed(episode, watching)
        self.frames += steps
        if fresh := (*notice, *steps, *asides):
            for spectator in list(self.spectators):
                if spectator.first_step <= start:
                    spectator.outlet.write(fresh)
                elif wanted := (*notice, *self.frames[spectator.first_step :], *asides):
                    spectator.outlet.write(wanted)
        if not episode.is_live:
            failed = episode.status == Status.FAILED
            self._ending = (Close.FAILED, "the match failed") if failed else (Close.ENDED, "")
            self.close(*self._ending)

    def close(self, code: Close, reason: str) -> None:
        for spectator in self.spectators:
            spectator.outlet.close(code, reason)

    async def _draw(self, episode: Episode, start: int) -> list[str]:
        if start >= episode.steps:
            return []
        if self.view.html:
            return await from_reel(episode, self.view.lens, lambda reel: reel.frames(start - 1))
        return await from_db(_raw_frames, episode, start)

    def _notice_changed(self, episode: Episode) -> Frames:
        before = self._notice
        self._notice = (compact_json({"notice": episode.notice}),) if episode.notice else ()
        return () if self._notice == before else self._notice

    def _asides_changed(self, episode: Episode, watching: int) -> list[str]:
        seats = seats_thinking(episode.slug) if episode.is_live else []
        thinking = [episode.aliases[seat] for seat in seats if self.view.lens in (None, seat)]
        changed = []
        for name, value in ("thinking", thinking), ("watching", watching):
            frame = compact_json({name: value})
            if (value or name in self._asides) and self._asides.get(name) != frame:
                self._asides[name] = frame
                changed.append(frame)
        return changed


def _raw_frames(episode: Episode, start: int) -> list[str]:
    log = enumerate(episode_log(episode, start=start), start)
    return [compact_json({"seq": seq, "event": event}) for seq, (event, _) in log]


class Gallery:
    """All the views of one episode. Set `episode` and `watching`, then `wake` it."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.watching = 0
        self.last_left = time.monotonic()
        self._broadcasts: dict[View, Broadcast] = {}
        self._woken = asyncio.Event()
        self.task = asyncio.create_task(self._run())

    @property
    def size(self) -> int:
        return sum(len(broadcast.spectators) for broadcast in self._broadcasts.values())

    @property
    def spectators(self) -> list[Spectator]:
        return [each for broadcast in self._broadcasts.values() for each in broadcast.spectators]

    def add(self, spectator: Spectator) -> None:
        broadcast = self._broadcasts.setdefault(spectator.view, Broadcast(spectator.view))
        if not broadcast.spectators:
            self.wake()
        broadcast.add(spectator)

    def remove(self, spectator: Spectator) -> None:
        self._broadcasts[spectator.view].spectators.remove(spectator)
        self.last_left = time.monotonic()

    def wake(self) -> None:
        self._woken.set()

    async def _run(self) -> None:
        while True:
            await self._woken.wait()
            self._woken.clear()
            for broadcast in list(self._broadcasts.values()):
                if broadcast.spectators:
                    await self._catch_up(broadcast)

    async def _catch_up(self, broadcast: Broadcast) -> None:
        try:
            await broadcast.catch_up(self.episode, self.watching)
        except DatabaseError as error:  # the next poll wakes it again
            logger.warning("Spectators of %s wait for the database: %r", self.episode, error)
        except Exception:
            logger.exception("Episode %s could not be drawn", self.episode)
            broadcast.close(Close.TRY_AGAIN, "the server could not draw this episode")
