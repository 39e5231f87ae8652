from engine.babel.rules import STEPS_PER_ROUND
from replays.stage.babel.seat import BabelSeatStage
from replays.stage.babel.spectator import BabelStage
from replays.stage.panels import Staging

STYLES = ("css/babel.css", "css/babel-tabs.css")
STAGING = Staging(BabelStage, BabelSeatStage, STYLES, STEPS_PER_ROUND)
