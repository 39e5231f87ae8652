"""How a match went, in a few sentences."""

from collections import Counter

from engine.babel.corpus import Corpus
from engine.babel.dictionary import dictionary, shared_tokens
from engine.babel.measures import success
from engine.babel.misses import MissReason, misses
from engine.babel.rules import BabelTable
from engine.text import counted, listed

FEWEST_FOR_A_TREND = 12  # exchanges
REASON_WORDS = {
    MissReason.CODE_CHANGED: "a speaker that had changed its code",
    MissReason.IGNORED_EVIDENCE: "a listener that went against the evidence",
    MissReason.NOT_SEPARATED: "a message that didn't separate the two cards",
    MissReason.TOKEN_CLASH: "a glyph that another seat uses differently",
    MissReason.UNSEEN_TOKEN: "a glyph that the listener had never seen",
    MissReason.THIN_EVIDENCE: "a glyph whose meaning was not yet settled",
}


def summary(table: BabelTable, corpus: Corpus) -> list[str]:
    if not corpus.answers:
        return [
            "No round has been played." if table.reason is None else "No round was played.",
            "Every seat has a score of 0.",
            "With no picks, nothing shows whether the seats could communicate.",
        ]
    sentences = (_leaders(table), _against_blind(corpus), _trend(corpus))
    return [*filter(None, sentences), _language(corpus), _misses(corpus)]


def _leaders(table: BabelTable) -> str:
    scores = table.scores()
    best = max(scores)
    leaders = [alias for alias, score in zip(table.aliases, scores, strict=True) if score == best]
    if len(leaders) == table.seats:
        return f"All four seats scored {best:.0%}."
    return f"{listed(leaders)} scored highest, with {best:.0%}; the lowest was {min(scores):.0%}."


def _against_blind(corpus: Corpus) -> str:
    overall = success(corpus.exchanges())
    verdict = (
        "so the messages helped"
        if overall.beats_blind()
        else "so the score alone doesn't show that they communicated"
    )
    return (
        f"Listeners found {overall.successes} of {counted(overall.tries, 'target')} "
        f"({overall.share:.0%}), where one that ignored every message would expect "
        f"{overall.blind_share:.0%}, {verdict}."
    )


def _trend(corpus: Corpus) -> str | None:
    exchanges = corpus.exchanges()
    if len(exchanges) < FEWEST_FOR_A_TREND:
        return None
    half = len(exchanges) // 2
    early, late = success(exchanges[:half]), success(exchanges[half:])
    return f"Success was {early.share:.0%} in the first half and {late.share:.0%} in the second."


def _language(corpus: Corpus) -> str:
    shared = shared_tokens([dictionary(corpus, seat) for seat in range(BabelTable.seats)])
    if not shared:
        return "No glyph has a firm meaning for more than one speaker."
    clashing = sum(token.clashes for token in shared)
    return (
        f"Where speakers have a firm meaning for the same glyph, they agree on "
        f"{len(shared) - clashing or 'none'} and clash on {clashing or 'none'}."
    )


def _misses(corpus: Corpus) -> str:
    reasons = Counter(miss.reason for miss in misses(corpus))
    if not reasons:
        return "Nobody missed."
    [(reason, times)] = reasons.most_common(1)
    if reasons.total() == 1:
        return f"The one miss came from {REASON_WORDS[reason]}."
    return f"Of {reasons.total()} misses, {times} came from {REASON_WORDS[reason]}."
