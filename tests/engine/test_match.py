import asyncio
import time
from itertools import pairwise

import pytest

from engine.clock import Clock
from engine.events import MoveEvent, Reason
from engine.match import Cause, Halt, Match, NoMove, play_bots
from engine.registry import GAMES

every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def new_table(game):
    return game.table(game.configure(seed=5, rounds=6))


def thinking_bot(game, table, seat, before):
    """A thinker that awaits `before(view)`, and then moves as the default bot would."""
    decide = game.bots[game.default_bot].sit(table, seat)

    async def think(view):
        await before(view)
        return decide(view, 0)

    return think


def match_of_thinkers(game, before, clock=None):
    table = new_table(game)
    players = [thinking_bot(game, table, seat, before) for seat in range(game.seats)]
    return Match(game, table, players, clock or Clock())


async def run(match, **options):
    lots = []

    async def record(steps):
        lots.append((time.monotonic(), steps))

    async with asyncio.timeout(30):
        await match.run(record, **options)
    return lots


def moves_in(lots):
    return [step for _, steps in lots for step in steps if isinstance(step.event, MoveEvent)]


@every_game
async def test_bots_play_the_same_with_and_without_an_event_loop(game):
    lots = await run(Match(game, new_table(game), game.house_bots, Clock()))
    expected = play_bots(game, new_table(game), game.house_bots).events
    assert [[step.event for step in steps] for _, steps in lots] == [expected]


@every_game
async def test_a_pace_records_steps_one_by_one_and_apart(game):
    lots = await run(Match(game, new_table(game), game.house_bots, Clock()), pace=0.005)
    assert {len(steps) for _, steps in lots} == {1}
    assert min(later - earlier for (earlier, _), (later, _) in pairwise(lots)) >= 0.005


@pytest.mark.parametrize(("name", "together"), [("babel", 2), ("garble", 5)])
async def test_seats_think_side_by_side(name, together):
    barrier = asyncio.Barrier(together)
    match = match_of_thinkers(GAMES[name], lambda view: barrier.wait())
    moves = moves_in(await run(match))
    assert match.table.reason is Reason.COMPLETE
    assert not any(step.event.scripted or step.fallback for step in moves)


@every_game
async def test_a_seat_with_no_move_falls_back_for_that_move_only(game):
    async def fail_once(view):
        if view.round == 2 and view == match.table.decision_view(1):
            raise NoMove("no luck")

    match = match_of_thinkers(game, fail_once)
    scripted = [step for step in moves_in(await run(match)) if step.event.scripted]
    assert {(step.event.seat, step.fallback) for step in scripted} == {(1, "no luck")}
    assert (match.table.reason, match.halt) == (Reason.COMPLETE, None)


@every_game
async def test_a_halt_ends_the_episode_with_its_round(game):
    async def run_dry(view):
        if view.round == 2:
            raise Halt(Cause.BUDGET, "no money")

    match = match_of_thinkers(game, run_dry)
    moves = moves_in(await run(match))
    assert (match.table.reason, match.table.round) == (Reason.DEADLINE, 2)
    assert match.halt.cause is Cause.BUDGET
    assert moves[-1].fallback == "no money"


@every_game
async def test_a_stop_does_not_wait_for_calls(game):
    async def hang(view):
        asyncio.get_running_loop().call_soon(match.stop, Halt(Cause.STOPPED, "enough"))
        await asyncio.Event().wait()

    match = match_of_thinkers(game, hang)
    assert {step.fallback for step in moves_in(await run(match))} == {"enough"}
    assert (match.table.reason, match.table.round) == (Reason.DEADLINE, 0)


@pytest.mark.parametrize(
    ("slow_round", "reason", "cut"), [(1, Reason.DEADLINE, True), (5, Reason.COMPLETE, False)]
)
async def test_the_baseline_finishes_a_babel_round_when_the_clock_runs_out(slow_round, reason, cut):
    clock = Clock(0.02)

    async def hang(view):
        if view.round == slow_round:
            with clock.running():
                await asyncio.Event().wait()

    match = match_of_thinkers(GAMES["babel"], hang, clock)
    moves = moves_in(await run(match))
    assert (match.table.reason, match.table.round, bool(match.halt)) == (reason, slow_round, cut)
    assert [step.event.scripted for step in moves[-5:]] == [False, True, True, True, True]


async def test_garble_checks_its_clock_between_turns():
    clock = Clock(0.01)

    async def dawdle(view):
        with clock.running():
            await asyncio.sleep(0.03)

    match = match_of_thinkers(GAMES["garble"], dawdle, clock)
    assert not any(step.event.scripted for step in moves_in(await run(match)))
    assert (match.table.reason, match.table.round) == (Reason.DEADLINE, 0)


@every_game
async def test_a_clock_that_has_run_out_ends_the_episode_before_any_round(game):
    match = Match(game, new_table(game), game.house_bots, Clock(10, used=10))
    await run(match)
    assert [event.kind for event in match.table.events] == ["start", "end"]


def test_the_clock_counts_overlapping_calls_once_and_idle_time_never():
    clock = Clock(used=1)
    started = time.monotonic()
    with clock.running(), clock.running():
        time.sleep(0.02)
    elapsed = time.monotonic() - started
    time.sleep(0.02)
    assert 1.02 <= clock.used <= 1 + elapsed
