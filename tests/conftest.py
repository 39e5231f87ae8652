import os
import shutil
from contextlib import contextmanager

import pytest
from django.contrib.auth.models import User
from hypothesis import settings

from replays.rate_limits import limiter
from tests.sites import Site, site_settings

pytest_plugins = ["tests.databases", "tests.model_seats", "tests.queries"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def db(transactional_db, database_released):
    """Really commits, because the site reads the database from threads of its own."""
    limiter().storage.reset()


@pytest.fixture
def alice(db):
    return User.objects.create(username="alice")


@pytest.fixture
def bob(db):
    return User.objects.create(username="bob")


@pytest.fixture(scope="session")
def prepared_site(tmp_path_factory):
    """A site after its first start, to copy rather than migrate again."""
    with site_settings() as database:
        with Site(tmp_path_factory.mktemp("prepared"), **database) as site:
            if database:
                site.run("migrate")
            site.serve()
        yield site


@contextmanager
def copy_of(site, folder):
    home = shutil.copytree(site.home, folder / "home")
    with site_settings(like=site) as database, Site(home, **database) as copy:
        yield copy


@pytest.fixture
def site(tmp_path, prepared_site):
    """A site of this test's own. Its server runs once the test calls `site.serve()`."""
    with copy_of(prepared_site, tmp_path) as site:
        yield site


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory, prepared_site):
    """A running site, for tests that neither restart it nor mind others' episodes."""
    with copy_of(prepared_site, tmp_path_factory.mktemp("shared")) as site:
        yield site.serve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {call.excinfo.value}"
    return report
