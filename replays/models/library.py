"""Rows derived from the logs, for the library. `rebuild_index` makes all of them again."""

from django.db import models

from replays.models.episodes import Episode, Seat

WHOLE_TABLE = ""
MAX_POLICY_NAME = 200


class LibraryEntry(models.Model):
    """How one policy did in an episode. One more entry, `WHOLE_TABLE`, stands for all its seats.

    So a filter or a sort joins exactly one entry to each episode, with or without a policy.
    """

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="entries", db_index=False)
    policy = models.CharField(max_length=MAX_POLICY_NAME, blank=True)
    seats = models.PositiveSmallIntegerField()
    score = models.FloatField(null=True, help_text="A policy's mean; the whole table's highest.")
    findings = models.TextField(blank=True, help_text="Codes, with a space on both sides of each.")

    class Meta:
        verbose_name_plural = "library entries"
        indexes = [
            models.Index(
                fields=["policy", "episode", "score", "seats", "findings"], name="entry_by_policy"
            ),
            models.Index(fields=["policy", "score", "episode", "findings"], name="entry_by_score"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["episode", "policy"], name="one_entry_to_a_policy")
        ]

    def __str__(self) -> str:
        return f"{self.policy or 'all seats'} in {self.episode_id}"


class SeatCounts(models.Model):
    """A finished seat's findings and tallies, as `replays.counts` packs them."""

    seat = models.OneToOneField(Seat, models.CASCADE, primary_key=True, related_name="counts")
    packed = models.BinaryField()

    class Meta:
        verbose_name_plural = "seat counts"

    def __str__(self) -> str:
        return f"counts of seat {self.seat_id}"


class SearchText(models.Model):
    """Each distinct word of an episode. The database's own full-text index follows this table."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()

    def __str__(self) -> str:
        return f"words of {self.episode_id}"
