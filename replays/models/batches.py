"""What comparisons and league orders share: episodes that are queued a few at a time."""

from django.conf import settings
from django.db import models

from engine.game import Game
from engine.registry import GAMES
from replays.models.fields import game_field


class State(models.TextChoices):
    RUNNING = "running"
    PAUSED = "paused"  # by the daily cap; it goes on by itself
    STOPPING = "stopping"
    STOPPED = "stopped"
    DONE = "done"


ACTIVE = (State.RUNNING, State.PAUSED, State.STOPPING)


class Batch(models.Model):
    game = game_field()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=State, default=State.RUNNING, db_index=True)
    message = models.TextField(blank=True, help_text="Why it is paused or stopped.")
    held_until = models.DateTimeField(
        null=True, blank=True, help_text="Until then, a command plays it and no runner may."
    )
    spent_usd = models.FloatField(default=0)
    dearest_cut_usd = models.FloatField(default=0, help_text="Of those that the daily cap cut.")
    waits_for_usd = models.FloatField(default=0, help_text="What it needs, while it is paused.")

    class Meta:
        abstract = True

    @property
    def rules(self) -> Game:
        return GAMES[self.game]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


class Fate(models.TextChoices):
    PLAYING = "playing"
    INTERRUPTED = "interrupted"  # still playing, but its batch has been stopped
    COUNTED = "counted"
    DROPPED = "dropped"
    AGAIN = "again"  # cut short through no doing of its players


UNSETTLED = (Fate.PLAYING, Fate.INTERRUPTED)


class Booking(models.Model):
    """One episode of a batch. Its result is taken once, and outlives the episode."""

    episode = models.OneToOneField(
        "replays.Episode", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    fate = models.CharField(max_length=12, choices=Fate, default=Fate.PLAYING)

    class Meta:
        abstract = True
