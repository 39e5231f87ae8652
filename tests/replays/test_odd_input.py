"""Whatever is typed into an address, a form, an API call or a command, nothing crashes."""

import json

import pytest
from django.core.management import call_command
from django.test import Client

from engine.errors import BadInput
from replays.forms.library import LibraryForm
from replays.services.people import token_create
from tests.episodes import stored
from tests.model_seats import prompted

TEXTS = ["", "\0", "nan", "-1", "9" * 30, "9" * 5000, "²<'\"%"]
JSON_VALUES = [None, "\0", "\ud800", -1, 10**400, 1e-320, 999_999.999_999_9, ["\ud800"], {"": 0}]
NOT_UTF_8 = "caf\udce9"  # as Python reads such an argument

SETTINGS = ["game", "rounds", "noise", "budget", "clock"]
MATCH = {"game": "garble", "rounds": 6} | {f"seat{seat}": "shark" for seat in range(5)}
COMPARISON = {"game": "garble", "candidate0": "shark", "candidate1": "raider", "seeds": 1}
QUERIES = {
    "{episode}": ["step", "round", "as", "tab"],
    "{episode}qr.svg": ["step", "tab"],
    "{episode}calls/": ["step"],
    "{episode}branch/": ["step", "round", "seat0"],
    "{policy}": ["version"],
    "/policies/new/": ["game"],
    "/start/": ["game", "seat0", "seed"],
    "/compare/": ["from", "candidates", "seeds"],
    "/account/sign-in/": ["sesame"],
    "/library/": ["q", "page"],
    "/library/tickets/": ["cell"],
    "/library/table.csv": ["rows"],
    "/api/episodes": [*LibraryForm.base_fields, "page"],
}
FORMS = {
    "/start/": (MATCH, [*SETTINGS, "seed", "pace", "seat0", "visibility"]),
    "{episode}branch/": (MATCH, ["round"]),
    "/compare/": (COMPARISON, [*SETTINGS, "seeds", "from", "candidate0"]),
    "{episode}manage/": ({"visibility": "public"}, ["title", "visibility"]),
    "{policy}edit/": ({"prompt": "Win.", "effort": "low", "based_on": 1}, ["model", "based_on"]),
    "/league/entries/{policy_id}/": ({}, ["version"]),
    "/account/": ({}, ["name"]),
}
CALLS = {
    "/api/episodes": ({"game": "garble"}, [*SETTINGS, "seats", "seed", "dials", "pace", "title"]),
    "/api/comparisons": (
        {"game": "garble", "candidates": ["shark", "raider"]},
        [*SETTINGS, "field", "seeds", "dials", "from", "seat", "\ud800"],
    ),
}


@pytest.fixture
def person(alice, claude):
    token = token_create(owner=alice, name="test")
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {token}"})
    client.force_login(alice)
    return client


@pytest.fixture
def places(alice):
    episode, policy = stored("garble", owner=alice), prompted(alice).version.policy
    return {
        "episode": episode.get_absolute_url(),
        "policy": policy.get_absolute_url(),
        "policy_id": policy.slug,
    }


def test_no_query_crashes_a_page(person, places):
    crashed = [
        (path, name, text[:40])
        for path, names in QUERIES.items()
        for name in names
        for text in TEXTS
        if person.get(path.format(**places), {name: text}).status_code >= 500
    ]
    assert crashed == []


def test_no_field_crashes_a_form(person, places):
    crashed = [
        (path, name, text[:40])
        for path, (sound, names) in FORMS.items()
        for name in names
        for text in TEXTS
        if person.post(path.format(**places), sound | {name: text}).status_code >= 500
    ]
    assert crashed == []


def test_no_value_crashes_the_api(person):
    def status(path, body):
        return person.post(path, json.dumps(body), "application/json").status_code

    assert [status(path, sound) for path, (sound, _) in CALLS.items()] == [201, 201]
    crashed = [
        (path, name, value)
        for path, (sound, names) in CALLS.items()
        for name in names
        for value in JSON_VALUES
        if status(path, sound | {name: value}) >= 500
    ]
    assert crashed == []
    assert person.get("/compare/").status_code == 200  # what was stored can be read back


@pytest.mark.parametrize(
    "path", ["/api/episodes/{}", "/api/comparisons/{}", "/policies/{}/", "/e/{}/"]
)
def test_an_odd_id_is_not_found(person, path):
    for slug in ("%00", "%FF", "%C2%B2", "9" * 5000):
        assert person.get(path.format(slug)).status_code == 404


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export_table", "--search", NOT_UTF_8], "q: "),
        (["export_table", "--policy", NOT_UTF_8], "policy: "),
        (["export_replay", NOT_UTF_8], "no episode has the id"),
        (["play", "babel", "--seats", NOT_UTF_8], "is unknown"),
        (["play", "babel", "--live", "--budget", "999999.9999999"], "from 0 to 999,999"),
    ],
)
def test_a_command_names_the_cause(db, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        call_command(*arguments)
