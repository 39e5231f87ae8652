from engine.registry import GAMES
from tests.engine.playthroughs import path_of, playthrough

for game in GAMES.values():
    path_of(game).write_text(playthrough(game), encoding="utf-8")
    print(path_of(game))
