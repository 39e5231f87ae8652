from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.babel.events import PairMove, Pick, Speak
from engine.babel.game import BABEL
from engine.babel.rules import pairing, round_of, speak_step
from engine.babel.scenes import DISTANCES, deal_lineup, possible_targets, scene_words
from engine.babel.view import Choice, Message
from engine.errors import IllegalMove
from engine.game import MAX_SEED
from engine.rng import Rng
from tests.engine.babel.episodes import random_play

seeds = st.integers(-MAX_SEED, MAX_SEED)


def opened():
    table = BABEL.table(BABEL.configure(3, 4))
    while table.advance():
        pass
    return table


def test_scenes_are_named_in_words():
    assert [scene_words(42), scene_words(48)] == ["3 green triangles", "1 red star"]


@given(st.integers(0, 54))
def test_any_six_rounds_hold_each_speaker_and_listener_once(first):
    pairs = [pair for index in range(first, first + 6) for pair in pairing(index)]
    assert sorted(pairs) == list(permutations(range(4), 2))


@given(seeds)
def test_a_lineup_has_its_target_a_near_miss_a_partial_and_a_clear_miss(seed):
    target, lineup = deal_lineup(Rng(seed))
    assert sorted(DISTANCES[target][scene] for scene in lineup) == [0, 1, 2, 3]
    assert lineup.index(target) in possible_targets(lineup)


def test_of_two_possible_targets_neither_is_likelier():
    rng = Rng(1)
    places = Counter()
    for _ in range(4000):
        target, lineup = deal_lineup(rng)
        if len(cards := possible_targets(lineup)) == 2:
            places[sorted(lineup[card] for card in cards).index(target)] += 1
    assert places[0] / places.total() == pytest.approx(0.5, abs=0.04)


@given(seeds)
def test_every_seat_has_the_same_sixteen_glyphs(seed):
    table = BABEL.table(BABEL.configure(seed))
    assert len(set(table.glyphs)) == 16
    assert all(sorted(script) == sorted(table.glyphs) for script in table.scripts)


@given(seeds, st.integers(2, 8))
def test_the_log_keeps_its_order_and_the_scores_add_up_however_seats_take_turns(seed, rounds):
    *_, table = random_play(seed, rounds)
    kinds = [event.kind for event in table.events]
    assert kinds == ["start", *["round", "speak", "pick", "speak", "pick"] * rounds, "end"]
    wins = [event for event in table.events if isinstance(event, Pick) and event.correct]
    assert table.scores() == [
        sum(seat in (win.seat, win.other) for win in wins) / rounds for seat in range(4)
    ]
    for step, event in enumerate(table.events):
        if isinstance(event, PairMove):
            assert round_of(step) == event.round
        if isinstance(event, Speak):
            assert (
                speak_step(event.round, event.seat) == speak_step(event.round, event.other) == step
            )


def test_both_pairs_think_at_the_same_time():
    table = opened()
    assert table.due() == [0, 2]
    table.submit(2, Message(table.glyphs[0]), scripted=False)
    assert table.due() == [0, 3]


@pytest.mark.parametrize(
    ("seat", "move", "cause"),
    [
        (0, Message(""), "1 to 8 glyphs, not 0"),
        (0, Message("x" * 9), "1 to 8 glyphs, not 9"),
        (0, Message("x"), "not one of the seat's glyphs"),
        (0, Choice(0), "must speak"),
        (1, Choice(0), "no move to make"),
    ],
)
def test_an_illegal_move_is_refused_and_changes_nothing(seat, move, cause):
    table = opened()
    with pytest.raises(IllegalMove, match=cause):
        table.submit(seat, move, scripted=False)
    assert table.due() == [0, 2]


def test_a_pick_outside_the_lineup_is_refused():
    table = opened()
    table.submit(0, Message(table.glyphs[0]), scripted=False)
    with pytest.raises(IllegalMove, match="picked 4"):
        table.submit(1, Choice(4), scripted=False)


@pytest.mark.parametrize(
    ("notes", "kept"), [("", "old"), ("é" * 600, "é" * 600), ("é" * 601, "é" * 599 + "…")]
)
def test_empty_notes_keep_the_old_ones_and_long_ones_are_cut(notes, kept):
    table = opened()
    table.notes[0] = "old"
    table.submit(0, Message(table.glyphs[0], notes), scripted=False)
    assert table.advance().text == kept
