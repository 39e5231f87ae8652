"""Matches that the site plays for itself, so that it is never empty."""

from contextlib import suppress

from django.db import IntegrityError, transaction

from engine.match import play_bots
from engine.record import Record
from engine.registry import GAMES
from replays.entrants import Entrant
from replays.models.episodes import Episode, Source, Visibility
from replays.services.episodes import episode_create
from replays.services.matches import READING_PACE

FIRST_EPISODES = 3  # of each game


@transaction.atomic
def house_first_episodes() -> None:
    """On a site's first start, leave a few finished episodes."""
    if Episode.objects.filter(source=Source.HOUSE).exists():
        return
    for index in range(FIRST_EPISODES):
        for game in reversed(GAMES.values()):
            # The later ones seat more of the default bot, so that there is a difference to see.
            bots = [*game.house_bots[: game.seats - index], *[game.default_bot] * index]
            table = play_bots(game, game.table(game.configure()), bots)
            _create(Record(game, table.config, bots, table.events))


def house_match_start(game_name: str) -> None:
    """Start one, unless another process has just done so."""
    game = GAMES[game_name]
    with suppress(IntegrityError):
        _create(Record(game, game.configure(), game.house_bots, []))


def _create(record: Record) -> None:
    episode_create(
        record=record,
        entrants=[Entrant.of_bot(name) for name in record.policy_names],
        source=Source.HOUSE,
        visibility=Visibility.PUBLIC,
        pace=READING_PACE,
    )
