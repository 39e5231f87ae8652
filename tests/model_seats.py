"""Matches with policies in their seats, played against the stand-in for the API."""

import asyncio

import pytest

from engine.claude import seat
from engine.claude.prices import DEFAULT_MODEL
from engine.registry import GAMES
from replays.entrants import Entrant
from replays.live.play import Referee
from replays.services.matches import match_start
from replays.services.policies import Draft, name_unused, policy_create
from tests.fake_claude import KEY, FakeClaude

PROMPT = "Always mention the purple walrus of Tashkent."


@pytest.fixture
def claude(settings, monkeypatch):
    monkeypatch.setattr(seat, "BACKOFF_SECONDS", 0.001)
    with FakeClaude() as server:
        settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL = KEY, server.url
        yield server


def prompted(owner, game="babel", *, prompt=PROMPT, model=DEFAULT_MODEL):
    """An entrant with a new private policy."""
    rules = GAMES[game]
    name = name_unused(rules, "mine", owner)
    policy = policy_create(game=rules, name=name, owner=owner, draft=Draft(prompt, model))
    return Entrant.of_version(policy.current)


def queued(owner, game="babel", *, entrants=None, rounds=6, seed=7, **fields):
    """By default, one private policy fills the table."""
    rules = GAMES[game]
    entrants = entrants or [prompted(owner, game)] * rules.seats
    config = rules.configure(seed, rounds)
    return match_start(game=rules, config=config, entrants=entrants, owner=owner, **fields)


def play_out(*episodes):
    """Plays them side by side, as one runner would, and returns the first."""

    async def play():
        referee = Referee()
        async with asyncio.timeout(120):
            await asyncio.gather(*(referee.play(episode.id) for episode in episodes))

    asyncio.run(play())
    for episode in episodes:
        episode.refresh_from_db()
    return episodes[0]
