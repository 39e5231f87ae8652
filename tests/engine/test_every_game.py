"""What must hold for any game in the registry. It knows no game by name."""

import json
from dataclasses import replace
from random import Random

import pytest

from engine.errors import IllegalMove
from engine.events import Reason
from engine.match import Bots, play_bots
from engine.record import Record
from engine.registry import GAMES
from engine.replay import check_replay, replay_document
from tests.engine.playthroughs import path_of, playthrough
from tests.fake_claude import example, schema_faults

SEEDS = (0, -77, 123456789)


@pytest.fixture(params=GAMES.values(), ids=GAMES)
def game(request):
    return request.param


def random_move(game, table, seat):
    """A reply that fits the schema, with notes that name their writer."""
    rng = Random(f"{table.config.seed} {table.round} {seat}")
    view = table.decision_view(seat)
    schema = game.prompting.question(view).schema
    reply = example(schema, schema, rng) | {"notes": f"secret-of-{seat}"}
    return game.prompting.read_reply(view, json.dumps(reply))


def play_on(game, table):
    """Each move is a random reply or any bot's, by the seed, the round and the seat alone."""
    while not table.reason:
        if table.advance():
            continue
        seat = table.due()[-1]
        name = Random(f"{seat} {table.round}").choice([None, None, *game.bots])
        if name and table.round:
            Bots(game, table, [name] * game.seats).move(seat)
        else:
            table.submit(seat, random_move(game, table, seat), scripted=False)
    return table


def random_record(game, seed, rounds=None):
    table = play_on(game, game.table(game.configure(seed, rounds)))
    return Record(game, table.config, ["someone"] * game.seats, table.events)


def tables_along(record):
    """One table, after each event in turn."""
    table = record.game.table(record.config)
    for event in record.events:
        table.apply(event)
        yield table


@pytest.mark.parametrize("seed", SEEDS)
def test_random_play_ends_and_nothing_is_legal_afterwards(game, seed):
    table = game.table(game.configure(seed))
    while table.advance():
        pass
    seat = table.due()[0]
    move = random_move(game, table, seat)
    play_on(game, table)
    assert (table.reason, table.round + 1) == (Reason.COMPLETE, game.default_rounds)
    assert not table.due()
    assert table.advance() is None
    with pytest.raises(IllegalMove):
        table.submit(seat, move, scripted=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_saved_log_replays_to_the_same_state(game, seed):
    table = play_on(game, game.table(game.configure(seed)))
    document = replay_document(Record(game, table.config, ["someone"] * game.seats, table.events))
    restored = check_replay(json.loads(json.dumps(document))).table()
    assert restored.events == table.events
    assert restored.results_json() == table.results_json()
    assert all(restored.view(seat) == table.view(seat) for seat in range(game.seats))


def test_a_table_restored_from_any_prefix_plays_on_to_the_same_log(game):
    record = random_record(game, seed=5, rounds=6)
    for cut in range(len(record.events)):
        table = replace(record, events=record.events[:cut]).table()
        assert play_on(game, table).events == record.events


def test_a_branch_keeps_its_history_whoever_takes_over(game):
    for seed in range(5):
        config = game.configure(seed, rounds=6)
        names = [game.default_bot] * game.seats
        record = Record(game, config, names, play_bots(game, game.table(config), names).events)
        for index, steps in enumerate(record.rounds()):
            branch = play_on(game, record.before_round(index).table())
            assert branch.events[: steps.start + 1] == record.events[: steps.start + 1]


def test_a_view_and_its_question_hold_no_other_seats_notes_and_not_the_seed(game):
    record = random_record(game, seed=123456789, rounds=6)
    saw_own = set()
    for table in tables_along(record):
        shown = [(seat, repr(table.view(seat))) for seat in range(game.seats)]
        for seat in table.due():
            view = table.decision_view(seat)
            shown.append((seat, repr((view, game.prompting.question(view)))))
        for seat, text in shown:
            writers = {other for other in range(game.seats) if f"secret-of-{other}" in text}
            assert writers <= {seat}
            assert "123456789" not in text
            saw_own |= writers
    assert len(saw_own) == game.seats


def test_a_view_changes_exactly_when_its_seat_witnesses_a_move(game):
    record = random_record(game, seed=3)
    views, unseen = None, 0
    for table in tables_along(record):
        before, views = views, [table.view(seat) for seat in range(game.seats)]
        if before and not table.reason:
            witnesses = [table.witnessed(seat) for seat in range(game.seats)]
            assert [old != new for old, new in zip(before, views, strict=True)] == witnesses
            unseen += witnesses.count(False)
    assert unseen


def test_a_seats_question_only_grows_so_that_it_can_be_cached(game):
    asked = {}
    for table in tables_along(random_record(game, seed=4, rounds=6)):
        for seat in table.due():
            question = game.prompting.question(table.decision_view(seat))
            earlier = asked.get(seat, question)
            assert (question.rules, question.schema) == (earlier.rules, earlier.schema)
            assert question.history[: len(earlier.history)] == earlier.history
            assert len(question.history) == table.round
            assert not list(schema_faults(question.schema))
            asked[seat] = question
    assert len(asked) == game.seats


def test_the_analysis_works_after_every_event_and_never_looks_ahead(game):
    record = random_record(game, seed=2, rounds=6)
    analyst = game.analyst(game.table(record.config))
    groups = {table.code: table.groups for table in analyst.tally_tables}
    for step, event in enumerate(record.events):
        analyst.follow(event)
        assert 3 <= len(analyst.summary()) <= 5 or not analyst.table.reason
        assert json.loads(json.dumps(analyst.report(), allow_nan=False))
        assert all(list(row) == list(analyst.row_columns) for row in analyst.rows())
        assert all(finding.text and max(finding.steps) <= step for finding in analyst.findings())
        for tally in analyst.tallies():
            assert tally.group in groups[tally.table]
            assert all(cited <= step for steps in tally.steps.values() for cited in steps)
        for seat in range(game.seats):
            assert all(0 <= hits <= chances for hits, chances in analyst.rates(seat).values())
    assert list(analyst.rows())


def test_the_playthrough_is_unchanged(game):
    advice = "if this is meant, run python -m tests.engine.playthroughs"
    assert path_of(game).exists(), advice
    golden = path_of(game).read_text(encoding="utf-8")
    assert playthrough(game).splitlines() == golden.splitlines(), advice


def test_no_two_games_call_their_rows_the_same():
    names = ["seat", *(game.analyst.row_name for game in GAMES.values())]
    assert len(set(names)) == len(names)
