import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import BadReplay
from engine.garble.game import GARBLE
from engine.garble.rules import fit_text
from engine.garble.words import words_of
from engine.match import play_bots
from engine.replay import check_replay, replay_document
from engine.text import clip

REPLAYS = Path(__file__).parents[2] / "data" / "replays"
NAMES = [f"mixed-0{n}" for n in range(1, 8)] + [f"scripted-0{n}" for n in range(1, 6)]


def load(name):
    return json.loads((REPLAYS / "garble" / f"{name}.json").read_text("utf-8", "replace"))


@pytest.mark.parametrize("name", [*NAMES, "../odd/garble-invalid-utf8"])
def test_a_reference_file_is_accepted_and_written_back_the_same(name):
    document = load(name)
    assert json.dumps(replay_document(check_replay(document))) == json.dumps(document)


@pytest.mark.parametrize("name", NAMES)
def test_everything_that_a_file_does_not_store_is_derived(name):
    table, expected = check_replay(load(name)).table(), load(f"{name}.expected")
    world = table.world
    derived = {
        key: [getattr(contract, key) for contract in world.contracts]
        for key in ("surplus", "demand", "premium", "quota")
    }
    derived |= {
        "prices": [list(prices) for prices in world.prices],
        "curve": list(world.forecast),
        "interference": [weather.interference for weather in world.weather],
        "burst": [weather.burst for weather in world.weather],
        "burstFrac": [weather.burst_frac for weather in world.weather],
        "burstLen": [weather.burst_len for weather in world.weather],
        "says": {},
    }
    for step, say in enumerate(table.events):
        if say.kind != "say":
            continue
        heard = {
            str(seat): [list(pair) for pair in zip(delivery.heard, delivery.fates(), strict=True)]
            for seat, delivery in world.deliveries(say).items()
        }
        derived["says"][str(step)] = {"words": list(words_of(say.text)), "heard": heard}
        if typed := expected["says"][str(step)].pop("input", None):
            airtime = say.cost + say.airtime_left
            assert say.text == (clip(fit_text(typed), airtime) if airtime else "")
    assert derived == expected


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("scripted")])
def test_the_bots_play_a_scripted_file_exactly(name):
    record = check_replay(load(name))
    table = play_bots(GARBLE, GARBLE.table(record.config), record.policy_names)
    assert table.events == record.events


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("say", {"text": "SELL 6 OAT AT 11"}, "its text, which reads SELL 6 OAT at 11, with no"),
        ("say", {"text": "SOLD 5 OAT AT 11"}, "this text is an offer, but it holds no offer"),
        ("say", {"cost": 3}, "cost 3 airtime, but it has 16 characters"),
        ("say", {"clipped": True}, "didn't use up the seat's airtime"),
        ("say", {"silent": True}, "silent is true, but the rules give false"),
        ("say", {"seat": 1}, "where the rules wait for Gizmo's move"),
        ("confirm", {"qty": 100}, "event 7: a confirm's qty must be from 0 to 99"),
        ("confirm", {"ticket": 0}, "event 7: a confirm's ticket must be from 1"),
        ("confirm", {"seat": 9}, "event 7: seats 0 to 4 confirm in that order"),
        ("deal", {"misheard": True}, "was misheard, but the offer was 5 OAT at 11 and"),
        ("deal", {"fill": 4}, "filled 4, but the confirm, the seller's stock"),
        ("deal", {"price": 1}, "settles at the price confirmed, which was 11"),
        ("void", {"reason": "side"}, "void as side, but it was no-ticket"),
        ("turn", {"prices": [1, 2, 3, 4]}, "which are ORE 13, OAT 8, TIN 9 and TAR 13"),
    ],
)
def test_a_tampered_file_is_refused_in_words(kind, change, message):
    document = load("mixed-01")
    next(event for event in document["events"] if event["kind"] == kind).update(change)
    with pytest.raises(BadReplay, match=message):
        check_replay(document)


ODD_VALUES = [None, True, -1, 0, 3, 5, 10**30, 1.5, "", "BUY", "\ud800", "x " * 200, [], [1], {}]


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_file_is_refused_or_is_a_true_episode(data):
    document = load("mixed-07")
    events = document["events"]
    places = st.integers(0, len(events) - 1)
    step, damage = data.draw(places), data.draw(st.sampled_from(["set", "set", "drop", "copy"]))
    if damage == "set":
        key = data.draw(st.sampled_from(list(events[step])))
        events[step][key] = data.draw(st.sampled_from(ODD_VALUES))
    elif damage == "drop":
        del events[step]
    else:
        events.insert(data.draw(places), events[step])
    try:
        record = check_replay(document)
    except BadReplay:
        return
    assert check_replay(replay_document(record)).events == record.events
