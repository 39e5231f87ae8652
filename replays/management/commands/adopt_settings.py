from typing import Any

from django.conf import settings

from engine.errors import BadInput
from replays.management.base import SiteCommand
from replays.services.site import site_adopt_settings


class Command(SiteCommand):
    help = "Make this machine's secret key and BABELSITE_URL those of the site on PostgreSQL."
    needs_database = False  # preparing it would refuse the new key

    def handle(self, **options: Any) -> None:
        if not settings.ON_POSTGRESQL:
            raise BadInput("only a site on PostgreSQL shares its settings; set DATABASE_URL")
        site_adopt_settings()
        print("The site now has this machine's key and address. Restart each serve and worker.")
