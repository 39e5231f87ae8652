"""A seat's views and questions must be the same in two episodes that differ only in secrets."""

from dataclasses import replace

import pytest

from engine.babel.events import Pair, PairMove, Pick, Round, Speak
from engine.babel.game import BABEL
from engine.babel.prompt import question
from engine.babel.view import Listening
from tests.engine.babel.episodes import random_play

RENUMBERED = [(5 * token + 3) % 16 for token in range(16)]


def twin_of(table, seat):
    """Another seed, other token ids and other scripts, but the same names and glyphs for `seat`."""
    twin = BABEL.table(table.config)
    twin.config = replace(table.config, seed=999)
    own = "".join(table.scripts[seat][RENUMBERED.index(token)] for token in range(16))
    twin.scripts = [own if other == seat else own[::-1] for other in range(4)]
    return twin


def disguised(event, seat):
    """The event, with all that `seat` may not know of it changed."""
    if isinstance(event, Round):
        return replace(event, pairs=tuple(disguised_pair(pair, seat) for pair in event.pairs))
    if not isinstance(event, PairMove):
        return event
    if event.seat != seat:
        event = replace(event, text="other notes", scripted=True)
    is_own = seat in (event.seat, event.other)
    if isinstance(event, Speak):
        return replace(event, tokens=tuple(RENUMBERED[t] if is_own else 0 for t in event.tokens))
    return event if is_own else replace(event, pick=0, correct=not event.correct)


def disguised_pair(pair, seat):
    if seat == pair.listener:
        return replace(pair, target=(pair.target + 1) % 64)
    if seat == pair.speaker:
        return replace(pair, lineup=(0, 0, 0, 0))
    return Pair(pair.speaker, pair.listener, 0, (0, 1, 2, 3))


def revealed(twin, event, pair):
    """At its own pair's pick, a seat learns the target and the picked card."""
    lineup = list(twin.pairs[event.pair].lineup)
    lineup[event.pick] = pair.lineup[event.pick]
    pairs = list(twin.pairs)
    pairs[event.pair] = replace(pair, lineup=tuple(lineup))
    return tuple(pairs)


@pytest.mark.parametrize("seat", range(4))
def test_neither_a_view_nor_a_question_depends_on_what_the_seat_may_not_know(seat):
    twin = None
    questions = 0
    for table in random_play(seed=seat, rounds=7):
        twin = twin or twin_of(table, seat)
        event = table.events[-1]
        if isinstance(event, Pick) and seat in (event.seat, event.other):
            twin.pairs = revealed(twin, event, table.pairs[event.pair])
        twin.apply(disguised(event, seat))
        assert twin.view(seat) == table.view(seat)
        if seat in twin.due():
            assert question(twin.decision_view(seat)) == question(table.view(seat))
            questions += 1
    assert questions >= 7


def test_a_question_holds_the_seats_own_latest_notes_and_nobody_elses():
    table = next(table for table in random_play(seed=1, rounds=4) if table.round == 3)
    now = question(table.decision_view(1)).now
    assert "secret-1-2" in now
    assert now.count("secret") == 1


def test_a_listener_sees_no_lineup_before_its_message():
    table = next(table for table in random_play(seed=1, rounds=2) if table.pairs)
    assert table.view(1).task == Listening(table.aliases[0], None, None)
