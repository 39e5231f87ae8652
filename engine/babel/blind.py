"""A control: the score that lineups alone give away."""

from engine.babel.scenes import possible_targets
from engine.babel.view import BabelMove, BabelView, Choice, Listening, Message


def blind(view: BabelView, luck: int) -> BabelMove:
    """Says the same thing whatever it sees, and picks without reading the message."""
    if isinstance(view.task, Listening) and view.task.lineup:
        cards = possible_targets(view.task.lineup)
        return Choice(cards[luck % len(cards)])
    return Message(view.alphabet[0])
