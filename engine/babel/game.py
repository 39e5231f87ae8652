from engine.babel.baseline import Baseline
from engine.babel.events import EVENT_TYPES
from engine.babel.rules import BabelTable
from engine.game import Bot, Game

BABEL = Game(
    name="babel",
    title="Babel",
    tagline="Four seats invent a language out of 16 meaningless glyphs.",
    protocol="babel.replay.v1",
    round_word="round",
    round_range=range(2, 61),
    default_rounds=24,
    table=BabelTable,
    event_types=EVENT_TYPES,
    bots={"baseline": Bot("Speaks a fixed code and counts what it hears.", Baseline)},
    default_bot="baseline",
    house_bots=("baseline",) * 4,
    clock_interrupts=True,
    prompting=None,
    analyst=None,
)
