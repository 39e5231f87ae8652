"""The small pieces that a match draws thousands of times, and so not through templates."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from engine.garble.noise import Fate
from engine.garble.words import COMMODITIES, Terms, Trade

LOST = {Fate.DROP: "<td class=drop>lost", Fate.STATIC: "<td class=static>static"}


def who(aliases: Sequence[str], seat: int) -> SafeString:
    return mark_safe(f"<b class=s{seat}>{aliases[seat]}</b>")


def field_texts(qty: int, commodity: int, price: int) -> tuple[str, str, str]:
    return str(qty), COMMODITIES[commodity], str(price)


def terms_html(trade: Trade, *, against: Trade | None = None) -> SafeString:
    """An offer's shielded fields are boxed. With `against`, those that differ are marked."""
    if against:
        tags = ["em" * (a != b) for a, b in zip(trade.fields, against.fields, strict=True)]
    else:
        shields = trade.shields if isinstance(trade, Terms) else (False,) * 3
        tags = ["u" * shielded for shielded in shields]
    qty, commodity, price = (
        f"<{tag}>{text}</{tag}>" if tag else text
        for tag, text in zip(tags, field_texts(*trade.fields), strict=True)
    )
    return mark_safe(f"{trade.side} {qty} {commodity} at {price}")


def word_cells(words: Iterable[str], fates: Iterable[Fate] | None = None) -> SafeString:
    return mark_safe("".join(map(_cell, words) if fates is None else map(_cell, words, fates)))


@lru_cache(maxsize=2048)
def _cell(word: str, fate: Fate = Fate.OK) -> str:
    if fate is Fate.SWAP:
        return f"<td><em>{word}</em>"
    if fate in LOST:
        return LOST[fate]
    # Only a word that isn't ASCII can be long without being of interest, or run right to left.
    return f"<td>{word}" if word.isascii() and len(word) < 13 else f"<td><bdi>{escape(word)}</bdi>"
