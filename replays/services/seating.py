"""Turns the names that people type into entrants."""

from django.contrib.auth.models import User

from engine.errors import BadInput
from engine.game import Game
from engine.text import listed
from replays.entrants import Entrant


def entrant_named(game: Game, name: str, *, owner: User | None, files: bool = False) -> Entrant:
    """A bot, `NAME`, `NAME:3` or, with `files`, a prompt file's path; `@MODEL` may follow."""
    if name not in game.bots:
        raise BadInput(f"seats: {name!r} is unknown; {game.title}'s bots are {listed(game.bots)}")
    return Entrant.of_bot(name)
