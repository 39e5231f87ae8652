import pytest

from engine.babel.game import BABEL
from engine.babel.scenes import VALUES, scene_words
from engine.match import play_bots
from tests.engine.babel.episodes import analysed, played, staged
from tests.engine.babel.test_misses import ELSEWHERE, LESSON, STARS_MISSED, WORD_FOR_RED

BASELINES = ["baseline"] * 4


def found(analyst):
    return [(finding.code, finding.seat, finding.steps) for finding in analyst.findings()]


def test_a_dropped_word_is_a_changed_code():
    analyst = staged(*LESSON, (0, 1, [15, 6, 7], "3 green stars"))
    assert found(analyst) == [("code-changed", 0, (8,))]
    assert f"{analyst.table.scripts[0][1]} for stars" in analyst.findings()[0].text
    assert analyst.rates(0)["code-changed"] == (1, 3)


def test_a_word_is_not_dropped_if_it_is_kept_unknown_or_never_was_firm():
    assert found(staged(*LESSON, (0, 1, [6, 7, 1], "3 green stars"))) == []
    assert found(staged(*ELSEWHERE, (0, 1, [15, 6, 7], "3 green stars"))) == []
    assert found(staged(LESSON[0], (0, 1, [15, 6, 7], "3 green stars"))) == []


@pytest.mark.parametrize(
    "code",
    [
        lambda shape, colour, count: [shape, colour, count],
        lambda shape, colour, count: [shape] * (count + 1) + [4 + colour],
        lambda shape, colour, count: [4 + colour],
    ],
    ids=["by place", "by repetition", "colour alone"],
)
def test_a_steady_code_of_another_kind_is_never_called_changed(code):
    for seed in range(25):
        said = analysed(played(BASELINES, seed)).corpus.utterances
        exchanges = [
            (u.speaker, u.listener, code(*VALUES[u.target]), scene_words(u.target)) for u in said
        ]
        assert "code-changed" not in {code for code, _, _ in found(staged(*exchanges))}


def test_baselines_never_change_their_code_or_clash():
    analysts = [analysed(played(BASELINES, seed)) for seed in range(60)]
    assert {code for analyst in analysts for code, _, _ in found(analyst)} == {"ignored-evidence"}


def test_a_baseline_keeps_its_code_whoever_it_sits_with():
    for seed in range(30):
        analyst = analysed(played(["baseline", "scribe", "blind", "scribe"], seed))
        assert analyst.rates(0)["code-changed"] == (0, 12)


def test_a_token_that_the_listener_knows_in_another_sense_is_a_clash():
    again = (0, 1, [1, 6, 7], "3 green stars")
    analyst = staged(*ELSEWHERE, *WORD_FOR_RED, again, again)
    assert found(analyst) == [("token-clash", 0, (14, 17))]
    assert "for stars where others meant red" in analyst.findings()[0].text


def test_there_is_no_clash_for_a_listener_who_has_barely_met_the_other_sense():
    assert found(staged(*ELSEWHERE, WORD_FOR_RED[0], (0, 1, [1, 6, 7], "3 green stars"))) == []


def test_a_miss_against_a_known_word_is_ignored_evidence():
    analyst = staged(*LESSON, (0, 1, [1, 6, 7], *STARS_MISSED))
    assert found(analyst) == [("ignored-evidence", 1, (9,))]
    assert analyst.rates(1)["ignored-evidence"] == (1, 3)


def test_evidence_is_not_ignored_when_it_is_thin_or_points_both_ways():
    assert found(staged(LESSON[0], (0, 1, [1, 6, 7], *STARS_MISSED))) == []
    circles = [(0, 1, [9], "1 red circle"), (0, 1, [9], "2 blue circles")]
    assert found(staged(*LESSON, *circles, (0, 1, [1, 9], *STARS_MISSED))) == []


def test_a_stand_ins_move_is_a_fallback_and_no_slip_of_the_seats():
    analyst = staged(*LESSON, (0, 1, [15, 6, 7], "3 green stars"), fallbacks=[8])
    assert found(analyst) == [("fell-back", 0, (8,))]
    assert analyst.rates(0)["fell-back"] == (1, 3)
    assert analyst.rates(0)["code-changed"] == (0, 2)


@pytest.mark.parametrize("rounds", [0, 1, 2, 24])
def test_a_summary_has_three_to_five_sentences_however_short_the_match(rounds):
    table = BABEL.table(BABEL.configure(1))
    for event in played(["scribe"] * 4).events[: 1 + 5 * rounds]:
        table.apply(event)
    table.out_of_time = True
    summary = analysed(play_bots(BABEL, table, BASELINES)).summary()
    assert 3 <= len(summary) <= 5
    assert (f"of {2 * rounds} targets" if rounds else "No round was played") in " ".join(summary)


def test_the_summary_credits_messages_only_when_they_beat_the_blind_listener():
    assert "the messages helped" in analysed(played(["scribe"] * 4)).summary()[1]
    assert "doesn't show" in analysed(played(["blind"] * 4)).summary()[1]


def test_a_row_tells_one_exchange():
    analyst = staged(*LESSON, (0, 1, [1, 6], *STARS_MISSED), fallbacks=[9])
    assert list(analyst.rows())[-1] == {
        "round": 3,
        "step": 9,
        "speaker_seat": 0,
        "listener_seat": 1,
        "target": "3 green stars",
        "message": analyst.table.spell([1, 6], 0),
        "tokens": "1 6",
        "pick": "B",
        "picked": "3 green circles",
        "outcome": "miss",
        "miss_reason": "ignored-evidence",
        "speaker_notes": None,
        "listener_notes": None,
        "speaker_fallback": None,
        "listener_fallback": "the model timed out",
    }


def test_tallies_add_up_to_the_results_and_the_report():
    table = played(["scribe", "baseline", "blind", "baseline"])
    analyst = analysed(table)
    tallies = list(analyst.tallies())
    assert [t.counts["successes"] for t in tallies] == table.as_speaker + table.as_listener
    assert all(table.events[step].correct for t in tallies for step in t.steps["successes"])
    blind = analyst.report()["seats"][0]["as_speaker"]["blind_successes"]
    assert tallies[0].counts["blind_twelfths"] == pytest.approx(12 * blind)


def test_two_seats_success_together_counts_both_directions():
    analyst = staged(*LESSON, *ELSEWHERE, (1, 0, [1], *STARS_MISSED))
    assert analyst.together(0, 1) == analyst.together(1, 0) == 2 / 3
    assert analyst.together(0, 2) is None
