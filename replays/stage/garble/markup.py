"""Small values that write their own HTML: a match draws too many of them for templates."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat, starmap
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from engine.garble.noise import Fate
from engine.garble.words import COMMODITIES, Terms

Fields = tuple[int, int, int]

CHANGED, SHIELDED = "em", "u"
LOST = {Fate.DROP: "<td class=drop>lost", Fate.STATIC: "<td class=static>static"}


class Piece(NamedTuple):
    """Our own words, never a seat's: plain, `CHANGED`, `SHIELDED`, or a seat's name."""

    text: str
    tag: str = ""
    seat: int | None = None

    def __str__(self) -> SafeString:
        if self.seat is not None:
            return mark_safe(f"<b class=s{self.seat}>{self.text}</b>")
        return mark_safe(f"<{self.tag}>{self.text}</{self.tag}>" if self.tag else self.text)


class Phrase(tuple[Piece, ...]):
    def __str__(self) -> SafeString:
        return mark_safe(" ".join(map(str, self)))


class Cells(tuple[tuple[str, Fate], ...]):
    """A text's words, each with its fate, as the cells of a row."""

    def __str__(self) -> SafeString:
        return mark_safe("".join(starmap(_cell, self)))


def who(aliases: Sequence[str], seat: int) -> Piece:
    return Piece(aliases[seat], seat=seat)


def plain(text: str) -> Phrase:
    return Phrase([Piece(text)])


def marked_fields(fields: Fields, against: Fields, shields: Iterable[bool] = ()) -> Phrase:
    qty, commodity, price = fields
    texts = str(qty), COMMODITIES[commodity], str(price)
    tags = (
        CHANGED if value != other else SHIELDED * shielded
        for value, other, shielded in zip(fields, against, shields or repeat(False), strict=False)
    )
    return Phrase(map(Piece, texts, tags))


@lru_cache(maxsize=2048)
def marked_terms(terms: Terms, said: Terms | None = None) -> Phrase:
    """With its shields marked; or as a reading of what was `said`, with its changes."""
    against, shields = (said.fields, ()) if said else (terms.fields, terms.shields)
    qty, commodity, price = marked_fields(terms.fields, against, shields)
    return Phrase([Piece(terms.side), qty, commodity, Piece("at"), price])


def word_cells(words: Iterable[str], fates: Iterable[Fate] = ()) -> Cells:
    return Cells(zip(words, fates or repeat(Fate.OK), strict=False))


@lru_cache(maxsize=2048)
def _cell(word: str, fate: Fate) -> str:
    if fate is Fate.SWAP:
        return f"<td><em>{word}</em>"
    if fate in LOST:
        return LOST[fate]
    # An ASCII word holds only letters and digits. Any other may run right to left.
    return f"<td>{word}" if word.isascii() and len(word) < 13 else f"<td><bdi>{escape(word)}</bdi>"
