"""Reads settings from the environment and the data folder, and refuses malformed ones."""

import os
import secrets
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

T = TypeVar("T")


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
    if not 0 <= amount < 10**6:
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
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL",
        }
    return config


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
