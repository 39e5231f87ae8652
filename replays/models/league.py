from django.db import models
from django.db.models import Q

from engine.registry import GAMES
from replays.entrants import Entrant
from replays.models.batches import Batch, Booking
from replays.models.fields import game_field
from replays.models.policies import PolicyVersion


class LeagueEntry(models.Model):
    """A bot or a policy's version, with its record. The record is sums, and is never taken back."""

    game = game_field()
    bot = models.CharField(max_length=40, blank=True)
    version = models.OneToOneField(
        PolicyVersion, models.PROTECT, null=True, blank=True, related_name="league_entry"
    )
    withdrawn = models.BooleanField(default=False)

    episodes = models.PositiveIntegerField(default=0)
    uncounted = models.PositiveIntegerField(default=0, help_text="Failed, or cut short.")
    score_sum = models.FloatField(default=0)
    score_squares = models.FloatField(default=0)
    tallies = models.JSONField(default=dict, blank=True, help_text="By table, group and count.")
    partners = models.JSONField(default=dict, blank=True, help_text="By entry: [episodes, sum].")

    class Meta:
        verbose_name_plural = "league entries"
        constraints = [
            models.UniqueConstraint(
                fields=["game", "bot"], condition=Q(version=None), name="one_entry_to_a_bot"
            )
        ]

    def __str__(self) -> str:
        return self.entrant.name

    @property
    def entrant(self) -> Entrant:
        return Entrant.of_version(self.version) if self.version else Entrant.of_bot(self.bot)

    @property
    def summary(self) -> str:
        """What a bot does."""
        return GAMES[self.game].bots[self.bot].summary

    @property
    def is_in(self) -> bool:
        if self.version:
            return not self.withdrawn and not self.version.policy.archived
        return True


class LeagueOrder(Batch):
    """One with no owner has nobody to pay for it, so it seats only bots."""

    episodes = models.PositiveIntegerField()
    booked = models.PositiveIntegerField(default=0)
    pace = models.FloatField(help_text="For the episodes in which a model plays.")

    def __str__(self) -> str:
        return f"{self.episodes} of {self.game}"


class Fixture(Booking):
    batch = models.ForeignKey(LeagueOrder, models.CASCADE, related_name="bookings")
    entries = models.JSONField(help_text="The id of the entry in each seat.")
    roster = models.CharField(max_length=32, help_text="A digest of who could have been seated.")

    class Meta:
        indexes = [models.Index(fields=["batch", "fate"]), models.Index(fields=["roster", "id"])]

    def __str__(self) -> str:
        return str(self.entries)
