"""The mistakes that the analysis looks for, and the sentence for each."""

from collections.abc import Hashable, Sequence

from engine.analysis import FELL_BACK, FindingKind
from engine.garble.events import Deal, Say
from engine.garble.rules import GarbleTable
from engine.garble.words import COMMODITIES
from engine.text import counted

SELLS_UNHELD = FindingKind("sells-unheld", "Offered goods that it didn't hold", "offers")
BUYS_SURPLUS = FindingKind("buys-surplus", "Offered to buy its own surplus", "offers")
RAIDED = FindingKind("unshielded-raided", "Was raided on an unshielded offer", "offers")
DOOMED = FindingKind("doomed-confirm", "Made a confirm that was bound to be void", "confirms")
OUT_OF_AIRTIME = FindingKind("out-of-airtime", "Ran out of airtime", "turns")

KINDS = (SELLS_UNHELD, BUYS_SURPLUS, RAIDED, DOOMED, OUT_OF_AIRTIME, FELL_BACK)


def sentence(
    table: GarbleTable, code: str, seat: int, steps: Sequence[int], about: Hashable
) -> str:
    alias, contract = table.aliases[seat], table.world.contracts[seat]
    surplus, demand = COMMODITIES[contract.surplus], COMMODITIES[contract.demand]
    times = {1: "once", 2: "twice"}.get(len(steps), f"{len(steps)} times")
    first = table.events[steps[0]]
    if code == SELLS_UNHELD.code:
        hint = f"; its contract pays for {demand}, so it may have meant BUY" * (about == demand)
        return f"{alias} offered to SELL {about} {times} while holding none{hint}."
    if code == BUYS_SURPLUS.code:
        return (
            f"{alias} offered to BUY {surplus}, its own surplus, {times}, when it needs {demand}."
        )
    if code == DOOMED.code:
        confirms = counted(len(steps), "confirm")
        return f"{alias} made {confirms} that it could have known would be void: {about}."
    if isinstance(first, Deal):
        said = table.tickets[first.ticket].terms
        return (
            f"{alias} was raided {times} on a field that it had said only once: "
            f"in turn {first.turn + 1} it said {said.phrase}, and the deal was "
            f"{first.settled_goods}."
        )
    assert isinstance(first, Say)
    return (
        f"{alias} ran out of airtime in turn {first.turn + 1}, and was cut short or silent in "
        f"{counted(len(steps), 'turn')}."
    )
