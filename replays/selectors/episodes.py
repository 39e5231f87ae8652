import json
from collections.abc import Iterable, Iterator

from django.db.models import Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce

from engine.errors import BadInput
from engine.events import Json
from engine.game import Game
from engine.match import Step
from engine.record import Record
from engine.replay import compact_json, replay_document
from replays.models.episodes import Episode, LogEntry, Source, Status, Visitor

# An event as the replay file has it, and why a bot made it in a model's place.
Logged = tuple[Json, str | None]


class NotEnded(BadInput):
    pass


def episode_visible(*, slug: str, visitor: Visitor) -> Episode | None:
    """The episode with its seats, if there is one that this visitor may open."""
    if not (slug.isascii() and slug.isalnum()):
        return None
    return Episode.objects.visible_to(visitor).filter(slug=slug).prefetch_related("seats").first()


def episode_named(reference: str) -> Episode:
    """For commands, which may open any episode: by its id, or by a link to it."""
    slug = reference.rpartition("/e/")[2].partition("/")[0]
    episode = Episode.objects.filter(slug=slug).first() if slug.isascii() else None
    if not episode:
        raise BadInput(f"no episode has the id {slug!r}")
    return episode


def episode_owned_by(episode: Episode, visitor: Visitor) -> bool:
    return visitor.is_authenticated and visitor.pk == episode.owner_id


def lens_named(episode: Episode, name: str) -> int | None:
    """The seat that a link's `as` names, or None for the spectator. Raises `BadInput`."""
    if name in ("", "spectator"):
        return None
    aliases = episode.aliases
    if name.capitalize() not in aliases:
        raise BadInput(f"as must be one of spectator, {', '.join(aliases)}")
    return aliases.index(name.capitalize())


def episodes_with_logs(episodes: QuerySet[Episode]) -> Iterator[Episode]:
    """Streams episodes in flat memory, such that reading their logs takes no further query."""
    log = Prefetch("log", LogEntry.objects.order_by("first_step"), to_attr="whole_log")
    return episodes.prefetch_related("seats__version", "file", log).iterator(chunk_size=100)


def episode_log(episode: Episode, *, start: int = 0) -> list[Logged]:
    """What is logged from step `start` on, in one query."""
    entries: Iterable[LogEntry] | None = getattr(episode, "whole_log", None)
    if entries is None:
        entries = episode.log.order_by("first_step")
        if start:
            holding = entries.filter(first_step__lte=start).reverse().values("first_step")[:1]
            entries = entries.filter(first_step__gte=Coalesce(Subquery(holding), 0))
    return [
        (event, entry.fallbacks.get(str(step)))
        for entry in entries
        for step, event in enumerate(json.loads(entry.events), entry.first_step)
        if step >= start
    ]


def steps_of(game: Game, log: Iterable[Logged]) -> list[Step]:
    return [Step(game.read_event(event), fallback) for event, fallback in log]


def episode_record(episode: Episode) -> Record:
    log = episode_log(episode)
    events = [episode.rules.read_event(event) for event, _ in log]
    fallbacks = {step: why for step, (_, why) in enumerate(log) if why}
    return Record(episode.rules, episode.config, episode.policy_names, events, fallbacks)


def episode_replay(episode: Episode) -> str:
    """The replay file. An import comes back as it came in, unknown keys included."""
    if episode.status == Status.FAILED:
        raise NotEnded("this episode failed before its end, so it has no replay file")
    if episode.is_live:
        raise NotEnded("this episode has not ended yet")
    if episode.source != Source.IMPORTED:
        return compact_json(replay_document(episode_record(episode)))
    events = [event for event, _ in episode_log(episode)]
    return compact_json(json.loads(episode.file.document) | {"events": events})
