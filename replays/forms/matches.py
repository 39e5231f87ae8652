"""The forms that start a match, afresh or from a recorded position."""

from typing import Any

from django import forms
from django.utils.html import format_html

from engine.game import MAX_SEED, Game
from replays.entrants import Entrant, entrant_again
from replays.forms.fields import ranged
from replays.forms.playing import PlayForm
from replays.forms.seating import SeatField
from replays.models.episodes import Episode, Seat, Visibility, Visitor
from replays.models.fields import game_choices
from replays.selectors.policies import seat_choices
from replays.selectors.spending import Estimate, cost_estimate
from replays.services.matches import MAX_PACE, READING_PACE, match_branch, match_start


class MatchForm(PlayForm):
    """Who sits where, how fast they play, and who may watch."""

    first_round = 0

    def __init__(self, data: Any = None, *, game: Game, visitor: Visitor, **options: Any) -> None:
        super().__init__(data, game=game, visitor=visitor, **options)
        self.seat_names = [f"seat{index}" for index in range(game.seats)]
        choices = seat_choices(game, visitor)
        for index, (name, bot) in enumerate(zip(self.seat_names, game.house_bots, strict=True)):
            label = f"Seat {index + 1}"
            self.fields[name] = SeatField(game, visitor, choices=choices, label=label, initial=bot)
        self.add_setting(
            "pace", "Pace", 0, MAX_PACE, READING_PACE, "Seconds between steps", forms.FloatField
        )
        self.fields["visibility"] = forms.ChoiceField(
            label="Who may watch",
            choices=[it for it in Visibility.choices if self.owner or it[0] != Visibility.PRIVATE],
            initial=Visibility.PUBLIC,
            required=False,
        )
        if self.owner:
            self.add_limits()

    def seat_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.seat_names]

    def estimate(self) -> Estimate | None:
        """For a valid form."""
        return cost_estimate(
            game=self.rules,
            rounds=self.rounds(),
            tables=[self.entrants()],
            first_round=self.first_round,
            **self.limits(),
        )

    def entrants(self) -> list[Entrant]:
        return [self.cleaned_data[name] for name in self.seat_names]

    def episode_fields(self) -> dict[str, Any]:
        return {
            "owner": self.owner,
            "pace": self.value("pace"),
            "visibility": self.value("visibility"),
            **self.limits(),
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
        self.add_length_and_dials()
        self.add_setting("seed", "Seed", -MAX_SEED, MAX_SEED, None, "Empty for a random one")

    def setting_fields(self) -> list[forms.BoundField]:
        dials = [dial.name for dial in self.rules.dials]
        return [self[name] for name in ("rounds", *dials, "pace", "seed")]

    def rounds(self) -> int:
        return int(self.value("rounds"))

    def start(self) -> Episode:
        config = self.rules.configure(self.value("seed"), self.rounds(), **self.dials())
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
        for seat, alias in zip(parent.seats.all(), parent.aliases, strict=True):
            self._offer_again(seat, alias)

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
