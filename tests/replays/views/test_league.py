from dataclasses import astuple
from decimal import Decimal
from statistics import fmean

import pytest
from django.contrib.auth.models import User
from django.test import Client

from engine.registry import GAMES
from engine.statistics import Sample
from replays.models.episodes import Episode, Source, Visibility
from replays.models.league import LeagueEntry, LeagueOrder
from replays.selectors.episodes import episode_record
from replays.selectors.league import league_partnerships, league_shares, league_standings
from replays.services import league
from replays.services.episodes import episode_stop
from replays.services.schedule import background_advance
from tests.batches import run_dry
from tests.episodes import stored
from tests.model_seats import PROMPT, prompted
from tests.query_counts import queries_for

BABEL = GAMES["babel"]


@pytest.fixture
def staff(db):
    client = Client()
    client.force_login(User.objects.create(username="carol", is_staff=True))
    return client


@pytest.fixture
def entered(client, alice, claude):
    """Alice's policy, which she has entered."""
    client.force_login(alice)
    policy = prompted(alice).version.policy
    client.post(f"/league/entries/{policy.slug}/", {"version": 1})
    return policy


def order(staff, episodes):
    staff.post("/league/babel/order/", {"episodes": episodes})
    LeagueOrder.objects.update(pace=0)


def standings():
    return {str(it.entry): it for it in league_standings(BABEL)}


def test_an_empty_league_says_what_to_do(client, db):
    assert "babelsite league garble --episodes" in client.get("/league/").text
    assert not Episode.objects.exists()


def test_the_first_visitor_sees_the_bots_ranked_from_real_episodes(client, db, settings):
    settings.HOUSE_MATCHES = True
    page = client.get("/league/").text
    for word in "As speaker", "As listener", "Blind", *BABEL.bots, *GAMES["garble"].bots:
        assert word in page
    assert "Provisional" not in page
    played = Episode.objects.filter(source=Source.LEAGUE, status="finished", cause="").count()
    assert queries_for(client, "/league/") < 25
    assert Episode.objects.count() == played >= 40


def test_the_tables_agree_with_the_episodes_and_with_no_others(staff):
    stored(visibility=Visibility.PUBLIC)
    order(staff, 6)
    run_dry()
    episodes = Episode.objects.filter(source=Source.LEAGUE, visibility=Visibility.PUBLIC)
    scores = [fmean(it.score for it in e.seats.filter(bot="scribe")) for e in episodes]
    scribe = standings()["scribe"]
    assert (scribe.entry.episodes, scribe.provisional) == (6, True)
    assert astuple(scribe.score) == pytest.approx(astuple(Sample.of(scores).interval()))

    spoken, with_blind = [], []
    for episode in episodes:
        names, met = episode.policy_names, []
        for row in episode_record(episode).analyst().rows():
            pair = [names[row["speaker_seat"]], names[row["listener_seat"]]]
            spoken += [row["outcome"] == "correct"] * (pair[0] == "scribe")
            met += [row["outcome"] == "correct"] * (sorted(pair) == ["blind", "scribe"])
        with_blind.append(fmean(met))
    success = league_shares(BABEL, [scribe.entry]).rows[0][1][0]
    assert (success.count, success.out_of) == (sum(spoken), len(spoken))
    table = league_partnerships([scribe.entry, standings()["blind"].entry])
    assert table[scribe.entry][1].mean == pytest.approx(fmean(with_blind))


def test_only_staff_order_and_only_owners_enter(client, entered, bob, staff):
    assert client.post("/league/babel/order/", {"episodes": 1}).status_code == 403
    assert "must be a whole number" in staff.post("/league/babel/order/", follow=True).text
    assert not LeagueOrder.objects.exists()
    client.force_login(bob)
    client.post(f"/league/entries/{entered.slug}/", {"version": 1, "withdraw": "on"})
    assert standings()["mine"].entry.is_in


def test_a_record_outlasts_withdrawal_reentry_and_its_episodes(client, entered, staff):
    order(staff, 2)
    run_dry()
    record = standings()["mine"].score
    assert "of 4" in client.get(entered.get_absolute_url()).text
    assert PROMPT not in Client().get("/league/").text

    client.post(f"/league/entries/{entered.slug}/", {"version": 1, "withdraw": "on"})
    order(staff, 1)
    run_dry()
    assert "Withdrawn" in Client().get("/league/").text
    Episode.objects.all().delete()
    client.post(f"/league/entries/{entered.slug}/", {"version": 1})
    mine = standings()["mine"]
    assert (mine.score, mine.entry.episodes, mine.entry.is_in) == (record, 2, True)


def test_episodes_with_models_are_paced_and_a_stop_lets_them_finish(entered, staff):
    staff.post("/league/babel/order/", {"episodes": 50})
    background_advance()
    staff.post(f"/league/orders/{LeagueOrder.objects.get().id}/stop/")
    assert set(Episode.objects.values_list("pace", "stop_requested")) == {(2, False)}
    assert LeagueOrder.objects.get().state == "stopping"


def test_with_no_key_only_the_bots_play(entered, staff, settings):
    settings.ANTHROPIC_API_KEY = ""
    order(staff, 2)
    run_dry()
    assert [it.entry.episodes for it in standings().values()] == [2, 2, 2, 0]


def test_the_cap_pauses_an_order_and_loses_none_of_it(entered, staff, settings):
    order(staff, 1)
    background_advance()
    cap, settings.DAILY_USD = settings.DAILY_USD, Decimal(0)
    run_dry()
    assert "Paused" in staff.get("/league/").text
    settings.DAILY_USD = cap
    run_dry()
    assert set(LeagueEntry.objects.values_list("episodes", "uncounted")) == {(1, 0)}


def test_an_episode_cut_short_is_shown_but_not_counted(staff):
    order(staff, 2)
    background_advance()
    episode_stop(episode=Episode.objects.get())
    run_dry()
    assert set(LeagueEntry.objects.values_list("episodes", "uncounted")) == {(1, 1)}
    assert "1 not counted" in staff.get("/league/").text


def test_one_person_has_only_so_many_entries(client, entered, alice, monkeypatch):
    monkeypatch.setattr(league, "MAX_ENTRIES", 1)
    other = prompted(alice).version.policy
    response = client.post(f"/league/entries/{other.slug}/", {"version": 1}, follow=True)
    assert "withdraw one first" in response.text
