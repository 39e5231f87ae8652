from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh
from limits import RateLimitItemPerMinute

from engine.comparison import sheets
from engine.errors import BadInput
from engine.registry import GAMES
from replays.forms.comparisons import CompareForm, MoreForm
from replays.links import link
from replays.models.batches import State
from replays.models.comparisons import Comparison
from replays.models.episodes import Visibility
from replays.rate_limits import MINUTES, rate_check
from replays.selectors.comparison_plans import origin_visible, plan_estimate, plan_named
from replays.selectors.comparison_plots import difference_plot, whiskers
from replays.selectors.comparisons import (
    LISTED,
    batch_progress,
    comparison_report,
    comparison_setup,
    comparison_visible,
    comparisons_listed,
)
from replays.selectors.spending import dollars
from replays.services.batches import batch_episodes_live, batch_stop
from replays.services.comparisons import (
    MAX_ANONYMOUS_EPISODES,
    comparison_check,
    comparison_create,
    comparison_extend,
)
from replays.views.requests import form_methods, game_in, refusal_status, wants_estimate

ANONYMOUS_EPISODES = RateLimitItemPerMinute(2000, MINUTES, namespace="compared episodes")
STARTED = "comparisons"  # a session's key for those that a signed-out visitor started
# A report takes longer as it grows, so the page polls a second later for each of these.
EPISODES_PER_POLL_SECOND = 1000


@form_methods
def compare(request: HttpRequest) -> HttpResponse:
    given, origin, status = request.POST or request.GET, None, 200
    context: dict[str, Any] = {}
    try:
        origin = origin_visible(given["from"], request.user) if given.get("from") else None
    except BadInput as error:
        context["problem"], status = error, 400
    form = CompareForm(
        request.POST if request.POST and status == 200 else None,
        game=origin.episode.rules if origin else game_in(given),
        visitor=request.user,
        origin=origin,
        link=request.GET,
    )
    try:
        if form.is_valid():
            if comparison := _start(request, form, context):
                return redirect(comparison)
        elif form.is_bound:
            status = 400
    except BadInput as error:
        form.add_error(None, f"Can’t start: {error}.")
        status = refusal_status(error)
    context["form"] = form
    if wants_estimate(request):
        return render(request, "compare/_estimate.html", context)
    context |= {
        "games": GAMES.values(),
        "has_key": bool(settings.ANTHROPIC_API_KEY),
        "most_anonymous": MAX_ANONYMOUS_EPISODES,
        "comparisons": comparisons_listed(request.user, request.session.get(STARTED, [])),
    }
    return render(request, "compare/new.html", context, status=status)


def _start(request: HttpRequest, form: CompareForm, context: dict[str, Any]) -> Comparison | None:
    """Nothing that costs money starts until the form comes back with that cost shown on it."""
    proposal, seeds = form.proposal(), form.value("seeds")
    plan = proposal.plan
    comparison_check(plan, seeds, form.owner)
    estimate = plan_estimate(plan, seeds, **form.limits())
    context |= {
        "setup": sheets.setup(plan_named(plan), proposal.stand_ins),
        "episodes": seeds * len(plan.tables),
        "estimate": estimate,
    }
    if wants_estimate(request) or (estimate and request.POST.get("shown") != str(estimate)):
        return None
    _limit_rate(request, seeds * len(plan.tables))
    comparison = comparison_create(
        proposal=proposal, seeds=seeds, owner=form.owner, **form.limits()
    )
    if not form.owner:
        request.session[STARTED] = [comparison.slug, *request.session.get(STARTED, [])][:LISTED]
    return comparison


def _limit_rate(request: HttpRequest, episodes: int) -> None:
    if not request.user.is_authenticated:
        rate_check(request, ANONYMOUS_EPISODES, episodes)


@require_safe
def comparison_page(request: HttpRequest, slug: str) -> HttpResponse:
    comparison = comparison_or_404(request, slug)
    done, live = batch_progress(comparison), list(batch_episodes_live(comparison).order_by("id"))
    edition = f"{done}-{len(live)}"
    polling = bool(request.headers.get("HX-Request"))
    if polling and request.GET.get("state") != comparison.state:
        return HttpResponseClientRefresh()
    if polling and request.GET.get("edition") == edition:
        return HttpResponse(status=204)
    in_charge = controls(request, comparison)
    context = {
        "comparison": comparison,
        "plan": comparison.plan,
        "setup": comparison_setup(comparison),
        "address": link(comparison.get_absolute_url()),
        "is_private": comparison.visibility == Visibility.PRIVATE,
        "controls": in_charge,
        "done": done,
        "edition": edition,
        "seconds": 1 + done // EPISODES_PER_POLL_SECOND,
        **_results(comparison, in_charge),
    }
    if price := _seed_price(comparison):
        context["live"] = live
        if in_charge:
            context |= {"seed_price": price, "spent": dollars(comparison.spent_usd)}
    template = "compare/_results.html" if polling else "compare/comparison.html"
    response = render(request, template, context)
    response["Vary"] = "HX-Request"
    return response


def _results(comparison: Comparison, costs: bool) -> dict[str, Any]:
    report = comparison_report(comparison, costs=costs)
    drawn = [it for it in report.differences if it.furthest] or report.differences[:1]
    suggested = [it.more_seeds for it in drawn if it.more_seeds]
    return {
        "report": report,
        "means": list(
            zip(
                sheets.means_sheet(report).rows,
                whiskers(report.candidates),
                [dollars(it.cost_usd or 0) for it in report.candidates],
                strict=True,
            )
        ),
        "differences": sheets.differences_sheet(report),
        "by_seat": sheets.seats_sheet(report),
        "rates": sheets.rates_sheet(report),
        "plots": [difference_plot(it, report.seeds) for it in drawn if report.seeds],
        "markdown": sheets.markdown(report),
        "more": min([*suggested, comparison.seeds]),
    }


def _seed_price(comparison: Comparison) -> str | None:
    with suppress(BadInput):  # a model's price has been taken away since
        clock_limit = comparison.clock_limit
        if estimate := plan_estimate(comparison.plan, 1, clock_limit=clock_limit, budget_usd=None):
            return dollars(estimate.usd)
    return None


@require_POST
def stop(request: HttpRequest, slug: str) -> HttpResponse:
    comparison = controlled_or_403(request, slug)
    batch_stop(batch=comparison)
    return redirect(comparison)


@require_POST
def extend(request: HttpRequest, slug: str) -> HttpResponse:
    comparison, form = controlled_or_403(request, slug), MoreForm(request.POST)
    try:
        if not form.is_valid():
            raise BadInput(str(form.errors["more"][0]).rstrip(".").lower())
        more = form.cleaned_data["more"]
        comparison_check(comparison.plan, comparison.seeds + more, comparison.owner)
        if more or comparison.state != State.DONE:
            _limit_rate(request, more * len(comparison.plan.tables))
            comparison_extend(comparison=comparison, more_seeds=more)
    except BadInput as error:
        messages.error(request, f"Can’t go on: {error}.")
    return redirect(comparison)


def comparison_or_404(request: HttpRequest, slug: str) -> Comparison:
    if comparison := comparison_visible(slug=slug, visitor=request.user):
        return comparison
    raise Http404


def controls(request: HttpRequest, comparison: Comparison) -> bool:
    if comparison.owner_id:
        return comparison.owner_id == request.user.pk
    return request.user.is_staff or comparison.slug in request.session.get(STARTED, [])


def controlled_or_403(request: HttpRequest, slug: str) -> Comparison:
    comparison = comparison_or_404(request, slug)
    if not controls(request, comparison):
        raise PermissionDenied("only whoever started a comparison may change it")
    return comparison


urlpatterns = [
    path("compare/", compare, name="compare"),
    path("compare/<slug:slug>/", comparison_page, name="comparison"),
    path("compare/<slug:slug>/stop/", stop, name="comparison_stop"),
    path("compare/<slug:slug>/extend/", extend, name="comparison_extend"),
]
