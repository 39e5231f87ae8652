from dataclasses import replace
from typing import Any

from engine.babel.analyst import BabelAnalyst
from engine.babel.events import Pair, Pick, Round, Speak
from engine.babel.misses import explain
from engine.events import Event
from replays.stage.babel import tabs
from replays.stage.babel.exchange import Exchange, Party, Token, seat_standing
from replays.stage.babel.glyphs import marked
from replays.stage.babel.pictures import SPRITE
from replays.stage.panels import Beat, Panel, SpectatorStage, Standing

INTRODUCTION = (
    "Four players share no language. Speakers describe a card in glyphs, and listeners look for it."
)


class BabelStage(SpectatorStage[BabelAnalyst]):
    tabs = tabs.TABS

    def __init__(self, analyst: BabelAnalyst) -> None:
        super().__init__(analyst)
        self.table = analyst.table
        self.exchanges: list[Exchange] = []
        self.active = 0

    def follow(self, event: Event) -> Beat:
        if isinstance(event, Round):
            self.exchanges, self.active = list(map(self._dealt, event.pairs)), 0
            pairs = (f"{it.speaker.alias} speaks to {it.listener.alias}" for it in self.exchanges)
            return Beat(f"New cards. {', and '.join(pairs)}.")
        if isinstance(event, Speak):
            return self._update(event.pair, message=self._tokens(event)).speak_beat()
        if isinstance(event, Pick):
            return self._update(event.pair, pick=event.pick, reason=self._reason()).pick_beat()
        return Beat(INTRODUCTION)

    def panels(self) -> dict[str, Panel]:
        panels = {"sprite": Panel("babel/sprite.html", SPRITE)}
        for row, exchange in enumerate(self.exchanges):
            panels |= exchange.panels(row)
            if row == self.active:
                panels[f"active{row}"] = Panel("babel/active.html", None)
        return panels

    def round_panels(self) -> dict[str, Panel]:
        return tabs.panels(self.analyst)

    def standing(self, seat: int) -> Standing:
        table = self.table
        correct = table.as_speaker[seat] + table.as_listener[seat]
        return seat_standing(correct, len(table.histories[seat]), table.notes[seat])

    def marked(self, text: str, seat: int) -> str:
        return marked(text, self.table.scripts[seat])

    def glance(self) -> Panel:
        return Panel("babel/glance.html", self.exchanges[self.active] if self.exchanges else None)

    def _dealt(self, pair: Pair) -> Exchange:
        speaker, listener = (Party(s, self.table.aliases[s]) for s in (pair.speaker, pair.listener))
        return Exchange(speaker, listener, pair.target, pair.lineup)

    def _update(self, pair: int, **changes: Any) -> Exchange:
        self.active = pair
        self.exchanges[pair] = replace(self.exchanges[pair], **changes)
        return self.exchanges[pair]

    def _tokens(self, event: Speak) -> tuple[Token, ...]:
        sent, heard = self.table.scripts[event.seat], self.table.scripts[event.other]
        readings = self.analyst.corpus.glosses(event.seat, event.other, event.tokens)
        return tuple(
            Token(token, sent[token], heard[token], reading.gloss if reading else "?")
            for token, reading in zip(event.tokens, readings, strict=True)
        )

    def _reason(self) -> str:
        corpus = self.analyst.corpus
        miss = explain(corpus, len(corpus.answers) - 1)
        return self.marked(miss.text, miss.listener) if miss else ""
