from decimal import Decimal

import pytest
from django.utils import timezone

from engine.claude.prices import prices_with
from engine.errors import BadInput
from engine.registry import GAMES
from replays.entrants import Entrant
from replays.models.calls import DailySpend
from replays.selectors.spending import cost_estimate, models_check, spent_today
from tests.fake_claude import moves
from tests.model_seats import play_out, prompted, queued

BABEL = GAMES["babel"]
BOT = Entrant.of_bot("baseline")


def estimate(entrants, game=BABEL, **options):
    return cost_estimate(game=game, rounds=game.default_rounds, tables=[entrants], **options)


def test_bots_need_no_key_and_no_estimate():
    models_check([BOT])
    assert estimate([BOT]) is None


@pytest.mark.parametrize("key", ["", "sk-…", "sk-\n1"])
def test_a_policy_needs_a_key(alice, settings, key):
    settings.ANTHROPIC_API_KEY = key
    with pytest.raises(BadInput, match="ANTHROPIC_API_KEY"):
        queued(alice)


def test_a_model_plays_only_once_it_has_a_price(claude, alice, settings):
    claude.models.add("local")
    entrants = [prompted(alice, model="local")]
    with pytest.raises(BadInput, match=r"'local' has no known price.*BABELSITE_PRICES"):
        queued(alice, entrants=entrants)
    settings.MODEL_PRICES = prices_with('{"local": {"input": 0, "output": 0}}')
    episode = play_out(queued(alice, entrants=entrants, budget_usd=Decimal(0)))
    assert (episode.cause, len(claude.requests), spent_today()) == ("", 6, 0)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_default_match_draws_no_warning(alice, game):
    guess = estimate([prompted(alice, game.name)] * game.seats, game)
    assert guess.calls == game.seats * game.default_rounds
    assert 0.005 < guess.usd < 0.1 and not guess.warnings
    assert str(guess).startswith("Estimated cost: $0.0")


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_match_fits_in_the_budget_that_draws_no_warning(claude, alice, game):
    claude.default = moves(usage={"input_tokens": 200, "output_tokens": 300})
    entrants = [prompted(alice, game.name)]
    budgets = (Decimal(tenths) / 1000 for tenths in range(1, 100))
    least = next(b for b in budgets if not estimate(entrants, game, budget_usd=b).warnings)
    options = {"entrants": entrants, "rounds": game.default_rounds}
    assert play_out(queued(alice, game.name, budget_usd=least, **options)).cause == ""
    assert play_out(queued(alice, game.name, budget_usd=least / 2, **options)).cause == "budget"


def test_each_limit_has_its_warning(alice):
    entrants = [prompted(alice, model="claude-fable-5-2")] * 4
    DailySpend.objects.create(day=timezone.now().date(), usd=4.5)
    budget, cap, clock = estimate(entrants, clock_limit=60).warnings
    assert "budget of $1.00" in budget and "$0.50 is left" in cap and "60 seconds" in clock


def test_an_estimate_counts_repeats_and_only_the_rounds_left(alice):
    entrants = [prompted(alice), BOT]
    whole, many = estimate(entrants), estimate(entrants, repeats=10)
    assert (many.calls, many.usd, many.seconds) == (240, pytest.approx(10 * whole.usd), 96)
    assert estimate(entrants, first_round=20).calls == 4
