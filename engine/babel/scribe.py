"""The strategy that the game rewards, and a control that shows what it is worth."""

from engine.babel.scenes import FEATURE_WORDS, FEATURES, possible_targets
from engine.babel.usage import Usage
from engine.babel.view import BabelMove, BabelView, Choice, Listening, Message, Speaking


class Scribe:
    """Sends one glyph for each feature, and keeps to the words that it shares with each partner.

    It reads nothing into a glyph's look or its place in a message, so copies of it have no code
    in common until they have talked.
    """

    def __init__(self) -> None:
        self.usage = Usage("")
        self.rounds_read = 0
        self.heard = 0
        self.talks: dict[str, int] = {}  # by partner: the rounds with it, in either role
        self.lines: dict[str, str] = {}  # of the notes, by partner

    def __call__(self, view: BabelView, luck: int) -> BabelMove:
        self._catch_up(view)
        task = view.task
        if isinstance(task, Speaking):
            glyphs = self._speak(task, luck)
            self._remember(1 << view.round, task.partner, glyphs, task.target)
            return Message(glyphs, self._notes())
        assert isinstance(task, Listening)
        return Choice(self._listen(task, luck), self._notes())

    def _catch_up(self, view: BabelView) -> None:
        if not self.talks:
            self.talks = dict.fromkeys(view.partners, 0)
            self.usage = Usage(view.alphabet)
        for past in view.history[self.rounds_read :]:
            bit = 1 << past.round
            if not past.spoke:
                self.heard |= bit
            self._remember(bit, past.partner, past.message, past.target)
        self.rounds_read = len(view.history)

    def _remember(self, bit: int, partner: str, message: str, target: int) -> None:
        self.usage.add(bit, message, target)
        if not self.talks[partner] & bit:
            self.talks[partner] |= bit
            self.lines.pop(partner, None)

    def _sources(self, partner: str) -> tuple[int, ...]:
        """Sets of past rounds, the most telling first."""
        talk = self.talks[partner]
        if self.usage.is_one_code(talk):
            return talk, self.heard, -1
        return talk & self.heard, self.heard, talk, -1

    def _speak(self, task: Speaking, luck: int) -> str:
        sources = self._sources(task.partner)
        message = ""
        for feature in FEATURES[task.target]:
            glyphs = [glyph for glyph in self.usage.sent if glyph not in message]
            for among in sources:
                glyphs = self.usage.best_glyphs(glyphs, feature, among)
                if len(glyphs) == 1:
                    break
            luck, index = divmod(luck, len(glyphs))
            message += glyphs[index]
        return message

    def _listen(self, task: Listening, luck: int) -> int:
        assert task.message and task.lineup
        cards = possible_targets(task.lineup)
        for among in self._sources(task.partner) if len(cards) > 1 else ():
            misfits = [self._misfit(task.message, task.lineup[card], among) for card in cards]
            least = min(misfits)
            cards = [card for card, misfit in zip(cards, misfits, strict=True) if misfit == least]
            if len(cards) == 1:
                break
        return cards[luck % len(cards)]

    def _misfit(self, message: str, scene: int, among: int) -> int:
        """How far each feature is from its best glyph, and each glyph from its best feature."""
        misfit = self.usage.misfit
        grid = [[misfit(glyph, feature, among) for glyph in message] for feature in FEATURES[scene]]
        return sum(map(min, grid)) + sum(map(min, *grid))

    def _notes(self) -> str:
        for partner, talk in self.talks.items():
            if talk and partner not in self.lines:
                self.lines[partner] = f"{partner}: {self._words(self._sources(partner)[0])}"
        return "\n".join([self.lines[partner] for partner in self.talks if partner in self.lines])

    def _words(self, among: int) -> str:
        """'⚓ star, ♭⌘ green/3?', where two glyphs have only ever come together."""
        glyphs: dict[int, str] = {}
        for glyph, sent in self.usage.sent.items():
            glyphs[sent & among] = glyphs.get(sent & among, "") + glyph
        words: dict[str, list[str]] = {}
        for feature, shown in enumerate(self.usage.shown):
            if shown := shown & among:
                word = glyphs.get(shown) or "?"
                words.setdefault(word, []).append(FEATURE_WORDS[feature])
        return ", ".join(
            [f"{word} {'/'.join(means)}{'?' * (len(means) > 1)}" for word, means in words.items()]
        )
