from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe
from django_htmx.http import replace_url

from engine.errors import BadInput
from engine.registry import GAMES
from replays.db import from_db
from replays.forms.library import CellForm, LibraryForm
from replays.models.episodes import Episode, Seat
from replays.selectors.evidence import count_evidence
from replays.selectors.hits import search_hits
from replays.selectors.library import library_page, policy_means
from replays.selectors.pooled import seats_named, seats_pooled
from replays.selectors.tables import BY_SEAT, ROW_GAMES, replays_zip, table_csv
from replays.words import Search

MEANS_SHOWN = 200
POOLS_SHOWN = 30

Context = dict[str, Any]


@require_safe
def library(request: HttpRequest) -> HttpResponse:
    def results(form: LibraryForm) -> Context:
        selection = form.selection()
        page = library_page(form.episodes(request.user), _page_number(request))
        return {
            "page": page,
            "hits": search_hits(page.episodes, Search(selection.q)) if selection.q else None,
            "row_kinds": [row for row, it in ROW_GAMES.items() if selection.game in ("", it.name)],
        }

    return _filtered(request, "library/episodes.html", results)


@require_safe
def means(request: HttpRequest) -> HttpResponse:
    """It has a request of its own, so that the list never waits for it."""

    def results(form: LibraryForm) -> Context:
        found = policy_means(form.episodes(request.user))
        shown = sorted(found[:MEANS_SHOWN], key=lambda row: (row.game.name, -row.mean))
        return {"means": shown, "left_out": len(found) - len(shown)}

    return _filtered(request, "library/means.html", results, follow_url=False)


@require_safe
def tables(request: HttpRequest) -> HttpResponse:
    def results(form: LibraryForm) -> Context:
        pools = seats_pooled(_seats_of(form.episodes(request.user)))
        pools.sort(key=lambda pool: pool.name != form.selection().policy)
        shown = pools[:POOLS_SHOWN]
        games = [
            (game, own, game.analyst.tally_tables, game.analyst.row_name)
            for game in GAMES.values()
            if (own := [pool for pool in shown if pool.game is game])
        ]
        return {"games": games, "left_out": len(pools) - len(shown)}

    return _filtered(request, "library/tables.html", results)


@require_safe
def tickets(request: HttpRequest) -> HttpResponse:
    def results(form: LibraryForm) -> Context:
        asked = CellForm(request.GET)
        if not asked.is_valid():
            raise Http404
        cell, name, claimed = (asked.cleaned_data[key] for key in ("cell", "name", "claimed"))
        episodes = form.episodes(request.user).filter(game=cell.game.name)
        seats = seats_named(_seats_of(episodes), name=name, claimed=claimed)
        number = _page_number(request)
        evidence, has_next = count_evidence(seats, cell.name, number)
        page = {"number": number, "has_next": has_next}
        return {"cell": cell, "policy": asked.cleaned_data, "evidence": evidence, "page": page}

    return _filtered(request, "library/tickets.html", results)


@require_safe
def download_table(request: HttpRequest) -> HttpResponse | StreamingHttpResponse:
    rows = request.GET.get("rows", BY_SEAT)
    name, kind = f"{rows}s.csv", "text/csv; charset=utf-8"
    return _download(request, name, kind, lambda episodes: table_csv(episodes, rows))


@require_safe
def download_replays(request: HttpRequest) -> HttpResponse | StreamingHttpResponse:
    return _download(request, "replays.zip", "application/zip", replays_zip)


def _filtered(
    request: HttpRequest,
    template: str,
    results: Callable[[LibraryForm], Context],
    *,
    follow_url: bool = True,
) -> HttpResponse:
    """A whole page with the filters, or for htmx its results alone."""
    form = LibraryForm(request.GET)
    given = form.given()
    context = {"form": form, "given": given, "query": given.urlencode()}
    if form.is_valid():
        context |= results(form)
    if request.headers.get("HX-Request") and not request.headers.get("HX-History-Restore-Request"):
        response = render(request, template, context | {"layout": "library/_results.html"})
        if follow_url:
            replace_url(response, f"{request.path}?{context['query']}".rstrip("?"))
    else:
        context["layout"] = "library/_page.html"
        response = render(request, template, context, status=400 if form.errors else 200)
    patch_vary_headers(response, ["HX-Request"])
    return response


def _page_number(request: HttpRequest) -> int:
    try:
        return forms.IntegerField(min_value=1, max_value=10**9).clean(request.GET.get("page")) or 1
    except forms.ValidationError:
        return 1


def _seats_of(episodes: QuerySet[Episode]) -> QuerySet[Seat]:
    return Seat.objects.filter(episode__in=episodes.values("id"))


def _download(
    request: HttpRequest,
    name: str,
    content_type: str,
    make: Callable[[QuerySet[Episode]], Iterator[bytes]],
) -> HttpResponse | StreamingHttpResponse:
    try:
        pieces = make(LibraryForm(request.GET).episodes(request.user))
    except BadInput as error:
        return HttpResponse(f"{error}\n", "text/plain; charset=utf-8", status=400)

    async def stream() -> AsyncIterator[bytes]:  # Django would gather a plain iterator in memory
        while piece := await from_db(lambda: next(filter(None, pieces), b"")):
            yield piece

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(stream(), content_type, headers=headers)


urlpatterns = [
    path("library/", library, name="library"),
    path("library/scores/", means, name="library_means"),
    path("library/tables/", tables, name="library_tables"),
    path("library/tickets/", tickets, name="library_tickets"),
    path("library/table.csv", download_table, name="library_csv"),
    path("library/replays.zip", download_replays, name="library_zip"),
]
