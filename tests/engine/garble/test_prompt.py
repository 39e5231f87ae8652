import json

import pytest

from engine.errors import UnreadableReply
from engine.garble.prompt import question, read_reply
from engine.garble.view import Decision
from tests.engine.garble.playing import BUYER, SELLER, SHIELDED, TERSE, confirm, written

CONFIRM = {"ticket": 1, "side": "SELL", "qty": 5, "commodity": "ORE", "price": 12}


@pytest.fixture
def view():
    return written({SELLER: SHIELDED, 0: Decision("SELL 7 OAT AT 9", channel=1)}, {}).view(BUYER)


def read(view, **fields):
    return read_reply(view, json.dumps({"text": "", **fields}))


def test_the_question_lists_the_seats_own_tickets_with_its_own_reading(view):
    now = question(view).now
    assert "Ticket 2, until turn 3" in now
    (heard,) = view.tickets
    assert f"reads {heard.reading.terms.phrase_with_repeats}" in now
    assert " ".join(heard.words) in now
    assert SHIELDED not in now  # the noise took a word from this seat
    assert "Ticket 1" not in now


def test_the_history_tells_of_voids_and_deals():
    table = written(
        {SELLER: TERSE},
        {0: confirm(1, "BUY 5 ORE AT 12"), BUYER: confirm(1, "SELL 50 ORE AT 1")},
        {},
    )
    seller, bungler = (question(table.view(seat)).history[1] for seat in (SELLER, 0))
    assert "20 ORE at 1. The offer had said 5 ORE at 12." in seller
    assert "void" not in seller
    assert "void, because the confirm mixed up SELL and BUY" in bungler


def test_a_reply_is_tidied_and_read_in_any_case(view):
    claim = CONFIRM | {"side": "sell", "commodity": "Ore"}
    channel = view.aliases[1].lower()
    decision = read(view, text=" hi\n", notes=" \ud800 ", channel=channel, confirm=claim)
    assert decision == Decision("hi", confirm(1, TERSE).confirm, "\ufffd", channel=1)


def test_any_channel_but_a_rival_is_the_radio(view):
    assert {read(view, channel=name).channel for name in ("RADIO", "?", view.aliases[BUYER])} == {
        -1
    }


def test_a_confirm_that_will_be_void_is_still_a_move(view):
    assert read(view, confirm=CONFIRM | {"ticket": 999, "qty": 0}).confirm.ticket == 999


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("ticket", 0), ("ticket", 10**30), ("qty", 100), ("qty", 2.5)),
        *(("price", -1), ("commodity", "GOLD"), ("side", None)),
    ],
)
def test_a_field_out_of_range_is_unreadable_and_named(view, field, value):
    with pytest.raises(UnreadableReply, match=f"confirm.{field}"):
        read(view, confirm=CONFIRM | {field: value})
