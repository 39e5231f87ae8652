"""Writes episodes as a folder for any static host. Its paths are those of the site itself."""

from collections.abc import Callable
from itertools import count, islice
from pathlib import Path

from django.db.models import QuerySet
from django.template.loader import render_to_string

from engine.errors import BadInput
from replays.models.episodes import Episode, Source, Visibility
from replays.selectors.episodes import episode_record, episode_replay, episodes_with_logs
from replays.stage.card import card_png, card_svg
from replays.stage.offline import offline_page
from replays.stage.reel import Reel
from replays.views.episode import steps_json

PER_PAGE = 60
OUR_MARK = b'<meta name="generator" content="Babelsite">'


def site_write(
    *, episodes: QuerySet[Episode], folder: Path, url: str, on_written: Callable[[], None]
) -> None:
    """`url` is where it will be hosted, if known. It holds one page of episodes at a time."""
    index = folder / _page_name(1)
    if index.exists() and OUR_MARK not in index.read_bytes():
        raise BadInput(f"{index} was not written by export_site; choose another folder")
    total, stream = episodes.count(), episodes_with_logs(episodes)
    for number in count(1):
        page = list(islice(stream, PER_PAGE))
        if not page:
            return
        for episode in page:
            _episode_write(episode, folder, url)
            on_written()
        context = {
            "episodes": page,
            "total": total,
            "is_public": all(episode.visibility == Visibility.PUBLIC for episode in page),
            "previous": number > 1 and _page_name(number - 1),
            "next": number * PER_PAGE < total and _page_name(number + 1),
        }
        html = render_to_string("sharing/index.html", context)
        (folder / _page_name(number)).write_bytes(html.encode())


def _episode_write(episode: Episode, folder: Path, url: str) -> None:
    reel = Reel(episode_record(episode), None)
    still = reel.still(reel.outline.end_of_round(1))
    path = episode.get_absolute_url()
    context = {
        "episode": episode,
        "still": still,
        "title": episode.heading,
        "in_site": True,
        "share_url": url and url + path,
    }
    camera, is_imported = reel.camera_at(still.step), episode.source == Source.IMPORTED
    svg = card_svg(episode.rules, camera, episode.heading, is_imported=is_imported)
    files = {
        "index.html": offline_page(context, steps_json(reel)).encode(),
        "card.png": card_png(svg),
        "replay.json": episode_replay(episode).encode(),
    }
    home = folder / path.strip("/")
    home.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (home / name).write_bytes(content)


def _page_name(number: int) -> str:
    return "index.html" if number == 1 else f"page-{number}.html"
