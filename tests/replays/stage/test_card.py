from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from engine.babel.events import Pick, Speak
from engine.babel.scenes import scene_words
from engine.garble.events import Deal, Say
from engine.garble.words import words_of
from engine.registry import GAMES
from replays.stage.card import card_png, card_svg
from replays.stage.card_type import Type, lacking
from replays.stage.reel import Reel
from tests.episodes import played


def svg_at(record, step, lens=None, title="A title"):
    return card_svg(record.game, Reel(record, lens).camera_at(step), title)


def lines_of(svg):
    texts = ElementTree.fromstring(svg).findall(".//{*}text")
    return [" ".join("".join(text.itertext()).split()) for text in texts]


def first(record, kind, test=lambda event: True):
    steps = enumerate(record.events)
    return next((step, it) for step, it in steps if isinstance(it, kind) and test(it))


@pytest.mark.parametrize("lens", [None, 1])
@pytest.mark.parametrize("game", GAMES)
def test_every_step_is_sound_svg_that_holds_its_whole_sentence(game, lens):
    record = played(game)
    reel = Reel(record, lens)
    for step in reel.outline.seen:
        camera = reel.camera_at(step)
        svg = card_svg(record.game, camera, "A title")
        words = " ".join(lines_of(svg))
        assert camera.heading() in words and camera.beat.sentence in words
        assert all(it.alias in words and it.score in words for it in camera.scores())
        assert "var(" not in svg


def test_babel_shows_the_active_pairs_glyphs_in_both_alphabets_and_a_seat_only_its_own():
    record = played("babel")
    step, speak = first(record, Speak, lambda it: it.pair == 1)
    scripts = Reel(record, None).camera_at(step).table.scripts
    sent, heard = ([scripts[seat][it] for it in speak.tokens] for seat in (speak.seat, speak.other))
    glyphs = set("".join(scripts))

    def shown(lens):
        return [line for line in lines_of(svg_at(record, step, lens)) if line in glyphs]

    assert shown(None)[::2] == sent and shown(None)[1::2] == heard
    assert shown(speak.seat) == sent and shown(speak.other) == heard
    assert "Secret" in lines_of(svg_at(record, step, speak.other))


def test_babel_shows_the_lineup_and_the_verdict():
    record = played("babel")
    step, pick = first(record, Pick, lambda it: it.pair == 0 and it.round == 0)
    words = " ".join(lines_of(svg_at(record, step)))
    assert scene_words(record.events[1].pairs[0].lineup[3]) + " D" in words
    assert ("Hit ✓" if pick.correct else "Miss ✗") in words


def test_garble_shows_what_was_said_and_what_each_listener_heard():
    record = played("garble", seed=3)
    step, say = first(record, Say, lambda it: it.terms and not it.private)
    table = Reel(record, None).camera_at(step).table
    svg = svg_at(record, step)
    words = " ".join(lines_of(svg))
    assert f"{table.aliases[say.seat]} said {' '.join(words_of(say.text))}" in words
    lost = 0
    for seat, delivery in table.world.deliveries(say).items():
        fates = zip(delivery.heard, delivery.fates(), strict=True)
        heard = [word for word, fate in fates if fate.name in ("OK", "SWAP")]
        assert " ".join([table.aliases[seat], "heard", *heard]) in words
        lost += len(delivery.heard) - len(heard)
    assert svg.count('stroke-dasharray="6 4"') + svg.count("url(#static)") == lost > 0


def test_garble_sets_a_misheard_deal_beside_its_offer():
    record = played("garble", seed=3, rounds=12)
    step, deal = first(record, Deal, lambda it: it.misheard)
    assert {deal.said_goods, deal.settled_goods, "Settled"} <= set(lines_of(svg_at(record, step)))


@pytest.fixture(scope="module")
def camera():
    return Reel(played("babel"), None).camera_at(5)


@given(title=st.text(st.characters(), max_size=200))
@example(title="\0\x0b\ufffe\ud800\u202e" + "W" * 160)
def test_any_title_leaves_sound_svg_and_fits_its_line(camera, title):
    line = lines_of(card_svg(GAMES["babel"], camera, title))[1]
    assert Type("bold", 28).width(line) < 760


@pytest.mark.parametrize("title", ['</text><image href="x"/>&amp;', '"var(--ink)"', "שלום <b>"])
def test_a_title_stays_text(camera, title):
    assert title in lines_of(card_svg(GAMES["babel"], camera, title))


@pytest.mark.parametrize("titles", [("ой", "ай"), ("שלום", "עולם"), ("باب", "نور"), ("⚓", "☂")])
def test_letters_are_drawn_with_no_font_from_the_machine(camera, titles, monkeypatch):
    monkeypatch.setattr("replays.stage.card.lacking", lambda text: set())
    one, other = (card_png(card_svg(GAMES["babel"], camera, title)) for title in titles)
    assert one != other  # boxes for missing letters would be alike


def test_only_scripts_that_the_fonts_lack_need_the_machines():
    assert lacking("Crème – “Ωμέγα” ✓ 你") == {"你"}
