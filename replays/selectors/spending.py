from collections.abc import Sequence

from replays.entrants import Entrant


def models_check(entrants: Sequence[Entrant]) -> None:
    """Raise `BadInput` if a policy is seated and can't play: there is no key, or no price."""
