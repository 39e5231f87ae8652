"""Whether policies can play, and what they are likely to cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from django.conf import settings
from django.utils import timezone

from engine.claude.estimate import Size, question_sizes, usual_cost, usual_reservation
from engine.claude.request import EFFORTS, Brief
from engine.clock import DEFAULT_SECONDS
from engine.errors import BadInput
from engine.game import Game
from engine.registry import GAMES
from engine.text import counted, listed
from replays.entrants import Entrant
from replays.models.calls import DailySpend
from replays.models.policies import PolicyVersion


@dataclass(frozen=True)
class Estimate:
    calls: int
    usd: float
    margin: float  # what must be free beyond `usd`, to reserve the last call
    seconds: float  # of one episode's clock
    warnings: Sequence[str]

    def __str__(self) -> str:
        calls = counted(self.calls, "model call")
        thinking = f"{_duration(self.seconds)} of thinking in an episode"
        return f"Estimated cost: {dollars(self.usd)} for {calls}, with about {thinking}."


def models_check(entrants: Sequence[Entrant]) -> None:
    """Raise `BadInput` if a policy is seated and can't play: there is no key, or no price."""
    for entrant in entrants:
        if entrant.version:
            key_check()
            brief_of(entrant.version)


def key_check() -> None:
    if not settings.ANTHROPIC_API_KEY:
        raise BadInput("ANTHROPIC_API_KEY is not set, so only bots can play")
    if not (settings.ANTHROPIC_API_KEY.isascii() and settings.ANTHROPIC_API_KEY.isprintable()):
        raise BadInput("ANTHROPIC_API_KEY holds a character that no key has")


def brief_of(version: PolicyVersion) -> Brief:
    """Raises `BadInput` if its model has no price."""
    price = settings.MODEL_PRICES.get(version.model)
    if not price:
        raise BadInput(
            f"the model {version.model!r} has no known price; set one in BABELSITE_PRICES, "
            f"or choose {listed(settings.MODEL_PRICES, 'or')}"
        )
    return Brief(version.prompt, version.model, version.effort, price)


def spent_today() -> float:
    today = DailySpend.objects.filter(day=timezone.now().date()).first()
    return today.usd if today else 0.0


def usd_left_today() -> float:
    return max(float(settings.DAILY_USD) - spent_today(), 0)


def cost_estimate(
    *,
    game: Game,
    rounds: int,
    tables: Sequence[Sequence[Entrant]],
    repeats: int = 1,
    first_round: int = 0,
    budget_usd: Decimal | None = None,
    clock_limit: float = DEFAULT_SECONDS,
) -> Estimate | None:
    """For `repeats` episodes at each of `tables`, from `first_round` on. None: only bots play.

    Raises `BadInput` if a model has no price.
    """
    seated = ([brief_of(who.version) for who in table if who.version] for table in tables)
    paying = [briefs for briefs in seated if briefs]
    sizes = _question_sizes(game.name, rounds)[first_round:] if paying else []
    if not sizes:
        return None
    costs = [sum(usual_cost(brief, sizes) for brief in briefs) for briefs in paying]
    seconds = len(sizes) * max(_round_seconds(game, briefs) for briefs in paying)
    margin = max(usual_reservation(brief, sizes[-1]) for briefs in paying for brief in briefs)
    budget = float(settings.EPISODE_USD if budget_usd is None else budget_usd)
    usd, left_today = repeats * sum(costs), usd_left_today()

    warnings = []
    if max(costs) + margin > budget:
        warnings.append(
            f"The budget of {dollars(budget)} is likely to cut the match short: "
            f"it needs about {dollars(max(costs) + margin)}."
        )
    if usd + margin > left_today:
        warnings.append(
            f"The daily cap is likely to cut play short: {dollars(left_today)} is left today, "
            f"and this needs about {dollars(usd + margin)}."
        )
    if seconds > clock_limit:
        warnings.append(
            f"The clock of {clock_limit:,.0f} seconds is likely to cut the match short: "
            f"it needs about {seconds:,.0f}."
        )
    calls = repeats * len(sizes) * sum(map(len, paying))
    return Estimate(calls, usd, margin, seconds, warnings)


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${max(usd, 0):,.2f}"


@cache
def _question_sizes(game_name: str, rounds: int) -> list[Size]:
    return question_sizes(GAMES[game_name], rounds)


def _round_seconds(game: Game, briefs: Sequence[Brief]) -> float:
    slowest = sorted((EFFORTS[brief.effort].usual_seconds for brief in briefs), reverse=True)
    return sum(slowest[: game.prompting.waits_per_round])


def _duration(seconds: float) -> str:
    return counted(round(seconds), "second") if seconds < 90 else f"{seconds / 60:.0f} minutes"
