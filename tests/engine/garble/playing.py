"""Episodes for Garble's tests: written out move by move, played at random, or played by bots.

In the written ones, unless another seed is given:

    seat       0    1    2    3    4
    surplus   OAT  TIN  ORE  TAR  OAT
    demand    TIN  OAT  TIN  ORE  TIN
"""

from random import Random

from engine.garble.game import GARBLE
from engine.garble.view import Claim, Decision
from engine.garble.words import COMMODITIES, Side, near_values
from engine.match import play_bots
from engine.record import Record

ORE, OAT, TIN, TAR = range(4)
SELLER, BUYER = 2, 3  # of ORE
TERSE = "SELL 5 ORE AT 12"
SHIELDED = "SELL 5 5 ORE ORE AT 12 12"


def confirm(ticket, terms):
    side, qty, name, _, price = terms.split()
    return Decision(
        confirm=Claim(ticket, Side(side), int(qty), COMMODITIES.index(name), int(price))
    )


def record_of(table):
    return Record(GARBLE, table.config, ["someone"] * 5, table.events)


def play(decide, seed, noise, turns, stop_after):
    table = GARBLE.table(GARBLE.configure(seed, turns, noise=noise))
    while not table.reason:
        table.out_of_time = table.round + 1 == stop_after
        if not table.advance():
            for seat in table.due():
                table.submit(seat, decide(table.decision_view(seat)), scripted=False)
    return table


def written(*turns, seed=42, noise=0):
    """Each turn maps seats to decisions or texts. The other seats stay quiet."""

    def decide(view):
        move = turns[view.round].get(view.seat, "")
        return Decision(move) if isinstance(move, str) else move

    return play(decide, seed, noise, turns=12, stop_after=len(turns))


def haggled(offer, terms):
    return written({SELLER: offer}, {BUYER: confirm(1, terms)})


def by_bots(names, seed, turns=None, noise=None):
    return play_bots(GARBLE, GARBLE.table(GARBLE.configure(seed, turns, noise=noise)), names)


def at_random(seed):
    """Plausible enough for many deals, and careless enough for every kind of void."""
    rng = Random(seed)

    def said(*choices):
        return " ".join([str(rng.choice(choices))] * rng.choice([1, 1, 2]))

    def decide(view):
        name = said(COMMODITIES[view.contract.surplus], *COMMODITIES)
        words = [said(*Side), said(1, 5, 12, "FIVE"), name, "AT", said(0, 9, 12, "TEN")]
        text = " ".join(words) + rng.choice(["", "", " over" * 30])
        claim = Claim(rng.randint(1, 5 * view.round + 6), rng.choice(list(Side)), 5, ORE, 12)
        if (readable := [h for h in view.tickets if h.reading]) and rng.random() < 0.8:
            heard = rng.choice(readable)
            fields = [near_values(word) for word in heard.reading.words]
            values = [rng.choice(near) if rng.random() < 0.4 else near[0] for near in fields]
            side = heard.reading.terms.side if rng.random() < 0.9 else claim.side
            claim = Claim(heard.ticket, side, *values)
        channel = rng.choice([-1, -1, -1, rng.randrange(5)])
        return Decision(text, rng.choice([claim, claim, None]), f"note {rng.random()}", channel)

    return play(decide, seed, rng.choice([0, 0.5, 1]), turns=12, stop_after=12)
