from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.safestring import SafeString

from engine.game import Game
from replays.stage.panels import Tab, staging_of


class Seat(NamedTuple):
    number: int
    alias: str
    policy: str  # empty under a lens
    is_known: bool  # whether this viewpoint knows its score and notes


@dataclass(frozen=True)
class Still:
    """One step, drawn: all that the templates in `templates/stage/` need, as `still`."""

    game: Game
    rounds: int
    seats: Sequence[Seat]
    lens: Seat | None
    tabs: Sequence[Tab]
    step: int  # -1 while the log is empty
    last: int
    ended: bool
    position: float
    destinations: Mapping[str, int]
    heading: str
    sentence: str
    panels: Mapping[str, SafeString]
    lines: Sequence[SafeString]
    marks: Sequence[SafeString]

    @property
    def styles(self) -> tuple[str, ...]:
        return ("css/base.css", "css/player.css", *staging_of(self.game).styles)

    @property
    def lens_query(self) -> str:
        """What a link adds to `?step=N` to keep the lens."""
        return f"&as={self.lens.alias}" if self.lens else ""
