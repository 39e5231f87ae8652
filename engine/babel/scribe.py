"""The strategy that the game rewards."""

from collections.abc import Sequence

from engine.babel.scenes import FEATURE_WORDS, FEATURES, possible_targets
from engine.babel.usage import Usage, least
from engine.babel.view import TOKENS, BabelMove, BabelView, Choice, Listening, Message, Speaking

EVERY_ROUND = -1


class Scribe:
    """Sends one glyph for each feature, and takes up the words of those it talks to.

    It assumes nothing of a glyph or of word order, so copies of it have no code in common until
    they have talked. Its numbers for tokens are only places in the view's alphabet.
    """

    def __init__(self) -> None:
        self.usage = Usage()
        self.alphabet = ""
        self.rounds_read = 0
        self.heard = 0  # the rounds in which it listened, as a mask
        self.talks: dict[str, int] = {}  # by partner: the rounds with it, in either role
        self.lines: dict[str, str] = {}  # by partner: its line of the notes, while that is current

    def __call__(self, view: BabelView, luck: int) -> BabelMove:
        self._catch_up(view)
        task = view.task
        if isinstance(task, Speaking):
            glyphs = "".join([self.alphabet[token] for token in self._speak(task, luck)])
            return Message(glyphs, self._notes() if view.history else _first_words(task, glyphs))
        assert isinstance(task, Listening) and task.message and task.lineup
        cards = self._listen(task.partner, self._tokens(task.message), task.lineup)
        first_guess = f"{task.partner}: {task.message} is new to me, so I went by the lineup."
        return Choice(cards[luck % len(cards)], self._notes() if view.history else first_guess)

    def _tokens(self, message: str) -> list[int]:
        return list(map(self.alphabet.index, message))

    def _catch_up(self, view: BabelView) -> None:
        if not self.talks:
            self.alphabet, self.talks = view.alphabet, dict.fromkeys(view.partners, 0)
        for past in view.history[self.rounds_read :]:
            bit = 1 << past.round
            self.usage.add(bit, self._tokens(past.message), past.target)
            self.heard |= 0 if past.spoke else bit
            self.talks[past.partner] |= bit
            self.lines.pop(past.partner, None)
        self.rounds_read = len(view.history)

    def _shared_with(self, partner: str) -> int:
        """All their talk while one code explains it; otherwise only what the partner has said."""
        talk = self.talks[partner]
        return talk if self.usage.is_one_code(talk) else talk & self.heard

    def _sources(self, partner: str) -> tuple[int, ...]:
        """The sets of rounds to go by, each breaking the ties of those before it."""
        talk = self.talks[partner]
        if self.heard.bit_count() > 1 and self.usage.is_one_code(self.heard):
            return self.heard, talk, EVERY_ROUND
        return self._shared_with(partner), self.heard, talk, EVERY_ROUND

    def _speak(self, task: Speaking, luck: int) -> list[int]:
        sources = self._sources(task.partner)
        free = list(range(TOKENS))
        message = []
        for feature in FEATURES[task.target]:
            tokens = self._words_for(feature, free, sources)
            luck, index = divmod(luck, len(tokens))
            message.append(tokens[index])
            free.remove(tokens[index])
        return message

    def _words_for(self, feature: int, tokens: list[int], sources: Sequence[int]) -> list[int]:
        usage = self.usage
        for among in sources:
            tokens = usage.best_tokens(tokens, feature, among)
            if len(tokens) > 1 and usage.shown[feature] & among:
                tokens = [t for t in tokens if usage.fits_word_order(t, feature, among)] or tokens
            if len(tokens) == 1:
                break
        return tokens

    def _listen(self, partner: str, message: list[int], lineup: tuple[int, ...]) -> list[int]:
        cards = possible_targets(lineup)
        if len(cards) > 1:
            for among in self._sources(partner):
                cards = least(cards, [self._misfit(message, lineup[c], among) for c in cards])
                if len(cards) == 1:
                    break
        return cards

    def _misfit(self, message: list[int], scene: int, among: int) -> int:
        """How far each feature is from its best token, and each token from its best feature."""
        misfit = self.usage.misfit
        grid = [[misfit(token, feature, among) for token in message] for feature in FEATURES[scene]]
        return sum(map(min, grid)) + sum(map(min, *grid))

    def _notes(self) -> str:
        for partner in self.talks.keys() - self.lines.keys():
            words = self._dictionary(self._shared_with(partner))
            self.lines[partner] = words and f"{partner}: {words}"
        return "\n".join(filter(None, map(self.lines.get, self.talks)))

    def _dictionary(self, among: int) -> str:
        """'⚓ star, ♭⌘ green/3?', where ♭ and ⌘ have only ever come together."""
        glyphs: dict[int, str] = {}
        for glyph, sent in zip(self.alphabet, self.usage.sent, strict=True):
            if sent := sent & among:
                glyphs[sent] = glyphs.get(sent, "") + glyph
        entries: dict[int, str] = {}
        for word, shown in zip(FEATURE_WORDS, self.usage.shown, strict=True):
            shown &= among
            if shown in entries:
                entries[shown] = f"{entries[shown].rstrip('?')}/{word}?"
            elif shown in glyphs:
                entries[shown] = _entry(glyphs[shown], word)
        return ", ".join(entries.values())


def _first_words(task: Speaking, glyphs: str) -> str:
    words = [FEATURE_WORDS[feature] for feature in FEATURES[task.target]]
    return f"{task.partner}: I made up {', '.join(map(_entry, glyphs, words))}."


def _entry(glyphs: str, word: str) -> str:
    return f"{glyphs}\N{NO-BREAK SPACE}{word}"
