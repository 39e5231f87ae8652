import json
import re

import pytest

from engine.babel.events import PairMove
from replays.stage.babel import tabs
from replays.stage.drawing import draw
from replays.stage.reel import Reel
from tests.engine.babel.episodes import staged
from tests.engine.babel.test_misses import ELSEWHERE, LESSON, STARS_MISSED, WORD_FOR_RED
from tests.episodes import played

MIXED = ["scribe", "baseline", "blind", "baseline"]
TAB_NAMES = tuple(f"{tab.name}/" for tab in tabs.TABS)


def drawn(panels):
    return {name: draw(panel) for name, panel in panels.items()}


def of_tabs(panels):
    return {name: html for name, html in panels.items() if name.startswith(TAB_NAMES)}


def changes(reel):
    return [of_tabs(json.loads(frame).get("panels", {})) for frame in reel.frames()]


def linked_steps(html):
    return [int(step) for step in re.findall(r"\?step=(\d+)", html)]


def test_a_row_has_every_seats_glyph_and_each_speakers_meaning_with_its_evidence():
    analyst = staged(*LESSON, WORD_FOR_RED[0])
    row = drawn(tabs.panels(analyst))["dictionaries/m1"]
    assert re.findall("<i data-k=1>(.)</i>", row) == [s[1] for s in analyst.table.scripts]
    assert re.findall("<span>(.*?)</span>", row) == ["star<br>2 of 2", "", "?<br>1 of 1", ""]
    assert "(circle, red or 1)" in row
    assert linked_steps(row) == [2, 5, 8]


def test_rows_say_where_speakers_agree_and_clash():
    echo = [(1, 0, tokens, target) for _, _, tokens, target in LESSON]
    assert "word agree" in drawn(tabs.panels(staged(*LESSON, *echo)))["dictionaries/m1"]
    assert "word clash" in drawn(tabs.panels(staged(*LESSON, *WORD_FOR_RED)))["dictionaries/m1"]


def test_a_miss_is_listed_with_its_reason_and_links():
    analyst = staged(*ELSEWHERE, *WORD_FOR_RED, (0, 1, [1, 6, 7], *STARS_MISSED))
    line = drawn(tabs.panels(analyst))["signal/m014"]
    assert "shape" in line
    assert "two uses" in line
    assert linked_steps(line) == [15, 8, 11]


@pytest.mark.parametrize(("bot", "answer"), [("scribe", "Yes."), ("blind", "doesn’t show it")])
def test_the_answer_is_yes_only_when_listeners_beat_the_blind_one(bot, answer):
    chart = drawn(tabs.panels(played(rounds=24, bots=[bot] * 4).analyst()))["signal/b"]
    assert answer in chart
    for points in re.findall("points='(.*?)'", chart):
        assert {int(point.partition(",")[0]) for point in points.split()} == set(range(24))


def test_before_any_round_the_tabs_say_that_there_is_nothing_yet():
    assert "Nothing shows until a round" in drawn(tabs.panels(staged()))["signal/b"]


@pytest.mark.parametrize("lens", [None, 0, 3])
def test_the_tabs_change_once_a_round_and_never_link_ahead(lens):
    by_step = changes(Reel(played(rounds=12, bots=MIXED), lens))
    changed = [step for step, panels in enumerate(by_step) if panels]
    assert len(changed) == 1 + 12
    for step in changed:
        assert all(linked <= step for linked in linked_steps("".join(by_step[step].values())))


def test_the_frames_add_up_to_the_tabs_of_a_page_drawn_afresh():
    reel = Reel(played(rounds=24, bots=MIXED), None)
    shown = {}
    for panels in changes(reel):
        shown |= panels
    assert shown == of_tabs(reel.still(len(reel) - 1).panels)


@pytest.mark.parametrize("seat", range(4))
def test_under_a_lens_the_tabs_link_only_to_that_seats_own_exchanges(seat):
    record = played(rounds=12, bots=MIXED)
    view = record.table().view(seat)
    html = "".join(drawn(tabs.seat_panels(view, seat)).values())
    events = [record.events[step] for step in linked_steps(html)]
    assert len(events) == html.count(f"&amp;as={view.alias}") > 10
    assert all(
        isinstance(event, PairMove) and seat in (event.seat, event.other) for event in events
    )
    assert all(view.alphabet[int(k)] == g for k, g in re.findall(r"data-k=(\d+)>(.)", html))
