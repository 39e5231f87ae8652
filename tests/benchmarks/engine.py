"""Default episodes per CPU second, and the bots' mean scores over seeds 0 to 1999."""

import time
from statistics import mean, median

from engine.match import play_bots
from engine.registry import GAMES

TARGETS = {"babel": 400, "garble": 200}
BATCHES, BATCH = 9, 100
SEEDS = range(2000)
# By game, bot and field: the original simulator's figure, or the least that we accept.
EXPECTED = {
    ("babel", "scribe", "scribe"): "at least 0.90",
    ("babel", "scribe", "baseline"): "at least 0.78",
    ("babel", "blind", "blind"): "about 0.72",
    ("garble", "quoter", "quoter"): "1.19755",
    ("garble", "shark", "shark"): "1.25605",
    ("garble", "shark", "quoter"): "1.78441, and 1.06424 for the field",
    ("garble", "raider", "quoter"): "at least 3.0",
}


def scores(game, seed, names):
    return play_bots(game, game.table(game.configure(seed)), names).scores()


def episodes_per_second(game):
    """Every episode has a new seed, so that no cache holds its answers."""
    rates = []
    for batch in range(BATCHES):
        started = time.process_time()
        for seed in range(batch * BATCH, (batch + 1) * BATCH):
            scores(game, 10**6 + seed, [game.default_bot] * game.seats)
        rates.append(BATCH / (time.process_time() - started))
    return median(rates)


def mean_scores(game, bot, field):
    """Of `bot` in seat `seed mod seats`, and of `field` in the others."""
    own, others = [], []
    for seed in SEEDS:
        seat = seed % game.seats
        result = scores(game, seed, [bot if s == seat else field for s in range(game.seats)])
        own.append(result.pop(seat))
        others += result
    if bot == field:
        return f"{bot} in every seat: {mean(own + others):.5f}"
    return f"one {bot} among {field}: {mean(own):.5f}, and {mean(others):.5f} for the field"


def main():
    for name, game in GAMES.items():
        rate = episodes_per_second(game)
        print(f"{game.title}: {rate:,.0f} episodes per CPU second (target {TARGETS[name]})")
    for name, game in GAMES.items():
        for bot in game.bots:
            for field in dict.fromkeys([bot, game.default_bot]):
                expected = EXPECTED.get((name, bot, field))
                aside = f" (expected {expected})" if expected else ""
                print(f"{game.title}, {mean_scores(game, bot, field)}{aside}", flush=True)


if __name__ == "__main__":
    main()
