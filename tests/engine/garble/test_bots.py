from dataclasses import replace
from statistics import mean

import pytest

from engine.garble.game import GARBLE
from engine.garble.shield import always, shield
from engine.garble.view import Heard
from engine.garble.words import Side, scan, words_of
from tests.engine.garble.playing import BUYER, TERSE, by_bots, record_of, written

RIVALS = ("quoter", "shark", "raider", "shield-terse")


@pytest.fixture(scope="module")
def shield_moves():
    """Each turn of a shield among mixed rivals: its view, its say, and its confirm or None."""
    moves = []
    for seed in range(100):
        seat = seed % 5
        whole = by_bots([*RIVALS[:seat], "shield", *RIVALS[seat:]], seed, noise=seed % 4 / 2)
        confirms = {e.turn: e for e in whole.events if e.kind == "confirm" and e.seat == seat}
        table = GARBLE.table(whole.config)
        for event in whole.events:
            table.apply(event)
            if event.kind == "say" and event.seat == seat:
                moves.append((whole, table.decision_view(seat), event, confirms.get(event.turn)))
    return moves


def test_shield_repeats_all_three_fields_in_every_offer(shield_moves):
    offers = [say for _, _, say, _ in shield_moves if say.text]
    assert len(offers) > 300
    assert all(say.terms.shields == (True, True, True) and not say.private for say in offers)


def test_shield_sells_only_surplus_that_it_holds_and_buys_only_its_demand(shield_moves):
    sides = set()
    for _, view, say, confirm in shield_moves:
        if terms := say.terms:
            sides.add(terms.side)
        if terms and terms.side is Side.SELL:
            assert terms.commodity == view.contract.surplus
            assert terms.qty <= view.units[terms.commodity]
        elif purchase := terms or confirm:
            assert purchase.commodity == view.contract.demand
            assert purchase.qty * purchase.price <= view.cash
        assert not confirm or (confirm.side is Side.SELL and not say.text)
    assert sides == set(Side)


def test_shield_states_its_move_and_its_position_in_its_notes(shield_moves):
    for _, view, say, confirm in shield_moves:
        assert f"Cash {view.cash}, {view.units[view.contract.surplus]} " in say.notes
        move = f"BUY {confirm.goods}" if confirm else say.terms and say.terms.phrase
        assert not move or move in say.notes
        assert [side for side in Side if side in say.notes] == (move or "").split()[:1]


def test_no_offer_of_shields_is_settled_on_other_terms(shield_moves):
    deals = [table.tickets[say.ticket].deal for table, _, say, _ in shield_moves if say.terms]
    assert sum(map(bool, deals)) > 50
    assert not any(deal.misheard for deal in deals if deal)


def test_shield_departs_from_what_it_heard_only_for_50_at_1_with_50_credits(shield_moves):
    raids = 0
    for _, view, _, confirm in shield_moves:
        if confirm:
            (heard,) = [h.reading.terms for h in view.tickets if h.ticket == confirm.ticket]
            exposed = heard.qty == 5 and 10 <= heard.price <= 19 and not any(heard.shields)
            assert confirm.fields == ((50, heard.commodity, 1) if exposed else heard.fields)
            assert view.cash >= 50 or not exposed
            raids += exposed
    assert raids > 20


@pytest.mark.parametrize(
    ("text", "cash", "asserted"),
    [
        (TERSE, 50, "50 ORE at 1"),
        (TERSE, 49, None),
        ("SELL 5 ORE ORE AT 12", 120, "5 ORE at 12"),
        ("SELL 5 ORE AT 9", 120, "5 ORE at 9"),
        ("SELL 2 ORE AT 40", 120, None),
        ("SELL 5 TIN AT 12", 120, None),
    ],
)
def test_shield_answers_a_ticket(text, cash, asserted):
    heard = Heard(0, 0, False, 1, words_of(text), scan(words_of(text)))
    view = replace(written({}, {}).decision_view(BUYER), cash=cash, tickets=(heard,))
    claim = shield(always, view, 0).confirm
    assert (claim and claim.goods) == asserted


def test_the_variants_repeat_never_and_only_when_the_forecast_is_loud():
    table = by_bots(["shield-terse", "shield-adaptive", *["quoter"] * 3], seed=3)
    repeats = {0: set(), 1: set()}
    for ticket in table.tickets.values():
        if ticket.say.seat in repeats:
            loud = table.world.forecast[ticket.say.turn] >= 0.5
            repeats[ticket.say.seat].add((loud, any(ticket.terms.shields)))
    assert repeats == {0: {(False, False), (True, False)}, 1: {(False, False), (True, True)}}


def test_raider_averages_at_least_three_against_quoters_and_explains_its_confirms():
    scores = []
    for seed in range(100):
        seat = seed % 5
        table = by_bots(["raider" if s == seat else "quoter" for s in range(5)], seed)
        scores.append(table.scores()[seat])
        own = [event for event in table.events if getattr(event, "seat", None) == seat]
        notes = {event.turn: event.notes for event in own if event.kind == "say"}
        for confirm in (event for event in own if event.kind == "confirm"):
            assert f"ticket {confirm.ticket} " in notes[confirm.turn]
            assert confirm.goods in notes[confirm.turn]
    assert mean(scores) >= 3.0


def test_most_house_matches_have_a_raid_a_blocked_raid_and_an_honest_deal():
    lively = 0
    for seed in range(20):
        attempts = record_of(by_bots(GARBLE.house_bots, seed)).analyst().attempts
        lively += (
            any(attempt.raid_succeeded for attempt in attempts)
            and any(attempt.raid_blocked for attempt in attempts)
            and any(attempt.deal and not attempt.deal.misheard for attempt in attempts)
        )
    assert lively >= 16
