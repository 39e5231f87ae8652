import asyncio
import json
from contextlib import suppress

import pytest
from django.core import serializers
from django.db import OperationalError, connection
from django.db.models import Sum

from engine.events import MoveEvent
from engine.match import Cause
from engine.registry import GAMES
from replays.db import from_db, in_db
from replays.live import ledger
from replays.live.play import Referee
from replays.models.calls import ModelCall
from replays.models.episodes import Episode, Status
from replays.selectors.episodes import episode_record
from replays.selectors.spending import spent_today
from replays.services.episodes import episode_stop
from tests.fake_claude import KEY, fails, hangs, hangs_up, says
from tests.model_seats import play_out, prompted, queued
from tests.sites import wait_until

every_game = pytest.mark.parametrize("game", GAMES)


def scripted_moves(episode):
    events = episode_record(episode).events
    return [event for event in events if isinstance(event, MoveEvent) and event.scripted]


def rewind(episode):
    """As if every move's call had been stored, but no move."""
    episode.log.all().delete()
    Episode.objects.filter(id=episode.id).update(status=Status.QUEUED, steps=0, clock_used=0)


def play_until(episode, condition, then=None):
    """Cancels the match, as a server that is shut down does, unless `then` makes it end."""

    async def play():
        playing = asyncio.create_task(Referee().play(episode.id))
        await from_db(wait_until, condition)
        await (in_db(then) if then else asyncio.sleep(0, playing.cancel()))
        with suppress(asyncio.CancelledError):
            await asyncio.wait_for(playing, 30)

    asyncio.run(play())


@every_game
def test_every_call_is_stored_with_its_bill(claude, alice, game):
    episode = play_out(queued(alice, game))
    assert (episode.status, episode.cause, scripted_moves(episode)) == (Status.FINISHED, "", [])
    calls = list(episode.calls.all())
    assert len(calls) == len(claude.requests) == 6 * episode.rules.seats
    assert len({call.request_id for call in calls}) == len(calls)
    for call in calls:
        assert call.text == json.loads(call.response)["content"][0]["text"]
        assert call.cost == pytest.approx(call.input_tokens * 1e-7 + call.output_tokens * 5e-7)
        assert call.seconds > 0
    assert spent_today() == pytest.approx(sum(call.cost for call in calls))
    assert 0 < episode.clock_used <= sum(call.seconds for call in calls) + 0.1


@every_game
def test_a_resumed_match_replays_replies_and_failures_and_buys_none(claude, alice, game):
    claude.play(says("no"), fails(529), says("", stop_reason="refusal"), hangs_up, says("\0"))
    episode = play_out(queued(alice, game))
    record, bought, spent = episode_record(episode), len(claude.requests), spent_today()
    assert record.fallbacks
    rewind(episode)
    assert episode_record(play_out(episode)) == record
    assert (len(claude.requests), spent_today()) == (bought, spent)


@every_game
def test_an_orphaned_reservation_is_spent_and_the_model_still_moves(claude, alice, game):
    claude.default, legal = hangs, claude.default
    episode = queued(alice, game)
    out = episode.rules.seats // episode.rules.prompting.waits_per_round
    play_until(episode, lambda: len(claude.requests) == out)
    episode.calls.update(outcome="", why="")  # as after SIGKILL
    reserved = spent_today()
    claude.default = legal
    assert scripted_moves(play_out(episode)) == []
    lost, answered = (episode.calls.filter(outcome=outcome) for outcome in ("lost", "answered"))
    assert lost.aggregate(usd=Sum("cost"))["usd"] == pytest.approx(reserved)
    assert spent_today() == pytest.approx(reserved + answered.aggregate(usd=Sum("cost"))["usd"])


def test_the_clock_is_saved_with_a_reply_whose_move_is_not_yet_logged(claude, alice):
    claude.latency, claude.default = 0.1, hangs
    claude.play(says("no"))
    episode = queued(alice)
    play_until(episode, Episode.objects.filter(steps=2, clock_used__gte=0.1).exists)
    assert episode.calls.filter(outcome="unusable").count() == 1


@every_game
def test_two_copies_of_a_match_never_buy_an_answer_twice(claude, alice, game):
    claude.latency = 0.02
    episode = queued(alice, game)
    play_out(episode, Episode.objects.get(id=episode.id))
    assert (episode.status, scripted_moves(episode)) == (Status.FINISHED, [])
    assert len(claude.requests) <= episode.calls.count()
    assert episode.calls.filter(outcome="answered").count() == 6 * episode.rules.seats
    assert episode.calls.exclude(outcome="answered").count() <= episode.rules.seats


def test_a_paid_reply_outlasts_a_database_that_is_briefly_down(claude, alice, monkeypatch):
    outages = []

    def refuse_once(execute, sql, *rest):
        if sql.startswith("UPDATE replays_modelcall") and claude.requests and not outages:
            outages.append(sql)
            raise OperationalError("the database system is shutting down")
        return execute(sql, *rest)

    async def in_failing_db(work, *args):
        def failing():
            with connection.execute_wrapper(refuse_once):
                return work(*args)

        return await in_db(failing)

    monkeypatch.setattr(ledger, "in_db", in_failing_db)
    episode = play_out(queued(alice))
    assert (
        outages and episode.calls.filter(outcome="answered").count() == len(claude.requests) == 24
    )


def test_a_claim_whose_commit_was_not_heard_of_does_not_wait_for_itself(claude, alice, monkeypatch):
    faults = [OperationalError("server closed the connection unexpectedly")]

    async def in_failing_db(work, *args):
        verdicts = await in_db(work, *args)
        if faults:
            raise faults.pop()
        return verdicts

    monkeypatch.setattr(ledger, "in_db", in_failing_db)
    episode = play_out(queued(alice))
    assert episode.calls.filter(outcome="answered").count() == len(claude.requests) == 24
    assert episode.calls.filter(outcome="lost").exists()


async def test_a_claim_that_outlives_its_match_is_given_back(claude, alice, monkeypatch):
    episode = await in_db(queued, alice)

    async def in_slow_db(work, *args):
        playing.cancel()
        await asyncio.wait([playing])
        return await in_db(work, *args)

    monkeypatch.setattr(ledger, "in_db", in_slow_db)
    playing = asyncio.create_task(Referee().play(episode.id))
    await from_db(wait_until, episode.calls.filter(outcome="lost").exists, 30)
    assert not await from_db(episode.calls.filter(outcome="").exists)
    assert await from_db(spent_today) == pytest.approx(0) and not claude.requests


def test_a_stopped_match_does_not_wait_for_its_calls(claude, alice):
    claude.default = hangs
    episode = queued(alice)
    play_until(episode, lambda: len(claude.requests) == 2, lambda: episode_stop(episode=episode))
    assert Episode.objects.get().cause == Cause.STOPPED
    assert list(episode.calls.values_list("outcome", flat=True)) == ["lost", "lost"]


def test_a_loop_that_ends_with_calls_out_does_not_hang(claude, alice):
    claude.default = hangs
    episode = queued(alice, "garble")

    async def abandon():
        playing = asyncio.create_task(Referee().play(episode.id))
        await from_db(wait_until, lambda: len(claude.requests) == 5)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in playing, *others:
            task.cancel()
        _, stuck = await asyncio.wait(others, timeout=10)
        return stuck

    assert not asyncio.run(abandon())


def test_a_match_deleted_in_play_calls_no_more(claude, alice):
    claude.latency = 0.5
    episode = queued(alice)
    play_until(episode, lambda: len(claude.requests) == 2, Episode.objects.all().delete)
    assert (len(claude.requests), ModelCall.objects.count()) == (2, 0)
    assert spent_today() > 0


@every_game
def test_a_rejected_key_ends_the_episode_unranked_and_is_not_stored(claude, alice, game, caplog):
    claude.default = fails(401, f"invalid key {KEY}")
    episode = play_out(queued(alice, game))
    assert episode.notice == "Cut short: invalid key [API key]."
    assert not Episode.objects.filter(status="finished", cause="")
    rows = [episode, *episode.calls.all(), *episode.log.all()]
    assert KEY not in serializers.serialize("json", rows) + caplog.text


@pytest.mark.parametrize(
    ("setting", "value", "why"),
    [("ANTHROPIC_API_KEY", "", "ANTHROPIC_API_KEY"), ("MODEL_PRICES", {"other": None}, "price")],
)
def test_a_runner_that_cannot_call_ends_the_episode(claude, alice, settings, setting, value, why):
    episode = queued(alice)
    setattr(settings, setting, value)
    assert play_out(episode).cause == Cause.REFUSED and why in episode.cause_text
    assert not claude.requests


def test_an_episode_with_no_owner_spends_nothing(claude, alice):
    episode = queued(alice)
    Episode.objects.update(owner=None)
    assert play_out(episode).cause == Cause.REFUSED
    assert not claude.requests


def test_stored_requests_grow_in_step_with_the_match(claude, alice):
    entrant = prompted(alice, prompt="A long prompt. " * 1000)
    episode = play_out(queued(alice, entrants=[entrant], rounds=60))
    stored = sum(map(len, episode.calls.values_list("request_rest", flat=True)))
    assert len(claude.requests) == 60
    assert stored < 2.5 * len(claude.requests[-1].raw)
