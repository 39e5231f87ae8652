"""A selection of episodes as CSV or as a zip of replays, piece by piece."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator
from io import BytesIO, RawIOBase, StringIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db.models import QuerySet

from engine.errors import BadInput
from engine.events import Json, MoveEvent
from engine.registry import GAMES
from engine.text import listed
from replays.models.episodes import Episode, Seat, Source, Status
from replays.selectors.episodes import episode_record, episode_replay, episodes_with_logs
from replays.selectors.library import episode_outcome

BATCH = 20
BY_SEAT = "seat"
ROW_GAMES = {game.analyst.row_name: game for game in GAMES.values()}
ROW_KINDS = [BY_SEAT, *ROW_GAMES]

EPISODE_COLUMNS = ("episode", "game", "seed", "source", "claimed", "created")
SEAT_COLUMNS = ("outcome", "rounds", "seat", "alias", "score", "notes", "fallback")
FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def table_csv(episodes: QuerySet[Episode], rows: str) -> Iterator[bytes]:
    """A row for each seat, or for each of one game's exchanges or tickets."""
    if rows not in ROW_KINDS:
        raise BadInput(f"rows must be {listed(ROW_KINDS, 'or')}")
    if game := ROW_GAMES.get(rows):
        return _csv(episodes.filter(game=game.name), game.analyst.row_columns, by_seat=False)
    return _csv(episodes, SEAT_COLUMNS, by_seat=True)


def replays_zip(episodes: QuerySet[Episode]) -> Iterator[bytes]:
    """Those that have ended. Only the zip's list of contents grows with their number."""
    pipe = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for batch in _batches(episodes.filter(status=Status.FINISHED)):
            for episode in batch:
                name = f"{episode.game}-{episode.slug}.json"
                entry = ZipInfo(name, episode.created_at.timetuple()[:6])
                archive.writestr(entry, episode_replay(episode), ZIP_DEFLATED)
            yield pipe.drain()
    yield pipe.drain()


class _Pipe(RawIOBase):
    """It can't seek, so `ZipFile` writes each byte once and in order."""

    def __init__(self) -> None:
        self._held = BytesIO()

    def write(self, data: Any) -> int:
        return self._held.write(data)

    def drain(self) -> bytes:
        held, self._held = self._held, BytesIO()
        return held.getvalue()


def _batches(episodes: QuerySet[Episode]) -> Iterator[list[Episode]]:
    """No cursor stays open between batches, so a slow download holds nothing in the database."""
    ids = array("q", episodes.values_list("id", flat=True).iterator())
    for start in range(0, len(ids), BATCH):
        wanted = list(ids[start : start + BATCH])
        batch = episodes_with_logs(Episode.objects.filter(id__in=wanted))
        yield sorted(batch, key=lambda episode: wanted.index(episode.id))


def _csv(episodes: QuerySet[Episode], own: Iterable[str], *, by_seat: bool) -> Iterator[bytes]:
    columns = [*EPISODE_COLUMNS]
    for column in own:
        columns += [column, *_beside(column)]
    yield f"{','.join(columns)}\r\n".encode()
    for batch in _batches(episodes):
        text = StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        for episode in batch:
            rows = _seat_rows(episode) if by_seat else episode_record(episode).analyst().rows()
            writer.writerows(
                [_cell(row[column]) for column in columns] for row in _in_context(episode, rows)
            )
        yield text.getvalue().encode()


def _beside(column: str) -> list[str]:
    """The columns that follow one that holds a seat's number."""
    role = column.removesuffix("seat")
    return [f"{role}policy", f"{role}model"] if role != column else []


def _in_context(episode: Episode, rows: Iterable[Json]) -> Iterator[Json]:
    claimed = episode.source == Source.IMPORTED
    created = episode.created_at.isoformat(timespec="seconds")
    facts = (episode.slug, episode.game, episode.seed, episode.source, claimed, created)
    players = {seat.index: (seat.name, _model(seat)) for seat in episode.seats.all()}
    for row in rows:
        whole = dict(zip(EPISODE_COLUMNS, facts, strict=True)) | row
        for column in row:
            if beside := _beside(column):
                whole.update(zip(beside, players.get(row[column], (None, None)), strict=True))
        yield whole


def _model(seat: Seat) -> str | None:
    return seat.version.model if seat.version else None


def _seat_rows(episode: Episode) -> Iterator[Json]:
    record = episode_record(episode)
    table = record.table()
    fell_back = {
        (event.seat, index)
        for index, steps in enumerate(record.rounds())
        for step in record.fallbacks.keys() & steps
        if isinstance(event := record.events[step], MoveEvent)
    }
    for seat in episode.seats.all():
        yield {
            "outcome": episode_outcome(episode),
            "rounds": table.round + 1,
            "seat": seat.index,
            "alias": table.aliases[seat.index],
            "score": seat.score,
            "notes": table.view(seat.index).notes,
            "fallback": sum(who == seat.index for who, _ in fell_back),
        }


def _cell(value: object) -> object:
    """Text that a spreadsheet would run gets an apostrophe in front. Numbers stay as they are."""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "\ufffd")
    return f"'{text}" if FORMULA.match(text) else text
