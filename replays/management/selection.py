"""The library's filters as a command's arguments."""

from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet
from django.forms import ChoiceField

from replays.forms.library import LibraryForm
from replays.models.episodes import Episode
from replays.services.people import site_owner


def add_selection_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("which episodes", "By default, all in the owner's library.")
    for name, field in LibraryForm.base_fields.items():
        flag = "search" if name == "q" else name.replace("_", "-")
        choices = field.widget.choices if isinstance(field, ChoiceField) else []
        group.add_argument(
            f"--{flag}",
            dest=name,
            choices=[value for value, _ in choices if value] or None,
            help=field.help_text,
        )


def selected_episodes(options: dict[str, Any]) -> QuerySet[Episode]:
    """Public episodes, and the owner's own, private ones included."""
    return LibraryForm(options).episodes(site_owner())
