"""The one place that decides what an event tells each seat."""

from collections.abc import Sequence

from engine.events import Event
from engine.garble.events import NO_TICKET, SEATS, TICKET_TURNS, Confirm, Deal, Say, Void
from engine.garble.view import Heard, PastTurn, Seen
from engine.garble.world import World


def tidings(world: World, event: Event) -> dict[int, Seen]:
    """By seat, what it learns from a move or its outcome."""
    if isinstance(event, Say):
        told: dict[int, Seen] = {event.seat: event}
        turn, sender, private, ticket = event.turn, event.seat, event.private, event.ticket
        for seat, delivery in world.deliveries(event).items():
            if delivery.arrived or ticket != NO_TICKET:
                told[seat] = Heard(
                    turn, sender, private, ticket, delivery.arrived, delivery.reading
                )
        return told
    if isinstance(event, Deal):
        return dict.fromkeys(range(SEATS), event)
    return {event.seat: event} if isinstance(event, (Confirm, Void)) else {}


class Memories:
    """What each seat saw of the finished turns.

    Hearing is most of an episode's work, so nothing is derived until a view is asked for.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.histories: list[tuple[PastTurn, ...]] = [()] * SEATS
        self.unexpired_offers: list[list[Heard]] = [[] for _ in range(SEATS)]

    def sift(self, events: Sequence[Event]) -> list[list[Seen]]:
        """By seat."""
        seen: list[list[Seen]] = [[] for _ in range(SEATS)]
        for event in events:
            for seat, tiding in tidings(self.world, event).items():
                seen[seat].append(tiding)
        return seen

    def catch_up(self, finished_turns: Sequence[Sequence[Event]]) -> None:
        for turn in range(len(self.histories[0]), len(finished_turns)):
            conditions = turn, self.world.weather[turn].interference, self.world.prices[turn]
            oldest = turn + 1 - TICKET_TURNS
            for seat, seen in enumerate(self.sift(finished_turns[turn])):
                self.histories[seat] += (PastTurn(*conditions, tuple(seen)),)
                offers = [heard for heard in self.unexpired_offers[seat] if heard.turn >= oldest]
                offers += [s for s in seen if type(s) is Heard and s.ticket != NO_TICKET]
                self.unexpired_offers[seat] = offers
