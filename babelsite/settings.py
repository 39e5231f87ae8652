"""Every setting that a user can change is an environment variable; docs/commands.md lists them."""

import hashlib
from pathlib import Path
from typing import Annotated

import platformdirs
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.utils.functional import lazy
from pydantic import AfterValidator, PositiveInt, StringConstraints

from babelsite.environment import (
    address_settings,
    cluster_packages_check,
    database,
    dollars,
    setting,
    stored_secret_key,
)
from engine.claude import prices
from engine.claude.gateway import CALLS_AT_ONCE

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a clone has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = setting("BABELSITE_HOME", Path, platformdirs.user_data_path("babelsite"), "a folder")
HOME = HOME.expanduser().absolute()
PUBLIC_URL = setting(
    "BABELSITE_URL",
    Annotated[str, StringConstraints(pattern=r"^https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?$")],
    "",
    "an address with no path, such as https://babel.example.org",
).rstrip("/")
REDIS_URL = setting(
    "REDIS_URL",
    Annotated[str, StringConstraints(pattern=r"^(rediss?|unix)://")],
    "",
    "an address such as redis://localhost:6379/0",
)
if REDIS_URL:
    cluster_packages_check("REDIS_URL")
SECRET_KEY = setting("SECRET_KEY", str, "", "text") or lazy(stored_secret_key, str)(HOME)
DATABASES = {"default": database(HOME)}
ON_POSTGRESQL = DATABASES["default"]["ENGINE"].endswith("postgresql")
CLUSTER = ON_POSTGRESQL and bool(REDIS_URL)
# Sites with different databases may share one Redis.
REDIS_PREFIX = f"babelsite:{DATABASES['default']['NAME']}"

ANTHROPIC_API_KEY = setting("ANTHROPIC_API_KEY", str, "", "an API key")
ANTHROPIC_BASE_URL = setting(
    "ANTHROPIC_BASE_URL",
    Annotated[str, StringConstraints(pattern=r"^https?://\S+$")],
    "",
    "an http or https address",
)
DEFAULT_MODEL = setting("BABELSITE_MODEL", str, prices.DEFAULT_MODEL, "a model's name")
MODEL_PRICES = setting(
    "BABELSITE_PRICES",
    Annotated[str, AfterValidator(prices.prices_with)],
    prices.PRICES,
    'JSON such as {"MODEL": {"input": 1, "output": 5}}, in dollars for a million tokens',
)
MODEL_CALLS_AT_ONCE = setting(
    "BABELSITE_CALLS_AT_ONCE", PositiveInt, CALLS_AT_ONCE, "a whole number from 1"
)
DAILY_USD = dollars("BABELSITE_DAILY_USD", 5)
EPISODE_USD = dollars("BABELSITE_EPISODE_USD", 1)
HOUSE_MATCHES = False  # `serve` turns them on, unless it is given --no-house

DEBUG = False
globals().update(address_settings(PUBLIC_URL))
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "babelsite",
    "replays",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads it, so commands need not
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "template_partials",
    *(["procrastinate.contrib.django"] if ON_POSTGRESQL else []),
]
MIDDLEWARE = [
    "babelsite.middleware.BehindProxy",
    "django.middleware.security.SecurityMiddleware",
    "babelsite.middleware.PrivateAndCompressed",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "babelsite.urls"
ASGI_APPLICATION = "babelsite.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# Static files are cached for good, so their address changes with their contents.
STATICFILES_DIRS = [ASSETS / "static"]
_static_files = sorted(path for path in (ASSETS / "static").rglob("*") if path.is_file())
_static_version = hashlib.sha256(b"".join(map(Path.read_bytes, _static_files))).hexdigest()[:8]
STATIC_URL = f"/static/{_static_version}/"
STATIC_ROOT = HOME / "static" / _static_version

AUTHENTICATION_BACKENDS = ["sesame.backends.ModelBackend"]
LOGIN_URL = "account"
SESAME_ONE_TIME = True
SESAME_MAX_AGE = 7 * 24 * 3600
SESSION_COOKIE_AGE = 365 * 24 * 3600

CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL], "prefix": REDIS_PREFIX},
    }
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"seldom": {"()": "babelsite.logs.SeldomRepeated"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["seldom"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # In an outage these would log every second, and the site reports it already.
        "channels_redis": {"level": "CRITICAL"},
        "psycopg": {"level": "ERROR"},
    },
}
