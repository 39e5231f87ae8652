import shutil

import pytest
from django.contrib.auth.models import User
from hypothesis import settings

from replays.rate_limits import limiter
from tests.sites import Site

pytest_plugins = ["tests.model_seats", "tests.queries"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def db(transactional_db):
    """Really commits, because the site reads the database from threads of its own."""
    limiter().storage.reset()


@pytest.fixture
def alice(db):
    return User.objects.create(username="alice")


@pytest.fixture
def bob(db):
    return User.objects.create(username="bob")


@pytest.fixture(scope="session")
def prepared_home(tmp_path_factory):
    """A data folder after its first start, to copy rather than migrate again."""
    with Site(tmp_path_factory.mktemp("prepared")) as site:
        site.serve()
    return site.home


@pytest.fixture
def site(tmp_path, prepared_home):
    """A site of this test's own. Its server runs once the test calls `site.serve()`."""
    with Site(shutil.copytree(prepared_home, tmp_path / "home")) as site:
        yield site


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory, prepared_home):
    """A running site, for tests that neither restart it nor mind others' episodes."""
    with Site(shutil.copytree(prepared_home, tmp_path_factory.mktemp("shared") / "home")) as site:
        yield site.serve()
