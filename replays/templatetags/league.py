from typing import Any

from django import template
from django.contrib.auth.models import User
from django.template import Context

from replays.models.policies import Policy
from replays.selectors.league import league_standings
from replays.services.league import may_enter

register = template.Library()


@register.inclusion_tag("league/_standing.html", takes_context=True)
def league_standing(context: Context, policy: Policy) -> dict[str, Any]:
    """A policy's entries, and for whoever may, the buttons that enter and withdraw them."""
    standings, person = league_standings(policy.rules), context["request"].user
    own = [it for it in standings if it.entry.version and it.entry.version.policy == policy]
    entered = [it.entry.version_id for it in own if not it.entry.withdrawn]
    keeps = isinstance(person, User) and may_enter(policy, person)
    return {
        "policy": policy,
        "standings": own,
        "ranked": sum(bool(it.rank) for it in standings),
        "keeps": keeps,
        "outside": policy.versions.exclude(id__in=entered).defer("prompt").reverse(),
        "csrf_token": context.get("csrf_token"),
    }
