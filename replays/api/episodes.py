from dataclasses import asdict
from typing import Annotated

from asgiref.sync import async_to_sync
from django import forms
from django.db import transaction
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from ninja import File, Form, Router, Status, UploadedFile
from pydantic import Field

from engine.events import Json
from engine.registry import GAMES
from engine.replay_files import read_bounded
from replays.api.auth import WRITER, caller
from replays.api.schemas import EpisodeOut, EpisodesOut, FindingOut, InsightsOut, MatchIn
from replays.forms.library import LibraryForm
from replays.links import link
from replays.live.news import announce
from replays.models.episodes import Visibility
from replays.rate_limits import STARTS, UPLOADS, rate_check
from replays.selectors.episodes import episode_record, episode_replay
from replays.selectors.library import library_page
from replays.services.imports import replay_import
from replays.services.manage import episode_cut_short
from replays.services.matches import match_start
from replays.services.seating import entrants_named
from replays.views.http import JSON, visible_or_404
from replays.views.manage import owned_or_refused

router = Router(tags=["episodes"])
PageNumber = Annotated[int, Field(ge=1, le=10**6)]


def _documented(name: str, field: forms.Field) -> Json:
    """One of the library's filters, as an OpenAPI parameter."""
    schema: Json = {"type": "string"}
    if isinstance(field.widget, forms.Select):
        schema["enum"] = [value for value, _ in field.widget.choices if value]
    return {"in": "query", "name": name, "description": field.help_text, "schema": schema}


FILTERS = [_documented(name, field) for name, field in LibraryForm.base_fields.items()]


@router.get("episodes", response=EpisodesOut, openapi_extra={"parameters": FILTERS})
def list_episodes(request: HttpRequest, page: PageNumber = 1) -> EpisodesOut:
    """Public episodes and your own, as the library filters, searches and sorts them."""
    found = library_page(LibraryForm(request.GET).episodes(request.user), page)
    prefetch_related_objects(found.episodes, "seats__version")
    query = request.GET.copy()
    query["page"] = str(page + 1)
    return EpisodesOut(
        episodes=[EpisodeOut.of(episode) for episode in found.episodes],
        page=page,
        next=f"{link(request.path)}?{query.urlencode()}" if found.has_next else None,
    )


@router.post("episodes", response={201: EpisodeOut}, auth=WRITER)
def start_match(request: HttpRequest, match: MatchIn) -> Status[EpisodeOut]:
    """Queue a match. It can be watched at once."""
    game, owner = GAMES[match.game], caller(request)
    config = game.configure(match.seed, match.rounds, **match.dials)
    rate_check(request, STARTS)
    with transaction.atomic():
        episode = match_start(
            game=game,
            config=config,
            entrants=entrants_named(game, match.seats, owner=owner),
            owner=owner,
            title=match.title.strip(),
            visibility=match.visibility,
            pace=match.pace,
            budget_usd=match.budget,
            clock_limit=match.clock,
        )
    async_to_sync(announce)(episode.slug)
    return Status(201, EpisodeOut.of(episode))


@router.get("episodes/{slug}", response=EpisodeOut)
def read_episode(request: HttpRequest, slug: str) -> EpisodeOut:
    """Its set-up, status, seats and scores."""
    return EpisodeOut.of(visible_or_404(request, slug))


@router.get("episodes/{slug}/replay")
def read_replay(request: HttpRequest, slug: str) -> HttpResponse:
    """The replay file, or 409 until the episode has ended."""
    return HttpResponse(episode_replay(visible_or_404(request, slug)), JSON)


@router.get("episodes/{slug}/insights", response=InsightsOut)
def read_insights(request: HttpRequest, slug: str) -> InsightsOut:
    """The analysis of the log so far."""
    record = episode_record(visible_or_404(request, slug))
    analyst = record.analyst()
    return InsightsOut(
        steps=len(record.events),
        findings=[FindingOut(**asdict(finding)) for finding in analyst.findings()],
        summary=analyst.summary(),
        report=analyst.report(),
    )


@router.post("episodes/{slug}/stop", response={202: EpisodeOut}, auth=WRITER)
def stop_match(request: HttpRequest, slug: str) -> Status[EpisodeOut]:
    """Ask that one of your matches end with the round in play. It is safe to ask twice."""
    episode = owned_or_refused(request, slug)
    episode_cut_short(episode=episode)
    return Status(202, EpisodeOut.of(episode))


@router.post("replays", response={200: EpisodeOut, 201: EpisodeOut}, auth=WRITER)
def upload_replay(
    request: HttpRequest,
    file: File[UploadedFile],
    visibility: Form[Visibility] = Visibility.UNLISTED,
) -> Status[EpisodeOut]:
    """Check a replay file and store it: 201, or 200 if you had already uploaded that episode."""
    rate_check(request, UPLOADS)
    episode, is_new = replay_import(
        data=read_bounded(file.open()), owner=caller(request), visibility=visibility
    )
    return Status(201 if is_new else 200, EpisodeOut.of(episode))
