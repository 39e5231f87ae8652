"""The one place that decides what an event tells a seat."""

from collections.abc import Sequence

from engine.events import Event
from engine.garble.events import NO_TICKET, TICKET_TURNS, Confirm, Deal, Say, Void
from engine.garble.view import Heard, PastTurn, Seen
from engine.garble.world import World

_MOVES = (Say, Confirm, Void)


class Witness:
    """One seat's memory. Hearing is most of an episode's work, so it is derived when asked for."""

    def __init__(self, world: World, seat: int) -> None:
        self.world = world
        self.seat = seat
        self.history: tuple[PastTurn, ...] = ()
        self._offers: list[list[Heard]] = []  # by turn

    def perceive(self, event: Event) -> Seen | None:
        if isinstance(event, Say) and event.seat != self.seat:
            return self._hear(event) if event.text and event.reaches(self.seat) else None
        if isinstance(event, Deal):
            return event
        return event if isinstance(event, _MOVES) and event.seat == self.seat else None

    def perceive_all(self, events: Sequence[Event]) -> tuple[Seen, ...]:
        return tuple(filter(None, map(self.perceive, events)))

    def catch_up(self, finished_turns: Sequence[Sequence[Event]]) -> None:
        world = self.world
        for turn in range(len(self.history), len(finished_turns)):
            seen = self.perceive_all(finished_turns[turn])
            past = PastTurn(turn, world.weather[turn].interference, world.prices[turn], seen)
            self.history += (past,)
            self._offers.append([s for s in seen if isinstance(s, Heard) and s.has_ticket])

    def unexpired_offers(self) -> list[Heard]:
        return [heard for offers in self._offers[-TICKET_TURNS:] for heard in offers]

    def _hear(self, say: Say) -> Heard | None:
        delivery = self.world.delivery(say, self.seat)
        if not delivery.arrived and say.ticket == NO_TICKET:
            return None
        return Heard(
            say.turn, say.seat, say.private, say.ticket, delivery.arrived, delivery.reading
        )
