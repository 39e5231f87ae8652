from django import forms
from django.conf import settings
from django.http import QueryDict

from engine.comparison.plan import MAX_CANDIDATES
from engine.game import Game
from replays.entrants import Entrant
from replays.forms.fields import ranged
from replays.forms.playing import PlayForm
from replays.forms.seating import SeatField
from replays.models.episodes import Visitor
from replays.selectors.comparison_plans import Origin, Proposal, comparison_proposed
from replays.selectors.policies import seat_choices
from replays.services.comparisons import DEFAULT_SEEDS, MAX_EPISODES

USUAL_CANDIDATES = 4
LETTERS = "ABCDEFGH"


class CompareForm(PlayForm):
    """`link` is the query that prefills it: `candidates` and `field` may each come many times."""

    def __init__(
        self,
        data: QueryDict | None,
        *,
        game: Game,
        visitor: Visitor,
        origin: Origin | None,
        link: QueryDict,
    ) -> None:
        super().__init__(data, game=game, visitor=visitor, initial=link.dict())
        self.game, self.origin = game, origin
        choices = seat_choices(game, visitor)

        def seats(group: str, labels: list[str], first: list[str], required: int) -> list[str]:
            for index, label in enumerate(labels):
                self.fields[f"{group}{index}"] = SeatField(
                    game,
                    visitor,
                    choices=choices,
                    label=label,
                    required=index < required,
                    initial=first[index] if index < len(first) else None,
                )
            return [f"{group}{index}" for index in range(len(labels))]

        linked = link.getlist("candidates")
        typed = sum(f"candidate{index}" in (data or ()) for index in range(MAX_CANDIDATES))
        letters = LETTERS[: max(USUAL_CANDIDATES, len(linked), typed)]
        first = [*linked, *[game.house_bots[0], game.default_bot][len(linked) :]]
        self.candidates = seats("candidate", [f"Candidate {it}" for it in letters], first, 2)
        others = [f"Other seat {index}" for index in range(1, game.seats)]
        usual = [] if origin else [game.default_bot]
        self.others = seats("field", others, link.getlist("field") or usual, 0)
        self.fields["self_play"] = forms.BooleanField(
            label="Self-play: each candidate fills the table", required=False
        )
        self.settings = self._add_settings()

    def _add_settings(self) -> list[str]:
        origin, before = self.origin, set(self.fields)
        label = "Tries" if origin else "Seeds"
        self.add_setting("seeds", label, 1, MAX_EPISODES, DEFAULT_SEEDS, "You can add more later")
        if origin:
            names = zip(origin.episode.aliases, origin.episode.policy_names, strict=True)
            self.fields["seat"] = forms.ChoiceField(
                label="Seat to take",
                choices=[("", "Automatic"), *((it, f"{it} · {name}") for it, name in names)],
                required=False,
                help_text="A candidate’s own, if it had one",
            )
        else:
            self.add_length_and_dials()
        if self.owner and settings.ANTHROPIC_API_KEY:
            self.add_limits()
        return [name for name in self.fields if name not in before]

    def groups(self) -> dict[str, list[forms.BoundField]]:
        groups = {"candidates": self.candidates, "others": self.others, "settings": self.settings}
        return {group: [self[name] for name in names] for group, names in groups.items()}

    def proposal(self) -> Proposal:
        """For a valid form. Raises `BadInput`."""
        given, self_play = self.cleaned_data, self.cleaned_data["self_play"]

        def entrants(names: list[str]) -> list[Entrant]:
            return [given[name] for name in names if given[name]]

        return comparison_proposed(
            game=self.game,
            candidates=entrants(self.candidates),
            field=[] if self_play else entrants(self.others),
            self_play=self_play,
            rounds=self.value("rounds"),
            dials=self.dials(),
            origin=self.origin,
            seat="" if self_play else given.get("seat", ""),
            owner=self.owner,
        )


class MoreForm(forms.Form):
    """With 0, a comparison that was stopped is resumed."""

    more = ranged(forms.IntegerField, "More seeds", 0, MAX_EPISODES)
