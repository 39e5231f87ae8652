import gzip
import json
from io import BytesIO

import pytest
from django.test import Client

from engine.registry import GAMES
from replays.models.episodes import Episode, Source, Visibility
from replays.models.policies import Policy
from replays.rate_limits import STARTS, UPLOADS, limiter
from replays.selectors.library import PAGE_SIZE
from tests.episodes import played, stored
from tests.fake_claude import says
from tests.model_seats import play_out, prompted, queued
from tests.query_counts import queries_for
from tests.sites import REPLAYS

REPLAY = (REPLAYS / "garble" / "mixed-01.json").read_bytes()


def listed_ids(client, **query):
    return [episode["id"] for episode in client.get("/api/episodes", query).json()["episodes"]]


def start(client, **fields):
    body = json.dumps({"game": "babel"} | fields)
    return client.post("/api/episodes", body, content_type="application/json")


def upload(client, data=REPLAY, **fields):
    return client.post("/api/replays", {"file": BytesIO(data)} | fields)


def test_an_episode_has_its_set_up_and_scores(client, db):
    episode = stored("garble", seed=5)
    body = client.get(f"/api/episodes/{episode.slug}").json()
    table = played("garble", seed=5).table()
    assert (body["game"], body["seed"], body["outcome"]) == ("garble", 5, "complete")
    assert body["url"].endswith(episode.get_absolute_url())
    assert [seat["score"] for seat in body["seats"]] == list(table.scores())
    assert [seat["alias"] for seat in body["seats"]] == list(table.aliases)


def test_visibility_holds_with_nothing_a_session_or_a_token(client, script, alice, bob):
    public, unlisted, private = (stored(owner=alice, visibility=it).slug for it in Visibility)
    hers, his = Client(), Client()
    hers.force_login(alice), his.force_login(bob)
    for reader, is_owner in (client, False), (his, False), (hers, True), (script, True):
        assert listed_ids(reader) == ([private, unlisted, public] if is_owner else [public])
        for route in "", "/insights", "/replay":
            assert reader.get(f"/api/episodes/{unlisted}{route}").status_code == 200
            status = reader.get(f"/api/episodes/{private}{route}").status_code
            assert status == (200 if is_owner else 404)


def test_the_list_filters_searches_and_sorts_as_the_library_does(script, alice):
    babel, garble = stored(owner=alice, title="Heron"), stored("garble", owner=alice, seed=9)
    assert listed_ids(script, q="heron") == [babel.slug]
    assert listed_ids(script, game="garble", seed=9) == [garble.slug]
    assert listed_ids(script, sort="oldest") == [babel.slug, garble.slug]


def test_next_pages_through_a_selection_in_a_fixed_number_of_queries(claude, script, alice):
    entrants = [prompted(alice)]
    made = [queued(alice, entrants=entrants).slug]
    few = queries_for(script, "/api/episodes")
    made += [queued(alice, entrants=entrants).slug for _ in range(PAGE_SIZE)]
    assert queries_for(script, "/api/episodes") == few
    first = script.get("/api/episodes?sort=oldest").json()
    last = script.get(first["next"]).json()
    assert [episode["id"] for episode in first["episodes"] + last["episodes"]] == made
    assert last["next"] is None


@pytest.mark.parametrize("query", ["game=chess", "seed=x", "page=0", "page=" + "9" * 30, "q=%00"])
def test_a_bad_filter_is_named(client, db, query):
    answer = client.get(f"/api/episodes?{query}")
    assert answer.status_code == 400
    assert answer.json()["detail"].startswith(query.partition("=")[0] + ": ")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("steps", [0, 1, 2, 4, 20, None])
def test_insights_cover_the_log_so_far(client, db, game, steps):
    episode = stored(game, steps=steps)
    answer = client.get(f"/api/episodes/{episode.slug}/insights")
    body = json.loads(answer.text, parse_constant=pytest.fail)
    assert body["steps"] == episode.steps
    assert body["report"]
    assert all(max(finding["steps"]) < episode.steps for finding in body["findings"])


def test_a_finding_has_its_code_seat_steps_and_text(claude, client, alice):
    claude.default = says("no move")
    episode = play_out(queued(alice, entrants=[prompted(alice)], rounds=2))
    body = client.get(f"/api/episodes/{episode.slug}/insights").json()
    (finding,) = (it for it in body["findings"] if it["code"] == "fell-back")
    assert (finding["seat"], len(finding["steps"])) == (0, 2)
    assert finding["text"].startswith("A bot made 2 moves")
    assert body["summary"]


def test_a_live_episode_has_no_replay_yet(client, db):
    answer = client.get(f"/api/episodes/{stored(steps=3).slug}/replay")
    assert (answer.status_code, answer.json()) == (
        409,
        {"detail": "this episode has not ended yet"},
    )


def test_writes_take_a_token_and_a_session_is_not_enough(client, alice):
    episode = stored(owner=alice, steps=3)
    client.force_login(alice)
    answers = [start(client), upload(client), client.post(f"/api/episodes/{episode.slug}/stop")]
    assert [answer.status_code for answer in answers] == [401] * 3
    assert not Episode.objects.get().stop_requested


def test_a_revoked_token_is_refused_even_for_reading(script, alice):
    alice.api_tokens.all().delete()
    assert [start(script).status_code, script.get("/api/episodes").status_code] == [401, 401]


def test_a_match_starts_as_asked(claude, script, alice):
    prompted(alice, "garble")
    asked = {"seed": 4, "rounds": 6, "dials": {"noise": 1.5}, "title": "Trial"}
    answer = start(script, game="garble", seats=["mine", "shark"], budget=0.25, pace=0, **asked)
    body = answer.json()
    assert answer.status_code == 201
    assert body.items() >= (asked | {"visibility": "unlisted", "status": "queued"}).items()
    seats = [(seat["policy"], seat["model"]) for seat in body["seats"]]
    assert seats[:2] == [("mine", "claude-haiku-5-5"), ("shark", None)]
    episode = play_out(Episode.objects.get(slug=body["id"], owner=alice, budget_usd="0.25"))
    assert (episode.status, episode.cause) == ("finished", "")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"game": "chess"}, "game: Input should be 'babel'"),
        ({"seats": ["babel-starter"] * 5}, "seats: Babel has 4 seats"),
        ({"seats": [__file__]}, "is unknown"),
        ({"seats": ["\ud800"]}, "seats"),
        ({"seats": "blind"}, "seats: "),
        ({"seed": 10**30}, "seed must be"),
        ({"rounds": 1000}, "rounds must be from 2 to 60"),
        ({"dials": {"noise": 1}}, "Babel has no noise setting"),
        ({"dials": {"seed": 1}}, "dials.seed"),
        ({"pace": -1}, "pace must be"),
        ({"pace": float("nan")}, "pace: "),
        ({"budget": 1e30}, "budget: "),
        ({"title": "a\0"}, "title: "),
        ({"title": "\ud800"}, "title: "),
        ({"visibility": "secret"}, "visibility: "),
        ({"owner": 1}, "owner: Extra inputs"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_bad_match_is_refused_and_leaves_nothing(claude, script, fields, message):
    answer = start(script, **fields)
    assert answer.status_code == 400
    assert message in answer.json()["detail"]
    assert (Episode.objects.count(), Policy.objects.count()) == (0, 0)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b"[" * 10**5], ids=range(5))
def test_a_body_that_is_no_match_is_refused(script, body):
    answer = script.post("/api/episodes", body, content_type="application/json")
    assert (answer.status_code, list(answer.json())) == (400, ["detail"])


@pytest.mark.parametrize(("limit", "write"), [(STARTS, start), (UPLOADS, upload)])
def test_the_sites_rate_limits_hold(script, alice, limit, write):
    limiter().hit(limit, f"user {alice.pk}", cost=limit.amount - 1)
    assert [write(script).status_code for _ in range(2)] == [201, 429]


def test_a_script_stops_only_its_owners_matches_and_never_the_leagues(script, alice, bob):
    episodes = [
        stored(steps=3, owner=alice),
        stored(steps=3, owner=bob),
        stored(steps=3, owner=bob, visibility=Visibility.PRIVATE),
        stored(steps=3, owner=alice, source=Source.LEAGUE),
    ]
    statuses = [script.post(f"/api/episodes/{it.slug}/stop").status_code for it in episodes]
    assert statuses == [202, 403, 404, 400]
    assert Episode.objects.get(stop_requested=True) == episodes[0]


def test_an_upload_is_unlisted_and_is_stored_once(client, script):
    first, again = upload(script), upload(script, gzip.compress(REPLAY))
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert (first.json()["visibility"], first.json()["source"]) == ("unlisted", "imported")
    assert client.get(f"/api/episodes/{first.json()['id']}/replay").json() == json.loads(REPLAY)


def test_an_upload_can_be_private(client, script):
    slug = upload(script, visibility="private").json()["id"]
    assert client.get(f"/api/episodes/{slug}").status_code == 404


def test_a_bad_upload_says_why(script):
    assert "cut off" in upload(script, REPLAY[:-50]).json()["detail"]
    assert script.post("/api/replays").json() == {"detail": "file: Field required"}
    assert not Episode.objects.exists()


def test_the_schema_documents_the_filters(client):
    listing = client.get("/api/openapi.json").json()["paths"]["/api/episodes"]["get"]
    assert {"q", "game", "finding", "sort", "page"} <= {it["name"] for it in listing["parameters"]}
