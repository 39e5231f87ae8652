import pytest
from django.db.backends.utils import CursorWrapper


class Queries(list):
    """The SQL that any thread has run. While `fault` is set, each query raises it."""

    fault = None


@pytest.fixture
def queries(monkeypatch):
    seen, execute = Queries(), CursorWrapper.execute

    def spy(cursor, sql, params=None):
        seen.append(sql)
        if seen.fault:
            raise seen.fault
        return execute(cursor, sql, params)

    monkeypatch.setattr(CursorWrapper, "execute", spy)
    return seen
