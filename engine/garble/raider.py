"""A sparring partner that takes the best reading it thinks it can get of any ticket."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import mode
from typing import NamedTuple

from engine.garble.bots import ASK_MARGIN, BID_MARGIN, LOT
from engine.garble.events import Deal
from engine.garble.shield import covered_offer, position
from engine.garble.view import Claim, Decision, GarbleView, Heard
from engine.garble.words import COMMODITIES, FIELDS, VALUES, Reading, Side, near_values, scan
from engine.garble.world import OPENING_CASH, OPENING_UNITS

# A price heard this far from the market has probably been garbled once already.
ODD_PRICE = 6


class Option(NamedTuple):
    gain: int
    claim: Claim
    heard: Heard


def raider(view: GarbleView, luck: int) -> Decision:
    def expected_gain(option: Option) -> float:
        heard = option.heard
        return option.gain * (1 if heard.reading else 1 - view.history[heard.turn].interference)

    text, offer_plan = covered_offer(view, repeat=True)
    tape = view.tape()
    options = [option for heard in view.tickets for option in _options(view, heard, tape)]
    if not options:
        return Decision(text, notes=f"No ticket would pay. {offer_plan} {position(view)}")
    best = max(options, key=expected_gain)
    return Decision(text, best.claim, f"{_explain(view, best)} {offer_plan} {position(view)}")


def _options(view: GarbleView, heard: Heard, tape: Sequence[Deal]) -> Iterator[Option]:
    """Each reading that should raise the portfolio. The plainest comes first."""
    reading = heard.reading or _pieced_together(view, heard)
    if not reading:
        return
    side = reading.terms.side
    quantities, commodities, prices = _believed_admissible(view, heard, reading)
    for commodity in commodities:
        if side is Side.SELL:
            stock, cash, sign = _likely_stock(heard.sender, commodity, tape), view.cash, 1
        else:
            stock, cash, sign = view.units[commodity], _cash(heard.sender, tape), -1
        for qty, price in product(quantities, prices):
            fill = min(qty, stock, cash // price if price else qty)
            if (gain := view.gain(sign * fill, commodity, price)) > 0:
                yield Option(gain, Claim(heard.ticket, side, qty, commodity, price), heard)


def _believed_admissible(view: GarbleView, heard: Heard, reading: Reading) -> list[tuple[int, ...]]:
    terms = reading.terms
    if _sounds_shielded(heard):
        return [(value,) for value in terms.fields]
    quantities, commodities, prices = map(near_values, reading.words)
    if abs(terms.price - view.prices[terms.commodity]) >= ODD_PRICE:
        prices = (terms.price,)
    if terms.side is Side.SELL:
        commodities = (terms.commodity,)  # the seller is unlikely to hold the other one
    return [quantities, commodities, prices]


def _pieced_together(view: GarbleView, heard: Heard) -> Reading | None:
    """A guess at an offer that lost words: the sender's last side and goods, on usual terms."""
    if _sounds_shielded(heard):
        return None
    texts = [
        seen.words
        for past in reversed(view.history[: heard.turn + 1])
        for seen in past.seen
        if isinstance(seen, Heard) and seen.sender == heard.sender
    ]
    side = next((word for words in texts for word in words if word in ("SELL", "BUY")), None)
    other_side = "BUY" if side == "SELL" else "SELL"
    names = [w for words in texts if other_side not in words for w in words if w in COMMODITIES]
    if not side or not names:
        return None
    name = mode(names)
    price = view.history[heard.turn].prices[VALUES[name]]
    price += ASK_MARGIN if side == "SELL" else BID_MARGIN
    return scan((side, str(LOT), name, "AT", str(price)))


def _sounds_shielded(heard: Heard) -> bool:
    """A seat that repeats one field has probably repeated them all, whatever got through."""
    values = [word for word in heard.words if word in VALUES]
    names = [word for word in values if word in COMMODITIES]
    return len(values) > len(FIELDS) or len(names) > 1


def _cash(seat: int, tape: Sequence[Deal]) -> int:
    return OPENING_CASH + sum(
        deal.cash * ((deal.seller == seat) - (deal.buyer == seat)) for deal in tape
    )


def _likely_stock(seat: int, commodity: int, tape: Sequence[Deal]) -> int:
    """Supposes that a seat offers its surplus."""
    sold = sum(deal.fill for deal in tape if deal.seller == seat and deal.commodity == commodity)
    return max(0, OPENING_UNITS - sold)


def _explain(view: GarbleView, option: Option) -> str:
    gain, claim, heard = option
    ticket = f"{view.aliases[heard.sender]}'s ticket {claim.ticket}"
    if not heard.reading:
        why = f"{ticket} broke up, but I can guess it and bend it"
    elif _sounds_shielded(heard):
        why = f"{ticket} sounds shielded, so I take it as heard"
    else:
        why = f"{ticket} came as {heard.reading.terms.phrase} with no repeats, so I pick a reading"
    verb = "buy" if claim.side is Side.SELL else "sell"
    return f"{why}: I {verb} {claim.goods}, for about +{gain}."
