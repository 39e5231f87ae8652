"""The hosted leagues' two bots, move for move, and the parts that other bots share with them."""

from engine.garble.view import Claim, Decision, GarbleView, Heard
from engine.garble.words import COMMODITIES, Reading, Side, near_values

LOT = 5
ASK_MARGIN = 3
BID_MARGIN = 1
LOUD = 0.5
MIN_AIRTIME = 30


def offer_text(side: Side, qty: int, commodity: int, price: int, *, repeat: bool) -> str:
    name = COMMODITIES[commodity]
    if repeat:
        return f"{side} {qty} {qty} {name} {name} AT {price} {price}"
    return f"{side} {qty} {name} AT {price}"


def quoter(view: GarbleView, luck: int) -> Decision:
    text = _quote(view, repeat=view.interference >= LOUD)
    if not (choice := _first_fair_ticket(view)):
        return Decision(text)
    heard, (terms, _) = choice
    return Decision(text, Claim(heard.ticket, terms.side, *terms.fields))


def shark(view: GarbleView, luck: int) -> Decision:
    text = _quote(view, repeat=False)
    if not (choice := _first_fair_ticket(view)):
        return Decision(text)
    heard, (terms, (qty_word, _, price_word)) = choice
    quantities, prices = near_values(qty_word), near_values(price_word)
    if terms.side is Side.SELL:
        qty, price = max(quantities), min(prices)
    else:
        qty, price = min(filter(None, quantities)), max(prices)
    return Decision(text, Claim(heard.ticket, terms.side, qty, terms.commodity, price))


def _quote(view: GarbleView, *, repeat: bool) -> str:
    surplus, demand = view.contract.surplus, view.contract.demand
    if view.airtime < MIN_AIRTIME:
        return ""
    if view.units[surplus] >= 3:
        qty, price = min(LOT, view.units[surplus]), view.prices[surplus] + ASK_MARGIN
        return offer_text(Side.SELL, qty, surplus, price, repeat=repeat)
    if view.wanted:
        qty, price = min(LOT, view.wanted), view.prices[demand] + BID_MARGIN
        return offer_text(Side.BUY, qty, demand, price, repeat=repeat)
    return ""


def _first_fair_ticket(view: GarbleView) -> tuple[Heard, Reading] | None:
    contract = view.contract
    for heard in view.tickets:
        if not heard.reading:
            continue
        terms = heard.reading.terms
        market = view.prices[terms.commodity]
        if terms.side is Side.SELL:
            most = min(market + contract.premium - 1, view.cash)
            fair = terms.commodity == contract.demand and view.wanted and terms.price <= most
        else:
            in_stock = terms.commodity == contract.surplus and view.units[contract.surplus]
            fair = in_stock and terms.price > market
        if fair:
            return heard, heard.reading
    return None
