import copy
import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from engine.errors import BadInput
from engine.replay import check_replay
from replays.models.episodes import Episode
from replays.selectors.episodes import episode_record, episode_replay
from replays.selectors.tables import ROW_KINDS, table_csv
from replays.services.imports import replay_import
from replays.stage.reel import Reel
from tests.replay_forms import FORMS, encoded, reference

MUTATIONS = int(os.environ.get("MUTATIONS", "400"))
ODD_VALUES = [
    *(
        None,
        True,
        False,
        -1,
        0,
        1,
        2,
        3,
        4,
        5,
        16,
        100,
        2**63,
        -(10**30),
        10**400,
        0.5,
        -0.0,
        1e308,
    ),
    *("", " ", "1", "\0", "\ud800", "a\nb", "<b>", "=1+1", "⚓️", "x" * 700, "SELL 99 ORE AT 99"),
    *([], {}, [[]], [None], {"kind": "end"}, "deadline", "end"),
]


def imported(document, owner):
    return replay_import(data=encoded(document), owner=owner, visibility="unlisted")


@pytest.mark.parametrize("name", ["babel/mixed-03", "garble/mixed-03"])
def test_every_form_of_one_episode_gets_one_link(alice, name):
    first, is_new = imported(reference(name), alice)
    assert is_new
    for form in FORMS.values():
        data = form(reference(name))
        assert replay_import(data=data, owner=alice, visibility="private") == (first, False)
    assert Episode.objects.get().visibility == "unlisted"


def test_another_person_or_other_names_get_another_episode(alice, bob):
    renamed = reference()
    renamed["policyNames"][0] = renamed["results"]["names"][0] = "someone else"
    tries = [(reference(), who) for who in (alice, bob, None, None)] + [(renamed, alice)]
    assert [imported(*it)[1] for it in tries] == [True] * 5


def test_imports_of_one_file_at_one_moment_store_it_once(alice):
    def attempt(_):
        try:
            return imported(reference(), alice)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(attempt, range(4)))
    assert sorted(is_new for _, is_new in results) == [False, False, False, True]
    assert {episode for episode, _ in results} == {Episode.objects.get()}


def test_export_gives_back_unknown_keys_and_their_order(alice):
    document = {"id": 2**70, **reference("garble/mixed-03"), "more": {"a": [1.5, None, "\0"]}}
    for part in (document["config"], document["results"], document["events"][2]):
        part["extra"] = {"z": 1, "a": 2}
    episode, _ = imported(document, alice)
    assert json.dumps(json.loads(episode_replay(episode))) == json.dumps(document)


def test_any_policy_name_is_shown_as_one_short_line_and_exported_whole(alice):
    document = reference()
    names = ["a\0b\r\nc", "x" * 2**20, " ", "<i>"]
    document["policyNames"] = document["results"]["names"] = names
    episode, _ = imported(document, alice)
    assert episode.policy_names == ["a b c", "x" * 99 + "…", "unnamed", "<i>"]
    assert json.loads(episode_replay(episode)) == document


@pytest.mark.parametrize("visibility", ["public", "private", "secret"])
def test_a_stranger_s_upload_can_only_be_unlisted(db, visibility):
    with pytest.raises(BadInput, match="visibility"):
        replay_import(data=encoded(reference()), owner=None, visibility=visibility)


def places_in(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def mutated(document, rng):
    document = copy.deepcopy(document)
    places = list(places_in(document))
    parent, key = rng.choice(places)
    other, other_key = rng.choice(places)
    match rng.randrange(6):
        case 0:
            del parent[key]
        case 1:
            parent[key] = copy.deepcopy(other[other_key])
        case 2:
            events = document["events"]
            events.insert(
                rng.randrange(len(events)),
                rng.choice([events.pop, events.__getitem__])(rng.randrange(len(events))),
            )
        case _:
            parent[key] = rng.choice(ODD_VALUES)
    return document


@pytest.mark.parametrize("name", ["babel/mixed-04", "garble/mixed-07"])
def test_a_mutated_file_is_refused_or_else_stored_exported_and_drawn(db, name):
    rng, original, accepted = random.Random(name), reference(name), 0
    for _ in range(MUTATIONS):
        try:
            episode, _ = imported(mutated(original, rng), None)
        except BadInput as refusal:
            assert 0 < len(str(refusal).encode()) < 500
            continue
        accepted += 1
        record = episode_record(episode)
        assert check_replay(json.loads(episode_replay(episode).encode())).events == record.events
        for lens in (None, rng.randrange(record.game.seats)):
            assert len(Reel(record, lens).frames()) == episode.steps
    assert 0 < accepted == Episode.objects.count() < MUTATIONS / 2
    assert all(b"".join(table_csv(Episode.objects.all(), rows)) for rows in ROW_KINDS)
