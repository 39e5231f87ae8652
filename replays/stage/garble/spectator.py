from engine.events import Event
from engine.garble.events import Confirm, Deal, Say, Turn, Void
from engine.garble.insights.analyst import GarbleAnalyst
from engine.garble.insights.stories import Attempt
from engine.garble.noise import Delivery
from replays.stage.garble import board, tabs, wording
from replays.stage.garble.board import Air, Ear, Line, Noise, Outcome
from replays.stage.garble.markup import marked_fields, marked_terms, plain, who, word_cells
from replays.stage.panels import Beat, Panel, SpectatorStage, Standing

HOW_MANY = ("Nobody hears", "One listener hears", "Two hear", "Three hear", "All four hear")


class GarbleStage(SpectatorStage[GarbleAnalyst]):
    tabs = tabs.TABS

    def __init__(self, analyst: GarbleAnalyst) -> None:
        super().__init__(analyst)
        self.table = analyst.table
        self.aliases = self.table.aliases
        self.noise: Noise | None = None
        self.subject: Say | Attempt | None = None  # None as a turn opens

    def follow(self, event: Event) -> Beat:
        if isinstance(event, Turn):
            self.subject, self.noise = None, Noise(event.interference, event.burst)
            return self.noise.beat()
        if isinstance(event, Say):
            self.subject = event
            return wording.say_beat(self.aliases, event, self._reception(event))
        if isinstance(event, Confirm):
            self.subject = self.analyst.attempts[-1]
            return wording.confirm_beat(self.aliases, event, self._offer_behind(self.subject))
        if isinstance(event, Deal):
            return wording.deal_beat(self.aliases, event)
        if isinstance(event, Void):
            return wording.void_beat(self.aliases, event)
        return Beat(wording.INTRODUCTION)

    def panels(self) -> dict[str, Panel]:
        table, turn = self.table, max(self.table.round, 0)
        prices = table.world.prices[max(turn - 1, 0) : turn + 1]
        panels = board.market_panels(self.aliases, table.world.forecast, prices, table.tape)
        tickets = table.open_tickets()
        offers = [(it.id, it.say.seat, marked_terms(it.terms), it.last_turn) for it in tickets]
        panels |= board.ticket_panels(self.aliases, table.config.rounds, offers)
        return panels | board.air_panels(self.noise, self._air(), self._outcome())

    def round_panels(self) -> dict[str, Panel]:
        return tabs.panels(self.analyst)

    def standing(self, seat: int) -> Standing:
        books = self.table.books
        holdings = books.cash[seat], books.units[seat], books.airtime[seat], books.notes[seat]
        return board.trader_standing(books.contracts[seat], *holdings, self.table.prices)

    def glance(self) -> Panel:
        air = self._air()
        ears = air.ears if air else ()
        # The listener that matters: the confirmer, or else one that heard something wrong.
        heard = max(ears[1:], key=lambda it: (it.is_focus, it.cells != ears[0].cells), default=None)
        return Panel("garble/glance.html", (self.noise, (ears[0], heard) if heard else ()))

    def _air(self) -> Air | None:
        subject = self.subject
        if isinstance(subject, Attempt):
            say, focus = subject.ticket.say if subject.ticket else None, subject.confirm.seat
        else:
            say, focus = subject, None
        if not say:
            return None
        deliveries = self.table.world.deliveries(say).items()
        ears = [self._ear(say, seat, delivery, seat == focus) for seat, delivery in deliveries]
        return board.air_of(self.aliases, say, ears)

    def _ear(self, say: Say, seat: int, delivery: Delivery, is_focus: bool) -> Ear:
        reading = delivery.reading
        terms = marked_terms(reading.terms, say.terms) if reading else plain("no offer")
        cells = word_cells(delivery.heard, delivery.fates())
        return Ear(who(self.aliases, seat), "heard", cells, terms, is_focus)

    def _outcome(self) -> Outcome | None:
        attempt = self.subject
        if isinstance(attempt, Say):
            return wording.say_outcome(attempt)
        if not attempt:
            return None
        confirm, ticket = attempt.confirm, attempt.ticket
        said = ticket.terms.fields if ticket else confirm.fields
        confirmer = who(self.aliases, confirm.seat)
        lines = [Line(confirmer, "confirmed", marked_fields(confirm.fields, said))]
        if ticket:
            offerer = who(self.aliases, ticket.say.seat)
            lines.insert(0, Line(offerer, "said", marked_fields(said, said, ticket.terms.shields)))
        return board.confirm_outcome(
            lines, attempt.outcome, wording.attempt_text(self.aliases, attempt)
        )

    def _reception(self, say: Say) -> str:
        if not say.terms:
            return ""
        readings = [delivery.reading for delivery in self.table.world.deliveries(say).values()]
        right = sum(say.terms.matches(reading.terms) for reading in readings if reading)
        if say.private:
            return "It arrives intact." if right else "It arrives garbled."
        return f"{HOW_MANY[right]} it right."

    def _offer_behind(self, attempt: Attempt) -> str:
        if not attempt.ticket:
            return ""
        offerer, said = self.aliases[attempt.ticket.say.seat], attempt.ticket.terms
        if attempt.confirm.fields == said.fields:
            return f"That is what {offerer} offered."
        return f"{offerer} had said {said.goods}."
