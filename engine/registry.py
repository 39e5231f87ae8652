from engine.babel.game import BABEL
from engine.game import Game
from engine.garble.game import GARBLE

GAMES: dict[str, Game] = {game.name: game for game in (BABEL, GARBLE)}
