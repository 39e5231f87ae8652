"""Lays out the words on the air for `garble/preview.svg`."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from engine.garble.noise import Fate
from replays.stage.card_type import Type
from replays.stage.garble.board import Air, Ear, Noise, Outcome
from replays.stage.garble.markup import Cells

WORD = Type("bold", 24)
WORDS_WIDTH, WIDEST_WORD, WORD_GAP = 590, 190, 22
ROW_HEIGHT = 44
LOST_WORD = "00"  # never drawn: it gives a lost word's box its width


class Word(NamedTuple):
    text: str
    fate: str  # swap, drop, static, or empty
    x: int = 0
    width: int = 0


class Row(NamedTuple):
    y: int
    ear: Ear
    words: list[Word]


class Preview(NamedTuple):
    noise: Noise
    air: Air | None
    rows: list[Row]
    outcome: Outcome | None


def picture(panels: Mapping[str, Any]) -> Preview | None:
    if "noise" not in panels:
        return None
    air: Air | None = panels.get("air")
    outcome: Outcome | None = panels.get("outcome")
    ears = air.ears if air else ()
    if outcome and outcome.lines:  # they take the room of the listeners that didn't confirm
        ears = (*ears[:1], *(ear for ear in ears[1:] if ear.is_focus))
    return Preview(panels["noise"], air, _rows(ears), outcome)


def _rows(ears: Sequence[Ear]) -> list[Row]:
    """Words line up in columns, as many as there is room for."""
    texts = [_words(ear.cells) for ear in ears]
    widths = [
        max(WORD.width(word.text) for word in column) + WORD_GAP
        for column in zip(*texts, strict=True)
    ]
    lefts = list(accumulate(widths, initial=0))
    shown = sum(right <= WORDS_WIDTH for right in lefts[1:])
    rows = []
    for place, (ear, words) in enumerate(zip(ears, texts, strict=True)):
        placed = [it._replace(x=lefts[i], width=widths[i]) for i, it in enumerate(words[:shown])]
        more = [Word("…", "", lefts[shown], 30)] if words[shown:] else []
        rows.append(Row(place * ROW_HEIGHT, ear, placed + more))
    return rows


def _words(cells: Cells) -> list[Word]:
    return [
        Word(WORD.fitted(word, WIDEST_WORD) or LOST_WORD, "" if fate is Fate.OK else fate)
        for word, fate in cells
    ]
