"""What the commands share: one-line errors, a ready database, and common arguments."""

import math
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser
from django.db import DatabaseError

from engine.clock import DEFAULT_SECONDS
from engine.errors import BadInput
from engine.registry import GAMES
from replays.db import database_prepare
from replays.management.terminal import printable
from replays.services.matches import MAX_AMOUNT

DIALS = {dial.name: dial for game in GAMES.values() for dial in game.dials}


class SiteCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    needs_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.error = _refuse  # type: ignore[method-assign]
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except BrokenPipeError:
            # The reader has gone, as `head` does. Python would complain again when it flushes.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except BadInput as error:
            sys.exit(f"error: {printable(str(error))}")
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            sys.exit(printable(f"error: {place}{error.strerror or error}"))
        except DatabaseError as error:
            sys.exit(printable(f"error: the database failed: {str(error).splitlines()[0]}"))

    def execute(self, *args: Any, **options: Any) -> str | None:
        if self.needs_database:
            database_prepare()
        return super().execute(*args, **options)

    def write_out(self, pieces: Iterable[bytes], out: str) -> None:
        """Write the file `out`, where `-` is standard output."""
        if out == "-":
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.flush()
        else:
            with Path(out).open("wb") as file:
                file.writelines(pieces)

    def say(self, *lines: str) -> None:
        """On standard error, without the colour of an error."""
        self.stderr.write("\n".join(map(printable, lines)), style_func=str)


def _refuse(message: str) -> NoReturn:
    raise BadInput(message)


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise ArgumentTypeError(f"must be a whole number, not {text!r}") from None


def amount(text: str) -> float:
    """An argument in seconds or dollars."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= MAX_AMOUNT:
        raise ArgumentTypeError(f"must be a number from 0 to {MAX_AMOUNT:,}, not {text!r}")
    return value


def names(text: str) -> list[str]:
    """An argument that lists seats."""
    return [name.strip() for name in text.split(",")]


def add_episode_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", choices=GAMES)
    lengths = dict.fromkeys(["--rounds", *(f"--{game.round_word}s" for game in GAMES.values())])
    parser.add_argument(*lengths, type=whole_number, metavar="N", help="the episode's length")
    for dial in DIALS.values():
        help_text = dial.help.replace("%", "%%")  # argparse formats it
        parser.add_argument(f"--{dial.name}", type=float, metavar="X", help=help_text)
    parser.add_argument(
        "--clock",
        type=amount,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="the models' thinking time in one episode (default: %(default)g)",
    )
    parser.add_argument(
        "--budget",
        type=lambda text: Decimal(str(amount(text))),
        metavar="USD",
        help="the most that one episode may cost (default: BABELSITE_EPISODE_USD)",
    )
    parser.add_argument("--public", action="store_true", help="list it on the site")


def dials_from(options: dict[str, Any]) -> dict[str, float | None]:
    return {name: options[name] for name in DIALS}


def limits_from(options: dict[str, Any]) -> dict[str, Any]:
    return {"clock_limit": options["clock"], "budget_usd": options["budget"]}
