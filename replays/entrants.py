from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User

from engine.errors import BadInput
from engine.game import Game
from engine.record import latest_player
from replays.models.episodes import Seat
from replays.models.policies import PolicyVersion


@dataclass(frozen=True)
class Entrant:
    """Who takes a seat: a bot, a policy's version, or in an import just a name."""

    name: str
    bot: str = ""
    version: PolicyVersion | None = None

    @classmethod
    def of_bot(cls, name: str) -> "Entrant":
        return cls(name, bot=name)

    @classmethod
    def of_version(cls, version: PolicyVersion) -> "Entrant":
        return cls(str(version), version=version)


def entrant_again(game: Game, seat: Seat, owner: User | None) -> Entrant | None:
    """Who played this seat, if that is known and `owner` may field it."""
    if seat.version:
        allowed = owner and seat.version.policy.owner_id in (None, owner.pk)
        return Entrant.of_version(seat.version) if allowed else None
    claimed = seat.bot or latest_player(seat.name)
    return Entrant.of_bot(claimed) if claimed in game.bots else None


def table_filled(game: Game, entrants: Iterable[Entrant]) -> list[Entrant]:
    """Seats that are not given get the game's default bot."""
    given = list(entrants)
    if len(given) > game.seats:
        raise BadInput(f"seats: {game.title} has {game.seats} seats, but {len(given)} are named")
    return given + [Entrant.of_bot(game.default_bot)] * (game.seats - len(given))
