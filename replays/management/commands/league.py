from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from engine.errors import BadInput
from engine.game import Game
from engine.registry import GAMES
from replays.links import link
from replays.live.play import hold_deadline
from replays.management.base import SiteCommand, amount, names, whole_number
from replays.management.batches import batch_exit, batch_play
from replays.management.terminal import print_table
from replays.models.league import LeagueOrder
from replays.models.policies import PolicyVersion
from replays.selectors.league import Standing, league_episode_usd, league_standings
from replays.selectors.spending import dollars
from replays.services.league import LeagueProgramme, league_enter, league_order, league_withdraw
from replays.services.matches import READING_PACE
from replays.services.people import site_owner
from replays.services.seating import entrants_named


class Command(SiteCommand):
    help = "Print a game's league standings, after entering policies or playing more episodes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("game", choices=GAMES)
        parser.add_argument("--episodes", type=whole_number, metavar="N", help="play N more")
        parser.add_argument("--live", action="store_true", help="leave them for the site to play")
        parser.add_argument(
            "--pace",
            type=amount,
            default=READING_PACE,
            metavar="SECONDS",
            help="the least time between steps when a model plays (default: %(default)g)",
        )
        for option in ("--enter", "--withdraw"):
            parser.add_argument(
                option,
                type=names,
                default=[],
                metavar="A,B,…",
                help="policies (NAME or NAME:3) or prompt files",
            )

    def handle(self, **options: Any) -> None:
        game = GAMES[options["game"]]
        order = self.change(game, options)
        if order and (usd := league_episode_usd(game)):
            self.say(f"Estimated cost: {dollars(usd * order.episodes)}.")
        played_here = None if options["live"] else order
        if played_here:
            batch_play(LeagueProgramme, played_here)
        if standings := league_standings(game):
            headings = ["Rank", "Entry", "Episodes", "Mean", "95% interval", ""]
            print_table(headings, map(_row, standings))
        else:
            self.say("No episodes have been ordered; try --episodes 30.")
        self.stdout.write(link("/league/"))
        if played_here:
            batch_exit(played_here)

    @transaction.atomic
    def change(self, game: Game, options: dict[str, Any]) -> LeagueOrder | None:
        owner = site_owner()
        for version in _versions(game, options, "withdraw", owner):
            league_withdraw(version=version, person=owner)
        for version in _versions(game, options, "enter", owner):
            league_enter(version=version, person=owner)
        if options["episodes"] is None:
            if options["live"]:
                raise BadInput("--live needs --episodes")
            return None
        return league_order(
            game=game,
            episodes=options["episodes"],
            owner=owner,
            pace=options["pace"],
            held_until=None if options["live"] else hold_deadline(),
        )


def _versions(game: Game, options: dict[str, Any], option: str, owner: User) -> list[PolicyVersion]:
    entrants = entrants_named(game, options[option], owner=owner, files=True, field=option)
    if any(entrant.bot for entrant in entrants):
        raise BadInput(f"{option}: the bots are always in the league")
    return [entrant.version for entrant in entrants if entrant.version]


def _row(standing: Standing) -> list[object]:
    entry = standing.entry
    mark = "withdrawn" if not entry.is_in else "provisional" if standing.provisional else ""
    return [
        standing.rank or "",
        entry,
        f"{entry.episodes:,}",
        standing.mean,
        standing.interval,
        mark,
    ]
