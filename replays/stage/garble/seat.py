"""Garble as one seat heard it, with no sign of what the noise lost or changed."""

from django.utils.safestring import mark_safe

from engine.garble.events import Confirm, Deal, Say, Void
from engine.garble.view import GarbleView, Heard
from replays.stage.garble import board, wording
from replays.stage.garble.board import Air, Ear, Line, Noise, Outcome
from replays.stage.garble.markup import Phrase, marked_fields, marked_terms, plain, who, word_cells
from replays.stage.panels import Beat, Panel, SeatStage, Standing


class GarbleSeatStage(SeatStage[GarbleView]):
    view: GarbleView

    def follow(self, view: GarbleView, kind: str) -> Beat:
        self.view = view
        if view.round < 0:
            return Beat(wording.INTRODUCTION)
        if not view.this_turn:
            return Noise(view.interference).beat()
        seen = view.this_turn[-1]
        if isinstance(seen, Heard):
            return self._heard_beat(seen)
        if isinstance(seen, Say):
            return wording.say_beat(self.aliases, seen)
        if isinstance(seen, Confirm):
            return wording.confirm_beat(self.aliases, seen)
        if isinstance(seen, Deal):
            return wording.deal_beat(self.aliases, seen)
        return wording.void_beat(self.aliases, seen)

    def panels(self) -> dict[str, Panel]:
        view = self.view
        prices = [*(past.prices for past in view.history[-1:]), view.prices]
        panels = board.market_panels(self.aliases, view.forecast, prices, view.tape())
        fresh = [seen for seen in view.this_turn if isinstance(seen, Heard) and seen.has_ticket]
        offers = [
            (it.ticket, it.sender, _terms(it), it.last_turn) for it in (*view.tickets, *fresh)
        ]
        panels |= board.ticket_panels(self.aliases, view.rounds, offers)
        noise = Noise(view.interference) if view.round >= 0 else None
        return panels | board.air_panels(noise, self._air(), self._outcome())

    def standing(self, seat: int) -> Standing | None:
        view = self.view
        holdings = view.cash, view.units, view.airtime, view.notes
        return (
            board.trader_standing(view.contract, *holdings, view.prices)
            if seat == self.seat
            else None
        )

    def _heard_beat(self, heard: Heard) -> Beat:
        alias, sender = self.aliases[self.seat], self.aliases[heard.sender]
        if heard.reading:
            terms = heard.reading.terms
            sentence = f"{alias} hears {sender} offer to {terms.side.lower()} {terms.goods}."
        elif heard.has_ticket:
            sentence = (
                f"{sender} opens ticket {heard.ticket}, but {alias} can’t make out its terms."
            )
        else:
            sentence = f"{alias} hears {sender} talk, but no offer."
        ticket = f"#{heard.ticket} {_terms(heard)}" if heard.has_ticket else "talks"
        return Beat(sentence, mark_safe(f"{who(self.aliases, heard.sender)} {ticket}"))

    def _offer(self, ticket: int) -> Say | Heard | None:
        """What the seat has of the text that opened a ticket."""
        turns = [*(past.seen for past in self.view.history), self.view.this_turn]
        texts = (seen for turn in turns for seen in turn if isinstance(seen, Say | Heard))
        return next((text for text in texts if text.ticket == ticket), None)

    def _air(self) -> Air | None:
        if not self.view.this_turn:
            return None
        seen = self.view.this_turn[-1]
        text = seen if isinstance(seen, Say | Heard) else self._offer(seen.ticket)
        if not isinstance(text, Heard):
            return board.air_of(self.aliases, text) if text else None
        ear = Ear(who(self.aliases, self.seat), "heard", word_cells(text.words), _terms(text))
        channel = "on a private line" if text.private else "by radio"
        return Air(who(self.aliases, text.sender), channel, max(text.ticket, 0), (ear,))

    def _outcome(self) -> Outcome | None:
        seen = self.view.this_turn[-1] if self.view.this_turn else None
        if isinstance(seen, Say):
            return wording.say_outcome(seen)
        if isinstance(seen, Heard):
            return Outcome(text="Words may have been lost or changed, and it can’t tell which.")
        if isinstance(seen, Deal):
            said = board.said_fields(seen)
            lines = [Line(None, "Said", marked_fields(said, said))]
            return board.confirm_outcome(lines, seen, "Every deal is on the public tape.")
        confirms = [it for it in self.view.this_turn if isinstance(it, Confirm)]
        if not confirms:
            return None
        fields = confirms[0].fields
        lines = [Line(who(self.aliases, self.seat), "confirmed", marked_fields(fields, fields))]
        void = seen if isinstance(seen, Void) else None
        return board.confirm_outcome(
            lines, void, wording.reason_sentence(void.reason) if void else ""
        )


def _terms(heard: Heard) -> Phrase:
    return marked_terms(heard.reading.terms) if heard.reading else plain("no terms")
