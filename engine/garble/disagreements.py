"""Words for the ways in which a replay file most often departs from the rules."""

from engine.events import Event
from engine.garble.events import Deal, Say, Turn, Void
from engine.garble.words import COMMODITIES, Terms, goods
from engine.text import counted, listed


def explain(derived: Event, recorded: Event, key: str) -> str | None:
    """`derived` is to be trusted. `recorded` may hold anything of the right type."""
    match derived, recorded, key:
        case Say(), Say(), "terms" if derived.terms != recorded.terms:
            return f"the file's terms are not those of its text, which {_reads(derived.terms)}"
        case Say(), Say(), "ticket" if (derived.terms is None) != (recorded.terms is None):
            claim = "an offer" if recorded.terms else "no offer"
            return f"the file says this text is {claim}, but it {_reads(derived.terms)}"
        case Say(), Say(), "cost" if derived.cost != recorded.cost:
            length = counted(derived.cost, "character")
            return f"the file says this text cost {recorded.cost} airtime, but it has {length}"
        case Say(clipped=False), Say(clipped=True), "clipped":
            return "the file says this text was clipped, but it didn't use up the seat's airtime"
        case Deal(), Deal(), "misheard" if derived.misheard != recorded.misheard:
            claim = "misheard" if recorded.misheard else "made as said"
            return (
                f"the file says this deal was {claim}, but the offer was {derived.said_goods} "
                f"and the confirm was {goods(derived.qty, derived.commodity, derived.price)}"
            )
        case Deal(), Deal(), "fill" if derived.fill != recorded.fill:
            return (
                f"the file says this deal filled {recorded.fill}, but the confirm, the seller's "
                f"stock and the buyer's cash give {derived.fill}"
            )
        case Deal(), Deal(), "price" if derived.price != recorded.price:
            return (
                f"the file says this deal's price was {recorded.price}, but a deal settles at "
                f"the price confirmed, which was {derived.price}"
            )
        case Void(), Void(), "reason":
            return (
                f"the file says this confirm was void as {recorded.reason}, but it was "
                f"{derived.reason}: {derived.reason.words}"
            )
        case Turn(), Turn(), "prices" if derived.prices != recorded.prices:
            prices = listed(map("{} {}".format, COMMODITIES, derived.prices))
            return f"the file's prices are not those that its seed gives, which are {prices}"
    return None


def _reads(terms: Terms | None) -> str:
    if terms is None:
        return "holds no offer"
    return f"reads {terms.phrase_with_repeats}"
