from replays.stage.garble.seat import GarbleSeatStage
from replays.stage.garble.spectator import GarbleStage
from replays.stage.panels import Staging

STYLES = ("css/garble-words.css", "css/garble.css")
# An opening, five says, and up to five confirms with their outcomes; most turns have fewer.
STAGING = Staging(
    GarbleStage, GarbleSeatStage, STYLES, steps_per_round=14, glance_styles=STYLES[:1]
)
