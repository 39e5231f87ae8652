"""For staff to look after the site. What is private to its owner is left out of it."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as _  # noqa: F401  it registers what is unregistered below
from django.contrib.auth.models import Group, User
from django.db.models import Q, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest

from replays.models.calls import DailySpend
from replays.models.episodes import Episode, LogEntry, Source
from replays.models.policies import PolicyVersion
from replays.services.manage import deletion_bar, episode_change, episode_cut_short, episode_delete

EPISODE_FACTS = ["game", "owner", "source", "status", "cause_text", "seed", "rounds", "created_at"]

admin.site.site_header = admin.site.site_title = "Babelsite admin"
admin.site.login_template = "account/signed_out.html"
admin.site.disable_action("delete_selected")
admin.site.unregister([Group, User])


class Restricted(admin.ModelAdmin):  # type: ignore[type-arg]
    """Rows are made by the site's own services, never here."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnly(Restricted):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(User)
class PersonAdmin(Restricted):
    list_display = ["username", "is_active", "is_staff", "last_login", "date_joined"]
    fields = ["is_active", "is_staff"]
    search_fields = ["username"]

    def save_model(
        self, request: HttpRequest, obj: User, form: "ModelForm[User]", change: bool
    ) -> None:
        obj.is_superuser = obj.is_staff  # the site has one kind of staff
        obj.save()


@admin.register(Episode)
class EpisodeAdmin(Restricted):
    list_display = ["slug", "title", "game", "owner", "visibility", "source", "status"]
    list_filter = ["game", "status", "source", "visibility"]
    list_select_related = ["owner"]
    search_fields = ["=slug", "title"]
    fields = ["title", "visibility", *EPISODE_FACTS]
    actions = ["stop"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Episode]:
        return Episode.objects.visible_to(request.user)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        in_league = obj and obj.source == Source.LEAGUE
        return [*EPISODE_FACTS, "visibility"] if in_league else EPISODE_FACTS

    def save_model(
        self, request: HttpRequest, obj: Episode, form: "ModelForm[Episode]", change: bool
    ) -> None:
        episode_change(episode=obj, title=obj.title, visibility=obj.visibility)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and deletion_bar(obj))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its log goes with it, although nobody may delete a log's entries by themselves."""
        return [str(episode) for episode in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Episode) -> None:
        episode_delete(episode=obj)

    @admin.action(description="Stop the selected matches, but for the league's")
    def stop(self, request: HttpRequest, queryset: QuerySet[Episode]) -> None:
        for episode in queryset.exclude(source=Source.LEAGUE):
            episode_cut_short(episode=episode)


@admin.register(LogEntry)
class LogEntryAdmin(ReadOnly):
    list_display = ["episode", "first_step"]
    search_fields = ["=episode__slug"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LogEntry]:
        return LogEntry.objects.filter(episode__in=Episode.objects.visible_to(request.user))


@admin.register(PolicyVersion)
class PolicyVersionAdmin(ReadOnly):
    list_display = ["policy", "number", "model", "effort", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[PolicyVersion]:
        # Hiding the field would not do: a list can be filtered by any field's text.
        readable = Q(policy__published=True) | Q(policy__owner=request.user)
        return PolicyVersion.objects.filter(readable)


@admin.register(DailySpend)
class DailySpendAdmin(ReadOnly):
    list_display = ["day", "usd"]
    ordering = ["-day"]
