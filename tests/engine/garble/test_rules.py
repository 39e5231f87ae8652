import pytest

from engine.errors import IllegalMove
from engine.garble.events import VoidReason
from engine.garble.game import GARBLE
from engine.garble.rules import fit_text
from engine.garble.view import Decision, Heard
from engine.garble.words import NEIGHBOURS, scan, words_of
from engine.replay import check_replay, replay_document
from tests.engine.garble.playing import (
    BUYER,
    ORE,
    SELLER,
    SHIELDED,
    TERSE,
    at_random,
    confirm,
    haggled,
    record_of,
    written,
)


@pytest.fixture(scope="module")
def random_tables():
    return [at_random(seed) for seed in range(40)]


def outcomes(table):
    return [getattr(e, "reason", "deal") for e in table.events if e.kind in ("deal", "void")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("well, sell 5 ore at $12!", "SELL 5 ORE at 12, with no field repeated"),
        ("BUY 5 6 6 5 TIN AT 5 6 6 5", "BUY 5 TIN at 5, with quantity and price repeated"),
        ("AT 3 SELL 5 FIVE 9 TAR ORE AT 09", "SELL 5 ORE at 9, with quantity repeated"),
        ("SELL TWENTY FIVE ORE AT TWENTY FIVE", "SELL 5 ORE at 20, with no field repeated"),
        ("SELL 0 ORE AT 12", None),
        ("SELL 100 ORE AT 12", None),
        ("SELL ５ ORE AT 12", None),
        ("SELL 5\u00a0ORE AT 12", None),
        ("ſell 5 ORE AT 12", None),
        ("SELL 5 ORE 12", None),
        (".".join(["x"] * 28) + " SELL 5 ORE AT 12", None),
    ],
)
def test_the_scanner_reads(text, expected):
    reading = scan(words_of(text))
    assert (reading and reading.terms.phrase_with_repeats) == expected


def test_neighbours_come_in_the_rules_order():
    assert [NEIGHBOURS.get(word) for word in ("5", "0", "10", "NINETEEN", "TAR", "ONE", "AT")] == [
        *(("50", "6", "4"), ("00", "1", "9"), ("1", "11", "19")),
        *(("NINETY",), ("TIN",), None, None),
    ]


def test_a_text_is_cut_to_one_short_line():
    assert fit_text("a\r\nb") == "a  b"
    assert fit_text("x" * 161) == "x" * 159 + "…"
    assert fit_text("a\t" * 32) == "a\t" * 32
    assert fit_text("a\t" * 32 + "a") == " ".join("a" * 32)


def test_an_unshielded_offer_can_cost_the_seller_all_its_stock():
    table = haggled(TERSE, "SELL 50 ORE AT 1")
    (deal,) = table.tape
    assert (deal.fill, deal.cash, deal.partial, deal.misheard) == (20, 20, True, True)
    assert (table.books.units[BUYER][ORE], table.books.cash[SELLER]) == (20, 140)


@pytest.mark.parametrize(
    ("offer", "terms", "outcome"),
    [
        (SHIELDED, TERSE, "deal"),
        (SHIELDED, "SELL 50 ORE AT 12", "inadmissible"),
        ("SELL 5 5 ORE AT 12", "SELL 5 ORE AT 1", "deal"),
        ("SELL FIVE ORE AT 12", "SELL 50 ORE AT 12", "inadmissible"),
        ("SELL FIVE ORE AT 12", "SELL 9 ORE AT 12", "deal"),
        (TERSE, "BUY 5 ORE AT 12", "side"),
        (TERSE, "SELL 5 OAT AT 12", "uncovered"),
        ("SELL 1 ORE AT 12", "SELL 0 ORE AT 12", "uncovered"),
        ("SELL 5 ORE AT 1", "SELL 5 ORE AT 0", "deal"),
        (Decision(TERSE, channel=BUYER), TERSE, "deal"),
        (Decision(TERSE, channel=0), TERSE, "not-addressed"),
        (Decision(TERSE, channel=SELLER), TERSE, "deal"),
        ("hello", TERSE, "no-ticket"),
    ],
)
def test_a_confirm_is_checked_against_what_was_said(offer, terms, outcome):
    assert outcomes(haggled(offer, terms)) == [outcome]


def test_a_ticket_is_open_to_others_for_the_two_turns_after_its_own():
    take = confirm(1, TERSE)
    assert outcomes(written({SELLER: TERSE, BUYER: take})) == ["no-ticket"]
    assert outcomes(written({SELLER: TERSE}, {}, {}, {BUYER: take})) == ["expired"]
    table = written({SELLER: TERSE}, {}, {SELLER: take, BUYER: take, 4: take})
    assert outcomes(table) == ["own-ticket", "deal", "already-settled"]


def test_a_seat_out_of_airtime_is_silent_but_may_confirm():
    chatter = [{BUYER: "x" * 160}] * 6
    table = written(*chatter, {BUYER: "hello", SELLER: TERSE}, {BUYER: confirm(1, TERSE)})
    last, silent = [e for e in table.events if e.kind == "say" and e.seat == BUYER][5:7]
    assert (last.text, last.clipped, last.silent) == ("x" * 99 + "…", True, False)
    assert (silent.text, silent.clipped, silent.silent) == ("", False, True)
    assert outcomes(table) == ["deal"]


def test_notes_are_cut_and_kept_until_replaced():
    assert written({0: Decision(notes="n" * 500)}, {}).books.notes[0] == "n" * 399 + "…"


def test_a_confirm_out_of_range_is_refused_and_changes_nothing():
    table = GARBLE.table(GARBLE.configure(1))
    while table.advance():
        pass
    with pytest.raises(IllegalMove, match="price must be from 0 to 99"):
        table.submit(0, confirm(1, "SELL 5 ORE AT 100"), scripted=False)
    assert table.due() == [0, 1, 2, 3, 4]


def test_an_episode_with_no_turns_scores_one_and_makes_a_valid_file():
    assert check_replay(replay_document(record_of(written()))).table().scores() == [1.0] * 5


def test_a_table_restored_in_mid_turn_asks_only_the_seats_that_may_still_confirm():
    whole = haggled(TERSE, TERSE)
    table = GARBLE.table(whole.config)
    for event in whole.events[:-2]:
        table.apply(event)
    assert (table.events[-1].kind, table.due()) == ("confirm", [4])
    assert table.advance().kind == "deal"
    assert [heard.ticket for heard in table.decision_view(4).tickets] == [1]
    assert table.view(4).tickets == ()


def test_random_play_meets_every_void_reason(random_tables):
    assert {o for table in random_tables for o in outcomes(table)} == {"deal", *VoidReason}


def test_cash_and_goods_are_conserved_and_never_negative(random_tables):
    for whole in random_tables:
        table = GARBLE.table(whole.config)
        books = table.books
        goods = list(map(sum, zip(*books.units, strict=True)))
        for event in whole.events:
            table.apply(event)
            assert sum(books.cash) == 600
            assert list(map(sum, zip(*books.units, strict=True))) == goods
            assert min(*books.cash, *books.airtime, *map(min, books.units)) >= 0


def test_a_shielded_field_never_settles_at_another_value(random_tables):
    moved = {True: 0, False: 0}
    for table in random_tables:
        for deal in table.tape:
            said = table.tickets[deal.ticket].terms
            settled = deal.qty, deal.commodity, deal.price
            for shielded, before, after in zip(said.shields, said.fields, settled, strict=True):
                moved[shielded] += before != after
    assert moved[True] == 0
    assert moved[False] > 20


def test_a_seat_is_offered_exactly_the_tickets_that_it_may_confirm(random_tables):
    for whole in random_tables[:5]:
        table = GARBLE.table(whole.config)
        for event in whole.events:
            table.apply(event)
            for seat in range(5):
                allowed = [t.id for t in table.open_tickets() if not t.refusal(seat, table.round)]
                assert [heard.ticket for heard in table.view(seat).tickets] == allowed


def test_what_passes_between_other_seats_changes_nothing_that_a_seat_knows():
    def views(text, terms):
        private = Decision(text, notes=text, channel=BUYER)
        table = written({SELLER: private}, {BUYER: confirm(1, terms)}, {})
        return table.view(0), table.view(BUYER)

    outsider, addressee = views(TERSE, "BUY 5 ORE AT 12")
    other_outsider, other_addressee = views("BUY 9 TIN AT 3", "BUY 7 TAR AT 70")
    assert outsider == other_outsider
    assert addressee != other_addressee


def test_a_listener_gets_only_the_words_that_arrived():
    said = [f"W{index}X" for index in range(20)]
    table = written({0: " ".join(said)}, {}, noise=2)
    for seat in range(1, 5):
        view = table.view(seat)
        (heard,) = [seen for seen in view.history[0].seen if isinstance(seen, Heard)]
        assert 0 < len(heard.words) < len(said)
        for shown in (repr(view), repr(GARBLE.prompting.question(view))):
            assert [word for word in said if word in shown] == list(heard.words)
