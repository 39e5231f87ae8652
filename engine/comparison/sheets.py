"""A report as tables of text, the same in the terminal, on the page and in Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.comparison.results import Difference, Rate, Report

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
        for seat, means in enumerate(by_seat)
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
