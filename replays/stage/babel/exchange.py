"""One pair's round as far as a viewpoint knows it, and how it is told."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from engine.babel.scenes import ATTRIBUTES, LETTERS, VALUES, scene_words
from engine.text import counted
from replays.stage.babel.pictures import PICTURES, Picture
from replays.stage.drawing import draw
from replays.stage.panels import Beat, Panel, Standing


class Party(NamedTuple):
    seat: int
    alias: str


class Token(NamedTuple):
    key: int
    sent: str  # in the speaker's alphabet; empty if the viewpoint doesn't know it
    heard: str
    gloss: str = ""


class Card(NamedTuple):
    picture: Picture | None  # None if the viewpoint has not seen it
    letter: str = ""
    is_picked: bool = False
    is_target: bool = False

    @property
    def scene(self) -> SafeString:
        return _drawn(self.picture)


@dataclass(frozen=True)
class Exchange:
    speaker: Party
    listener: Party
    target: int | None = None
    lineup: tuple[int | None, ...] = (None,) * len(LETTERS)
    message: tuple[Token, ...] = ()
    pick: int | None = None
    reason: str = ""  # for a miss

    @property
    def picked(self) -> int | None:
        return None if self.pick is None else self.lineup[self.pick]

    @property
    def is_hit(self) -> bool:
        return self.pick is not None and self.picked == self.target

    @property
    def target_picture(self) -> Picture | None:
        return _picture(self.target)

    @property
    def picked_picture(self) -> Picture | None:
        return _picture(self.picked)

    def panels(self, row: int) -> dict[str, Panel]:
        cards = tuple(
            Card(
                _picture(scene),
                LETTERS[place],
                place == self.pick,
                self.pick is not None and scene == self.target,
            )
            for place, scene in enumerate(self.lineup)
        )
        speaker = (self.speaker, Card(self.target_picture))
        message = (self.speaker, self.listener, self.message)
        panels = {
            f"speaker{row}": Panel("babel/speaker.html", speaker),
            f"message{row}": Panel("babel/message.html", message),
            f"lineup{row}": Panel("babel/lineup.html", (self.listener, cards)),
        }
        if self.picked is not None and self.target is not None:
            values = zip(ATTRIBUTES, VALUES[self.picked], VALUES[self.target], strict=True)
            checks = tuple((name, picked == wanted) for name, picked, wanted in values)
            panels[f"checks{row}"] = Panel("babel/checks.html", checks)
            panels[f"verdict{row}"] = Panel("babel/verdict.html", (self.is_hit, self.reason))
        return panels

    def speak_beat(self) -> Beat:
        count = counted(len(self.message), "glyph")
        speaker, listener = self.speaker.alias, self.listener.alias
        glyphs = "".join(f"<i data-k={t.key}>{t.sent or t.heard}</i>" for t in self.message)
        line = f"{_name(self.speaker)} sent {glyphs}"
        if self.target is None:
            sentence = f"{speaker} sent {count}. {listener} must pick the card that they describe."
            return Beat(sentence, mark_safe(line))
        scene = scene_words(self.target)
        sentence = f"{speaker} sent {listener} {count} to describe {scene}."
        return Beat(sentence, mark_safe(f"{line} for {scene}"))

    def pick_beat(self) -> Beat:
        assert self.pick is not None and self.picked is not None and self.target is not None
        picked = f"picked {LETTERS[self.pick]}, {scene_words(self.picked)}"
        if self.is_hit:
            verdict, css, sign = "A hit: both score.", "hit", "✓"
        else:
            verdict = f"A miss: the target was {scene_words(self.target)}."
            css, sign = "miss", "✗"
        line = f"<span class={css}>{sign} {css}</span>{_name(self.listener)} {picked}"
        mark = "".join(f"<i class='{css} s{party.seat}'>{sign}</i>" for party in self.parties())
        sentence = f"{self.listener.alias} {picked}. {verdict}"
        return Beat(sentence, mark_safe(line), mark_safe(mark), is_key=not self.is_hit)

    def parties(self) -> tuple[Party, Party]:
        return self.speaker, self.listener


def seat_standing(correct: int, played: int, notes: str) -> Standing:
    return Standing(f"{correct / played:.0%}" if played else "–", f"{correct} of {played}", notes)


def _picture(scene: int | None) -> Picture | None:
    return None if scene is None else PICTURES[scene]


@cache
def _drawn(picture: Picture | None) -> SafeString:
    return draw(Panel("babel/scene.html", picture))


def _name(party: Party) -> SafeString:
    return mark_safe(f"<b class=s{party.seat}>{party.alias}</b>")
