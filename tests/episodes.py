"""Stored episodes for tests that run in this process."""

from engine.match import play_bots
from engine.record import Record
from engine.registry import GAMES
from replays.entrants import Entrant
from replays.services.episodes import episode_create


def played(game="babel", *, seed=1, rounds=6, bots=None):
    """The record of a whole match between bots."""
    rules = GAMES[game]
    bots = bots or rules.house_bots
    config = rules.configure(seed, rounds)
    return Record(rules, config, bots, play_bots(rules, rules.table(config), bots).events)


def stored(game="babel", *, seed=1, rounds=6, bots=None, steps=None, **fields):
    """A finished episode, or with `steps`, one that waits to go on from there."""
    whole = played(game, seed=seed, rounds=rounds, bots=bots)
    record = Record(whole.game, whole.config, whole.policy_names, whole.events[:steps])
    entrants = [Entrant.of_bot(name) for name in whole.policy_names]
    return episode_create(record=record, entrants=entrants, **fields)
