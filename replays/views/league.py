from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from engine.errors import BadInput
from engine.game import Game
from engine.registry import GAMES
from replays.forms.league import EntryForm, OrderForm
from replays.models.league import LeagueOrder
from replays.models.policies import Policy
from replays.selectors import league as tables
from replays.selectors.comparison_plots import whiskers
from replays.selectors.comparisons import batch_progress
from replays.selectors.spending import dollars
from replays.services.batches import batch_stop
from replays.services.league import (
    league_enter,
    league_first_episodes,
    league_order,
    league_withdraw,
)
from replays.views.account import signed_in


@require_safe
def league(request: HttpRequest) -> HttpResponse:
    for game in GAMES.values() if settings.HOUSE_MATCHES else ():
        league_first_episodes(game)
    context = {
        "leagues": [_league_of(request, game) for game in GAMES.values()],
        "provisional": tables.PROVISIONAL_EPISODES,
        "has_key": bool(settings.ANTHROPIC_API_KEY),
    }
    return render(request, "league/league.html", context)


def _league_of(request: HttpRequest, game: Game) -> dict[str, Any]:
    standings, orders = tables.league_standings(game), tables.league_orders(game)
    played = [standing.entry for standing in standings if standing.entry.episodes]
    usd = tables.league_episode_usd(game) if request.user.is_staff else 0
    return {
        "game": game,
        "standings": list(zip(standings, whiskers([it.score for it in standings]), strict=True)),
        "shares": tables.league_shares(game, played),
        "partnerships": tables.league_partnerships(played),
        "orders": [(order, batch_progress(order)) for order in orders],
        "is_playing": any(order.is_active for order in orders),
        "episodes": tables.league_episodes(orders),
        "episode_price": dollars(usd) if usd else None,
    }


@require_POST
@signed_in
def order(request: HttpRequest, person: User, name: str) -> HttpResponse:
    _require_staff(person)
    if name not in GAMES:
        raise Http404
    form = OrderForm(request.POST)
    if not form.is_valid():
        messages.error(request, str(form.errors["episodes"][0]))
        return redirect("league")
    league_order(game=GAMES[name], episodes=form.cleaned_data["episodes"], owner=person)
    return redirect(f"{reverse('league')}#{name}")


@require_POST
@signed_in
def stop(request: HttpRequest, person: User, order_id: int) -> HttpResponse:
    """The episodes under way are played out, so that nobody can stop a bad result."""
    _require_staff(person)
    stopped = get_object_or_404(LeagueOrder, id=order_id)
    batch_stop(batch=stopped, at_once=False)
    return redirect(f"{reverse('league')}#{stopped.game}")


@require_POST
@signed_in
def entry(request: HttpRequest, person: User, slug: str) -> HttpResponse:
    policy, form = get_object_or_404(Policy, slug=slug), EntryForm(request.POST)
    if not form.is_valid():
        raise Http404
    version = get_object_or_404(policy.versions, number=form.cleaned_data["version"])
    change = league_withdraw if form.cleaned_data["withdraw"] else league_enter
    try:
        change(version=version, person=person)
    except BadInput as error:
        messages.error(request, f"Nothing changed: {error}.")
    else:
        now = "out of" if form.cleaned_data["withdraw"] else "in"
        messages.success(request, f"{version.seat_name} is {now} the league.")
    return redirect(policy)


def _require_staff(person: User) -> None:
    if not person.is_staff:
        raise PermissionDenied("only staff order and stop league episodes")


urlpatterns = [
    path("league/", league, name="league"),
    path("league/<slug:name>/order/", order, name="league_order"),
    path("league/orders/<int:order_id>/stop/", stop, name="league_stop"),
    path("league/entries/<slug:slug>/", entry, name="league_entry"),
]
