"""Plays matches for spectators while processes die, and then checks that nothing was lost.

`python -m tests.cluster.crashes [SEED]` makes 50 faults and prints what came of them.
"""

import json
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from statistics import median

from websockets.exceptions import WebSocketException

from engine.match import play_bots
from engine.registry import GAMES
from tests.cluster.clusters import Cluster, live_steps, start_match, tokens, wait_until_all_end
from tests.fake_claude import FakeClaude
from tests.servers import PostgreSQL, Redis
from tests.sites import Site, new_database, wait_until
from tests.spectators import frames, replay_steps, watch

LIVE_MATCHES = 8
ROUNDS = 8
PACE = 0.3
LATENCY = 0.3
# The most that a call may put on the clock when its runner is killed or frozen under it.
LONGEST_CALL = LATENCY + 1.5
PEOPLE = 10  # between them, they stay within the limit on starts
POLICY = """
from engine.registry import GAMES
from replays.services.policies import starter_of
print(*(starter_of(game).name for game in GAMES.values()))
"""


class Spectator(threading.Thread):
    """Watches to the end, and tries the next server whenever it is cut off."""

    def __init__(self, servers, slug, view):
        super().__init__(daemon=True)
        self.servers, self.slug, self.view = servers, slug, view
        self.seen, self.connections, self.leaving = [], 0, False

    def run(self):
        for server in cycle(self.servers):
            url = server.socket_url(self.slug, f"after={len(self.seen) - 1}{self.view}")
            with suppress(OSError, WebSocketException), watch(url) as socket:
                self.connections += 1
                for frame in frames(socket):
                    self.seen += [frame] if "seq" in frame else []
                if socket.close_code == 1000:
                    return
            if self.leaving:
                return
            time.sleep(0.2)


@dataclass
class Match:
    game: str
    seed: int
    seats: list
    slug: str = ""
    spectators: list = field(default_factory=list)

    @property
    def model_seats(self):
        return [seat for seat, name in enumerate(self.seats) if name not in GAMES[self.game].bots]


class Ordeal:
    """Its subclasses' `FAULTS` are generators: each breaks something, yields, and then mends it."""

    FAULTS = ()

    def __init__(self, webs, claude, seed):
        self.webs, self.claude, self.random = webs, claude, random.Random(seed)
        self.site = webs[0]
        self.matches, self.recoveries = [], defaultdict(list)
        self._tokens = cycle(tokens(self.site, PEOPLE))
        starters = self.site.run("shell", "-v0", "-c", POLICY).stdout.split()
        self._starters = dict(zip(GAMES, starters, strict=True))
        self._seeds = count(1000 * seed)
        self._moments = random.Random(seed)  # apart, as the number of matches depends on timing
        claude.latency = LATENCY

    def run(self, faults):
        order = [name for name, _ in zip(cycle(self.FAULTS), range(faults))]
        self._moments.shuffle(order)
        try:
            for name in order:
                for _ in range(LIVE_MATCHES - len(live_steps(self.site))):
                    self._start_match()
                if not self.recoveries:  # the runners load the API's client
                    wait_until(lambda: self.claude.requests)
                time.sleep(self._moments.uniform(0.5, 2))
                self._inflict(name)
            wait_until_all_end(self.site)
            for spectator in self.spectators:
                spectator.join(60)
        finally:
            for spectator in self.spectators:
                spectator.leaving = True
        return self

    @property
    def spectators(self):
        return [spectator for match in self.matches for spectator in match.spectators]

    def _start_match(self):
        number = len(self.matches)
        game = list(GAMES.values())[number % len(GAMES)]
        seats = self.random.choices(list(game.bots), k=game.seats)
        models = (0, 1, 0, game.seats)[number // len(GAMES) % 4]
        seats[:models] = [self._starters[game.name]] * models
        match = Match(game.name, next(self._seeds), seats)
        match.slug = start_match(
            self.random.choice(self.webs),
            next(self._tokens),
            game.name,
            seed=match.seed,
            seats=seats,
            rounds=ROUNDS,
            pace=PACE,
        )
        for servers in self.webs, self.webs[::-1]:
            for view in "", "&as=spectator":
                match.spectators.append(Spectator(servers, match.slug, view))
                match.spectators[-1].start()
        self.matches.append(match)

    def _inflict(self, name):
        began = time.monotonic()
        for _ in getattr(self, name)():
            self._wait_until_all_move()
            self.recoveries[name].append(time.monotonic() - began)

    def _wait_until_all_move(self):
        """By two steps, since one may have been on its way."""
        before = live_steps(self.site)
        assert before, "no match is live"
        wait_until(lambda: all(n > before[it] + 1 for it, n in live_steps(self.site).items()))

    def check(self, folder):
        rows = self.site.sql("SELECT slug, status, cause, clock_used FROM replays_episode")
        assert {row[:3] for row in rows} == {(it.slug, "finished", "") for it in self.matches}
        clocks = {slug: clock for slug, *_, clock in rows}
        folder.mkdir()
        calls = self.calls()
        for match in self.matches:
            replay = self.site.get(f"/e/{match.slug}/replay.json")
            (folder / f"{match.slug}.json").write_text(replay)
            self._check_spectators(match)
            if match.model_seats:
                self._check_model_moves(match, json.loads(replay)["events"], calls[match.slug])
                thinking = sum(map(_most_on_the_clock, calls[match.slug]))
                assert 0 < clocks[match.slug] <= thinking, "the clock ran while it was down"
            else:
                assert json.loads(replay)["events"] == _undisturbed(match)
        self._check_requests([call for of_match in calls.values() for call in of_match])
        assert len(self.site.run("verify", folder).stdout.splitlines()) == len(self.matches)
        for machine in self.machines:
            assert "Traceback" not in machine.log, machine.log

    def calls(self):
        names = "round", "seat", "attempt", "outcome", "request_id", "seconds"
        rows = self.site.sql(
            f"SELECT slug, {', '.join(names)} FROM replays_modelcall "
            "JOIN replays_episode ON id = episode_id ORDER BY attempt"
        )
        calls = defaultdict(list)
        for slug, *values in rows:
            calls[slug].append(dict(zip(names, values, strict=True)))
        return calls

    def _check_spectators(self, match):
        whole = replay_steps(self.site, match.slug)
        for spectator in match.spectators:
            assert not spectator.is_alive(), "a spectator never saw the end"
            assert [frame["seq"] for frame in spectator.seen] == list(range(len(whole)))
            assert spectator.view or spectator.seen == whole

    def _check_model_moves(self, match, events, calls):
        """Each move has one stored reply, after which nothing more was asked for it."""
        outcomes = defaultdict(list)
        for call in calls:
            outcomes[call["round"], call["seat"]].append(call["outcome"])
        assert len(outcomes) == ROUNDS * len(match.model_seats)
        for tries in outcomes.values():
            assert tries == ["lost"] * (len(tries) - 1) + ["answered"]
        assert not any(it.get("scripted") and it["seat"] in match.model_seats for it in events)

    def _check_requests(self, calls):
        """The API saw each request no more often than the stored calls account for."""
        sent = [request.raw for request in self.claude.requests]
        allowed = Counter()
        for call in calls:
            if call["outcome"] == "answered":
                number = int(call["request_id"].removeprefix("req_"))
                allowed[sent[number - 1]] += call["attempt"] + 1
        assert not Counter(sent) - allowed, "a reply was bought again"

    def report(self):
        for name, seconds in sorted(self.recoveries.items()):
            figures = f"median {median(seconds):.1f} s, longest {max(seconds):.1f} s"
            print(f"{name.replace('_', ' '):<20}{len(seconds):>3} times   {figures}")
        outcomes = Counter(call["outcome"] for calls in self.calls().values() for call in calls)
        print(
            f"{len(self.matches)} matches; {len(self.spectators)} spectators, "
            f"{sum(len(it.seen) for it in self.spectators)} steps delivered, "
            f"{sum(it.connections - 1 for it in self.spectators)} reconnections; "
            f"{outcomes['answered']} replies stored, {outcomes['lost']} calls lost on their way"
        )


def _most_on_the_clock(call):
    return min(call["seconds"] + 0.01, LONGEST_CALL) if call["seconds"] else LONGEST_CALL


def _undisturbed(match):
    game = GAMES[match.game]
    table = play_bots(game, game.table(game.configure(match.seed, ROUNDS)), match.seats)
    return [event.to_json() for event in table.events]


class ClusterOrdeal(Ordeal):
    FAULTS = (
        *("kill_worker", "freeze_worker", "terminate_worker"),
        *("kill_web", "restart_redis", "restart_postgresql"),
    )

    def __init__(self, cluster, claude, seed):
        self.cluster, self.machines = cluster, cluster.machines
        self.workers = [cluster.worker(), cluster.worker()]
        super().__init__([cluster.web(), cluster.web()], claude, seed)

    def kill_worker(self):
        return self._replace_worker(kill=True)

    def terminate_worker(self):
        return self._replace_worker(kill=False)

    def freeze_worker(self):
        process = self._busiest_worker().server
        process.send_signal(signal.SIGSTOP)
        yield
        process.send_signal(signal.SIGCONT)

    def kill_web(self):
        web = self._moments.choice(self.webs)
        web.stop(kill=True)
        yield
        web.serve("--no-runner")

    def restart_redis(self):
        return self._restart(self.cluster.redis, signal.SIGKILL)

    def restart_postgresql(self):
        clean, crash = signal.SIGINT, signal.SIGQUIT
        return self._restart(self.cluster.postgresql, self._moments.choice([clean, crash]))

    def _restart(self, server, how):
        server.stop(how)
        time.sleep(self._moments.uniform(1, 3))
        server.start()
        yield

    def _replace_worker(self, *, kill):
        worker = self._busiest_worker()
        worker.stop(kill=kill)
        yield
        self.cluster.put_to_work(worker)

    def _busiest_worker(self):
        worker = max(self.workers, key=lambda it: len(self.cluster.jobs_of(it)))
        assert self.cluster.jobs_of(worker)
        return worker


class SingleProcessOrdeal(Ordeal):
    FAULTS = ("kill_server",)

    def __init__(self, site, claude, seed):
        self.machines = [site]
        super().__init__([site.serve()], claude, seed)

    def kill_server(self):
        self.site.stop(kill=True)
        time.sleep(self._moments.uniform(1, 3))
        self.site.serve()
        yield


def main(folder, seed):
    with (
        PostgreSQL() as postgresql,
        Redis() as redis,
        new_database(postgresql.url) as url,
        FakeClaude() as claude,
        Cluster(folder, postgresql, redis, url) as cluster,
    ):
        cluster.settings |= claude.environment | {"BABELSITE_DAILY_USD": "1000"}
        cluster.machine().run("migrate")
        ordeal = ClusterOrdeal(cluster, claude, seed).run(42)
        ordeal.report()
        ordeal.check(folder / "cluster")
    with FakeClaude() as claude, Site(folder / "alone", **claude.environment) as site:
        ordeal = SingleProcessOrdeal(site, claude, seed).run(8)
        ordeal.report()
        ordeal.check(folder / "single")
    print("Every check held.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), seed=int(sys.argv[1]) if sys.argv[1:] else 1)
