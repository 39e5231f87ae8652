"""Procrastinate's worker stops at its first failed query, and would drop every paid call that is
out. With this connector it waits for PostgreSQL to come back.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, LiteralString, TypeVar

import psycopg
from procrastinate import PsycopgConnector, sql
from procrastinate.connector import Notify
from procrastinate.contrib.django.utils import connector_params
from procrastinate.exceptions import ConnectorException

T = TypeVar("T")

RETRY_SECONDS = 0.5


class PatientConnector(PsycopgConnector):
    def __init__(self) -> None:
        super().__init__(
            kwargs=connector_params("default"),
            configure=lambda connection: connection.set_autocommit(True),  # holds no lock if frozen
            min_size=1,
            max_size=2,
            timeout=2,
            reconnect_timeout=2,
        )
        self.patient = True

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        try:
            await self._patiently(partial(super().execute_query_async, query, **arguments))
        except ConnectorException:
            # The job was deleted as stalled, or it will be.
            if query != sql.queries["finish_job"]:
                raise

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> Any:
        return await self._patiently(partial(super().execute_query_one_async, query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> Any:
        return await self._patiently(partial(super().execute_query_all_async, query, **arguments))

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        while True:
            with suppress(ConnectorException):
                await super().listen_notify(on_notification, channels)
            await asyncio.sleep(RETRY_SECONDS)

    async def _patiently(self, query: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await query()
            except ConnectorException as error:
                if not (self.patient and isinstance(error.__cause__, psycopg.OperationalError)):
                    raise
            await asyncio.sleep(RETRY_SECONDS)
