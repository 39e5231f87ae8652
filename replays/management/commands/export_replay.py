from argparse import ArgumentParser
from typing import Any

from replays.management.base import SiteCommand
from replays.selectors.episodes import episode_named, episode_replay


class Command(SiteCommand):
    help = "Write an episode's replay file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", help="the episode's id, or its link")
        parser.add_argument("--out", default="-", metavar="FILE", help="default: standard output")

    def handle(self, **options: Any) -> None:
        replay = episode_replay(episode_named(options["id"]))
        self.write_out([replay.encode(), b"\n"], options["out"])
