import asyncio
import os
import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from engine.errors import BadInput
from engine.match import Cause
from engine.registry import GAMES
from replays.links import link
from replays.live.play import Referee, hold_deadline
from replays.management.base import (
    SiteCommand,
    add_episode_arguments,
    amount,
    dials_from,
    limits_from,
    names,
    whole_number,
)
from replays.management.terminal import print_table, printable, progress_bar
from replays.models.episodes import Episode, Status, Visibility
from replays.selectors.episodes import episode_replay
from replays.selectors.spending import cost_estimate
from replays.services.matches import READING_PACE, match_start
from replays.services.people import site_owner
from replays.services.seating import entrants_named


class Command(SiteCommand):
    help = "Play an episode, store it, and print its scores and its link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_episode_arguments(parser)
        parser.add_argument("--seed", type=whole_number, metavar="N", help="default: random")
        parser.add_argument(
            "--seats",
            type=names,
            default=[],
            metavar="A,B,…",
            help="bots, policies (NAME or NAME:3) or prompt files, each with an optional @MODEL",
        )
        where = parser.add_mutually_exclusive_group()
        where.add_argument("--out", metavar="FILE", help="also write the replay; - prints it alone")
        where.add_argument("--live", action="store_true", help="queue it for the site to play")
        parser.add_argument(
            "--pace",
            type=amount,
            metavar="SECONDS",
            help=f"the least time between steps (default: {READING_PACE:g} if live, or else 0)",
        )

    def handle(self, **options: Any) -> None:
        out = options["out"]
        if out not in (None, "-") and not _can_write(Path(out)):
            raise BadInput(f"--out: can't write a file at {out}")
        episode = self.create(options)
        if options["live"]:
            self.stdout.write(link(episode.get_absolute_url()))
        else:
            asyncio.run(_play(episode))
            self.report(Episode.objects.get(id=episode.id), out)

    @transaction.atomic  # a refusal leaves no new policy behind
    def create(self, options: dict[str, Any]) -> Episode:
        game, owner, live = GAMES[options["game"]], site_owner(), options["live"]
        config = game.configure(options["seed"], options["rounds"], **dials_from(options))
        entrants = entrants_named(game, options["seats"], owner=owner, files=True)
        limits = limits_from(options)
        episode = match_start(
            game=game,
            config=config,
            entrants=entrants,
            owner=owner,
            visibility=Visibility.PUBLIC if live or options["public"] else Visibility.UNLISTED,
            pace=(READING_PACE if live else 0) if options["pace"] is None else options["pace"],
            held_until=None if live else hold_deadline(),
            **limits,
        )
        if estimate := cost_estimate(game=game, rounds=config.rounds, tables=[entrants], **limits):
            self.say(str(estimate), *estimate.warnings)
        return episode

    def report(self, episode: Episode, out: str | None) -> None:
        if episode.status == Status.FINISHED:
            if out:
                self.write_out([episode_replay(episode).encode(), b"\n"], out)
            if out != "-":
                aliases = episode.aliases
                rows = [(aliases[s.index], s.name, f"{s.score:.3f}") for s in episode.seats.all()]
                print_table(["Seat", "Policy", "Score"], rows)
        (self.stderr if out == "-" else self.stdout).write(link(episode.get_absolute_url()), str)
        if episode.status == Status.FAILED or episode.cause == Cause.REFUSED:
            raise BadInput(episode.cause_text)
        if episode.notice:
            self.stderr.write(printable(episode.notice))


def _can_write(path: Path) -> bool:
    return not path.is_dir() and os.access(path if path.exists() else path.parent, os.W_OK)


async def _play(episode: Episode) -> None:
    referee, loop = Referee(holds=True), asyncio.get_running_loop()
    # Ctrl-C ends the match cleanly, so that no site goes on paying for it.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: loop.call_soon_threadsafe(referee.stop, episode.id))
    with progress_bar() as progress:
        bar = progress.add_task(f"{episode.rules.round_word.title()}s", total=episode.rounds)
        await referee.play(
            episode.id, lambda match: progress.update(bar, completed=max(match.table.round, 0))
        )
