"""Keeps a runner's model calls in the database."""

import asyncio
import time
from bisect import bisect_left
from dataclasses import replace

from django.db import Error
from django.utils import timezone

from engine.claude.calls import LOST, Answer, Call
from engine.claude.prices import Usage
from engine.clock import Clock
from replays.db import in_db
from replays.models.episodes import Episode
from replays.services.spending import Claim, Settlement, Signal, Verdict, calls_enter

POLL_SECONDS = 0.2
PATIENCE_SECONDS = 20
LARGEST_LOT = 200
NEVER_SENT = replace(LOST, usage=Usage())

Waiting = tuple[Claim | Settlement, asyncio.Future[Verdict]]


class Bookkeeper:
    """Enters in one transaction all that came while the last one ran, so a crowd costs less."""

    def __init__(self) -> None:
        self._waiting: list[Waiting] = []
        self._woken = asyncio.Event()
        self._closed = False

    async def enter(self, entry: Claim | Settlement) -> Answer | Signal:
        if self._closed:
            raise asyncio.CancelledError
        future: asyncio.Future[Verdict] = asyncio.get_running_loop().create_future()
        self._waiting.append((entry, future))
        self._woken.set()
        verdict = await future
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    async def run(self) -> None:
        """Runs until it is cancelled, and then leaves nobody waiting."""
        try:
            while await self._woken.wait():
                while self._waiting:
                    await self._enter_lot()
                self._woken.clear()
        finally:
            self._closed = True
            for _, future in self._waiting:
                future.cancel()

    async def _enter_lot(self) -> None:
        lot = self._waiting[:LARGEST_LOT]
        for (entry, future), verdict in await _judged(lot):
            if not future.cancelled():
                future.set_result(verdict)
            elif verdict is Signal.GO:  # left open, it would hold up the match's next copy
                unsent = Settlement(entry.episode, entry.call, NEVER_SENT, cost=0, clock_used=0)
                self._waiting.append((unsent, future))
        del self._waiting[: len(lot)]


async def _judged(lot: list[Waiting]) -> list[tuple[Waiting, Verdict]]:
    """Waits out a restart of the database, as the replies in hand have been paid for."""
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while True:
        # A reply is worth keeping even if nobody waits for it; a reservation is not.
        lot = [(e, f) for e, f in lot if isinstance(e, Settlement) or not f.cancelled()]
        try:
            return list(zip(lot, await in_db(calls_enter, [e for e, _ in lot]), strict=True))
        except Exception as error:
            if not isinstance(error, Error) or time.monotonic() > give_up_at:
                return [(waiting, error) for waiting in lot]
        # That may have been committed all the same, and a claim must not wait for itself.
        now = timezone.now()
        lot = [(replace(e, playing_since=now) if isinstance(e, Claim) else e, f) for e, f in lot]
        await asyncio.sleep(POLL_SECONDS)


class SeatLedger:
    """One seat's `Ledger`, in one copy of a match."""

    def __init__(self, bookkeeper: Bookkeeper, episode: Episode, clock: Clock) -> None:
        self.bookkeeper = bookkeeper
        self.episode = episode
        self.clock = clock
        self._playing_since = timezone.now()
        self._previous_request = ""  # if this copy stored it

    async def reserve(self, call: Call) -> Answer | None:
        shared = _shared_length(self._previous_request, call.request)
        claim = Claim(self.episode, call, shared, self._playing_since)
        while (verdict := await self.bookkeeper.enter(claim)) is Signal.WAIT:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        self._previous_request = call.request if verdict is Signal.GO else ""
        return verdict if isinstance(verdict, Answer) else None

    async def settle(self, call: Call, answer: Answer, cost: float) -> Answer:
        settlement = Settlement(self.episode, call, answer, cost, self.clock.used)
        standing = await self.bookkeeper.enter(settlement)
        assert isinstance(standing, Answer)
        return standing


def _shared_length(old: str, new: str) -> int:
    return bisect_left(range(len(old)), True, key=lambda last: not new.startswith(old[: last + 1]))
