from dataclasses import fields

from django.db import models
from django.db.models import Q

from engine.claude.calls import Answer, Outcome
from engine.claude.prices import Usage
from replays.models.episodes import Episode

ANSWER_FIELDS = tuple(field.name for field in fields(Answer) if field.name != "usage")
TOKEN_FIELDS = tuple(field.name for field in fields(Usage))
OPEN = Q(outcome="")


class ModelCall(models.Model):
    """One request to the API. It is written before the request is sent, and settled after."""

    # The four fields below in one, so that one cheap query finds any lot of calls.
    key = models.CharField(primary_key=True, max_length=40)
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="calls", db_index=False)
    round = models.PositiveSmallIntegerField()
    seat = models.PositiveSmallIntegerField()
    attempt = models.PositiveSmallIntegerField()

    model = models.CharField(max_length=100)
    reserved_at = models.DateTimeField()
    expires_at = models.DateTimeField(help_text="If it is still open then, its runner has died.")
    cost = models.FloatField(help_text="In USD. The worst case, until the real one is known.")

    outcome = models.CharField(max_length=10, blank=True, help_text="Empty while it is open.")
    seconds = models.FloatField(default=0)
    input_tokens = models.PositiveIntegerField(null=True, blank=True)
    output_tokens = models.PositiveIntegerField(null=True, blank=True)
    cache_write_tokens = models.PositiveIntegerField(null=True, blank=True)
    cache_read_tokens = models.PositiveIntegerField(null=True, blank=True)
    request_id = models.TextField(blank=True)
    why = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    text = models.TextField(blank=True)
    response = models.TextField(blank=True)

    # A request repeats most of the seat's previous one, so only the rest of it is stored.
    request_shared = models.PositiveIntegerField(help_text="Leading characters that it repeats.")
    request_rest = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["episode", "seat", "round", "attempt"], name="one_call_to_an_attempt"
            )
        ]
        indexes = [
            models.Index(fields=["episode", "cost"], name="call_costs"),
            models.Index(fields=["expires_at"], condition=OPEN, name="open_calls"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def answer(self) -> Answer:
        tokens = [getattr(self, name) for name in TOKEN_FIELDS]
        stored = {name: getattr(self, name) for name in ANSWER_FIELDS}
        stored["outcome"] = Outcome(self.outcome)
        return Answer(**stored, usage=None if None in tokens else Usage(*tokens))

    @answer.setter
    def answer(self, answer: Answer) -> None:
        for name in ANSWER_FIELDS:
            setattr(self, name, getattr(answer, name))
        for name in TOKEN_FIELDS:
            setattr(self, name, getattr(answer.usage, name, None))


class DailySpend(models.Model):
    """The sum of one UTC day's calls, open ones included. It outlives deleted episodes."""

    day = models.DateField(primary_key=True)
    usd = models.FloatField(default=0)

    def __str__(self) -> str:
        return str(self.day)
