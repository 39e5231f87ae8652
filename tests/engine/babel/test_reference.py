import json
from pathlib import Path

import pytest

from engine.babel.events import Pick, Speak
from engine.babel.game import BABEL
from engine.replay import check_replay, compact_json, replay_document

REPLAYS = Path(__file__).parents[2] / "data" / "replays"
FILES = sorted(REPLAYS.glob("babel/*.json"))


def test_the_reference_files_are_there():
    assert len(FILES) == 12


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_reference_replay_is_rederived_byte_for_byte(path):
    record = check_replay(json.loads(path.read_bytes()))
    assert compact_json(replay_document(record)).encode() == path.read_bytes()


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_baseline_speaks_as_the_files_do_and_their_picks_are_among_its_best(path):
    record = check_replay(json.loads(path.read_bytes()))
    table = BABEL.table(record.config)
    compared = 0
    for event in record.events:
        if isinstance(event, Speak | Pick) and event.scripted:
            bot = BABEL.bots["baseline"].sit(table, event.seat)
            moves = [bot(table.decision_view(event.seat), luck) for luck in range(12)]
            if isinstance(event, Speak):
                assert {move.glyphs for move in moves} == {table.spell(event.tokens, event.seat)}
            else:
                assert event.pick in {move.pick for move in moves}
            compared += 1
        table.apply(event)
    assert compared or path.stem.startswith("mixed")


@pytest.mark.parametrize("path", [*FILES, *REPLAYS.glob("odd/babel-*")], ids=lambda path: path.stem)
def test_a_reference_replay_can_be_analysed(path):
    document = json.loads(path.read_bytes())
    analyst = check_replay(document).analyst()
    report = json.loads(json.dumps(analyst.report(), allow_nan=False))
    speaking = [seat["as_speaker"]["successes"] for seat in report["seats"]]
    assert speaking == document["results"]["asSpeaker"]
    assert len(report["misses"]) == 2 * document["results"]["rounds"] - sum(speaking)
    assert all(len(miss["text"]) <= 110 for miss in report["misses"])
    assert all(finding.text.endswith(".") for finding in analyst.findings())
    assert 3 <= len(analyst.summary()) <= 5
