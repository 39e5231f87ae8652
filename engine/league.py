"""Who sits where in a league's next episode."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, permutations
from random import Random


def next_table(
    entries: Sequence[int], seats: int, past: Sequence[Sequence[int]], luck: Random
) -> list[int]:
    """Those who have played least and met least, in the seats that they have had least.

    An entry takes a second seat only when there are too few entries to fill the table.
    """
    played = Counter(chain.from_iterable(past))
    met = Counter(pair for table in past for pair in permutations(table, 2))
    sat = Counter(place for table in past for place in enumerate(table))
    chosen: list[int] = []

    def turn(entry: int) -> tuple[int, int, int, float]:
        meetings = sum(met[entry, other] for other in chosen)
        # Ties in `played` are rare if every game counts, which would leave no say to `meetings`.
        return chosen.count(entry), (played[entry] - fewest) // 2, meetings, luck.random()

    fewest = min(played[entry] for entry in entries)
    while len(chosen) < seats:
        chosen.append(min(entries, key=turn))
    luck.shuffle(chosen)
    return list(min(permutations(chosen), key=lambda table: sum(sat[p] for p in enumerate(table))))
