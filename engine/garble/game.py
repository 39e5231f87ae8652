from functools import partial

from engine.game import Bot, Decide, Dial, Game
from engine.garble.bots import quoter, shark
from engine.garble.events import EVENT_TYPES
from engine.garble.insights.analyst import GarbleAnalyst
from engine.garble.prompt import PROMPTING
from engine.garble.raider import raider
from engine.garble.rules import GarbleTable
from engine.garble.shield import always, never, shield, when_loud


def _bot(summary: str, decide: Decide) -> Bot:
    return Bot.from_view(summary, lambda: decide)


GARBLE = Game(
    name="garble",
    title="Garble",
    tagline="Five traders haggle over a noisy radio, where mishearing can pay.",
    protocol="garble.replay.v1",
    round_word="turn",
    round_range=range(6, 25),
    default_rounds=12,
    table=GarbleTable,
    event_types=EVENT_TYPES,
    bots={
        "quoter": _bot("Quotes near the market and confirms what it heard.", quoter),
        "shark": _bot("Never repeats a field, and mishears numbers in its own favour.", shark),
        "shield": _bot(
            "Says every field twice, and takes an unshielded 5 at 10 to 19 as 50 at 1.",
            partial(shield, always),
        ),
        "shield-terse": _bot("Like shield, but never repeats a field.", partial(shield, never)),
        "shield-adaptive": _bot(
            "Like shield, but repeats fields only when the forecast is loud.",
            partial(shield, when_loud),
        ),
        "raider": _bot("Takes the best reading that it can get of any ticket.", raider),
    },
    default_bot="quoter",
    house_bots=("shield-adaptive", "shield", "shield-terse", "raider", "shield"),
    clock_interrupts=False,
    prompting=PROMPTING,
    analyst=GarbleAnalyst,
    dials=[Dial("noise", "noiseScale", "Multiplies the interference.", 0, 2, 1)],
)
