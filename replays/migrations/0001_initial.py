import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import replays.models.fields
from replays import search_index


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DailySpend",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("usd", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.CharField(
                        default=replays.models.fields.new_slug,
                        editable=False,
                        max_length=14,
                        unique=True,
                    ),
                ),
                (
                    "game",
                    models.CharField(choices=replays.models.fields.game_choices, max_length=20),
                ),
                ("seed", models.BigIntegerField()),
                ("rounds", models.PositiveSmallIntegerField()),
                ("dials", models.JSONField(blank=True, default=dict)),
                (
                    "salt",
                    models.IntegerField(default=0, help_text="Varies bots' luck between tries."),
                ),
                ("title", models.CharField(blank=True, max_length=120)),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("public", "Public: listed on the site"),
                            ("unlisted", "Unlisted: anyone with the link"),
                            ("private", "Private: only you"),
                        ],
                        default="unlisted",
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("played", "Played"),
                            ("house", "House"),
                            ("imported", "Imported"),
                            ("branch", "Branch"),
                            ("league", "League"),
                            ("comparison", "Comparison"),
                        ],
                        default="played",
                        max_length=12,
                    ),
                ),
                (
                    "branch_round",
                    models.PositiveSmallIntegerField(blank=True, help_text="From 0.", null=True),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "pace",
                    models.FloatField(default=0, help_text="The least seconds between steps."),
                ),
                ("clock_limit", models.FloatField(default=720.0)),
                ("clock_used", models.FloatField(default=0)),
                ("budget_usd", models.DecimalField(decimal_places=6, default=0, max_digits=12)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("steps", models.PositiveIntegerField(default=0)),
                (
                    "cause",
                    models.CharField(blank=True, help_text="Why it was cut short.", max_length=12),
                ),
                ("cause_text", models.TextField(blank=True)),
                ("stop_requested", models.BooleanField(default=False)),
                (
                    "attempts",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Starts since its last step."
                    ),
                ),
                (
                    "held_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="Until then, a command plays it and no runner may.",
                        null=True,
                    ),
                ),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="branches",
                        to="replays.episode",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveSmallIntegerField()),
                ("name", models.TextField()),
                ("bot", models.CharField(blank=True, max_length=40)),
                ("score", models.FloatField(blank=True, null=True)),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="replays.episode",
                    ),
                ),
            ],
            options={
                "ordering": ["index"],
            },
        ),
        migrations.CreateModel(
            name="SharedSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_digest", models.CharField(max_length=64)),
                ("public_url", models.TextField(blank=True)),
            ],
            options={
                "verbose_name_plural": "shared settings",
            },
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
            },
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "game",
                    models.CharField(choices=replays.models.fields.game_choices, max_length=20),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("stopping", "Stopping"),
                            ("stopped", "Stopped"),
                            ("done", "Done"),
                        ],
                        db_index=True,
                        default="running",
                        max_length=10,
                    ),
                ),
                ("message", models.TextField(blank=True, help_text="Why it is paused or stopped.")),
                (
                    "held_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="Until then, a command plays it and no runner may.",
                        null=True,
                    ),
                ),
                ("spent_usd", models.FloatField(default=0)),
                (
                    "dearest_cut_usd",
                    models.FloatField(default=0, help_text="Of those that the daily cap cut."),
                ),
                (
                    "waits_for_usd",
                    models.FloatField(default=0, help_text="What it needs, while it is paused."),
                ),
                (
                    "slug",
                    models.CharField(
                        default=replays.models.fields.new_slug,
                        editable=False,
                        max_length=14,
                        unique=True,
                    ),
                ),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("public", "Public: listed on the site"),
                            ("unlisted", "Unlisted: anyone with the link"),
                            ("private", "Private: only you"),
                        ],
                        default="unlisted",
                        max_length=10,
                    ),
                ),
                ("seeds", models.PositiveIntegerField()),
                (
                    "next_slot",
                    models.PositiveIntegerField(default=0, help_text="By seed, and then by table."),
                ),
                ("rounds", models.PositiveSmallIntegerField()),
                ("dials", models.JSONField(blank=True, default=dict)),
                ("clock_limit", models.FloatField(default=720.0)),
                ("budget_usd", models.DecimalField(decimal_places=6, max_digits=12)),
                ("parent_seed", models.BigIntegerField(default=0)),
                (
                    "from_round",
                    models.PositiveSmallIntegerField(blank=True, help_text="From 0.", null=True),
                ),
                ("seat", models.PositiveSmallIntegerField(default=0)),
                ("stand_ins", models.TextField(blank=True)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="replays.episode",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ImportedFile",
            fields=[
                (
                    "episode",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="file",
                        serialize=False,
                        to="replays.episode",
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64, unique=True)),
                (
                    "document",
                    models.TextField(help_text="The file as JSON, with null for its events."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "episode",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="replays.episode",
                    ),
                ),
                ("words", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LeagueOrder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "game",
                    models.CharField(choices=replays.models.fields.game_choices, max_length=20),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("stopping", "Stopping"),
                            ("stopped", "Stopped"),
                            ("done", "Done"),
                        ],
                        db_index=True,
                        default="running",
                        max_length=10,
                    ),
                ),
                ("message", models.TextField(blank=True, help_text="Why it is paused or stopped.")),
                (
                    "held_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="Until then, a command plays it and no runner may.",
                        null=True,
                    ),
                ),
                ("spent_usd", models.FloatField(default=0)),
                (
                    "dearest_cut_usd",
                    models.FloatField(default=0, help_text="Of those that the daily cap cut."),
                ),
                (
                    "waits_for_usd",
                    models.FloatField(default=0, help_text="What it needs, while it is paused."),
                ),
                ("episodes", models.PositiveIntegerField()),
                ("booked", models.PositiveIntegerField(default=0)),
                ("pace", models.FloatField(help_text="For the episodes in which a model plays.")),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Fixture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "fate",
                    models.CharField(
                        choices=[
                            ("playing", "Playing"),
                            ("interrupted", "Interrupted"),
                            ("counted", "Counted"),
                            ("dropped", "Dropped"),
                            ("again", "Again"),
                        ],
                        default="playing",
                        max_length=12,
                    ),
                ),
                ("entries", models.JSONField(help_text="The id of the entry in each seat.")),
                (
                    "roster",
                    models.CharField(
                        help_text="A digest of who could have been seated.", max_length=32
                    ),
                ),
                (
                    "episode",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="replays.episode",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bookings",
                        to="replays.leagueorder",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LibraryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("policy", models.CharField(blank=True, max_length=200)),
                ("seats", models.PositiveSmallIntegerField()),
                (
                    "score",
                    models.FloatField(
                        help_text="A policy's mean; the whole table's highest.", null=True
                    ),
                ),
                (
                    "findings",
                    models.TextField(
                        blank=True, help_text="Codes, with a space on both sides of each."
                    ),
                ),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="replays.episode",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "library entries",
            },
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_step", models.PositiveIntegerField()),
                ("events", models.TextField()),
                (
                    "fallbacks",
                    models.JSONField(
                        blank=True, default=dict, help_text="By step: why a bot moved."
                    ),
                ),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="log",
                        to="replays.episode",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "log entries",
            },
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                ("key", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("round", models.PositiveSmallIntegerField()),
                ("seat", models.PositiveSmallIntegerField()),
                ("attempt", models.PositiveSmallIntegerField()),
                ("model", models.CharField(max_length=100)),
                ("reserved_at", models.DateTimeField()),
                (
                    "expires_at",
                    models.DateTimeField(
                        help_text="If it is still open then, its runner has died."
                    ),
                ),
                (
                    "cost",
                    models.FloatField(
                        help_text="In USD. The worst case, until the real one is known."
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True, help_text="Empty while it is open.", max_length=10
                    ),
                ),
                ("seconds", models.FloatField(default=0)),
                ("input_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("output_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("cache_write_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("cache_read_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("request_id", models.TextField(blank=True)),
                ("why", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("response", models.TextField(blank=True)),
                (
                    "request_shared",
                    models.PositiveIntegerField(help_text="Leading characters that it repeats."),
                ),
                ("request_rest", models.TextField()),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="replays.episode",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.CharField(
                        default=replays.models.fields.new_slug,
                        editable=False,
                        max_length=14,
                        unique=True,
                    ),
                ),
                (
                    "game",
                    models.CharField(choices=replays.models.fields.game_choices, max_length=20),
                ),
                ("name", models.CharField(max_length=60)),
                (
                    "current_number",
                    models.PositiveIntegerField(default=1, help_text="What its bare name plays."),
                ),
                (
                    "source_path",
                    models.TextField(blank=True, help_text="The prompt file that it came from."),
                ),
                ("published", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "policies",
            },
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("prompt", models.TextField()),
                ("model", models.CharField(max_length=100)),
                ("effort", models.CharField(default="low", max_length=10)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="replays.policy",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="LeagueEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "game",
                    models.CharField(choices=replays.models.fields.game_choices, max_length=20),
                ),
                ("bot", models.CharField(blank=True, max_length=40)),
                ("withdrawn", models.BooleanField(default=False)),
                ("episodes", models.PositiveIntegerField(default=0)),
                (
                    "uncounted",
                    models.PositiveIntegerField(default=0, help_text="Failed, or cut short."),
                ),
                ("score_sum", models.FloatField(default=0)),
                ("score_squares", models.FloatField(default=0)),
                (
                    "tallies",
                    models.JSONField(
                        blank=True, default=dict, help_text="By table, group and count."
                    ),
                ),
                (
                    "partners",
                    models.JSONField(
                        blank=True, default=dict, help_text="By entry: [episodes, sum]."
                    ),
                ),
                (
                    "version",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="league_entry",
                        to="replays.policyversion",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "league entries",
            },
        ),
        migrations.CreateModel(
            name="Contender",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("in_field", models.BooleanField()),
                ("name", models.TextField()),
                ("bot", models.CharField(blank=True, max_length=40)),
                (
                    "comparison",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contenders",
                        to="replays.comparison",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="replays.policyversion",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SeatCounts",
            fields=[
                (
                    "seat",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="counts",
                        serialize=False,
                        to="replays.seat",
                    ),
                ),
                ("packed", models.BinaryField()),
            ],
            options={
                "verbose_name_plural": "seat counts",
            },
        ),
        migrations.AddField(
            model_name="seat",
            name="version",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="replays.policyversion",
            ),
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "fate",
                    models.CharField(
                        choices=[
                            ("playing", "Playing"),
                            ("interrupted", "Interrupted"),
                            ("counted", "Counted"),
                            ("dropped", "Dropped"),
                            ("again", "Again"),
                        ],
                        default="playing",
                        max_length=12,
                    ),
                ),
                ("seed", models.PositiveIntegerField()),
                ("table", models.PositiveSmallIntegerField()),
                (
                    "seats",
                    models.JSONField(
                        blank=True, default=list, help_text="Each `SeatOutcome`'s fields."
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bookings",
                        to="replays.comparison",
                    ),
                ),
                (
                    "episode",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="replays.episode",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(fields=["status"], name="replays_epi_status_f97382_idx"),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source", "house"), ("status__in", ("queued", "running"))),
                fields=("game",),
                name="one_house_match_to_a_game",
            ),
        ),
        migrations.AddIndex(
            model_name="fixture",
            index=models.Index(fields=["batch", "fate"], name="replays_fix_batch_i_c13ee9_idx"),
        ),
        migrations.AddIndex(
            model_name="fixture",
            index=models.Index(fields=["roster", "id"], name="replays_fix_roster_9d0603_idx"),
        ),
        migrations.AddIndex(
            model_name="libraryentry",
            index=models.Index(
                fields=["policy", "episode", "score", "seats", "findings"], name="entry_by_policy"
            ),
        ),
        migrations.AddIndex(
            model_name="libraryentry",
            index=models.Index(
                fields=["policy", "score", "episode", "findings"], name="entry_by_score"
            ),
        ),
        migrations.AddConstraint(
            model_name="libraryentry",
            constraint=models.UniqueConstraint(
                fields=("episode", "policy"), name="one_entry_to_a_policy"
            ),
        ),
        migrations.AddConstraint(
            model_name="logentry",
            constraint=models.UniqueConstraint(
                fields=("episode", "first_step"), name="one_entry_to_a_step"
            ),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(fields=["episode", "cost"], name="call_costs"),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(
                condition=models.Q(("outcome", "")), fields=["expires_at"], name="open_calls"
            ),
        ),
        migrations.AddConstraint(
            model_name="modelcall",
            constraint=models.UniqueConstraint(
                fields=("episode", "seat", "round", "attempt"), name="one_call_to_an_attempt"
            ),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(
                fields=("owner", "game", "name"), name="one_policy_to_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="policy",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)),
                fields=("game", "name"),
                name="one_starter_to_a_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyversion",
            constraint=models.UniqueConstraint(
                fields=("policy", "number"), name="one_version_to_a_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="leagueentry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("version", None)),
                fields=("game", "bot"),
                name="one_entry_to_a_bot",
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(
                fields=("episode", "index"), name="one_seat_to_an_index"
            ),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(fields=["batch", "fate"], name="replays_tri_batch_i_a46c3a_idx"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(
                fields=("batch", "seed", "table"), name="one_trial_to_a_slot"
            ),
        ),
        migrations.RunPython(search_index.create, search_index.drop),
    ]
