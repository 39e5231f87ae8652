from engine.clock import Clock
from engine.match import Thinker
from replays.models.episodes import Episode, Seat


def thinker_for(episode: Episode, seat: Seat, clock: Clock) -> Thinker:
    """Called on the event loop, with `seat.version.policy` already loaded."""
    raise NotImplementedError
