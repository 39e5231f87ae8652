"""Why a listener picked the wrong card, judged on nothing later than that exchange."""

from dataclasses import dataclass
from enum import StrEnum

from engine.babel.corpus import Corpus, Reading
from engine.babel.scenes import ATTRIBUTES, FEATURES, feature_phrase
from engine.babel.slips import dropped_words, ignored_word
from engine.text import listed


class MissReason(StrEnum):
    """In the order in which they are tried."""

    CODE_CHANGED = "code-changed"
    IGNORED_EVIDENCE = "ignored-evidence"
    NOT_SEPARATED = "not-separated"
    TOKEN_CLASH = "token-clash"
    UNSEEN_TOKEN = "unseen-token"
    THIN_EVIDENCE = "thin-evidence"


@dataclass(frozen=True, slots=True)
class Miss:
    step: int  # of the pick
    listener: int  # `text` is in this seat's glyphs
    wrong: tuple[str, ...]  # attributes
    reason: MissReason
    text: str
    steps: tuple[int, ...]  # of the messages that bear it out


Because = tuple[MissReason, str, int]  # with its sentence and its mask of messages


def explain(corpus: Corpus, index: int) -> Miss | None:
    """None if the exchange was a success."""
    said = corpus.utterances[index]
    if corpus.answers[index].picked == said.target:
        return None
    case = _Case(corpus, index)
    reason, text, evidence = case.changed_code() or case.ignored() or case.misread()
    return Miss(said.step + 1, said.listener, case.wrong, reason, text, corpus.steps(evidence))


def misses(corpus: Corpus) -> list[Miss]:
    return [miss for index in range(len(corpus.answers)) if (miss := explain(corpus, index))]


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


class _Case:
    def __init__(self, corpus: Corpus, index: int) -> None:
        self.corpus, self.index = corpus, index
        self.said = said = corpus.utterances[index]
        self.speaker, self.listener = corpus.aliases[said.speaker], corpus.aliases[said.listener]
        self.script = corpus.scripts[said.listener]
        self.this = 1 << index
        self.seen = corpus.witnessed(said.listener) & self.this - 1
        picked = FEATURES[corpus.answers[index].picked]
        # By each of the target's features that the picked card lacks: what it has instead.
        self.missed = {a: b for a, b in zip(FEATURES[said.target], picked, strict=True) if a != b}
        self.wrong = tuple(ATTRIBUTES[feature // 4] for feature in self.missed)

    def changed_code(self) -> Because | None:
        for word in dropped_words(self.corpus, self.index):
            if word.feature in self.missed:
                text = (
                    f"{self.speaker} had changed its code: {feature_phrase(word.feature)} used to "
                    f"be {self.script[word.token]}, which it left out this time."
                )
                return MissReason.CODE_CHANGED, text, word.support
        return None

    def ignored(self) -> Because | None:
        if not (word := ignored_word(self.corpus, self.index)):
            return None
        text = (
            f"{self.listener} went against the evidence: it had seen {self.script[word.token]} "
            f"with {feature_phrase(word.feature)} {times(word.support.bit_count())}."
        )
        return MissReason.IGNORED_EVIDENCE, text, word.support

    def misread(self) -> Because:
        """The reasons that turn on the tokens which carry what the listener got wrong."""
        said, sent = self.said, self.corpus.usage.sent
        so_far = 2 * self.this - 1
        glosses = self.corpus.glosses(said.speaker, said.listener, said.tokens, so_far)
        readings = [reading for reading in glosses if reading]
        carriers = [reading for reading in readings if self._separates(reading)]
        if not carriers:
            return self._not_separated(readings)
        familiar = [reading for reading in carriers if sent[reading.token] & self.seen]
        unseen = dict.fromkeys(self.script[r.token] for r in carriers if r not in familiar)
        if clash := next(filter(None, map(self._clash, familiar)), None):
            return clash
        if unseen:
            text = f"{self.listener} had never seen {listed(unseen, 'or')}."
            return MissReason.UNSEEN_TOKEN, text, self.this
        token = familiar[0].token
        uses = sent[token] & self.seen
        text = (
            f"The evidence was thin or mixed: {self.listener} had seen {self.script[token]} "
            f"{times(uses.bit_count())}."
        )
        return MissReason.THIN_EVIDENCE, text, uses

    def _separates(self, reading: Reading) -> bool:
        """Whether it tells the target from the pick, or still might."""
        if reading.firm or not reading.misfit:
            return any(feature in self.missed for feature in reading.features)
        if not self.corpus.spoken[self.said.speaker] & 2 * self.this - 1 & ~reading.uses:
            return False  # the speaker sends it whatever the target
        shown = self.corpus.usage.shown
        return any(not shown[instead] & reading.uses for instead in self.missed.values())

    def _not_separated(self, readings: list[Reading]) -> Because:
        text = (
            "The message didn't separate the two cards: no glyph in it is known to give the "
            f"{listed(self.wrong, 'or')}."
        )
        evidence = 0
        for reading in readings:
            evidence |= reading.uses
        return MissReason.NOT_SEPARATED, text, evidence

    def _clash(self, carrier: Reading) -> Because | None:
        """Whether the listener knows the token from someone who never sent it for the same."""
        corpus, token = self.corpus, carrier.token
        meant = [feature for feature in self.missed if feature in carrier.features] or self.missed
        for seat, spoken in enumerate(corpus.spoken):
            rival = seat != self.said.speaker and corpus.reading(token, spoken & self.seen)
            if not rival or any(corpus.usage.shown[feature] & rival.uses for feature in meant):
                continue
            if {*rival.features} & {*carrier.features}:
                continue
            sense = feature_phrase(rival.features[0]) if rival.firm else "something else"
            who = "sent" if seat == self.said.listener else f"heard {corpus.aliases[seat]} use"
            text = (
                f"The glyph has two uses: {self.listener} had {who} {self.script[token]} for "
                f"{sense} {times((rival.support if rival.firm else rival.uses).bit_count())}."
            )
            return MissReason.TOKEN_CLASH, text, rival.uses
        return None
