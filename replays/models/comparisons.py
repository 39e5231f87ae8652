from functools import cached_property

from django.db import models
from django.db.models import prefetch_related_objects
from django.urls import reverse

from engine.clock import DEFAULT_SECONDS
from engine.comparison.plan import Plan, Position
from engine.table import Config
from replays.entrants import Entrant
from replays.models.batches import Batch, Booking
from replays.models.episodes import Episode, Visibility
from replays.models.fields import slug_field
from replays.models.policies import PolicyVersion


class Comparison(Batch):
    slug = slug_field()
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.UNLISTED)
    seeds = models.PositiveIntegerField()
    next_slot = models.PositiveIntegerField(default=0, help_text="By seed, and then by table.")

    rounds = models.PositiveSmallIntegerField()
    dials = models.JSONField(default=dict, blank=True)
    clock_limit = models.FloatField(default=DEFAULT_SECONDS)
    budget_usd = models.DecimalField(max_digits=12, decimal_places=6)

    # For tries of a recorded position.
    parent = models.ForeignKey(Episode, models.SET_NULL, null=True, blank=True, related_name="+")
    parent_seed = models.BigIntegerField(default=0)
    from_round = models.PositiveSmallIntegerField(null=True, blank=True, help_text="From 0.")
    seat = models.PositiveSmallIntegerField(default=0)
    stand_ins = models.TextField(blank=True)

    def __str__(self) -> str:
        return " vs ".join(entrant.name for entrant in self.plan.candidates)

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.slug])

    @cached_property
    def plan(self) -> Plan[Entrant]:
        prefetch_related_objects([self], "contenders__version")
        contenders = self.contenders.all()
        return Plan(
            self.game,
            Config(self.parent_seed, self.rounds, self.dials),
            [it.entrant for it in contenders if not it.in_field],
            [it.entrant for it in contenders if it.in_field],
            None if self.from_round is None else Position(self.from_round, self.seat),
        )

    @property
    def episodes(self) -> int:
        return self.seeds * len(self.plan.tables)


class Contender(models.Model):
    """A candidate, or one of the field."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="contenders")
    in_field = models.BooleanField()
    name = models.TextField()
    bot = models.CharField(max_length=40, blank=True)
    version = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, self.bot, self.version)


class Trial(Booking):
    """One of the plan's tables on one seed. If it is played again, it takes the new episode."""

    batch = models.ForeignKey(Comparison, models.CASCADE, related_name="bookings", db_index=False)
    seed = models.PositiveIntegerField()
    table = models.PositiveSmallIntegerField()
    seats = models.JSONField(default=list, blank=True, help_text="Each `SeatOutcome`'s fields.")
    problem = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["batch", "fate"])]
        constraints = [
            models.UniqueConstraint(fields=["batch", "seed", "table"], name="one_trial_to_a_slot")
        ]

    def __str__(self) -> str:
        return f"seed {self.seed}, table {self.table}"
