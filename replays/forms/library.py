from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet

from engine.errors import BadInput
from engine.game import MAX_SEED
from engine.registry import GAMES
from replays.models.episodes import Episode, Source, Visitor
from replays.models.fields import game_choices
from replays.models.library import MAX_POLICY_NAME
from replays.selectors.library import OUTCOMES, Selection, library_episodes

FINDINGS = {kind.code: kind.label for game in GAMES.values() for kind in game.analyst.finding_kinds}
SORTS = [
    ("newest", "Newest first"),
    ("oldest", "Oldest first"),
    ("highest", "Highest score"),
    ("lowest", "Lowest score"),
]


def _one_of(choices: Any, help_text: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", "Any"), *choices], required=False, help_text=help_text)


def _day(label: str, help_text: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        help_text=help_text,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": f"Enter a date such as {date(2026, 1, 31)}."},
        widget=forms.DateInput({"type": "date"}),
    )


class LibraryForm(forms.Form):
    """A selection of episodes, from a URL's query or a command's arguments."""

    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        help_text="words in titles, policy names, notes and texts",
        widget=forms.SearchInput({"placeholder": "Titles, policies, notes, texts, glyphs"}),
    )
    game = _one_of(game_choices(), "only this game")
    policy = forms.CharField(
        required=False,
        max_length=MAX_POLICY_NAME,
        help_text="a policy's exact name; the finding and the score are then its own",
        widget=forms.TextInput({"list": "policy-names", "placeholder": "Any"}),
    )
    finding = _one_of(FINDINGS.items(), "a finding that some seat has")
    outcome = _one_of(
        [(key, key.replace("-", " ").capitalize()) for key in OUTCOMES], "how it ended"
    )
    source = _one_of(Source.choices, "where it came from")
    seed = forms.IntegerField(
        required=False, min_value=-MAX_SEED, max_value=MAX_SEED, help_text="only this seed"
    )
    since = _day("From day", "the first day, as YYYY-MM-DD in UTC")
    until = _day("To day", "the last day")
    min_score = forms.FloatField(
        label="Score from",
        required=False,
        help_text="the least score: the policy's, or without one, the highest at the table",
    )
    max_score = forms.FloatField(label="Score to", required=False, help_text="the greatest score")
    sort = forms.ChoiceField(choices=SORTS, required=False, help_text="default: newest")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)

    def selection(self) -> Selection:
        """Raises `BadInput` that names the first field at fault."""
        for name, errors in self.errors.items():
            raise BadInput(f"{name}: {errors[0]}")
        return Selection(**self.cleaned_data)

    def episodes(self, visitor: Visitor) -> QuerySet[Episode]:
        return library_episodes(visitor=visitor, selection=self.selection())
