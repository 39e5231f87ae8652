from django.db import models


class SharedSettings(models.Model):
    """What all of a site's machines must agree on. It has one row, and only on PostgreSQL."""

    key_digest = models.CharField(max_length=64)
    public_url = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "shared settings"

    def __str__(self) -> str:
        return self.public_url
