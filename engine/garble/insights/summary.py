"""A few sentences on how a match went."""

from collections.abc import Sequence

from engine.analysis import Finding
from engine.garble.insights.findings import SELLS_UNHELD
from engine.garble.insights.split import split_score
from engine.garble.insights.stories import Attempt
from engine.garble.rules import GarbleTable
from engine.text import counted, listed


def summarise(
    table: GarbleTable, attempts: Sequence[Attempt], findings: Sequence[Finding]
) -> list[str]:
    gravest = [finding.text for finding in findings[:1]]
    story = [_standings(table), _market(table, attempts), _source(table, attempts)]
    story += _biggest_swing(table, attempts)
    if findings and findings[0].code == SELLS_UNHELD.code:
        return gravest + story
    return story + gravest


def _standings(table: GarbleTable) -> str:
    scores = table.scores()
    if table.round < 0:
        return "No turn has been played, so every seat scores 1.00."
    played = counted(table.round + 1, "turn")
    if max(scores) == min(scores):
        return f"After {played}, every seat scores {scores[0]:.2f}."

    def seats_at(score: float) -> str:
        names = [alias for alias, own in zip(table.aliases, scores, strict=True) if own == score]
        return f"{listed(names)} with {score:.2f}"

    best, worst = seats_at(max(scores)), seats_at(min(scores))
    verb = "went" if table.reason else "goes"
    return f"After {played}, first place {verb} to {best}, and last to {worst}."


def _market(table: GarbleTable, attempts: Sequence[Attempt]) -> str:
    offers, deals = counted(len(table.tickets), "offer"), counted(len(table.tape), "deal")
    if not table.tickets:
        return "Nobody made an offer that the exchange could read."
    misheard = sum(deal.misheard for deal in table.tape)
    blocked = sum(attempt.raid_blocked for attempt in attempts)
    parts = [f"{offers} led to {deals}"]
    if misheard:
        parts[0] += f", {misheard} on other terms than were said"
    if voids := sum(table.voids):
        parts.append(f"{counted(voids, 'confirm was', 'confirms were')} void")
    if blocked:
        parts.append(f"repeating a field blocked {counted(blocked, 'raid')}")
    return "; ".join(parts) + "."


def _source(table: GarbleTable, attempts: Sequence[Attempt]) -> str:
    if not table.tape:
        return "With no deal made, every seat still has what it started with."
    scores = table.scores()
    leader = scores.index(max(scores))
    split = split_score(table, attempts, leader)
    return (
        f"Against never trading, {table.aliases[leader]} made {split.total:+} credits: "
        f"{split.trading:+} at the terms said, {split.won + split.lost:+} from deals on other "
        f"terms and {split.premium:+} in contract premium."
    )


def _biggest_swing(table: GarbleTable, attempts: Sequence[Attempt]) -> list[str]:
    swings = [
        (a.gain(a.confirm.seat, a.confirm) - a.gain(a.confirm.seat, a.ticket.terms), a, a.ticket)
        for a in attempts
        if a.ticket and a.deal and a.deal.misheard
    ]
    if not swings:
        return []
    _, attempt, ticket = max(swings, key=lambda swing: abs(swing[0]))
    assert attempt.deal
    confirmer, offerer = table.aliases[attempt.confirm.seat], table.aliases[ticket.say.seat]
    return [
        f"The biggest swing came in turn {attempt.confirm.turn + 1}, when {confirmer}'s "
        f"{attempt.label} turned {offerer}'s {ticket.terms.phrase} into "
        f"{attempt.deal.settled_goods}."
    ]
