"""The Dictionaries tab and the "Did they communicate?" tab, drawn from a corpus."""

from bisect import bisect
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from engine.babel.analyst import BabelAnalyst
from engine.babel.corpus import Corpus, Reading
from engine.babel.dictionary import Dictionary, dictionary, shared_tokens
from engine.babel.measures import Success, consistency, success, topographic_similarity
from engine.babel.misses import Miss, explain
from engine.babel.rules import round_of
from engine.babel.view import TOKENS, BabelView
from engine.text import listed
from replays.stage.babel.glyphs import marked
from replays.stage.panels import Panel, Tab

TABS = (Tab("dictionaries", "Dictionaries"), Tab("signal", "Signal"))

MOST_LINKS = 3  # for one claim, so that a long match's frames grow no faster than its rounds
WINDOW = 6  # rounds to a point of the chart: each speaker meets each listener once in that many
UNKNOWN = "–"


def panels(analyst: BabelAnalyst) -> dict[str, Panel]:
    return _Tabs(analyst.corpus, analyst.table.config.rounds, lens=None).panels()


def seat_panels(view: BabelView, seat: int) -> dict[str, Panel]:
    """The same panels, from the rounds that one seat was in."""
    return _Tabs(Corpus.from_view(view, seat), view.rounds, view.alias).panels()


@dataclass(frozen=True)
class _Tabs:
    corpus: Corpus
    rounds: int
    lens: str | None

    def panels(self) -> dict[str, Panel]:
        corpus = self.corpus
        dictionaries = [dictionary(corpus, seat) for seat in range(len(corpus.aliases))]
        aliases = tuple(corpus.aliases)
        found = {
            "dictionaries/a": _panel("scripts", (aliases, self.lens)),
            "dictionaries/b": _panel("speakers", aliases),
            **self._entries(dictionaries),
            "dictionaries/z": _panel("key", None),
            "signal/a": _panel("heading", "Did they communicate?"),
            "signal/b": _panel("chart", self._chart()),
        }
        if corpus.answers:
            seats = tuple(self._seat(seat, readings) for seat, readings in enumerate(dictionaries))
            found["signal/c"] = _panel("seats", Seats(seats))
            found["signal/d"] = _panel("measures", None)
        return found | self._misses()

    def links(self, steps: tuple[int, ...]) -> SafeString:
        """The rounds of the latest of these steps, each a link."""
        lens = f"&amp;as={self.lens}" if self.lens else ""
        links = [
            f"<a href='?step={step}{lens}'>{round_of(step) + 1}</a>" for step in steps[-MOST_LINKS:]
        ]
        return mark_safe("… " * (len(steps) > MOST_LINKS) + " ".join(links))

    def _entries(self, dictionaries: list[Dictionary]) -> dict[str, Panel]:
        verdicts = {s.token: "clash" if s.clashes else "agree" for s in shared_tokens(dictionaries)}
        entries = {}
        for token in range(TOKENS):
            # An entry doesn't show misfit, so a change in that alone must not redraw it.
            readings = tuple(
                (reading := readings.get(token)) and Reading(*reading[:-1], misfit=0)
                for readings in dictionaries
            )
            if any(readings):
                entry = Entry(token, readings, verdicts.get(token, ""), self)
                entries[f"dictionaries/m{token:x}"] = _panel("entry", entry)
        return entries

    def _chart(self) -> "Chart":
        compared = [(said, answer) for said, answer in self.corpus.exchanges() if answer.lineup]
        found, blind = [], []
        rounds = [said.round for said, _ in compared]
        for last in dict.fromkeys(rounds):
            window = success(compared[bisect(rounds, last - WINDOW) : bisect(rounds, last)])
            found.append(f"{last},{100 * window.successes // window.tries}")
            blind.append(f"{last},{100 * (window.blind_share or 0):.0f}")
        overall = success(compared)
        return Chart(
            self.lens,
            overall.successes,
            overall.tries,
            f"{sum(overall.blind_chances):.1f}",
            overall.beats_blind(),
            self.rounds,
            # The first point comes twice, so that it shows as a dot before there is a line.
            " ".join(found[:1] + found),
            " ".join(blind[:1] + blind),
        )

    def _seat(self, seat: int, readings: Dictionary) -> tuple[str, ...]:
        corpus = self.corpus
        steadiness = consistency(readings)
        similarity = topographic_similarity(corpus.select(corpus.spoken[seat]))
        return (
            corpus.aliases[seat],
            *_beside_blind(success(corpus.exchanges(corpus.spoken[seat]))),
            UNKNOWN if steadiness is None else f"{steadiness:.0%}",
            UNKNOWN if similarity is None else f"{similarity:.2f}",
            *_beside_blind(success(corpus.exchanges(corpus.heard[seat]))),
        )

    def _misses(self) -> dict[str, Panel]:
        """Only where the corpus holds the listener's side, which a speaker's own does not."""
        misses = {
            f"signal/m{said.step:03}": _panel("miss", MissLine(index, self))
            for index, (said, answer) in enumerate(self.corpus.exchanges())
            if answer.lineup and answer.picked != said.target
        }
        return misses and {"signal/e": _panel("heading", "Why they missed"), **misses}


@dataclass(frozen=True)
class Entry:
    """One token's row of the dictionaries. Its markup is built only if the row is drawn."""

    token: int
    readings: tuple[Reading | None, ...]  # by speaker
    verdict: str
    tabs: _Tabs = field(compare=False)

    def glyphs(self) -> SafeString:
        """In each seat's script, of which the stylesheet shows the one that is chosen."""
        scripts = self.tabs.corpus.scripts[: 1 if self.tabs.lens else None]
        return mark_safe("".join(marked(script[self.token], script) for script in scripts))

    def cells(self) -> SafeString:
        return mark_safe(
            "".join(
                f"<span>{r.gloss}<br>{r.support.bit_count()} of {r.uses.bit_count()}</span>"
                if r
                else "<span></span>"
                for r in self.readings
            )
        )

    def evidence(self) -> SafeString:
        corpus = self.tabs.corpus
        lines = []
        for alias, reading in zip(corpus.aliases, self.readings, strict=True):
            if reading:
                doubt = f" ({listed(reading.words, 'or')})" if len(reading.features) > 1 else ""
                links = self.tabs.links(corpus.steps(reading.support))
                lines.append(f"<p>{escape(alias)}{doubt}, round {links}")
        return mark_safe("".join(lines))


class Chart(NamedTuple):
    lens: str | None
    successes: int
    tries: int
    expected: str
    beats_blind: bool
    rounds: int
    found_points: str
    blind_points: str


class Seats(NamedTuple):
    rows: tuple[tuple[str, ...], ...]

    def speakers(self) -> SafeString:
        return self._rows(slice(1, 5))

    def listeners(self) -> SafeString:
        return self._rows(slice(5, None))

    def _rows(self, columns: slice) -> SafeString:
        return mark_safe(
            "".join(
                f"<tr><th class=s{seat}>{escape(row[0])}<td>{'<td>'.join(row[columns])}"
                for seat, row in enumerate(self.rows)
            )
        )


@dataclass(frozen=True)
class MissLine:
    index: int
    tabs: _Tabs = field(compare=False)

    def told(self) -> tuple[SafeString, Miss, SafeString, SafeString]:
        """A link to the round, the miss, its reason, and links to the evidence."""
        corpus = self.tabs.corpus
        miss = explain(corpus, self.index)
        assert miss
        earlier = tuple(step for step in miss.steps if step < miss.step - 1)
        reason = marked(miss.text, corpus.scripts[miss.listener])
        return self.tabs.links((miss.step,)), miss, reason, self.tabs.links(earlier)


def _panel(name: str, value: object) -> Panel:
    return Panel(f"babel/tabs/{name}.html", value)


def _beside_blind(record: Success) -> tuple[str, str]:
    if not record.tries:
        return UNKNOWN, UNKNOWN
    is_known = len(record.blind_chances) == record.tries
    blind = f"{sum(record.blind_chances):.1f}" if is_known else UNKNOWN
    return f"{record.successes}/{record.tries}", blind
