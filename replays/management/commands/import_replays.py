from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from replays.links import link
from replays.management.base import SiteCommand
from replays.management.files import each_file
from replays.models.episodes import Visibility
from replays.services.imports import replay_import
from replays.services.manage import episode_change
from replays.services.people import site_owner


class Command(SiteCommand):
    help = "Check replay files and store them. Prints a line for each, ending in its link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
        parser.add_argument("--public", action="store_true", help="list them on the site")

    def handle(self, **options: Any) -> None:
        owner = site_owner()
        visibility = Visibility.PUBLIC if options["public"] else Visibility.UNLISTED

        def store(data: bytes) -> str:
            episode, is_new = replay_import(data=data, owner=owner, visibility=visibility)
            if options["public"] and episode.visibility != visibility:
                episode_change(episode=episode, title=episode.title, visibility=visibility)
            outcome = "imported" if is_new else "already imported"
            return f"{outcome} {link(episode.get_absolute_url())}"

        each_file(options["paths"], store, "Importing")
