"""Keeps every watched episode current, with one listener and one poll for the whole process."""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any

from django.contrib.auth.models import AnonymousUser

from replays.db import from_db
from replays.live.admission import visitor_of
from replays.live.audience import audience_sizes
from replays.live.broadcast import NOT_FOUND, Gallery, Spectator
from replays.live.lookup import episode_forget
from replays.live.news import listen
from replays.live.outlets import Close
from replays.models.episodes import Episode, Visitor

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
# An empty gallery keeps its frames for this long, for the rest of a crowd that is arriving.
LINGER_SECONDS = 2.0

CHANGING = ("steps", "status", "cause_text", "visibility", "title")
Standing = dict[str, Any]


class Hub:
    def __init__(self) -> None:
        self._galleries: dict[str, Gallery] = {}
        self._announced: set[str] = set()
        self._woken = asyncio.Event()
        self._tasks = [asyncio.create_task(job) for job in (listen(self._hear), self._run())]

    @contextmanager
    def seated(self, episode: Episode, spectator: Spectator) -> Iterator[None]:
        if episode.slug not in self._galleries:
            self._galleries[episode.slug] = Gallery(episode)
            self._hear(episode.slug)  # it may have moved on since it was looked up
        gallery = self._galleries[episode.slug]
        gallery.add(spectator)
        try:
            yield
        finally:
            gallery.remove(spectator)

    def _hear(self, slug: str) -> None:
        if slug in self._galleries:
            self._announced.add(slug)
            self._woken.set()

    async def _run(self) -> None:
        next_poll = time.monotonic()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(next_poll - time.monotonic()):
                    await self._woken.wait()
            self._woken.clear()
            slugs, self._announced = self._announced, set()
            try:
                if time.monotonic() >= next_poll:
                    next_poll = time.monotonic() + POLL_SECONDS
                    self._drop_deserted()
                    await self._count()
                    slugs = set(self._galleries)
                await self._refresh(slugs)
            except Exception as error:
                logger.warning("Spectators wait for the database: %r", error)

    def _drop_deserted(self) -> None:
        for slug, gallery in list(self._galleries.items()):
            if not gallery.size and time.monotonic() > gallery.last_left + LINGER_SECONDS:
                self._galleries.pop(slug).task.cancel()

    async def _count(self) -> None:
        here = {slug: gallery.size for slug, gallery in self._galleries.items()}
        for slug, size in (await audience_sizes(here)).items():
            self._galleries[slug].watching = size

    async def _refresh(self, slugs: set[str]) -> None:
        """Galleries learn of steps only here, along with who may still see them."""
        if not slugs:
            return
        open_to_all = await from_db(_standings, slugs, AnonymousUser())
        for slug in slugs:
            gallery = self._galleries[slug]
            standing = open_to_all.get(slug) or await self._turn_away_strangers(gallery)
            if not standing:
                continue
            if any(getattr(gallery.episode, name) != standing[name] for name in CHANGING):
                episode_forget(slug)
                gallery.episode = copy(gallery.episode)  # pages and threads share the old one
                vars(gallery.episode).update(standing)
            gallery.wake()

    async def _turn_away_strangers(self, gallery: Gallery) -> Standing | None:
        """For an episode that is private or gone. Returns it as those who may stay see it."""
        slug = gallery.episode.slug
        keys = {spectator.session_key for spectator in gallery.spectators if spectator.session_key}
        seen = await from_db(
            lambda: {key: _standings([slug], visitor_of(key)).get(slug) for key in keys}
        )
        strangers = {None, *(key for key, standing in seen.items() if not standing)}
        for spectator in gallery.spectators:
            if spectator.session_key in strangers:
                episode_forget(slug)
                spectator.outlet.close(Close.NOT_FOUND, NOT_FOUND)
        return next(filter(None, seen.values()), None)


def _standings(slugs: Collection[str], visitor: Visitor) -> dict[str, Standing]:
    rows = Episode.objects.visible_to(visitor).filter(slug__in=slugs).values("slug", *CHANGING)
    return {row["slug"]: dict(row) for row in rows}
