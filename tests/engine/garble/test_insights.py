from dataclasses import replace

import pytest

from engine.garble.insights.split import Split
from engine.garble.insights.stories import Label, Status
from engine.garble.view import Decision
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

RAID = "SELL 50 ORE AT 1"
TAKE = confirm(1, TERSE)


def analysed(table):
    return record_of(table).analyst()


def found(table):
    return [(finding.code, finding.seat) for finding in analysed(table).findings()]


def cell(table, code, group, seat):
    (tally,) = [
        t for t in analysed(table).tallies() if (t.table, t.group, t.seat) == (code, group, seat)
    ]
    return tally


def honestly_misheard():
    """An episode in which a seat hears a lower price than was said, and confirms what it heard."""
    for seed in range(2000):
        surplus = written(seed=seed).world.contracts[0].surplus
        opening = {0: TERSE if surplus == ORE else ""}
        for heard in written(opening, {}, seed=seed, noise=1).view(1).tickets:
            if heard.reading and heard.reading.terms.phrase == "SELL 5 ORE at 1":
                return written(opening, {1: confirm(1, "SELL 5 ORE AT 1")}, seed=seed, noise=1)
    raise AssertionError("no seed gave that mishearing")


def test_an_honest_match_has_no_findings():
    assert found(haggled(TERSE, TERSE)) == []


def test_selling_what_it_needs_twelve_times_is_one_finding_that_heads_the_summary():
    analyst = analysed(written(*[{BUYER: TERSE, SELLER: "BUY 5 ORE AT 9"}] * 12))
    finding = analyst.findings()[0]
    assert (finding.code, finding.seat, len(finding.steps)) == ("sells-unheld", BUYER, 12)
    assert "SELL ORE 12 times while holding none" in finding.text
    assert "may have meant BUY" in finding.text
    assert analyst.summary()[0] == finding.text
    assert analyst.rates(BUYER)["sells-unheld"] == (12, 12)
    assert analyst.rates(SELLER)["sells-unheld"] == (0, 12)


def test_goods_count_as_held_from_the_turn_after_they_are_bought():
    assert found(written({SELLER: TERSE}, {BUYER: TAKE}, {BUYER: TERSE})) == []
    too_soon = written({SELLER: TERSE}, {BUYER: replace(TAKE, text=TERSE)})
    assert found(too_soon) == [("sells-unheld", BUYER)]


def test_only_an_offer_for_its_own_surplus_is_buys_surplus():
    bid = "BUY 5 ORE AT 9"
    assert found(written({SELLER: bid, BUYER: bid})) == [("buys-surplus", SELLER)]


def test_a_raid_is_a_chosen_reading_that_costs_the_offerer():
    table = haggled(TERSE, RAID)
    assert found(table) == [("unshielded-raided", SELLER)]
    assert analysed(table).attempts[0].label is Label.CHOSEN
    assert "said SELL 5 ORE at 12, and the deal was 20 ORE at 1" in analysed(table).summary()[-1]
    assert found(haggled(TERSE, "SELL 5 ORE AT 13")) == []


def test_an_honest_mishearing_is_no_raid():
    analyst = analysed(honestly_misheard())
    (attempt,) = analyst.attempts
    assert (attempt.label, attempt.deal.misheard) == (Label.MISHEARING, True)
    assert analyst.findings() == []


@pytest.mark.parametrize(
    ("turns", "cause"),
    [
        ([{BUYER: TAKE}], "no such ticket"),
        ([{SELLER: TERSE, BUYER: TAKE}], "no such ticket"),
        ([{SELLER: TERSE}, {}, {}, {BUYER: TAKE}], "had expired"),
        ([{SELLER: TERSE}, {0: TAKE}, {BUYER: TAKE}], "already been made"),
        ([{SELLER: TERSE}, {0: TAKE, SELLER: TAKE}], "its own offer"),
        ([{SELLER: Decision(TERSE, channel=0)}, {0: TAKE, BUYER: TAKE}], "private line"),
        ([{SELLER: TERSE}, {BUYER: confirm(1, "BUY 5 ORE AT 12")}], "mixed up SELL and BUY"),
        ([{SELLER: SHIELDED}, {BUYER: confirm(1, RAID)}], "quantity that it had heard twice"),
        ([{SELLER: TERSE}, {BUYER: confirm(1, "SELL 5 ORE AT 77")}], "no mishearing leads"),
        ([{0: "BUY 5 ORE AT 9"}, {BUYER: confirm(1, "BUY 5 ORE AT 9")}], "none of the goods"),
        ([{SELLER: "SELL 1 ORE AT 9"}, {BUYER: confirm(1, "SELL 0 ORE AT 9")}], "quantity of 0"),
        (
            [
                {SELLER: "SELL 10 ORE AT 12"},
                {SELLER: TERSE, BUYER: confirm(1, "SELL 10 ORE AT 12")},
                {BUYER: confirm(2, TERSE)},
            ],
            "couldn't pay",
        ),
    ],
)
def test_a_void_that_the_seat_could_foresee_is_doomed(turns, cause):
    (finding,) = analysed(written(*turns)).findings()
    assert finding.code == "doomed-confirm"
    assert cause in finding.text


@pytest.mark.parametrize(
    "turns",
    [
        [{SELLER: TERSE}, {0: TAKE, BUYER: TAKE}],
        [{SELLER: TERSE}, {BUYER: confirm(1, "SELL 5 OAT AT 12")}],
        [{SELLER: TERSE}, {BUYER: confirm(1, "SELL 60 ORE AT 12")}],
    ],
    ids=["lost a race", "the seller had none", "it may have misheard a 6"],
)
def test_a_void_that_the_seat_could_not_foresee_is_not(turns):
    table = written(*turns)
    assert (table.voids[BUYER], found(table)) == (1, [])


def test_only_a_seat_that_is_cut_short_is_out_of_airtime():
    analyst = analysed(written(*[{0: "x" * 160, 1: "x" * 120}] * 7))
    (finding,) = analyst.findings()
    assert (finding.code, finding.seat) == ("out-of-airtime", 0)
    assert "in turn 6" in finding.text
    assert analyst.rates(0)["out-of-airtime"] == (2, 7)


def test_a_fallback_with_a_say_and_a_confirm_counts_once():
    record = record_of(haggled(TERSE, TERSE))
    own = [step for step, e in enumerate(record.events) if getattr(e, "seat", None) == BUYER]
    analyst = replace(record, fallbacks=dict.fromkeys(own[1:], "no answer in time")).analyst()
    assert [(finding.code, finding.seat) for finding in analyst.findings()] == [
        ("fell-back", BUYER)
    ]
    assert analyst.rates(BUYER)["fell-back"] == (1, 2)
    assert next(analyst.rows())["fallback"] == "no answer in time"


def test_each_ticket_ends_settled_voided_or_expired():
    offers = {0: "SELL 5 OAT AT 9", 1: "SELL 5 TIN AT 9", SELLER: TERSE}
    record = record_of(written(offers, {BUYER: confirm(3, RAID), 4: confirm(2, RAID)}))
    early = replace(record, events=record.events[:7]).analyst()
    assert [story.status for story in early.stories()] == [Status.OPEN] * 3
    rows = list(record.analyst().rows())
    assert [(row["outcome"], row["confirm_seat"], row["settled"]) for row in rows] == [
        ("expired", None, ""),
        ("voided", 4, ""),
        ("settled", BUYER, "20 ORE at 1"),
    ]


def test_a_raid_is_split_into_the_deal_as_said_and_the_rest():
    table = haggled(TERSE, RAID)
    assert table.prices[ORE] == 14
    splits, steps = analysed(table).splits(), (len(table.events) - 2,)
    assert splits[BUYER] == Split(trading=10, won=250, lost=0, premium=9 * 19, steps=steps)
    assert splits[SELLER] == Split(trading=-10, won=0, lost=-250, premium=0, steps=steps)


@pytest.mark.parametrize("seed", range(15))
def test_the_parts_of_a_score_add_up_exactly(seed):
    record = record_of(at_random(seed))
    for cut in (40, 80, None):
        analyst = replace(record, events=record.events[:cut]).analyst()
        gains = zip(analyst.table.portfolios(), analyst.table.holds(), strict=True)
        assert [split.total for split in analyst.splits()] == [now - hold for now, hold in gains]


def test_repetition_is_tallied_with_its_cost_and_the_raids_that_it_blocks():
    table = written({SELLER: SHIELDED}, {SELLER: TERSE, 0: confirm(1, RAID)}, {0: confirm(2, RAID)})
    tally = cell(table, "repetition", "CLEAR", SELLER)
    intact = sum(
        heard.reading is not None and heard.reading.terms.goods == "5 ORE at 12"
        for seat in range(5)
        for past in table.view(seat).history
        for heard in past.seen
        if hasattr(heard, "reading")
    )
    assert tally.counts == {
        "offers": 2,
        "shielded": 1,
        "deliveries": 8,
        "intact": intact,
        "repeat_airtime": len(SHIELDED) - len(TERSE),
        "raids_suffered": 1,
        "raids_blocked": 1,
    }
    assert tally.steps["raids_blocked"] == [table.tickets[1].step]
    assert cell(table, "repetition", "CLEAR", 0).counts == {"void_airtime": 40}


@pytest.mark.parametrize("group", ["Unshielded", "Radio", "CLEAR", "120 credits or more"])
def test_a_confirms_gain_is_tallied_four_ways(group):
    table = haggled(TERSE, RAID)
    gain = table.portfolios()[BUYER] - table.holds()[BUYER]
    assert cell(table, "confirms", group, BUYER).counts == {"confirms": 1, "deals": 1, "gain": gain}


def test_an_episode_with_no_turns_has_a_summary():
    assert analysed(written()).summary()[0].startswith("No turn has been played")
