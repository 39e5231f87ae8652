"""An episode's page, drawn at the step that the link asks for, and all its steps for the player."""

from typing import Any, NamedTuple, Self

from django.contrib.messages import get_messages
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from engine.errors import BadInput
from replays.db import from_db
from replays.links import link, site_is_local
from replays.live.reels import from_reel
from replays.models.episodes import Episode
from replays.selectors.episodes import episode_owned_by, lens_named
from replays.selectors.lineage import parent_visible
from replays.stage.reel import Reel
from replays.stage.still import Still
from replays.views.http import JSON, cached_response, episode_or_404
from replays.views.requests import number_in

# Of any episode. Links beyond it are clamped, so that they share a place in the cache.
PAST_THE_END = 9999


class Cue(NamedTuple):
    """What a link asks to see. A step or round that is no number counts as not given."""

    lens: int | None
    step: int | None
    round: int | None
    tab: str

    @classmethod
    def of(cls, request: HttpRequest, episode: Episode) -> Self:
        query = request.GET
        try:
            lens = lens_named(episode, query.get("as", ""))
        except BadInput:
            raise Http404("No seat in this episode has that name.") from None
        step, number = (number_in(query, name, PAST_THE_END) for name in ("step", "round"))
        return cls(lens, step, number, query.get("tab", "")[:20])

    @property
    def is_placed(self) -> bool:
        return self.step is not None or self.round is not None

    def still(self, reel: Reel, episode: Episode) -> Still:
        if self.step is not None:
            return reel.still(self.step)
        if not len(reel) or (episode.is_live and not self.is_placed):
            return reel.still(len(reel))
        first = (episode.branch_round or 0) + 1  # a branch's earlier rounds are its parent's
        number = first if self.round is None else max(self.round, 1)
        return reel.still(reel.outline.end_of_round(number))


async def player_context(episode: Episode, cue: Cue) -> dict[str, Any]:
    """What the templates in `templates/stage/` need."""
    still = await from_reel(episode, cue.lens, lambda reel: cue.still(reel, episode))
    viewpoint = f"?as={still.lens.alias if still.lens else 'spectator'}"
    is_live = episode.is_live and not still.ended
    return {
        "episode": episode,
        "still": still,
        # A title may name the policies, which a seat doesn't know.
        "title": f"{still.game.title}, as {still.lens.alias}" if still.lens else episode.heading,
        "tab": cue.tab if any(cue.tab == tab.name for tab in still.tabs) else "",
        "steps_url": reverse("episode_steps", args=[episode.slug]) + viewpoint,
        "socket_url": f"/ws/e/{episode.slug}/{viewpoint}" if is_live else "",
        "following": is_live and not (cue.is_placed and still.step >= 0),
    }


def steps_json(reel: Reel) -> str:
    return f"[{','.join(reel.frames())}]"


@require_safe
async def episode_page(request: HttpRequest, slug: str) -> HttpResponse:
    episode = await episode_or_404(request, slug)
    cue = Cue.of(request, episode)
    shows_parent = episode.parent_id and cue.lens is None
    parent = await from_db(parent_visible, episode, request.user) if shows_parent else None

    async def page() -> str:
        context = await player_context(episode, cue) | {
            "parent": parent,
            "share_url": link(episode.get_absolute_url()),
            "is_local": site_is_local(),
            "is_owner": episode_owned_by(episode, request.user),
            "has_models": any(seat.version_id for seat in episode.seats.all()),
        }
        return await from_db(render_to_string, "episode/page.html", context, request)

    if get_messages(request):  # they are one visitor's, and shown once
        return HttpResponse(await page())
    key = "page", episode.edition, parent and parent.edition, cue, request.user.pk
    return await cached_response(request, key, page)


@require_safe
async def episode_steps(request: HttpRequest, slug: str) -> HttpResponse:
    episode = await episode_or_404(request, slug)
    lens = Cue.of(request, episode).lens
    key = "steps", slug, episode.steps, lens
    return await cached_response(request, key, lambda: from_reel(episode, lens, steps_json), JSON)


urlpatterns = [
    path("e/<slug:slug>/", episode_page, name="episode"),
    path("e/<slug:slug>/steps.json", episode_steps, name="episode_steps"),
]
