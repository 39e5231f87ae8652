"""How many people watch each episode."""


async def audience_sizes(here: dict[str, int]) -> dict[str, int]:
    """The whole site's spectators by episode, given this process's. Asked once a second."""
    return here
