import re
from collections.abc import Sequence

from engine.errors import IllegalMove
from engine.events import Event, Json, Reason, Start
from engine.garble import disagreements
from engine.garble.events import NO_TICKET, RADIO, SEATS, Confirm, Deal, End, Say, Turn, Void
from engine.garble.market import AIRTIME, CONFIRM_AIRTIME, Books, Ticket, resolve
from engine.garble.view import MAX_NOTES, MAX_TEXT, MAX_TICKET, Claim, Decision, GarbleView, Seen
from engine.garble.witness import Memories, tidings
from engine.garble.words import COMMODITIES, MAX_NUMBER, MAX_WORDS, scan, words_of
from engine.garble.world import world_for
from engine.table import Config, Table
from engine.text import clip

PIECE = re.compile(r"[^ \t\v\f]+")


def fit_text(text: str) -> str:
    """Cut a text down to one line that the radio will carry."""
    text = clip(text, MAX_TEXT).replace("\n", " ").replace("\r", " ")
    if len(text) > 2 * MAX_WORDS and len(pieces := PIECE.findall(text)) > MAX_WORDS:
        return " ".join(pieces[:MAX_WORDS])
    return text


def check_claim(claim: Claim) -> None:
    for name, value, low, high in (
        ("ticket", claim.ticket, 1, MAX_TICKET),
        ("qty", claim.qty, 0, MAX_NUMBER),
        ("commodity", claim.commodity, 0, len(COMMODITIES) - 1),
        ("price", claim.price, 0, MAX_NUMBER),
    ):
        if not low <= value <= high:
            raise IllegalMove(f"a confirm's {name} must be from {low} to {high}")


class GarbleTable(Table[GarbleView, Decision]):
    """A seat's decision is logged in two places: its say, and later its confirm, if it has one.

    The log doesn't record a choice not to confirm. So a table restored in mid-turn asks again each
    seat whose confirm could still come, and takes from the answer only what is not yet logged.
    """

    seats = SEATS

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.world = world_for(config.seed, config.rounds, config.dials["noise"])
        self.prices = self.world.prices[0]
        self.books = Books.opening(self.world.contracts)
        self.opened = self.books.copy()  # as this turn opened
        self.tickets: dict[int, Ticket] = {}
        self.tape: list[Deal] = []
        self.voids = [0] * SEATS
        self.says: list[Say] = []  # this turn's
        self.unresolved: Confirm | None = None
        self._next_confirmer = SEATS
        self._finished_turns: list[list[Event]] = []
        self._this_turn: list[Event] = []
        self._memories = Memories(self.world)

    def open_tickets(self) -> list[Ticket]:
        """Those that are neither settled nor expired, including this turn's."""
        return [t for t in self.tickets.values() if not t.deal and self.round <= t.last_turn]

    def portfolios(self) -> tuple[int, ...]:
        return self.books.portfolios(self.prices)

    def holds(self) -> list[int]:
        return [contract.hold(self.prices) for contract in self.world.contracts]

    def due(self) -> list[int]:
        return [seat for seat in range(self._next_confirmer, SEATS) if seat not in self.held]

    def decision_view(self, seat: int) -> GarbleView:
        return self._view(seat, self.opened, (), self.round - 1)

    def view(self, seat: int) -> GarbleView:
        seen = tuple(self._memories.sift(self._this_turn)[seat])
        return self._view(seat, self.books, seen, self.round)

    def witnessed(self, seat: int) -> bool:
        event = self.events[-1]
        return isinstance(event, Start | Turn | End) or seat in tidings(self.world, event)

    def check(self, seat: int, move: Decision) -> None:
        if move.confirm:
            check_claim(move.confirm)

    def between_rounds(self) -> bool:
        return not self.unresolved and self._awaited_seat() is None

    def opening(self, index: int) -> Turn:
        weather, prices = self.world.weather[index], self.world.prices[index]
        portfolios, airtime = self.books.portfolios(prices), tuple(self.books.airtime)
        return Turn(index, weather.interference, weather.burst, prices, portfolios, airtime)

    def next_in_round(self) -> Event | None:
        if confirm := self.unresolved:
            return resolve(confirm, self.tickets.get(confirm.ticket), self.books)
        seat = self._awaited_seat()
        if seat is None or seat not in self.held:
            return None
        decision, scripted = self.held[seat]
        if len(self.says) < SEATS:
            return self._transmit(seat, decision, scripted)
        claim = decision.confirm
        assert claim
        return Confirm(self.round, seat, claim.ticket, claim.side, *claim.fields, scripted)

    def ending(self, reason: Reason) -> End:
        return End(self.round + 1, reason, self.prices, self.portfolios(), tuple(self.scores()))

    def absorb(self, event: Event) -> None:
        books = self.books
        if isinstance(event, Say):
            self.says.append(event)
            books.airtime[event.seat] = event.airtime_left
            books.notes[event.seat] = event.notes or ""
            if event.terms:
                self.tickets[event.ticket] = Ticket(event, event.terms, len(self.events) - 1)
        elif isinstance(event, Confirm):
            self.unresolved, self._next_confirmer = event, event.seat + 1
            books.airtime[event.seat] = max(0, books.airtime[event.seat] - CONFIRM_AIRTIME)
        elif isinstance(event, Deal):
            self.unresolved = None
            self.tickets[event.ticket].deal = event
            self.tape.append(event)
            books.settle(event)
        elif isinstance(event, Void):
            self.unresolved = None
            self.voids[event.seat] += 1
        elif isinstance(event, Turn):
            if event.turn:
                self._finished_turns.append(self._this_turn)
            self._this_turn, self.says, self._next_confirmer = [], [], 0
            self.prices, self.opened = event.prices, books.copy()
        else:
            self._next_confirmer = SEATS
        self._this_turn.append(event)

    def scores(self) -> list[float]:
        return self.books.scores(self.prices)

    def config_json(self) -> Json:
        return {
            "turns": self.config.rounds,
            "seed": self.config.seed,
            "noiseScale": self.config.dials["noise"],
            "sampled": True,
            "commodities": list(COMMODITIES),
            "airtimeBudget": AIRTIME,
        }

    def results_json(self) -> Json:
        deals = [[d for d in self.tape if seat in (d.seller, d.buyer)] for seat in range(SEATS)]
        return {
            "scores": self.scores(),
            "portfolio": list(self.portfolios()),
            "hold": self.holds(),
            "cash": list(self.books.cash),
            "units": [list(units) for units in self.books.units],
            "deals": [len(own) for own in deals],
            "misheard": [sum(deal.misheard for deal in own) for own in deals],
            "voids": list(self.voids),
            "airtimeUsed": [AIRTIME - left for left in self.books.airtime],
            "turns": self.round + 1,
            "maxTurns": self.config.rounds,
            "reason": self.reason,
        }

    def submit_recorded(self, events: Sequence[Event], step: int) -> None:
        """A say is held as a decision with no confirm, until the file shows one."""
        event = events[step]
        if isinstance(event, Say) and event.seat in self.due():
            decision = Decision(event.text, None, event.notes or "", event.channel, event.clipped)
            self.submit(event.seat, decision, scripted=event.scripted)
        elif isinstance(event, Confirm) and len(self.says) == SEATS and not self.unresolved:
            if not self._next_confirmer <= event.seat < SEATS:
                raise IllegalMove("seats 0 to 4 confirm in that order, at most once in a turn")
            del self.held[event.seat]
            claim = Claim(event.ticket, event.side, *event.fields)
            self.submit(event.seat, Decision(confirm=claim), scripted=event.scripted)

    def disagreement(self, derived: Event, recorded: Event, key: str) -> str | None:
        return disagreements.explain(derived, recorded, key)

    def _awaited_seat(self) -> int | None:
        """The seat whose say or confirm comes next, or might."""
        if self.round >= 0 and len(self.says) < SEATS:
            return len(self.says)
        for seat in range(self._next_confirmer, SEATS):
            if seat not in self.held or self.held[seat][0].confirm:
                return seat
        return None

    def _transmit(self, seat: int, decision: Decision, scripted: bool) -> Say:
        airtime = self.books.airtime[seat]
        wanted = fit_text(decision.text) if airtime else ""
        text = clip(wanted, airtime)
        reading = scan(words_of(text))
        private = decision.channel != seat and 0 <= decision.channel < SEATS
        return Say(
            turn=self.round,
            seat=seat,
            channel=decision.channel if private else RADIO,
            text=text,
            cost=len(text),
            airtime_left=airtime - len(text),
            silent=not airtime,
            clipped=len(wanted) > airtime
            or (decision.already_clipped and len(text) == airtime > 0),
            ticket=len(self.tickets) + 1 if reading else NO_TICKET,
            scripted=scripted,
            terms=reading.terms if reading else None,
            notes=clip(decision.notes, MAX_NOTES) or self.books.notes[seat] or None,
        )

    def _view(
        self, seat: int, books: Books, this_turn: tuple[Seen, ...], deals_through: int
    ) -> GarbleView:
        self._memories.catch_up(self._finished_turns)
        weather = self.world.weather[max(self.round, 0)]
        tickets = [
            heard
            for heard in self._memories.unexpired_offers[seat]
            if not (deal := self.tickets[heard.ticket].deal) or deal.turn > deals_through
        ]
        return GarbleView(
            seat=seat,
            aliases=self.aliases,
            round=self.round,
            rounds=self.config.rounds,
            interference=weather.interference if self.round >= 0 else weather.forecast,
            forecast=self.world.forecast,
            prices=self.prices,
            contract=books.contracts[seat],
            cash=books.cash[seat],
            units=books.units[seat],
            airtime=books.airtime[seat],
            notes=books.notes[seat],
            history=self._memories.histories[seat],
            this_turn=this_turn,
            tickets=tuple(tickets),
        )
