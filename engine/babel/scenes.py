"""A scene is an id from 0 to 63 that packs a shape, a colour and a count."""

from engine.rng import Rng

SHAPES = ("circle", "square", "triangle", "star")
COLOURS = ("red", "blue", "green", "yellow")
ATTRIBUTES = ("shape", "colour", "count")
LETTERS = "ABCD"

# By scene: the value, from 0 to 3, of each attribute.
VALUES = tuple((scene >> 4, scene >> 2 & 3, scene & 3) for scene in range(64))

# A feature is one value of one attribute, numbered 0 to 11: shapes, then colours, then counts.
FEATURE_WORDS = (*SHAPES, *COLOURS, "1", "2", "3", "4")
FEATURES = tuple((shape, 4 + colour, 8 + count) for shape, colour, count in VALUES)

# By two scenes: in how many attributes they differ.
DISTANCES = tuple(bytes(3 - len({*a} & {*b}) for b in FEATURES) for a in FEATURES)


def scene_words(scene: int) -> str:
    shape, colour, count = VALUES[scene]
    return f"{count + 1} {COLOURS[colour]} {SHAPES[shape]}{'s' if count else ''}"


def feature_phrase(feature: int) -> str:
    """As a sentence names it: 'stars', 'red', 'a count of 3'."""
    word = FEATURE_WORDS[feature]
    return (f"{word}s", word, f"a count of {word}")[feature // 4]


def deal_lineup(rng: Rng) -> tuple[int, tuple[int, ...]]:
    """A target, and its lineup with a near miss, a partial match and a clear miss."""
    rand = rng.rand
    target = rand(63)
    values = VALUES[target]
    near = list(values)
    changed = rand(2)
    near[changed] = (values[changed] + 1 + rand(2)) % 4
    partial = [(value + 1 + rand(2)) % 4 for value in values]
    kept = rand(2)
    partial[kept] = values[kept]
    clear = [(value + 1 + rand(2)) % 4 for value in values]
    decoys = [16 * shape + 4 * colour + count for shape, colour, count in (near, partial, clear)]
    return target, tuple(rng.shuffled([target, *decoys]))


def possible_targets(lineup: tuple[int, ...]) -> list[int]:
    """The cards that the lineup could have been dealt around, which are all equally likely."""
    a, b, c, d = lineup
    return [
        card
        for card, away in enumerate(map(DISTANCES.__getitem__, lineup))
        if len({away[a], away[b], away[c], away[d]}) == 4
    ]
