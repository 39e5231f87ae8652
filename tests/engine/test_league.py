from collections import Counter
from itertools import chain, combinations
from random import Random

import pytest

from engine.league import next_table


@pytest.mark.parametrize(("entries", "seats"), [(3, 4), (4, 4), (8, 4), (6, 5), (13, 5)])
def test_episodes_seats_and_meetings_stay_even(entries, seats):
    past, luck = [], Random(1)
    for _ in range(120):
        past.append(next_table(range(entries), seats, past, luck))
    played = Counter(chain(*past))
    sat = Counter(place for table in past for place in enumerate(table))
    met = [sum(a in it and b in it for it in past) for a, b in combinations(range(entries), 2)]
    assert (len(played), len(sat)) == (entries, entries * seats)
    for counts in played.values(), sat.values(), met:
        assert max(counts) - min(counts) <= 4
    assert {len(set(table)) for table in past} == {min(entries, seats)}
