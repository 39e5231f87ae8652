from typing import Any

from django.core.management.commands import migrate

from replays.db import data_folder_locked
from replays.management.base import SiteCommand


class Command(SiteCommand, migrate.Command):
    help = "Create or update the database's tables. On SQLite, every command does this itself."
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        with data_folder_locked():
            super().handle(*args, **options)
