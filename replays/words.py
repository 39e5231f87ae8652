"""What counts as a word in search. Both databases are given words, and split no text themselves."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

MAX_LETTERS = 40
SNIPPET_LEAD, SNIPPET_LENGTH = 40, 170

# Each glyph is a word, and so is each character of the scripts that use no spaces.
LETTER = r"[^\W_\u3040-\u9fff]"
SIGN = r"[^\x00-\xbf\s\u2000-\u206f\ufe00-\ufe0f\ufffd]"
WORD = re.compile(f"{LETTER}+|{SIGN}")

Piece = tuple[str, bool]  # of a snippet, and whether it matches


def words_in(text: str) -> list[str]:
    return [word.casefold()[:MAX_LETTERS] for word in WORD.findall(text)]


def distinct_words(texts: Iterable[str]) -> str:
    chunks = set(" ".join(set(texts)).split())  # notes repeat, and `split` is far quicker than WORD
    return " ".join(sorted(set(words_in(" ".join(chunks)))))


@dataclass(frozen=True)
class Search:
    """Words that must all occur. The last may be unfinished, since people search as they type."""

    text: str

    @cached_property
    def words(self) -> list[str]:
        return words_in(self.text)

    @property
    def best_fit(self) -> int:
        return len(self._patterns) + 1

    def fit(self, text: str) -> int:
        """A point for each word that the text holds, and one more if it holds the whole phrase."""
        folded = text.casefold()
        found = sum(1 for pattern in self._patterns if pattern.search(folded))
        return found and found + (self.text.casefold() in folded)

    def snippet(self, text: str) -> list[Piece]:
        """The part of a text around the phrase, or else around its first matching word."""
        text = " ".join(text.replace("\0", " ").split())
        spans = [word.span() for word in WORD.finditer(text) if self._matches(word[0])]
        phrase = text.lower().find(self.text.lower())
        first = next((start for start, _ in spans if start >= phrase), 0)
        at = text.find(" ", first - SNIPPET_LEAD, first) + 1 or first if first > SNIPPET_LEAD else 0
        end = at + SNIPPET_LENGTH
        pieces = [("…" if at else "", False)]
        for start, stop in spans:
            if at <= start < end:
                pieces += [(text[at:start], False), (text[start:stop], True)]
                at = stop
        return [*pieces, (text[at:end] + ("…" if max(at, end) < len(text) else ""), False)]

    def _matches(self, found: str) -> bool:
        word = found.casefold()[:MAX_LETTERS]
        return word in self.words or word.startswith(self.words[-1])

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        patterns = []
        for word in dict.fromkeys(self.words):
            pattern = literal = re.escape(word)
            if re.match(LETTER, word):
                # The word comes first and looks behind itself, so `re` can skip straight to it.
                pattern += f"(?<!{LETTER}{literal})"
                if word != self.words[-1] and len(word) < MAX_LETTERS:
                    pattern += f"(?!{LETTER})"
            patterns.append(re.compile(pattern))
        return patterns
