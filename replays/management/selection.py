"""The library's filters as a command's arguments."""

from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet
from django.forms import ChoiceField

from replays.forms.library import LibraryForm
from replays.models.episodes import Episode
from replays.services.people import site_owner

HELP = {
    "q": "words in titles, policy names, notes and texts",
    "game": "only this game",
    "policy": "a policy's exact name; the finding and the score are then its own",
    "finding": "a finding that some seat has",
    "outcome": "how it ended",
    "source": "where it came from",
    "seed": "only this seed",
    "since": "the first day, as YYYY-MM-DD in UTC",
    "until": "the last day",
    "min_score": "the least score: the policy's, or without one, the highest at the table",
    "max_score": "the greatest score",
    "sort": "default: newest",
}


def add_selection_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("which episodes", "By default, all in the owner's library.")
    for name, field in LibraryForm.base_fields.items():
        flag = "search" if name == "q" else name.replace("_", "-")
        choices = field.widget.choices if isinstance(field, ChoiceField) else []
        group.add_argument(
            f"--{flag}",
            dest=name,
            choices=[value for value, _ in choices if value] or None,
            help=HELP[name],
        )


def selected_episodes(options: dict[str, Any]) -> QuerySet[Episode]:
    """Public episodes, and the owner's own, private ones included."""
    return LibraryForm(options).episodes(site_owner())
