"""Whether a seat could have known, from its own view, that a confirm would be void."""

from functools import cache

from engine.garble.events import VoidReason
from engine.garble.insights.stories import Attempt
from engine.garble.market import Books, Ticket
from engine.garble.words import FIELDS, NEIGHBOURS, Reading, near_values


def foreseeable_cause(attempt: Attempt, opened: Books) -> str | None:
    """For a void confirm, a clause that says what the seat knew as the turn opened."""
    confirm, ticket = attempt.confirm, attempt.ticket
    if ticket is None:
        return VoidReason.NO_TICKET.words
    refusal = ticket.refusal(confirm.seat, confirm.turn)
    lost_a_race = ticket.deal is not None and ticket.deal.turn == confirm.turn
    if refusal and not (refusal is VoidReason.ALREADY_SETTLED and lost_a_race):
        return refusal.words
    if confirm.seat == ticket.say.seat:
        return VoidReason.OWN_TICKET.words
    if not ticket.say.reaches(confirm.seat):
        return VoidReason.NOT_ADDRESSED.words
    objection = ticket.objection(confirm)
    if objection and (heard := attempt.heard):
        return _against_its_ears(attempt, objection, heard) or _shortage(attempt, ticket, opened)
    return _shortage(attempt, ticket, opened)


def _against_its_ears(attempt: Attempt, objection: VoidReason, heard: Reading) -> str | None:
    if objection is VoidReason.SIDE:
        return objection.words if attempt.confirm.side != heard.terms.side else None
    fields = zip(FIELDS, attempt.confirm.fields, heard.terms.fields, strict=True)
    for (name, value, heard_value), word, twice in zip(
        fields, heard.words, heard.terms.shields, strict=True
    ):
        if twice and value != heard_value:
            return f"it changed a {name} that it had heard twice"
        if value not in _conceivable(word):
            return f"no mishearing leads from the {name} that it heard to the one that it asserted"
    return None


def _shortage(attempt: Attempt, ticket: Ticket, opened: Books) -> str | None:
    confirm, seat = attempt.confirm, attempt.confirm.seat
    if confirm.qty == 0:
        return "it asserted a quantity of 0"
    seller, _ = ticket.parties(seat)
    # A deal earlier in the turn may have made good what it lacked.
    if seat == seller:
        stock = max(books.units[seat][confirm.commodity] for books in (opened, attempt.books))
        return None if stock else "it had none of the goods to sell"
    cash = max(opened.cash[seat], attempt.books.cash[seat])
    return None if cash >= confirm.price else "it couldn't pay for one unit"


@cache
def _conceivable(heard: str) -> frozenset[int]:
    """Every value that is admissible for some word that can be heard as this one."""
    sources = [heard, *(word for word, near in NEIGHBOURS.items() if heard in near)]
    return frozenset(value for word in sources for value in near_values(word))
