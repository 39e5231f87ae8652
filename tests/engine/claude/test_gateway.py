import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from engine.claude.gateway import Gateway
from engine.claude.request import EFFORTS
from engine.clock import Clock
from engine.match import NoMove
from engine.registry import GAMES
from tests.engine.claude.seating import Notebook, first_move, play
from tests.fake_claude import KEY, fails

BABEL = GAMES["babel"]


async def test_seats_think_side_by_side(game, claude, gateway):
    claude.latency = 0.1
    await play(game, gateway)
    assert claude.most_in_flight == game.seats // game.prompting.waits_per_round


async def test_the_limit_holds_across_matches_and_queueing_costs_no_time(claude, monkeypatch):
    monkeypatch.setitem(EFFORTS, "low", replace(EFFORTS["low"], deadline=0.6))
    claude.latency = 0.1
    gateway = Gateway(KEY, claude.url, calls_at_once=2)
    clocks = [Clock() for _ in range(16)]
    await asyncio.gather(*(first_move(BABEL, gateway, clock=clock) for clock in clocks))
    await gateway.close()
    assert claude.most_in_flight == 2
    assert all(0.1 <= clock.used < 0.6 for clock in clocks)


async def test_one_matchs_retry_after_holds_back_another_off_the_clock(claude, gateway):
    claude.play(fails(429, headers={"retry-after": "1", "x-should-retry": "true"}))
    limited = asyncio.create_task(first_move(BABEL, gateway, ledger := Notebook()))
    while not ledger.answers:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await asyncio.gather(limited, first_move(BABEL, gateway, clock=(clock := Clock())))
    first, *later = claude.requests
    assert [request.at - first.at >= 1 for request in later] == [True, True]
    assert clock.used < 0.9


@pytest.mark.parametrize("seconds", ["3600", "1e400"])
async def test_a_huge_retry_after_is_obeyed_without_hanging(claude, gateway, seconds):
    claude.play(fails(429, headers={"retry-after": seconds}))
    for _ in range(2):
        with pytest.raises(NoMove, match="long pause"):
            await asyncio.wait_for(first_move(BABEL, gateway), 20)
    assert len(claude.requests) == 1


@pytest.mark.parametrize("seconds", ["nan", "-5", "soon"])
async def test_a_senseless_retry_after_is_ignored(claude, gateway, seconds):
    claude.play(fails(429, headers={"retry-after": seconds}))
    assert await first_move(BABEL, gateway)


def test_the_sdk_is_not_imported_until_it_is_needed():
    code = "import sys, engine.claude.seat; sys.exit('anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
