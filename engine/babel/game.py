from engine.babel.analyst import BabelAnalyst
from engine.babel.baseline import Baseline
from engine.babel.blind import blind
from engine.babel.events import EVENT_TYPES
from engine.babel.prompt import PROMPTING
from engine.babel.rules import BabelTable
from engine.babel.scribe import Scribe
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
    bots={
        "baseline": Bot("Speaks a fixed code and counts what it hears.", Baseline),
        "scribe": Bot.from_view("Learns each partner's words and keeps them in its notes.", Scribe),
        "blind": Bot.from_view("A control: ignores messages and reads the lineup.", lambda: blind),
    },
    default_bot="baseline",
    house_bots=("scribe",) * 4,
    clock_interrupts=True,
    prompting=PROMPTING,
    analyst=BabelAnalyst,
)
