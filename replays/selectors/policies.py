from django.conf import settings

from engine.game import Game
from replays.models.episodes import Visitor
from replays.models.policies import PolicyVersion

Choices = list[tuple[str, list[tuple[str, str]]]]


def seat_choices(game: Game, visitor: Visitor) -> Choices:
    """Grouped, for a select. Only bots are free, so a signed-out visitor gets only them."""
    choices = [("Bots", [(name, name) for name in game.bots])]
    if not visitor.is_authenticated:
        return choices
    versions = (
        PolicyVersion.objects.filter(
            policy__owner=visitor, policy__game=game.name, policy__archived=False
        )
        .select_related("policy")
        .defer("prompt")
        .order_by("policy__name", "-number")
    )
    aside = "" if settings.ANTHROPIC_API_KEY else " (need an API key)"
    if own := [(v.seat_name, f"{v.seat_name} · {v.model}") for v in versions]:
        choices.append((f"Your policies{aside}", own))
    starter = game.prompting.starter_name
    return [*choices, (f"Starters{aside}", [(starter, f"{starter} · {settings.DEFAULT_MODEL}")])]
