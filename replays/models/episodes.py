from collections.abc import Hashable
from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import Q

from engine.clock import DEFAULT_SECONDS
from engine.game import Game
from engine.registry import GAMES
from engine.table import Config, aliases_for
from engine.text import listed
from replays.models.fields import game_field, slug_field
from replays.models.policies import PolicyVersion

Visitor = User | AnonymousUser


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Visibility(models.TextChoices):
    PUBLIC = "public", "Public: listed on the site"
    UNLISTED = "unlisted", "Unlisted: anyone with the link"
    PRIVATE = "private", "Private: only you"


class Source(models.TextChoices):
    PLAYED = "played"
    HOUSE = "house"
    IMPORTED = "imported"
    BRANCH = "branch"
    LEAGUE = "league"
    COMPARISON = "comparison"


class EpisodeQuerySet(models.QuerySet["Episode"]):
    def visible_to(self, visitor: Visitor, *, with_link: bool = True) -> Self:
        """Who may see what, for every route. Lists pass `with_link=False`."""
        allowed = Q(visibility=Visibility.PUBLIC)
        if with_link:
            allowed |= Q(visibility=Visibility.UNLISTED)
        return self.filter(allowed | Q(owner=visitor) if visitor.is_authenticated else allowed)

    def unfinished(self) -> Self:
        return self.filter(status__in=UNFINISHED)


class Episode(models.Model):
    """An episode's set-up, and what the replay format has no place for. Its log is the record."""

    slug = slug_field()
    game = game_field()
    seed = models.BigIntegerField()
    rounds = models.PositiveSmallIntegerField()
    dials = models.JSONField(default=dict, blank=True)
    salt = models.IntegerField(default=0, help_text="Varies bots' luck between tries.")

    title = models.CharField(max_length=120, blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.UNLISTED)
    source = models.CharField(max_length=12, choices=Source, default=Source.PLAYED)
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="branches"
    )
    branch_round = models.PositiveSmallIntegerField(null=True, blank=True, help_text="From 0.")
    created_at = models.DateTimeField(auto_now_add=True)

    pace = models.FloatField(default=0, help_text="The least seconds between steps.")
    clock_limit = models.FloatField(default=DEFAULT_SECONDS)
    clock_used = models.FloatField(default=0)
    budget_usd = models.DecimalField(max_digits=12, decimal_places=6, default=0)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    steps = models.PositiveIntegerField(default=0)
    cause = models.CharField(max_length=12, blank=True, help_text="Why it was cut short.")
    cause_text = models.TextField(blank=True)
    stop_requested = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0, help_text="Starts since its last step.")
    held_until = models.DateTimeField(
        null=True, blank=True, help_text="Until then, a command plays it and no runner may."
    )
    ended_at = models.DateTimeField(null=True, blank=True)

    objects = EpisodeQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["status"])]
        constraints = [
            models.UniqueConstraint(
                fields=["game"],
                condition=Q(source=Source.HOUSE, status__in=UNFINISHED),
                name="one_house_match_to_a_game",
            )
        ]

    def __str__(self) -> str:
        return str(self.slug)

    def get_absolute_url(self) -> str:
        return f"/e/{self.slug}/"  # as `reverse` gives, without its cost in long lists

    @property
    def rules(self) -> Game:
        return GAMES[self.game]

    @property
    def config(self) -> Config:
        return Config(self.seed, self.rounds, self.dials)

    @property
    def aliases(self) -> tuple[str, ...]:
        return aliases_for(self.seed, self.rules.seats)

    @property
    def is_live(self) -> bool:
        return self.status in UNFINISHED

    @property
    def edition(self) -> Hashable:
        """Changes whenever something that its pages show does. Put it in cache keys."""
        return self.slug, self.steps, self.status, self.title, self.visibility

    @property
    def policy_names(self) -> list[str]:
        return [seat.name for seat in self.seats.all()]

    @property
    def heading(self) -> str:
        """The title, or else the policies that play. Prefetch `seats` for a list of these."""
        return self.title or f"{self.rules.title}: {listed(dict.fromkeys(self.policy_names))}"

    @property
    def notice(self) -> str:
        """What viewers are told of an episode that did not end by the rules."""
        if not self.cause_text:
            return ""
        lead = "This match failed" if self.status == Status.FAILED else "Cut short"
        return f"{lead}: {self.cause_text.rstrip('.')}."


class Seat(models.Model):
    """Who plays: a bot, a policy's version, or in an import just a name."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="seats", db_index=False)
    index = models.PositiveSmallIntegerField()
    name = models.TextField()
    bot = models.CharField(max_length=40, blank=True)
    version = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, blank=True)
    score = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["index"]
        constraints = [
            models.UniqueConstraint(fields=["episode", "index"], name="one_seat_to_an_index")
        ]

    def __str__(self) -> str:
        return self.name


class LogEntry(models.Model):
    """A run of an episode's events. The unique key lets only one copy of a match write."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="log", db_index=False)
    first_step = models.PositiveIntegerField()
    # JSON kept as text: notes can hold NUL, and the order of keys should survive.
    events = models.TextField()
    fallbacks = models.JSONField(default=dict, blank=True, help_text="By step: why a bot moved.")

    class Meta:
        verbose_name_plural = "log entries"
        constraints = [
            models.UniqueConstraint(fields=["episode", "first_step"], name="one_entry_to_a_step")
        ]

    def __str__(self) -> str:
        return f"{self.episode_id} from step {self.first_step}"


class ImportedFile(models.Model):
    """What an imported replay held besides its events, so that export gives all of it back."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="file")
    # The same for every form of one episode that one person imports.
    fingerprint = models.CharField(max_length=64, unique=True)
    document = models.TextField(help_text="The file as JSON, with null for its events.")

    def __str__(self) -> str:
        return self.fingerprint
