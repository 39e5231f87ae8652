"""Lays out the words on the air for `garble/preview.svg`, from the markup that the stage made."""

import re
from collections.abc import Mapping, Sequence
from html import unescape
from itertools import accumulate
from typing import Any, NamedTuple

from django.utils.html import strip_tags

from replays.stage.card_type import Type
from replays.stage.garble.board import Air, Ear, Noise, Outcome

WORD = Type("bold", 24)
WORDS_WIDTH, WIDEST_WORD, WORD_GAP = 590, 190, 22
ROW_HEIGHT = 44
LOST_WORD = "00"  # never drawn: it gives a lost word's box its width

_PIECE = re.compile(r"<(em|u|b)(?: class=s(\d))?>(.*?)</\1>|([^<]+)")
_CELL = re.compile(r"<td(?: class=(\w+))?>(<em>)?(.*?)(?=<td|$)", re.DOTALL)


class Piece(NamedTuple):
    """A run of a line: plain, changed (`em`), said twice (`u`), or a seat's name."""

    text: str
    tag: str
    seat: str


class Word(NamedTuple):
    text: str
    fate: str  # swap, drop, static, or empty
    x: int = 0
    width: int = 0


class Row(NamedTuple):
    y: int
    name: list[Piece]
    words: list[Word]
    terms: list[Piece]


class Preview(NamedTuple):
    noise: Noise
    air: Air | None
    sender: list[Piece]
    rows: list[Row]
    outcome: Outcome | None
    steps: list[tuple[list[Piece], list[Piece]]]  # of a confirm: said, confirmed, settled


def picture(panels: Mapping[str, Any]) -> Preview | None:
    if "noise" not in panels:
        return None
    air: Air | None = panels.get("air")
    outcome: Outcome | None = panels.get("outcome")
    steps = [
        (_pieces(f"{line.name} {line.verb}"), [Piece(*field, "") for field in line.fields])
        for line in (outcome.lines if outcome else ())
    ]
    ears = air.ears if air else ()
    if steps:  # they take the room of the listeners that didn't confirm
        ears = (*ears[:1], *(ear for ear in ears[1:] if ear.is_focus))
    sender = _pieces(air.sender) if air else []
    return Preview(panels["noise"], air, sender, _rows(ears), outcome, steps)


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
        name = _pieces(f"{ear.name} {ear.verb}")
        rows.append(Row(place * ROW_HEIGHT, name, placed + more, _pieces(ear.terms)))
    return rows


def _words(cells: str) -> list[Word]:
    return [
        Word(
            LOST_WORD if lost else WORD.fitted(unescape(strip_tags(html)), WIDEST_WORD),
            "swap" if swapped else lost,
        )
        for lost, swapped, html in _CELL.findall(cells)
    ]


def _pieces(html: str) -> list[Piece]:
    return [Piece(inner or plain, tag, seat) for tag, seat, inner, plain in _PIECE.findall(html)]
