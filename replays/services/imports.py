"""Importing has two halves. Checking needs no database, and storing takes many files at once."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Model

from engine.errors import BadInput
from engine.events import adapter
from engine.record import Record
from engine.replay import check_replay, compact_json
from engine.replay_files import read_document
from engine.text import clip, listed
from replays.entrants import Entrant
from replays.models.episodes import Episode, ImportedFile, LogEntry, Seat, Source, Visibility
from replays.services.drafts import episode_draft
from replays.services.index import index_rows, index_store

MAX_SHOWN_NAME = 100
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class CheckedReplay:
    """The unsaved rows of a file that holds. Another process may have made them."""

    episode: Episode
    seats: list[Seat]
    log: list[LogEntry]
    file: ImportedFile
    index: list[Model]


def replay_import(
    *, data: bytes, owner: User | None, visibility: str, stranger: str = ""
) -> tuple[Episode, bool]:
    """Check and store a file, or raise `BadInput`. Returns its episode, and whether that is new.

    `stranger` is a secret that tells one anonymous uploader from the others.
    """
    owner_id = owner.pk if owner else None
    checked = replay_check(data, owner_id=owner_id, visibility=visibility, stranger=stranger)
    return replays_store([checked])[0]


def replay_check(
    data: bytes, *, owner_id: int | None, visibility: str, stranger: str = ""
) -> CheckedReplay:
    if visibility not in Visibility.values:
        raise BadInput(f"visibility must be {listed(Visibility.values, 'or')}")
    if not owner_id and visibility != Visibility.UNLISTED:
        raise BadInput(f"visibility: sign in to make an upload {visibility}")
    document = read_document(data)
    record = check_replay(document)
    draft = episode_draft(
        record=record,
        entrants=[Entrant(_shown_name(name)) for name in record.policy_names],
        events_json=document["events"],
        owner_id=owner_id,
        visibility=visibility,
        source=Source.IMPORTED,
    )
    person = f"user {owner_id}" if owner_id else f"stranger {stranger or secrets.token_hex()}"
    file = ImportedFile(
        episode=draft.episode,
        fingerprint=_fingerprint(person, record),
        document=compact_json(document | {"events": None}),
    )
    index = index_rows(draft.episode, draft.seats, draft.analyst)
    return CheckedReplay(draft.episode, draft.seats, draft.log, file, index)


def replays_store(replays: Sequence[CheckedReplay]) -> list[tuple[Episode, bool]]:
    """For each, its episode and whether that is new. All are stored, or none."""
    fingerprints = [replay.file.fingerprint for replay in replays]
    with transaction.atomic():
        _take_turns(fingerprints)
        earlier = ImportedFile.objects.filter(fingerprint__in=fingerprints).defer("document")
        episodes = {file.fingerprint: file.episode for file in earlier.select_related("episode")}
        new = [
            replay
            for replay in replays
            if episodes.setdefault(replay.file.fingerprint, replay.episode) is replay.episode
        ]
        Episode.objects.bulk_create(replay.episode for replay in new)
        Seat.objects.bulk_create(seat for replay in new for seat in replay.seats)
        LogEntry.objects.bulk_create(entry for replay in new for entry in replay.log)
        ImportedFile.objects.bulk_create(replay.file for replay in new)
        index_store([row for replay in new for row in replay.index])
    found = [episodes[fingerprint] for fingerprint in fingerprints]
    return [(it, it is replay.episode) for it, replay in zip(found, replays, strict=True)]


def _take_turns(fingerprints: Sequence[str]) -> None:
    """Wait for any other import of the same files. SQLite's one writer does that already."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            keys = sorted(int(fingerprint[:15], 16) for fingerprint in fingerprints)
            cursor.execute("SELECT pg_advisory_xact_lock(unnest(%s::bigint[]))", [keys])


def _fingerprint(person: str, record: Record) -> str:
    """Made from what the rules derive, so the way that a file spells it makes no difference."""
    config = record.config
    setup = [person, record.game.name, config.seed, config.rounds, config.dials]
    digest = hashlib.sha256(compact_json([*setup, record.policy_names]).encode())
    for event in record.events:
        event_type: type = type(event)
        digest.update(adapter(event_type).serializer.to_json(event))
    return digest.hexdigest()


def _shown_name(name: str) -> str:
    """One short line that any page or database can hold. Export keeps the name as it came."""
    line = " ".join(CONTROL_CHARACTERS.sub(" ", name).split())
    return clip(line, MAX_SHOWN_NAME) or "unnamed"
