"""Reads settings from the environment and the data folder, and refuses malformed ones."""

import os
import secrets
from decimal import Decimal
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

T = TypeVar("T")

LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")
CLUSTER_PACKAGES = ("channels_redis", "procrastinate", "psycopg", "psycopg_pool", "redis")
# Without `reconnect_timeout`, the pool would stay down for up to as long again as the database did.
PAGE_POOL = {"min_size": 1, "max_size": 10, "timeout": 10, "reconnect_timeout": 3}


def setting(name: str, kind: Any, default: T, accepts: str) -> T:
    """An empty variable counts as unset. The error never quotes the value, which may be secret."""
    text = os.environ.get(name, "").strip()
    if not text:
        return default
    try:
        value: T = TypeAdapter(kind).validate_python(text)
    except ValidationError:
        raise ImproperlyConfigured(f"{name} must be {accepts}") from None
    return value


def dollars(name: str, default: int) -> Decimal:
    accepts = "an amount in dollars, such as 2.50"
    amount = setting(name, Decimal, Decimal(default), accepts)
    if not 0 <= amount <= 999_999:
        raise ImproperlyConfigured(f"{name} must be {accepts}")
    return amount


def database(home: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL", "").strip()
    problem = ImproperlyConfigured(
        "DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME or sqlite:////PATH"
    )
    if url and not url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise problem
    try:
        config: dict[str, Any] = environ.Env.db_url_config(url or "sqlite:///")
    except ValueError:
        raise problem from None
    if config["ENGINE"].endswith("sqlite3"):
        config["NAME"] = config["NAME"] if url else str(home / "babelsite.sqlite3")
        if config["NAME"] == ":memory:":
            raise problem
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL",
        }
    else:
        cluster_packages_check("DATABASE_URL")
        config["ENGINE"] = "replays.postgresql"
        config["OPTIONS"] = {"connect_timeout": 5, **config.get("OPTIONS", {}), "pool": PAGE_POOL}
    return config


def cluster_packages_check(needed_by: str) -> None:
    if not all(map(find_spec, CLUSTER_PACKAGES)):
        raise ImproperlyConfigured(
            f"{needed_by} needs the cluster packages: in the clone, run pip install '.[cluster]'"
        )


def address_settings(public_url: str) -> dict[str, Any]:
    """The settings that follow from the site's public address, if it has one."""
    parts = urlsplit(public_url)
    settings: dict[str, Any] = {"PUBLIC_URL": public_url, "ALLOWED_HOSTS": list(LOCAL_NAMES)}
    if public_url:
        settings["ALLOWED_HOSTS"].append(split_domain_port(parts.netloc)[0])
        settings["CSRF_TRUSTED_ORIGINS"] = [public_url]
    if parts.scheme == "https":
        settings |= {
            "SESSION_COOKIE_SECURE": True,
            "CSRF_COOKIE_SECURE": True,
            "SECURE_HSTS_SECONDS": 180 * 24 * 3600,
            "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
            "SILENCED_SYSTEM_CHECKS": [
                "security.W008",  # `BehindProxy` redirects, since Django would do so for localhost
                "security.W005",  # HSTS for subdomains, and for preloading, would bind other
                "security.W021",  # sites on the domain, so they are its owner's to choose
            ],
        }
    return settings


@cache
def stored_secret_key(home: Path) -> str:
    """Made on first use, so that a command with no need of the data folder never touches it."""
    path = home / "secret-key"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
