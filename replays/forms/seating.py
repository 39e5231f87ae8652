from typing import Any

from django import forms

from engine.errors import BadInput
from engine.game import Game
from replays.entrants import Entrant
from replays.models.episodes import Visitor
from replays.selectors.people import person_of
from replays.selectors.policies import Choices, seat_choices
from replays.services.seating import entrant_named


class SeatSelect(forms.Select):
    """Also offers a name that came in a link, where a select would quietly show its first."""

    def optgroups(self, name: str, value: list[str], attrs: Any = None) -> list[Any]:
        groups = super().optgroups(name, value, attrs)
        if any(option["selected"] for _, options, _ in groups for option in options):
            return groups
        linked = [self.create_option(name, text, text, True, len(groups)) for text in value if text]
        return [*groups, (None, linked, len(groups))]


class SeatField(forms.Field):
    """Cleans to an `Entrant`, or to None if it is optional and left empty.

    Pass several fields one `seat_choices` as `choices`, to read the policies just once.
    """

    def __init__(
        self, game: Game, visitor: Visitor, *, choices: Choices | None = None, **kwargs: Any
    ) -> None:
        self.game, self.owner = game, person_of(visitor)
        blank = [] if kwargs.get("required", True) else [("", "—")]
        offered: list[Any] = [*blank, *(choices or seat_choices(game, visitor))]
        kwargs.setdefault("initial", None if blank else game.default_bot)
        super().__init__(widget=SeatSelect(choices=offered), **kwargs)

    def to_python(self, value: Any) -> Entrant | None:
        if not value:
            return None
        try:
            return entrant_named(self.game, value, owner=self.owner)
        except BadInput as error:
            raise forms.ValidationError(str(error).removeprefix("seats: ")) from None
