import json
import re

from engine.babel.events import Pick
from engine.babel.misses import misses
from engine.babel.scenes import LETTERS, scene_words
from replays.stage.reel import Reel
from tests.episodes import played

RECORD = played("babel", seed=7, rounds=24, bots=["baseline"] * 4)
TABLE = RECORD.table()


def glyphs_in(html):
    return "".join(re.findall(r"data-k=\d+>(.)<", html))


def test_a_miss_is_told_with_its_attributes_and_its_reason():
    miss = misses(RECORD.analyst().corpus)[0]
    pick = RECORD.events[miss.step]
    pair = TABLE.schedule[pick.round][pick.pair]
    still = Reel(RECORD, None).still(miss.step)
    assert still.sentence == (
        f"{TABLE.aliases[pick.seat]} picked {LETTERS[pick.pick]}, "
        f"{scene_words(pair.lineup[pick.pick])}. A miss: the target was {scene_words(pair.target)}."
    )
    assert tuple(re.findall(r"(\w+) ✗", still.panels[f"checks{pick.pair}"])) == miss.wrong
    assert miss.text in re.sub("<.*?>", "", still.panels[f"verdict{pick.pair}"])


def test_every_miss_is_a_key_moment():
    keys = {
        key for frame in Reel(RECORD, None).frames() for key in json.loads(frame).get("keys", ())
    }
    missed = {i for i, it in enumerate(RECORD.events) if isinstance(it, Pick) and not it.correct}
    assert missed and missed <= keys


def test_a_message_is_shown_in_both_alphabets_and_glossed():
    step = len(RECORD.events) - 3
    speak = RECORD.events[step]
    message = Reel(RECORD, None).still(step).panels["message1"]
    assert glyphs_in(message)[::2] == TABLE.spell(speak.tokens, speak.seat)
    assert glyphs_in(message)[1::2] == TABLE.spell(speak.tokens, speak.other)
    _, colour, shape = scene_words(TABLE.pairs[1].target).removesuffix("s").split()
    glosses = re.findall(r"</i><span.*?>(.*?)</span>", message)
    assert glosses[:2] == [shape, colour] and len(glosses) == 3


def test_a_listener_sees_its_own_glyphs_with_no_token_ids_and_not_yet_the_target():
    speak = RECORD.events[2]
    still = Reel(RECORD, speak.other).still(2)
    heard = TABLE.spell(speak.tokens, speak.other)
    assert glyphs_in(still.panels["message0"]) == heard
    keys = re.findall(r"data-k=(\d+)", still.panels["message0"])
    assert keys == [str(TABLE.glyphs.index(glyph)) for glyph in heard]
    assert "Not seen" in still.panels["speaker0"]
    assert "target" not in still.panels["lineup0"]


def test_a_speaker_sees_only_the_card_that_was_picked():
    still = Reel(RECORD, RECORD.events[2].seat).still(3)
    assert still.panels["lineup0"].count("Not seen") == 3


def test_a_lens_skips_the_other_pair():
    reel = Reel(RECORD, 0)
    assert reel.frames()[4:6] == ['{"seq":4}', '{"seq":5}']
    assert reel.still(5).step == 3
    assert reel.still(3).destinations["next"] == 6
