"""Lays out the active exchange for `babel/preview.svg`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from replays.stage.babel.exchange import Card, Party, Token
from replays.stage.babel.pictures import Picture

MESSAGE_WIDTH = 336
WIDEST_TILE = 84
GLOSSED_TOKENS = 4  # narrower tiles have no room for a word


class Preview(NamedTuple):
    speaker: Party
    target: Picture | None
    listener: Party
    lineup: tuple[Card, ...]
    tiles: list[tuple[float, Token]]  # each with its centre, from the middle of the message
    tile_scale: float
    is_glossed: bool


def picture(panels: Mapping[str, Any]) -> Preview | None:
    row = int("active1" in panels)
    if f"message{row}" not in panels:
        return None
    speaker, listener, message = panels[f"message{row}"]
    target, lineup = panels[f"speaker{row}"][1].picture, panels[f"lineup{row}"][1]
    pitch = min(MESSAGE_WIDTH / max(len(message), 1), WIDEST_TILE)
    tiles = [((place - (len(message) - 1) / 2) * pitch, it) for place, it in enumerate(message)]
    is_glossed = len(message) <= GLOSSED_TOKENS
    return Preview(speaker, target, listener, lineup, tiles, pitch / WIDEST_TILE, is_glossed)
