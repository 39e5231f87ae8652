"""Django's PostgreSQL backend, made to outlast a restart of the database.

Only page requests share the pool. The threads of `replays.db` keep connections of their own, or
else pages that held the whole pool could wait for ever on a thread that waited for the pool.
"""

from threading import current_thread, main_thread
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from replays.postgresql import LOOP_THREADS


class DatabaseWrapper(base.DatabaseWrapper):
    @property
    def pool(self) -> Any:
        if current_thread() is main_thread() or _serves_the_loop():
            return None
        return super().pool  # type: ignore[misc]

    def get_connection_params(self) -> dict[str, Any]:
        name = {"application_name": LOOP_THREADS} if _serves_the_loop() else {}
        return super().get_connection_params() | name

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        # The pool's own check pauses for longer after each dead connection that it finds.
        while _hung_up(connection := super().get_new_connection(conn_params)) and self.pool:
            self.pool.putconn(connection)
        return connection

    def close_if_health_check_failed(self) -> None:
        if self.connection and not self.in_atomic_block and _hung_up(self.connection):
            self.close()


def _serves_the_loop() -> bool:
    return current_thread().name.startswith(LOOP_THREADS)


def _hung_up(connection: psycopg.Connection[Any]) -> bool:
    """Costs no round trip. The first read takes the server's farewell, and the second its end."""
    try:
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except psycopg.OperationalError:
        return True
    return False
