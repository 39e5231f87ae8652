import time
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from replays.links import link
from replays.management.base import SiteCommand
from replays.management.files import each_file
from replays.models.episodes import Visibility
from replays.services.imports import CheckedReplay, replay_check, replays_store
from replays.services.manage import episode_change
from replays.services.people import site_owner


class Command(SiteCommand):
    help = "Check replay files and store them. Prints a line for each, ending in its link."
    next_write_at = 0.0

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
        parser.add_argument("--public", action="store_true", help="list them on the site")

    def handle(self, **options: Any) -> None:
        self.public = options["public"]
        visibility = Visibility.PUBLIC if self.public else Visibility.UNLISTED
        check = partial(replay_check, owner_id=site_owner().pk, visibility=visibility)
        each_file(options["paths"], check, self.store, "Importing")

    def store(self, replays: list[CheckedReplay]) -> Iterator[str]:
        # SQLite has no queue for its write lock, so leave it free for half of the time.
        time.sleep(max(0, self.next_write_at - time.monotonic()))
        started = time.monotonic()
        stored = replays_store(replays)
        self.next_write_at = 2 * time.monotonic() - started
        for episode, is_new in stored:
            if self.public and episode.visibility != Visibility.PUBLIC:
                episode_change(episode=episode, title=episode.title, visibility=Visibility.PUBLIC)
            yield f"{'' if is_new else 'already '}imported {link(episode.get_absolute_url())}"
