import json
from itertools import pairwise

import pytest

from engine.babel.prompt import question, read_reply
from engine.babel.scenes import scene_words
from engine.babel.view import Choice, Listening, Message, Speaking
from engine.errors import IllegalMove, UnreadableReply
from tests.engine.babel.episodes import random_play


@pytest.fixture(scope="module")
def views():
    """What seat 0 decides from, in each round."""
    by_round = {t.round: t.decision_view(0) for t in random_play(1, 7) if 0 in t.due()}
    return list(by_round.values())


@pytest.fixture
def speaking(views):
    return next(view for view in views if isinstance(view.task, Speaking))


@pytest.fixture
def listening(views):
    return next(view for view in views if isinstance(view.task, Listening))


def read(view, **reply):
    return read_reply(view, json.dumps(reply))


def test_a_question_only_adds_one_block_to_the_one_before(views):
    assert len(views) == 7
    for before, after in pairwise(map(question, views)):
        assert (after.rules, after.schema) == (before.rules, before.schema)
        assert after.history[:-1] == before.history


def test_the_alphabet_is_not_listed_in_token_order():
    table = next(table for table in random_play(1, 2) if table.pairs)
    asked = question(table.decision_view(0))
    assert " ".join(table.glyphs) in asked.rules
    assert asked.schema["properties"]["message"]["items"]["enum"] == list(table.glyphs)
    assert table.glyphs != table.scripts[0]


def test_the_last_part_holds_the_task(speaking, listening):
    assert scene_words(speaking.task.target) in question(speaking).now
    now = question(listening).now
    assert " ".join(listening.task.message) in now
    assert f"D ({scene_words(listening.task.lineup[3])})" in now


def test_a_past_round_lists_the_cards_only_where_the_seat_listened(views):
    last = views[-1]
    for past, block in zip(last.history, question(last).history, strict=True):
        assert ("Cards:" in block) != past.spoke
        assert " ".join(past.message) in block
        assert f"the target was {scene_words(past.target)}" in block


def test_one_reply_that_fits_the_schema_is_legal_in_both_roles(speaking, listening):
    glyph = speaking.alphabet[0]
    reply = {"message": [glyph, glyph], "pick": "C", "notes": "n"}
    assert question(speaking).schema["required"] == list(reply)
    assert read(speaking, **reply) == Message(glyph * 2, "n")
    assert read(listening, **reply) == Choice(2, "n")


def test_the_other_roles_field_is_ignored(speaking, listening):
    assert read(speaking, message=[speaking.alphabet[0]], pick=99) == Message(speaking.alphabet[0])
    assert read(listening, pick="A", message="junk", notes=None) == Choice(0)


def test_case_and_emoji_selectors_are_ignored(speaking, listening):
    a, b = speaking.alphabet[:2]
    assert read(speaking, message=[f"{a}\ufe0f", f"{b}\ufe0e"]) == Message(a + b)
    assert read(listening, pick=" d") == Choice(3)


def test_notes_are_tidied_but_never_refused(listening):
    assert read(listening, pick="A", notes=" \ud800 \n").notes == "\ufffd"
    assert read(listening, pick="A", notes="x" * 5000).notes == "x" * 5000


def test_an_illegal_message_is_told_what_was_wrong(speaking):
    with pytest.raises(IllegalMove, match="1 to 8 glyphs, not 9"):
        read(speaking, message=list(speaking.alphabet[:9]))
    with pytest.raises(IllegalMove, match="'x' is not one of"):
        read(speaking, message=["x"])


def test_an_unreadable_reply_is_told_what_was_wrong(speaking, listening):
    with pytest.raises(UnreadableReply, match="message: Field required"):
        read(speaking, pick="A")
    with pytest.raises(UnreadableReply, match="pick: Input should be 'A', 'B', 'C' or 'D'"):
        read(listening, pick="E")
    with pytest.raises(UnreadableReply, match="not valid JSON"):
        read_reply(listening, "I pick A")
