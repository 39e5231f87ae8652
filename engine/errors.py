class BadInput(ValueError):
    """Something that a person can put right. The message names the cause, in one line."""


class IllegalMove(BadInput):
    """A move that can be read, but that the rules don't allow."""


class UnreadableReply(BadInput):
    """A model's reply that holds no move."""


class BadReplay(BadInput):
    """A file that isn't a replay, or that disagrees with the rules."""
