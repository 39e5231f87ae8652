import json
import re
from dataclasses import replace

import pytest

from engine.claude.request import request_body
from engine.garble.events import Say
from engine.match import Bots
from engine.registry import GAMES
from tests.engine.claude.seating import Notebook, brief, play
from tests.fake_claude import Request, moves, schema_faults


def seat_of(request):
    return int(re.search(r"secret-prompt-(\d)", request.text)[1])


def unmarked(blocks):
    return [block["text"] for block in blocks]


async def test_each_request_starts_with_all_that_the_last_one_cached(game, claude, gateway):
    await play(game, gateway, rounds=6)
    requests = [request for request in claude.requests if seat_of(request) == 1]
    cached = []
    for request in requests:
        assert unmarked(request.blocks)[: len(cached)] == cached
        assert request.body["output_config"] == requests[0].body["output_config"]
        last_mark = max(i for i, block in enumerate(request.blocks) if "cache_control" in block)
        assert last_mark == len(request.blocks) - 2 >= len(cached)
        cached = unmarked(request.blocks)[: last_mark + 1]
    assert len(requests) == 6


async def test_a_request_holds_only_its_own_seats_prompt_and_notes(game, claude, gateway):
    claude.default = lambda request: moves(notes=f"secret-notes-{seat_of(request)}")(request)
    await play(game, gateway, ledger := Notebook(), rounds=6)
    for (round_index, seat, _), call in ledger.calls.items():
        own = {f"secret-prompt-{seat}", *([f"secret-notes-{seat}"] if round_index else [])}
        assert set(re.findall(r"secret-\w+-\d", call.request)) == own


async def test_a_private_line_in_garble_reaches_no_third_seat(claude, gateway):
    garble = GAMES["garble"]
    addressee = garble.table(garble.configure(7)).aliases[1]

    def reply(request):
        text = "WHISPER WHISPER WHISPER" if seat_of(request) == 0 else ""
        return moves(text=text, channel=addressee)(request)

    claude.default = reply
    match, _ = await play(garble, gateway)
    assert any(isinstance(event, Say) and event.private for event in match.table.events)
    assert {seat_of(r) for r in claude.requests if "WHISPER" in r.text} == {0, 1}


def test_a_babel_listeners_request_is_the_same_whichever_card_is_the_target():
    babel, requests = GAMES["babel"], set()
    for card in range(4):
        table = babel.table(babel.configure(7))
        pair, other = table.schedule[0]
        table.schedule[0] = replace(pair, target=pair.lineup[card]), other
        while table.advance():
            pass
        view = table.decision_view(pair.speaker)
        move = babel.prompting.read_reply(view, json.dumps({"message": [view.alphabet[0]]}))
        table.submit(pair.speaker, move, scripted=False)
        question = babel.prompting.question(table.decision_view(pair.listener))
        requests.add(request_body(brief(), question, 100))
    assert len(requests) == 1


def test_no_request_holds_the_seed(game):
    table = game.table(game.configure(987_654_321))
    bots, requests = Bots(game, table, game.house_bots), []
    while not table.reason:
        for seat in () if table.advance() else table.due():
            question = game.prompting.question(table.decision_view(seat))
            requests.append(request_body(brief(), question, 100))
            bots.move(seat)
    assert requests and not any("987654321" in request for request in requests)


def test_a_prompt_arrives_as_it_was_written(game):
    table = game.table(game.configure(7))
    while table.advance():
        pass
    prompt = '{0} "quoted" \\ <b>\n😀 \u2028'
    question = game.prompting.question(table.decision_view(table.due()[0]))
    assert prompt in Request(request_body(brief(prompt), question, 100).encode()).text


@pytest.mark.parametrize(
    "part",
    [
        {"type": "array", "items": {"type": "string"}, "maxItems": 8},
        {"type": "integer", "minimum": 0},
        {"anyOf": [{"type": "object", "properties": {}}]},
    ],
)
def test_the_stand_in_rejects_schemas_that_the_api_does(part):
    schema = {"type": "object", "additionalProperties": False, "properties": {"field": part}}
    assert len(list(schema_faults(schema))) == 1
