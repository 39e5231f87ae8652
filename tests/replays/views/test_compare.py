import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from decimal import Decimal
from html import unescape

import pytest
from django.db import connection
from django.db.models import Sum
from django.test import Client
from django.utils import timezone

from engine.comparison.bots import BotComparison
from engine.comparison.report import report
from replays.models.calls import DailySpend, ModelCall
from replays.models.comparisons import Comparison
from replays.models.episodes import Episode, Source, Visibility
from replays.models.policies import Policy
from replays.rate_limits import limiter
from replays.selectors.comparison_plans import plan_named
from replays.services import comparisons
from replays.services.episodes import episode_stop
from replays.services.policies import Draft, policy_edit
from replays.services.schedule import background_advance, episodes_due
from replays.views.compare import ANONYMOUS_EPISODES
from tests.batches import run_dry, turn
from tests.episodes import stored
from tests.fake_claude import moves
from tests.model_seats import PROMPT, play_out, prompted, queued
from tests.query_counts import queries_for

BOTS = {"game": "babel", "candidate0": "scribe", "candidate1": "baseline", "seeds": 2, "rounds": 4}


def start(client, **fields):
    """Sends the form, and sends it again if it comes back with a cost."""
    response = client.post("/compare/", BOTS | fields)
    if shown := re.search(r'name="shown" value="(.*?)"', response.text):
        response = client.post("/compare/", BOTS | fields | {"shown": unescape(shown[1])})
    assert response.status_code == 302, re.findall(r"error.*", response.text)
    return response.url


def read(client, url):
    return client.get(f"/api/comparisons/{url.split('/')[2]}").json()


@pytest.fixture
def author(client, alice, claude):
    """Signed in, with a policy called `mine`."""
    client.force_login(alice)
    prompted(alice)
    return client


def test_a_link_prefills_the_form(client, db):
    query = "game=garble&candidates=shark&candidates=raider&candidates=shield&field=shark&seeds=7"
    page = client.get(f"/compare/?{query}").text
    assert re.findall(r'value="([\w-]+)" selected', page) == ["shark", "raider", "shield", "shark"]
    assert 'name="seeds" value="7"' in page
    assert 'value="garble" checked' in page


def test_a_stored_comparison_reports_what_an_unstored_one_does(client, db):
    url = start(client)
    run_dry()
    stored_report, plan = read(client, url), plan_named(Comparison.objects.get().plan)
    bots = BotComparison(plan)
    unstored = report(plan, plan.candidates, dict(enumerate(bots.outcomes(2))), bots.events)
    assert stored_report["candidates"] == json.loads(json.dumps(asdict(unstored)))["candidates"]
    assert (stored_report["state"], Episode.objects.count()) == ("done", 10)
    page = unescape(client.get(url).text)
    assert unstored.verdict in page
    links = re.findall(r'href="(/e/\w+/\?step=\d+)"', page)
    assert links
    assert {Client().get(link).status_code for link in links} == {200}


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"seeds": 101}, "seeds must be from 1 to 100: each takes 5 episodes"),
        ({"seeds": "x"}, "Seeds must be a whole number"),
        ({"candidate1": "<b>\0"}, "is unknown"),
        ({"candidate1": ""}, "required"),
        ({"from": "nothing:1"}, "no episode has the id"),
        ({"from": "nothing"}, "is not ID:ROUND"),
    ],
)
def test_a_bad_form_says_why_and_starts_nothing(client, db, fields, problem):
    response = client.post("/compare/", BOTS | fields)
    assert response.status_code == 400
    assert problem in response.text
    assert not Comparison.objects.exists()


def test_a_signed_out_visitor_is_limited_in_rate_and_size(client, db):
    url = start(client)
    assert (
        "seeds must be from 1 to 100"
        in client.post(f"{url}extend/", {"more": 99}, follow=True).text
    )
    limiter().hit(ANONYMOUS_EPISODES, "127.0.0.1", cost=ANONYMOUS_EPISODES.amount - 10)
    assert client.post("/compare/", BOTS).status_code == 429
    assert "try again later" in client.post(f"{url}extend/", {"more": 1}, follow=True).text
    assert Comparison.objects.get().seeds == 2


def test_only_whoever_started_it_may_change_it(client, bob):
    url, other = start(client), Client()
    other.force_login(bob)
    for stranger in Client(), other:
        assert stranger.post(f"{url}stop/").status_code == 403
        assert stranger.post(f"{url}extend/", {"more": 1}).status_code == 403
        assert url not in stranger.get("/compare/").text
    assert url in client.get("/compare/").text


def test_polling_sends_only_news(client, db):
    url, htmx = start(client), {"HX-Request": "true"}
    poll = unescape(re.search(r'hx-get="(.*?)"', client.get(url).text)[1])
    assert client.get(poll, headers=htmx).status_code == 204
    turn(), turn()
    assert "1 of 10 episodes" in client.get(poll, headers=htmx).text
    run_dry()
    assert client.get(poll, headers=htmx)["HX-Refresh"] == "true"


def test_the_cost_is_shown_before_anything_is_bought(author):
    response = author.post("/compare/", BOTS | {"candidate0": "mine:1"})
    assert "for 32 model calls" in response.text
    assert not Comparison.objects.exists()


def test_a_link_shows_results_but_no_prompt_or_cost(author):
    url = start(author, candidate0="mine:1")
    run_dry()
    ours, theirs = read(author, url), read(Client(), url)
    spent = ModelCall.objects.aggregate(usd=Sum("cost"))["usd"]
    assert ours["spent_usd"] == pytest.approx(spent)
    assert [it["cost_usd"] for it in ours["candidates"]] == [pytest.approx(spent), 0]
    assert [theirs["spent_usd"], *(it["cost_usd"] for it in theirs["candidates"])] == [None] * 3
    page = Client().get(url).text
    assert "$" in author.get(url).text
    assert "$" not in page
    assert PROMPT not in page
    assert theirs["verdict"] in unescape(page)


def test_stopping_resuming_and_extending_lose_no_seed(author, claude):
    url = start(author, candidate0="mine:1")
    background_advance()
    author.post(f"{url}stop/")
    run_dry()
    assert (read(author, url)["state"], read(author, url)["seeds"]) == ("stopped", [])
    assert not claude.requests
    author.post(f"{url}extend/", {"more": 0})
    run_dry()
    assert read(author, url)["seeds"] == [0, 1]
    author.post(f"{url}extend/", {"more": 1})
    run_dry()
    result = read(author, url)
    assert (result["state"], result["seeds"], result["dropped"]) == ("done", [0, 1, 2], [])
    assert len(claude.requests) == 3 * 4 * 4


def test_it_pauses_before_the_daily_cap_and_goes_on_when_there_is_money(author, claude, settings):
    DailySpend.objects.create(day=timezone.now().date(), usd=float(settings.DAILY_USD))
    url = start(author, candidate0="mine:1")
    run_dry()
    assert "Paused: what is left of the site's daily cap" in unescape(author.get(url).text)
    assert not claude.requests
    DailySpend.objects.all().delete()
    run_dry()
    assert read(author, url)["seeds"] == [0, 1]


def test_an_episode_that_the_cap_cuts_is_played_again(author, settings):
    url = start(author, candidate0="mine:1")
    background_advance()
    cap, settings.DAILY_USD = settings.DAILY_USD, Decimal(0)
    run_dry()
    result = read(author, url)
    assert (result["state"], result["seeds"]) == ("paused", [])
    assert "daily cap" in result["dropped"][0]["problem"]
    settings.DAILY_USD = cap
    run_dry()
    result = read(author, url)
    assert (result["state"], result["seeds"], result["dropped"]) == ("done", [0, 1], [])


def test_an_episode_dearer_than_the_whole_cap_is_not_bought_day_after_day(author, claude):
    claude.default = moves(usage={"input_tokens": 1, "output_tokens": 5_000_000})
    url = start(author, candidate0="mine:1", self_play="on", seeds=1, budget=100)
    run_dry()
    DailySpend.objects.all().delete()
    assert not turn()
    assert "needs more than the daily cap" in read(author, url)["message"]


def test_a_rejected_key_stops_it_with_that_message(author, settings):
    settings.ANTHROPIC_API_KEY = "wrong"
    url = start(author, candidate0="mine:1", seeds=20)
    run_dry()
    result = read(author, url)
    assert result["state"] == "stopped"
    assert "key" in result["message"]
    assert Episode.objects.count() <= 10


def test_a_cut_episode_drops_its_seed_and_the_rest_of_it_is_not_played(client, db):
    url = start(client)
    background_advance()
    episode_stop(episode=Episode.objects.get())
    run_dry()
    result = read(client, url)
    assert (result["seeds"], [it["seed"] for it in result["dropped"]]) == ([1], [0])
    assert Episode.objects.count() == 1 + 5
    assert "1 seed is left out" in client.get(url).text


def test_a_match_started_by_hand_waits_behind_nothing(client, db):
    for _ in range(5):
        start(client, seeds=50)
    background_advance(), background_advance()
    by_hand = stored(steps=0)
    assert episodes_due(playing=())[2:] == [by_hand.id]


def test_runners_that_advance_at_once_book_and_count_each_episode_once(author):
    def advance(_):
        with closing(connection):
            background_advance()

    url = start(author, candidate0="mine:1")
    with ThreadPoolExecutor(4) as runners:
        while read(author, url)["state"] != "done":
            list(runners.map(advance, range(4)))
            if due := list(Episode.objects.unfinished()):
                play_out(*due)
    assert Episode.objects.count() == 10
    spent = ModelCall.objects.aggregate(usd=Sum("cost"))["usd"]
    assert read(author, url)["spent_usd"] == pytest.approx(spent)


def test_an_idle_runner_asks_two_questions(db, queries):
    background_advance()
    assert len(queries) == 2


def test_one_that_crashes_stops_and_holds_up_no_other(client, db, monkeypatch):
    broken, sound = start(client, rounds=2), start(client)
    outcomes = comparisons.seat_outcomes
    monkeypatch.setattr(
        comparisons, "seat_outcomes", lambda p, *a: 1 / (p.config.rounds - 2) and outcomes(p, *a)
    )
    run_dry()
    assert read(client, broken)["message"] == "it crashed with ZeroDivisionError"
    assert read(client, sound)["state"] == "done"


def test_from_a_position_anothers_policy_gets_a_stand_in(client, alice, claude):
    mine = prompted(alice)
    parent = play_out(queued(alice, entrants=[mine, mine]))
    url = start(client, **{"from": f"{parent.slug}:4"})
    run_dry()
    assert re.search(
        r"takes seat 1 .* from round 4.*baseline stands in", read(client, url)["setup"]
    )
    tries = Episode.objects.filter(source=Source.COMPARISON)
    assert set(tries.values_list("parent", "branch_round", "salt")) == {
        (parent.id, 3, salt) for salt in (0, 1)
    }
    assert not tries.filter(seats__version__isnull=False).exists()


def test_tries_of_a_private_episode_are_private(client, alice):
    position = {"from": f"{stored(owner=alice, visibility=Visibility.PRIVATE).slug}:2"}
    assert client.post("/compare/", BOTS | position).status_code == 400
    client.force_login(alice)
    url = start(client, **position)
    run_dry()
    assert (client.get(url).status_code, Client().get(url).status_code) == (200, 404)
    assert not Episode.objects.exclude(visibility=Visibility.PRIVATE).exists()


def test_it_stops_if_its_position_is_deleted(client, db):
    parent = stored()
    url = start(client, **{"from": f"{parent.slug}:2"})
    parent.delete()
    run_dry()
    assert "has been deleted" in client.get(url).text


def test_the_list_of_comparisons_takes_no_more_queries_as_it_grows(author):
    start(author, candidate0="mine")
    few = queries_for(author, "/compare/")
    for _ in range(3):
        start(author, candidate0="mine")
    assert queries_for(author, "/compare/") == few


def test_two_versions_of_one_policy_are_each_named_by_number(author):
    policy = Policy.objects.get(name="mine")
    policy_edit(policy=policy, draft=Draft("Be brief.", policy.current.model), based_on=1)
    report = read(author, start(author, candidate0="mine:1", candidate1="mine"))
    assert [it["name"] for it in report["candidates"]] == ["mine:1", "mine:2"]
    background_advance()
    assert "mine" in Episode.objects.earliest("id").policy_names
