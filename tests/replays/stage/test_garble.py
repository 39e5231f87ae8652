import json
import re

import pytest
from django.utils.html import strip_tags

from engine.garble.events import Deal, Turn, Void
from engine.garble.game import GARBLE
from engine.garble.view import Claim, Decision
from engine.garble.words import COMMODITIES, Side
from engine.record import Record
from engine.replay import check_replay
from replays.stage.reel import Reel
from tests.sites import REPLAYS


def raid(offer, *, channel=-1):
    """Seat 0 offers its surplus, and in the next turn seat 1 confirms it as 50 at 1."""
    table = GARBLE.table(GARBLE.configure(3, 6, noise=0))
    goods = table.world.contracts[0].surplus
    moves = {
        (0, 0): Decision(offer.format(COMMODITIES[goods]), channel=channel),
        (1, 1): Decision(confirm=Claim(1, Side.SELL, 50, goods, 1)),
    }
    while not (table.events and isinstance(table.events[-1], Deal | Void)):
        for seat in () if table.advance() else table.due():
            table.submit(seat, moves.get((table.round, seat), Decision()), scripted=False)
    record = Record(GARBLE, table.config, ["a"] * 5, table.events)
    return record, table.aliases, COMMODITIES[goods]


def last_still(record, lens=None):
    return Reel(record, lens).still(len(record.events))


def test_a_raid_shows_what_was_said_confirmed_and_settled_and_why():
    record, (seller, buyer, *_), goods = raid("SELL 5 {} AT 12")
    still = last_still(record)
    assert still.sentence == (
        f"{seller} sells {buyer} 20 {goods} at 1, though the offer said 5 {goods} at 12."
    )
    outcome = strip_tags(still.panels["outcome"])
    assert f"said5{goods}12" in outcome
    assert f"confirmed50{goods}1" in outcome
    assert f"Settled20{goods}1" in outcome
    assert f"{seller} said the quantity and price only once" in outcome
    assert f"{buyer} chose this reading" in outcome
    assert f"{seller} had only 20" in outcome


def test_a_blocked_raid_says_that_the_shield_held():
    record, (seller, *_), _ = raid("SELL 5 5 {0} {0} AT 12 12")
    panels = last_still(record).panels
    assert f"{seller} said the quantity and price twice" in panels["outcome"]
    assert panels["open/001"].count("<u>") == 3


def test_an_offer_says_what_its_unshielded_fields_could_become():
    record, _, _ = raid("SELL 5 {0} {0} AT 12")
    outcome = Reel(record, None).still(2).panels["outcome"]
    assert "Partly shielded" in outcome
    assert "5 as 50, 6 or 4; 12 as 1, 13 or 11." in outcome


def test_a_private_line_is_hidden_from_a_seat_that_it_did_not_reach():
    record, _, _ = raid("SELL 5 {} AT 12 PSST", channel=1)
    assert "PSST" in "".join(Reel(record, 1).frames())
    assert "PSST" not in "".join(Reel(record, 2).frames())


@pytest.mark.parametrize("name", ["mixed-01", "mixed-04", "mixed-06"])
def test_every_word_is_drawn_as_each_listener_heard_it_and_a_seat_sees_only_its_own(name):
    record = check_replay(json.loads((REPLAYS / "garble" / f"{name}.json").read_text()))
    says = json.loads((REPLAYS / "garble" / f"{name}.expected.json").read_text())["says"]
    spectator, seat = Reel(record, None), Reel(record, 2)

    def rows(reel, step):
        found = re.findall(r"<tr.*?(<td.*?)<td class=reads", reel.still(step).panels["air"])
        return [re.findall(r"<td.*?(?=<td|$)", row) for row in found]

    def cell(word, fate):
        lost = {"drop": "<td class=drop>lost", "static": "<td class=static>static"}
        return lost.get(fate) or (f"<td><em>{word}</em>" if fate == "swap" else f"<td>{word}")

    for step, say in says.items():
        if say["words"] and all(word.isascii() and len(word) < 13 for word in say["words"]):
            expected = [[cell(*word) for word in words] for words in say["heard"].values()]
            assert rows(spectator, int(step))[1:] == expected
            if arrived := [cell(word, "ok") for word, _ in say["heard"].get("2", ()) if word]:
                assert rows(seat, int(step)) == [arrived]


def test_misheard_deals_voids_and_bursts_are_key_moments():
    record = check_replay(json.loads((REPLAYS / "garble" / "mixed-06.json").read_text()))
    keys = {key for it in Reel(record, None).frames() for key in json.loads(it).get("keys", ())}
    for kind, is_key in ((Deal, "misheard"), (Void, "reason"), (Turn, "burst")):
        steps = [i for i, it in enumerate(record.events) if isinstance(it, kind)]
        steps = [step for step in steps if getattr(record.events[step], is_key)]
        assert steps and keys.issuperset(steps)


def test_the_tabs_tell_each_tickets_story_and_split_each_score():
    record = check_replay(json.loads((REPLAYS / "garble" / "scripted-02.json").read_text()))
    panels, table = last_still(record).panels, record.table()
    cards = [html for name, html in panels.items() if name.startswith("tickets/")]
    assert len(cards) == len(table.tickets)
    assert sum("Settled: " in card for card in cards) == len(table.tape)
    assert any("(chosen reading)" in card for card in cards)
    totals = re.findall(r"<td><b>(.*?)</b>", panels["ledger/0"].replace("−", "-"))
    gains = [ours - hold for ours, hold in zip(table.portfolios(), table.holds(), strict=True)]
    assert list(map(int, totals)) == gains
