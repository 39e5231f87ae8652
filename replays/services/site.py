"""Stops a process that could not act as one site with the others that share its database."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.utils.crypto import salted_hmac
from filelock import FileLock, Timeout

from engine.errors import BadInput
from replays.links import site_url
from replays.models.site import SharedSettings

RUNNING_LOCK = 0xBABE1


def site_recognise() -> None:
    """Check the secret key, and take the site's address if this machine was given none."""
    if shared := SharedSettings.objects.first():
        if shared.key_digest != _key_digest():
            raise BadInput(
                "this machine's secret key is not the site's; give all machines one SECRET_KEY, "
                "or run `babelsite adopt_settings` to make this one the site's"
            )
        settings.PUBLIC_URL = settings.PUBLIC_URL or shared.public_url


def site_adopt_settings() -> None:
    ours = {"key_digest": _key_digest(), "public_url": settings.PUBLIC_URL}
    SharedSettings.objects.update_or_create(id=1, defaults=ours)


def site_join() -> AbstractContextManager[object]:
    """For as long as `serve` or `worker` runs. The first to start gives the site its secret key."""
    if settings.REDIS_URL:
        _redis_check()
    if not settings.ON_POSTGRESQL:
        return sole_use_of(Path(connection.settings_dict["NAME"]))
    _running_lock_take()
    SharedSettings.objects.get_or_create(id=1, defaults={"key_digest": _key_digest()})
    site_recognise()
    SharedSettings.objects.update(public_url=settings.PUBLIC_URL)
    return nullcontext()


def sole_use_of(sqlite_file: Path) -> AbstractContextManager[object]:
    """Two servers on one file would both play every match."""
    try:
        return FileLock(f"{sqlite_file.resolve()}.lock", blocking=False).acquire()
    except Timeout:
        raise BadInput(
            f"the site in {sqlite_file.parent} is already being served, at {site_url()}/"
        ) from None


@contextmanager
def one_process_at_a_time() -> Iterator[None]:
    """A transaction for what a site does once, and several of its processes may try together."""
    with transaction.atomic():
        list(SharedSettings.objects.select_for_update())
        yield


def _key_digest() -> str:
    return salted_hmac("shared-settings", "", algorithm="sha256").hexdigest()


def _redis_check() -> None:
    import redis  # of the cluster extra

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_timeout=5) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        raise BadInput(f"Redis does not answer at REDIS_URL: {error}") from None


def _running_lock_take() -> None:
    """Held until this process ends. Without Redis, it must be the only one."""
    take = "pg_try_advisory_lock_shared" if settings.CLUSTER else "pg_try_advisory_lock"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {take}(%s)", [RUNNING_LOCK])
        if not cursor.fetchone()[0]:
            raise BadInput(
                "another process is serving this database; several need REDIS_URL on every one"
            )
