"""What a game provides to be watched. It is all found by the game's name.

`replays.stage.<name>` exports `STAGING`, and `templates/<name>/` holds its panels' templates and:

    stage.html   the stage's fixed markup, with `{% slot "name" %}` where each panel goes
    track.html   the fixed backdrop of the scrubber, such as its lanes' labels; it may hold slots
    rules.html   the rules, in five sentences and a picture
    preview.svg  the picture in a link's preview (see `card.py`)

The first three get `still` (see `still.py`). The rest is the same for every game: the sentence,
seat cards, notes, fallback marks, the transcript, findings, results, tabs and the controls.

In any panel, `<a href="?step=7">` seeks, and pointing at an element with `data-k="7"` lights up
every element with the same number.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from django.utils.html import escape
from django.utils.safestring import SafeString

from engine.analysis import Analyst
from engine.events import Event
from engine.game import Game
from engine.table import View

A = TypeVar("A", bound=Analyst[Any])
V = TypeVar("V", bound=View)


class Panel(NamedTuple):
    """A template and its `it`. It is drawn and sent only when the value differs from the last."""

    template: str
    value: Hashable


class Tab(NamedTuple):
    """A tab beside the stage. Its body is every panel named `<name>/<key>`, in order of name."""

    name: str
    label: str


@dataclass(frozen=True, slots=True)
class Beat:
    """What one step adds to the story."""

    sentence: str  # plain text, above the stage
    line: SafeString | None = None  # for the transcript, if not the sentence; it holds no link
    mark: SafeString | None = None  # for the scrubber, in a box as wide as this round's column
    is_key: bool = False  # whether `n` and `p` stop here


@dataclass(frozen=True, slots=True)
class Standing:
    """The top of a seat's card, and its notes."""

    score: str  # short, such as "83%"
    detail: str  # such as "5 of 6"
    notes: str
    extra: Panel | None = None  # drawn above the notes


class Stage(ABC):
    """One viewpoint on an episode. It follows the log, and so never knows more than the playhead.

    `follow` and `standing` run for every step, and the rest only for steps that are drawn.
    """

    tabs: ClassVar[Sequence[Tab]] = ()  # between Transcript and Findings

    @abstractmethod
    def panels(self) -> dict[str, Panel]:
        """The game's own panels now. A name that is left out is emptied."""

    @abstractmethod
    def standing(self, seat: int) -> Standing | None:
        """None where this viewpoint may not know."""

    def round_panels(self) -> dict[str, Panel]:
        """Costly panels, such as tabs'. Asked for when a round is known to be over."""
        return {}

    def marked(self, text: str, seat: int) -> str:
        """A piece of a seat's notes, or a finding about it, as HTML."""
        return escape(text)


class SpectatorStage(Stage, Generic[A]):
    def __init__(self, analyst: A) -> None:
        self.analyst = analyst

    @abstractmethod
    def follow(self, event: Event) -> Beat:
        """Called after the analyst, for every event but the ending."""

    @abstractmethod
    def glance(self) -> Panel:
        """A picture of this step for a card, about 300 by 110 px."""


class SeatStage(Stage, Generic[V]):
    """Has no table to read, and so can show nothing but what its seat's views hold."""

    def __init__(self, aliases: Sequence[str], seat: int) -> None:
        self.aliases = aliases
        self.seat = seat

    @abstractmethod
    def follow(self, view: V, kind: str) -> Beat:
        """Called for every event that the seat witnessed but the ending, with the event's kind."""


@dataclass(frozen=True)
class Staging:
    spectator: Callable[[Any], SpectatorStage[Any]]
    seat: Callable[[Sequence[str], int], SeatStage[Any]]
    styles: Sequence[str]  # static paths, inlined in the page
    steps_per_round: int  # as a rule; it places the playhead within a round's column
    glance_styles: Sequence[str] = ()  # what its glance needs besides `base.css`


def staging_of(game: Game) -> Staging:
    staging: Staging = import_module(f"replays.stage.{game.name}").STAGING
    return staging
