"""From a text to its words, and from words, said or heard, to terms."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from engine.events import Wire
from engine.text import listed

COMMODITIES = ("ORE", "OAT", "TIN", "TAR")
FIELDS = ("quantity", "commodity", "price")
MAX_WORDS = 32
MAX_NUMBER = 99

Words = tuple[str, ...]

_UP_TO_TWENTY = (
    *("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "TEN"),
    *("ELEVEN", "TWELVE", "THIRTEEN", "FOURTEEN", "FIFTEEN", "SIXTEEN", "SEVENTEEN"),
    *("EIGHTEEN", "NINETEEN", "TWENTY"),
)
_TENS = ("THIRTY", "FORTY", "FIFTY", "SIXTY", "SEVENTY", "EIGHTY", "NINETY")
_DIGITS = (*string.digits, *(f"{number:02}" for number in range(100)))
_PARTNERS = (
    *(("FIVE", "NINE"), ("TEN", "TWO"), ("THREE", "SIX"), ("TWENTY", "TWELVE")),
    *zip(_TENS, _UP_TO_TWENTY[13:20], strict=True),
    *(("ORE", "OAT"), ("TIN", "TAR")),
)
_FOLDED = {
    code: chr(code).upper() if chr(code).isalnum() else " "  # only ASCII is touched
    for code in range(128)
}


def _digit_neighbours(word: str) -> Words:
    stem, last = word[:-1], int(word[-1])
    return stem or word + "0", f"{stem}{(last + 1) % 10}", f"{stem}{(last - 1) % 10}"


NUMBERS = {
    **{word: int(word) for word in _DIGITS},
    **{word: number for number, word in enumerate(_UP_TO_TWENTY)},
    **{word: 10 * tens for tens, word in enumerate(_TENS, start=3)},
}
VALUES = NUMBERS | {word: index for index, word in enumerate(COMMODITIES)}
# What noise can turn a word into, and so what a confirmer may claim to have heard.
NEIGHBOURS: dict[str, Words] = {
    **{word: _digit_neighbours(word) for word in _DIGITS},
    **{a: (b,) for pair in _PARTNERS for a, b in (pair, pair[::-1])},
}


class Side(StrEnum):
    """Always from the point of view of the seat that made the offer."""

    SELL = "SELL"
    BUY = "BUY"


class Trade:
    """Anything that names a side and the three fields: an offer's terms, or a confirm's."""

    __slots__ = ()
    side: Side
    qty: int
    commodity: int
    price: int

    @property
    def fields(self) -> tuple[int, int, int]:
        """In the order of `FIELDS`."""
        return self.qty, self.commodity, self.price

    @property
    def goods(self) -> str:
        return goods(*self.fields)

    @property
    def phrase(self) -> str:
        return f"{self.side} {self.goods}"

    def matches(self, other: "Trade") -> bool:
        return self.side == other.side and self.fields == other.fields


@dataclass(frozen=True, slots=True)
class Terms(Trade, Wire):
    side: Side
    qty: int
    commodity: int
    price: int
    k_qty: int  # how often the value occurs
    k_com: int
    k_price: int

    @property
    def shields(self) -> tuple[bool, bool, bool]:
        """Which fields occur more than once, in the order of `FIELDS`."""
        return self.k_qty > 1, self.k_com > 1, self.k_price > 1

    @property
    def repeated_fields(self) -> list[str]:
        return list(compress(FIELDS, self.shields))

    @property
    def phrase_with_repeats(self) -> str:
        return f"{self.phrase}, with {listed(self.repeated_fields or ['no field'])} repeated"


class Reading(NamedTuple):
    """Terms, and the word that each field was taken from."""

    terms: Terms
    words: tuple[str, str, str]

    def allowed(self) -> list[tuple[int, ...]]:
        """For each field, the values that a confirm may assert if these were the words said."""
        return [
            (VALUES[word],) if shielded else near_values(word)
            for word, shielded in zip(self.words, self.terms.shields, strict=True)
        ]


def goods(qty: int, commodity: int, price: int) -> str:
    """'5 ORE at 12'."""
    return f"{qty} {COMMODITIES[commodity]} at {price}"


def near_values(word: str) -> tuple[int, ...]:
    """A number's or commodity's own value, and then those of its neighbours."""
    return tuple([VALUES[near] for near in (word, *NEIGHBOURS.get(word, ()))])


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    return tuple(filter(None, text.translate(_FOLDED).split(" ")))[:MAX_WORDS]


def sort_words(words: Words) -> tuple[Side, list[str], list[str], list[str]] | None:
    """The side, and the words that compete for each field. None without a side and an AT."""
    for start, word in enumerate(words):
        if word in ("SELL", "BUY") and "AT" in words[start:]:
            at = words.index("AT", start)
            between = words[start:at]
            return (
                Side(word),
                [word for word in between if word in NUMBERS],
                [word for word in between if word in COMMODITIES],
                [word for word in words[at:] if word in NUMBERS],
            )
    return None


@lru_cache(maxsize=16384)
def scan(words: Words) -> Reading | None:
    parts = sort_words(words)
    if not parts or not all(parts):
        return None
    side, quantities, commodities, prices = parts
    qty, k_qty = _first_commonest(quantities[::-1])
    commodity, k_com = _first_commonest(commodities[::-1])
    price, k_price = _first_commonest(prices)
    if VALUES[qty] == 0:
        return None
    terms = Terms(side, VALUES[qty], VALUES[commodity], VALUES[price], k_qty, k_com, k_price)
    return Reading(terms, (qty, commodity, price))


def _first_commonest(words: Sequence[str]) -> tuple[str, int]:
    values = [VALUES[word] for word in words]
    value = max(values, key=values.count)
    return words[values.index(value)], values.count(value)
