from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from engine.errors import BadInput
from engine.game import MAX_SEED
from engine.registry import GAMES
from engine.text import well_formed
from replays.models.episodes import Episode, Source, Visitor
from replays.models.fields import game_choices
from replays.models.library import MAX_POLICY_NAME
from replays.selectors.library import OUTCOMES, Selection, library_episodes
from replays.selectors.pooled import PLACES

FINDINGS = {kind.code: kind.label for game in GAMES.values() for kind in game.analyst.finding_kinds}
SORTS = [
    ("newest", "Newest first"),
    ("oldest", "Oldest first"),
    ("highest", "Highest score"),
    ("lowest", "Lowest score"),
]


def _encodable(text: str) -> None:
    """A command's argument can hold bytes that are no text, which no database takes."""
    if well_formed(text) != text:
        raise forms.ValidationError("Enter UTF-8 text.")


def _one_of(choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", "Any"), *choices], required=False)


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": "Enter a date such as 2026-01-31."},
        widget=forms.DateInput({"type": "date"}),
    )


class LibraryForm(forms.Form):
    """A selection of episodes, from a URL's query or a command's arguments."""

    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        validators=[_encodable],
        widget=forms.SearchInput({"placeholder": "Titles, policies, notes, messages"}),
    )
    game = _one_of(game_choices())
    policy = forms.CharField(
        required=False,
        max_length=MAX_POLICY_NAME,
        validators=[_encodable],
        widget=forms.TextInput({"list": "policy-names", "placeholder": "Any"}),
    )
    finding = _one_of(FINDINGS.items())
    outcome = _one_of([(key, key.replace("-", " ").capitalize()) for key in OUTCOMES])
    source = _one_of(Source.choices)
    seed = forms.IntegerField(required=False, min_value=-MAX_SEED, max_value=MAX_SEED)
    since = _day("From day")
    until = _day("To day")
    min_score = forms.FloatField(label="Score from", required=False)
    max_score = forms.FloatField(label="Score to", required=False)
    sort = forms.ChoiceField(choices=SORTS, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    @property
    def tucked_away(self) -> list[forms.BoundField]:
        """The filters that a page folds away."""
        return [field for field in self if field.name not in ("q", "game", "sort")]

    def given(self) -> QueryDict:
        """The query with no blank or default left in it, for links."""
        given = QueryDict(mutable=True)
        for field in self:
            if field.data and (field.name, field.data) != ("sort", "newest"):
                given[field.name] = field.data
        return given

    def selection(self) -> Selection:
        """Raises `BadInput` that names the first field at fault."""
        for name, errors in self.errors.items():
            raise BadInput(f"{name}: {errors[0]}")
        return Selection(**self.cleaned_data)

    def episodes(self, visitor: Visitor) -> QuerySet[Episode]:
        return library_episodes(visitor=visitor, selection=self.selection())


class CellForm(forms.Form):
    """One policy's cell in a pooled table."""

    cell = forms.TypedChoiceField(choices=[(key, key) for key in PLACES], coerce=PLACES.get)
    name = forms.CharField(strip=False)
    claimed = forms.BooleanField(required=False)
