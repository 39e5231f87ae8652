import pytest

from tests.cluster.clusters import Cluster
from tests.fake_claude import FakeClaude
from tests.servers import PostgreSQL, Redis
from tests.sites import new_database


@pytest.fixture(scope="package")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def empty_database(postgresql):
    with new_database(postgresql.url) as url:
        yield url


@pytest.fixture(scope="package")
def first_machine(postgresql, tmp_path_factory):
    """After a cluster's first start. Its database and its static files are there to be copied."""
    with new_database(postgresql.url) as url, Redis() as redis:
        with Cluster(tmp_path_factory.mktemp("first"), postgresql, redis, url) as cluster:
            machine = cluster.machine()
            machine.run("migrate")
            machine.serve("--no-runner")
        yield machine


@pytest.fixture
def cluster(postgresql, first_machine, tmp_path):
    """Migrated, with no process running yet."""
    with (
        new_database(postgresql.url, like=first_machine.env["DATABASE_URL"]) as url,
        Redis() as redis,
        Cluster(tmp_path, postgresql, redis, url, static_from=first_machine.home) as cluster,
    ):
        yield cluster


@pytest.fixture
def models(cluster):
    """A stand-in for the API, which the cluster's machines will call."""
    with FakeClaude() as claude:
        cluster.settings |= claude.environment
        yield claude
