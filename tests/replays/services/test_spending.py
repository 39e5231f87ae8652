from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import Sum
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from engine.claude.calls import Answer, Call, Outcome
from engine.match import Cause
from engine.registry import GAMES
from replays.models.calls import DailySpend, ModelCall
from replays.models.episodes import Episode, Status
from replays.selectors.spending import spent_today
from replays.services.episodes import Superseded
from replays.services.spending import Claim, Settlement, Signal, calls_enter
from tests.fake_claude import moves
from tests.model_seats import play_out, queued

ANSWER = Answer(Outcome.ANSWERED, text="the reply")
# Each such call costs $0.001, which is over half of its reservation.
DEAR = moves(usage={"input_tokens": 0, "output_tokens": 2000})


@pytest.fixture
def episode(claude, alice):
    return queued(alice, budget_usd=Decimal(1))


def claim(episode, seat=0, usd=0.4):
    return Claim(episode, Call(0, seat, 0, "model", "request", usd, 45), 0, timezone.now())


def settlement(claimed, usd):
    return Settlement(claimed.episode, claimed.call, ANSWER, usd, clock_used=3)


def enter(entry):
    return calls_enter([entry])[0]


def test_a_claim_waits_for_money_that_siblings_may_give_back(episode):
    first, second, third = (claim(episode, seat) for seat in range(3))
    assert calls_enter([first, second, third]) == [Signal.GO, Signal.GO, Signal.WAIT]
    assert enter(third) is Signal.WAIT
    assert calls_enter([settlement(first, 0.1), third]) == [ANSWER, Signal.GO]
    assert spent_today() == pytest.approx(0.9)


def test_a_claim_is_refused_when_the_money_is_really_gone(episode):
    first = claim(episode, usd=0.7)
    calls_enter([first, claim(episode, 1, usd=0.1), settlement(first, 0.7)])
    assert enter(claim(episode, 2)).cause is Cause.BUDGET


def test_an_expired_reservation_counts_as_spent(claude, episode, alice, settings):
    settings.DAILY_USD = Decimal("0.5")
    other = claim(queued(alice))
    assert calls_enter([claim(episode), other]) == [Signal.GO, Signal.WAIT]
    ModelCall.objects.update(expires_at=timezone.now())
    assert enter(other).cause is Cause.DAILY_CAP


def test_a_frozen_copy_gets_the_outcome_that_its_successor_went_by(episode):
    frozen = claim(episode)
    assert enter(frozen) is Signal.GO
    assert enter(claim(episode)).outcome is Outcome.LOST
    assert enter(settlement(frozen, 0.1)).outcome is Outcome.LOST
    assert (spent_today(), Episode.objects.get().clock_used) == (0.4, 0)


def test_an_older_copy_waits_for_a_call_that_is_out_and_takes_its_answer(episode):
    older, newer = claim(episode), claim(episode)
    assert [enter(newer), enter(older)] == [Signal.GO, Signal.WAIT]
    enter(settlement(newer, 0.1))
    assert enter(older) == ANSWER


@pytest.mark.parametrize("change", [{"steps": 5}, {"status": Status.FINISHED}])
def test_a_copy_that_has_been_left_behind_may_not_spend(episode, change):
    Episode.objects.update(**change)
    assert isinstance(enter(claim(episode)), Superseded)
    assert spent_today() == 0


def test_a_call_settled_after_midnight_belongs_to_the_day_before(episode):
    enter(late := claim(episode))
    yesterday = timezone.now() - timedelta(days=1)
    ModelCall.objects.update(reserved_at=yesterday)
    DailySpend.objects.update(day=yesterday.date())
    enter(settlement(late, 0.1))
    assert DailySpend.objects.get(day=yesterday.date()).usd == pytest.approx(0.1)
    assert spent_today() == 0


def test_deleting_an_episode_drops_its_text_but_frees_no_money(episode):
    play_out(episode)
    spent = spent_today()
    episode.delete()
    assert not ModelCall.objects.exists()
    assert spent_today() == spent > 0


def test_a_lot_of_claims_takes_as_many_queries_as_one(episode):
    enter(claim(episode, usd=0))
    counts = []
    for seats in range(1, 2), range(2, 30):
        with CaptureQueriesContext(connection) as queries:
            calls_enter([claim(episode, seat, usd=0.001) for seat in seats])
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("game", GAMES)
def test_the_budget_ends_an_episode_once_it_is_nearly_used(claude, alice, game):
    claude.default = DEAR
    episode = play_out(queued(alice, game, budget_usd=Decimal("0.012")))
    assert (episode.status, episode.cause) == (Status.FINISHED, Cause.BUDGET)
    assert "budget" in episode.notice
    assert 0.009 <= len(claude.requests) * 0.001 <= 0.012


def test_a_budget_too_small_for_five_reservations_at_once_still_plays_garble(claude, alice):
    claude.default = moves(usage={"input_tokens": 10, "output_tokens": 10})
    claude.latency = 0.02
    episode = play_out(queued(alice, "garble", budget_usd=Decimal("0.008")))
    assert (episode.cause, len(claude.requests)) == ("", 30)
    assert claude.most_in_flight < 5


def test_the_daily_cap_holds_across_matches_and_runners(claude, alice, settings):
    settings.DAILY_USD = Decimal("0.06")
    claude.default, claude.latency = DEAR, 0.02
    shares = [
        [queued(alice, game, seed=seed) for game in GAMES for seed in range(2)] for _ in "abc"
    ]

    def runner(episodes):
        play_out(*episodes)
        connection.close()

    with ThreadPoolExecutor() as runners:
        list(runners.map(runner, shares))
    billed = len(claude.requests) * 0.001
    assert 0.057 <= billed <= 0.06
    assert spent_today() == pytest.approx(billed)
    assert ModelCall.objects.aggregate(usd=Sum("cost"))["usd"] == pytest.approx(billed)
    assert not Episode.objects.unfinished()
    assert Episode.objects.filter(cause=Cause.DAILY_CAP).count() >= 10
