from argparse import ArgumentParser
from typing import Any

from replays.management.base import SiteCommand
from replays.management.selection import add_selection_arguments, selected_episodes
from replays.selectors.tables import BY_SEAT, ROW_KINDS, table_csv


class Command(SiteCommand):
    help = "Write a selection of episodes as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--rows", choices=ROW_KINDS, default=BY_SEAT, help="what a row is (default: seat)"
        )
        parser.add_argument("--out", default="-", metavar="FILE", help="default: standard output")
        add_selection_arguments(parser)

    def handle(self, **options: Any) -> None:
        self.write_out(table_csv(selected_episodes(options), options["rows"]), options["out"])
