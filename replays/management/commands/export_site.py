import re
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from engine.errors import BadInput
from engine.text import counted
from replays.forms.library import LibraryForm
from replays.management.base import SiteCommand
from replays.management.selection import add_selection_arguments, selected_episodes
from replays.management.static_site import site_write
from replays.management.terminal import progress_bar
from replays.models.episodes import Episode, Status, Visibility
from replays.selectors.episodes import episode_named


class Command(SiteCommand):
    help = "Write finished public episodes, or those named, as a folder for any static host."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")
        parser.add_argument(
            "ids", nargs="*", metavar="ID", help="just these episodes, even private ones"
        )
        parser.add_argument(
            "--url",
            type=web_address,
            metavar="ADDRESS",
            help="where the folder will be hosted; links unfurl with a picture only if it is given",
        )
        parser.add_argument(
            "--unlisted", action="store_true", help="also publish the owner's unlisted episodes"
        )
        add_selection_arguments(parser)

    def handle(self, *, folder: Path, url: str | None, **options: Any) -> None:
        episodes = _named(options) if options["ids"] else _selected(options)
        total = episodes.count()
        with progress_bar() as progress:
            bar = progress.add_task("Episodes", total=total)
            site_write(
                episodes=episodes,
                folder=folder,
                url=url or "",
                on_written=lambda: progress.advance(bar),
            )
        if (earlier := sum(1 for _ in folder.glob("e/*/index.html")) - total) > 0:
            kept = counted(earlier, "episode")
            print(f"Still in the folder, from an earlier export: {kept}.", file=sys.stderr)
        print(f"Wrote {counted(total, 'episode')}: {folder / 'index.html'}")


def web_address(text: str) -> str:
    if not (re.fullmatch(r"https?://[^\s/?#][^\s?#]*", text) and text.isprintable()):
        raise ArgumentTypeError(f"must be such as https://example.org/replays, not {text!r}")
    return text.rstrip("/")


def _named(options: dict[str, Any]) -> QuerySet[Episode]:
    if any(options[name] for name in LibraryForm.base_fields):
        raise BadInput("give ids or filters, not both")
    ids = []
    for episode in map(episode_named, options["ids"]):
        if episode.status != Status.FINISHED:
            raise BadInput(f"{episode.slug} is {episode.status}, and has no replay to publish")
        ids.append(episode.id)
    return Episode.objects.filter(id__in=ids).order_by("-id")


def _selected(options: dict[str, Any]) -> QuerySet[Episode]:
    finished = selected_episodes(options).filter(status=Status.FINISHED)
    allowed = [Visibility.PUBLIC, *[Visibility.UNLISTED] * options["unlisted"]]
    episodes = finished.filter(visibility__in=allowed)
    if hidden := finished.exclude(visibility__in=allowed).count():
        how = "name them by id, or add --unlisted for the unlisted ones"
        print(f"Left out as not public: {counted(hidden, 'episode')}; {how}.", file=sys.stderr)
    if not episodes.exists():
        raise BadInput("there is no finished public episode to export")
    return episodes
