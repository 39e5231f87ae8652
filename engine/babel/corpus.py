"""Everything that has been said, and what a token has come to mean in any part of it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from engine.babel.rules import BabelTable, speak_step
from engine.babel.scenes import FEATURE_WORDS
from engine.babel.usage import Usage
from engine.babel.view import BabelView, Speaking


class Utterance(NamedTuple):
    round: int
    step: int  # its pick is the next step
    speaker: int
    listener: int
    tokens: tuple[int, ...]
    target: int


class Answer(NamedTuple):
    pick: int
    picked: int
    lineup: tuple[int, ...] | None  # None in the corpus of a seat that never saw it


class Reading(NamedTuple):
    """What one token means in some set of messages. `uses` and `support` are masks of messages."""

    token: int
    features: tuple[int, ...]  # more than one while the evidence can't tell them apart
    uses: int
    support: int  # the uses in which the target had that feature
    misfit: int

    @property
    def firm(self) -> bool:
        """One meaning, seen at least twice, and in more than two uses out of three."""
        support = self.support.bit_count()
        return len(self.features) == 1 and support > 1 and 3 * support > 2 * self.uses.bit_count()

    @property
    def words(self) -> list[str]:
        return [FEATURE_WORDS[feature] for feature in self.features]

    @property
    def gloss(self) -> str:
        """'star'; 'star?' on thin evidence; '?' while it could mean several things."""
        if len(self.features) > 1:
            return "?"
        return self.words[0] if self.firm else f"{self.words[0]}?"


class Corpus:
    """The messages of an episode so far, or one seat's share of them. Message n is bit n."""

    def __init__(self, aliases: Sequence[str], scripts: Sequence[str]) -> None:
        self.aliases = aliases
        self.scripts = scripts  # by seat: the glyph that stands for each token in its sentences
        self.utterances: list[Utterance] = []
        self.answers: list[Answer] = []  # to the utterances, in their order
        self.usage = Usage()
        self.spoken = [0] * BabelTable.seats
        self.heard = [0] * BabelTable.seats

    @classmethod
    def from_view(cls, view: BabelView, seat: int) -> Self:
        """Only what `seat` knows. Its tokens are places in `view.alphabet`, not the true ids."""
        aliases = [*view.partners[:seat], view.alias, *view.partners[seat:]]
        corpus = cls(aliases, [view.alphabet] * len(aliases))

        def add(index: int, partner: str, spoke: bool, message: str, target: int) -> None:
            other = aliases.index(partner)
            speaker, listener = (seat, other) if spoke else (other, seat)
            tokens = tuple(map(view.alphabet.index, message))
            corpus.add(Utterance(index, speak_step(index, seat), speaker, listener, tokens, target))

        for past in view.history:
            add(past.round, past.partner, past.spoke, past.message, past.target)
            corpus.answers.append(Answer(past.pick, past.picked, past.lineup))
        if isinstance(view.task, Speaking) and view.task.message:
            add(view.round, view.task.partner, True, view.task.message, view.task.target)
        return corpus

    def add(self, utterance: Utterance) -> None:
        bit = 1 << len(self.utterances)
        self.utterances.append(utterance)
        self.usage.add(bit, utterance.tokens, utterance.target)
        self.spoken[utterance.speaker] |= bit
        self.heard[utterance.listener] |= bit

    def exchanges(self, among: int = -1) -> list[tuple[Utterance, Answer]]:
        """Those of these messages that have been answered."""
        answers = enumerate(self.answers)
        return [(self.utterances[index], answer) for index, answer in answers if among >> index & 1]

    def select(self, among: int) -> list[Utterance]:
        return [said for index, said in enumerate(self.utterances) if among >> index & 1]

    def steps(self, among: int) -> tuple[int, ...]:
        return tuple(said.step for said in self.select(among))

    def witnessed(self, seat: int) -> int:
        return self.spoken[seat] | self.heard[seat]

    def reading(self, token: int, among: int) -> Reading | None:
        """The feature that came with the token most often, and then least often without it.

        Word order breaks what ties it can. None: the token isn't in these messages.
        """
        usage = self.usage
        uses = usage.sent[token] & among
        if not uses:
            return None
        supports = [(shown & uses).bit_count() for shown in usage.shown]
        most = max(supports)
        features = [feature for feature, support in enumerate(supports) if support == most]
        if len(features) > 1:
            features = usage.best_features(token, features, among)
        support = usage.shown[features[0]] & uses
        misfit = usage.misfit(token, features[0], among)
        return Reading(token, tuple(features), uses, support, misfit)

    def glosses(
        self, speaker: int, listener: int, tokens: Sequence[int], among: int = -1
    ) -> list[Reading | None]:
        """What each token means from this speaker to this listener.

        A speaker with no one code is read by the code that it shares with the listener, if any.
        """
        spoken = self.spoken[speaker] & among
        talk = self.witnessed(speaker) & self.witnessed(listener) & among
        is_dialect = not self.usage.is_one_code(spoken) and self.usage.is_one_code(talk)
        return [self.reading(token, talk if is_dialect else spoken) for token in tokens]
