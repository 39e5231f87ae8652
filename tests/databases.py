"""Puts the suite on the PostgreSQL and Redis at TEST_DATABASE_URL and TEST_REDIS_URL, if set."""

import pytest
from django.db import connection

from tests.sites import SERVER_URL

DATABASE_FIXTURES = {"transactional_db", "prepared_site"}


def pytest_collection_modifyitems(config, items):
    """A run on PostgreSQL leaves out the tests that would do just as they do without it."""
    if SERVER_URL:
        config.hook.pytest_deselected(items=[it for it in items if not _follows_the_run(it)])
        items[:] = filter(_follows_the_run, items)


def _follows_the_run(test):
    return bool(DATABASE_FIXTURES.intersection(test.fixturenames))


@pytest.fixture(scope="session")
def database_released(django_db_setup, django_db_blocker):
    """The site's threads keep their connections, and PostgreSQL won't drop a database in use."""
    yield
    if SERVER_URL:
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = user "
                "AND datname = current_database() AND pid <> pg_backend_pid()"
            )
