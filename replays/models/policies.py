from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from engine.game import Game
from engine.registry import GAMES
from replays.models.fields import game_field, slug_field

if TYPE_CHECKING:
    from replays.models.episodes import Visitor

MAX_NAME = 60
DEFAULT_EFFORT = "low"


class Policy(models.Model):
    """A prompt that plays one game, through its versions. The starters have no owner."""

    slug = slug_field()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    game = game_field()
    name = models.CharField(max_length=MAX_NAME)
    # Not always the newest: trying another model with NAME@MODEL must not change what NAME plays.
    current_number = models.PositiveIntegerField(default=1, help_text="What its bare name plays.")
    source_path = models.TextField(blank=True, help_text="The prompt file that it came from.")
    published = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "policies"
        constraints = [
            models.UniqueConstraint(fields=["owner", "game", "name"], name="one_policy_to_a_name"),
            models.UniqueConstraint(
                fields=["game", "name"], condition=Q(owner=None), name="one_starter_to_a_name"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("policy", args=[self.slug])

    @property
    def rules(self) -> Game:
        return GAMES[self.game]

    @property
    def is_starter(self) -> bool:
        return self.owner_id is None

    @property
    def current(self) -> "PolicyVersion":
        return self.versions.get(number=self.current_number)

    def owned_by(self, visitor: "Visitor") -> bool:
        return visitor.is_authenticated and self.owner_id == visitor.pk

    def readable_by(self, visitor: "Visitor") -> bool:
        """Whether the visitor may see the prompts of its versions."""
        return self.published or self.owned_by(visitor)


class PolicyVersion(models.Model):
    """Never changed once made, since episodes point at the version that played."""

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    prompt = models.TextField()
    model = models.CharField(max_length=100)
    effort = models.CharField(max_length=10, default=DEFAULT_EFFORT)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["policy", "number"], name="one_version_to_a_number")
        ]

    def __str__(self) -> str:
        return self.policy.name if self.number == 1 else self.seat_name

    def get_absolute_url(self) -> str:
        return f"{self.policy.get_absolute_url()}?version={self.number}"

    @property
    def seat_name(self) -> str:
        """The name that seats this very version."""
        return f"{self.policy.name}:{self.number}"
