from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from engine.errors import BadInput
from engine.text import counted
from replays.management.base import SiteCommand
from replays.management.terminal import progress_bar
from replays.models.episodes import Episode
from replays.services.moving import site_copy_from
from replays.services.site import sole_use_of


class Command(SiteCommand):
    help = "Copy a whole site from its SQLite file into the PostgreSQL database at DATABASE_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            default=settings.HOME / "babelsite.sqlite3",
            help="(default: the one in the data folder)",
        )

    def handle(self, *, file: Path, **_: Any) -> None:
        if not settings.ON_POSTGRESQL:
            raise BadInput("set DATABASE_URL to the PostgreSQL database that is to take the site")
        if not file.is_file():
            raise BadInput(f"there is no SQLite file at {file}")
        with sole_use_of(file), progress_bar() as progress:
            bar = progress.add_task("Tables")
            site_copy_from(file, lambda done, of: progress.update(bar, completed=done, total=of))
        print(f"Copied the site, with {counted(Episode.objects.count(), 'episode')}.")
