import gc
import re
import socket
import sys
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from functools import partial
from typing import Any

import segno
from django.conf import settings
from django.template import TemplateSyntaxError
from django.template.loader import get_template
from django.urls import get_resolver

from babelsite.environment import LOCAL_NAMES, address_settings
from babelsite.network import lan_addresses, open_files_raise
from babelsite.runners import runner_for
from babelsite.server import MAX_SOCKETS, Server
from engine.errors import BadInput
from replays.links import DEFAULT_PORT, address_remember, site_url
from replays.management.base import SiteCommand
from replays.services.house import house_first_episodes
from replays.services.people import sign_in_link, site_owner
from replays.services.site import one_process_at_a_time, site_join

EVERY_INTERFACE = ("0.0.0.0", "::")
# Sockets may take this share of the open files. Pages, model calls and the database need the rest.
SOCKETS_SHARE = 0.75


class Command(SiteCommand):
    help = "Run the site, its sockets and a runner that plays the queued matches."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", type=host_name, help="(default: 127.0.0.1; with --share, all)"
        )
        parser.add_argument("--share", action="store_true", help="open it to the local network")
        parser.add_argument(
            "--port",
            type=port_number,
            default=DEFAULT_PORT,
            help="0 takes any free one (default: %(default)s)",
        )
        parser.add_argument("--no-house", action="store_true", help="start no matches of its own")
        parser.add_argument(
            "--no-runner", action="store_true", help="leave the matches to `worker` processes"
        )

    def handle(
        self, *, host: str | None, port: int, share: bool, no_house: bool, no_runner: bool, **_: Any
    ) -> None:
        job = runner_for(no_runner=no_runner)
        host = host or ("0.0.0.0" if share else "127.0.0.1")
        names = names_for(host)
        if share and names[0] in LOCAL_NAMES:
            raise BadInput(f"--share needs an address on a local network, and has only {names[0]}")
        settings.HOUSE_MATCHES = not no_house
        open_files = open_files_raise(2 * MAX_SOCKETS)
        with site_join():
            # The address may be one that another machine gave the site.
            for name, value in address_settings(settings.PUBLIC_URL).items():
                setattr(settings, name, value)
            settings.ALLOWED_HOSTS += names
            if not no_house:
                with one_process_at_a_time():
                    house_first_episodes()
            Server(
                warm_application(),
                host=host,
                port=port,
                on_listening=partial(self.greet, names[0], share),
                job=job,
                max_sockets=min(MAX_SOCKETS, int(open_files * SOCKETS_SHARE)),
            ).run()

    def greet(self, name: str, share: bool, port: int) -> None:
        address = f"http://{name}:{port}"
        address_remember(address)
        behind = f" (listening on {address}/)" if site_url() != address else ""
        print(f"Babelsite is at {site_url()}/{behind}")
        if share:
            segno.make_qr(f"{site_url()}/").terminal(compact=True, border=2)
        if sys.stdout.isatty():  # a log file is no place for a way in
            print(f"Sign in as its owner, once: {sign_in_link(site_owner())}")
        sys.stdout.flush()


def host_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+|\[?[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*\]?", text, re.ASCII):
        raise ArgumentTypeError(f"must be a host name or an IP address, not {text!r}")
    return text.strip("[]")


def port_number(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 5 and int(text) < 2**16):
        raise ArgumentTypeError(f"must be a number from 0 to 65535, not {text!r}")
    return int(text)


def names_for(host: str) -> list[str]:
    """What visitors may call a site that listens on `host`. Links use the first."""
    if host not in EVERY_INTERFACE:
        return [f"[{host}]" if ":" in host else host]
    machine = socket.gethostname()
    return [*lan_addresses(), "127.0.0.1", machine, f"{machine}.local"]


def warm_application() -> Any:
    """Load now what the first visitor would otherwise wait for."""
    from babelsite.asgi import application

    _ = get_resolver().reverse_dict
    folder = settings.ASSETS / "templates"
    for path in folder.rglob("*.html"):
        with suppress(TemplateSyntaxError):  # its own page reports it
            get_template(path.relative_to(folder).as_posix())
    gc.freeze()  # all this lives for good, so collections need not walk it
    gc.set_threshold(50_000)  # at Python's 700, collecting takes a sixth of a busy runner's time
    return application
