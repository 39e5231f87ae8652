"""A comparison's result in words."""

import math
from collections.abc import Sequence
from typing import Any

from engine.analysis import FELL_BACK
from engine.comparison.plan import Plan
from engine.comparison.results import Candidate, Difference, Dropped
from engine.text import listed

PRACTICAL_SEEDS = 100_000
NOTABLE_FALLBACKS = 0.1


def verdict(plan: Plan[Any], leader: str, leads: Sequence[Difference]) -> str:
    """`leads` are the differences between the candidate with the best mean and each other."""
    seeds = len(leads[0].by_seed)
    if not seeds:
        return f"No verdict: no {plan.unit} has all of its episodes played out."
    open_leads = [lead for lead in leads if not lead.settled]
    nearest = min(open_leads or leads, key=lambda lead: abs(lead.mean or 0))
    rival = _rival(nearest, leader)
    pairs = math.comb(len(plan.candidates), 2)
    allowing = f", allowing for {pairs} comparisons" if pairs > 1 else ""
    if not open_leads:
        claim = "is the best" if allowing else f"is better than {rival}"
        whom = f" {rival}" if allowing else ""
        return f"{leader} {claim}{allowing}: it leads{whom} by {_gap(plan, nearest)}."
    if not any(nearest.by_seed):
        each = f"all {plan.counted(seeds)}" if seeds > 1 else f"the one {plan.unit}"
        sentence = f"No winner: {leader} and {rival} scored the same on {each}."
    elif not nearest.mean:
        sentence = f"Too close to call: {leader} and {rival} are level over {plan.counted(seeds)}."
    else:
        sentence = (
            f"Too close to call{allowing}: {leader} leads {rival} by {_gap(plan, nearest)}. "
            + _remedy(plan, nearest.more_seeds)
        )
    beaten = [_rival(lead, leader) for lead in leads if lead.settled]
    return f"{sentence} {leader} is better than {listed(beaten)}." if beaten else sentence


def cautions(
    plan: Plan[Any], candidates: Sequence[Candidate], dropped: Sequence[Dropped]
) -> list[str]:
    """What a reader should know before believing the verdict."""
    said = [
        f"A bot made {rate.count / rate.chances:.0%} of {candidate.name}'s moves in its place."
        for candidate in candidates
        for rate in candidate.rates
        if rate.code == FELL_BACK.code and rate.count > NOTABLE_FALLBACKS * rate.chances
    ]
    if seeds := len({it.seed for it in dropped}):
        verb = "is" if seeds == 1 else "are"
        said.append(f"{plan.counted(seeds)} {verb} left out: an episode failed or was cut short.")
    return said


def _rival(lead: Difference, leader: str) -> str:
    return lead.b if lead.a == leader else lead.a


def _gap(plan: Plan[Any], lead: Difference) -> str:
    """From the leader's side, with enough digits to show that it isn't zero."""
    assert lead.mean
    digits = max(3, -math.floor(math.log10(abs(lead.mean))))
    gap, seeds = f"{abs(lead.mean):.{digits}f}", plan.counted(len(lead.by_seed))
    if lead.low is None or lead.high is None:
        return f"{gap} on {seeds}"
    if lead.low == lead.high:
        return f"{gap} on each of {seeds}"
    low, high = (lead.low, lead.high) if lead.mean > 0 else (-lead.high, -lead.low)
    return f"{gap} over {seeds} (95% interval {low:.{digits}f} to {high:.{digits}f})"


def _remedy(plan: Plan[Any], more: int | None) -> str:
    if more is None:
        return f"One {plan.unit} gives no interval, so play more {plan.units}."
    if more > PRACTICAL_SEEDS:
        return f"A gap this small would take over {PRACTICAL_SEEDS:,} more {plan.units} to settle."
    about = round(more, 2 - len(str(more)))
    units = plan.unit if about == 1 else plan.units
    return f"About {about:,} more {units} would settle it, if the gap is real."
