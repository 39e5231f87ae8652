"""What a seat knows and does."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.garble.events import NO_TICKET, RADIO, TICKET_TURNS, Confirm, Deal, Say, Void
from engine.garble.words import Reading, Side, Trade, Words
from engine.garble.world import Contract

MAX_TEXT = 160
MAX_NOTES = 400
MAX_TICKET = 2**63 - 1  # what the hosted leagues' files can hold


class Heard(NamedTuple):
    """Another seat's text as it arrived, with no sign of what was lost or changed."""

    turn: int
    sender: int
    private: bool
    ticket: int
    words: Words
    reading: Reading | None

    @property
    def has_ticket(self) -> bool:
        return self.ticket != NO_TICKET

    @property
    def last_turn(self) -> int:
        """The last in which its ticket can be confirmed."""
        return self.turn + TICKET_TURNS


# A Say, Confirm or Void is the seat's own. Every Deal is public.
Seen = Heard | Say | Confirm | Deal | Void


class PastTurn(NamedTuple):
    turn: int
    interference: float
    prices: tuple[int, ...]
    seen: tuple[Seen, ...]


@dataclass(frozen=True, slots=True)
class GarbleView:
    seat: int
    aliases: tuple[str, ...]
    round: int  # the turn; -1 before the first, with turn 0's prices and its forecast noise
    rounds: int
    interference: float
    forecast: tuple[float, ...]
    prices: tuple[int, ...]
    contract: Contract
    cash: int
    units: tuple[int, ...]
    airtime: int
    notes: str
    history: tuple[PastTurn, ...]  # the turns before this one
    this_turn: tuple[Seen, ...]  # empty when the seat decides
    tickets: tuple[Heard, ...]  # those that it may confirm in this turn, by id

    @property
    def wanted(self) -> int:
        """How many more units would earn the premium."""
        return max(0, self.contract.quota - self.units[self.contract.demand])

    def tape(self) -> list[Deal]:
        turns = [*(past.seen for past in self.history), self.this_turn]
        return [seen for turn in turns for seen in turn if isinstance(seen, Deal)]

    def gain(self, bought: int, commodity: int, price: int) -> int:
        return self.contract.gain(self.units, self.prices, bought, commodity, price)


@dataclass(frozen=True, slots=True)
class Claim(Trade):
    """The terms that a seat asserts for a ticket."""

    ticket: int
    side: Side
    qty: int
    commodity: int
    price: int


@dataclass(frozen=True, slots=True)
class Decision:
    text: str = ""
    confirm: Claim | None = None
    notes: str = ""
    channel: int = RADIO
    already_clipped: bool = False  # a replay file holds the text as the airtime cut it
