import asyncio
import json
import logging
import socket
from dataclasses import replace

import pytest

from engine.claude.calls import Outcome
from engine.claude.gateway import Gateway
from engine.claude.prices import Usage
from engine.claude.request import EFFORTS
from engine.clock import Clock
from engine.events import MoveEvent, Reason
from engine.match import Cause, Halt, NoMove
from engine.registry import GAMES
from tests.engine.claude.seating import Notebook, first_move, play
from tests.fake_claude import KEY, fails, hangs, hangs_up, junk, moves, says
from tests.model_seats import PROMPT

BABEL = GAMES["babel"]


async def test_claude_plays_a_whole_match(game, claude, gateway):
    match, steps = await play(game, gateway)
    assert match.table.reason is Reason.COMPLETE
    assert not any(step.event.scripted for step in steps if isinstance(step.event, MoveEvent))
    assert len(claude.requests) == game.seats * match.table.config.rounds


async def test_the_ledger_has_the_request_the_reply_and_the_bill(game, claude, gateway):
    usage = {"input_tokens": 1000, "output_tokens": 2000, "cache_read_input_tokens": 30_000}
    claude.play(moves(thinking="{hmm}", usage=usage | {"cache_creation_input_tokens": None}))
    await first_move(game, gateway, ledger := Notebook())
    [call], [answer], [cost] = ledger.calls.values(), ledger.answers.values(), ledger.costs.values()
    assert call.request.encode() == claude.requests[0].raw
    assert (answer.outcome, answer.request_id) == (Outcome.ANSWERED, "req_1")
    assert "{hmm}" in answer.response and "{hmm}" not in answer.text
    assert answer.usage == Usage(1000, 2000, 0, 30_000)
    assert cost == pytest.approx(0.0001 + 0.001 + 0.0003)


async def test_malformed_json_is_retried_with_what_was_wrong(game, claude, gateway):
    claude.play(says("I'd rather chat"))
    assert await first_move(game, gateway)
    first, second = claude.requests
    assert second.blocks[:-1] == first.blocks
    assert "I'd rather chat" in second.blocks[-1]["text"]
    assert "not valid JSON" in second.blocks[-1]["text"]


async def test_a_foreign_glyph_is_retried_then_falls_back(claude, gateway):
    claude.default = moves(message=["Ж"])
    with pytest.raises(NoMove, match="against the rules") as failure:
        await first_move(BABEL, gateway, ledger := Notebook())
    assert ledger.outcomes == [Outcome.UNUSABLE] * 2
    assert all("Ж" in answer.problem for answer in ledger.answers.values())
    assert "Ж" not in str(failure.value)


async def test_a_cut_off_reply_is_retried_with_twice_the_room(game, claude, gateway):
    claude.play(says(None, thinking="", stop_reason="max_tokens"))
    assert await first_move(game, gateway)
    first, second = (request.body["max_tokens"] for request in claude.requests)
    assert second == 2 * first


FALLBACKS = {
    "malformed": (says('{"private": '), 2, "held no move"),
    "NUL and a surrogate": (says("private\0\ud800"), 2, "held no move"),
    "cut off": (says('{"private', stop_reason="max_tokens"), 2, "cut off"),
    "schema": (says("private", stop_reason="schema_enforcement_failed"), 2, "did not fit"),
    "refusal": (
        says("private", stop_reason="refusal", stop_details={"explanation": "private"}),
        1,
        "declined",
    ),
    "context": (says("", stop_reason="model_context_window_exceeded"), 1, "context window"),
    "unknown stop": (says("{}", stop_reason="private"), 1, "stopped early"),
    "408": (fails(408, "private"), 3, "408"),
    "409": (fails(409, "private"), 3, "409"),
    "429": (fails(429, "private"), 3, "limiting our rate"),
    "500": (fails(500, "private"), 3, "500"),
    "529": (fails(529, "private"), 3, "overloaded"),
    "no retry": (fails(500, headers={"x-should-retry": "false"}), 1, "500"),
    "dropped": (hangs_up, 3, "could not be reached"),
    "html": (junk(b"<p>private\xff", "text/html"), 1, "not a message"),
    "empty": (junk(b"{}"), 1, "not a message"),
    "broken": (junk(b'{"id'), 1, "not a message"),
    "huge count": (moves(usage={"input_tokens": 10**30, "output_tokens": 1}), 1, "not a message"),
}


@pytest.mark.parametrize(("reply", "calls", "why"), FALLBACKS.values(), ids=FALLBACKS)
async def test_a_seat_gives_up_saying_why(game, claude, gateway, reply, calls, why):
    claude.default = reply
    with pytest.raises(NoMove, match=why) as failure:
        await first_move(game, gateway, ledger := Notebook())
    assert len(claude.requests) == len(ledger.answers) == calls
    assert "private" not in str(failure.value)


async def test_there_is_one_retry_for_all_kinds_of_bad_reply(claude, gateway):
    claude.play(says("{", stop_reason="max_tokens"), fails(529), says("no"))
    with pytest.raises(NoMove):
        await first_move(BABEL, gateway)
    assert len(claude.requests) == 3


REJECTIONS = {
    **{str(status): fails(status, "no can do") for status in (400, 401, 402, 403, 404, 413)},
    "spend limit": fails(429, "no can do", code="enforced_spend_limit_reached"),
    "contract": fails(429, "no can do", code="contract_spend_limit_reached"),
}


@pytest.mark.parametrize("reply", REJECTIONS.values(), ids=REJECTIONS)
async def test_a_rejection_ends_the_episode_with_its_message(game, claude, gateway, reply):
    claude.default = reply
    match, _ = await play(game, gateway, ledger := Notebook())
    assert (match.halt.cause, str(match.halt)) == (Cause.REFUSED, "no can do")
    assert (match.table.reason, match.table.round) == (Reason.DEADLINE, 0)
    assert set(ledger.costs.values()) == {0}


async def test_an_error_that_echoes_the_key_does_not_spread_it(claude, gateway, caplog):
    caplog.set_level(logging.DEBUG)
    claude.play(fails(401, f"{KEY} is not valid"))
    with pytest.raises(Halt, match="is not valid") as halt:
        await first_move(BABEL, gateway, ledger := Notebook())
    assert KEY not in f"{halt.value} {ledger.calls} {ledger.answers} {caplog.text}"


async def test_an_error_that_quotes_the_prompt_is_kept_from_spectators(claude, gateway):
    claude.play(fails(400, f"bad text near '{PROMPT[10:35]}'"))
    with pytest.raises(Halt) as halt:
        await first_move(BABEL, gateway, ledger := Notebook())
    assert "walrus" not in str(halt.value)
    assert all("walrus" in answer.problem for answer in ledger.answers.values())


async def test_a_hang_falls_back_at_the_deadline_and_counts_as_billed(
    game, claude, gateway, monkeypatch
):
    monkeypatch.setitem(EFFORTS, "low", replace(EFFORTS["low"], deadline=0.2))
    claude.default = hangs
    with pytest.raises(NoMove, match="in time"):
        await first_move(game, gateway, ledger := Notebook())
    assert list(ledger.costs.values()) == [call.worst_cost for call in ledger.calls.values()]


async def test_the_deadline_covers_the_retry_too(claude, gateway, monkeypatch):
    monkeypatch.setitem(EFFORTS, "low", replace(EFFORTS["low"], deadline=0.5))
    claude.latency = 0.3
    claude.play(says("no"))
    with pytest.raises(NoMove, match="in time"):
        await first_move(BABEL, gateway)


async def test_a_call_that_never_connected_is_free():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        gateway = Gateway(KEY, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(NoMove, match="could not be reached"):
            await first_move(BABEL, gateway, ledger := Notebook())
        await gateway.close()
    assert set(ledger.costs.values()) == {0}


async def test_a_cancelled_call_is_settled_as_lost(claude, gateway):
    claude.default = hangs
    thinking = asyncio.create_task(first_move(BABEL, gateway, ledger := Notebook()))
    while not claude.requests:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    thinking.cancel()
    await asyncio.wait([thinking])
    assert ledger.outcomes == [Outcome.LOST]
    assert all(ledger.costs.values())


async def test_a_fallback_is_scripted_and_says_why(game, claude, gateway):
    claude.play(says("", stop_reason="refusal"))
    _, steps = await play(game, gateway)
    scripted = [s for s in steps if isinstance(s.event, MoveEvent) and s.event.scripted]
    assert {step.fallback for step in scripted} == {"the model declined to answer"}
    assert len({step.event.seat for step in scripted}) == 1


async def test_long_notes_are_cut_not_refused(game, claude, gateway):
    claude.default = moves(notes="n" * 5000)
    match, steps = await play(game, gateway)
    log = json.dumps([step.event.to_json() for step in steps], ensure_ascii=False)
    assert "nnn…" in log and "n" * 600 not in log
    assert len(claude.requests) == game.seats * match.table.config.rounds


async def test_stored_answers_play_the_same_match_for_nothing(game, claude, gateway):
    claude.play(says("no"), fails(529), says("", stop_reason="refusal"), hangs_up)
    _, steps = await play(game, gateway, ledger := Notebook())
    bought = len(claude.requests)
    _, again = await play(game, gateway, ledger)
    assert again == steps
    assert len(claude.requests) == bought


async def test_the_clock_ends_a_slow_match(game, claude, gateway):
    claude.latency = 0.1
    match, _ = await play(game, gateway, rounds=game.default_rounds, clock=Clock(0.25))
    assert (match.halt.cause, match.table.reason) == (Cause.CLOCK, Reason.DEADLINE)
