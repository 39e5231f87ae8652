"""Plays one episode: asks the seats, keeps the clock and the pace, and falls back."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from enum import StrEnum
from hashlib import blake2b
from typing import Any

from engine.clock import Clock
from engine.events import Event, MoveEvent, Reason
from engine.game import Game
from engine.table import AnyTable

# From a seat's view to a legal move. It raises NoMove or Halt when it has none.
Thinker = Callable[[Any], Coroutine[Any, Any, Any]]
Player = str | Thinker  # a string names a bot

CLOCK_RAN_OUT = "the episode's clock ran out"
# With no pace, answers that come this close together are recorded in one commit.
GATHER_SECONDS = 0.25
LONGEST_WAIT = 60


class Cause(StrEnum):
    """Why an episode was cut short. The replay format calls all of these `deadline`."""

    CLOCK = "clock"
    STOPPED = "stopped"
    BUDGET = "budget"
    DAILY_CAP = "daily-cap"
    REFUSED = "refused"


class NoMove(Exception):
    """The default bot makes this one move. Spectators see the message, so it quotes no reply."""


class Halt(Exception):
    """The episode must end with this round. Spectators see the message."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Step:
    event: Event
    fallback: str | None = None


class Bots:
    """Makes bots' moves at one table. `salt` varies their luck between tries of one position."""

    def __init__(self, game: Game, table: AnyTable, names: Sequence[str], salt: int = 0) -> None:
        self.table = table
        self.deciders = [game.bots[name].sit(table, seat) for seat, name in enumerate(names)]
        self.key = b"%d %d " % (table.config.seed, salt)

    def move(self, seat: int) -> None:
        table = self.table
        digest = blake2b(self.key + b"%d %d" % (table.round, seat), digest_size=6).digest()
        move = self.deciders[seat](table.decision_view(seat), int.from_bytes(digest))
        table.submit(seat, move, scripted=True)


def play_bots(game: Game, table: AnyTable, names: Sequence[str], salt: int = 0) -> AnyTable:
    """Play on to the end with a bot in every seat, as `Match` would, with no event loop."""
    bots = Bots(game, table, names, salt)
    while not table.reason:
        if not table.advance():
            for seat in table.due():
                bots.move(seat)
    return table


class Match:
    """Plays on from wherever `table` stands, with every seat that is due thinking at once."""

    def __init__(
        self, game: Game, table: AnyTable, players: Sequence[Player], clock: Clock, salt: int = 0
    ) -> None:
        self.game = game
        self.table = table
        self.players = players
        self.clock = clock
        self.halt: Halt | None = None
        names = [player if isinstance(player, str) else game.default_bot for player in players]
        self._bots = Bots(game, table, names, salt)
        self._stand_ins = Bots(game, table, [game.default_bot] * game.seats, salt)
        self._thinking: dict[int, asyncio.Task[Any]] = {}
        self._fallbacks: dict[tuple[int, int], str] = {}
        self._woken = asyncio.Event()

    def stop(self, halt: Halt) -> None:
        """End with this round, without waiting for the calls that are out."""
        self._interrupt(halt)
        self._woken.set()

    async def run(
        self,
        record: Callable[[list[Step]], Awaitable[None]],
        *,
        pace: float = 0.0,
        on_thinking: Callable[[list[int]], Awaitable[None]] | None = None,
    ) -> None:
        """Hand each new step to `record`: one by one at `pace`, or else in few large lots."""
        unrecorded: list[Step] = []
        announced: list[int] = []
        next_step_at = time.monotonic() + pace if self.table.events else 0.0
        # The first lot is recorded at once, since that is how a second copy of a match is stopped.
        report_at, gather = math.inf, 0.0
        try:
            while not self.table.reason:
                self._woken.clear()
                self._check_clock()
                self._gather_moves()
                now = time.monotonic()
                step = self._advance() if self.halt or now >= next_step_at else None
                if step:
                    unrecorded.append(step)
                thinking = sorted(self._thinking)
                if unrecorded or thinking != announced:
                    report_at = min(report_at, now + gather)
                is_urgent = step and (pace or self.table.reason)
                is_overdue = not step and now >= report_at
                if is_urgent or is_overdue:
                    if unrecorded:
                        await record(unrecorded)
                        next_step_at, gather = time.monotonic() + pace, GATHER_SECONDS
                    if on_thinking and thinking != announced:
                        await on_thinking(thinking)
                    unrecorded, announced, report_at = [], thinking, math.inf
                elif not step:
                    await self._wait(next_step_at - now, report_at - now, self.clock.remaining)
        finally:
            for task in self._thinking.values():
                task.cancel()
            await asyncio.gather(*self._thinking.values(), return_exceptions=True)

    def _wind_down(self, halt: Halt) -> None:
        self.halt = self.halt or halt
        self.table.out_of_time = True

    def _interrupt(self, halt: Halt) -> None:
        self._wind_down(halt)
        for task in self._thinking.values():
            if not task.cancelling():  # a second cancel would cut its clean-up short
                task.cancel()

    def _check_clock(self) -> None:
        if self.clock.remaining <= 0 and (
            self.game.clock_interrupts or self.table.between_rounds()
        ):
            self._interrupt(Halt(Cause.CLOCK, CLOCK_RAN_OUT))

    def _gather_moves(self) -> None:
        for seat, task in list(self._thinking.items()):
            if task.done():
                del self._thinking[seat]
                self._take_answer(seat, task)
        while due := [seat for seat in self.table.due() if seat not in self._thinking]:
            self._ask(due[0])

    def _ask(self, seat: int) -> None:
        player = self.players[seat]
        if self.halt and (self.halt.cause is Cause.CLOCK or not isinstance(player, str)):
            self._fall_back(seat, self.halt)
        elif isinstance(player, str):
            self._bots.move(seat)
        else:
            task = asyncio.create_task(player(self.table.decision_view(seat)))
            task.add_done_callback(lambda _: self._woken.set())
            self._thinking[seat] = task

    def _take_answer(self, seat: int, task: asyncio.Task[Any]) -> None:
        if task.cancelled():
            return  # it was interrupted, so the seat falls back when it is asked again
        try:
            self.table.submit(seat, task.result(), scripted=False)
        except NoMove as failure:
            self._fall_back(seat, failure)
        except Halt as halt:
            self._wind_down(halt)
            self._fall_back(seat, halt)

    def _fall_back(self, seat: int, why: Exception) -> None:
        if self.players[seat] != self.game.default_bot:
            self._fallbacks[self.table.round, seat] = str(why)
        self._stand_ins.move(seat)

    def _advance(self) -> Step | None:
        event = self.table.advance()
        if isinstance(event, MoveEvent):
            return Step(event, self._fallbacks.get((self.table.round, event.seat)))
        if self.table.reason is Reason.COMPLETE and self.halt and self.halt.cause is Cause.CLOCK:
            self.halt = None  # the rules count an episode that played every round as complete
        return Step(event) if event else None

    async def _wait(self, *limits: float) -> None:
        """Until a seat answers, the match is stopped, or the nearest limit still ahead passes."""
        seconds = min(limit for limit in (*limits, LONGEST_WAIT) if limit > 0)
        alarm = asyncio.get_running_loop().call_later(seconds, self._woken.set)
        try:
            await self._woken.wait()
        finally:
            alarm.cancel()
