import hashlib
import re
import secrets

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from engine.errors import BadInput
from engine.record import Record
from engine.replay import check_replay, compact_json
from engine.replay_files import read_document
from engine.text import clip, listed
from replays.entrants import Entrant
from replays.models.episodes import Episode, ImportedFile, Source, Visibility
from replays.services.episodes import episode_create

MAX_SHOWN_NAME = 100
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def replay_import(
    *, data: bytes, owner: User | None, visibility: str, stranger: str = ""
) -> tuple[Episode, bool]:
    """Check and store a file, or raise `BadInput`. Returns its episode, and whether that is new.

    `stranger` is a secret that tells one anonymous uploader from the others.
    """
    if visibility not in Visibility.values:
        raise BadInput(f"visibility must be {listed(Visibility.values, 'or')}")
    if not owner and visibility != Visibility.UNLISTED:
        raise BadInput(f"visibility: sign in to make an upload {visibility}")
    document = read_document(data)
    record = check_replay(document)
    person = f"user {owner.pk}" if owner else f"stranger {stranger or secrets.token_hex()}"
    fingerprint = _fingerprint(person, record)
    try:
        with transaction.atomic():
            episode = episode_create(
                record=record,
                entrants=[Entrant(_shown_name(name)) for name in record.policy_names],
                events_json=document["events"],
                owner=owner,
                visibility=visibility,
                source=Source.IMPORTED,
            )
            rest = compact_json(document | {"events": None})
            ImportedFile.objects.create(episode=episode, fingerprint=fingerprint, document=rest)
    except IntegrityError:
        return Episode.objects.get(file__fingerprint=fingerprint), False
    return episode, True


def _fingerprint(person: str, record: Record) -> str:
    """Made from what the rules derive, so the way that a file spells it makes no difference."""
    config = record.config
    setup = [person, record.game.name, config.seed, config.rounds, config.dials]
    played = [record.policy_names, [event.to_json() for event in record.events]]
    return hashlib.sha256(compact_json(setup + played).encode()).hexdigest()


def _shown_name(name: str) -> str:
    """One short line that any page or database can hold. Export keeps the name as it came."""
    line = " ".join(CONTROL_CHARACTERS.sub(" ", name).split())
    return clip(line, MAX_SHOWN_NAME) or "unnamed"
