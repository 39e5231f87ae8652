from dataclasses import dataclass
from enum import StrEnum

from engine.events import Ending, Event, MoveEvent, Opening, Reason, Start
from engine.garble.words import Side, Terms, Trade, goods

SEATS = 5
RADIO = -1
NO_TICKET = -1
TICKET_TURNS = 2  # a ticket can be confirmed in this many turns after its own


class VoidReason(StrEnum):
    NO_TICKET = "no-ticket"
    EXPIRED = "expired"
    ALREADY_SETTLED = "already-settled"
    OWN_TICKET = "own-ticket"
    NOT_ADDRESSED = "not-addressed"
    SIDE = "side"
    INADMISSIBLE = "inadmissible"
    UNCOVERED = "uncovered"

    @property
    def words(self) -> str:
        """A clause that follows 'void, because'. It gives away nothing that the code doesn't."""
        return _VOID_WORDS[self]


_VOID_WORDS = {
    VoidReason.NO_TICKET: "no such ticket was open when the turn began",
    VoidReason.EXPIRED: "the ticket had expired",
    VoidReason.ALREADY_SETTLED: "a deal had already been made on the ticket",
    VoidReason.OWN_TICKET: "a seat can't confirm its own offer",
    VoidReason.NOT_ADDRESSED: "the offer went to another seat on a private line",
    VoidReason.SIDE: "the confirm mixed up SELL and BUY",
    VoidReason.INADMISSIBLE: "the terms were not an allowed reading of what was said",
    VoidReason.UNCOVERED: "not one unit could be delivered and paid for",
}


@dataclass(frozen=True, slots=True)
class Turn(Opening):
    kind = "turn"
    turn: int
    interference: float
    burst: bool
    prices: tuple[int, ...]
    portfolios: tuple[int, ...]
    airtime: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Say(MoveEvent):
    kind = "say"
    turn: int
    seat: int
    channel: int
    text: str
    cost: int
    airtime_left: int
    silent: bool
    clipped: bool
    ticket: int
    scripted: bool
    terms: Terms | None = None
    notes: str | None = None  # the seat's notes after the move

    @property
    def private(self) -> bool:
        return self.channel != RADIO

    @property
    def listeners(self) -> list[int]:
        if self.private:
            return [self.channel]
        return [*range(self.seat), *range(self.seat + 1, SEATS)]

    def reaches(self, seat: int) -> bool:
        return seat in self.listeners

    def written(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.text, self.notes)))


@dataclass(frozen=True, slots=True)
class Confirm(Trade, MoveEvent):
    kind = "confirm"
    turn: int
    seat: int
    ticket: int
    side: Side
    qty: int
    commodity: int
    price: int
    scripted: bool


@dataclass(frozen=True, slots=True)
class Deal(Event):
    kind = "deal"
    turn: int
    ticket: int
    seller: int
    buyer: int
    commodity: int
    qty: int  # as asserted; `fill` is what changed hands
    fill: int
    price: int
    said_qty: int
    said_commodity: int
    said_price: int
    partial: bool
    misheard: bool
    cash: int

    @property
    def settled_goods(self) -> str:
        return goods(self.fill, self.commodity, self.price)

    @property
    def said_goods(self) -> str:
        return goods(self.said_qty, self.said_commodity, self.said_price)


@dataclass(frozen=True, slots=True)
class Void(Event):
    kind = "void"
    turn: int
    seat: int
    ticket: int
    reason: VoidReason


@dataclass(frozen=True, slots=True)
class End(Ending):
    turn: int
    text: Reason
    prices: tuple[int, ...]
    portfolios: tuple[int, ...]
    scores: tuple[float, ...]


EVENT_TYPES = (Say, Confirm, Deal, Void, Turn, Start, End)
