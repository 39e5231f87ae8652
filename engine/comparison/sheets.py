"""A comparison as text and tables of text, for the terminal, the page and Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.comparison.plan import Plan
from engine.comparison.results import Difference, Rate, Report
from engine.table import aliases_for
from engine.text import counted, listed

ABSENT = "–"


@dataclass(frozen=True)
class Sheet:
    """Each row starts with its name."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        rule = "| --- |" + " ---: |" * (len(self.headings) - 1)
        head, *rows = (
            f"| {' | '.join(map(_escaped, row))} |" for row in (self.headings, *self.rows)
        )
        return "\n".join([head, rule, *rows])


def figure(value: float | None, sign: str = "") -> str:
    return ABSENT if value is None else f"{value:{sign}.3f}"


def span(low: float | None, high: float | None, sign: str = "") -> str:
    return ABSENT if low is None else f"{figure(low, sign)} to {figure(high, sign)}"


def setup(plan: Plan[str], stand_ins: str) -> str:
    game, config = plan.game, plan.config
    dials = "".join(f", {name} {value:g}" for name, value in config.dials.items())
    place = "plays every seat" if plan.field else "fills the table"
    if plan.position and plan.field:
        alias = aliases_for(config.seed, game.seats)[plan.position.seat]
        place = f"takes seat {plan.position.seat + 1} ({alias})"
    if plan.position:
        place += f" from {game.round_word} {plan.first_round + 1}"
    if plan.field:
        place += f", with {listed(dict.fromkeys(plan.field))} in the other seats"
    length = counted(config.rounds, game.round_word)
    return f"{game.title}, {length}{dials}. Each candidate {place}. {stand_ins}".rstrip()


def means_sheet(report: Report) -> Sheet:
    rows = [
        (it.name, f"{it.episodes:,}", figure(it.mean), span(it.low, it.high))
        for it in report.candidates
    ]
    return Sheet(("Candidate", "Episodes", "Mean", "95% interval"), rows)


def differences_sheet(report: Report) -> Sheet:
    rows = [
        (f"{it.a} − {it.b}", figure(it.mean, "+"), span(it.low, it.high, "+"), _better(it))
        for it in report.differences
    ]
    return Sheet(("Difference", "Mean", "95% interval", "Better"), rows)


def seats_sheet(report: Report) -> Sheet:
    by_seat = zip(*(it.by_seat for it in report.candidates), strict=True)
    rows = [
        (f"Seat {seat}", *map(figure, means))
        for seat, means in enumerate(by_seat, 1)
        if means[0] is not None
    ]
    return Sheet(("Mean score", *(it.name for it in report.candidates)), rows)


def rates_sheet(report: Report) -> Sheet:
    by_kind = zip(*(it.rates for it in report.candidates), strict=True)
    rows = [(rates[0].label, *map(_rate, rates)) for rates in by_kind]
    return Sheet(("Finding", *(it.name for it in report.candidates)), rows)


def markdown(report: Report) -> str:
    sheets = (sheet(report).markdown() for sheet in (means_sheet, differences_sheet))
    return "\n\n".join([*sheets, _escaped(" ".join([report.verdict, *report.cautions]))]) + "\n"


def _better(difference: Difference) -> str:
    if not difference.settled or not difference.mean:
        return "not settled"
    return difference.a if difference.mean > 0 else difference.b


def _rate(rate: Rate) -> str:
    share = f" ({rate.count / rate.chances:.1%})" if rate.count and rate.chances else ""
    return f"{rate.count:,} of {rate.chances:,} {rate.unit}{share}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]", r"\\\g<0>", " ".join(text.split()))
