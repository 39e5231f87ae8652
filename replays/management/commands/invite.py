from argparse import ArgumentParser
from typing import Any

from replays.management.base import SiteCommand
from replays.services.people import person_invite, sign_in_link


class Command(SiteCommand):
    help = "Make an account if need be, and print a link that signs it in once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--staff", action="store_true", help="also open the admin to them")

    def handle(self, **options: Any) -> None:
        self.stdout.write(sign_in_link(person_invite(name=options["name"], staff=options["staff"])))
