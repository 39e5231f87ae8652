from django.conf import settings
from django.db import models

from replays.models.fields import game_field, slug_field


class Policy(models.Model):
    """A prompt that plays one game, through its versions. The starters have no owner."""

    slug = slug_field()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    game = game_field()
    name = models.CharField(max_length=60)
    source_path = models.TextField(blank=True, help_text="The prompt file that it came from.")
    published = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "policies"
        constraints = [
            models.UniqueConstraint(fields=["owner", "game", "name"], name="one_policy_to_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class PolicyVersion(models.Model):
    """Never changed once made, since episodes point at the version that played."""

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    prompt = models.TextField()
    model = models.CharField(max_length=100)
    effort = models.CharField(max_length=10, default="low")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["policy", "number"], name="one_version_to_a_number")
        ]

    def __str__(self) -> str:
        return self.policy.name if self.number == 1 else f"{self.policy.name}:{self.number}"
