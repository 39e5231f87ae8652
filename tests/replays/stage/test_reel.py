import json
import re
from dataclasses import replace

import pytest
from django.template.loader import render_to_string

from engine.events import MoveEvent
from engine.match import Step
from engine.registry import GAMES
from engine.replay import check_replay
from replays.stage import reel as reels
from replays.stage.reel import Reel
from tests.episodes import played
from tests.sites import REPLAYS

every_game = pytest.mark.parametrize("game", GAMES)
every_viewpoint = pytest.mark.parametrize("lens", [None, 0, 1])


def reference(name):
    return check_replay(json.loads((REPLAYS / name).read_text()))


def frames_of(record, lens=None):
    return [json.loads(frame) for frame in Reel(record, lens).frames()]


def cut(record, steps):
    return replace(record, events=record.events[:steps])


@every_game
@every_viewpoint
def test_frames_up_to_a_step_add_up_to_its_first_response(game, lens):
    record = played(game)
    panels, lines, marks = {}, [], []
    for frame in frames_of(record, lens):
        if "panels" in frame:
            panels |= frame["panels"]
            lines.append(frame["line"])
            marks.append(frame.get("mark", ""))
        still = Reel(record, lens).still(frame["seq"])
        assert {name: html for name, html in panels.items() if html} == {
            name: html for name, html in still.panels.items() if html
        }
        assert (lines, marks) == (still.lines, still.marks)
    assert "results" in panels


@every_game
@every_viewpoint
def test_a_live_log_gives_the_frames_of_the_finished_one_so_nothing_is_spoiled(game, lens):
    record = played(game)
    reel, frames = Reel(cut(record, 0), lens), []
    for step, event in enumerate(record.events):
        reel.extend([Step(event)])
        frames += reel.frames(after=step - 1)
    assert frames == Reel(record, lens).frames()
    assert [json.loads(frame)["seq"] for frame in frames] == list(range(len(record.events)))


@every_game
def test_a_cold_link_draws_only_its_own_panels(game, monkeypatch):
    drawn, draw = [], reels.draw
    monkeypatch.setattr(reels, "draw", lambda panel: drawn.append(panel) or draw(panel))
    still = Reel(played(game), None).still(25)
    assert len(drawn) == len(still.panels)


@every_game
def test_a_lens_holds_its_own_notes_and_nothing_that_the_seat_could_not_know(game):
    record = played(game, seed=8675309)
    noted = [
        replace(event, **{field: f"secret{event.seat}"}) if field else event
        for event in record.events
        for field in [notes_field(event)]
    ]
    fallbacks = {i: f"why{e.seat}" for i, e in enumerate(noted) if isinstance(e, MoveEvent)}
    names = [f"policy{seat}" for seat in range(record.game.seats)]
    record = replace(record, events=noted, policy_names=names, fallbacks=fallbacks)

    def everything(lens):
        reel = Reel(record, lens)
        context = {"still": reel.still(len(reel))}
        parts = ("stage", "seats", "side", "controls", "help")
        page = [render_to_string(f"stage/_{part}.html", context) for part in parts]
        return "".join(page + reel.frames())

    private = r"secret\d|policy\d|why\d|8675309|findings|score\d"
    assert {"secret0", "policy0", "why0", "findings"} < set(re.findall(private, everything(None)))
    assert set(re.findall(private, everything(1))) == {"secret1", "why1", "score1"}


def notes_field(event):
    if isinstance(event, MoveEvent):
        return next((name for name in ("notes", "text") if hasattr(event, name)), None)
    return None


@pytest.mark.parametrize("path", sorted(REPLAYS.glob("*/*-0?.json")), ids=lambda path: path.name)
def test_every_reference_replay_can_be_watched_to_its_results(path):
    record = reference(path)
    for lens in (None, 1):
        last = frames_of(record, lens)[-1]
        assert last["end"] and "Results" in last["panels"]["results"]


def test_a_match_of_no_rounds_has_an_ending():
    still = Reel(reference("odd/babel-zero-rounds.json"), None).still(1)
    assert still.sentence == "The match was cut short after 0 rounds."


@every_game
def test_a_glance_is_the_same_whatever_was_glanced_at_before(game):
    record = played(game)
    reel = Reel(record, None)
    glances = [reel.glance(step) for step in (3, 12, 999, 3)]
    assert glances == [Reel(record, None).glance(step) for step in (3, 12, 999, 3)]
    assert len(set(glances)) == 3
    assert "Waiting for the first move" in Reel(cut(record, 0), None).glance(0)


@every_game
def test_a_fallback_is_marked_is_a_finding_and_is_a_key_moment(game):
    record = played(game)
    step = next(i for i, event in enumerate(record.events) if isinstance(event, MoveEvent))
    frames = frames_of(replace(record, fallbacks={step: "the <model> timed out"}))
    seat = record.events[step].seat
    assert "the &lt;model&gt; timed out" in frames[step]["panels"][f"fallback{seat}"]
    assert "bot’s move" in frames[step]["line"]
    assert any(step in frame.get("keys", ()) for frame in frames)
    findings = [v for frame in frames for k, v in frame["panels"].items() if "findings/" in k]
    assert any("A bot made 1 move" in html and f"?step={step}'" in html for html in findings)
