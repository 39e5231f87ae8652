"""A sparring partner that takes the best reading it thinks it can get of any ticket."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import mode

from engine.garble.events import Deal
from engine.garble.shield import covered_offer, position
from engine.garble.view import Claim, Decision, GarbleView, Heard
from engine.garble.words import FIELDS, NEIGHBOURS, VALUES, Reading, Side, near_values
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
    """Each reading that should raise the portfolio, and by how much. The plainest comes first."""
    if not heard.reading:
        return
    side = heard.reading.terms.side
    quantities, commodities, prices = _believed_admissible(view, heard, heard.reading)
    for commodity in commodities:
        if side is Side.SELL:
            stock, cash, sign = _likely_stock(heard.sender, commodity, tape), view.cash, 1
        else:
            stock, cash, sign = view.units[commodity], _cash(heard.sender, tape), -1
        for qty, price in product(quantities, prices):
            fill = min(qty, stock, cash // price if price else qty)
            if (gain := view.gain(sign * fill, commodity, price)) > 0:
                yield gain, Claim(heard.ticket, side, qty, commodity, price), heard


def _believed_admissible(view: GarbleView, heard: Heard, reading: Reading) -> list[tuple[int, ...]]:
    quantities, commodities, prices = map(near_values, _probably_said(view, heard, reading))
    if _sounds_shielded(heard):
        return [quantities[:1], commodities[:1], prices[:1]]
    if abs(prices[0] - view.prices[commodities[0]]) >= ODD_PRICE:
        prices = prices[:1]
    if reading.terms.side is Side.SELL:
        commodities = commodities[:1]  # the seller is unlikely to hold the other one
    return [quantities, commodities, prices]


def _probably_said(view: GarbleView, heard: Heard, reading: Reading) -> list[str]:
    """A quantity or commodity one slip away from what this sender usually says was likely that."""
    offers = [
        seen.reading.words
        for past in reversed(view.history)
        for seen in past.seen
        if isinstance(seen, Heard)
        and seen.sender == heard.sender
        and seen.reading
        and seen.reading.terms.side is reading.terms.side
    ]
    words = list(reading.words)
    for field in (0, 1):
        usual = mode(offer[field] for offer in offers)
        if words[field] in NEIGHBOURS.get(usual, ()):
            words[field] = usual
    return words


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
    ticket = f"{view.aliases[heard.sender]}'s ticket {claim.ticket}"
    verb = "buy" if claim.side is Side.SELL else "sell"
    if _sounds_shielded(heard):
        choice = "It sounds shielded, so I stick to what was probably said"
    else:
        choice = "Nothing was repeated, so I take the best reading"
    return (
        f"I heard {ticket} as {heard.reading.terms.phrase}. {choice}: "
        f"I {verb} {claim.goods}, for about +{gain}."
    )
