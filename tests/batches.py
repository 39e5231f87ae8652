"""Comparisons and league orders, moved on in this process as a runner would."""

from replays.models.episodes import Episode
from replays.services.schedule import background_advance
from tests.model_seats import play_out


def turn():
    """Queues what is due and plays it. Returns those episodes."""
    background_advance()
    if due := list(Episode.objects.unfinished()):
        play_out(*due)
    return due


def run_dry():
    while turn():
        pass
