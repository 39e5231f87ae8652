from tests.cluster.crashes import ClusterOrdeal, SingleProcessOrdeal
from tests.fake_claude import FakeClaude
from tests.sites import Site


def test_a_cluster_loses_nothing_to_one_fault_of_each_kind(cluster, models, tmp_path):
    ordeal = ClusterOrdeal(cluster, models, seed=7).run(len(ClusterOrdeal.FAULTS))
    ordeal.report()
    ordeal.check(tmp_path / "replays")
    assert any(spectator.connections > 1 for spectator in ordeal.spectators)


def test_the_default_set_up_loses_nothing_when_it_is_killed(tmp_path):
    with FakeClaude() as claude, Site(tmp_path / "home", **claude.environment) as site:
        ordeal = SingleProcessOrdeal(site, claude, seed=7).run(2)
        ordeal.report()
        ordeal.check(tmp_path / "replays")
