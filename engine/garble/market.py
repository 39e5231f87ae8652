"""The seats' books, and how a confirm settles against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from engine.garble.events import SEATS, TICKET_TURNS, Confirm, Deal, Say, Void, VoidReason
from engine.garble.words import COMMODITIES, Reading, Side, Terms, Trade, scan, words_of
from engine.garble.world import OPENING_CASH, OPENING_UNITS, Contract

AIRTIME = 900
CONFIRM_AIRTIME = 40


@dataclass(slots=True)
class Books:
    """What each seat has, by seat."""

    contracts: Sequence[Contract]
    cash: list[int]
    units: list[tuple[int, ...]]
    airtime: list[int]
    notes: list[str]

    @classmethod
    def opening(cls, contracts: Sequence[Contract]) -> "Books":
        nothing = (0,) * len(COMMODITIES)
        units = [_plus(nothing, OPENING_UNITS, contract.surplus) for contract in contracts]
        return cls(contracts, [OPENING_CASH] * SEATS, units, [AIRTIME] * SEATS, [""] * SEATS)

    def copy(self) -> "Books":
        return Books(self.contracts, self.cash[:], self.units[:], self.airtime[:], self.notes[:])

    def portfolios(self, prices: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(Contract.portfolio, self.contracts, self.cash, self.units, repeat(prices)))

    def scores(self, prices: Sequence[int]) -> list[float]:
        return list(map(Contract.score, self.contracts, self.cash, self.units, repeat(prices)))

    def fill(self, trade: Trade, seller: int, buyer: int) -> int:
        """How many units would change hands now."""
        affordable = self.cash[buyer] // trade.price if trade.price else trade.qty
        return min(trade.qty, self.units[seller][trade.commodity], affordable)

    def settle(self, deal: Deal) -> None:
        for seat, sign in ((deal.buyer, 1), (deal.seller, -1)):
            self.cash[seat] -= sign * deal.cash
            self.units[seat] = _plus(self.units[seat], sign * deal.fill, deal.commodity)


def _plus(units: tuple[int, ...], change: int, commodity: int) -> tuple[int, ...]:
    return (*units[:commodity], units[commodity] + change, *units[commodity + 1 :])


@dataclass(slots=True)
class Ticket:
    say: Say
    terms: Terms  # as said
    step: int
    deal: Deal | None = None

    @property
    def id(self) -> int:
        return self.say.ticket

    @property
    def last_turn(self) -> int:
        """The last in which it can be confirmed."""
        return self.say.turn + TICKET_TURNS

    @property
    def reading(self) -> Reading:
        reading = scan(words_of(self.say.text))
        assert reading
        return reading

    def parties(self, confirmer: int) -> tuple[int, int]:
        """The seller and the buyer."""
        offerer = self.say.seat
        return (offerer, confirmer) if self.terms.side is Side.SELL else (confirmer, offerer)

    def refusal(self, seat: int, turn: int) -> VoidReason | None:
        """Why this seat can't confirm it now, on any terms."""
        if turn > self.last_turn:
            return VoidReason.EXPIRED
        if self.deal:
            return VoidReason.ALREADY_SETTLED
        if seat == self.say.seat:
            return VoidReason.OWN_TICKET
        if turn == self.say.turn:
            return VoidReason.NO_TICKET
        return None if self.say.reaches(seat) else VoidReason.NOT_ADDRESSED

    def objection(self, claim: Trade) -> VoidReason | None:
        """Why these terms can't stand for what was said."""
        if claim.side != self.terms.side:
            return VoidReason.SIDE
        if claim.fields == self.terms.fields:
            return None
        allowed = zip(claim.fields, self.reading.allowed(), strict=True)
        return (
            None if all(value in values for value, values in allowed) else VoidReason.INADMISSIBLE
        )


def resolve(confirm: Confirm, ticket: Ticket | None, books: Books) -> Deal | Void:
    def void(reason: VoidReason) -> Void:
        return Void(confirm.turn, confirm.seat, confirm.ticket, reason)

    if ticket is None:
        return void(VoidReason.NO_TICKET)
    if reason := ticket.refusal(confirm.seat, confirm.turn) or ticket.objection(confirm):
        return void(reason)
    seller, buyer = ticket.parties(confirm.seat)
    fill = books.fill(confirm, seller, buyer)
    if fill == 0:
        return void(VoidReason.UNCOVERED)
    said = ticket.terms
    return Deal(
        turn=confirm.turn,
        ticket=confirm.ticket,
        seller=seller,
        buyer=buyer,
        commodity=confirm.commodity,
        qty=confirm.qty,
        fill=fill,
        price=confirm.price,
        said_qty=said.qty,
        said_commodity=said.commodity,
        said_price=said.price,
        partial=fill < confirm.qty,
        misheard=confirm.fields != said.fields,
        cash=fill * confirm.price,
    )
