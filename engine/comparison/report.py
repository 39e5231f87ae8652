"""From episodes' outcomes to a comparison's report. The seed is the unit of every interval."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from statistics import fmean
from typing import Any

from engine.comparison.outcomes import Outcomes, SeatOutcome, first_differing_step
from engine.comparison.plan import Plan, Sitting
from engine.comparison.results import Candidate, Difference, Dropped, Parting, Rate, Report, Score
from engine.comparison.verdict import cautions, verdict
from engine.events import Event, MoveEvent, Opening
from engine.statistics import RISK, Sample, tidied
from engine.table import aliases_for

FURTHEST_SEEDS = 3

# From a seed and a table to that episode's log, which is empty if it has been deleted.
Logs = Callable[[int, int], Sequence[Event]]


def report(
    plan: Plan[Any], names: Sequence[str], outcomes: Outcomes, logs: Logs, *, costs: bool = True
) -> Report:
    """A seed counts once all of its episodes have been played out."""
    study = _Study(plan, names, outcomes, logs)
    indexes = range(len(names))
    candidates = [study.candidate(index, costs) for index in indexes]
    differences = {pair: study.difference(*pair) for pair in combinations(indexes, 2)}
    leads = [difference for pair, difference in differences.items() if study.leader in pair]
    dropped = [
        Dropped(seed, outcome.problem, outcome.url)
        for seed in sorted(outcomes)
        for outcome in outcomes[seed].values()
        if outcome.problem
    ]
    return Report(
        game=plan.game_name,
        verdict=verdict(plan, names[study.leader], leads),
        cautions=cautions(plan, candidates, dropped),
        candidates=candidates,
        differences=list(differences.values()),
        seeds=study.seeds,
        dropped=dropped,
        episodes=list(study.episodes()),
    )


class _Study:
    def __init__(self, plan: Plan[Any], names: Sequence[str], outcomes: Outcomes, logs: Logs):
        self.plan, self.names, self.outcomes, self.logs = plan, names, outcomes, logs
        self.seeds = [
            seed
            for seed, tables in sorted(outcomes.items())
            if len(tables) == len(plan.tables) and not any(it.problem for it in tables.values())
        ]
        # By candidate, then seed: the score of each of its sittings, and their mean.
        self.scores = [
            {seed: [self._score(seed, sitting) for sitting in own] for seed in self.seeds}
            for own in plan.sittings
        ]
        self.means = [[fmean(scores) for scores in own.values()] for own in self.scores]
        self.leader = max(range(len(names)), key=lambda index: math.fsum(self.means[index]))
        # Bonferroni: the chance of any false winner among all the pairs stays within the risk.
        self.risk = RISK / math.comb(len(names), 2)

    def candidate(self, index: int, costs: bool) -> Candidate:
        game, own = self.plan.game, self.plan.sittings[index]
        seats = [it for seed in self.seeds for sitting in own for it in self._seats(seed, sitting)]
        by_seat = [[it.score for it in seats if it.seat == seat] for seat in range(game.seats)]
        rates = []
        for kind in game.analyst.finding_kinds:
            counts = [it.rates.get(kind.code, (0, 0)) for it in seats]
            count, chances = sum(it[0] for it in counts), sum(it[1] for it in counts)
            rates.append(Rate(kind.code, kind.label, kind.unit, count, chances))
        return Candidate(
            self.names[index],
            len(self.seeds) * len(own),
            **asdict(Sample.of(self.means[index]).interval()),
            by_seat=[fmean(scores) if scores else None for scores in by_seat],
            cost_usd=math.fsum(it.cost_usd for it in seats) if costs else None,
            rates=rates,
        )

    def difference(self, a: int, b: int) -> Difference:
        by_seed = [tidied(x - y) for x, y in zip(self.means[a], self.means[b], strict=True)]
        sample = Sample.of(by_seed)
        settled = sample.differs_from_zero(self.risk)
        needed = None if settled else sample.count_to_differ(self.risk)
        widest = sorted(zip(self.seeds, by_seed, strict=True), key=lambda it: -abs(it[1]))
        partings = [
            self._parting(a, b, seed, gap)
            for seed, gap in widest[:FURTHEST_SEEDS]
            if gap and self.leader in (a, b)
        ]
        return Difference(
            self.names[a],
            self.names[b],
            **asdict(sample.interval()),
            settled=settled,
            more_seeds=needed and needed - sample.count,
            by_seed=by_seed,
            furthest=list(filter(None, partings)),
        )

    def episodes(self) -> Iterator[Score]:
        for name, own, by_seed in zip(self.names, self.plan.sittings, self.scores, strict=True):
            for seed, scores in by_seed.items():
                for sitting, score in zip(own, scores, strict=True):
                    url = self.outcomes[seed][sitting.table].url
                    yield Score(name, seed, sitting.seats, score, url)

    def _parting(self, a: int, b: int, seed: int, gap: float) -> Parting | None:
        gaps = [x - y for x, y in zip(self.scores[a][seed], self.scores[b][seed], strict=True)]
        widest = gaps.index(max(gaps) if gap > 0 else min(gaps))
        sittings = self.plan.sittings[a][widest], self.plan.sittings[b][widest]
        ours, theirs = (self.logs(seed, sitting.table) for sitting in sittings)
        step = first_differing_step(ours, theirs)
        if step is None:
            return None
        mover = min(it.seat for it in (ours[step], theirs[step]) if isinstance(it, MoveEvent))
        alias = aliases_for(self.plan.luck(seed)[0].seed, self.plan.game.seats)[mover]
        round_number = sum(isinstance(event, Opening) for event in ours[:step])
        urls = [self.outcomes[seed][sitting.table].url for sitting in sittings]
        links = [url and f"{url}?step={step}" for url in urls]
        seats, word = sittings[0].seats, self.plan.game.round_word
        place = f"In seat {seats[0] + 1}, play" if len(seats) == 1 else "Play"
        text = f"{place} first differs at {alias}’s move in {word} {round_number}."
        return Parting(seed, gap, seats, step, round_number, text, *links)

    def _seats(self, seed: int, sitting: Sitting) -> list[SeatOutcome]:
        return [it for it in self.outcomes[seed][sitting.table].seats if it.seat in sitting.seats]

    def _score(self, seed: int, sitting: Sitting) -> float:
        return fmean([it.score for it in self._seats(seed, sitting)])
