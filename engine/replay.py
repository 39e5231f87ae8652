"""Writes replay documents, and checks them by playing their moves again from the seed."""

import json
import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, FailFast, ValidationError
from pydantic_core import ErrorDetails

from engine.errors import BadInput, BadReplay
from engine.events import Ending, Event, Json, MoveEvent
from engine.game import Game
from engine.record import Record, latest_player
from engine.registry import GAMES
from engine.table import AnyTable, Config
from engine.text import clip, listed

UNKNOWN_FALLBACK = "the file marks the move as scripted"


class Envelope(BaseModel):
    names: Annotated[list[str], FailFast()]
    policyNames: Annotated[list[str], FailFast()]
    config: Json
    events: Annotated[list[Json], FailFast()]
    results: Json


def replay_document(record: Record) -> Json:
    """The replay file of an episode that has ended."""
    table = record.table()
    names = list(record.policy_names)
    return {
        "protocol": record.game.protocol,
        "names": list(table.aliases),
        "policyNames": names,
        "config": table.config_json(),
        "events": [event.to_json() for event in record.events],
        "results": {"names": names, **table.results_json()},
    }


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def check_replay(document: Any) -> Record:
    """Re-derive a parsed replay file, or raise `BadReplay` with the first disagreement."""
    game = _game_of(document)
    try:
        envelope = Envelope.model_validate(document)
    except ValidationError as error:
        raise BadReplay(_problem(error.errors()[0])) from None
    if len(envelope.policyNames) != game.seats:
        raise BadReplay(f"policyNames must name {game.seats} seats")
    table = game.table(_config_of(game, envelope.config))
    _require_same("names", list(table.aliases), envelope.names)
    _require_same("config", table.config_json(), envelope.config)
    _play_again(game, table, envelope.events)
    results = {"names": envelope.policyNames, **table.results_json()}
    _require_same("results", results, envelope.results)
    fallbacks = {
        step: UNKNOWN_FALLBACK
        for step, event in enumerate(table.events)
        if isinstance(event, MoveEvent)
        and event.scripted
        and latest_player(envelope.policyNames[event.seat]) not in game.bots
    }
    return Record(game, table.config, envelope.policyNames, table.events, fallbacks)


def _game_of(document: Any) -> Game:
    if not isinstance(document, dict) or not isinstance(document.get("protocol"), str):
        raise BadReplay("this is JSON, but not a replay: it names no protocol")
    protocol = document["protocol"]
    for game in GAMES.values():
        if protocol == game.protocol:
            return game
        if protocol.startswith(f"{game.name}."):
            raise BadReplay(
                f"unknown protocol {_shown(protocol)}: {game.title} replays are {game.protocol}"
            )
    titles = listed((game.title for game in GAMES.values()), "or")
    raise BadReplay(f"this is a replay of another game (protocol {_shown(protocol)}), not {titles}")


def _config_of(game: Game, raw: Json) -> Config:
    def number(key: str) -> float:
        value = raw.get(key)
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e99:
            raise BadInput(f"{key} must be a number")
        return value

    try:
        dials = {dial.name: number(dial.key) for dial in game.dials}
        return game.configure(int(number("seed")), int(number(f"{game.round_word}s")), **dials)
    except BadInput as error:
        raise BadReplay(f"config: {error}") from None


def _play_again(game: Game, table: AnyTable, raw_events: Sequence[Json]) -> None:
    events: list[Event] = []
    try:
        for step, raw in enumerate(raw_events):  # noqa: B007 (the handlers name the step)
            events.append(game.read_event(raw))
            if isinstance(events[-1], Ending):
                break
        for step, raw in enumerate(raw_events):
            _check_event(table, events, step, raw)
    except ValidationError as error:
        raise BadReplay(f"event {step}: {_problem(error.errors()[0])}") from None
    except BadInput as error:
        raise BadReplay(f"event {step}: {error}") from None
    if not table.reason:
        raise BadReplay(f"the episode has no ending: its events stop after {len(events)}")


def _check_event(table: AnyTable, events: Sequence[Event], step: int, raw: Json) -> None:
    if table.reason:
        raise BadInput("the file goes on after the episode's end")
    recorded = events[step]
    table.out_of_time = isinstance(recorded, Ending)
    table.submit_recorded(events, step)
    derived = table.advance()
    if derived is None:
        alias = table.aliases[table.due()[0]]
        raise BadInput(f"the file has this {recorded.kind} where the rules wait for {alias}'s move")
    if derived.kind != recorded.kind:
        raise BadInput(f"the file has kind {recorded.kind} where the rules give {derived.kind}")
    if difference := _first_difference(derived.to_json(keep_absent=True), raw):
        path, words = difference
        raise BadInput(
            table.disagreement(derived, recorded, path[0])
            or f"the file says this {recorded.kind}'s {'.'.join(path)} {words}"
        )


def _require_same(name: str, derived: Any, recorded: Any) -> None:
    if difference := _first_difference(derived, recorded):
        path, words = difference
        raise BadReplay(f"the file says {'.'.join([name, *path])} {words}")


def _first_difference(derived: Any, recorded: Any) -> tuple[list[str], str] | None:
    """Where `recorded` departs from `derived`, and how. Keys that we don't know are no matter."""
    parts: list[tuple[Any, Any, Any]]
    if isinstance(derived, dict) and isinstance(recorded, dict):
        parts = [(key, value, recorded.get(key)) for key, value in derived.items()]
    elif isinstance(derived, list) and isinstance(recorded, list) and len(derived) == len(recorded):
        parts = list(zip(range(len(derived)), derived, recorded, strict=True))
    elif _same_value(derived, recorded):
        return None
    else:
        return [], f"is {_shown(recorded)}, but the rules give {_shown(derived)}"
    for key, ours, theirs in parts:
        # A shortcut for nearly all values. Python holds 1 equal to True, and `repr` doesn't.
        if ours is theirs or (ours == theirs and (type(ours) is str or repr(ours) == repr(theirs))):
            continue
        if difference := _first_difference(ours, theirs):
            return [str(key), *difference[0]], difference[1]
    return None


def _same_value(derived: Any, recorded: Any) -> bool:
    if isinstance(derived, float) and isinstance(recorded, float):
        return math.isclose(derived, recorded, rel_tol=1e-9)  # editors drop the last digits
    if derived is None:
        return recorded in (None, "")
    return bool(derived == recorded) and isinstance(derived, bool) == isinstance(recorded, bool)


def _shown(value: Any) -> str:
    return "absent" if value is None else clip(json.dumps(value, ensure_ascii=False), 60)


def _problem(error: ErrorDetails) -> str:
    place = ".".join(map(str, error["loc"]))
    return f"{place} is missing" if error["type"] == "missing" else f"{place}: {error['msg']}"
