import json
from dataclasses import asdict, replace
from random import Random

import pytest

from engine.comparison import sheets
from engine.comparison.bots import BotComparison
from engine.comparison.outcomes import Outcome, SeatOutcome, first_differing_step
from engine.comparison.plan import Plan, Position
from engine.comparison.report import report
from engine.events import MoveEvent
from engine.registry import GAMES
from tests.episodes import played

every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def invented(names, seeds, score, change=lambda outcomes: None, rates=None):
    """The report on episodes in which `score(candidate, seed)` is called for each seat."""
    plan = Plan("babel", GAMES["babel"].configure(0), names, ["field"])
    outcomes = {
        seed: {
            it.table: Outcome([SeatOutcome(it.seats[0], score(index, seed), rates or {})])
            for index, own in enumerate(plan.sittings)
            for it in own
        }
        for seed in range(seeds)
    }
    change(outcomes)
    result = report(plan, names, outcomes, lambda seed, table: ())
    json.dumps(asdict(result), allow_nan=False)
    return result


def simulated(luck, means, seeds):
    """Most of the noise belongs to the seed, or to the candidate on that seed."""
    shared = [luck.gauss(0, 1) for _ in range(seeds)]
    own = [[mean + it + luck.gauss(0, 0.5) for it in shared] for mean in means]
    return invented("ABCD"[: len(means)], seeds, lambda c, s: own[c][s] + luck.gauss(0, 0.1))


def with_bots(game, candidates, seeds, position=None, history=()):
    plan = Plan(game.name, game.configure(1, 6), candidates, [game.default_bot], position)
    bots = BotComparison(plan, history)
    return report(plan, candidates, dict(enumerate(bots.outcomes(seeds))), bots.events), bots


def test_intervals_cover_the_truth_about_95_times_in_100():
    luck = Random(1)
    reports = [simulated(luck, [1.2, 1.0], 5) for _ in range(1000)]
    assert 930 <= sum(it.candidates[0].low < 1.2 < it.candidates[0].high for it in reports) <= 970
    assert 930 <= sum(it.differences[0].low < 0.2 < it.differences[0].high for it in reports) <= 970


def test_intervals_cover_the_truth_with_real_scores_too():
    result, _ = with_bots(GAMES["babel"], ["blind", "baseline"], 120)
    population, luck = result.differences[0], Random(1)

    def covers():
        gaps = luck.choices(population.by_seed, k=12)
        gap = invented("AB", 12, lambda c, s: 0 if c else gaps[s]).differences[0]
        return gap.low < population.mean < gap.high

    assert 0.92 <= sum(covers() for _ in range(400)) / 400 <= 0.98


def test_four_equal_candidates_seldom_show_any_winner():
    luck = Random(1)
    reports = [simulated(luck, [1] * 4, 5) for _ in range(400)]
    unadjusted = sum(any(d.low > 0 or d.high < 0 for d in it.differences) for it in reports)
    assert sum(any(d.settled for d in it.differences) for it in reports) <= 28 < unadjusted


@every_game
def test_a_bot_against_itself_shows_no_winner(game):
    bot = game.house_bots[0]
    result, _ = with_bots(game, [bot, bot], 3)
    (difference,) = result.differences
    assert (difference.low, difference.high, difference.settled) == (0, 0, False)
    assert result.verdict == f"No winner: {bot} and {bot} scored the same on all 3 seeds."


@pytest.mark.parametrize(
    ("gaps", "sentence"),
    [
        ([], "No verdict: no seed has all"),
        ([0.5], "B leads A by 0.500 on 1 seed. One seed gives no interval"),
        ([0.5, 0.5], "on each of 2 seeds. About 4 more seeds would settle it"),
        ([0.5, -0.5], "A and B are level over 2 seeds"),
        ([0.5, -0.4, 0.3], "About 98 more seeds would settle it"),
        ([0.5, -0.4999], "would take over 100,000 more seeds"),
        ([0.5, 0.4, 0.6], "B is better than A: it leads by 0.500 over 3 seeds (95% interval 0.252"),
    ],
)
def test_the_verdict_says_what_the_seeds_show(gaps, sentence):
    assert sentence in invented("AB", len(gaps), lambda c, s: c * gaps[s]).verdict


def test_a_verdict_on_three_says_who_is_beaten_and_who_is_not():
    scores = [[0, 0.01, 0.02, 0], [1, 1.1, 1, 1.1], [1.1, 1, 1.1, 1.05]]
    verdict = invented("ABC", 4, lambda c, s: scores[c][s]).verdict
    assert verdict.startswith("Too close to call, allowing for 3 comparisons: C leads B")
    assert verdict.endswith("C is better than A.")


def test_a_failed_or_missing_episode_takes_its_whole_seed_out():
    def spoil(outcomes):
        outcomes[1][7] = Outcome(problem="It failed.")
        del outcomes[2][0]

    result = invented("AB", 4, lambda c, s: [1, 50, 50, 3][s], spoil)
    assert [(it.mean, it.episodes) for it in result.candidates] == [(2, 8), (2, 8)]
    assert [(it.seed, it.problem) for it in result.dropped] == [(1, "It failed.")]
    assert result.cautions == ["1 seed is left out: an episode failed or was cut short."]


def test_many_fallbacks_come_with_a_caution():
    result = invented("AB", 2, lambda c, s: c, rates={"fell-back": (6, 24)})
    assert result.cautions[0] == "A bot made 25% of A's moves in its place."


@every_game
def test_notes_and_who_made_a_move_are_no_difference(game):
    def unnoted(event):
        if not isinstance(event, MoveEvent) or not event.written():
            return event
        return replace(
            event, scripted=False, **{"notes" if hasattr(event, "notes") else "text": ""}
        )

    events = played(game.name).events
    assert list(map(unnoted, events)) != events
    assert first_differing_step(events, map(unnoted, events)) is None


@every_game
def test_the_first_differing_move_is_the_candidates_own(game):
    result, bots = with_bots(game, [game.house_bots[0], game.default_bot], 4)
    difference = result.differences[0]
    widest = difference.furthest[0]
    assert abs(widest.difference) == max(map(abs, difference.by_seed))
    events = bots.events(widest.seed, widest.seats[0])
    assert events[widest.step].seat == widest.seats[0]


def test_from_a_position_rates_count_only_what_follows_and_luck_varies():
    history = played("babel", bots=["baseline"] * 4).before_round(2).events
    result, _ = with_bots(GAMES["babel"], ["scribe", "baseline"], 10, Position(2, 1), history)
    assert result.candidates[0].rates[0].chances == 10 * 4
    assert len({it.score for it in result.episodes if it.candidate == "baseline"}) > 1


def test_names_stay_text_in_markdown():
    text = sheets.markdown(invented(["a|b\n# <i>", "*c*"], 2, lambda c, s: c + s))
    assert "| a\\|b \\# \\<i\\> | 8 | 0.500 |" in text
    assert "*c*" not in text
