"""Copies a whole site from a SQLite file into an empty PostgreSQL database, in flat memory."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper as SQLite
from django.db.models import Model

from engine.errors import BadInput
from replays.db import is_migrated
from replays.models.episodes import Episode
from replays.models.site import SharedSettings

SOURCE = "source"


def site_copy_from(path: Path, on_table: Callable[[int, int], None]) -> None:
    """All is copied, or nothing. `on_table` is told how many tables are done, and of how many."""
    if Episode.objects.exists() or User.objects.exists():
        raise BadInput("the PostgreSQL database holds a site already; use one just migrated")
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model is not SharedSettings
    ]
    config = connection.settings_dict | {"NAME": str(path), "OPTIONS": {}}
    connections[SOURCE] = source = SQLite(config, SOURCE)
    with closing(source), transaction.atomic(SOURCE), transaction.atomic():
        if not is_migrated(source):
            raise BadInput(f"{path} is not up to date; run `babelsite migrate` on it first")
        with connection.cursor() as cursor:
            tables = [connection.ops.quote_name(model._meta.db_table) for model in models]
            cursor.execute(f"TRUNCATE {', '.join(tables)}")  # of what `migrate` put there
            for done, model in enumerate(models, 1):
                _copy(model, cursor)
                on_table(done, len(models))
            for statement in (*connection.ops.sequence_reset_sql(no_style(), models), "ANALYZE"):
                cursor.execute(statement)


def _copy(model: type[Model], cursor: Any) -> None:
    """With COPY, which is quick, and unlike `bulk_create` keeps the dates that rows were made."""
    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = ", ".join(connection.ops.quote_name(field.column or "") for field in fields)
    rows = model._base_manager.using(SOURCE).values_list(*(field.attname for field in fields))
    target = connections["default"]
    with target.wrap_database_errors, cursor.copy(f'COPY "{table}" ({columns}) FROM STDIN') as copy:
        for row in rows.order_by().iterator(chunk_size=100):
            values = zip(fields, row, strict=True)
            copy.write_row([field.get_db_prep_save(value, target) for field, value in values])
