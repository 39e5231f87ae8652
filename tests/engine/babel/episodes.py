"""Episodes for the Babel tests: played by bots, played at random, or written out by hand."""

import random

from engine.babel.events import Pair, Pick, Round, Speak
from engine.babel.game import BABEL
from engine.babel.scenes import DISTANCES, scene_words
from engine.babel.view import Choice, Message, Speaking
from engine.events import Start
from engine.match import play_bots
from engine.record import Record

SCENES = {scene_words(scene): scene for scene in range(64)}


def played(names, seed=1, rounds=24):
    return play_bots(BABEL, BABEL.table(BABEL.configure(seed, rounds)), names)


def analysed(table):
    return Record(BABEL, table.config, ["anyone"] * 4, table.events).analyst()


def random_play(seed, rounds):
    """Yields the table after each event. Every seat's notes name it and the round."""
    luck = random.Random(seed)
    table = BABEL.table(BABEL.configure(seed, rounds))
    while not table.reason:
        if table.advance():
            yield table
            continue
        seat = luck.choice(table.due())
        view = table.decision_view(seat)
        notes = f"secret-{seat}-{view.round}"
        if isinstance(view.task, Speaking):
            move = Message("".join(luck.choices(view.alphabet, k=luck.randint(1, 8))), notes)
        else:
            move = Choice(luck.randrange(4), notes)
        table.submit(seat, move, scripted=False)


def lineup_with(target, *picked):
    """A lineup that could have been dealt, with the target at A and any picked card at B."""
    decoys = {DISTANCES[target][scene]: scene for scene in (*range(64), *picked)}
    others = [decoys[distance] for distance in (1, 2, 3) if decoys[distance] not in picked]
    return (target, *picked, *others)


def staged(*exchanges, fallbacks=()):
    """The analyst of exchanges given as (speaker, listener, tokens, target[, picked]).

    Each has a round to itself, so exchange n is spoken at step 3n + 2 and answered at 3n + 3.
    """
    events = [Start()]
    for index, (speaker, listener, tokens, target, *picked) in enumerate(exchanges):
        lineup = lineup_with(*(SCENES[words] for words in (target, *picked)))
        events += [
            Round(index, (Pair(speaker, listener, lineup[0], lineup),)),
            Speak(index, 0, speaker, listener, tuple(tokens), False),
            Pick(index, 0, listener, speaker, len(picked), not picked, False),
        ]
    why = dict.fromkeys(fallbacks, "the model timed out")
    return Record(BABEL, BABEL.configure(1, 24), ["anyone"] * 4, events, why).analyst()
