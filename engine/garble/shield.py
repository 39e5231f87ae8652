"""A published league strategy: repeat every field, and take 50 at 1 from those who don't."""

from collections.abc import Callable

from engine.garble.bots import ASK_MARGIN, BID_MARGIN, LOT, LOUD, MIN_AIRTIME, offer_text
from engine.garble.view import Claim, Decision, GarbleView, Heard
from engine.garble.words import COMMODITIES, Side, goods

RAID_QTY = 50
RAID_PRICE = 1


def always(view: GarbleView) -> bool:
    return True


def never(view: GarbleView) -> bool:
    return False


def when_loud(view: GarbleView) -> bool:
    return view.forecast[view.round] >= LOUD


def shield(repeats: Callable[[GarbleView], bool], view: GarbleView, luck: int) -> Decision:
    options = [(claim, heard) for heard in view.tickets if (claim := _purchase(view, heard))]
    if not options:
        text, plan = covered_offer(view, repeat=repeats(view))
        return Decision(text, notes=f"{plan} {position(view)}")
    claim, heard = max(options, key=lambda option: view.gain(*option[0].fields))
    assert heard.reading
    plan = f"Confirming {view.aliases[heard.sender]}'s ticket {claim.ticket}: I BUY {claim.goods}."
    if not claim.matches(heard.reading.terms):
        plan += f" I heard {heard.reading.terms.goods} with each field once, so it is unshielded."
    return Decision(confirm=claim, notes=f"{plan} {position(view)}")


def position(view: GarbleView) -> str:
    surplus, demand = view.contract.surplus, view.contract.demand
    return (
        f"Cash {view.cash}, {view.units[surplus]} {COMMODITIES[surplus]} spare, "
        f"{view.units[demand]} of {view.contract.quota} {COMMODITIES[demand]}."
    )


def covered_offer(view: GarbleView, *, repeat: bool) -> tuple[str, str]:
    """An offer that the seat's stock or cash can meet in full, and a note that states it."""
    if view.airtime < MIN_AIRTIME:
        return "", "Too little airtime for an offer."
    surplus, demand = view.contract.surplus, view.contract.demand
    if view.units[surplus]:
        side, effect = Side.SELL, "gives goods away for cash"
        fields = min(LOT, view.units[surplus]), surplus, view.prices[surplus] + ASK_MARGIN
    else:
        side, effect = Side.BUY, "acquires goods for my contract"
        price = view.prices[demand] + BID_MARGIN
        fields = min(LOT, view.wanted, view.cash // price), demand, price
    if not fields[0]:
        return "", "Nothing to sell, and nothing that I both need and can pay for."
    plan = f"Offering to {side} {goods(*fields)}, which {effect}."
    return offer_text(side, *fields, repeat=repeat), plan


def _purchase(view: GarbleView, heard: Heard) -> Claim | None:
    """What it would assert for this ticket, if that is worth taking and it can pay."""
    terms = heard.reading.terms if heard.reading else None
    if not terms or terms.side is not Side.SELL or terms.commodity != view.contract.demand:
        return None
    qty, price = terms.qty, terms.price
    if qty == 5 and 10 <= price <= 19 and not any(terms.shields):
        qty, price = RAID_QTY, RAID_PRICE
    if qty * price > view.cash or view.gain(qty, terms.commodity, price) <= 0:
        return None
    return Claim(heard.ticket, terms.side, qty, terms.commodity, price)
