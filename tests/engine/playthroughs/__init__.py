"""A short match of each game, with what every event told each seat.

After a deliberate change, run `python -m tests.engine.playthroughs` and review the diff.
"""

from dataclasses import fields, is_dataclass
from pathlib import Path

from engine.match import play_bots
from engine.replay import compact_json


def path_of(game):
    return Path(__file__).with_name(f"{game.name}.txt")


def playthrough(game):
    config = game.configure(seed=1, rounds=6)
    table = game.table(config)
    views = [{} for _ in range(game.seats)]
    lines = [f"{game.title}, seed {config.seed}: {', '.join(game.house_bots)}"]
    for step, event in enumerate(play_bots(game, game.table(config), game.house_bots).events):
        table.apply(event)
        lines += ["", f"{step} {compact_json(event.to_json())}"]
        for seat, alias in enumerate(table.aliases):
            view = table.view(seat)
            now = {field.name: getattr(view, field.name) for field in fields(view)}
            if changes := list(changes_between(views[seat], now)):
                lines.append(f"    {alias}: {'; '.join(changes)}")
            views[seat] = now
    return "\n".join([*lines, "", compact_json(table.results_json()), ""])


def changes_between(before, now):
    for name, value in now.items():
        old = before.get(name)
        if name in before and old == value:
            continue
        if type(old) is tuple and value[: len(old)] == old:
            yield f"{name} += {shown(value[len(old) :])}"
        else:
            yield f"{name} = {shown(value)}"


def shown(value):
    if is_dataclass(value):
        value, name = [getattr(value, field.name) for field in fields(value)], type(value).__name__
    elif isinstance(value, tuple):
        name = "" if type(value) is tuple else type(value).__name__
    else:
        return compact_json(value)
    return f"{name}({' '.join(map(shown, value))})"
