import asyncio

import pytest

from engine.registry import GAMES
from replays.db import from_db, in_db
from replays.live.play import Referee, hold_deadline
from replays.live.runner import run_episodes
from replays.models.episodes import Episode, Status
from replays.selectors.episodes import episode_log, episode_record
from replays.services.episodes import episode_stop
from tests.episodes import played, stored


async def reloaded(episode):
    return await from_db(Episode.objects.get, id=episode.id)


async def events_of(episode):
    return (await from_db(episode_record, episode)).events


async def until(condition):
    async with asyncio.timeout(30):
        while not await from_db(condition):  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("steps", [0, 1, 4, 9, 15])
async def test_a_match_goes_on_from_its_log_as_if_undisturbed(db, game, steps):
    episode = await in_db(stored, game, steps=steps)
    await Referee().play(episode.id)
    whole = played(game)
    assert await events_of(episode) == whole.events
    assert (await reloaded(episode)).status == Status.FINISHED
    scores = await from_db(lambda: [seat.score for seat in episode.seats.all()])
    assert scores == whole.table().scores()


async def test_two_copies_of_a_match_write_one_log(db):
    episode = await in_db(stored, steps=0, pace=0.001)
    await asyncio.gather(Referee().play(episode.id), Referee().play(episode.id))
    assert await events_of(episode) == played().events


async def test_a_stopped_match_ends_with_its_round_and_says_why(db):
    episode = await in_db(stored, steps=3, pace=60)
    playing = asyncio.create_task(Referee().play(episode.id))
    await until(Episode.objects.filter(status=Status.RUNNING).exists)
    await in_db(episode_stop, episode=episode)
    await asyncio.wait_for(playing, 30)
    assert (await events_of(episode))[-1].to_json() == {
        "kind": "end",
        "round": 1,
        "text": "deadline",
    }
    assert (await reloaded(episode)).notice == "Cut short: its owner stopped the match."


async def test_a_match_that_keeps_crashing_fails_and_holds_up_no_other(db):
    broken = await in_db(stored, steps=4)
    await in_db(broken.seats.update, bot="no-such-bot")
    sound = await in_db(stored, steps=0)
    held = await in_db(stored, steps=0, held_until=hold_deadline())
    runner = asyncio.create_task(run_episodes())
    await until(Episode.objects.filter(status=Status.FAILED).exists)
    runner.cancel()
    await asyncio.wait([runner])
    broken, sound, held = [await reloaded(episode) for episode in (broken, sound, held)]
    assert broken.notice == "This match failed: it kept crashing with KeyError."
    assert len(await events_of(broken)) == 4
    assert sound.ended_at < broken.ended_at
    assert held.status == Status.QUEUED


@pytest.mark.parametrize("start", [0, 3, 4, 5, 31, 32, 99])
async def test_a_log_can_be_read_from_any_step(db, start):
    episode = await in_db(stored, steps=4)
    await Referee().play(episode.id)
    log = await from_db(episode_log, episode, start=start)
    assert [event for event, _ in log] == [event.to_json() for event in played().events[start:]]
