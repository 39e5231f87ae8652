from collections.abc import Hashable, Iterator, Sequence
from typing import cast

from engine.analysis import FELL_BACK, Analyst, FindingKind, Measure, Tally, TallyTable
from engine.babel.corpus import Answer, Corpus, Utterance
from engine.babel.events import PairMove, Pick, Speak
from engine.babel.measures import success
from engine.babel.misses import explain, times
from engine.babel.report import report
from engine.babel.rules import BabelTable
from engine.babel.scenes import LETTERS, feature_phrase, scene_words
from engine.babel.slips import clashes, dropped_words, ignored_word
from engine.babel.summary import summary
from engine.events import Event, Json
from engine.text import listed

CODE_CHANGED = FindingKind("code-changed", "Dropped a word that its listener knew", "messages")
IGNORED_EVIDENCE = FindingKind("ignored-evidence", "Picked against the evidence", "picks")
TOKEN_CLASH = FindingKind("token-clash", "Sent a glyph that another uses differently", "messages")

ROLES = TallyTable(
    "roles",
    "Success by role",
    "Blind is what a listener that ignored every message would expect on the same lineups.",
    ("As speaker", "As listener"),
    (
        Measure("Exchanges", "tries"),
        Measure("Success", "successes", per="tries", is_share=True),
        Measure("Blind", "blind_twelfths", per="twelfths", is_share=True),
    ),
)


class BabelAnalyst(Analyst[BabelTable]):
    """A finding's sentence is in the glyphs of the seat that it is about."""

    finding_kinds = (FELL_BACK, CODE_CHANGED, IGNORED_EVIDENCE, TOKEN_CLASH)
    tally_tables = (ROLES,)
    row_name = "exchange"
    row_columns = (
        *("round", "step", "speaker_seat", "listener_seat", "target", "message", "tokens", "pick"),
        *("picked", "outcome", "miss_reason", "speaker_notes", "listener_notes"),
        *("speaker_fallback", "listener_fallback"),
    )

    def __init__(self, table: BabelTable) -> None:
        super().__init__(table)
        self.corpus = Corpus(table.aliases, table.scripts)

    def study(self, event: Event, step: int) -> None:
        if type(event) is Speak:
            self._study_message(event, step)
        elif type(event) is Pick:
            self._study_pick(event, step)

    def _study_message(self, event: Speak, step: int) -> None:
        corpus, seat = self.corpus, event.seat
        index = len(corpus.utterances)
        target = self.table.pairs[event.pair].target
        corpus.add(Utterance(event.round, step, seat, event.other, event.tokens, target))
        if step in self.fallbacks:
            return  # a stand-in's words are not the seat's own slips
        self.chances[CODE_CHANGED.code, seat] += 1
        self.chances[TOKEN_CLASH.code, seat] += 1
        if any(dropped_words(corpus, index)):
            self.flag(CODE_CHANGED, seat, step)
        if any(clashes(corpus, index)):
            self.flag(TOKEN_CLASH, seat, step)

    def _study_pick(self, event: Pick, step: int) -> None:
        lineup = self.table.pairs[event.pair].lineup
        answers = self.corpus.answers
        answers.append(Answer(event.pick, lineup[event.pick], lineup))
        if step in self.fallbacks:
            return
        self.chances[IGNORED_EVIDENCE.code, event.seat] += 1
        if not event.correct and ignored_word(self.corpus, len(answers) - 1):
            self.flag(IGNORED_EVIDENCE, event.seat, step)

    def describe(self, code: str, seat: int, steps: Sequence[int], about: Hashable) -> str:
        corpus = self.corpus
        alias, script, how_often = corpus.aliases[seat], corpus.scripts[seat], times(len(steps))
        if code == IGNORED_EVIDENCE.code:
            return f"{alias} missed {how_often} when its own past rounds pointed to the target."
        messages = [index for index, said in enumerate(corpus.utterances) if said.step in steps]
        if code == CODE_CHANGED.code:
            dropped = (
                f"{script[word.token]} for {feature_phrase(word.feature)}"
                for index in messages
                for word in dropped_words(corpus, index)
            )
            return (
                f"{alias} changed its code {how_often}, and left out what its listener had heard "
                f"from it before: {listed(dict.fromkeys(dropped))}."
            )
        meant, rival = next(clashes(corpus, messages[0]))
        return (
            f"{alias} sent a glyph that its listener knew in another sense {how_often}, "
            f"{'first' if len(steps) > 1 else 'namely'} {script[meant.token]} for "
            f"{feature_phrase(meant.feature)} where others meant {feature_phrase(rival.feature)}."
        )

    def summary(self) -> list[str]:
        return summary(self.table, self.corpus)

    def report(self) -> Json:
        return report(self.corpus)

    def rows(self) -> Iterator[Json]:
        """The message is in the speaker's glyphs, and `step` is the pick's."""
        events = cast(Sequence[PairMove], self.table.events)
        for index, (said, answer) in enumerate(self.corpus.exchanges()):
            miss = explain(self.corpus, index)
            spoken, picked = said.step, said.step + 1
            cells = (
                *(said.round + 1, picked, said.speaker, said.listener, scene_words(said.target)),
                *(self.table.spell(said.tokens, said.speaker), " ".join(map(str, said.tokens))),
                *(LETTERS[answer.pick], scene_words(answer.picked)),
                *(("miss", miss.reason.value) if miss else ("correct", None)),
                *(events[spoken].text, events[picked].text),
                *(self.fallbacks.get(spoken), self.fallbacks.get(picked)),
            )
            yield dict(zip(self.row_columns, cells, strict=True))

    def together(self, seat: int, other: int) -> float | None:
        corpus = self.corpus
        return success(corpus.exchanges(corpus.witnessed(seat) & corpus.witnessed(other))).share

    def tallies(self) -> Iterator[Tally]:
        corpus = self.corpus
        for group, masks in zip(ROLES.groups, (corpus.spoken, corpus.heard), strict=True):
            for seat, among in enumerate(masks):
                exchanges = corpus.exchanges(among)
                record = success(exchanges)
                counts = {
                    "tries": record.tries,
                    "successes": record.successes,
                    # A blind chance is 1, 1/2, 1/3 or 1/4, so twelfths add up exactly.
                    "blind_twelfths": round(12 * sum(record.blind_chances)),
                    "twelfths": 12 * record.tries,
                }
                steps = {
                    "tries": [said.step + 1 for said, _ in exchanges],
                    "successes": [s.step + 1 for s, to in exchanges if to.picked == s.target],
                }
                yield Tally(ROLES.code, group, seat, counts, steps)
