"""Seats a policy in a match, with the gateway and the bookkeeper that its event loop shares."""

import asyncio
from typing import NoReturn

from django.conf import settings

from engine.claude.gateway import Gateway
from engine.claude.seat import ClaudeSeat
from engine.clock import Clock
from engine.errors import BadInput
from engine.match import Cause, Halt, Thinker
from replays.live.ledger import Bookkeeper, SeatLedger
from replays.models.episodes import Episode, Seat
from replays.selectors.spending import brief_of, key_check

_offices: dict[asyncio.AbstractEventLoop, "Office"] = {}


class Office:
    """Stays open until its loop's tasks are cancelled, as `asyncio.run` does at its end."""

    def __init__(self) -> None:
        key, url = settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL
        self.gateway = Gateway(key, url or None, settings.MODEL_CALLS_AT_ONCE)
        self.bookkeeper = Bookkeeper()
        self._task = asyncio.create_task(self._run())
        self._task.add_done_callback(lambda task: _offices.pop(task.get_loop()))

    async def _run(self) -> None:
        try:
            await self.bookkeeper.run()
        finally:
            await self.gateway.close()


def thinker_for(episode: Episode, seat: Seat, clock: Clock) -> Thinker:
    """Called on the event loop, with `seat.version.policy` already loaded."""
    assert seat.version
    if not episode.owner_id:
        return _refusing("only a signed-in person's match may call a model")
    try:
        # Checked at the start too, but this runner's settings may differ.
        key_check()
        brief = brief_of(seat.version)
    except BadInput as error:
        return _refusing(str(error))
    loop = asyncio.get_running_loop()
    if loop not in _offices:
        _offices[loop] = Office()
    ledger = SeatLedger(_offices[loop].bookkeeper, episode, clock)
    return ClaudeSeat(episode.rules, seat.index, brief, clock, _offices[loop].gateway, ledger)


def _refusing(why: str) -> Thinker:
    async def refuse(view: object) -> NoReturn:
        raise Halt(Cause.REFUSED, why)

    return refuse
