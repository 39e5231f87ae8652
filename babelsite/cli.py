"""The `babelsite` command."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

__version__ = "1.0.0"

OUR_APPS = ("babelsite", "replays")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "babelsite.settings"
    try:
        django.setup()
        _run(sys.argv[1:])
    except ImproperlyConfigured as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    match arguments:
        case [] | ["help" | "--help" | "-h"] | ["help" | "--help" | "-h", "--help" | "-h"]:
            print(_overview())
        case ["version" | "--version"]:
            print(f"babelsite {__version__}")
        case ["help" | "--help" | "-h", name, *_]:
            _run([name, "--help"])
        case [name, *_] if name not in get_commands():
            sys.exit(f"error: there is no command {name!r}; `babelsite help` lists them")
        case _:
            execute_from_command_line(["babelsite", *arguments])


def _overview() -> str:
    """Django's own commands still run, but are not listed."""
    ours = {name: app for name, app in sorted(get_commands().items()) if app in OUR_APPS}
    width = max(map(len, ours))
    lines = [
        f"  {name:{width}}  {load_command_class(app, name).help}" for name, app in ours.items()
    ]
    hint = "`babelsite COMMAND --help` gives a command's arguments."
    return "\n".join(["usage: babelsite COMMAND [ARGUMENTS]", "", *lines, "", hint])
