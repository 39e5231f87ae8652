"""What a comparison keeps of an episode, and where two episodes part."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any

from engine.comparison.plan import Plan
from engine.events import Event, MoveEvent
from engine.record import Record


@dataclass(frozen=True, slots=True)
class SeatOutcome:
    seat: int
    score: float
    rates: Mapping[str, Sequence[int]]  # as `Analyst.rates`
    cost_usd: float = 0.0


@dataclass(frozen=True, slots=True)
class Outcome:
    """The candidates' seats in an episode that was played out, or else why it wasn't."""

    seats: Sequence[SeatOutcome] = ()
    problem: str = ""
    url: str | None = None


# By seed, and then by the plan's table. An episode that has not ended is absent.
Outcomes = Mapping[int, Mapping[int, Outcome]]


def seat_outcomes(plan: Plan[Any], table: int, record: Record) -> list[SeatOutcome]:
    """What happened before the plan's position counts in the score, but not in the rates."""
    analyst = record.analyst()
    earlier = record.before_round(plan.first_round).analyst() if plan.first_round else None
    scores = analyst.table.scores()
    outcomes = []
    for seat in sorted(plan.seats_scored(table)):
        rates = analyst.rates(seat)
        for code, (count, chances) in (earlier.rates(seat) if earlier else {}).items():
            rates[code] = rates[code][0] - count, rates[code][1] - chances
        outcomes.append(SeatOutcome(seat, scores[seat], rates))
    return outcomes


def first_differing_step(ours: Iterable[Event], theirs: Iterable[Event]) -> int | None:
    """Where the play first differs, whoever made the moves and whatever they noted."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((step for step, (a, b) in pairs if _play(a) != _play(b)), None)


def _play(event: Event) -> object:
    if not isinstance(event, MoveEvent):
        return event
    # A move's optional fields hold its notes, or follow from its other fields.
    required = [it.name for it in fields(event) if it.default is MISSING]  # type: ignore[arg-type]
    return event.kind, [getattr(event, name) for name in required if name != "scripted"]
