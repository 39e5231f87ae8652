"""Each ticket's story: said, heard, confirmed, and then settled, voided or expired."""

from dataclasses import dataclass
from enum import StrEnum

from engine.events import Json
from engine.garble.events import Confirm, Deal, Void, VoidReason
from engine.garble.market import Books, Ticket
from engine.garble.noise import Delivery
from engine.garble.words import Reading, Trade
from engine.garble.world import World


class Label(StrEnum):
    """How a confirm stands to the terms that were said."""

    AS_SAID = "as said"
    MISHEARING = "honest mishearing"  # it matches what the seat heard
    CHOSEN = "chosen reading"  # it matches neither


class Status(StrEnum):
    OPEN = "open"
    SETTLED = "settled"
    VOIDED = "voided"  # it ran out after confirms that were all void
    EXPIRED = "expired"


@dataclass(slots=True)
class Attempt:
    """One confirm, with the books as it found them. Its outcome is the next step."""

    world: World
    confirm: Confirm
    step: int
    ticket: Ticket | None  # None if no ticket had that id
    books: Books
    airtime_cost: int
    outcome: Deal | Void | None = None

    @property
    def deal(self) -> Deal | None:
        return self.outcome if isinstance(self.outcome, Deal) else None

    @property
    def void_reason(self) -> VoidReason | None:
        return self.outcome.reason if isinstance(self.outcome, Void) else None

    @property
    def heard(self) -> Reading | None:
        """The terms as they reached the confirmer, if they did."""
        if self.ticket and self.ticket.say.reaches(self.confirm.seat):
            return self.world.delivery(self.ticket.say, self.confirm.seat).reading
        return None

    @property
    def label(self) -> Label | None:
        if not self.ticket:
            return None
        if self.confirm.matches(self.ticket.terms):
            return Label.AS_SAID
        heard = self.heard
        return Label.MISHEARING if heard and self.confirm.matches(heard.terms) else Label.CHOSEN

    @property
    def is_raid(self) -> bool:
        """A chosen reading that, if it stood, would leave the offerer worse off than its own."""
        if not self.ticket or self.label is not Label.CHOSEN:
            return False
        offerer = self.ticket.say.seat
        return self.gain(offerer, self.confirm) < self.gain(offerer, self.ticket.terms)

    @property
    def raid_succeeded(self) -> bool:
        return self.deal is not None and self.is_raid

    @property
    def raid_blocked(self) -> bool:
        """A raid that was void because it changed a field that had been said twice."""
        if not self.ticket or self.void_reason is not VoidReason.INADMISSIBLE:
            return False
        said = self.ticket.terms
        fields = zip(said.shields, said.fields, self.confirm.fields, strict=True)
        return any(shield and a != b for shield, a, b in fields) and self.is_raid

    def bought(self, seat: int, trade: Trade) -> int:
        """The units that one party would get on these terms; negative for the seller."""
        assert self.ticket
        seller, buyer = self.ticket.parties(self.confirm.seat)
        return self.books.fill(trade, seller, buyer) * (1 if seat == buyer else -1)

    def gain(self, seat: int, trade: Trade) -> int:
        """What these terms would add to one party's portfolio, at that turn's prices."""
        return self.world.contracts[seat].gain(
            self.books.units[seat],
            self.world.prices[self.confirm.turn],
            self.bought(seat, trade),
            trade.commodity,
            trade.price,
        )

    def to_json(self) -> Json:
        return {
            "step": self.step,
            "seat": self.confirm.seat,
            "terms": self.confirm.phrase,
            "label": self.label,
            "raid": self.is_raid,
            "outcome": self.outcome.to_json() if self.outcome else None,
        }


@dataclass(frozen=True, slots=True)
class Story:
    ticket: Ticket
    deliveries: dict[int, Delivery]  # by listener
    attempts: tuple[Attempt, ...]
    lapsed: bool  # its turns have passed, or the episode has ended

    @property
    def status(self) -> Status:
        if self.ticket.deal:
            return Status.SETTLED
        if not self.lapsed:
            return Status.OPEN
        return Status.VOIDED if self.attempts else Status.EXPIRED

    @property
    def decisive(self) -> Attempt | None:
        """The confirm that settled it, or else the latest."""
        return max(self.attempts, key=lambda a: (a.deal is not None, a.step), default=None)

    def to_json(self) -> Json:
        say = self.ticket.say
        return {
            "ticket": say.ticket,
            "step": self.ticket.step,
            "seat": say.seat,
            "channel": say.channel,
            "text": say.text,
            "terms": self.ticket.terms.phrase,
            "shielded": self.ticket.terms.repeated_fields,
            "heard": [
                {
                    "seat": seat,
                    "words": delivery.heard,
                    "fates": delivery.fates(),
                    "terms": delivery.reading.terms.phrase if delivery.reading else None,
                }
                for seat, delivery in self.deliveries.items()
            ],
            "confirms": [attempt.to_json() for attempt in self.attempts],
            "status": self.status,
        }
