from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict

from engine.analysis import Analyst, Tally
from engine.events import Event, Json
from engine.garble.events import Confirm, Deal, Say, Void
from engine.garble.insights.doom import foreseeable_cause
from engine.garble.insights.findings import (
    BUYS_SURPLUS,
    DOOMED,
    KINDS,
    OUT_OF_AIRTIME,
    RAIDED,
    SELLS_UNHELD,
    sentence,
)
from engine.garble.insights.split import Split, split_score
from engine.garble.insights.stories import Attempt, Story
from engine.garble.insights.summary import summarise
from engine.garble.insights.tallies import CONFIRMS, REPETITION, tally
from engine.garble.market import Ticket
from engine.garble.rules import GarbleTable
from engine.garble.words import COMMODITIES, Side


class GarbleAnalyst(Analyst[GarbleTable]):
    finding_kinds = KINDS
    tally_tables = (REPETITION, CONFIRMS)
    row_name = "ticket"
    row_columns = (
        *("turn", "step", "ticket", "offer_seat", "confirm_seat", "message", "terms"),
        *("outcome", "settled", "reading", "notes", "fallback"),
    )

    def __init__(self, table: GarbleTable) -> None:
        super().__init__(table)
        self.attempts: list[Attempt] = []
        self._causes: dict[int, str] = {}  # by step: why a doomed confirm was doomed

    def study(self, event: Event, step: int) -> None:
        if isinstance(event, Say):
            self._study_say(event, step)
        elif isinstance(event, Confirm):
            table, seat = self.table, event.seat
            cost = table.says[seat].airtime_left - table.books.airtime[seat]
            ticket = table.tickets.get(event.ticket)
            self.attempts.append(
                Attempt(table.world, event, step, ticket, table.books.copy(), cost)
            )
            self.chances[DOOMED.code, seat] += 1
        elif isinstance(event, (Deal, Void)):
            attempt = self.attempts[-1]
            attempt.outcome = event
            if attempt.ticket and attempt.raid_succeeded:
                self.flag(RAIDED, attempt.ticket.say.seat, step)
            elif attempt.void_reason and (cause := foreseeable_cause(attempt, self.table.opened)):
                self._causes[attempt.step] = cause
                self.flag(DOOMED, attempt.confirm.seat, attempt.step)

    def story(self, ticket: Ticket) -> Story:
        table = self.table
        return Story(
            ticket,
            deliveries=table.world.deliveries(ticket.say),
            attempts=tuple([attempt for attempt in self.attempts if attempt.ticket is ticket]),
            lapsed=table.reason is not None or table.round > ticket.last_turn,
        )

    def stories(self) -> list[Story]:
        return [self.story(ticket) for ticket in self.table.tickets.values()]

    def splits(self) -> list[Split]:
        """Where each seat's score came from."""
        return [split_score(self.table, self.attempts, seat) for seat in range(self.table.seats)]

    def tallies(self) -> list[Tally]:
        return tally(self.table.world, self.stories(), self.attempts)

    def describe(self, code: str, seat: int, steps: Sequence[int], about: Hashable) -> str:
        if code == DOOMED.code:
            about = "; ".join(dict.fromkeys(self._causes[step] for step in steps))
        return sentence(self.table, code, seat, steps, about)

    def summary(self) -> list[str]:
        return summarise(self.table, self.attempts, self.findings())

    def report(self) -> Json:
        return {
            "tickets": [story.to_json() for story in self.stories()],
            "splits": [{**asdict(split), "total": split.total} for split in self.splits()],
        }

    def rows(self) -> Iterator[Json]:
        for story in self.stories():
            ticket, attempt = story.ticket, story.decisive
            steps = [ticket.step, attempt.step] if attempt else [ticket.step]
            yield {
                "turn": ticket.say.turn + 1,
                "step": ticket.step,
                "ticket": ticket.id,
                "offer_seat": ticket.say.seat,
                "confirm_seat": attempt.confirm.seat if attempt else None,
                "message": ticket.say.text,
                "terms": ticket.terms.phrase,
                "outcome": story.status.value,
                "settled": ticket.deal.settled_goods if ticket.deal else "",
                "reading": attempt.label.value if attempt and attempt.label else "",
                "notes": ticket.say.notes or "",
                "fallback": next(filter(None, map(self.fallbacks.get, steps)), ""),
            }

    def _study_say(self, say: Say, step: int) -> None:
        seat, terms = say.seat, say.terms
        self.chances[OUT_OF_AIRTIME.code, seat] += 1
        if say.silent or say.clipped:
            self.flag(OUT_OF_AIRTIME, seat, step)
        if not terms:
            return
        for kind in (SELLS_UNHELD, BUYS_SURPLUS, RAIDED):
            self.chances[kind.code, seat] += 1
        if terms.side is Side.SELL:
            if not self.table.opened.units[seat][terms.commodity]:
                self.flag(SELLS_UNHELD, seat, step, COMMODITIES[terms.commodity])
        elif terms.commodity == self.table.world.contracts[seat].surplus:
            self.flag(BUYS_SURPLUS, seat, step)
