import pytest

from engine.babel.misses import MissReason, explain, misses
from tests.engine.babel.episodes import analysed, played, staged

# Seat 0 teaches seat 1 that token 1 is star, and shows it tokens 2 and 3 once.
LESSON = [(0, 1, [1, 2, 3], "1 red star"), (0, 1, [1, 4, 5], "2 blue stars")]
STARS_MISSED = "3 green stars", "3 green circles"
WORD_FOR_RED = [(2, 1, [1, 8, 9], "1 red circle"), (2, 1, [1, 10, 11], "2 red squares")]
ELSEWHERE = [(0, 3, tokens, target) for _, _, tokens, target in LESSON]

# For each reason: an episode that has it with the steps of its evidence, and a near one without.
CASES = {
    MissReason.CODE_CHANGED: (
        [*LESSON, (0, 1, [15, 6, 7], *STARS_MISSED)],
        (2, 5),
        [*ELSEWHERE, (0, 1, [15, 6, 7], *STARS_MISSED)],
    ),
    MissReason.IGNORED_EVIDENCE: (
        [*LESSON, (0, 1, [1, 6, 7], *STARS_MISSED)],
        (2, 5),
        [*LESSON, (0, 1, [1, 6, 7], "3 green stars", "3 yellow stars")],
    ),
    MissReason.NOT_SEPARATED: (
        [*LESSON, (0, 1, [1], "3 green stars", "3 yellow stars")],
        (2, 5, 8),
        [*LESSON, (0, 1, [1, 6], "3 green stars", "3 yellow stars")],
    ),
    MissReason.TOKEN_CLASH: (
        [*ELSEWHERE, *WORD_FOR_RED, (0, 1, [1, 6, 7], *STARS_MISSED)],
        (8, 11),
        [*ELSEWHERE, (2, 1, [1, 8, 9], "1 red star"), (0, 1, [1, 6, 7], *STARS_MISSED)],
    ),
    MissReason.UNSEEN_TOKEN: (
        [*ELSEWHERE, (0, 1, [1, 6, 7], *STARS_MISSED)],
        (8,),
        [ELSEWHERE[0], LESSON[1], (0, 1, [1, 6, 7], *STARS_MISSED)],
    ),
    MissReason.THIN_EVIDENCE: (
        [LESSON[0], (0, 1, [1, 6, 7], *STARS_MISSED)],
        (2,),
        [*LESSON, (0, 1, [1, 6, 7], *STARS_MISSED)],
    ),
}


@pytest.mark.parametrize("reason", MissReason)
def test_a_reason_is_given_with_its_evidence_where_it_holds(reason):
    exchanges, steps, _ = CASES[reason]
    [miss] = misses(staged(*exchanges).corpus)
    assert (miss.reason, miss.steps, miss.step) == (reason, steps, 3 * len(exchanges))


@pytest.mark.parametrize("reason", MissReason)
def test_a_reason_is_not_given_where_it_does_not_hold(reason):
    [miss] = misses(staged(*CASES[reason][2]).corpus)
    assert miss.reason != reason


def test_a_miss_names_the_wrong_attributes_and_speaks_in_the_listeners_glyphs():
    analyst = staged((0, 1, [1], "1 red star", "2 red circles"))
    [miss] = misses(analyst.corpus)
    assert miss.wrong == ("shape", "count")
    assert miss.text == f"{analyst.table.aliases[1]} had never seen {analyst.table.scripts[1][1]}."


def test_a_success_needs_no_reason():
    assert explain(staged(*LESSON).corpus, 1) is None


def test_later_rounds_never_change_a_reason():
    names = ["scribe", "baseline", "blind", "baseline"]
    early, late = (misses(analysed(played(names, 4, rounds)).corpus) for rounds in (12, 40))
    assert len(early) > 3
    assert late[: len(early)] == early


def test_among_baselines_only_the_listener_is_ever_at_fault():
    corpora = [analysed(played(["baseline"] * 4, seed)).corpus for seed in range(40)]
    assert {miss.reason for corpus in corpora for miss in misses(corpus)} == {
        MissReason.UNSEEN_TOKEN,
        MissReason.THIN_EVIDENCE,
        MissReason.IGNORED_EVIDENCE,
    }
