import logging
from threading import Lock

from cachetools import TTLCache

QUIET_SECONDS = 10


class SeldomRepeated(logging.Filter):
    """In an outage, every match and every gallery would give the same warning twice a second."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = Lock()
        self._lately: TTLCache[str, logging.LogRecord] = TTLCache(100, QUIET_SECONDS)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        with self._lock:
            return self._lately.setdefault(str(record.msg), record) is record
