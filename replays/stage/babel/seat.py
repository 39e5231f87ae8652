"""Babel as one seat saw it: this round's exchange, and under it the one before."""

from engine.babel.scenes import LETTERS, scene_words
from engine.babel.view import BabelView, Listening, PastRound, Speaking
from replays.stage.babel import tabs
from replays.stage.babel.exchange import Exchange, Party, Token, seat_standing
from replays.stage.babel.glyphs import marked
from replays.stage.babel.pictures import SPRITE
from replays.stage.panels import Beat, Panel, SeatStage, Standing


class BabelSeatStage(SeatStage[BabelView]):
    tabs = tabs.TABS
    view: BabelView

    def follow(self, view: BabelView, kind: str) -> Beat:
        self.view = view
        task = view.task
        if task is None:
            if view.history:
                return self._finished(view.history[-1]).pick_beat()
            return Beat(f"{view.alias} has 16 glyphs that mean nothing yet, and three partners.")
        if task.message:
            return self._under_way(task).speak_beat()
        if isinstance(task, Speaking):
            return Beat(f"{view.alias} must describe {scene_words(task.target)} to {task.partner}.")
        return Beat(f"{view.alias} waits for a message from {task.partner}.")

    def panels(self) -> dict[str, Panel]:
        view = self.view
        exchanges = [self._under_way(view.task)] if view.task else []
        exchanges += map(self._finished, reversed(view.history[-2:]))
        panels = {"sprite": Panel("babel/sprite.html", SPRITE)}
        for row, exchange in enumerate(exchanges[:2]):
            panels |= exchange.panels(row)
            panels["active0"] = Panel("babel/active.html", None)
        return panels

    def round_panels(self) -> dict[str, Panel]:
        return tabs.seat_panels(self.view, self.seat)

    def standing(self, seat: int) -> Standing | None:
        if seat != self.seat:
            return None
        history = self.view.history
        return seat_standing(sum(past.correct for past in history), len(history), self.view.notes)

    def marked(self, text: str, seat: int) -> str:
        return marked(text, self.view.alphabet)

    def _under_way(self, task: Speaking | Listening) -> Exchange:
        speaks = isinstance(task, Speaking)
        speaker, listener = self._parties(task.partner, speaks)
        message = self._tokens(task.message or "", speaks)
        if isinstance(task, Speaking):
            return Exchange(speaker, listener, task.target, message=message)
        if task.lineup:
            return Exchange(speaker, listener, lineup=task.lineup, message=message)
        return Exchange(speaker, listener)

    def _finished(self, past: PastRound) -> Exchange:
        speaker, listener = self._parties(past.partner, past.spoke)
        picked = tuple(past.picked if at == past.pick else None for at in range(len(LETTERS)))
        message = self._tokens(past.message, past.spoke)
        return Exchange(speaker, listener, past.target, past.lineup or picked, message, past.pick)

    def _parties(self, partner: str, speaks: bool) -> tuple[Party, Party]:
        own, other = Party(self.seat, self.view.alias), Party(self.aliases.index(partner), partner)
        return (own, other) if speaks else (other, own)

    def _tokens(self, message: str, speaks: bool) -> tuple[Token, ...]:
        """Numbered by the alphabet's order, which says nothing of the tokens' ids."""
        key = self.view.alphabet.index
        return tuple(Token(key(it), it, "") if speaks else Token(key(it), "", it) for it in message)
