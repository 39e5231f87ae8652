"""What the forms that start a match or a comparison share."""

from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings

from engine.clock import DEFAULT_SECONDS
from engine.game import Game
from replays.forms.fields import ranged
from replays.models.episodes import Visitor
from replays.selectors.people import person_of


class PlayForm(forms.Form):
    def __init__(self, data: Any, *, game: Game, visitor: Visitor, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)
        self.rules, self.owner = game, person_of(visitor)

    def add_setting(
        self,
        name: str,
        label: str,
        low: float,
        high: float,
        initial: Any,
        help_text: str = "",
        kind: type[forms.IntegerField] = forms.IntegerField,
    ) -> None:
        """A number that may be left empty. Its help is its range, by default."""
        help_text = help_text or f"{low:g} to {high:g}"
        self.fields[name] = ranged(
            kind, label, low, high, initial=initial, help_text=help_text, required=False
        )

    def add_length_and_dials(self) -> None:
        game, rounds = self.rules, self.rules.round_range
        label = f"{game.round_word.title()}s"
        self.add_setting("rounds", label, rounds[0], rounds[-1], game.default_rounds)
        for dial in game.dials:
            label = dial.name.title()
            self.add_setting(
                dial.name, label, dial.low, dial.high, dial.default, kind=forms.FloatField
            )

    def add_limits(self) -> None:
        budget, clock = settings.EPISODE_USD, int(DEFAULT_SECONDS)
        self.add_setting(
            "budget", "Budget", 0, 100_000, budget, "Dollars for one episode", forms.FloatField
        )
        self.add_setting("clock", "Clock", 1, 86_400, clock, "Seconds of thinking")

    def value(self, name: str) -> Any:
        """What was entered; if nothing, what the field first showed; with no such field, None."""
        given = self.cleaned_data.get(name)
        return self.fields[name].initial if given in (None, "") and name in self.fields else given

    def dials(self) -> dict[str, float | None]:
        return {dial.name: self.value(dial.name) for dial in self.rules.dials}

    def limits(self) -> dict[str, Any]:
        budget = self.value("budget")
        return {
            "clock_limit": self.value("clock") or DEFAULT_SECONDS,
            "budget_usd": None if budget is None else Decimal(str(budget)),
        }
