import re
from itertools import pairwise
from statistics import fmean

import pytest

from engine.babel.events import PairMove, Pick
from engine.babel.game import BABEL
from engine.babel.scenes import FEATURE_WORDS
from engine.babel.scribe import Scribe
from engine.babel.view import Message
from engine.game import Bot
from engine.match import Bots
from tests.engine.babel.episodes import played, random_play

SEEDS = range(120)


def mean_score(name):
    return fmean(fmean(played([name] * 4, seed).scores()) for seed in SEEDS)


def test_baselines_average_what_the_original_ones_do():
    assert mean_score("baseline") == pytest.approx(0.713, abs=0.015)


def test_blind_bots_get_what_the_lineups_give_away():
    assert mean_score("blind") == pytest.approx(0.72, abs=0.015)


def test_scribes_learn_to_understand_each_other():
    assert mean_score("scribe") >= 0.90


def test_a_scribe_does_well_among_baselines():
    def score(seed, seat):
        names = ["scribe" if other == seat else "baseline" for other in range(4)]
        return played(names, seed).scores()[seat]

    assert fmean(score(seed, seat) for seed in SEEDS for seat in range(4)) >= 0.78


def test_scribes_share_no_code_before_they_have_talked():
    firsts = [played(["scribe"] * 4, seed, rounds=2).events[1:6] for seed in range(400)]
    picks = [event.correct for events in firsts for event in events if isinstance(event, Pick)]
    assert fmean(picks) == pytest.approx(0.72, abs=0.04)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (2, 1, 0)])
def test_a_scribe_understands_any_word_order_equally_well(order, monkeypatch):
    def sit(table, seat):
        baseline = BABEL.bots["baseline"].sit(table, seat)

        def decide(view, luck):
            move = baseline(view, luck)
            if isinstance(move, Message):
                return Message("".join(move.glyphs[place] for place in order))
            return move

        return decide

    def understood(partner):
        return [played(["scribe", *[partner] * 3], seed).as_listener[0] for seed in range(40)]

    monkeypatch.setitem(BABEL.bots, "reordered", Bot("", sit))
    assert fmean(understood("reordered")) == pytest.approx(fmean(understood("baseline")), abs=0.15)


def test_a_new_scribe_moves_as_one_that_has_played_all_along():
    finished = played(["scribe"] * 4, seed=7)
    table = BABEL.table(finished.config)
    for event in finished.events:
        if isinstance(event, PairMove):
            Bots(BABEL, table, ["scribe"] * 4).move(event.seat)
        assert table.advance() == event


def test_a_scribe_copes_with_partners_who_talk_nonsense():
    moves = 0
    for table in random_play(seed=2, rounds=30):
        for seat in table.due():
            move = Scribe()(table.decision_view(seat), 12345)
            table.check(seat, move)
            assert len(move.notes) <= 600
            moves += 1
    assert moves >= 100


def test_a_scribes_notes_hold_a_baselines_true_words():
    table = played(["scribe", "baseline", "baseline", "baseline"], rounds=60)
    lines = table.notes[0].splitlines()
    assert [line.partition(":")[0] for line in lines] == list(table.aliases[1:])
    words = re.findall(r"[:,] (.)\s(\w+)(?=,|$)", table.notes[0], re.MULTILINE)
    assert len(words) >= 24
    assert all(FEATURE_WORDS[table.scripts[0].index(glyph)] == word for glyph, word in words)


def test_scribes_have_notes_from_their_first_move():
    table = played(["scribe"] * 4, rounds=2)
    speak, pick = table.events[2:4]
    assert all(glyph in speak.text for glyph in table.spell(speak.tokens, speak.seat))
    assert table.spell(speak.tokens, pick.seat) in pick.text


def test_a_scribe_rewrites_one_line_of_its_notes_at_a_time():
    events = played(["scribe"] * 4, rounds=60).events
    notes = [e.text or "" for e in events if isinstance(e, PairMove) and e.seat == 0]
    for before, after in pairwise(notes):
        assert len({*after.splitlines()} - {*before.splitlines()}) <= 1
    assert 200 < max(map(len, notes)) < 600
