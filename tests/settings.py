"""The real settings, with a data folder of the tests' own and no way to reach the hosted API."""

import atexit
import os
import shutil
import tempfile

home = tempfile.mkdtemp(prefix="babelsite-tests-")
atexit.register(shutil.rmtree, home, ignore_errors=True)
for name in list(os.environ):
    if name.startswith(("BABELSITE_", "ANTHROPIC_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ |= {"BABELSITE_HOME": home, "ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
for name in ("DATABASE_URL", "REDIS_URL"):
    if f"TEST_{name}" in os.environ:
        os.environ[name] = os.environ[f"TEST_{name}"]

from babelsite.settings import *  # noqa: E402, F403
from babelsite.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since the site reaches it from several threads.
    DATABASES["default"]["TEST"] = {"NAME": f"{home}/test.sqlite3"}
