import json

import pytest
from asgiref.sync import async_to_sync

from engine.registry import GAMES
from engine.replay import check_replay
from replays.live.play import Referee
from replays.models.episodes import Episode, Source, Visibility
from replays.rate_limits import STARTS
from replays.services.imports import replay_import
from tests.episodes import stored
from tests.sites import REPLAYS


def seats(*names):
    return {f"seat{index}": name for index, name in enumerate(names)}


BABEL = {"game": "babel", **seats("scribe", "blind", "baseline", "scribe")}


def finish(response):
    assert response.status_code == 302, response.context["form"].errors
    episode = Episode.objects.latest("id")
    async_to_sync(Referee().play)(episode.id)
    return episode


def test_anyone_can_start_a_match_between_bots(db, client):
    response = client.post("/start/", BABEL | {"rounds": 3, "seed": -7, "pace": 0})
    assert client.get(f"{response.url}replay.json").status_code == 409
    episode = finish(response)
    replay = client.get(f"{response.url}replay.json").json()
    assert replay["policyNames"] == ["scribe", "blind", "baseline", "scribe"]
    assert (replay["config"]["seed"], replay["results"]["rounds"]) == (-7, 3)
    assert (episode.visibility, episode.owner) == (Visibility.PUBLIC, None)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_form_as_first_shown_starts_a_match(db, client, game):
    form = client.get("/start/", {"game": game.name}).context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    assert client.post("/start/", shown).status_code == 302
    episode = Episode.objects.get()
    assert (episode.rounds, episode.policy_names) == (game.default_rounds, list(game.house_bots))


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("rounds", "61", "Rounds must be a whole number from 2 to 60"),
        ("seed", "lucky", "Seed must be a whole number"),
        ("pace", "nan", "Pace must be a number from 0 to 60"),
        ("seat1", "shark", "scribe"),
        ("seat1", "README.md", "is unknown"),
        ("game", "chess", "Game must be"),
        ("visibility", "private", "not one of the available choices"),
    ],
)
def test_a_bad_field_says_what_it_accepts_and_keeps_what_was_typed(db, client, field, value, words):
    response = client.post("/start/", BABEL | {"seed": "4242", field: value})
    assert response.status_code == 400
    assert words in response.context["form"].errors[field][0]
    assert field == "seed" or 'value="4242"' in response.text
    assert not Episode.objects.exists()


def test_one_address_can_start_only_so_many_matches(db, client):
    statuses = [client.post("/start/", BABEL).status_code for _ in range(STARTS.amount + 1)]
    assert statuses == [302] * STARTS.amount + [429]
    assert client.post("/start/", BABEL, REMOTE_ADDR="127.0.0.2").status_code == 302
    assert client.post("/start/", BABEL, HTTP_X_FORWARDED_FOR="127.0.0.3").status_code == 429


def test_with_no_key_the_form_says_so_and_seats_no_policy(alice, client):
    client.force_login(alice)
    assert "ANTHROPIC_API_KEY" in client.get("/start/").text
    response = client.post("/start/", BABEL | {"seat0": GAMES["babel"].prompting.starter_name})
    assert "ANTHROPIC_API_KEY" in response.context["form"].errors["seat0"][0]


def test_the_form_estimates_the_cost_and_warns_of_a_small_budget(alice, client, settings):
    settings.ANTHROPIC_API_KEY = "dummy"
    client.force_login(alice)
    form = BABEL | {"seat0": GAMES["babel"].prompting.starter_name, "budget": "0.001"}
    response = client.post("/start/", form, HTTP_HX_TARGET="estimate")
    assert "24 model calls" in response.text
    assert "likely to cut the match short" in response.text
    assert not Episode.objects.exists()


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_branch_keeps_the_history_and_names_the_changed_seat(db, client, game):
    parent = stored(game.name)
    url = parent.get_absolute_url()
    names = [game.default_bot, *game.house_bots[1:]]
    response = client.post(f"{url}branch/", {"round": 4, "pace": 0, **seats(*names)})
    branch = finish(response)
    before, after = (
        check_replay(client.get(f"{link}replay.json").json()) for link in (url, response.url)
    )
    opening = before.rounds()[3].start
    assert after.events[: opening + 1] == before.events[: opening + 1]
    assert after.events != before.events
    assert after.policy_names == [f"{game.house_bots[0]}→{game.default_bot}", *names[1:]]
    assert (branch.source, branch.visibility) == (Source.BRANCH, Visibility.UNLISTED)
    assert client.get(f"{response.url}details/").text.count("<polyline") == 2 * game.seats
    assert url in client.get(response.url).text


def test_the_branch_form_opens_on_the_step_and_says_who_stands_in(db, client):
    data = (REPLAYS / "babel" / "mixed-06.json").read_bytes()
    replay_import(data=data, owner=None, visibility=Visibility.UNLISTED)
    url = Episode.objects.get().get_absolute_url()
    response = client.get(f"{url}branch/", {"step": 13})
    assert response.context["form"]["round"].value() == 3
    assert "notes &lt;b&gt;&amp;&lt;/b&gt; guesses</bdi>, whose prompt is unknown" in response.text
    response = client.post(f"{url}branch/", {"round": 3, "pace": 0, **seats(*["baseline"] * 4)})
    finish(response)
    assert client.get(f"{response.url}replay.json").json()["policyNames"] == [
        f"{name}→baseline" for name in json.loads(data)["policyNames"]
    ]


@pytest.mark.parametrize(("parents", "branches"), [("private", "unlisted"), ("unlisted", "public")])
def test_a_branch_hides_a_parent_that_is_less_open(alice, client, parents, branches):
    parent = stored(owner=alice, visibility=parents)
    client.force_login(alice)
    form = BABEL | {"round": 2, "pace": 0, "visibility": branches}
    url = finish(client.post(f"{parent.get_absolute_url()}branch/", form)).get_absolute_url()
    pages = (url, f"{url}details/")
    assert all(parent.slug in client.get(page).text for page in pages)
    client.logout()
    assert not any(parent.slug in client.get(page).text for page in pages)


@pytest.mark.parametrize("page", ["", "branch/", "details/", "replay.json"])
def test_an_unknown_or_private_episode_is_a_404_that_looks_like_the_site(alice, client, page):
    for slug in ("nosuchepisode", stored(owner=alice, visibility="private").slug):
        response = client.get(f"/e/{slug}/{page}")
        assert response.status_code == 404
        assert "Watch a match" in response.text
