"""What repetition bought, and what a confirm was worth, as counts that pool over episodes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from engine.analysis import Measure, Tally, TallyTable
from engine.garble.events import Say
from engine.garble.insights.stories import Attempt, Story
from engine.garble.noise import Band
from engine.garble.words import VALUES, Terms, sort_words, words_of
from engine.garble.world import World

SHIELDS = ("Unshielded", "Partly shielded", "Shielded")
CHANNELS = ("Radio", "Private line")
PURSES = ("Under 50 credits", "50 to 119 credits", "120 credits or more")

REPETITION = TallyTable(
    code="repetition",
    title="What repetition bought",
    explanation=(
        "Each seat's offers, by the noise in which it made them. An offer is shielded when all "
        "three fields are said twice, and heard intact when a listener reads the terms that were "
        "said. A raid is a chosen reading that leaves the offerer worse off."
    ),
    groups=tuple(band.value for band in Band),
    measures=(
        Measure("Offers", "offers"),
        Measure("Shielded", "shielded", per="offers", is_share=True),
        Measure("Heard intact", "intact", per="deliveries", is_share=True),
        Measure("Airtime on repeats", "repeat_airtime"),
        Measure("Airtime on void confirms", "void_airtime"),
        Measure("Raids suffered", "raids_suffered"),
        Measure("Raids blocked", "raids_blocked"),
    ),
)
CONFIRMS = TallyTable(
    code="confirms",
    title="What a confirm was worth",
    explanation=(
        "The change in the confirmer's portfolio, premium included, at that turn's prices; a void "
        "gains nothing. Each confirm is counted four ways: by the offer's shield, its channel and "
        "its noise, and by the confirmer's cash."
    ),
    groups=(*SHIELDS, *CHANNELS, *REPETITION.groups, *PURSES),
    measures=(
        Measure("Confirms", "confirms"),
        Measure("Settled", "deals", per="confirms", is_share=True),
        Measure("Gain", "gain"),
        Measure("Gain for each confirm", "gain", per="confirms"),
    ),
)

# A table's code, a group and a seat; a step; and what that step adds to each count.
Entry = tuple[tuple[str, str, int], int, dict[str, int]]


def tally(world: World, stories: Iterable[Story], attempts: Iterable[Attempt]) -> list[Tally]:
    entries = [_offer_entry(world, story) for story in stories]
    entries += [e for attempt in attempts if attempt.outcome for e in _confirm_entries(attempt)]
    cells: dict[tuple[str, str, int], tuple[Counter[str], dict[str, list[int]]]]
    cells = defaultdict(lambda: (Counter(), {}))
    for key, step, additions in entries:
        counts, steps = cells[key]
        for name, amount in additions.items():
            if amount:
                counts[name] += amount
                steps.setdefault(name, []).append(step)
    return [Tally(*key, counts, steps) for key, (counts, steps) in cells.items()]


def repeat_airtime(say: Say, terms: Terms) -> int:
    """The characters, with their spaces, that said a field's value again."""
    parts = sort_words(words_of(say.text))
    assert parts
    return sum(
        len(word) + 1
        for words, value in zip(parts[1:], terms.fields, strict=True)
        for word in [word for word in words if VALUES[word] == value][1:]
    )


def _offer_entry(world: World, story: Story) -> Entry:
    say, terms = story.ticket.say, story.ticket.terms
    readings = [delivery.reading for delivery in story.deliveries.values()]
    counts = {
        "offers": 1,
        "shielded": all(terms.shields),
        "deliveries": len(readings),
        "intact": sum(terms.matches(reading.terms) for reading in readings if reading),
        "repeat_airtime": repeat_airtime(say, terms),
        "raids_suffered": sum(attempt.raid_succeeded for attempt in story.attempts),
        "raids_blocked": sum(attempt.raid_blocked for attempt in story.attempts),
    }
    key = REPETITION.code, world.weather[say.turn].band.value, say.seat
    return key, story.ticket.step, counts


def _confirm_entries(attempt: Attempt) -> Iterator[Entry]:
    confirm, ticket, seat = attempt.confirm, attempt.ticket, attempt.confirm.seat
    band = attempt.world.weather[ticket.say.turn if ticket else confirm.turn].band.value
    cash = attempt.books.cash[seat]
    groups = [band, PURSES[(cash >= 50) + (cash >= 120)]]
    if ticket:
        shields = ticket.terms.shields
        groups += [SHIELDS[any(shields) + all(shields)], CHANNELS[ticket.say.private]]
    counts = {"confirms": 1}
    if attempt.deal:
        counts |= {"deals": 1, "gain": attempt.gain(seat, confirm)}
    else:
        yield (REPETITION.code, band, seat), attempt.step, {"void_airtime": attempt.airtime_cost}
    for group in groups:
        yield (CONFIRMS.code, group, seat), attempt.step, counts
