"""The forms that start a match, afresh or from a recorded position."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.utils.html import format_html

from engine.clock import DEFAULT_SECONDS
from engine.game import MAX_SEED, Game
from engine.table import aliases_for
from replays.entrants import Entrant, entrant_again
from replays.forms.seating import SeatField
from replays.models.episodes import Episode, Seat, Visibility, Visitor
from replays.models.fields import game_choices
from replays.selectors.policies import seat_choices
from replays.selectors.spending import Estimate, cost_estimate
from replays.services.matches import MAX_PACE, READING_PACE, match_branch, match_start


def ranged(
    field: Callable[..., forms.IntegerField], label: str, low: float, high: float, **options: Any
) -> forms.IntegerField:
    """A number field whose every error says what it accepts."""
    number = "a whole number" if field is forms.IntegerField else "a number"
    accepts = f"{label} must be {number} from {low:,} to {high:,}."
    errors = dict.fromkeys(["required", "invalid", "min_value", "max_value"], accepts)
    return field(label=label, min_value=low, max_value=high, error_messages=errors, **options)


class MatchForm(forms.Form):
    """Who sits where, how fast they play, and who may watch."""

    first_round = 0

    def __init__(self, data: Any = None, *, game: Game, visitor: Visitor, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)
        self.rules = game
        self.owner = visitor if isinstance(visitor, User) else None
        self.seat_names = [f"seat{index}" for index in range(game.seats)]
        choices = seat_choices(game, visitor)
        for index, (name, bot) in enumerate(zip(self.seat_names, game.house_bots, strict=True)):
            label = f"Seat {index + 1}"
            self.fields[name] = SeatField(game, visitor, choices=choices, label=label, initial=bot)
        self.fields["pace"] = ranged(
            forms.FloatField, "Pace", 0, MAX_PACE, initial=READING_PACE, required=False
        )
        self.fields["pace"].help_text = "Seconds between steps"
        self.fields["visibility"] = forms.ChoiceField(
            label="Who may watch",
            choices=[it for it in Visibility.choices if self.owner or it[0] != Visibility.PRIVATE],
            initial=Visibility.PUBLIC,
            required=False,
        )
        if self.owner:
            self.fields["budget"] = ranged(
                forms.FloatField, "Budget", 0, 100_000, initial=settings.EPISODE_USD, required=False
            )
            self.fields["budget"].help_text = "Dollars, at most"
            self.fields["clock"] = ranged(
                forms.IntegerField, "Clock", 1, 86_400, initial=int(DEFAULT_SECONDS), required=False
            )
            self.fields["clock"].help_text = "Seconds of thinking"

    def seat_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.seat_names]

    def estimate(self) -> Estimate | None:
        """For a valid form."""
        limits = self.episode_fields()
        return cost_estimate(
            game=self.rules,
            rounds=self.rounds(),
            tables=[self.entrants()],
            first_round=self.first_round,
            budget_usd=limits["budget_usd"],
            clock_limit=limits["clock_limit"],
        )

    def entrants(self) -> list[Entrant]:
        return [self.cleaned_data[name] for name in self.seat_names]

    def value(self, name: str) -> Any:
        """What was entered, or for an empty field what it first showed."""
        given = self.cleaned_data.get(name)
        return self.fields[name].initial if given in (None, "") else given

    def episode_fields(self) -> dict[str, Any]:
        return {
            "owner": self.owner,
            "pace": self.value("pace"),
            "visibility": self.value("visibility"),
            "budget_usd": Decimal(str(self.value("budget"))) if self.owner else None,
            "clock_limit": self.value("clock") if self.owner else DEFAULT_SECONDS,
        }

    def rounds(self) -> int:
        raise NotImplementedError

    def start(self) -> Episode:
        """For a valid form. Raises `BadInput` if the match can't be played."""
        raise NotImplementedError


class StartForm(MatchForm):
    def __init__(self, data: Any = None, *, game: Game, visitor: Visitor, **options: Any) -> None:
        super().__init__(data, game=game, visitor=visitor, **options)
        self.fields["game"] = forms.ChoiceField(
            choices=game_choices,
            error_messages={"invalid_choice": "Game must be one of those shown."},
        )
        self.fields["rounds"] = ranged(
            forms.IntegerField,
            f"{game.round_word.title()}s",
            game.round_range[0],
            game.round_range[-1],
            initial=game.default_rounds,
            required=False,
        )
        self.fields["rounds"].help_text = f"{game.round_range[0]} to {game.round_range[-1]}"
        for dial in game.dials:
            self.fields[dial.name] = ranged(
                forms.FloatField,
                dial.name.title(),
                dial.low,
                dial.high,
                initial=dial.default,
                required=False,
                help_text=f"{dial.low:g} to {dial.high:g}",
            )
        self.fields["seed"] = ranged(
            forms.IntegerField, "Seed", -MAX_SEED, MAX_SEED, required=False
        )
        self.fields["seed"].help_text = "Empty for a random one"

    def setting_fields(self) -> list[forms.BoundField]:
        dials = [dial.name for dial in self.rules.dials]
        return [self[name] for name in ("rounds", *dials, "pace", "seed")]

    def rounds(self) -> int:
        return int(self.value("rounds"))

    def start(self) -> Episode:
        dials = {dial.name: self.value(dial.name) for dial in self.rules.dials}
        config = self.rules.configure(self.value("seed"), self.rounds(), **dials)
        return match_start(
            game=self.rules, config=config, entrants=self.entrants(), **self.episode_fields()
        )


class BranchForm(MatchForm):
    def __init__(
        self, data: Any = None, *, parent: Episode, opened: int, visitor: Visitor, **options: Any
    ) -> None:
        game = parent.rules
        super().__init__(data, game=game, visitor=visitor, **options)
        self.parent = parent
        self.fields["round"] = ranged(forms.IntegerField, game.round_word.title(), 1, opened)
        self.fields["round"].help_text = "Play again from its start"
        # A branch shows its parent's history, so it starts out no more open than that.
        is_private = parent.visibility == Visibility.PRIVATE
        self.fields["visibility"].initial = parent.visibility if is_private else Visibility.UNLISTED
        aliases = aliases_for(parent.seed, game.seats)
        for seat in parent.seats.all():
            self._offer_again(seat, aliases[seat.index])

    def _offer_again(self, seat: Seat, alias: str) -> None:
        field = self.fields[self.seat_names[seat.index]]
        field.label = alias
        if again := entrant_again(self.rules, seat, self.owner):
            field.initial = again.version.seat_name if again.version else again.bot
            help_text = "Was <bdi>{}</bdi>."
        else:
            field.initial = self.rules.default_bot
            help_text = "Was <bdi>{}</bdi>, whose prompt is unknown, so {} stands in."
        field.help_text = format_html(help_text, seat.name, field.initial)

    def setting_fields(self) -> list[forms.BoundField]:
        return [self["round"], self["pace"]]

    def clean_round(self) -> int:
        self.first_round = self.cleaned_data["round"] - 1
        return int(self.cleaned_data["round"])

    def rounds(self) -> int:
        return self.parent.rounds

    def start(self) -> Episode:
        return match_branch(
            parent=self.parent,
            round_index=self.first_round,
            entrants=self.entrants(),
            **self.episode_fields(),
        )
