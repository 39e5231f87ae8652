"""The Tickets and Scores tabs. They are brought up to date once a turn."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from engine.analysis import Measure, Tally, TallyTable
from engine.garble.insights.analyst import GarbleAnalyst
from engine.garble.insights.stories import Attempt, Label, Story
from engine.garble.insights.tallies import CONFIRMS, REPETITION
from engine.garble.words import Reading, Terms
from replays.stage.garble.board import signed
from replays.stage.garble.markup import Phrase, Piece, marked_terms, plain, who
from replays.stage.panels import Panel, Tab

TABS = (Tab("tickets", "Tickets"), Tab("ledger", "Scores"))


class Card(NamedTuple):
    """A ticket's story."""

    ticket: int
    step: int
    sender: Piece
    terms: Phrase
    status: str
    hearings: tuple[tuple[SafeString, Phrase], ...]  # who, and what they heard
    confirms: tuple[tuple[Piece, int, str, str], ...]  # who, the step, the terms, the sequel


def panels(analyst: GarbleAnalyst) -> dict[str, Panel]:
    aliases = analyst.table.aliases
    found = {
        # Named so that the newest comes first.
        f"tickets/{999 - story.ticket.id}": Panel("garble/card.html", _card(aliases, story))
        for story in analyst.stories()
    }
    if not found:
        found["tickets/none"] = Panel("garble/no_tickets.html", None)
    return found | _ledger(analyst)


def _card(aliases: Sequence[str], story: Story) -> Card:
    ticket = story.ticket
    listeners: dict[Phrase, list[str]] = defaultdict(list)
    for seat, delivery in story.deliveries.items():
        listeners[_hearing(delivery.reading, ticket.terms)].append(str(who(aliases, seat)))
    return Card(
        ticket.id,
        ticket.step,
        who(aliases, ticket.say.seat),
        marked_terms(ticket.terms),
        story.status.value,
        tuple((mark_safe(", ".join(names)), terms) for terms, names in listeners.items()),
        tuple(
            (who(aliases, it.confirm.seat), it.step + 1, it.confirm.goods, _sequel(it))
            for it in story.attempts
            if it.outcome
        ),
    )


def _hearing(reading: Reading | None, said: Terms) -> Phrase:
    if not reading:
        return plain("no offer")
    return plain("it right") if reading.terms.matches(said) else marked_terms(reading.terms, said)


def _sequel(attempt: Attempt) -> str:
    label = "" if attempt.label is Label.AS_SAID else f" ({attempt.label})"
    if attempt.void_reason:
        return f"{label}. Void: {attempt.void_reason.words}."
    assert attempt.deal
    return f"{label}. Settled: {attempt.deal.settled_goods}."


def _ledger(analyst: GarbleAnalyst) -> dict[str, Panel]:
    aliases = analyst.table.aliases
    splits = analyst.splits()
    parts = tuple(
        (who(aliases, seat), *map(signed, (it.trading, it.won, it.lost, it.premium, it.total)))
        for seat, it in enumerate(splits)
    )
    found = {
        "ledger/0": Panel("garble/splits.html", parts),
        "ledger/1": Panel("garble/chooser.html", aliases),
        "ledger/9": Panel("garble/terms.html", (REPETITION, CONFIRMS)),
    }
    tallies: dict[tuple[int, str], dict[str, Tally]] = defaultdict(dict)
    for tally in analyst.tallies():
        tallies[tally.seat, tally.table][tally.group] = tally
    for seat, split in enumerate(splits):
        deals = tuple((analyst.table.events[step], step) for step in split.steps)
        found[f"ledger/2-{seat}"] = Panel("garble/deals.html", (seat, deals))
        for order, table in enumerate((REPETITION, CONFIRMS), start=3):
            rows = _rows(table, tallies[seat, table.code])
            found[f"ledger/{order}-{seat}"] = Panel("garble/tally.html", (seat, table.title, rows))
    return found


def _rows(table: TallyTable, by_group: Mapping[str, Tally]) -> SafeString:
    """The longer of a table's two sides runs down the tab. Groups with nothing are left out."""
    groups = [group for group in table.groups if group in by_group]
    grid = [["", *(measure.label for measure in table.measures)]]
    grid += [[group, *(_cell(it, by_group[group]) for it in table.measures)] for group in groups]
    if len(table.measures) > len(table.groups):
        grid = [list(column) for column in zip(*grid, strict=True)]
    head, *body = grid
    rows = "".join(f"<tr><th>{'<td>'.join(row)}" for row in body)
    return mark_safe(f"<tr><td>{'<th>'.join(head)}{rows}" if groups else "")


def _cell(measure: Measure, tally: Tally) -> str:
    """It leads to the latest of the steps behind it."""
    count, steps = tally.counts.get(measure.count, 0), tally.steps.get(measure.count)
    shown = measure.shown(count, tally.counts.get(measure.per or "", 0))
    return f"<a href='?step={steps[-1]}'>{shown}</a>" if steps and not measure.per else shown
