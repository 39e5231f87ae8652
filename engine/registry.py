from engine.babel.game import BABEL
from engine.game import Game

GAMES: dict[str, Game] = {game.name: game for game in (BABEL,)}
