"""Against a server that we did not write. docs/claude.md says how to run these."""

import os

import pytest

from engine.claude.calls import Outcome
from engine.claude.gateway import Gateway
from engine.claude.request import EFFORTS, Effort
from engine.clock import Clock
from engine.events import MoveEvent, Reason
from engine.match import Cause, Halt
from engine.registry import GAMES
from tests.engine.claude.seating import Notebook, first_move, play

BABEL = GAMES["babel"]


@pytest.fixture
async def gateway(request, monkeypatch):
    monkeypatch.setitem(EFFORTS, "low", Effort(100, 600, 100, 30))
    key = getattr(request, "param", "dummy")
    gateway = Gateway(key, os.environ["TEST_LLAMA_URL"], calls_at_once=1)
    yield gateway
    await gateway.close()


async def test_a_short_match_is_played_to_its_end(gateway):
    match, steps = await play(BABEL, gateway, ledger := Notebook(), clock=Clock(3600))
    moves = [step.event for step in steps if isinstance(step.event, MoveEvent)]
    print(f"outcomes: {', '.join(ledger.outcomes)}")
    assert match.table.reason is Reason.COMPLETE
    assert set(ledger.outcomes) <= {Outcome.ANSWERED, Outcome.UNUSABLE, Outcome.CUT_OFF}
    assert sum(not move.scripted for move in moves) == ledger.outcomes.count(Outcome.ANSWERED)
    for key, answer in ledger.answers.items():
        assert answer.text and answer.usage.output_tokens > 0
        assert 0 < ledger.costs[key] <= ledger.calls[key].worst_cost


@pytest.mark.parametrize("gateway", ["not-the-key"], indirect=True)
async def test_a_wrong_key_ends_the_episode(gateway):
    with pytest.raises(Halt, match="Invalid API Key") as halt:
        await first_move(BABEL, gateway)
    assert halt.value.cause is Cause.REFUSED


async def test_a_prompt_that_is_too_long_ends_the_episode(gateway):
    with pytest.raises(Halt, match="context"):
        await first_move(BABEL, gateway, prompt="Win, please. " * 7000)
