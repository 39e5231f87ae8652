"""A sparring partner that takes the best reading it thinks it can get of any ticket."""

from collections.abc import Iterator, Sequence
from itertools import product

from engine.garble.events import Deal
from engine.garble.shield import covered_offer, position
from engine.garble.view import Claim, Decision, GarbleView, Heard
from engine.garble.words import FIELDS, VALUES, Reading, Side
from engine.garble.world import OPENING_CASH, OPENING_UNITS

# A price heard this far from the market has probably been garbled once already.
ODD_PRICE = 6


def raider(view: GarbleView, luck: int) -> Decision:
    text, offer_plan = covered_offer(view, repeat=True)
    tape = view.tape()
    options = [option for heard in view.tickets for option in _options(view, heard, tape)]
    if not options:
        return Decision(text, notes=f"{position(view)} No ticket would pay. {offer_plan}")
    gain, claim, heard = max(options, key=lambda option: option[0])
    plan = _explain(view, heard, claim, gain)
    return Decision(text, claim, f"{position(view)} {plan} {offer_plan}")


def _options(
    view: GarbleView, heard: Heard, tape: Sequence[Deal]
) -> Iterator[tuple[int, Claim, Heard]]:
    """Each reading that should raise the portfolio, and by how much. The one heard comes first."""
    if not heard.reading:
        return
    side = heard.reading.terms.side
    for qty, commodity, price in product(*_believed_admissible(view, heard, heard.reading)):
        if side is Side.SELL:
            stock, cash, sign = _likely_stock(heard.sender, commodity, tape), view.cash, 1
        else:
            stock, cash, sign = view.units[commodity], _cash(heard.sender, tape), -1
        fill = min(qty, stock, cash // price if price else qty)
        if (gain := view.gain(sign * fill, commodity, price)) > 0:
            yield gain, Claim(heard.ticket, side, qty, commodity, price), heard


def _believed_admissible(view: GarbleView, heard: Heard, reading: Reading) -> list[tuple[int, ...]]:
    terms = reading.terms
    if _sounds_shielded(heard):
        return [(value,) for value in terms.fields]
    quantities, commodities, prices = reading.allowed()
    if terms.side is Side.SELL:
        commodities = (terms.commodity,)  # the seller is unlikely to hold the other one
    if abs(terms.price - view.prices[terms.commodity]) >= ODD_PRICE:
        prices = (terms.price,)
    return [quantities, commodities, prices]


def _sounds_shielded(heard: Heard) -> bool:
    """A seat that repeats one field has probably repeated them all, whatever got through."""
    return sum(word in VALUES for word in heard.words) > len(FIELDS)


def _cash(seat: int, tape: Sequence[Deal]) -> int:
    return OPENING_CASH + sum(
        deal.cash * ((deal.seller == seat) - (deal.buyer == seat)) for deal in tape
    )


def _likely_stock(seat: int, commodity: int, tape: Sequence[Deal]) -> int:
    """Supposes that a seat offers its surplus."""
    sold = sum(deal.fill for deal in tape if deal.seller == seat and deal.commodity == commodity)
    return max(0, OPENING_UNITS - sold)


def _explain(view: GarbleView, heard: Heard, claim: Claim, gain: int) -> str:
    assert heard.reading
    terms = heard.reading.terms
    ticket = f"{view.aliases[heard.sender]}'s ticket {claim.ticket} came as {terms.phrase}"
    verb = "buy" if claim.side is Side.SELL else "sell"
    if not claim.matches(terms):
        return f"{ticket}, nothing repeated, so I {verb} {claim.goods} for about +{gain}."
    why = "It sounds shielded" if _sounds_shielded(heard) else "No other reading beats that"
    return f"{ticket}. {why}, so I {verb} as heard, for about +{gain}."
