"""The panels of Garble's stage, as values. A spectator and a seat fill them with what they know."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.utils.safestring import mark_safe

from engine.garble.events import Deal, Say, Void
from engine.garble.market import AIRTIME
from engine.garble.noise import SWAP_BELOW, band_of
from engine.garble.words import COMMODITIES, words_of
from engine.garble.world import Contract
from replays.stage.garble.markup import (
    Cells,
    Fields,
    Phrase,
    Piece,
    marked_fields,
    marked_terms,
    who,
    word_cells,
)
from replays.stage.panels import Beat, Panel, Standing

TAPE_LINES = 2


class Ear(NamedTuple):
    """A text at one end of the line, and the terms that it reads as."""

    name: Piece
    verb: str
    cells: Cells
    terms: Phrase
    is_focus: bool = False


class Air(NamedTuple):
    """One transmission. It has no ears if nothing was said."""

    sender: Piece
    channel: str
    ticket: int
    ears: tuple[Ear, ...]


class Line(NamedTuple):
    """A row of the table that sets terms said beside terms confirmed and settled."""

    name: Piece | None
    verb: str
    fields: Phrase


class Outcome(NamedTuple):
    """What stands under the words."""

    verdict: str = ""
    style: str = ""
    text: str = ""
    lines: tuple[Line, ...] = ()
    quote: str = ""


class Noise(NamedTuple):
    interference: float
    burst: bool = False

    @property
    def band(self) -> str:
        return band_of(self.interference)

    @property
    def percent(self) -> int:
        return round(100 * self.interference)

    @property
    def harmed(self) -> int:
        return round(100 * SWAP_BELOW * self.interference)

    def beat(self) -> Beat:
        burst = " A burst of static wipes out a run of words in every message." * self.burst
        words = f"{self.band} {self.percent}%{', with a burst' * self.burst}"
        mark = f"<i class='noise{' burst' * self.burst}' style=height:{self.percent}%></i>"
        sentence = f"The air is {self.band}, at {self.percent}% interference.{burst}"
        return Beat(sentence, mark_safe(words), mark_safe(mark), self.burst)


class Purse(NamedTuple):
    """The part of a seat's card that is Garble's own."""

    cash: int
    stock: str
    demand: str
    held: int
    contract: Contract
    airtime: int
    full_airtime: int = AIRTIME


def confirm_outcome(lines: Sequence[Line], result: Deal | Void | None, text: str) -> Outcome:
    if isinstance(result, Deal):
        fields = result.fill, result.commodity, result.price
        lines = [*lines, Line(None, "Settled", marked_fields(fields, said_fields(result)))]
        verdict = ("Misheard deal", "bad") if result.misheard else ("Deal", "good")
    else:
        verdict = ("Void", "warn") if result else ("Confirm", "")
    return Outcome(*verdict, text, tuple(lines))


def said_fields(deal: Deal) -> Fields:
    return deal.said_qty, deal.said_commodity, deal.said_price


def air_of(aliases: Sequence[str], say: Say, listeners: Sequence[Ear] = ()) -> Air:
    sender, words = who(aliases, say.seat), words_of(say.text)
    terms = marked_terms(say.terms) if say.terms else Phrase()
    said = Ear(sender, "said", word_cells(words), terms)
    channel = f"privately to {aliases[say.channel]}" if say.private else "by radio"
    return Air(sender, channel, max(say.ticket, 0), (said, *listeners) if words else ())


def trader_standing(
    contract: Contract,
    cash: int,
    units: Sequence[int],
    airtime: int,
    notes: str,
    prices: Sequence[int],
) -> Standing:
    portfolio, hold = contract.portfolio(cash, units, prices), contract.hold(prices)
    stock = ", ".join(
        f"{count} {COMMODITIES[index]}"
        for index, count in enumerate(units)
        if index == contract.surplus or (count and index != contract.demand)
    )
    demand = contract.demand
    purse = Purse(cash, stock, COMMODITIES[demand], units[demand], contract, airtime)
    score = f"{contract.score(cash, units, prices):.2f}"
    return Standing(score, signed(portfolio - hold), notes, Panel("garble/purse.html", purse))


def market_panels(
    aliases: Sequence[str],
    forecast: Sequence[float],
    prices: Sequence[Sequence[int]],
    tape: Sequence[Deal],
) -> dict[str, Panel]:
    """`prices` are those of the last turn or two, the latest last."""
    quotes = zip(COMMODITIES, prices[-1], prices[0], strict=True)
    deals = tuple((who(aliases, d.seller), who(aliases, d.buyer), d) for d in tape[-TAPE_LINES:])
    return {
        "forecast": Panel("garble/forecast.html", tuple(round(100 * it) for it in forecast)),
        "prices": Panel("garble/prices.html", tuple(quotes)),
        "tape": Panel("garble/tape.html", deals[::-1]),
    }


def air_panels(noise: Noise | None, air: Air | None, outcome: Outcome | None) -> dict[str, Panel]:
    """With nothing said yet in a turn, its weather fills the place of the words."""
    shown = {"noise": noise, "air": air, "outcome": outcome, "weather": None if outcome else noise}
    return {name: Panel(f"garble/{name}.html", it) for name, it in shown.items() if it}


def ticket_panels(
    aliases: Sequence[str], turns: int, offers: Iterable[tuple[int, int, Phrase, int]]
) -> dict[str, Panel]:
    """Each offer is its id, its sender, its terms and its last turn."""
    return {
        f"open/{number:03}": Panel(
            "garble/open.html", (number, who(aliases, seat), terms, min(last_turn + 1, turns))
        )
        for number, seat, terms, last_turn in offers
    }


def signed(amount: int) -> str:
    return f"{amount:+,}".replace("-", "−") if amount else "0"
